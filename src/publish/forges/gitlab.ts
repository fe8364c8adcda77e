import { z } from 'zod';
import { CliClient } from './cli-client.js';
import { text } from './fields.js';
import type { ChangeRequest, Comment, FailedCheck, Forge, ForgeDeps, Issue, Place, Places, Thread } from './forge.js';
import { read, unlessHidden } from './http.js';

const DEVELOPER = 30;
const DRAFT = /^(\[draft\]|\(draft\)|draft:)\s*/i;

const author = z.object({ username: z.string() }).transform(({ username }) => username);

const requestSchema = z.object({
  iid: z.int(),
  web_url: z.string(),
  // It is locked for the moment that a merge takes.
  state: z.enum(['opened', 'locked', 'closed', 'merged']),
  draft: z.boolean().default(false),
  title: text,
  description: text,
  target_branch: z.string(),
  source_project_id: z.int().nullable(),
  sha: text,
});

const noteSchema = z.object({
  id: z.number(),
  author,
  body: text,
  system: z.boolean(),
  resolved: z.boolean().nullish(),
  position: z.object({ new_path: z.string(), new_line: z.int().nullish(), old_line: z.int().nullish() }).nullish(),
});

const discussionsSchema = z.array(z.object({ id: z.string(), notes: z.array(noteSchema) }));
const pipelineSchema = z.object({
  head_pipeline: z.object({ id: z.int(), project_id: z.int(), sha: z.string() }).nullish(),
});
const statusSchema = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().default(false),
  description: text,
});

/** GitLab, through `glab api`. */
export function gitlab({ target, source }: Places, { env, tell }: ForgeDeps): Forge {
  // glab keeps a port among its settings for the host.
  const { hostname: host } = new URL(target.site);
  const api = new CliClient({
    program: 'glab',
    name: 'GitLab',
    host,
    env,
    tell,
    signIn: `Run \`glab auth login --hostname ${host}\`.`,
  });
  const projectOf = ({ path }: Place): string => `projects/${encodeURIComponent(path)}`;
  const project = projectOf(target);
  const ids = new Map<string, Promise<number>>();
  const idOf = (place: Place): Promise<number> => {
    const id =
      ids.get(place.path) ??
      api.get(
        projectOf(place),
        z.object({ id: z.int() }).transform((each) => each.id),
      );
    ids.set(place.path, id);
    return id;
  };
  const pathOf = ({ number }: ChangeRequest): string => `${project}/merge_requests/${number}`;

  return {
    sign: '!',
    templates: ['.gitlab/merge_request_templates/default.md'],
    headRef: ({ number }) => `refs/merge-requests/${number}/head`,
    async requestsFrom(branch): Promise<ChangeRequest[]> {
      const all = await api.list(
        `${project}/merge_requests?state=all&source_branch=${encodeURIComponent(branch)}`,
        z.array(requestSchema),
      );
      const own = await idOf(source);
      return all.filter(({ source_project_id }) => source_project_id === own).map(requestOf);
    },
    async open({ branch, base, title, body, isDraft }): Promise<ChangeRequest> {
      const request = {
        source_branch: branch,
        target_branch: base,
        target_project_id: await idOf(target),
        title: isDraft ? `Draft: ${title}` : title,
        description: body,
      };
      return requestOf(read(requestSchema, await api.call('POST', `${projectOf(source)}/merge_requests`, request)));
    },
    async update(request, { base, body }): Promise<void> {
      await api.call('PUT', pathOf(request), {
        description: body,
        ...(base !== request.base && { target_branch: base }),
      });
    },
    async markReady(request): Promise<void> {
      await api.call('PUT', pathOf(request), { title: request.title.replace(DRAFT, '') });
    },
    async threads(request): Promise<Thread[]> {
      const discussions = await api.list(`${pathOf(request)}/discussions`, discussionsSchema);
      return discussions.flatMap(({ id, notes }): Thread[] => {
        const written = notes.filter(({ system }) => !system);
        const { position, resolved } = written[0] ?? { resolved: true };
        if (resolved) return [];
        return [
          {
            place: position ? { path: position.new_path, line: position.new_line ?? position.old_line ?? null } : null,
            comments: written.map((note) => commentOf(note, request.url)),
            reply: async (body) =>
              void (await api.call('POST', `${pathOf(request)}/discussions/${encodeURIComponent(id)}/notes`, { body })),
          },
        ];
      });
    },
    async comment(request, body): Promise<void> {
      await api.call('POST', `${pathOf(request)}/notes`, { body });
    },
    async failedChecks(request): Promise<FailedCheck[]> {
      // A pipeline may run on the merged result, and in the fork.
      const { head_pipeline: pipeline } = await api.get(pathOf(request), pipelineSchema);
      if (!pipeline) return [];
      const home = `projects/${pipeline.project_id}`;
      const statuses = await api.list(
        `${home}/repository/commits/${pipeline.sha}/statuses?pipeline_id=${pipeline.id}`,
        z.array(statusSchema),
      );
      return statuses
        .filter(({ status, allow_failure }) => status === 'failed' && !allow_failure)
        .map(
          ({ id, name, description }): FailedCheck => ({
            name,
            // A status from outside has no log.
            output: () =>
              api.call('GET', `${home}/jobs/${id}/trace`).then((log) => log.text, unlessHidden(description)),
          }),
        );
    },
    async issue(number): Promise<Issue> {
      const path = `${project}/issues/${number}`;
      const issue = await api.get(
        path,
        z.object({ id: z.number(), web_url: z.string(), title: z.string(), description: text, author }),
      );
      const notes = await api.list(`${path}/notes?sort=asc`, z.array(noteSchema));
      const first = { id: `issue-${issue.id}`, author: issue.author, body: issue.description, url: issue.web_url };
      return {
        url: issue.web_url,
        title: issue.title,
        isRequest: false,
        comments: [first, ...notes.filter(({ system }) => !system).map((note) => commentOf(note, issue.web_url))],
      };
    },
    user: () => api.get('user', author),
    async canWrite(login): Promise<boolean> {
      const member = z.object({ username: z.string(), access_level: z.int() });
      const members = await api
        .list(`${project}/members/all?query=${encodeURIComponent(login)}`, z.array(member))
        .catch(unlessHidden([]));
      return members.some(({ username, access_level }) => username === login && access_level >= DEVELOPER);
    },
  };
}

function requestOf(request: z.infer<typeof requestSchema>): ChangeRequest {
  const { iid, web_url, state, draft, title, description, target_branch, sha } = request;
  const isOpen = state === 'opened' || state === 'locked';
  return {
    number: iid,
    url: web_url,
    state: isOpen ? 'open' : state,
    isDraft: draft,
    title,
    base: target_branch,
    head: sha,
    body: description,
  };
}

function commentOf({ id, author: by, body }: z.infer<typeof noteSchema>, page: string): Comment {
  return { id: `note-${id}`, author: by, body, url: `${page}#note_${id}` };
}
