export function isNodeRecent(): boolean;
export function relaunch(args: readonly string[]): void;
