import type { RequestedChange } from '../../core/format/records.js';
import type { Message } from '../../core/format/replies.js';
import { openAmendments } from '../../core/state/amendments.js';
import { allWork, findTask, openStop, standingTasks, startedTask } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import type { Repository } from '../../git/repository.js';
import { rearrange } from '../../run/restack/rearrange.js';
import { type RestackRequest, taskNamed } from '../../run/restack/work-out.js';
import { lookAt } from '../../store/live-run.js';
import { runsIn } from '../../store/places.js';
import { wasPublished } from '../../store/published.js';
import { PilotError } from '../../support/errors.js';
import { isLocked } from '../../support/lock.js';
import { shellWord } from '../../support/text.js';
import { findRun } from '../find-run.js';
import { follow, hasStopped } from '../forge/following.js';
import { thisRepository } from '../locate.js';
import { thisMachine } from '../machine.js';
import { sendAndTell } from '../replying.js';
import { describeEnd } from '../views/outcome.js';
import { withProgress } from '../views/progress.js';
import { say } from '../views/say.js';

export async function sync(plan: string | undefined): Promise<number> {
  const repository = await thisRepository();
  const found = await findRun(repository, plan);
  const state = await follow(repository, found);
  await sayEnd(found.state, state, repository);
  if (wasPublished(found.run) && state.stack.length > 0 && !isSame(found.state, state))
    say('`pilot publish` updates the pull requests.');
  return hasStopped(state) ? 2 : 0;
}

export function amend(id: string, plan: string | undefined, { note = '' }: { note?: string }): Promise<number> {
  if (note.trim() === '')
    throw new PilotError('An amendment needs a note.', `Say what to change: pilot amend ${shellWord(id)} -note="…"`);
  const request = (state: RunState): RestackRequest => {
    const { plan, work, dropped, joinedTo, parts } = taskNamed(id, state);
    const task = parts.length > 0 && joinedTo !== null ? joinedTo : plan.id;
    const isStanding = standingTasks(state).some((each) => each.plan.id === task);
    if (!isStanding && joinedTo === null && !state.merged.includes(task)) {
      const cure = dropped
        ? `\`pilot redo ${shellWord(id)}\` brings it back.`
        : 'Give its next agent your words with `pilot run -note=TEXT`.';
      throw new PilotError(
        `Task ${id} is ${dropped ? 'dropped' : work === null ? 'not started' : 'not finished'}, so there is nothing to amend.`,
        cure,
      );
    }
    // Typed again after a kill, it is the same request.
    const isAsked = openAmendments(startedTask(state, joinedTo ?? task).work).some((each) => each.note === note);
    return isAsked ? {} : { amended: [{ task, note, sources: [] }] };
  };
  return restack(plan, request, { kind: 'amend', task: id, note });
}

export function drop(id: string, plan: string | undefined): Promise<number> {
  const request = (state: RunState): RestackRequest => {
    const task = taskNamed(id, state);
    return task.dropped ? {} : { dropped: [task.plan.id] };
  };
  return restack(plan, request, { kind: 'drop', task: id, note: '' });
}

export function redo(id: string, plan: string | undefined, { note = '' }: { note?: string }): Promise<number> {
  const words = note.trim() === '' ? '' : note;
  const request = (state: RunState): RestackRequest => {
    const task = taskNamed(id, state);
    if (allWork(task).length === 0 && !task.dropped && task.joinedTo === null) {
      throw new PilotError(
        `pilot has not done task ${id}.`,
        'If its box is ticked, untick it. `pilot run` then does it.',
      );
    }
    return { redone: [{ task: task.plan.id, note: words }] };
  };
  return restack(plan, request, { kind: 'redo', task: id, note: words });
}

async function restack(
  plan: string | undefined,
  requestOf: (state: RunState) => RestackRequest,
  change: RequestedChange,
): Promise<number> {
  const repository = await thisRepository();
  const { run, state: before } = await findRun(repository, plan);
  const live = await lookAt(run);
  if (plan === undefined && !live?.isRunning) await refuseIfAmbiguous(change.task, before, repository);
  if (live?.isRunning) return sendAndTell(repository, live, [forLiveRun(change, live.state)]);
  const replays = change.kind === 'drop';
  const state = await withProgress((progress) => rearrange(run, requestOf, replays, thisMachine(repository, progress)));
  await sayEnd(before, state, repository);
  return replays && hasStopped(state) ? 2 : 0;
}

/** In a queue, the plan that moved last may have finished, while the person means one that is still alive. */
async function refuseIfAmbiguous(id: string, latest: RunState, repository: Repository): Promise<void> {
  for (const run of runsIn(repository)) {
    const other = (await isLocked(run.record)) ? (await lookAt(run))?.state : undefined;
    if (other === undefined || other.name === latest.name || findTask(other, id) === undefined) continue;
    const plans = [other, latest].map(({ planPath }) => shellWord(planPath));
    throw new PilotError(
      `Task ${id} may be that of several plans.`,
      `Name the plan after the id: ${plans.join(' or ')}.`,
    );
  }
}

function forLiveRun(change: RequestedChange, state: RunState): Message {
  const { plan, earlier } = taskNamed(change.task, state);
  const stop = change.kind === 'amend' ? undefined : openStop(state, plan.id);
  return { ...change, task: plan.id, redos: earlier.length, ...(stop && { stop: state.stops.indexOf(stop) }) };
}

function isSame(before: RunState, state: RunState): boolean {
  return JSON.stringify([before.tasks, before.base]) === JSON.stringify([state.tasks, state.base]);
}

async function sayEnd(before: RunState, state: RunState, repository: Repository): Promise<void> {
  say(`\n${isSame(before, state) ? 'The stack is as it was.\n\n' : ''}${await describeEnd(state, repository)}`);
}
