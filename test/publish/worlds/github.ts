import { join } from 'node:path';
import { writeFiles } from '../../support/scratch.js';
import { forgeModel, Refusal, TOKEN } from './model.js';
import { FORGE_PROGRAMS } from './world.js';

const REPO = '/api/v3/repos/team/shop';
const SITE = 'https://github.test/team/shop';

/** GitHub Enterprise's API on a socket, for the real gh: Debian's, or a current one. */
export async function githubWorld(gh: 'debian' | 'current' = 'current') {
  const model = forgeModel((number) => `refs/pull/${number}/head`);
  const { dir, state, request, open, say } = model;
  const pull = (each) => ({
    ...{
      number: each.number,
      node_id: `PR_${each.number}`,
      html_url: `${SITE}/pull/${each.number}`,
      title: each.title,
      body: each.body,
    },
    ...{
      state: each.state === 'open' ? 'open' : 'closed',
      merged_at: each.state === 'merged' ? '2030-01-01T00:00:00Z' : null,
    },
    ...{ draft: each.isDraft, base: { ref: each.base }, head: { sha: each.head, ref: each.branch } },
  });
  const comment = ({ id, by, body, path, thread }) => ({
    ...{ id, body, path, line: 1, user: { login: by }, html_url: `${SITE}#comment-${id}` },
    in_reply_to_id: thread === id ? undefined : thread,
  });
  const commentsOn = (number: string, areOnLines: boolean) =>
    state.comments.filter((each) => each.number === Number(number) && Boolean(each.path) === areOnLines);

  function graphql({ body: { query, variables } }) {
    if (query.includes('markPullRequestReadyForReview'))
      return { data: Object.assign(request(variables.id.slice(3)), { isDraft: false }) && {} };
    const threads = commentsOn(variables.number, true).filter(({ id, thread }) => id === thread);
    const at = Number(variables.after ?? 0);
    const nodes = threads
      .slice(at, at + 1)
      .map(({ id, isResolved = false }) => ({ isResolved, comments: { nodes: [{ fullDatabaseId: `${id}` }] } }));
    const pageInfo = { hasNextPage: at + 1 < threads.length, endCursor: `${at + 1}` };
    return { data: { repository: { pullRequest: { reviewThreads: { nodes, pageInfo } } } } };
  }

  const socket = join(dir, 'api.sock');
  await model.serve(
    {
      'GET /api/v3/user': () => ({ login: 'author' }),
      'POST /api/graphql': graphql,
      [`GET ${REPO}/pulls`]: ({ query, page }) =>
        page(state.requests.filter(({ owner, branch }) => `${owner}:${branch}` === query.head).toReversed()).map(pull),
      [`POST ${REPO}/pulls`]: ({ body: { head, draft, ...fields } }) =>
        pull(open({ ...fields, owner: head.split(':')[0], branch: head.split(':')[1], isDraft: draft })),
      [`GET ${REPO}/pulls/(\\d+)`]: ({ parts }) => pull(request(parts[0])),
      [`PATCH ${REPO}/pulls/(\\d+)`]: ({ parts, body }) => pull(Object.assign(request(parts[0]), body)),
      [`GET ${REPO}/pulls/(\\d+)/reviews`]: () => [
        { id: 1, user: null, body: 'Fine by me', state: 'APPROVED', html_url: SITE },
      ],
      [`GET ${REPO}/pulls/(\\d+)/comments`]: ({ parts, page }) => page(commentsOn(parts[0], true)).map(comment),
      [`POST ${REPO}/pulls/(\\d+)/comments/(\\d+)/replies`]: ({ parts, body }) => {
        const { number, path, thread } = state.comments.find(({ id }) => id === Number(parts[1]));
        return comment(say({ ...body, by: 'author', number, path, thread }));
      },
      [`GET ${REPO}/issues/1`]: () => ({ ...comment({ id: 1, ...state.issue }), title: state.issue.title }),
      [`GET ${REPO}/issues/(\\d+)/comments`]: ({ parts, page }) => page(commentsOn(parts[0], false)).map(comment),
      [`POST ${REPO}/issues/(\\d+)/comments`]: ({ parts, body }) =>
        comment(say({ ...body, by: 'author', number: Number(parts[0]) })),
      [`GET ${REPO}/commits/(\\w+)/check-runs`]: ({ parts, page }) => ({
        check_runs: page(state.checks.filter(({ head }) => head === parts[0])).map(({ id, name }) => ({
          ...{ id, name, conclusion: 'failure', app: { slug: 'github-actions' } },
          output: { title: null, summary: null, text: null },
        })),
      }),
      [`GET ${REPO}/commits/(\\w+)/status`]: () => ({
        statuses: [{ context: 'other', state: 'success', description: null }],
      }),
      [`GET ${REPO}/actions/jobs/(\\d+)/logs`]: ({ parts }) =>
        `2030-01-01T00:00:00.0000000Z ${state.checks[parts[0] - 1].output}\n`,
      [`GET ${REPO}/collaborators/([^/]+)/permission`]: ({ parts: [login] }) => {
        if (login.includes('%5B')) throw new Refusal(404, 'It is not a user');
        return { permission: login === 'stranger' ? 'read' : 'write' };
      },
    },
    (server) => server.listen(socket),
  );
  writeFiles(dir, { 'gh/config.yml': `http_unix_socket: ${socket}\nversion: "1"\n` });
  const env = {
    PATH: gh === 'current' ? `${FORGE_PROGRAMS}:${process.env.PATH}` : process.env.PATH,
    GH_CONFIG_DIR: join(dir, 'gh'),
    GH_ENTERPRISE_TOKEN: TOKEN,
    GH_NO_UPDATE_NOTIFIER: '1',
    GH_TELEMETRY: 'false',
    DO_NOT_TRACK: '1',
  };
  return { ...model.world, model, address: 'git@github.test:team/shop.git', env, publish: {} };
}
