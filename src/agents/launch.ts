import type { Sandbox } from '../sandbox/sandbox.js';
import type { Equipment, Resources } from './abilities/abilities.js';
import type { AgentSettings, Launch, ModelAccess } from './adapter.js';
import { adapters } from './adapters.js';
import { callsSkill } from './skill-calls.js';
import type { TimeLimits } from './watching/watchdog.js';

/** All of a call that can be known before its prompt is. */
export interface CallOutline extends AgentSettings {
  sandbox: Sandbox;
  limits: TimeLimits;
  /** The task's id, or null for work on no one task. A conversation can be resumed only under the same topic. */
  topic: string | null;
  env: Record<string, string>;
  /** What the role's abilities are made from. Without it, the CLI has its own tools alone. */
  resources?: Resources;
}

/** The adapter's launch, with the caller's variables and the abilities' files added. */
export function launchOf(
  call: CallOutline,
  prompt: string,
  access: ModelAccess,
  { abilities, files }: Equipment,
): Launch {
  const launch = adapters[call.role.tool].launch({
    ...call,
    prompt,
    access,
    abilities,
    paths: call.sandbox.paths,
    behindRunner: call.sandbox.kind === 'runner',
    callsSkill: callsSkill(prompt),
    stepLimit: call.limits.step,
  });
  return {
    ...launch,
    env: { ...call.env, ...launch.env },
    home: { ...launch.home, files: { ...launch.home?.files, ...files } },
  };
}
