import { cp, mkdtemp, readFile, realpath, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CONFIG_FILE } from '../../config/file.js';
import { projectOf, readConfig } from '../../config/read.js';
import { Git } from '../../git/git.js';
import { Repository } from '../../git/repository.js';
import { EngineUnavailable, ImageUnavailable } from '../../sandbox/docker/errors.js';
import type { Runtime } from '../../sandbox/sandbox.js';
import { shippedPath } from '../../support/shipped.js';
import { oneLine } from '../../support/text.js';
import { createRuntime } from '../machine.js';
import { exitCodeOf, runAndTell } from '../run/one-plan.js';
import { withProgress } from '../views/progress.js';

export async function demo({ image }: { image?: string }): Promise<number> {
  const root = join(await realpath(await mkdtemp(join(tmpdir(), 'pilot-demo-'))), 'splitbill');
  await cp(shippedPath('examples/demo'), root, { recursive: true });
  process.stdout.write(
    `The demo project is in ${root}\nThe real Claude Code implements and the real Codex reviews. A script plays the model.\n\n`,
  );
  if (image) await setInConfig(root, 'image', image);

  const docker = await dockerIfThere(root);
  if (docker === null) await setInConfig(root, 'runtime', 'host');
  await commitProject(root);
  try {
    const state = await runAndTell(await Repository.around(root, process.env), {
      planPath: 'plan.md',
      configPath: null,
      script: shippedPath('examples/demo-script.toml'),
      approve: false,
      allow: [],
      stop: null,
      restart: false,
      note: null,
      deadline: null,
      mode: { jobs: 1, keepGoing: false },
    });
    return exitCodeOf(state);
  } finally {
    await docker?.discard(projectOf((await readConfig(root, CONFIG_FILE)).config, root), 'plan');
  }
}

/** The script is pilot's own, so this is the one case in which pilot may choose the host runtime by itself. */
function dockerIfThere(root: string): Promise<Runtime | null> {
  return withProgress(async (progress) => {
    const { config } = await readConfig(root, CONFIG_FILE);
    try {
      const runtime = await createRuntime(config, root, progress);
      progress.tell(`Using Docker, with the image ${config.sandbox.image}.`);
      return runtime;
    } catch (error) {
      if (!(error instanceof EngineUnavailable || error instanceof ImageUnavailable)) throw error;
      progress.tell(`${oneLine(error.message)}\nThe demo uses the host runtime instead.`);
      return null;
    }
  });
}

async function setInConfig(root: string, key: string, value: string): Promise<void> {
  const path = join(root, CONFIG_FILE);
  const line = `${key} = ${JSON.stringify(value)}`;
  await writeFile(
    path,
    (await readFile(path, 'utf8')).replace(new RegExp(`^${key} = .*`, 'm'), () => line),
  );
}

/** With an identity of its own, and none of the person's hooks, templates or signing. */
async function commitProject(root: string): Promise<void> {
  const git = new Git(join(root, '.git'), process.env);
  const env = { GIT_WORK_TREE: root };
  await git.text(['init', '--quiet', '--template=', '--initial-branch=main']);
  await git.text(['config', 'core.bare', 'false']);
  await git.text(['config', 'user.name', 'pilot demo']);
  await git.text(['config', 'user.email', 'demo@example.com']);
  await git.text(['-C', root, 'add', '--all'], { env });
  await git.text(['-C', root, 'commit', '--quiet', '--message', 'Split a bill evenly'], { env });
}
