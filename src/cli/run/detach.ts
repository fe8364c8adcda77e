import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { localTime, shellWord } from '../../support/text.js';
import { dataDir } from '../data-dir.js';

// `run --detach`: the same command again, in a session of its own. The first process stays until the quick checks have passed.

const VARIABLE = 'PILOT_DETACHED';
const RELAY_EVERY_MS = 100;

/** In the detached process, the way to tell the first one that it may leave. Null in any other. */
export function takeParent(): { letGo(): void } | null {
  const isDetached = process.env[VARIABLE] !== undefined && process.send !== undefined;
  // A `notify.command` may call pilot too.
  delete process.env[VARIABLE];
  if (!isDetached) return null;
  process.channel?.unref();
  return { letGo: () => void (process.connected && process.send?.('ready', () => undefined)) };
}

/** Gives 0 once the run is under way, and otherwise the code with which it ended. */
export async function detach(root: string): Promise<number> {
  const folder = join(dataDir(), '.logs');
  const log = join(
    folder,
    `${basename(root)}-${localTime(Date.now())}-${process.pid}.log`.replace(/[^\p{L}\p{N}.]+/gu, '-'),
  );
  mkdirSync(folder, { recursive: true });
  // It may hold the page's token.
  const file = openSync(log, 'a', 0o600);
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    stdio: ['ignore', file, file, 'ipc'],
    env: { ...process.env, [VARIABLE]: '1' },
  });
  closeSync(file);
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => child.kill(name));

  let shown = 0;
  const relay = (): void => {
    const bytes = readFileSync(log);
    process.stdout.write(bytes.subarray(shown));
    shown = bytes.length;
  };
  const timer = setInterval(relay, RELAY_EVERY_MS);
  const code = await Promise.race([
    once(child, 'message').then(() => null),
    once(child, 'exit').then(() => child.exitCode ?? 1),
  ]).finally(() => clearInterval(timer));
  relay();
  if (code !== null) return code;
  if (child.connected) child.disconnect();
  child.unref();
  process.stdout.write(
    [
      `\npilot goes on without this terminal, as process ${child.pid}.`,
      `  Follow it:  pilot status, or tail -f ${shellWord(log)}`,
      `  End it:     pilot pause (after the current step), or kill ${child.pid} (at once; nothing is lost)\n`,
    ].join('\n'),
  );
  return 0;
}
