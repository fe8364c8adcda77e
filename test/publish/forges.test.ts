import { join } from 'node:path';
import { Agent } from 'undici';
import { expect, it } from 'vitest';
import { closedIssueOf } from '../../src/plan/draft.js';
import { forgeOf } from '../../src/publish/destination.js';
import { webServer } from '../sandbox/broker/servers.js';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { githubWorld } from './worlds/github.js';
import { gitlabWorld } from './worlds/gitlab.js';
import { Refusal } from './worlds/model.js';
import { describeWithForges } from './worlds/world.js';

function forgeAt(address: string, stated = {}, env = {}) {
  const [remote, told] = [{ name: 'origin', url: address, writtenUrl: address }, [] as string[]];
  const deps = {
    env: { HOME: scratchDir(), PATH: process.env.PATH, ...env },
    tell: (line) => told.push(line),
    dispatcherFor: async () => new Agent(),
  };
  return {
    ...forgeOf({ target: remote, source: remote, isFork: false }, { forge: null, url: null, ...stated }, deps),
    told,
  };
}

it.each([
  ['git@github.com:team/shop.git', {}, 'https://github.com team/shop #'],
  ['ssh://git@ssh.github.com:443/team/shop', {}, 'https://github.com team/shop #'],
  ['https://me:secret@gitlab.example.com/a/b/shop.git/', {}, 'https://gitlab.example.com a/b/shop !'],
  ['http://code.test:3000/git/team/shop.git', { forge: 'gitea' }, 'http://code.test:3000/git team/shop #'],
  ['work:team/shop', { forge: 'gitea', url: 'https://code.test/git/' }, 'https://code.test/git team/shop #'],
])('finds the repository of %s', (address, stated, found) => {
  const { target, sign } = forgeAt(address, stated);
  expect(`${target.site} ${target.path} ${sign}`).toBe(found);
});

it.each([
  ['/srv/shop.git', 'is a folder'],
  ['git@code.test:team/shop.git', 'what kind of forge code.test is'],
])('finds no forge at %s', (address, said) => {
  expect(() => forgeAt(address)).toThrow(said);
});

it.each([
  ['\uFEFF# Tags\r\n\r\nCloses #12\r\n\r\n## Tasks', '#12'],
  ['# Tags\n\n## Design\n\nCloses #12\n', null],
])('reads the issue that %j closes', (plan, issue) => {
  expect(closedIssueOf(plan)).toBe(issue);
});

it("signs in to Gitea as tea or git does, and never with another site's token", async () => {
  const { url, requests } = await webServer((_, response) => response.end('{"login":"author"}'));
  const HOME = scratchDir();
  const user = () => forgeAt(`${url}/team/shop`, { forge: 'gitea' }, { HOME, GIT_CONFIG_NOSYSTEM: '1' }).user();
  const tea = (site: string) =>
    writeFiles(HOME, { '.config/tea/config.yml': `logins:\n- url: ${site}\n  token: of-tea\n` });
  tea('https://other.test');
  await expect(user()).rejects.toThrow('not signed in');
  writeFiles(HOME, {
    '.gitconfig': `[credential]\nhelper = store --file ${join(HOME, 'logins')}\n`,
    logins: `${url.replace('//', '//me:of-git@')}\n`,
  });
  await user();
  tea(`${url}/`);
  await user();
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([`Basic ${btoa('me:of-git')}`, 'token of-tea']);
});

describeWithForges.each([
  ['GitHub', githubWorld, { status: 403, prefix: 'x-ratelimit' }],
  ['GitLab', gitlabWorld, { status: 429, prefix: 'ratelimit' }],
])('%s', (_, worldOf, { status, prefix }) => {
  const limit = (seconds: number) =>
    new Refusal(status, 'API rate limit exceeded', {
      [`${prefix}-remaining`]: '0',
      [`${prefix}-reset`]: `${Math.ceil(Date.now() / 1000) + seconds}`,
    });

  it('is waited for at a short limit and asked again after an error, but never told anything twice', async () => {
    const { address, env, model } = await worldOf();
    const forge = forgeAt(address, {}, env);
    model.state.refusals.push(limit(1), new Refusal(502, 'Bad Gateway'));
    expect(await forge.user()).toBe('author');

    model.state.calls.length = 0;
    model.state.refusals.push(new Refusal(502, 'Bad Gateway'));
    await expect(forge.comment({ number: 2 }, 'Hello')).rejects.toThrow('answered 502: Bad Gateway');
    expect(model.state.calls).toHaveLength(1);
  });

  it('names the end of a long limit', async () => {
    const { address, env, model } = await worldOf();
    model.state.refusals.push(limit(3600));
    await expect(forgeAt(address, {}, env).user()).rejects.toMatchObject({
      cure: expect.stringContaining('lasts until'),
    });
  });
});
