import { posix } from 'node:path';
import type { SandboxConfig } from '../config/config.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import type { Environment } from '../support/environment.js';
import { PilotError } from '../support/errors.js';
import { shippedPath } from '../support/shipped.js';
import { shellWord } from '../support/text.js';

/** The person's variables that `sandbox.setup_secrets` names. */
export type SetupSecrets = Readonly<Record<string, string>>;

/** A shorter text occurs by chance in files that have nothing to do with it. */
const MIN_LENGTH = 8;
/** The same for one line of a longer secret, such as a key's. */
const MIN_LINE_LENGTH = 24;

export function readSetupSecrets({ setupSecrets, env: plain }: SandboxConfig, env: Environment): SetupSecrets {
  const entries = setupSecrets.map((name) => {
    const value = env[name] ?? '';
    const fault = (problem: string, cure: string): PilotError =>
      new PilotError(`sandbox.setup_secrets names ${name}, ${problem}.`, cure);
    if (value.trim() === '') throw fault('which is not set', `Export ${name} before you start pilot.`);
    if (value.trim().length < MIN_LENGTH) {
      const problem = `which has under ${MIN_LENGTH} characters: too few to find it in what setup leaves`;
      throw fault(problem, 'If it is no secret, as a user name is none, set it in sandbox.env instead.');
    }
    if (Object.values(plain).some((text) => text.includes(value.trim()))) {
      throw fault('whose value is in sandbox.env too', 'Remove it there: agents can read sandbox.env.');
    }
    return [name, value];
  });
  return Object.fromEntries(entries);
}

/** The texts in which tools commonly store or print these secrets, the longest first. */
export function formsOf(secrets: SetupSecrets): string[] {
  const forms = Object.values(secrets).flatMap((value) => {
    const secret = value.trim();
    const lines = secret.split(/\r?\n/).filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith('-----'));
    return [secret, ...lines, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1), ...inBase64(secret)];
  });
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}

/** What stays the same whatever comes before and after it, as a user name does in a basic login. */
function inBase64(secret: string): string[] {
  return [0, 1, 2].map((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
    return bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}

/** A shell script that takes the forms on stdin out of all that a snapshot would keep, and that is newer than `stamp`. */
export function scrubScript({ kind, paths }: Sandbox, stamp: string): string {
  const program =
    kind === 'host'
      ? [process.execPath, shippedPath('dist/sandbox/relay/scrub.js')]
      : ['/opt/pilot/node', '/opt/pilot/relay/scrub.js'];
  const root = kind === 'docker' ? '/' : posix.dirname(paths.private);
  return `NODE_OPTIONS= ${[...program, root, stamp].map(shellWord).join(' ')}`;
}
