/** What a backend may do with files. A path is absolute, or relative to the project root with `/`. */
export interface Files {
  absolute(path: string): string;
  /** Where a path leads if it is a symbolic link. */
  resolve(path: string): Promise<string>;
  isFile(path: string): Promise<boolean>;
  list(folder: string): Promise<string[]>;
  makeFolder(path: string): Promise<void>;
  copy(from: string, to: string): Promise<void>;
  /** Renames in one step, so that not even a power cut leaves part of a file at `to`. */
  replace(from: string, to: string): Promise<void>;
  remove(path: string): Promise<void>;
}
