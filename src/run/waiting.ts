import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from '../core/format/replies.js';
import { decide } from '../core/policy/decide.js';
import { answerTo, isAboutEdits } from '../core/policy/replies/at-stops.js';
import { ASKED_TO_PAUSE, pastDeadline } from '../core/policy/schedule.js';
import { needsPerson, openStop, openStops } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { openFeedback } from '../core/state/versions.js';
import { Inbox, LOOK_EVERY_MS } from '../store/inbox.js';
import { orElse } from '../support/debug.js';
import { InputError, messageOf, PilotError } from '../support/errors.js';
import type { Machine } from './context.js';
import { hear } from './open/hear.js';
import { type LiveInputs, readInputs } from './open/inputs.js';
import { readyForWork } from './open/reopen.js';
import type { OpenRun } from './open/request.js';
import { savedVerdict } from './open/saved-replies.js';
import { openHub, recorder, takeReplies } from './session.js';
import { refreshReport } from './steps/report.js';

// `run --wait`, between two stretches of work. It holds the run's lock and nothing else.

/** The page ticks a box just before it sends its own reply, which is to come first. */
const SETTLING_MS = 1000;

/** Gives the run once it can go on, or null when it is to end. `onWaiting` is called if there is anything to wait for. */
export async function waitForPerson(
  opened: OpenRun,
  deadline: number | null,
  machine: Machine,
  onWaiting: () => Promise<void>,
): Promise<OpenRun | null> {
  const { journal } = opened;
  const { clock, signal } = machine;
  const inbox = new Inbox(journal.run.record);
  const record = recorder(journal, machine);
  const before = journal.state;
  const ticks = tickWatcher(machine);
  if ((before.pause ?? ASKED_TO_PAUSE) !== ASKED_TO_PAUSE) return null;
  for (let isTold = false; ; await clock.waitUntil(clock.now() + LOOK_EVERY_MS, signal)) {
    takeReplies(inbox, journal, machine);
    takeReplies(inbox, journal, machine, await ticks(journal.state));
    const { planPath, script, mode, pause } = journal.state;
    if (pause === null && needsPerson(before).length === 0 && journal.state === before) return null;
    const asked = inbox.pauseAsked();
    const isLate = deadline !== null && clock.now() >= deadline;
    if (pause === null && (asked !== null || isLate)) {
      record({ type: 'paused', reason: isLate ? pastDeadline(deadline) : ASKED_TO_PAUSE });
      await refreshReport(opened, machine);
    }
    if (asked === 'end' || isLate) return null;
    if (asked === null && pause !== null) record({ type: 'run_resumed', planPath, script, mode });
    if (canGoOn(journal.state)) return wake(opened, before, inbox, machine);
    if (!isTold) await onWaiting();
    isTold = true;
  }
}

function canGoOn(state: RunState): boolean {
  if (state.pause !== null) return false;
  return decide(state).length > 0 || state.confirmedEdits !== null || needsPerson(state).length === 0;
}

/** Gives the answers for the person's own tasks whose boxes they have ticked. It reads the plan only when that has changed. */
function tickWatcher(machine: Machine): (state: RunState) => Promise<Message[]> {
  let seen: number | undefined;
  return async (state) => {
    const stops = openStops(state).filter(({ reason }) => reason === 'human_task');
    if (stops.length === 0) return [];
    const changedAt = statSync(join(machine.repository.root, state.planPath), { throwIfNoEntry: false })?.mtimeMs;
    if (changedAt === seen || Math.abs(machine.clock.now() - (changedAt ?? 0)) < SETTLING_MS) return [];
    seen = changedAt;
    const tasks = (await filesOf(state, machine).catch(orElse(null)))?.snapshot.tasks ?? [];
    return stops
      .filter(({ task }) => tasks.some(({ id, done }) => id === task && done))
      .map((stop) => answerTo(state.stops.indexOf(stop), { approve: true }));
  };
}

async function wake(opened: OpenRun, before: RunState, inbox: Inbox, machine: Machine): Promise<OpenRun> {
  const { journal, config } = opened;
  const { state } = journal;
  // The report is about to be replaced, so what the person has saved on it must go along now.
  if (state.restackRequests.length > 0)
    takeReplies(inbox, journal, machine, await savedVerdict(machine.repository.root, config, state, state));
  const isRetry = cureMayBeInFiles(before, state);
  if (!isRetry && opened.resources !== null && openFeedback(journal.state) === undefined) return opened;

  const live = isRetry ? await readableFiles(opened, machine) : null;
  const hub = await openHub(state.project, machine, live?.config ?? config);
  const flags = { approve: false, note: null, allow: [], stop: null, isUnasked: true };
  if (live !== null) await hear(flags, live, { journal, inbox, hub }, machine);
  return readyForWork(journal, hub, machine).catch((error) => {
    if (!(error instanceof PilotError) || journal.state.inputs.configText !== state.inputs.configText) throw error;
    // The step meets it too, and stops again. An exit would leave nobody to take the next answer.
    machine.observer.warn(`${error.message} ${error.cure}`);
    return opened;
  });
}

/** An answer or a waiver is all that its stop lacked. Before a retry, the person may have mended the plan, the config or the base. */
function cureMayBeInFiles(before: RunState, state: RunState): boolean {
  const settled = state.replies
    .slice(before.replies.length)
    .flatMap(({ message, refusal }) =>
      refusal === null && message?.kind === 'answer' && message.allow.length === 0
        ? (state.stops[message.stop] ?? [])
        : [],
    );
  const isQuestion = ({ reason }: { reason: string }): boolean =>
    ['escalated', 'review_question', 'human_task'].includes(reason);
  return state.confirmedEdits !== null || !settled.every(isQuestion);
}

/** Null when they have a mistake, which must not end the night. */
async function readableFiles({ journal }: OpenRun, machine: Machine): Promise<LiveInputs | null> {
  try {
    return await filesOf(journal.state, machine);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof PilotError)) throw error;
    machine.observer.warn(`Your edits are not taken, since they cannot be read. ${messageOf(error)}`);
    const stop = openStop(journal.state, null);
    if (stop === undefined || !isAboutEdits(stop)) return null;
    const record = recorder(journal, machine);
    record({ type: 'stop_cleared', task: null, approved: false });
    record({ type: 'stopped', stop: { ...stop, evidence: [messageOf(error)] } });
    return null;
  }
}

function filesOf(state: RunState, { repository }: Machine): Promise<LiveInputs> {
  return readInputs(repository.root, state.planPath, state.inputs.configPath, state);
}
