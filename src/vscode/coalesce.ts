/** Turns a burst of calls into one run of `work`, this long after the first of them. */
export function coalesce(milliseconds: number, work: () => unknown): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      work();
    }, milliseconds);
  };
}
