import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { parseConfig } from '../../src/config/parse.js';
import { Clone } from '../../src/gate/clone.js';
import { runChecks } from '../../src/gate/run-checks.js';
import { readTaskChange } from '../../src/gate/task-change.js';
import { Hub, PILOT_IDENTITY } from '../../src/git/hub.js';
import { Repository } from '../../src/git/repository.js';
import { readIgnored } from '../../src/git/take.js';
import { hostRuntime, sandboxSpec, sh } from '../support/sandboxes.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

const GIT_CONFIG = `
[user]
name = T
email = t@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
[uploadpack]
allowFilter = true
[filter "lfs"]
process = git-lfs filter-process
`;

/** `put PATH TEXT` writes a line, `save` commits everything, and `repo NAME` starts a repository and enters it. */
const HELPERS = `set -e
put() { mkdir -p "$(dirname "$1")"; printf "$2\\n" >"$1"; }
save() { git add --all; git commit -qm Save; }
repo() { git init -q "$1"; cd "$1"; }
`;

export const configWith = (without: string[] = []) =>
  parseConfig(
    `[roles.implementer]\ntool = "claude"\n[roles.reviewer]\ntool = "codex"\n[sandbox]\nwithout = ${JSON.stringify(without)}\n`,
    'config',
  );

/** A person whose `script` makes the repository `shop` in a folder of their own, and an empty hub. */
export async function person(script: string, without: string[] = []) {
  const dir = scratchDir();
  const env = { PATH: process.env.PATH, HOME: join(dir, 'home'), GIT_CONFIG_NOSYSTEM: '1' };
  writeFiles(env.HOME, { '.gitconfig': GIT_CONFIG });
  const root = join(dir, 'shop');
  const run = (commands: string, cwd = root) =>
    execaSync('sh', ['-c', HELPERS + commands], { cwd, env, extendEnv: false }).stdout;
  mkdirSync(root);
  run(script, dir);
  const config = configWith(without);
  const hub = await Hub.open(join(dir, 'hub.git'), env, config.sandbox.without);
  const repository = await Repository.around(root, env);
  return { dir, env, run, hub, repository, config, send: () => repository.sendToHub(hub, 'HEAD', 'refs/heads/base') };
}

/** The same, with a task under way in a sandbox. Each `take` is followed by a new round, as in a rework. */
export async function task(script: string, { without = [] as string[], env = {} } = {}) {
  const scene = await person(script, without);
  const { hub, repository, config } = scene;
  const start = await scene.send();
  const opened = await (await hostRuntime({ tools: [] })).open(sandboxSpec());
  const sandbox = { ...opened, run: (command) => opened.run({ ...command, env: { ...env, ...command.env } }) };
  const clone = new Clone(hub, sandbox);
  let [commit, round] = [start, 0];
  await clone.checkOut({ commit, branch: 'work', checkoutKey: 'first' });
  const agent = async (commands: string) => {
    const { code, stdout, stderr } = await sh(sandbox, HELPERS + commands);
    if (code !== 0) throw new Error(`${commands}\n${stderr}`);
    return stdout.trimEnd();
  };
  const take = async (laid = commit) => {
    const { tree, leftOut } = await clone.take(laid, start);
    commit = await hub.commit(tree, start, 'Work', PILOT_IDENTITY);
    const lacks = await repository.sendLinked(hub, commit);
    const { findings } = await runChecks({
      change: await readTaskChange(hub, start, commit),
      leftOut: { ignored: await readIgnored(hub, leftOut), inSubmodules: leftOut?.inSubmodules ?? [], lacks },
      ...{ config, task: null, configPaths: [], commands: [], secrets: [], noChangeReason: '' },
    });
    const listing = await hub.git.text(['diff-tree', '-r', '--name-status', '-z', start, commit]);
    return {
      commit,
      findings,
      changes: [...listing.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, path]) => `${status} ${path}`),
      found: findings.map(({ check, path }) => `${check} ${path}`),
      read: async (path: string) => String(await hub.read(commit, path)),
      rework: () => clone.checkOut({ commit, branch: 'work', checkoutKey: `round ${++round}`, leftOut }),
    };
  };
  const setUp = (commands: string, succeeds = true) =>
    clone.whileSettingUp('digest', () => agent(commands).then(() => succeeds));
  const deliver = async () => {
    await hub.setRef('refs/heads/done', commit);
    await repository.placeBranch(hub, { branch: 'done', commit }, []);
  };
  return { ...scene, start, clone, sandbox, agent, take, setUp, deliver };
}

/** A name, what the agent does, and the changes that its commit must hold. */
export type Row = [string, string, string[]];

/** Each row is a task of its own from the same start. They share a sandbox, as tasks do, which also saves time. */
export async function expectRows({ clone, start, agent, take }: Awaited<ReturnType<typeof task>>, rows: Row[]) {
  for (const [index, [name, commands, changes]] of rows.entries()) {
    if (index > 0) await clone.checkOut({ commit: start, branch: `row-${index}`, checkoutKey: name });
    await agent(commands);
    expect.soft(await take(start), name).toMatchObject({ changes, found: [] });
  }
}
