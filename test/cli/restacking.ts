import { expect } from 'vitest';
import { exits, type Project, planOf, project } from '../support/project.js';
import { seededRandom } from '../support/random.js';

export const THREE = planOf('**1-1**: One', '**1-2**: Two', '**1-3**: Three');
export const notesOn = (shop: Project, branch: string) => shop.filesOn(branch).filter((path) => path.endsWith('.txt'));

export function commitOn(shop: Project, branch: string, files: Record<string, string>) {
  shop.git('switch', '--quiet', branch);
  shop.write(files);
  shop.git('add', '--all');
  shop.git('commit', '--quiet', '--message', `By hand: ${Object.keys(files)}`);
  shop.git('switch', '--quiet', 'main');
}

/** Applies every operation once, in a shuffled order and each killed half way, and checks the stack after each. */
export async function restackAtRandom(seed: number) {
  const random = seededRandom(seed);
  const pick = <T>(list: T[]) => list[Math.floor(random() * list.length)];
  const shop = project({ plan: THREE });
  await exits(0, shop.run());
  const tips = new Set<string>();
  const stack = (): string[] => JSON.parse(shop.read('tmp/koryluspilot/plan/state.json')).stack;
  const byHand: string[] = [];
  const operations = {
    redo: () => ['redo', pick(stack())],
    drop: () => ['drop', pick(stack())],
    moveBase() {
      commitOn(shop, 'main', { [`base${tips.size}.md`]: 'text\n' });
      return ['sync'];
    },
    adopt() {
      byHand.push(`own${tips.size}.md`);
      commitOn(shop, `plan-${pick(stack())}`, { [byHand.at(-1)]: 'text\n' });
      return ['sync'];
    },
    rebaseMerge() {
      shop.git('cherry-pick', `plan-base..plan-${stack()[0]}`);
      shop.git('commit', '--quiet', '--amend', '--message', 'Merged under another name');
      return ['sync'];
    },
  };

  const shuffled = Object.entries(operations).map((entry) => ({ entry, key: random() }));
  for (const [name, prepare] of shuffled.sort((a, b) => a.key - b.key).map(({ entry }) => entry)) {
    const args = prepare();
    for (const tip of shop.git('for-each-ref', '--format=%(objectname)', 'refs/heads').split('\n')) tips.add(tip);
    const first = shop.pilot(...args);
    setTimeout(() => first.kill('SIGKILL'), 500 + random() * 2500);
    await first;
    await exits(0, shop.pilot(...args));
    await exits(0, shop.run());

    const branches = ['plan-base', ...stack().map((id) => `plan-${id}`)];
    for (const [index, branch] of branches.slice(1).entries())
      shop.git('merge-base', '--is-ancestor', branches[index], branch);
    expect(notesOn(shop, branches.at(-1)), name).toEqual(
      [...notesOn(shop, 'main'), ...stack().map((id) => `${id}.txt`)].sort(),
    );
    if (name === 'adopt') expect(shop.subjects(`main..${branches.at(-1)}`)).toContain(`By hand: ${byHand.at(-1)}`);
    expect(shop.git('rev-list', '--all').split('\n')).toEqual(expect.arrayContaining([...tips]));
  }
  expect(stack()).toHaveLength(1);
}
