import { z } from 'zod';
import { groupBy } from '../../support/group.js';
import { commentFields, commentOf, issueFields, issueOf, login, text } from './fields.js';
import type { ChangeRequest, Comment, FailedCheck, Forge, ForgeDeps, Places, Thread } from './forge.js';
import { giteaClient } from './gitea-client.js';
import { pages, read, unlessHidden } from './http.js';

const DRAFT = /^(WIP:|\[WIP\])\s*/i;
const PAGE = 50;
/** It cannot list requests by branch. A run's own that are closed are among those that changed last. */
const CLOSED_PAGES = 10;

const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);

const pullSchema = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  merged: z.boolean(),
  title: text,
  body: text,
  base: z.object({ ref: z.string() }),
  // Once the branch is deleted, only `label` has its name.
  head: z.object({ label: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullable() }),
});

type Pull = z.infer<typeof pullSchema>;

const reviewSchema = commentFields.extend({ state: z.string(), dismissed: z.boolean(), comments_count: z.int() });
const placedSchema = commentFields.extend({
  path: z.string(),
  position: z.int(),
  original_position: z.int(),
  resolver: z.unknown(),
});
const statusSchema = z.object({ context: z.string(), status: z.string(), description: text, target_url: text });
const runsSchema = z.object({ workflow_runs: listOf(z.object({ id: z.int(), run_number: z.int() })) });

/** Gitea and Forgejo. */
export function gitea({ target, source }: Places, deps: ForgeDeps): Forge {
  const { api, answerTo } = giteaClient(target.site, deps);
  const [owner = '', repo = ''] = target.path.split('/');
  const { repos } = api;
  const get = async <T>(schema: z.ZodType<T>, call: Promise<Response>): Promise<T> =>
    read(schema, await answerTo(call));
  const comment = async ({ number }: ChangeRequest, body: string): Promise<void> =>
    void (await repos.issueCreateComment(owner, repo, number, { body }));
  const commentsOn = async (number: number): Promise<Comment[]> =>
    (await get(listOf(commentFields), repos.issueGetComments(owner, repo, number))).map((each) =>
      commentOf('comment', each),
    );
  const pullsThatAre = (state: 'open' | 'closed', most?: number): Promise<Pull[]> =>
    pages(
      listOf(pullSchema),
      (page) =>
        answerTo(
          repos.repoListPullRequests(owner, repo, {
            state,
            sort: state === 'open' ? 'oldest' : 'recentupdate',
            page,
            limit: PAGE,
          }),
        ),
      most,
    );
  let listed: Promise<Pull[]> | undefined;

  /** Gitea Actions names a job by its run's number and its place in that. Versions before 1.25 serve no log. */
  async function logOf(head: string, { target_url }: z.infer<typeof statusSchema>): Promise<string> {
    const [, number, place] = /\/actions\/runs\/(\d+)\/jobs\/(\d+)$/.exec(target_url) ?? [];
    if (number === undefined) return '';
    const actions = (path: string): Promise<Response> =>
      api.request({ path: `/repos/${target.path}/actions/${path}`, method: 'GET' });
    const run = (await get(runsSchema, actions(`runs?head_sha=${head}`))).workflow_runs.find((each) =>
      [each.run_number, each.id].includes(Number(number)),
    );
    const { jobs = [] } = run
      ? await get(z.object({ jobs: listOf(z.object({ id: z.int() })) }), actions(`runs/${run.id}/jobs`))
      : {};
    const job = jobs.toSorted((a, b) => a.id - b.id)[Number(place)] ?? jobs.find(({ id }) => id === Number(place));
    return job ? (await answerTo(actions(`jobs/${job.id}/logs`))).text : '';
  }

  return {
    sign: '#',
    templates: ['', '.gitea/', '.forgejo/', '.github/'].map((folder) => `${folder}pull_request_template.md`),
    headRef: ({ number }) => `refs/pull/${number}/head`,
    async requestsFrom(branch): Promise<ChangeRequest[]> {
      listed ??= pullsThatAre('open').then(async (open) => [...open, ...(await pullsThatAre('closed', CLOSED_PAGES))]);
      return (await listed)
        .filter(({ head }) => head.label === branch && head.repo?.full_name.toLowerCase() === source.path.toLowerCase())
        .sort((a, b) => b.number - a.number)
        .map(requestOf);
    },
    async open({ branch, base, title, body, isDraft }): Promise<ChangeRequest> {
      const head = source.path === target.path ? branch : `${source.path.split('/')[0]}:${branch}`;
      return requestOf(
        await get(
          pullSchema,
          repos.repoCreatePullRequest(owner, repo, { head, base, body, title: isDraft ? `WIP: ${title}` : title }),
        ),
      );
    },
    async update(request, { base, body }): Promise<void> {
      await repos.repoEditPullRequest(owner, repo, request.number, { body, ...(base !== request.base && { base }) });
    },
    async markReady({ number, title }): Promise<void> {
      await repos.repoEditPullRequest(owner, repo, number, { title: title.replace(DRAFT, '') });
    },
    async threads(request): Promise<Thread[]> {
      const { number } = request;
      const all = await untilEmpty((page) =>
        get(listOf(reviewSchema), repos.repoListPullReviews(owner, repo, number, { page, limit: PAGE })),
      );
      const reviews = all.filter(({ state }) => state !== 'PENDING');
      const placed: z.infer<typeof placedSchema>[] = [];
      for (const { id } of reviews.filter(({ comments_count }) => comments_count > 0))
        placed.push(...(await get(listOf(placedSchema), repos.repoGetPullReviewComments(owner, repo, number, id))));
      // A conversation there is all that was said about one line, and its first comment bears the resolution.
      const conversations = groupBy(
        placed.sort((a, b) => a.id - b.id),
        (each) => `${each.position} ${each.original_position} ${each.path}`,
      );
      const onLines = [...conversations.values()].flatMap((comments): Thread[] => {
        const [first] = comments;
        if (first.resolver) return [];
        const { path, position, original_position } = first;
        const reply = async (body: string): Promise<void> => {
          const comments = [{ path, body, new_position: position, old_position: original_position }];
          await repos.repoCreatePullReview(owner, repo, number, { event: 'COMMENT', comments });
        };
        return [
          {
            place: { path, line: position || original_position || null },
            comments: comments.map((each) => commentOf('comment', each)),
            reply,
          },
        ];
      });
      const summaries = reviews.filter(
        ({ state, dismissed }) => !dismissed && ['REQUEST_CHANGES', 'COMMENT'].includes(state),
      );
      const general = [...summaries.map((each) => commentOf('review', each)), ...(await commentsOn(number))];
      return [
        ...onLines,
        ...general.map((each): Thread => ({ place: null, comments: [each], reply: (body) => comment(request, body) })),
      ];
    },
    comment,
    async failedChecks({ head }): Promise<FailedCheck[]> {
      const page = z.object({ statuses: listOf(statusSchema) }).transform(({ statuses }) => statuses);
      const statuses = await untilEmpty((number) =>
        get(page, repos.repoGetCombinedStatusByRef(owner, repo, head, { page: number, limit: PAGE })),
      );
      return statuses
        .filter(({ status }) => status === 'failure' || status === 'error')
        .map(
          (each): FailedCheck => ({
            name: each.context,
            output: async () => `${each.description}\n${await logOf(head, each).catch(unlessHidden(''))}`,
          }),
        );
    },
    issue: async (number) =>
      issueOf(await get(issueFields, repos.issueGetIssue(owner, repo, number)), await commentsOn(number)),
    user: () => get(login, api.user.userGetCurrent()),
    async canWrite(user): Promise<boolean> {
      const own = await get(
        z.object({ permission: z.string() }),
        repos.repoGetRepoPermissions(owner, repo, encodeURIComponent(user)),
      ).catch(unlessHidden(null));
      if (own !== null) return ['write', 'admin', 'owner'].includes(own.permission);
      // Only an admin may ask that. Anyone may ask who can be assigned, which takes write access.
      return (await get(listOf(login), repos.repoGetAssignees(owner, repo)).catch(unlessHidden<string[]>([]))).includes(
        user,
      );
    },
  };
}

/** For the lists that have pages and no Link header. */
async function untilEmpty<T>(get: (page: number) => Promise<T[]>): Promise<T[]> {
  const all: T[] = [];
  for (let page = 1; ; page++) {
    const items = await get(page);
    // A server may cap a page below what was asked for, or ignore the page.
    if (items.length === 0 || JSON.stringify(items[0]) === JSON.stringify(all[0])) return all;
    all.push(...items);
  }
}

function requestOf({ number, html_url, state, merged, title, body, base, head }: Pull): ChangeRequest {
  return {
    number,
    url: html_url,
    state: merged ? 'merged' : state,
    isDraft: DRAFT.test(title),
    title,
    body,
    base: base.ref,
    head: head.sha,
  };
}
