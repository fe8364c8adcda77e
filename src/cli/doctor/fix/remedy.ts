import type { Edit } from '../../../config/edit.js';
import type { Files } from '../../../init/files.js';
import type { Examination } from '../examination.js';

/** One change to the config, and the evidence for it. */
export interface Remedy {
  /** One sentence for the person. It also tells remedies apart: none is offered twice. */
  reason: string;
  edits: Edit[];
  /** A new file that the change names, relative to the repository. */
  file?: { path: string; text: string };
  /** Only the person can vouch for it, so `--yes` does not take it. */
  needsPerson?: boolean;
  /** For a guess: it is tried first, and offered only if it helped. */
  trial?: Trial;
}

export interface Trial {
  label: string;
  helped(after: Examination): boolean;
  /** A service that the trial leaves out. A connection to it fails the gate. */
  vacancy?: { name: string; port: number };
}

/** Finds the remedies of one kind, the most likely first. */
export type RemedyFinder = (examination: Examination, files: Files) => Remedy[] | Promise<Remedy[]>;
