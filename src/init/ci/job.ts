import { allCalls, type Call } from '../commands/trace.js';
import type { FoundService } from '../services/read.js';

/** A CI job that checks changes on Linux, for one entry of its matrix. */
export interface Job {
  file: string;
  name: string;
  steps: { calls: Call[]; env: Record<string, string> }[];
  services: FoundService[];
  /** Services whose image only CI knows. */
  unread: string[];
  env: Record<string, string>;
  /** The actions that it uses. */
  actions: string[];
  /** The versions that it runs on, by a toolchain's name in CI, such as `node`. */
  versions: Record<string, string[]>;
}

export function callsOf({ steps }: Job): Call[] {
  return steps.flatMap(({ calls }) => calls);
}

/** With the calls behind each script. */
export function allCallsIn(jobs: readonly Job[]): Call[] {
  return allCalls(jobs.flatMap(callsOf));
}
