import { isDeepStrictEqual } from 'node:util';
import type { Event } from '../../core/format/events.js';
import type { Inputs, Stop } from '../../core/format/records.js';
import { isAboutEdits } from '../../core/policy/replies/at-stops.js';
import { messagesOf, type ReplyFlags } from '../../core/policy/replies/flags.js';
import { isOpen, isStarted, openStop, sourceBranch } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import type { Hub } from '../../git/hub.js';
import type { Inbox } from '../../store/inbox.js';
import type { Journal } from '../../store/journal.js';
import { describeProblem } from '../../support/errors.js';
import type { Machine } from '../context.js';
import { recorder, takeReplies } from '../session.js';
import { restack } from '../steps/restack.js';
import { catchUpTicks } from '../steps/ticks.js';
import { warnAbout, withTickPlace } from './begin.js';
import { changesIn } from './edits.js';
import { approvedConfig, type LiveInputs, readInputs } from './inputs.js';
import { savedAnswers, savedBoxes, savedVerdict, ticksIn } from './saved-replies.js';

/** Puts the flags and the person's files through the inbox. Edits without `-approve` stop the run, and leave the files unread. */
export async function hear(
  flags: ReplyFlags,
  asFound: LiveInputs,
  { journal, inbox, hub }: { journal: Journal; inbox: Inbox; hub: Hub },
  machine: Machine,
): Promise<void> {
  const { repository, observer } = machine;
  const record = recorder(journal, machine);
  const before = journal.state;
  for (const path of asFound.gone)
    observer.warn(
      `${path} is gone, so the run goes on with it as it was accepted. There is a copy in ${journal.run.copies}.`,
    );
  const changes = changesIn(before, asFound.snapshot);
  const isConfirmed = isDeepStrictEqual(
    before.confirmedEdits,
    changes.flatMap(({ evidence }) => evidence),
  );
  const request = { ...flags, approve: flags.approve || isConfirmed, planPath: before.planPath };
  const goesOn = request.approve || changes.length === 0;
  if (goesOn) (await followBase(journal, asFound, hub, machine)).forEach(record);

  const touchPlan = changes.some(({ reason }) => reason === 'plan_changed');
  const { base } = journal.state;
  const { ticks } =
    touchPlan || !before.tasks.some(isStarted)
      ? await withTickPlace(asFound, hub, base.commit, base.planPath)
      : before.inputs;
  const live =
    touchPlan && request.approve
      ? await withEarlierTicks(asFound, { ...before, inputs: { ...before.inputs, ticks } }, machine)
      : asFound;
  const inputs: Inputs = { ...live.snapshot, ticks };
  const edits = changes.length === 0 ? null : { inputs, touchPlan };
  // What the person may be typing at this moment waits for a command of theirs.
  const drafts = goesOn && !flags.isUnasked ? await savedAnswers(repository, journal) : [];
  const saved = goesOn ? [...drafts, ...savedBoxes(inputs, edits !== null, drafts, journal.state)] : [];
  takeReplies(inbox, journal, machine, messagesOf(request, saved, edits, journal.state));
  editStops(request.approve ? [] : changes, journal.state).forEach(record);
  if (!goesOn) return;

  for (const { evidence } of changes) observer.tell(`Approved in ${evidence.join('\n')}`);
  if (edits !== null) await warnAbout(live, request.planPath, machine);
  else if (journal.state.tasks.some(isOpen))
    for (const warning of live.warnings) observer.warn(describeProblem(warning));
  if (journal.state.restackRequests.length > 0) {
    await restack({}, { ...machine, hub, config: live.config, record, state: () => journal.state });
    // A task that is done again has lost its ticks, and must not be told that some of its items are done.
    const { snapshot } = await readInputs(repository.root, request.planPath, inputs.configPath, journal.state);
    if (changesIn(journal.state, snapshot).length === 0)
      takeReplies(inbox, journal, machine, ticksIn(snapshot, journal.state));
  }
  await catchUpTicks(repository, journal.state);
  if (flags.isUnasked) return;
  takeReplies(
    inbox,
    journal,
    machine,
    await savedVerdict(repository.root, approvedConfig(before), before, journal.state),
  );
}

/** Ticks the finished work while the approved text still tells where it went, since a task that has grown is a new one. */
async function withEarlierTicks(live: LiveInputs, state: RunState, { repository }: Machine): Promise<LiveInputs> {
  await catchUpTicks(repository, state, true);
  const ticked = await readInputs(repository.root, state.planPath, live.snapshot.configPath, state);
  return changesIn({ ...state, inputs: { ...state.inputs, ...live.snapshot }, stack: [] }, ticked.snapshot).length === 0
    ? ticked
    : live;
}

/** Edits that wait take the place of any other stop of the whole run, which comes back later. Undone, they end their stop. */
function editStops(waiting: readonly Stop[], state: RunState): Event[] {
  const [first] = waiting;
  const earlier = openStop(state, null);
  const isOver = earlier !== undefined && (first !== undefined || isAboutEdits(earlier));
  const cleared: Event[] = isOver ? [{ type: 'stop_cleared', task: null, approved: false }] : [];
  if (first === undefined) return cleared;
  return [...cleared, { type: 'stopped', stop: { ...first, evidence: waiting.flatMap(({ evidence }) => evidence) } }];
}

/** Until an agent has worked the base may still move, so that the person can mend a broken one and run again. */
async function followBase({ state }: Journal, { config }: LiveInputs, hub: Hub, machine: Machine): Promise<Event[]> {
  const { base } = state;
  if (state.tasks.some(isStarted) || base.source === 'HEAD') return [];
  const source = sourceBranch(state, config.baseBranch);
  const upstream = base.stackedOn ? null : config.hub.upstream;
  const commit = await machine.repository.sendToHub(hub, source, `refs/heads/${base.branch}`, upstream);
  return commit === base.commit ? [] : [{ type: 'base_moved', commit }];
}
