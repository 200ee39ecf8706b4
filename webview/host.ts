interface WebviewApi<Sent, Saved> {
  postMessage(message: Sent): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
}

declare function acquireVsCodeApi<Sent, Saved>(): WebviewApi<Sent, Saved>;

export interface Host<Received, Sent, Saved> extends WebviewApi<Sent, Saved> {
  onMessage(receive: (message: Received) => void): void;
}

export function connectToHost<Received, Sent, Saved = never>(): Host<Received, Sent, Saved> {
  return {
    ...acquireVsCodeApi<Sent, Saved>(),
    onMessage: (receive) => window.addEventListener("message", (event: MessageEvent<Received>) => receive(event.data)),
  };
}
