import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { exits, planOf, RECORD, SOON } from '../support/project.js';
import { seededRandom } from '../support/random.js';
import { standInProject } from '../support/stand-in.js';

const IDS = ['1-1', '1-2', '1-3'];
/** Some fail, as `stash pop` does with nothing stashed. People meet that too. */
const COMMANDS = [
  'date +%N >> README.md; date +%N > scratch.txt',
  'date +%N > staged.txt; git add staged.txt',
  'date +%N > mine.txt; git add mine.txt; git commit -m Mine',
  'git commit --amend --all -m Amended',
  'git stash',
  'git stash --include-untracked',
  'git stash pop',
  'git clean -df',
  'git clean -xdff',
  'git switch --create side || git switch side',
  'git switch main',
  'git switch --detach',
  'git switch plan-1-1 && git switch -',
  'git rebase --autostash --force-rebase --root',
  'git reset --hard',
  'git reset --hard HEAD~',
  'git reflog expire --expire=now --all; git gc --prune=now',
  'git branch --list "plan-*" --format="%(refname:short)" | xargs git branch -D',
];

/** A night of three tasks, with a random git command every few events. Even seeds have a plan that git does not track. */
export async function workBeside(seed: number) {
  const random = seededRandom(seed);
  const shop = standInProject(
    {},
    { plan: planOf(...IDS.map((id) => `**${id}**: Write note ${id}`)), trackPlan: seed % 2 === 1 },
  );
  const base = shop.git('rev-parse', 'main');
  const sh = (command: string) =>
    execaSync('sh', ['-c', command], { cwd: shop.root, env: shop.env, extendEnv: false, reject: false });
  // All that is the person's. A tick is the one change that pilot may make.
  const look = (paths = ':!tmp/koryluspilot :!docs/private') =>
    sh(`git rev-parse HEAD --symbolic-full-name HEAD main; git stash list --format=%H; git ls-files --stage
      git --no-optional-locks status --porcelain --untracked-files=all -- ${paths}
      git ls-files -z --cached --others --exclude-standard -- ${paths} | xargs -0 cat | sed 's/\\[x\\]/[ ]/'`).stdout;
  const events = () => (shop.has(RECORD) ? shop.read(RECORD).split('\n').length : 0);

  const done: string[] = [];
  let [isOver, left] = [false, look()];
  const running = shop.run();
  void running.then(() => {
    isOver = true;
  });
  for (let due = 2; !isOver; await sleep(10)) {
    if (events() < due) continue;
    expect(look(), done.join('\n')).toBe(left);
    // git may catch one of pilot's own folders as it is made, or leave half of one that it cleans. That must not last.
    await expect.poll(() => look('.'), { ...SOON, message: done.join('\n') }).toBe(left);
    done.push(COMMANDS[Math.floor(random() * COMMANDS.length)]);
    sh(done.at(-1));
    left = look();
    due += 1 + Math.floor(random() * 4);
  }
  await exits(0, running);
  // The last command may have come after pilot's last look at the branches.
  if ((await shop.status()).deleted_branches.length > 0) await shop.pilot('run');

  expect(look('.'), done.join('\n')).toBe(left);
  expect(done.length).toBeGreaterThan(7);
  const added = (id: string) => shop.git('diff', '--name-only', base, `plan-${id}`, '--', '*.txt').split('\n');
  expect(IDS.map(added), done.join('\n')).toEqual(
    IDS.map((_, index) => IDS.slice(0, index + 1).map((id) => `${id}.txt`)),
  );
  expect(shop.subjects(`${base}..plan-1-3`)).toEqual(IDS.map((id) => `Write note ${id}`));
}
