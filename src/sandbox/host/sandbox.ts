import { copyFile, mkdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { shippedPath } from '../../support/shipped.js';
import { endProcesses } from '../relay/processes.js';
import { openRelaySandbox } from '../relay-client/sandbox.js';
import { stderrTail } from '../relay-client/stderr-tail.js';
import type { Sandbox, SandboxSpec } from '../sandbox.js';
import { runOnLocalTerminal } from '../terminal.js';

export interface HostPlace {
  dir: string;
  signInDir: string | null;
  env: Readonly<Record<string, string>>;
  afterClose?(): Promise<void>;
}

export async function openHostSandbox(place: HostPlace, spec: SandboxSpec): Promise<Sandbox> {
  const paths = {
    clone: await ensureFolder(join(place.dir, 'clone')),
    private: await ensureFolder(join(place.dir, 'private')),
    agentHome: await ensureFolder(place.signInDir ?? join(place.dir, 'agent')),
  };
  const env = { ...place.env, HOME: await ensureHome(join(place.dir, 'home')) };
  const relay = execa(process.execPath, [shippedPath('dist/sandbox/relay/main.js'), paths.clone], {
    cwd: '/',
    env,
    extendEnv: false,
    // In a session of its own, it outlives a Ctrl-C or a kill of pilot's process group, and cleans up after them.
    detached: true,
    buffer: false,
    reject: false,
  });
  const stderr = stderrTail();
  relay.stderr.on('data', stderr.add);

  return openRelaySandbox(
    {
      kind: 'host',
      paths,
      link: { stdin: relay.stdin, stdout: relay.stdout, ended: relay.then(stderr.text) },
      runOnTerminal: (command, terminal) =>
        runOnLocalTerminal({ argv: command.argv, env: { ...env, ...command.env }, cwd: paths.clone }, terminal),
      tearDown: async (markPrefix) => {
        relay.kill('SIGKILL');
        await endProcesses(({ mark }) => mark?.startsWith(markPrefix) === true);
        await place.afterClose?.();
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
