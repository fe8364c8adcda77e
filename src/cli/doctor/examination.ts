import type { Config } from '../../config/config.js';
import type { CommandRun } from '../../core/format/records.js';
import type { Machine } from '../../run/context.js';
import type { Sandboxes } from '../../run/workspace/sandboxes.js';
import type { Target } from '../../sandbox/broker/host-rules.js';
import { parseAuthority } from '../../sandbox/broker/host-rules.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import type { PilotError } from '../../support/errors.js';
import type { CheckList } from './check-list.js';

export interface DoctorRequest {
  config: Config;
  configPath: string;
  machine: Machine;
  logDir: string;
  /** The port of a service that is left out. A connection to it fails the gate. */
  vacatedPort?: number;
}

/** What an examination saw, in a form from which remedies can be chosen. */
export interface Evidence {
  /** Why there is no runtime. */
  runtimeFault: PilotError | null;
  lacksBash: boolean;
  /** Null when the gate's sandbox did not open, or was never tried. */
  runs: CommandRun[] | null;
  failed: CommandRun[];
  hasFailedToOpen: boolean;
  /** The hosts that the gate's sandbox was refused, as `host:port`. */
  refused: Set<string>;
}

export interface Examination extends DoctorRequest {
  checks: CheckList;
  evidence: Evidence;
  /** Null when there is none to be had, or none is needed. */
  runtime: Runtime | null;
}

export interface DoctorContext extends Examination {
  sandboxes: Sandboxes;
}

export function targetOf(authority: string): Target[] {
  const parsed = parseAuthority(authority);
  return parsed === null ? [] : [{ host: parsed.host, port: parsed.port ?? 443 }];
}
