import { isDeepStrictEqual } from 'node:util';
import { createTwoFilesPatch } from 'diff';
import type { Event } from '../../core/format/events.js';
import type { Inputs, Stop } from '../../core/format/records.js';
import { inputsChanged } from '../../core/policy/stops.js';
import { refersTo, trackedFindings, withStatus } from '../../core/state/finding-status.js';
import { isStarted, openCarried, openStop, openStops } from '../../core/state/queries.js';
import { spentUsd } from '../../core/state/spend.js';
import type { RunState } from '../../core/state/state.js';
import { withoutTicks } from '../../plan/tick.js';
import { PilotError } from '../../support/errors.js';
import { effectsOf, untickedIn } from './plan-edits.js';

/** What the person said on the command line. */
export interface ReplyFlags {
  approve: boolean;
  note: string | null;
  /** The ids of findings to waive. */
  allow: readonly string[];
}

/** How the person's files differ from the snapshot. Boxes and line ends do not count. */
export function changesIn(state: RunState, live: Omit<Inputs, 'ticks'>): Stop[] {
  const { inputs, planPath } = state;
  const plans =
    live.planText === inputs.planText
      ? []
      : [inputs, live].map(({ planText, dialect }) => withoutTicks(planText, dialect));
  const documents = [...new Set([...inputs.documents, ...live.documents].map(({ path }) => path))].flatMap((path) =>
    changed(
      'plan_changed',
      path,
      [inputs, live].map((each) => each.documents.find((document) => document.path === path)?.text.trimEnd() ?? ''),
    ),
  );
  const edits = changed('plan_changed', planPath, plans);
  const effects = edits.length > 0 || untickedIn(state, live).length > 0 ? effectsOf(state, live) : [];
  return [
    ...edits,
    ...(effects.length === 0
      ? []
      : [
          inputsChanged(
            'plan_changed',
            planPath,
            [`${planPath}, task by task:`, ...effects.map((each) => `- ${each}`)].join('\n'),
          ),
        ]),
    ...documents,
    ...changed('config_changed', live.configPath, [inputs, live].map(settingsText)),
  ];
}

/** The events with which a new `pilot run` meets the stops that the last one left. */
export function resumeEvents(state: RunState, live: Inputs, changes: readonly Stop[], reply: ReplyFlags): Event[] {
  const said = [
    ...noteEvents(state, reply),
    ...reply.allow.flatMap((id) => waiver(state, id)),
    ...carriedAnswers(state, reply),
  ];
  // Whoever raises max_reviews and approves that wants more reviews, not an end to them.
  const wantsReviews = live.rules.maxReviews > state.inputs.rules.maxReviews;
  const clear = ({ task, reason }: Stop): Event => ({
    type: 'stop_cleared',
    task,
    approved: reply.approve && !(reason === 'review_limit' && wantsReviews),
  });

  const [first] = changes;
  if (first !== undefined && !reply.approve) {
    const earlier = openStop(state, null);
    const stop = { ...first, evidence: changes.flatMap(({ evidence }) => evidence) };
    return [...said, ...(earlier === undefined ? [] : [clear(earlier)]), { type: 'stopped', stop }];
  }
  const accepted: Event[] = first === undefined ? tickEvents(state, live) : [{ type: 'inputs_approved', inputs: live }];
  return [...said, ...accepted, ...(reply.approve ? renewedBudget(state, live) : []), ...openStops(state).map(clear)];
}

/** `-allow` says yes to a carried finding, and `-approve` to the answers that the agents gave themselves. */
function carriedAnswers({ carried }: RunState, { allow, approve }: ReplyFlags): Event[] {
  return carried.flatMap(({ findings: [finding], clearedAt }, index): Event[] => {
    const isYes = finding === undefined ? approve : allow.some((id) => refersTo({ finding: id }, finding));
    return isYes && clearedAt === null ? [{ type: 'carried_cleared', index }] : [];
  });
}

/** A note is for the tasks that have stopped, or else for whichever agent comes next. */
function noteEvents(state: RunState, { note }: ReplyFlags): Event[] {
  if (note === null) return [];
  const stopped = openStops(state).flatMap(({ task, reason }) =>
    task === null || reason === 'human_task' ? [] : task,
  );
  return (stopped.length > 0 && openStops(state).every(({ task }) => task !== null) ? stopped : [null]).map((task) => ({
    type: 'note_left',
    task,
    note,
  }));
}

/** Approving a spent budget grants as much again, unless the person has set another. */
function renewedBudget(state: RunState, live: Inputs): Event[] {
  const isSpent = openStops(state).some(({ reason }) => reason === 'budget');
  const isSame = live.rules.budgetUsd === state.inputs.rules.budgetUsd;
  return isSpent && isSame ? [{ type: 'budget_renewed', spentUsd: spentUsd(state) }] : [];
}

function waiver(state: RunState, id: string): Event[] {
  const tasks = state.tasks.filter(isStarted);
  const standing = tasks.flatMap(({ plan, work }) =>
    withStatus(trackedFindings(work), 'for_person', 'open', 'justified', 'rejected').map(({ finding }) => ({
      task: plan.id,
      finding,
    })),
  );
  const found = standing.findLast(({ finding }) => refersTo({ finding: id }, finding));
  if (found !== undefined) return [{ type: 'finding_waived', ...found }];
  // The same command again, after a crash or a later stop.
  if (tasks.some(({ work }) => work.waived.some((finding) => refersTo({ finding: id }, finding)))) return [];
  throw unknownFinding(
    id,
    [...standing.map(({ finding }) => finding), ...openCarried(state).flatMap(({ findings }) => findings)].map(
      (finding) => finding.id,
    ),
  );
}

export function unknownFinding(id: string, known: readonly string[]): PilotError {
  const cure =
    known.length === 0 ? 'Leave out -allow: nothing waits to be waived.' : `These can be waived: ${known.join(', ')}.`;
  return new PilotError(`The gate has no open finding ${id}.`, cure);
}

function tickEvents({ inputs, tasks }: RunState, live: Inputs): Event[] {
  const known = new Map(inputs.tasks.map((task) => [task.id, task]));
  const started = new Set(tasks.filter(isStarted).map(({ plan }) => plan.id));
  // A task keeps the criteria that it was started with.
  const seen = live.tasks.map((task) =>
    started.has(task.id) ? { ...(known.get(task.id) ?? task), done: task.done } : task,
  );
  const changed = seen.filter((task) => !isDeepStrictEqual(task, known.get(task.id)));
  return changed.length === 0 ? [] : [{ type: 'ticks_seen', tasks: changed }];
}

function changed(reason: 'plan_changed' | 'config_changed', file: string, [before = '', after = '']: string[]): Stop[] {
  if (before === after) return [];
  const patch = createTwoFilesPatch(file, file, `${before}\n`, `${after}\n`, '', '', {
    context: 2,
    maxEditLength: 2000,
  });
  const hunks = patch?.slice(patch.indexOf('\n@@') + 1).trimEnd() ?? 'Most of it is different.';
  return [inputsChanged(reason, file, `${file}:\n${hunks}`)];
}

function settingsText({ configText, prompts }: Omit<Inputs, 'ticks'>): string {
  return [configText, ...Object.values(prompts)].map((text) => text.replaceAll('\r\n', '\n').trim()).join('\n');
}
