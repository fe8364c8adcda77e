import type { Event } from '../../core/format/events.js';
import {
  describeHandEdit,
  isAsCommitted,
  pinOf,
  type StartedTask,
  startedTask,
  tipOf,
  workResults,
} from '../../core/state/queries.js';
import { holdsSecret } from '../../gate/secrets.js';
import { inConvention } from '../../git/convention.js';
import { oneLine, plain } from '../../support/text.js';
import type { Context } from '../context.js';
import { secretsOf } from '../deps.js';

const MAX_MESSAGE_LENGTH = 10_000;
const ENDING_IN_TRAILERS = /^([\s\S]*\S)\n{2,}([A-Za-z][\w-]*: .+(?:\n(?:[A-Za-z][\w-]*: |[ \t]).+)*)$/;

/** Puts the tree that passed the gate on the task's branch. The parent comes from the journal, so a redo cannot double it. */
export async function commit(task: string, context: Context): Promise<Event[]> {
  return [{ type: 'committed', task, commits: await draftCommits(task, context) }];
}

/** They are the task's only once the journal says so. */
export async function draftCommits(task: string, context: Context): Promise<string[]> {
  const { hub, identity } = context;
  const state = context.state();
  const started = startedTask(state, task);
  const { work } = started;
  const { replay } = work;
  if (isAsCommitted(work)) return [];
  const isAsReplayed = replay !== null && replay.commits.at(-1) === pinOf(work).commit;
  // People's own commits stay as they are, and what had to be mended goes on top.
  const kept = replay !== null && (isAsReplayed || work.handEdits.some(({ isMend }) => !isMend)) ? replay.commits : [];
  const message = async (): Promise<string> => (kept.length === 0 && replay?.message) || messageFor(started, context);
  const own = isAsReplayed
    ? []
    : [await hub.commit(pinOf(work).tree, kept.at(-1) ?? tipOf(work), await message(), identity)];
  const commits = [...kept, ...own];
  const tip = commits.at(-1) ?? '';
  await hub.setRef(`refs/pilot/commits/${work.branch}/${tip.slice(0, 8)}`, tip);
  return commits;
}

async function messageFor({ plan, work }: StartedTask, context: Context): Promise<string> {
  const { name, script, base } = context.state();
  const attempts = work.attempts.slice(work.attempts.findLastIndex(({ step }) => step === 'review') + 1);
  const given = workResults({ attempts })
    .map((result) => plain(result.commit_message).trim().slice(0, MAX_MESSAGE_LENGTH))
    .findLast((message) => message !== '');
  const leaks = given !== undefined && (await holdsSecret(given, secretsOf(context)));
  if (leaks) context.observer.warn("The agent's commit message holds a secret, so pilot writes its own.");
  const fallback =
    work.commits.length === 0 && work.replay === null ? plan.title : `Address the review of ${plan.title}`;
  const trailers = [`Pilot-Task: ${name} ${plan.id}`, ...(script === null ? [] : ['Pilot-Model: scripted'])];
  const message = await inConvention(
    context.hub,
    base.commit,
    given === undefined || leaks ? oneLine(fallback, 200) : given,
  );
  const mends = work.handEdits.filter((edit) => edit.isMend && edit.attempts >= work.attempts.length - attempts.length);
  // git reads trailers only in the last paragraph, so the agent's must share it with pilot's.
  const [, body = message, own] = ENDING_IN_TRAILERS.exec(message) ?? [];
  const last = [own ?? [], trailers].flat().join('\n');
  return [body, ...mends.map((edit) => oneLine(describeHandEdit(edit))), last].join('\n\n');
}
