import type { AskPassword } from "../connections/login";
import type { CliMessage, EditorMessage } from "../model/editor-channel";

/** The editor that started this process with `--ipc`. */
export interface EditorLink {
  /** Resolves once the message has left, or cannot. */
  send(message: CliMessage): Promise<void>;
  readonly askPassword: AskPassword;
  /** Aborted when the editor cancels, or goes away. */
  readonly cancelled: AbortSignal;
}

export function linkToEditor(): EditorLink {
  const cancellation = new AbortController();
  const asked: ((password: string | undefined) => void)[] = [];
  process.on("disconnect", () => cancellation.abort());
  process.on("message", (message: EditorMessage) => {
    if (message.type === "cancel") cancellation.abort();
    else asked[message.request]?.(message.password);
  });
  const send = (message: CliMessage): Promise<void> =>
    new Promise((resolve) => (process.send ? process.send(message, undefined, {}, () => resolve()) : resolve()));
  return {
    send,
    askPassword: (account) =>
      new Promise((resolve) => void send({ type: "password-wanted", request: asked.push(resolve) - 1, account })),
    cancelled: cancellation.signal,
  };
}
