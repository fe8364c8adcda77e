import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Sandbox } from '../../sandbox/sandbox.js';
import type { Environment } from '../../support/environment.js';
import { Tail } from '../../support/tail.js';

/** Runs a script in an empty folder, and returns what it printed, however it ended. */
export type Asker = (script: string) => Promise<string>;

/** Gradle is the slowest to start. */
const ANSWER_DEADLINE_MS = 60_000;
const MAX_ANSWER = 200_000;

/** A question must not set off a download. */
const OFFLINE = {
  GOTOOLCHAIN: 'local',
  RUSTUP_AUTO_INSTALL: '0',
  npm_config_update_notifier: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
};

/** Asks the person's own programs, with their settings. */
export function onThisMachine(env: Environment): Asker {
  return async (script) => {
    const cwd = await mkdtemp(join(tmpdir(), 'pilot-question-'));
    try {
      const { stdout } = await execa('/bin/sh', ['-c', script], {
        cwd,
        env: { ...env, ...OFFLINE },
        extendEnv: false,
        stdin: 'ignore',
        stderr: 'ignore',
        reject: false,
        timeout: ANSWER_DEADLINE_MS,
      });
      return stdout;
    } finally {
      await rm(cwd, { recursive: true, force: true });
    }
  };
}

/** Asks an image's programs, for a person who has no such manager of their own. */
export function inSandbox(sandbox: Sandbox): Asker {
  return async (script) => {
    const stdout = new Tail(MAX_ANSWER);
    await sandbox.run({
      argv: ['sh', '-c', `cd "$(mktemp -d)" || exit\n${script}`],
      env: OFFLINE,
      stdout,
      signal: AbortSignal.timeout(ANSWER_DEADLINE_MS),
    });
    return stdout.text;
  };
}
