import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { finishStep, waitForTurn } from '../../src/flow/commands.js';
import { instructionFor } from '../../src/flow/instruction.js';
import { projectOf } from '../../src/flow/project.js';
import { setTicks } from '../../src/plan/tick.js';
import { shippedPath } from '../../src/support/shipped.js';
import { newUser } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';

export const FLOW = shippedPath('dist/cli/korylusflow.js');
export const PLAN = 'docs/private/plans/1_doing/tags.md';
export const FILES = 'docs/private/plans/files/tags';

export const planOf = (...tasks: string[]) =>
  `# タグ\n\n## タスクリスト\n\n${tasks.map((task) => `- [ ] ${task}\n`).join('')}`;
export const check = (title: string) => ({
  kind: 'screen',
  title,
  target: '/tags',
  steps: ['開く'],
  expected: '見える',
});

export const finding = (category = '自動対応可', options = ['[ ] 直す (推奨)', '[ ] 後続タスクに積む']) =>
  `### 税が抜けている\n\n**区分**: ${category}\n\n**対応方針**:\n\n${options.map((option) => `- ${option}\n`).join('')}`;
export const review = (verdict: string, ...findings: string[]) =>
  `## ファイルごとのレビュー結果\n\n${findings.join('\n')}\n## 総合評価\n\n**評価**: ${verdict}\n`;

export const headerOf = (instruction: string): Record<string, string> =>
  Object.fromEntries((instruction.split('\n\n')[0] ?? '').split('\n').map((line) => line.split(/: (.*)/)));

/**
 * A repository with a plan. `cli` starts the real program. `wait` and `done` call what it calls, in this process, which
 * spares the tests that take many steps a start for each.
 */
export function flowScene(plan = planOf('**1-1**: タグを保存する')) {
  const user = newUser();
  const root = join(user.dir, 'my shop');
  const own = process.env;
  process.env = user.env;
  onTestFinished(() => {
    process.env = own;
  });

  const write = (files: Record<string, string>) => writeFiles(root, files);
  const read = (path: string) => readFileSync(join(root, path), 'utf8');
  const commit = (file: string, repo = root) => {
    writeFiles(repo, { [file]: `${file}\n` });
    user.git(repo, 'add', file);
    user.git(repo, 'commit', '--quiet', '--message', `Add ${file}`);
  };
  const newRepository = (dir: string, branch = 'main') => {
    mkdirSync(dir, { recursive: true });
    user.git(dir, 'init', '--quiet', `--initial-branch=${branch}`);
    commit('README.md', dir);
    return dir;
  };
  newRepository(root);
  write({ [PLAN]: plan });

  const node = (args: string[], input = '') => {
    const child = execa(process.execPath, args, { cwd: root, env: user.env, extendEnv: false, reject: false, input });
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await child;
    });
    return child;
  };
  const project = () => projectOf(join(root, PLAN));
  const wait = async (role = 'implementer') => {
    const reader = { project: await project(), role, program: 'korylusflow' };
    return instructionFor(await waitForTurn(reader.project, role, 1), reader);
  };
  /** The reasons for rejecting the step. */
  const done = async (role = 'implementer', input = '[]') =>
    finishStep(await project(), role, { readInput: async () => input, tell: () => undefined });
  const tick = (id: string) => write({ [PLAN]: setTicks(read(PLAN), [id], true) });
  const work = async () => {
    const header = headerOf(await wait());
    const id = header.task?.split(' ')[0] ?? '';
    commit(`${id}.txt`, header.repo);
    tick(id);
    return header;
  };
  const implement = async (...items: object[]) => {
    const header = await work();
    expect(await done('implementer', JSON.stringify(items))).toEqual([]);
    return header;
  };
  const reviewAs = async (role: string, text: string) => {
    const header = headerOf(await wait(role));
    write({ [header.review_doc ?? '']: text });
    expect(await done(role)).toEqual([]);
    return header;
  };
  return {
    ...user,
    ...{ root, write, read, commit, newRepository, node, project, wait, done, tick, work, implement, reviewAs },
    cli: (...args: string[]) => node([FLOW, ...args]),
    git: (...args: string[]) => user.git(root, ...args),
    state: () => JSON.parse(read(`${FILES}/flow.json`)),
    timeline: () =>
      read(`${FILES}/timeline.jsonl`)
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    async finishTask(...items: object[]) {
      const header = await implement(...items);
      return { ...header, ...(await reviewAs('reviewer-codex', review('Approve'))) };
    },
  };
}
