import type { Config } from '../../config/config.js';
import type { Mode } from '../../core/format/records.js';
import type { ReplyFlags } from '../../core/policy/replies/flags.js';
import type { Hub } from '../../git/hub.js';
import type { Journal } from '../../store/journal.js';
import type { RunResources } from './resources.js';

/** Paths are relative to the repository. A null one is remembered from the last run. */
export interface RunRequest extends ReplyFlags {
  planPath: string;
  configPath: string | null;
  script: string | null;
  restart: boolean;
  /** The run is only picked up again, as after its repository has moved. The person has said nothing new. */
  isPickedUp?: boolean;
  mode: Mode;
  /** No step starts after this time, in milliseconds since the epoch. */
  deadline: number | null;
  /** With `--stack`, what a new run starts on. */
  stackedOn?: { plan: string; branch: string; source: string };
}

export interface OpenRun {
  journal: Journal;
  hub: Hub;
  config: Config;
  /** Null when there is nothing to do, which then needs no engine and no key. */
  resources: RunResources | null;
}
