import { copyFile, mkdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { shippedPath } from '../../support/shipped.js';
import { Tail } from '../../support/tail.js';
import { endProcesses } from '../relay/processes.js';
import { openRelaySandbox } from '../relay-client/sandbox.js';
import type { Sandbox, SandboxSpec } from '../sandbox.js';
import { runOnLocalTerminal } from '../terminal.js';

export interface HostSandboxOptions {
  dir: string;
  signInDir: string | null;
  env: Readonly<Record<string, string>>;
  afterClose?(): Promise<void>;
}

export async function openHostSandbox(options: HostSandboxOptions, spec: SandboxSpec): Promise<Sandbox> {
  const paths = {
    clone: await ensureFolder(join(options.dir, 'clone')),
    private: await ensureFolder(join(options.dir, 'private')),
    agentHome: await ensureFolder(options.signInDir ?? join(options.dir, 'agent')),
  };
  const env = { ...options.env, HOME: await ensureHome(join(options.dir, 'home')) };
  const relay = execa(process.execPath, [shippedPath('dist/sandbox/relay/main.js'), paths.clone], {
    cwd: '/',
    env,
    extendEnv: false,
    // In a session of its own, it outlives a Ctrl-C or a kill of pilot's process group, and cleans up after them.
    detached: true,
    buffer: false,
    reject: false,
  });
  const stderr = relay.stderr.pipe(new Tail(2000));

  return openRelaySandbox(
    {
      kind: 'host',
      paths,
      link: { stdin: relay.stdin, stdout: relay.stdout, ended: relay.then(() => stderr.text.trim()) },
      runOnTerminal: (command, terminal) =>
        runOnLocalTerminal({ argv: command.argv, env: { ...env, ...command.env }, cwd: paths.clone }, terminal),
      tearDown: async (markPrefix) => {
        relay.kill('SIGKILL');
        await endProcesses(({ mark }) => mark?.startsWith(markPrefix) === true);
        await options.afterClose?.();
      },
    },
    spec,
  );
}

async function ensureHome(dir: string): Promise<string> {
  const home = await ensureFolder(dir);
  for (const name of ['.profile', '.zprofile']) {
    // Removed first, so that a link left in its place is not written through.
    await rm(join(home, name), { recursive: true, force: true });
    await copyFile(shippedPath('images/profile.sh'), join(home, name));
  }
  return home;
}

async function ensureFolder(dir: string): Promise<string> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  return realpath(dir);
}
