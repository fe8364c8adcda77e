import type { Config, GateCommand } from '../../config/config.js';
import type { GateFinding, Weight } from '../../core/format/findings.js';
import type { LeftOut } from '../../core/format/records.js';
import type { PlanTask } from '../../core/format/tasks.js';
import type { Change } from '../../git/diff.js';
import type { IgnoredFile } from '../../git/ignored-files.js';
import type { Lack } from '../../git/linked/linked-content.js';
import type { DefinitionChange } from '../definitions/changes.js';
import type { FileKinds } from '../file-kinds.js';
import type { SourceChange } from '../languages/source.js';
import type { Leak } from '../secrets.js';

export interface CheckInput {
  change: Change;
  /** Null for a commit that no task made. */
  task: PlanTask | null;
  config: Pick<Config, 'gate' | 'protected'>;
  /** pilot's own config and prompts. */
  configPaths: readonly string[];
  /** All that the gate may run. Null when that is not known. */
  commands: readonly GateCommand[] | null;
  /** The values that pilot holds for its roles. */
  secrets: readonly string[];
  noChangeReason: string;
  /** What the task's tree does not hold. Absent for a commit that no task made. */
  leftOut?: { ignored: readonly IgnoredFile[]; inSubmodules: LeftOut['inSubmodules']; lacks: readonly Lack[] };
}

/** The input, and what is worked out from it once for all checks. */
export interface CheckContext extends CheckInput {
  kinds: FileKinds;
  /** The changed files in a language that pilot can parse, generated ones aside. */
  sources: SourceChange[];
  leaks: Leak[];
  definitions: DefinitionChange[];
}

export interface Observation extends Partial<Omit<GateFinding, 'id' | 'check' | 'weight'>> {
  message: string;
  /** A command's lines, which follow the evidence. */
  output?: string[];
  /** What the finding's id is made from. Never a line number. */
  content: unknown;
  /** Set only where neither the check's weight nor `[gate.policy]` applies. */
  fixedWeight?: Weight;
}

export type Check = (subject: CheckContext) => Observation[] | Promise<Observation[]>;
