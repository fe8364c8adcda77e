import { z } from 'zod';
import { parseJson } from '../../support/json.js';
import { CliClient } from './cli-client.js';
import { commentFields, commentOf, issueFields, issueOf, login, text } from './fields.js';
import type { ChangeRequest, Comment, FailedCheck, Forge, ForgeDeps, Places, Thread } from './forge.js';
import { type Answer, read, unlessHidden } from './http.js';

const pullSchema = z
  .object({
    number: z.int(),
    html_url: z.string(),
    state: z.enum(['open', 'closed']),
    merged_at: z.string().nullish(),
    draft: z.boolean().default(false),
    title: text,
    body: text,
    base: z.object({ ref: z.string() }),
    head: z.object({ sha: z.string() }),
  })
  .transform(
    ({ html_url, merged_at, state, draft, base, head, ...rest }): ChangeRequest => ({
      ...rest,
      url: html_url,
      state: merged_at ? 'merged' : state,
      isDraft: draft,
      base: base.ref,
      head: head.sha,
    }),
  );

const threadsSchema = z.object({
  data: z.object({
    repository: z.object({
      pullRequest: z.object({
        reviewThreads: z.object({
          pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
          nodes: z.array(
            z.object({
              isResolved: z.boolean(),
              comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.coerce.number() })) }),
            }),
          ),
        }),
      }),
    }),
  }),
});

/** Only GraphQL tells which threads are resolved. */
const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
} } } }`;
const READY =
  'mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }';

const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text }),
});
const statusSchema = z.object({ context: z.string(), state: z.string(), description: text });

/** GitHub and GitHub Enterprise, through `gh api`. `gh pr` would pick a remote itself, and older ones ask for fields that are gone. */
export function github({ target, source }: Places, { env, tell }: ForgeDeps): Forge {
  const { host } = new URL(target.site);
  const api = new CliClient({
    program: 'gh',
    name: 'GitHub',
    host,
    env,
    tell,
    statusOf,
    signIn: `Run \`gh auth login --hostname ${host}\`.`,
  });
  const repo = `repos/${target.path}`;
  const [owner, name] = target.path.split('/');
  const [forkOwner] = source.path.split('/');
  const comment = async ({ number }: ChangeRequest, body: string): Promise<void> =>
    void (await api.call('POST', `${repo}/issues/${number}/comments`, { body }));
  const commentsOn = async (number: number): Promise<Comment[]> =>
    (await api.list(`${repo}/issues/${number}/comments`, z.array(commentFields))).map((each) =>
      commentOf('comment', each),
    );

  async function resolvedThreads(number: number, after: string | null = null): Promise<number[]> {
    const answer = await api.call(
      'POST',
      'graphql',
      { query: THREADS, variables: { owner, name, number, after } },
      true,
    );
    const { nodes, pageInfo } = read(threadsSchema, answer).data.repository.pullRequest.reviewThreads;
    const firsts = nodes
      .filter(({ isResolved }) => isResolved)
      .flatMap(({ comments }) => comments.nodes.map((each) => each.fullDatabaseId));
    return [...firsts, ...(pageInfo.hasNextPage ? await resolvedThreads(number, pageInfo.endCursor) : [])];
  }

  return {
    sign: '#',
    templates: ['.github/', '', 'docs/'].map((folder) => `${folder}pull_request_template.md`),
    headRef: ({ number }) => `refs/pull/${number}/head`,
    requestsFrom: (branch) =>
      api.list(`${repo}/pulls?state=all&head=${encodeURIComponent(`${forkOwner}:${branch}`)}`, z.array(pullSchema)),
    async open({ branch, isDraft, ...request }): Promise<ChangeRequest> {
      // A fork within the same organization must be named.
      const fork = source.path === target.path ? {} : { head_repo: source.path };
      return read(
        pullSchema,
        await api.call('POST', `${repo}/pulls`, {
          ...request,
          ...fork,
          head: `${forkOwner}:${branch}`,
          draft: isDraft,
        }),
      );
    },
    async update(request, { base, body }): Promise<void> {
      await api.call('PATCH', `${repo}/pulls/${request.number}`, { body, ...(base !== request.base && { base }) });
    },
    async markReady({ number }): Promise<void> {
      const { node_id } = await api.get(`${repo}/pulls/${number}`, z.object({ node_id: z.string() }));
      await api.call('POST', 'graphql', { query: READY, variables: { id: node_id } });
    },
    async threads(request): Promise<Thread[]> {
      const pull = `${repo}/pulls/${request.number}`;
      const placed = commentFields.extend({
        in_reply_to_id: z.number().optional(),
        path: z.string(),
        line: z.int().nullish(),
        original_line: z.int().nullish(),
      });
      const onLines = await api.list(`${pull}/comments`, z.array(placed));
      const resolved = onLines.length === 0 ? [] : await resolvedThreads(request.number);
      const reviews = await api.list(`${pull}/reviews`, z.array(commentFields.extend({ state: z.string() })));
      const general = [
        ...reviews
          .filter(({ state }) => state === 'CHANGES_REQUESTED' || state === 'COMMENTED')
          .map((each) => commentOf('review', each)),
        ...(await commentsOn(request.number)),
      ];
      return [
        ...onLines
          .filter(({ id, in_reply_to_id }) => in_reply_to_id === undefined && !resolved.includes(id))
          .map(
            ({ id, path, line, original_line }): Thread => ({
              place: { path, line: line ?? original_line ?? null },
              comments: onLines
                .filter((each) => (each.in_reply_to_id ?? each.id) === id)
                .map((each) => commentOf('line', each)),
              reply: async (body) => void (await api.call('POST', `${pull}/comments/${id}/replies`, { body })),
            }),
          ),
        ...general.map((each): Thread => ({ place: null, comments: [each], reply: (body) => comment(request, body) })),
      ];
    },
    comment,
    async failedChecks({ head }): Promise<FailedCheck[]> {
      const commit = `${repo}/commits/${head}`;
      const runs = await api.list(
        `${commit}/check-runs`,
        z.object({ check_runs: z.array(runSchema) }).transform((page) => page.check_runs),
      );
      const statuses = await api.list(
        `${commit}/status`,
        z.object({ statuses: z.array(statusSchema) }).transform((page) => page.statuses),
      );
      const logOf = ({ id, app }: z.infer<typeof runSchema>): Promise<string> | string =>
        app?.slug === 'github-actions'
          ? api.call('GET', `${repo}/actions/jobs/${id}/logs`).then((log) => log.text, unlessHidden(''))
          : '';
      return [
        ...runs
          .filter(({ conclusion }) => conclusion === 'failure' || conclusion === 'timed_out')
          .map(
            (run): FailedCheck => ({
              name: run.name,
              output: async () => [...Object.values(run.output), await logOf(run)].join('\n'),
            }),
          ),
        ...statuses
          .filter(({ state }) => state === 'failure' || state === 'error')
          .map(({ context, description }): FailedCheck => ({ name: context, output: async () => description })),
      ];
    },
    issue: async (number) => issueOf(await api.get(`${repo}/issues/${number}`, issueFields), await commentsOn(number)),
    // The token of a workflow belongs to no user.
    user: () => api.get('user', login).catch(unlessHidden('github-actions[bot]')),
    canWrite: (user) =>
      api
        .get(`${repo}/collaborators/${encodeURIComponent(user)}/permission`, z.object({ permission: z.string() }))
        .then(({ permission }) => permission === 'admin' || permission === 'write', unlessHidden(false)),
  };
}

const graphqlErrors = z.object({ errors: z.array(z.object({ type: z.string().optional() })).min(1) });

function statusOf({ status, text: body }: Answer): number {
  const errors =
    status === 200 && body.startsWith('{') ? graphqlErrors.safeParse(parseJson(body)).data?.errors : undefined;
  if (errors === undefined) return status;
  return errors.some(({ type }) => type === 'RATE_LIMITED') ? 429 : 422;
}
