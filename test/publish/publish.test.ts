import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { commitOn } from '../cli/restacking.js';
import { exits, ONE_TASK, project, type Scene, stepsOf, TWO_TASKS, WRITE_NOTE } from '../support/project.js';
import { scratchDir } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';
import { githubWorld } from './worlds/github.js';
import { describeWithForges, projectIn } from './worlds/world.js';

async function onGitHub(scene: Scene = {}) {
  const world = await githubWorld('debian');
  const stack = async () => (await world.requests()).map(({ branch, base, state }) => `${branch} ${base} ${state}`);
  return { world, stack, ...projectIn(world, scene) };
}

async function published(scene: Scene = {}) {
  const scope = await onGitHub(scene);
  await exits(0, scope.shop.run('--publish'));
  return scope;
}

describeWithForges('publishing', () => {
  it("keeps a colleague's commit under their name, and what main has gained", async () => {
    const { shop, pushTo, textsOn, theirs, checkOut } = await published();
    pushTo('main', { 'fix.txt': 'fixed\n' });
    pushTo('plan-1-1', { 'suggestion.txt': 'better\n' });
    theirs('merge', '--quiet', '--no-edit', 'origin/main');
    theirs('push', '--quiet', 'origin', 'plan-1-1');

    await exits(0, shop.pilot('sync'));
    expect(await exits(0, shop.pilot('publish'))).toMatch(/did not write: \w+ "Suggest suggestion.txt" by Colleague/);

    expect(Object.keys(textsOn('plan-1-1'))).toEqual(['1-1.txt', 'fix.txt', 'suggestion.txt']);
    checkOut('plan-1-1');
    expect(theirs('log', '--format=%an: %s', 'origin/main..')).toBe(
      'Colleague: Suggest suggestion.txt\nTest User: Write a note',
    );
  });

  itInSoak('takes from a branch that was rebased and amended only what was changed', async () => {
    const { shop, pushTo, textsOn, theirs, checkOut } = await published({ plan: TWO_TASKS });
    pushTo('main', { 'fix.txt': 'fixed\n' });
    checkOut('plan-1-1');
    theirs('rebase', '--quiet', 'origin/main');
    theirs('mv', '1-1.txt', 'one.txt');
    theirs('commit', '--quiet', '--amend', '--no-edit');
    theirs('push', '--quiet', '--force', 'origin', 'plan-1-1');
    pushTo('main', { 'fix.txt': 'fixed again\n' });

    await exits(0, shop.pilot('publish'));

    expect(textsOn('plan-1-2')).toEqual({ 'one.txt': 'note', '1-2.txt': 'note', 'fix.txt': 'fixed again' });
    expect(theirs('log', '-1', '--format=%an', '--', 'one.txt')).toBe('Colleague');
    expect(stepsOf(shop)).toHaveLength(4);
  });

  itInSoak('refuses a base with a commit that is not pushed, and names it', async () => {
    const { shop, stack } = await onGitHub();
    shop.git('commit', '--quiet', '--allow-empty', '--message', 'WIP: not for pushing');
    await exits(0, shop.run());
    for (const flag of ['--yes', '--push-only', '--dry-run'])
      expect(await exits(1, shop.pilot('publish', flag))).toContain('"WIP: not for pushing" by Test User');
    expect([await stack(), shop.git('ls-remote', '--heads', 'origin', 'plan-*')]).toEqual([[], '']);
  });

  itInSoak("passes over an old merged request of the same name, but not a stranger's branch", async () => {
    const { shop, world, stack, pushTo, theirs, textsOn } = await onGitHub();
    theirs('push', '--quiet', 'origin', 'main:plan-1-1');
    pushTo('plan-1-1', { 'old.txt': 'old\n' });
    await exits(0, shop.run());
    expect(await exits(1, shop.pilot('publish'))).toMatch(/no part of this stack.*"Suggest old.txt"/s);

    world.model.open({ owner: 'team', branch: 'plan-1-1', base: 'main', title: 'Old', body: '' });
    await world.merge(2, 'squash');
    theirs('push', '--quiet', 'origin', 'plan-1-1');
    await exits(0, shop.pilot('publish'));

    expect(await stack()).toEqual(['plan-1-1 main merged', 'plan-1-1 main open']);
    expect(textsOn('plan-1-1')).toEqual({ '1-1.txt': 'note' });
  });

  itInSoak('pushes to a fork, and opens the requests upstream', async () => {
    const { shop, world, stack } = await onGitHub({ plan: TWO_TASKS });
    shop.git('remote', 'rename', 'origin', 'upstream');
    shop.git('config', '--global', `url.${world.model.forkUrl}.insteadOf`, 'https://github.test/author/shop');
    shop.git('remote', 'add', 'origin', 'https://github.test/author/shop');

    expect(await exits(0, shop.run('--publish'))).toContain('To origin (author/shop), with the requests in team/shop');
    expect(await stack()).toEqual(['plan-1-1 main open', 'plan-1-2 main open']);
    expect(shop.git('ls-remote', '--heads', 'upstream', 'plan-*')).toBe('');
    await world.merge(2, 'rebase');
    await exits(0, shop.pilot('publish'));
    expect(shop.subjects('plan-base..origin/plan-1-2')).toEqual(['Write another']);
  });

  itInSoak('needs no gh to push, or to show what it would push', async () => {
    const bin = scratchDir();
    for (const name of ['git', 'node', 'sh']) symlinkSync(execaSync('which', [name]).stdout, join(bin, name));
    const { shop } = await onGitHub();
    await exits(0, shop.run());
    shop.env.PATH = bin;

    expect(await exits(0, shop.pilot('publish', '--dry-run'))).toMatch(/gh, which is not installed.*plan-1-1 +push/s);
    expect(await exits(1, shop.pilot('publish'))).toContain('--push-only');
    await exits(0, shop.pilot('publish', '--push-only'));
    expect(shop.git('ls-remote', 'origin', 'plan-1-1')).toContain(shop.git('rev-parse', 'plan-1-1'));
  });

  itInSoak("names a dropped task's request, and moves the one above it", async () => {
    const { shop, stack } = await published({ plan: TWO_TASKS });
    await exits(0, shop.pilot('drop', '1-1'));
    expect(await exits(0, shop.pilot('publish'))).toMatch(/Task 1-1 is dropped.*pull\/2/);
    expect(await stack()).toEqual(['plan-1-1 main open', 'plan-1-2 main open']);
  });

  itInSoak("gives one request a useful title, keeps people's words in it, and shows an agent's as text", async () => {
    const summary = 'Run `make <all>` and ask @someone, closes #1 <img src=x>';
    const { shop, world } = await onGitHub({
      plan: TWO_TASKS.replace('# A plan\n', ''),
      turns: [{ ...WRITE_NOTE, result: { summary } }],
    });
    await exits(0, shop.run());
    await exits(0, shop.pilot('publish', '--single'));
    const [request] = await world.requests();
    request.body = 'My own words.';
    await exits(0, shop.pilot('publish'));

    expect(await world.requests()).toMatchObject([{ branch: 'plan-all', title: 'Write a note, and 1 more change' }]);
    expect(request.body).toMatch(/^My own words.*Run `make <all>` and.*`test ! -e broken` passed/s);
    expect(request.body).not.toMatch(/@someone|#1|[^\\]<img/);
    expect(await exits(0, shop.pilot('publish'))).toContain('up to date');
  });

  itInSoak("opens a stopped plan's finished tasks as drafts, which are ready once it ends", async () => {
    const asking = {
      task: '1-2',
      step: 'implement',
      result: { status: 'escalated', escalations: [{ question: 'Which?' }] },
    };
    const { shop, world } = await onGitHub({ plan: TWO_TASKS, turns: [asking, { ...WRITE_NOTE, task: '1-2' }] });
    const drafts = async () => (await world.requests()).map(({ isDraft }) => isDraft);
    await exits(2, shop.run('--publish'));
    expect(await drafts()).toEqual([true]);
    await exits(0, shop.resume('--publish'));
    expect(await drafts()).toEqual([false, false]);
  });

  itInSoak(
    'opens a new request for what was amended after the merged one, and for one that the merge closed',
    async () => {
      const { shop, world, stack, textsOn } = await published({
        plan: TWO_TASKS,
        turns: [{ step: 'amend', shell: 'echo more > more.txt' }],
      });
      await exits(0, shop.pilot('amend', '1-1', '-note=Add more'));
      await exits(0, shop.run());
      world.model.retargets = false;
      await world.merge(2, 'squash');

      await exits(0, shop.pilot('publish'));

      expect(await stack()).toEqual([
        'plan-1-1 main merged',
        'plan-1-2 plan-1-1 closed',
        'plan-1-1 main open',
        'plan-1-2 plan-1-1 open',
      ]);
      expect(Object.keys(textsOn('plan-1-2'))).toEqual(['1-1.txt', '1-2.txt', 'more.txt']);
    },
  );

  itInSoak('finds out before the night that it cannot publish', async () => {
    const { shop } = await onGitHub({ env: { GH_ENTERPRISE_TOKEN: 'wrong' } });
    expect(await exits(1, shop.run('--publish'))).toMatch(/answered 401: Bad credentials\nRun `gh auth login/);
    expect(stepsOf(shop)).toEqual([]);
  });

  it("plans nothing from a stranger's issue", async () => {
    const { shop, world } = await onGitHub();
    await world.openIssue('stranger', 'Do it', 'Now.');
    expect(
      await exits(1, shop.pilot('plan', '--issue', 'https://github.test/team/shop/issues/1', '--script', shop.script)),
    ).toContain('publish.trusted');
    expect(await exits(1, shop.pilot('plan', '--issue', 'https://github.test/other/shop/issues/1'))).toContain(
      'not an issue of team/shop',
    );
  });
});

itInSoak('amends a finished task on top of its work, has that reviewed, and replays the tasks above', async () => {
  const shop = project({
    plan: TWO_TASKS,
    turns: [
      {
        step: 'amend',
        expect_prompt: 'Sign it',
        shell: 'echo signed >> 1-1.txt; touch broken',
        result: { commit_message: 'Sign the note' },
      },
      { step: 'rework', shell: 'rm broken' },
      { task: '1-1', step: 'review' },
      { task: '1-1', step: 'review', expect_prompt: ['Sign it', '+signed'] },
    ],
  });
  await exits(0, shop.run());
  commitOn(shop, 'plan-1-1', { 'own.md': 'mine\n' });
  expect(await exits(0, shop.pilot('amend', '1-1', '-note=Sign it'))).toContain('To be amended: 1-1.');
  await exits(0, shop.pilot('amend', '1-1', '-note=Sign it'));
  await exits(0, shop.run());

  expect(stepsOf(shop).slice(4)).toEqual(['amend implementer', 'rework implementer', 'review reviewer']);
  expect(shop.subjects('main..plan-1-2')).toEqual([
    'Write a note',
    'By hand: own.md',
    'Sign the note',
    'Write another',
  ]);
  expect(shop.git('show', 'plan-1-2:1-1.txt')).toBe('note\nsigned');
  expect(await exits(1, shop.pilot('amend', '1-1'))).toContain('needs a note');
});

it('refuses a branch_prefix that lies under a branch, before any work', async () => {
  const shop = project({ config: { branch_prefix: 'main/' } });
  expect(await exits(1, shop.run())).toContain('beside your branch main');
});

itInSoak('runs a goal at once, unless its plan has a question', async () => {
  const shop = project({ plan: ONE_TASK, turns: [{ step: 'plan', result: { open_questions: ['Which ink?'] } }] });
  const goal = () => shop.pilot('run', '--goal', 'Write a note', '--script', shop.script);
  expect(await exits(2, goal())).toMatch(/Which ink.*pilot run plan2.md --script/s);
  shop.setScript([]);
  await exits(0, goal());
  expect(shop.branches()).toEqual(['main', 'plan3-1-1', 'plan3-base']);
});
