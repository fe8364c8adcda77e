import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { scratchDir } from '../../support/scratch.js';
import type { MergeStyle, World } from './world.js';

// What the stand-ins for GitHub and GitLab share: real repositories, and requests that behave as those forges' manuals say.

export const TOKEN = 'made-up-token-of-the-forge';
const PAGE = 2;

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

/** `headRef` is where the forge keeps a request's last commit. */
export function forgeModel(headRef: (number: number) => string) {
  const dir = scratchDir();
  const identity = ['-c', 'user.name=Forge', '-c', 'user.email=forge@example.com'];
  const git = (folder: string, ...args: string[]) =>
    execaSync('git', ['-C', join(dir, folder), ...identity, ...args], {
      env: { PATH: process.env.PATH },
      extendEnv: false,
    }).stdout;
  for (const name of ['team', 'author']) git('.', 'init', '--quiet', '--bare', '--initial-branch=main', name);
  git('.', 'init', '--quiet', 'work');
  const state = {
    issue: null,
    requests: [],
    comments: [],
    checks: [],
    refusals: [] as Refusal[],
    calls: [] as string[],
  };
  const tipOf = (branch: string, owner = 'team') =>
    git(owner, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  const request = (number: number | string) => {
    const found = state.requests.find((each) => each.number === Number(number));
    if (found === undefined) throw new Refusal(404, 'Not Found');
    return found;
  };

  function refresh() {
    for (const each of state.requests.filter((one) => one.state === 'open')) {
      const tip = tipOf(each.branch, each.owner);
      if (tip === '' || tipOf(each.base) === '') each.state = 'closed';
      else if (tip !== each.head) {
        git('team', 'fetch', '--quiet', join(dir, each.owner), `+${each.branch}:${headRef(each.number)}`);
        each.head = tip;
      }
    }
  }

  function open(fields) {
    const { branch, base, owner } = fields;
    if (tipOf(branch, owner) === '' || tipOf(base) === '') throw new Refusal(422, 'There is no such branch.');
    if (state.requests.some((each) => each.state === 'open' && each.branch === branch && each.owner === owner))
      throw new Refusal(422, 'A request already exists.');
    state.requests.push({ ...fields, number: state.requests.length + 2, state: 'open' });
    refresh();
    return state.requests.at(-1);
  }

  function merge(number: number, style: MergeStyle) {
    refresh();
    const merging = request(number);
    const { base, branch, owner, title, body } = merging;
    if (merging.state !== 'open' || merging.isDraft) throw new Error(`Request ${number} cannot be merged.`);
    git(
      'work',
      'fetch',
      '--quiet',
      '--update-head-ok',
      '../team',
      `+${base}:refs/base`,
      `+${headRef(number)}:refs/head`,
    );
    git('work', 'checkout', '--quiet', '--force', '--detach', style === 'rebase' ? 'refs/head' : 'refs/base');
    if (style === 'rebase') git('work', 'rebase', '--quiet', '--force-rebase', 'refs/base');
    else
      git('work', 'merge', '--quiet', ...(style === 'squash' ? ['--squash'] : ['--no-ff', '--no-commit']), 'refs/head');
    if (style !== 'rebase') git('work', 'commit', '--quiet', '--message', `${title} (#${number})`);
    git('work', 'push', '--quiet', '../team', `HEAD:refs/heads/${base}`);
    merging.state = 'merged';
    if (base === 'main' && /^Closes #1$/m.test(body)) state.issue.isOpen = false;
    // Without this, deleting the branch closes those that stand on it.
    if (model.retargets)
      for (const each of state.requests) if (each.state === 'open' && each.base === branch) each.base = base;
    git(owner, 'branch', '--quiet', '--delete', '--force', branch);
    refresh();
  }

  function say(fields) {
    const id = 100 + state.comments.length;
    state.comments.push({ id, thread: id, ...fields });
    return state.comments.at(-1);
  }

  const world: Omit<World, 'address' | 'env' | 'publish'> = {
    gitUrl: join(dir, 'team'),
    openIssue: async (by, title, body) => Object.assign(state, { issue: { by, title, body, isOpen: true } }),
    isIssueOpen: async () => state.issue.isOpen,
    comment: async (by, number, body) => say({ by, number, body }),
    commentOnLine: async (by, number, path, body) => say({ by, number, path, body }),
    resolve: async () => Object.assign(state.comments.at(-1), { isResolved: true }),
    async failCheck(number, name, output) {
      refresh();
      state.checks.push({ id: state.checks.length + 1, head: request(number).head, name, output });
    },
    merge: async (number, style) => merge(number, style),
    async requests() {
      refresh();
      return state.requests;
    },
    replies: async (number) =>
      state.comments
        .filter((each) => each.number === number && each.by === 'author')
        .map(({ path = '', body }) => `${path} ${body}`),
  };

  /** Each route is a method and a path. One that gives `page(items)` is served in pages. */
  async function serve(routes: Record<string, (call) => unknown>, listen: (server: Server) => void) {
    const server = createServer(async (incoming, response) => {
      const url = new URL(incoming.url ?? '', 'http://forge.invalid');
      const query = Object.fromEntries(url.searchParams);
      const call = `${incoming.method} ${url.pathname}`;
      const page = <T>(items: T[]) => {
        const end = Number(query.page ?? 1) * PAGE;
        if (end < items.length) response.setHeader('link', `<${url.pathname}?page=${end / PAGE + 1}>; rel="next"`);
        return items.slice(end - PAGE, end);
      };
      const sent = await text(incoming);
      state.calls.push(call);
      response.setHeader('content-type', 'application/json');
      try {
        if (!JSON.stringify(incoming.headers).includes(TOKEN)) throw new Refusal(401, 'Bad credentials');
        if (state.refusals.length > 0) throw state.refusals.shift();
        refresh();
        const [pattern, route] = Object.entries(routes).find(([each]) => new RegExp(`^${each}$`).test(call)) ?? [];
        if (route === undefined) throw new Refusal(404, 'Not Found');
        const answer = route({
          parts: new RegExp(`^${pattern}$`).exec(call)?.slice(1),
          query,
          page,
          body: sent && JSON.parse(sent),
        });
        if (typeof answer === 'string') response.setHeader('content-type', 'text/plain');
        response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
      } catch (error) {
        response.writeHead(error.status ?? 400, error.headers).end(JSON.stringify({ message: error.message }));
      }
    });
    listen(server);
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return server;
  }

  const model = { dir, state, world, request, open, say, serve, forkUrl: join(dir, 'author'), retargets: true };
  return model;
}
