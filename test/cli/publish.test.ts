import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, inject, it } from 'vitest';
import { exits, planOf, project, type Scene, stepsOf, WRITE_NOTE } from '../support/project.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';

function published(scene: Scene = {}) {
  const dir = scratchDir();
  const standIn = join(import.meta.dirname, '../support/gh-stand-in.mjs');
  writeFiles(dir, {
    gh: `#!/bin/sh\nexec '${process.execPath}' '${standIn}' "$@"`,
    'gh.json': '{"requests":[],"calls":[]}',
  });
  chmodSync(join(dir, 'gh'), 0o755);
  const shop = project({ ...scene, env: { PATH: `${dir}:${process.env.PATH}`, GH_STATE: join(dir, 'gh.json') } });
  const remote = join(dir, 'remote.git');
  shop.git('commit', '--quiet', '--amend', '--message', 'feat: open the shop');
  shop.git('clone', '--quiet', '--bare', '.', remote);
  shop.git('remote', 'add', 'origin', remote);
  shop.git('clone', '--quiet', remote, join(dir, 'theirs'));
  const gh = () => JSON.parse(readFileSync(join(dir, 'gh.json'), 'utf8'));
  const editRequest = (number: number, change: object) => {
    const state = gh();
    Object.assign(state.requests[number - 1], change);
    writeFiles(dir, { 'gh.json': JSON.stringify(state) });
  };
  const theirs = (...args: string[]) => shop.git('-C', join(dir, 'theirs'), ...args);
  const commitThere = (file: string) => {
    writeFiles(join(dir, 'theirs'), { [file]: 'theirs\n' });
    theirs('add', '--all');
    theirs('commit', '--quiet', '--message', `feat: add ${file}`);
    theirs('push', '--quiet');
  };
  return { shop, gh, editRequest, theirs, commitThere };
}

itInSoak('publishes three tasks, follows a squash merge and a moved base, and publishes the rest again', async () => {
  const turns = [{ ...WRITE_NOTE, result: { summary: 'Ask @someone, closes #1 <img src=x>' } }];
  const { shop, gh, editRequest, theirs, commitThere } = published({
    plan: planOf('**1-1**: Write one', '**1-2**: Fix two', '**1-3**: Write three'),
    turns,
  });
  const requests = () =>
    gh().requests.map(({ headRefName, baseRefName, title }) => `${headRefName} ${baseRefName} ${title}`);
  await exits(0, shop.run());
  expect(await exits(0, shop.pilot('publish', '--dry-run'))).toMatch(
    /plan-1-2 +push +open a pull request into plan-1-1/,
  );
  expect(requests()).toEqual([]);
  await exits(0, shop.pilot('publish'));
  expect(await exits(0, shop.pilot('publish'))).toContain('up to date');
  expect(requests()).toEqual([
    'plan-1-1 main feat: write one',
    'plan-1-2 plan-1-1 fix: fix two',
    'plan-1-3 plan-1-2 feat: write three',
  ]);
  expect(gh().requests[0].body).toMatch(/test \\! -e broken passed.+approve/s);
  expect(gh().requests[0].body).not.toMatch(/@someone|#1|[^\\]<img/);

  theirs('fetch', '--quiet');
  theirs('merge', '--squash', 'origin/plan-1-1');
  theirs('commit', '--quiet', '--message', 'feat: write one (#1)');
  commitThere('1-1.txt');
  commitThere('unrelated.txt');
  editRequest(1, { state: 'MERGED' });
  editRequest(2, { body: `My own words.\n${gh().requests[1].body}` });
  expect(await exits(1, shop.pilot('publish'))).toContain('pilot sync');
  const [before, steps] = [shop.git('rev-parse', 'plan-1-3'), stepsOf(shop)];
  const output = await exits(0, shop.pilot('sync'));
  expect(output).toContain('Merged: 1-1');
  expect(shop.git('rev-parse', /git branch plan-1-3-earlier (\S+)/.exec(output)?.[1] ?? '')).toBe(before);
  await exits(0, shop.pilot('publish'));

  expect(stepsOf(shop)).toEqual(steps);
  expect(requests().slice(1)).toEqual(['plan-1-2 main fix: fix two', 'plan-1-3 plan-1-2 feat: write three']);
  expect(gh().requests[1].body).toMatch(/^My own words/);
  theirs('fetch', '--quiet', '--force');
  for (const task of ['1-2', '1-3']) {
    theirs('merge', '--ff-only', `origin/plan-${task}`);
    expect(shop.events('gate_finished').findLast((event) => event.task === task).result).toMatchObject({
      passed: true,
      tree: theirs('rev-parse', 'HEAD^{tree}'),
    });
  }
  expect((await shop.status()).state).toBe('awaiting_check');

  theirs('switch', '--quiet', 'plan-1-3');
  commitThere('review.txt');
  const pushed = theirs('rev-parse', 'HEAD');
  expect(await exits(1, shop.pilot('publish'))).toContain('commits that pilot did not put there');
  shop.git('fetch', '--quiet', 'origin', '+plan-1-3:plan-1-3');
  await exits(0, shop.pilot('sync'));
  await exits(0, shop.pilot('publish'));
  expect(theirs('ls-remote', 'origin', 'plan-1-3')).toContain(pushed);
});

describe.skipIf(!inject('hasGh'))('with gh installed', () => {
  it("opens one request for a whole plan, with calls that gh's own manual has", async () => {
    const { shop, gh, editRequest } = published();
    await exits(0, shop.run());
    await exits(0, shop.pilot('publish', '--single'));
    editRequest(1, { body: '' });
    await exits(0, shop.pilot('publish', '--single'));
    expect(gh().requests).toMatchObject([{ headRefName: 'plan-all', baseRefName: 'main', title: 'feat: a plan' }]);

    const env = { PATH: process.env.PATH, HOME: shop.home, GH_TOKEN: 'made-up', GH_NO_UPDATE_NOTIFIER: '1' };
    const ask = (...args: string[]) => execaSync('gh', args, { env, extendEnv: false, reject: false, all: true }).all;
    expect(new Set(gh().calls.map(([, verb]) => verb)).size).toBe(3);
    for (const [, verb, ...args] of gh().calls) {
      for (const flag of args.filter((arg) => arg.startsWith('--')))
        expect(ask('pr', verb, '--help')).toContain(`${flag} `);
      // Without a value, --json lists the fields and calls nobody.
      if (verb === 'list')
        expect(ask('pr', 'list', '--json').split(/\s+/)).toEqual(expect.arrayContaining(args.at(-1).split(',')));
    }
  });
});
