/** What a backend may do with files. A path is absolute, or relative to the project root with `/`. */
export interface Files {
  absolute(path: string): string;
  /** Where a path leads if it is a symbolic link. */
  resolve(path: string): Promise<string>;
  isFile(path: string): Promise<boolean>;
  list(folder: string): Promise<string[]>;
  makeFolder(path: string): Promise<void>;
  /** Changes whenever the file is written or replaced. Empty when there is none. */
  version(path: string): Promise<string>;
  /** The copy is dated long ago, so that even a write in the same instant changes its version. */
  copy(from: string, to: string): Promise<void>;
  /** Renames in one step, so that not even a power cut leaves part of a file at `to`. `confirm` comes just before. */
  replace(from: string, to: string, confirm: () => Promise<void>): Promise<void>;
  remove(path: string): Promise<void>;
}
