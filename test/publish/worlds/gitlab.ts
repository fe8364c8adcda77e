import { chmodSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { groupBy } from '../../../src/support/group.js';
import { writeFiles } from '../../support/scratch.js';
import { forgeModel, Refusal, TOKEN } from './model.js';
import { FORGE_PROGRAMS } from './world.js';

const PROJECT = '/api/v4/projects/(?:group%2Fteam%2Fshop|7)';
const REQUEST = `${PROJECT}/merge_requests/(\\d+)`;
const SITE = 'https://gitlab.test/group/team/shop';

/** GitLab's API on the loopback, for the real glab. */
export async function gitlabWorld() {
  const model = forgeModel((number) => `refs/merge-requests/${number}/head`);
  const { dir, state, request, open, say } = model;
  const shown = (each) => ({
    ...{
      iid: each.number,
      web_url: `${SITE}/-/merge_requests/${each.number}`,
      state: each.state.replace('open', 'opened'),
    },
    ...{
      draft: each.isDraft,
      title: each.title,
      description: each.body,
      target_branch: each.base,
      source_project_id: 7,
      sha: each.head,
    },
    head_pipeline: state.checks.some(({ head }) => head === each.head)
      ? { id: 3, project_id: 7, sha: each.head }
      : null,
  });
  const note = ({ id, by, body, path, isResolved }) => ({
    ...{ id, body, author: { username: by }, system: false, resolved: isResolved },
    position: path && { new_path: path, new_line: 1 },
  });
  const notesOn = (number: string) => state.comments.filter((each) => each.number === Number(number));
  const system = { id: 1, body: 'added 1 commit', author: { username: 'colleague' }, system: true };
  /** GitLab carries out a line that starts with a slash. */
  const written = (text: string) => {
    if (/^\/\w/m.test(text)) throw new Refusal(400, 'A quick action was run.');
    return text;
  };
  const fieldsOf = ({ title, description, target_branch }) => ({
    ...(title && { title, isDraft: title.startsWith('Draft:') }),
    ...(description && { body: written(description) }),
    ...(target_branch && { base: target_branch }),
  });

  const server = await model.serve(
    {
      'GET /api/v4/user': () => ({ username: 'author' }),
      [`GET ${PROJECT}`]: () => ({ id: 7 }),
      [`GET ${PROJECT}/members/all`]: () => [
        { username: 'colleague', access_level: 30 },
        { username: 'stranger', access_level: 20 },
      ],
      [`GET ${PROJECT}/merge_requests`]: ({ query, page }) =>
        page(state.requests.filter(({ branch }) => branch === query.source_branch).toReversed()).map(shown),
      [`POST ${PROJECT}/merge_requests`]: ({ body }) =>
        shown(open({ ...fieldsOf(body), owner: 'team', branch: body.source_branch })),
      [`GET ${REQUEST}`]: ({ parts }) => shown(request(parts[0])),
      [`PUT ${REQUEST}`]: ({ parts, body }) => shown(Object.assign(request(parts[0]), fieldsOf(body))),
      [`GET ${REQUEST}/discussions`]: ({ parts, page }) =>
        page([
          { id: 'system', notes: [system] },
          ...[...groupBy(notesOn(parts[0]), ({ thread }) => thread)].map(([id, notes]) => ({
            id: `d${id}`,
            notes: notes.map(note),
          })),
        ]),
      [`POST ${REQUEST}/discussions/d(\\d+)/notes`]: ({ parts, body }) => {
        const { number, path, thread } = state.comments.find(({ id }) => id === Number(parts[1]));
        return note(say({ body: written(body.body), by: 'author', number, path, thread }));
      },
      [`POST ${REQUEST}/notes`]: ({ parts, body }) =>
        note(say({ body: written(body.body), by: 'author', number: Number(parts[0]) })),
      [`GET ${PROJECT}/issues/1`]: () => {
        const { title, body, by } = state.issue;
        return { id: 1, web_url: `${SITE}/-/issues/1`, title, description: body, author: { username: by } };
      },
      [`GET ${PROJECT}/issues/1/notes`]: ({ page }) => page([system, ...notesOn('1').map(note)]),
      [`GET ${PROJECT}/repository/commits/(\\w+)/statuses`]: ({ parts, page }) =>
        page([
          { id: 99, name: 'optional', status: 'failed', allow_failure: true },
          ...state.checks
            .filter(({ head }) => head === parts[0])
            .map(({ id, name }) => ({ id, name, status: 'failed' })),
        ]),
      [`GET ${PROJECT}/jobs/(\\d+)/trace`]: ({ parts }) => `\x1b[31m${state.checks[parts[0] - 1].output}\x1b[0m\n`,
    },
    (each) => each.listen(0, '127.0.0.1'),
  );
  const host = `api_host: 127.0.0.1:${(server.address() as AddressInfo).port}\n    api_protocol: http\n    token: ${TOKEN}`;
  writeFiles(dir, {
    'glab/config.yml': `check_update: false\ntelemetry: false\nhost: gitlab.test\nhosts:\n  gitlab.test:\n    ${host}\n`,
  });
  chmodSync(join(dir, 'glab/config.yml'), 0o600);
  const env = {
    PATH: `${FORGE_PROGRAMS}:${process.env.PATH}`,
    GLAB_CONFIG_DIR: join(dir, 'glab'),
    GLAB_CHECK_UPDATE: 'false',
    GLAB_SEND_TELEMETRY: 'false',
  };
  return { ...model.world, model, address: `${SITE}.git`, env, publish: {} };
}
