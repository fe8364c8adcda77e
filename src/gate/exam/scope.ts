import type { GateFinding } from '../../core/format/findings.js';
import type { Trial } from '../../core/format/records.js';
import type { CheckContext } from '../checks/check.js';
import type { ProjectCommand } from '../commands.js';
import type { Ledger } from '../ledger/ledger.js';
import type { LedgerStore } from '../ledger/store.js';
import type { GateDeps } from '../run-gate-commands.js';
import type { Sides } from './test-side.js';

export interface ExamDeps extends GateDeps {
  /** The task's start, and its newest tree. */
  before: string;
  after: string;
  /** The config's commands that ran on `after`, and passed or are excused. */
  commands: readonly ProjectCommand[];
  /** The most milliseconds that each command has taken, by label. */
  durations: ReadonlyMap<string, number>;
  excused: readonly string[];
  unhooked: readonly string[];
  ledgers: LedgerStore;
}

/** A command, with what it ran on both sides. */
export interface Examined {
  command: ProjectCommand;
  before: Ledger;
  after: Ledger;
}

export interface ExamScope {
  context: CheckContext;
  sides: Sides;
  deps: ExamDeps;
}

export interface ExamResult {
  findings: GateFinding[];
  trials: Trial[];
}
