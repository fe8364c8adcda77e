import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { stringify } from 'smol-toml';
import { expect, onTestFinished } from 'vitest';
import { shippedPath } from '../../src/support/shipped.js';
import { cacheHome, cleanEngineAfterTest, engineEnv, testImage } from './sandboxes.js';
import { scratchDir, writeFiles } from './scratch.js';

export const PILOT = shippedPath('dist/cli/main.js');

export const RECORD = '.git/koryluspilot/plan/journal.jsonl';
export const RECORD_COPY = 'tmp/koryluspilot/plan/journal.jsonl';

export const planOf = (...tasks: string[]) =>
  `# A plan\n\n## Tasks\n\n${tasks.map((task) => `- [ ] ${task}\n`).join('')}`;
export const ONE_TASK = planOf('**1-1**: Write a note');
export const TWO_TASKS = planOf('**1-1**: Write a note', '**1-2**: Write another');

/** Any task that has no turn of its own writes a file named after itself. */
export const WRITE_NOTE = { step: 'implement', shell: 'echo note > $PILOT_TASK.txt' };

export interface Scene {
  runtime?: 'host' | 'docker';
  plan?: string;
  /** Committed with the project, unless this says that the plan is not. */
  trackPlan?: boolean;
  files?: Record<string, string>;
  config?: Record<string, unknown> & { sandbox?: object };
  turns?: object[];
  /** Whose journal `events` reads. */
  runName?: string;
  env?: Record<string, string>;
}

/** A person with nothing but a scratch home: none of this machine's settings, logins or keys. */
export function newUser(runtime: 'host' | 'docker' = 'host', extraEnv: Record<string, string> = {}) {
  const dir = scratchDir();
  const home = join(dir, 'home');
  const dataDir = join(home, '.local/share/koryluspilot');
  writeFiles(home, { '.gitconfig': '[user]\nname = Test User\nemail = user@example.com\n' });
  if (runtime === 'docker') cleanEngineAfterTest(dataDir);
  const engine = runtime === 'docker' ? engineEnv : { DOCKER_HOST: `unix://${dir}/no-engine.sock` };
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: dir, XDG_CACHE_HOME: cacheHome, ...engine, ...extraEnv };
  const start = (args: string[], cwd: string, nodeFlags: string[] = []) => {
    const child = execa(process.execPath, [...nodeFlags, PILOT, ...args], {
      cwd,
      env,
      extendEnv: false,
      reject: false,
      all: true,
      stdin: 'ignore',
    });
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await child;
    });
    return child;
  };
  const git = (cwd: string, ...args: string[]) => execaSync('git', args, { cwd, env, extendEnv: false }).stdout;
  return { dir, home, dataDir, env, start, git };
}

/** A git repository with a plan, a config and a script, and pilot to run in it. */
export function project(scene: Scene = {}) {
  const { runtime = 'host', plan = ONE_TASK, trackPlan = true, turns = [] } = scene;
  const user = newUser(runtime, scene.env);
  const root = join(user.dir, 'my shop');
  const script = join(user.dir, 'script.toml');
  const git = (...args: string[]) => user.git(root, ...args);
  const write = (files: Record<string, string>) => writeFiles(root, files);
  const setScript = (next: object[]) => writeFiles(user.dir, { 'script.toml': stringify({ turn: withDefault(next) }) });
  const setConfig = (config: Scene['config'] = {}) =>
    write({
      'koryluspilot.toml': stringify({
        project: 'shop',
        roles: { implementer: { tool: 'claude' }, reviewer: { tool: 'codex' } },
        gate: { commands: ['test ! -e broken'] },
        limits: { retry_delay: '50ms' },
        usage: { reset_margin: '0s' },
        final_review: false,
        ...config,
        sandbox: { runtime, image: testImage, node_image: testImage, ...config.sandbox },
      }),
    });

  mkdirSync(root);
  git('init', '--quiet', '--initial-branch=main');
  write({ 'README.md': 'A shop.\n', ...scene.files, ...(trackPlan ? { 'plan.md': plan } : {}) });
  setConfig(scene.config);
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Open the shop');
  write({ 'plan.md': plan });
  setScript(turns);

  const pilot = (...args: string[]) => user.start(args, root);
  const read = (path: string) => readFileSync(join(root, path), 'utf8');
  const status = async () => JSON.parse((await pilot('status', '--json')).stdout);
  return {
    ...user,
    root,
    script,
    git,
    write,
    read,
    setScript,
    setConfig,
    pilot,
    status,
    has: (path: string) => existsSync(join(root, path)),
    run: (...flags: string[]) => pilot('run', 'plan.md', '--script', script, ...flags),
    /** Runs the command that the first stop prints, exactly as printed. */
    resume: async (...flags: string[]) => pilot(...(await status()).stops[0].resume.split(' ').slice(1), ...flags),
    branches: () => git('branch', '--format=%(refname:short)').split('\n'),
    filesOn: (branch: string) => git('ls-tree', '-r', '--name-only', branch).split('\n'),
    subjects: (range: string) => git('log', '--reverse', '--format=%s', range).split('\n'),
    events: (type: string) => {
      const [record, copy] = [RECORD, RECORD_COPY].map((each) =>
        each.replace('/plan/', `/${scene.runName ?? 'plan'}/`),
      );
      const path = existsSync(join(root, record)) ? record : copy;
      const lines = existsSync(join(root, path)) ? read(path).split('\n').slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line)).filter((event) => event.type === type);
    },
  };
}

export type Project = ReturnType<typeof project>;

/** The agents' steps so far, as `step role`. */
export const stepsOf = (shop: Project) => shop.events('attempt_started').map(({ step, role }) => `${step} ${role}`);

export const requestChanges = (finding: object = {}) => ({
  verdict: 'request_changes',
  findings: [{ title: 'Too terse', options: [{ text: 'Say more', recommended: true }], ...finding }],
});

function withDefault(turns: object[]) {
  const hasOwn = turns.some((turn) => 'step' in turn && turn.step === 'implement' && !('task' in turn));
  return hasOwn ? turns : [...turns, WRITE_NOTE];
}

/** Waits for a run, and returns its output. */
export async function exits(code: number, running: ReturnType<Project['run']> | ReturnType<Project['resume']>) {
  const { exitCode, all } = await running;
  expect(exitCode, all).toBe(code);
  return all;
}

export const SOON = { timeout: 60_000, interval: 100 };
