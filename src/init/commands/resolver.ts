import type { Files } from '../files.js';

export interface Script {
  dir: string;
  text: string;
}

/** What a command stands for. */
interface Target {
  /** The script's or target's name, which says what it is for. */
  name?: string;
  scripts: Script[];
  /** The toolchain whose package manager runs the scripts, with the project's dependencies on PATH. */
  toolchain?: string;
}

/** Null when the command is not of this kind. */
export type ScriptResolver = (line: string, dir: string, files: Files) => Target | null;
