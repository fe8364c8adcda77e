import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { type Account, FORGE_PROGRAMS, type World } from './world.js';

const PASSWORD = 'made-up-password';

const settings = (port: number) => `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error`;

/** A real Gitea. Its pages hold two items, so that every list has several. */
export async function giteaWorld(): Promise<World & { signIn: string }> {
  const dir = scratchDir();
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  writeFiles(dir, { 'app.ini': settings(port) });
  const gitea = (...args: string[]) =>
    execa(join(FORGE_PROGRAMS, 'gitea'), ['--work-path', dir, '--config', join(dir, 'app.ini'), ...args], {
      env: { PATH: process.env.PATH, HOME: dir },
      extendEnv: false,
    });
  await gitea('migrate');
  const tokens: Record<string, string> = {};
  for (const name of ['team', 'author', 'colleague', 'stranger']) {
    const account = [
      '--username',
      name,
      '--password',
      PASSWORD,
      '--email',
      `${name}@example.com`,
      '--must-change-password=false',
    ];
    const { stdout } = await gitea('admin', 'user', 'create', ...account, '--access-token');
    tokens[name] = /[0-9a-f]{40}/.exec(stdout)?.[0] ?? '';
  }
  const server = gitea('web');
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await server.catch(() => {});
  });
  const site = `http://127.0.0.1:${port}`;
  const call = async (by: Account | 'team', method: string, path: string, body?: object) => {
    const headers = { authorization: `token ${tokens[by]}`, 'content-type': 'application/json' };
    const url = `${site}/api/v1/${path.startsWith('user') ? '' : 'repos/team/shop/'}${path}`;
    const answer = await fetch(url, { method, headers, body: body && JSON.stringify(body) });
    const text = await answer.text();
    if (!answer.ok) throw new Error(`${method} ${path}: ${answer.status} ${text}`);
    return text && JSON.parse(text);
  };
  const list = async (path: string, page = 1) => {
    const items = await call('team', 'GET', `${path}${path.includes('?') ? '&' : '?'}page=${page}`);
    return items.length === 0 ? [] : [...items, ...(await list(path, page + 1))];
  };
  const soon = <T>(work: () => Promise<T>) => vi.waitFor(work, { timeout: 90_000, interval: 300 });
  await soon(() => call('team', 'POST', 'user/repos', { name: 'shop', default_branch: 'main' }));
  for (const name of ['author', 'colleague'])
    await call('team', 'PUT', `collaborators/${name}`, { permission: 'write' });
  const pull = (number: number) => call('team', 'GET', `pulls/${number}`);
  const onLines = async (number: number) =>
    (
      await Promise.all(
        (
          await list(`pulls/${number}/reviews`)
        ).map(({ id }) => call('team', 'GET', `pulls/${number}/reviews/${id}/comments`)),
      )
    ).flat();
  const signIn = `http://author:${tokens.author}@127.0.0.1:${port}`;

  return {
    address: `${site}/team/shop.git`,
    gitUrl: `${signIn}/team/shop.git`,
    signIn,
    env: { GITEA_TOKEN: tokens.author },
    publish: { forge: 'gitea' },
    async openIssue(by, title, body) {
      // It takes in the first push in the background, and an empty repository has no list of requests.
      await soon(() => list('pulls'));
      await call(by, 'POST', 'issues', { title, body });
    },
    isIssueOpen: async () => (await call('team', 'GET', 'issues/1')).state === 'open',
    comment: (by, number, body) => call(by, 'POST', `issues/${number}/comments`, { body }),
    commentOnLine: (by, number, path, body) =>
      call(by, 'POST', `pulls/${number}/reviews`, { event: 'COMMENT', comments: [{ path, body, new_position: 1 }] }),
    // Its API cannot do that, so this is what its page would store.
    async resolve(number) {
      const update = `UPDATE comment SET resolve_doer_id = 1 WHERE id = ${(await onLines(number)).at(-1).id}`;
      const script = 'import sqlite3, sys; db = sqlite3.connect(sys.argv[1], 30); db.execute(sys.argv[2]); db.commit()';
      await execa('python3', ['-c', script, join(dir, 'data/gitea.db'), update]);
    },
    failCheck: async (number, context, description) =>
      call('team', 'POST', `statuses/${(await pull(number)).head.sha}`, { state: 'failure', context, description }),
    // It takes a moment to find a request mergeable.
    merge: (number, Do) =>
      soon(() => call('colleague', 'POST', `pulls/${number}/merge`, { Do, delete_branch_after_merge: true })),
    requests: async () =>
      (await list('pulls?state=all&sort=oldest')).map(({ number, head, base, state, merged, draft, title, body }) => ({
        ...{ number, title, body, branch: head.label, base: base.ref, isDraft: draft },
        state: merged ? 'merged' : state,
      })),
    replies: async (number) =>
      [...(await onLines(number)), ...(await call('team', 'GET', `issues/${number}/comments`))]
        .filter(({ user }) => user.login === 'author')
        .map(({ path = '', body }) => `${path} ${body}`),
  };
}
