import { taskOf } from '../../src/core/policy/actions.js';
import { eventsOf, isBookkeeping } from '../../src/core/policy/bookkeeping.js';
import { decide } from '../../src/core/policy/decide.js';
import { freeLane } from '../../src/core/policy/lanes.js';
import { phaseOf } from '../../src/core/policy/phase.js';
import { eventsForReply } from '../../src/core/policy/replies/effects.js';
import { messagesOf } from '../../src/core/policy/replies/flags.js';
import { clearingCommand } from '../../src/core/policy/replies/ways-out.js';
import { settleReview } from '../../src/core/policy/review-findings.js';
import { branchTaken, editsClashed } from '../../src/core/policy/stops.js';
import { blocks } from '../../src/core/state/command-results.js';
import { blocking, trackedFindings, withStatus } from '../../src/core/state/finding-status.js';
import { fold, initialState } from '../../src/core/state/fold.js';
import {
  isAsCommitted,
  labelsOf,
  needsEarlyReplay,
  needsPerson,
  startedTask,
  taskStatus,
  tipOf,
  topOfStack,
} from '../../src/core/state/queries.js';
import type { RunState } from '../../src/core/state/state.js';
import { currentVersion, finalReviewSubject, openFeedback } from '../../src/core/state/versions.js';
import {
  ASKS,
  commandRun,
  failing,
  finding,
  finds,
  HOUR,
  objects,
  planTask,
  RED,
  reviewResult,
  SECOND,
  workResult,
} from './values.js';

/**
 * What a step comes to. An agent's has a `result` or a `failure`, and a `costUsd`. A gate's has `fails`, `findings` or
 * any other part of its result. Either `crashes`, when pilot is killed in it. For the rest, see `Night.perform`.
 */
type Turn = Record<string, unknown>;

export interface Scene {
  /** A title, or parts of a task. A title that starts with `+` depends on the task before. Ids are `1-1` and on. */
  tasks?: (string | object)[];
  rules?: object;
  mode?: object;
  dialect?: string;
  /** By `ID step`, or by `step` for any task. They are played in order, and after the last all goes well. */
  turns?: Record<string, Turn[]>;
}

export function runStarted({ tasks = ['One'], rules, mode, dialect = 'korylus' }: Scene = {}) {
  const partsOf = (title: string, index: number) =>
    title.startsWith('+') ? { title: title.slice(1), dependsOn: [`1-${index}`] } : { title };
  const planned = tasks.map((task, index) =>
    planTask(`1-${index + 1}`, typeof task === 'string' ? partsOf(task, index) : task),
  );
  const texts = { planText: 'plan', configText: '', configPath: 'config', prompts: {}, documents: [] };
  const plan = { dialect, title: 'Plan', language: 'en', design: '', constraints: '', ticks: 'in_place' };
  const usual = { reviewers: ['reviewer'], maxReviews: 2, maxReworks: 1, retryDelay: SECOND, resetMargin: 0 };
  const off = { budgetUsd: null, caps: { five_hour: 90, weekly: 80 }, finalReview: false, hasFinalCommands: false };
  return {
    type: 'run_started',
    format: 1,
    name: 'plan',
    project: 'shop',
    planPath: 'plan.md',
    script: null,
    mode: { jobs: 1, keepGoing: false, ...mode },
    base: { branch: 'plan-base', commit: 'base', source: 'main' },
    inputs: { ...texts, ...plan, tasks: planned, rules: { ...usual, ...off, ...rules } },
  };
}

/** The rules of a config that leaves `[recovery]` as it is, with the role `senior` to escalate to. */
export const recovering = (recovery = {}, rules = {}) => ({
  maxReworks: 3,
  recovery: {
    outage: 6 * HOUR,
    ladder: ['fresh', 'other', 'replan'],
    maxAttempts: 10,
    roles: { implementer: { fallback: null, escalateTo: 'senior' } },
    ...recovery,
  },
  ...rules,
});

const nameOf = (action) => `${taskOf(action) ?? 'run'} ${action.step ?? action.kind}`;

/** A run through the real core, with no git, sandbox or agent: each step's outcome comes from `turns`. */
export class Night {
  state: RunState;
  now = 0;
  /** Every attempt, as the action that asked for it. */
  readonly attempts = [];
  /** Its journal. */
  readonly entries = [];
  /** What the latest `run` did, as `ID step`. */
  did: string[] = [];
  readonly #turns: Record<string, Turn[]>;
  readonly #lastMoved = new Map<string | null, number>();
  #count = 0;

  constructor(scene: Scene = {}) {
    this.#turns = Object.fromEntries(Object.entries(scene.turns ?? {}).map(([key, turns]) => [key, [...turns]]));
    this.entries.push({ at: new Date(0).toISOString(), ...runStarted(scene) });
    this.state = initialState(this.entries[0]);
  }

  /** What needs the person, as `ID reason`. */
  get stops() {
    return needsPerson(this.state).map(({ task, reason }) => `${task ?? 'run'} ${reason}`);
  }

  /** The first of those, whole. */
  get stop() {
    return needsPerson(this.state)[0];
  }

  /** Every attempt, as `ID step`. */
  get steps() {
    return this.attempts.map(({ task, step }) => `${task} ${step}`);
  }

  /** What would be done next, as `ID step`. */
  get next() {
    return decide(this.state).map(nameOf);
  }

  /** What `pilot status` says of each task, and of the run once pilot has exited. */
  get statuses() {
    return this.state.tasks.map((task) => taskStatus(this.state, task));
  }

  get phase() {
    return phaseOf(this.state, false, this.now);
  }

  work(task = '1-1') {
    return startedTask(this.state, task).work;
  }

  labels(task = '1-1') {
    return labelsOf(this.work(task));
  }

  /** The steps of one task in the latest `run`. */
  didFor(task = '1-1') {
    return this.did.flatMap((each) => (each.startsWith(`${task} `) ? each.split(' ')[1] : [])).join(' ');
  }

  /** Goes on until nothing is left to do, or until `until`, as `ID step`, is due. Lanes take turns. */
  run(until?: string) {
    this.did = [];
    const waited = (action) => this.#lastMoved.get(taskOf(action)) ?? 0;
    for (let actions = decide(this.state); actions.length > 0; actions = decide(this.state)) {
      if (actions.some((action) => nameOf(action) === until)) return this;
      const [action] = actions.sort((a, b) => waited(a) - waited(b));
      if (this.#count > 2000) throw new Error('The run does not end.');
      // Even a review with no findings is answered, which tells a reader nothing.
      if (action.answers?.length !== 0) this.did.push(nameOf(action));
      this.#lastMoved.set(taskOf(action), ++this.#count);
      const outage = action.outages?.find(({ role }) => role === action.role);
      this.now = Math.max(this.now + SECOND, action.notBefore ?? 0, outage?.until ?? 0);
      this.record(isBookkeeping(action) ? eventsOf(action, this.state) : this.perform(action));
    }
    if (until !== undefined) throw new Error(`The run ended before ${until}.`);
    return this;
  }

  /** Takes one task's next step. */
  step(task: string) {
    const action = decide(this.state).find((each) => taskOf(each) === task);
    this.now += SECOND;
    return this.record(isBookkeeping(action) ? eventsOf(action, this.state) : this.perform(action));
  }

  /** Adds turns to those that are left. */
  script(turns: Record<string, Turn[]>) {
    for (const [key, more] of Object.entries(turns)) this.#turns[key] = [...(this.#turns[key] ?? []), ...more];
    return this;
  }

  /** Replies as `pilot run` does with these words, and does not go on yet. */
  reply(words = '', { saved = [], edits = null } = {}) {
    const valuesOf = (flag: string) =>
      [...words.matchAll(new RegExp(`-${flag}=(\\S+)`, 'g'))].map(([, value]) => value);
    const [note = null] = valuesOf('note');
    const [stop = null] = valuesOf('stop');
    const flags = { approve: words.includes('-approve'), allow: valuesOf('allow'), note, stop };
    return this.say(...messagesOf(flags, saved, edits, this.state));
  }

  /** Gives the first stop's printed command, and goes on. */
  resume() {
    return this.reply(this.commandFor(this.stops[0])).run();
  }

  say(...messages: object[]) {
    for (const message of messages) this.record(eventsForReply({ id: `reply${++this.#count}`, message }, this.state));
    return this;
  }

  /** An edit of the person's files, which no one has approved yet. */
  editOf({ rules = {}, tasks = undefined } = {}) {
    const { inputs } = this.state;
    const texts = tasks ? { planText: JSON.stringify(tasks), tasks } : { configText: 'edited' };
    return { inputs: { ...inputs, ...texts, rules: { ...inputs.rules, ...rules } }, touchPlan: tasks !== undefined };
  }

  /** Makes that edit, and approves it. */
  edit(change = {}) {
    return this.reply('-approve', { edits: this.editOf(change) });
  }

  /** What `pilot sync`, `redo` and `drop` record. */
  restack({ base = null, merged = [], dropped = [], redone = [], adopted = [], note = '' }) {
    const restack = { base, merged, dropped, adopted, redone: redone.map((task) => ({ task, note })) };
    return this.record([{ type: 'restacked', restack }]);
  }

  /** A new `pilot run`. */
  restart(mode = {}) {
    return this.record([
      { type: 'run_resumed', planPath: 'plan.md', script: null, mode: { jobs: 1, keepGoing: false, ...mode } },
    ]);
  }

  /** The command that `status` prints for a stop, which is given as in `stops`. */
  commandFor(stop: string) {
    return clearingCommand(needsPerson(this.state)[this.stops.indexOf(stop)], this.state, 'plan.md');
  }

  record(events: object[]) {
    const entries = events.map((event) => ({ at: new Date(this.now).toISOString(), ...event }));
    this.entries.push(...entries);
    this.state = entries.reduce(fold, this.state);
    return this;
  }

  perform(action): object[] {
    const { state } = this;
    const task = taskOf(action);
    const step = action.step ?? action.kind;
    const turn = this.#turns[`${task} ${step}`]?.shift() ?? this.#turns[step]?.shift() ?? {};
    const pin = {
      commit: `pin${++this.#count}`,
      tree: turn.changesNothing ? this.work(task).pin?.tree : `tree${this.#count}`,
    };
    const ownResult = state.own.attempts.at(-1)?.outcome?.result;
    switch (action.kind) {
      case 'attempt':
        return this.#attempt(action, turn, pin).slice(0, turn.crashes ? -1 : undefined);
      case 'gate_base': {
        const { commands = [commandRun({ exitCode: Number(turn.fails ?? 0) })] } = turn;
        return [{ type: 'base_gated', commands, red: commands.filter(blocks).map(({ command }) => command) }];
      }
      case 'gate':
      case 'gate_final':
        return [
          { type: 'gate_started', task },
          ...(turn.crashes ? [] : [{ type: 'gate_finished', task, result: this.#gate(task, action.kind, turn) }]),
        ];
      case 'examine': {
        const { findings = [] } = turn;
        const passed = blocking(trackedFindings(this.work(task), findings)).length === 0;
        return [{ type: 'examined', task, findings, trials: [], passed }];
      }
      case 'commit': {
        const { replay, pin: taken } = this.work(task);
        if (isAsCommitted(this.work(task))) return [{ type: 'committed', task, commits: [] }];
        const isAsReplayed = replay?.commits.at(-1) === taken.commit;
        return [{ type: 'committed', task, commits: isAsReplayed ? replay.commits : [`commit${this.#count}`] }];
      }
      case 'replay': {
        const { conflicts = [] } = turn;
        const isEarly = needsEarlyReplay(startedTask(state, task), state);
        const message = this.work(task).commits.length > 0 ? 'Its message' : '';
        const replay = { commits: isEarly || conflicts.length > 0 ? [] : [pin.commit], conflicts, message };
        const lane = this.work(task).lane ?? freeLane(state);
        return [{ type: 'replayed', task, start: topOfStack(state), lane, pin, replay, isEarly, byHand: turn.byHand }];
      }
      case 'deliver':
        return turn.isTaken
          ? [{ type: 'stopped', stop: branchTaken(task, this.work(task).branch) }]
          : [{ type: 'task_delivered', task, isTickedInPlace: true }];
      case 'offer':
        return [{ type: 'work_offered', task, wip: { branch: `plan-${task}-wip`, commit: pin.commit } }];
      case 'collect':
        return turn.shellBranches
          ? [{ type: 'edits_clashed', task, stop: editsClashed(task, `plan-${task}-wip`, turn.shellBranches) }]
          : [{ type: 'edits_collected', task, pin: turn.isEdited ? pin : null, byHand: turn.byHand }];
      case 'restack': {
        const asked = (kind: string) => state.restackRequests.filter((request) => request.kind === kind);
        const [redone, dropped] = [
          asked('redo').map(({ kind, ...rest }) => rest),
          asked('drop').map((each) => each.task),
        ];
        return [{ type: 'restacked', restack: { base: null, merged: [], adopted: [], dropped, redone } }];
      }
      case 'close_review': {
        const review = {
          subject: finalReviewSubject(state),
          role: 'reviewer',
          criteria: ['It sells'],
          result: ownResult,
        };
        return [{ type: 'stack_reviewed', review }];
      }
      case 'report':
        return [{ type: 'report_written', version: currentVersion(state), path: 'report', isFinal: true }];
      case 'add_phase': {
        const phase = { round: state.phases.length + 1, version: openFeedback(state).version, tasks: ownResult.tasks };
        const inputs = { ...state.inputs, tasks: [...state.inputs.tasks, planTask(`fb${phase.round}-1`)] };
        return [{ type: 'phase_added', phase, inputs, needsApproval: turn.needsApproval ?? false }];
      }
      case 'write_phase':
        return [{ type: 'phase_written' }];
      case 'validate_spec':
        return [{ type: 'spec_validated', problems: turn.problems ?? [] }];
      case 'archive_spec': {
        const branch = turn.problems ? null : { branch: 'plan-archive', commit: pin.commit };
        return [{ type: 'spec_archived', on: topOfStack(state).commit, branch, problems: turn.problems ?? [] }];
      }
    }
  }

  #attempt(action, turn: Turn, pin: object) {
    const { id, task, step, role, standsInFor, conversation } = action;
    const { costUsd = 0, tool = 'claude', tokens = this.#count, toolCalls = 0 } = turn;
    const spend = { costUsd, inputTokens: tokens, outputTokens: 0 };
    const outcome = this.#outcome(action, turn);
    this.attempts.push({ ...action, at: this.now, notes: this.state.notes });
    return [
      { type: 'attempt_started', id, task, step, role, standsInFor, tool, log: `${id}.log` },
      { type: 'conversation_known', id, task, conversation: conversation ?? `talk${this.#count}` },
      {
        type: 'attempt_finished',
        id,
        task,
        outcome,
        pin: task === null || ['review', 'replan'].includes(step) ? null : pin,
        spend,
        toolCalls,
      },
    ];
  }

  #outcome({ task, step }, { failure, result }: Turn) {
    if (failure) return { kind: 'failed', failure };
    if (result?.status === 'escalated') return { kind: 'escalated', result: workResult(result) };
    if (step === 'replan') return { kind: 'replanned', result: workResult({ split: [], independent: [], ...result }) };
    if (step === 'feedback') return { kind: 'designed', result: workResult({ tasks: [], ...result }) };
    if (!step.endsWith('review')) return { kind: 'worked', result: workResult(result) };
    const asked = task === null ? [] : withStatus(trackedFindings(this.work(task)), 'justified', 'rejected');
    const settled = settleReview(
      reviewResult(result),
      ['It sells'],
      asked.map((each) => each.finding),
    );
    return { kind: 'reviewed', result: settled, document: 'review.md' };
  }

  #gate(task: string, kind: string, { fails = false, ...given }: Turn) {
    const work = this.work(task);
    const excused = this.state.baseGate.red.includes('test');
    const commands = [commandRun({ exitCode: Number(fails), excused })];
    const result = { commands, findings: [], trials: [], unverified: [], unresolved: [], ...given };
    const obstacles = [
      result.commands.filter(blocks),
      blocking(trackedFindings(work, result.findings)),
      result.unresolved,
    ];
    return { ...result, tree: work.pin.tree, isFinal: kind === 'gate_final', passed: obstacles.flat().length === 0 };
  }

  /** Whether each task on the stack starts at the tip of the one below, and has passed a gate on its last tree. */
  get isSound() {
    const works = this.state.stack.map((task) => this.work(task));
    return works.every(({ start, gates, pin }, index) => {
      const { passed, tree } = gates.at(-1).result;
      return (
        start.commit === (index === 0 ? this.state.base.commit : tipOf(works[index - 1])) && passed && tree === pin.tree
      );
    });
  }
}

/** A night of one task, as far as it gets with these turns. */
export const played = (turns: Scene['turns'] = {}, scene: Scene = {}) => new Night({ turns, ...scene }).run();

/** For each reason, the turns that bring task `id` to that stop. Its review limit is two. */
export function turnsThatStop(id: string) {
  const guarded = finds(finding(`f${id}`));
  return {
    escalated: { [`${id} implement`]: [ASKS] },
    protected_area: { [`${id} gate`]: [guarded, guarded, guarded] },
    gate_failed: { [`${id} gate`]: [RED, RED] },
    review_limit: { [`${id} review`]: [objects(), objects()] },
    review_question: { [`${id} review`]: [objects({ needs_human: true })] },
    agent_failed: { [`${id} implement`]: [failing('bad_model')] },
    timeout: { [`${id} implement`]: [failing('timeout')] },
  };
}

/** A night whose independent tasks have stopped for these reasons. */
export function stoppedFor(reasons: string[], scene: Scene = {}) {
  const turns = Object.assign({}, ...reasons.map((reason, index) => turnsThatStop(`1-${index + 1}`)[reason]));
  return new Night({ tasks: reasons, turns, ...scene }).run();
}
