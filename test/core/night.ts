import { completeResult, defaultReviewResult, defaultWorkResult } from '../../src/agents/results.js';
import { JOURNAL_FORMAT } from '../../src/core/format/events.js';
import { taskOf } from '../../src/core/policy/actions.js';
import { eventsOf, isBookkeeping } from '../../src/core/policy/bookkeeping.js';
import { decide } from '../../src/core/policy/decide.js';
import { messagesOf } from '../../src/core/policy/flags.js';
import { eventsForReply } from '../../src/core/policy/replies.js';
import { clearingCommand } from '../../src/core/policy/ways-out.js';
import { blocking, trackedFindings } from '../../src/core/state/finding-status.js';
import { fold, initialState } from '../../src/core/state/fold.js';
import { needsPerson, startedTask, topOfStack } from '../../src/core/state/queries.js';
import type { RunState } from '../../src/core/state/state.js';
import { currentVersion } from '../../src/core/state/versions.js';
import { parsePlan } from '../../src/plan/parse.js';
import { stamped } from '../../src/store/journal.js';

export const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** What an agent's step or a gate comes to. A gate's is `{ fails, findings }`. */
type Turn = Record<string, unknown>;

export interface Scene {
  /** Each is a task's text after its id. Those that start with `+` depend on the one before, and others on none. */
  tasks?: string[];
  rules?: object;
  mode?: object;
  /** By `ID step`, or by `step` for any task. They are played in order, and after the last all goes well. */
  turns?: Record<string, Turn[]>;
}

export const ASKS = {
  result: { status: 'escalated', escalations: [{ question: 'Delete the old rows?', recommended: 'Yes' }] },
};
export const failing = (cause: string, more = {}) => ({ failure: { cause, message: cause, ...more } });
export const objects = (finding = {}) => ({
  result: {
    verdict: 'request_changes',
    findings: [
      {
        options: [
          { text: 'Mend', recommended: true },
          { text: 'Leave', defers: true },
        ],
        ...finding,
      },
    ],
  },
});
export const finding = (id: string, check = 'protected_area', weight = 'stop') => ({
  id,
  check,
  weight,
  path: 'db/schema.sql',
  line: null,
  message: 'It changed.',
  evidence: [],
  justification: null,
  area: null,
});

export function runStarted({ tasks = ['One'], rules, mode }: Scene = {}) {
  const lines = tasks.map((text, index) =>
    text.startsWith('+')
      ? `- [ ] **1-${index + 1}**: ${text.slice(1)}\n`
      : `- [ ] **1-${index + 1}**: ${text}\n  - **Depends on**: none\n`,
  );
  const planText = `## Tasks\n${lines.join('')}`;
  const texts = { planText, configText: '', configPath: 'config', prompts: {}, documents: [], ticks: 'in_place' };
  const usual = { reviewers: ['reviewer'], maxReviews: 2, maxReworks: 1, retryDelay: SECOND, resetMargin: 0 };
  const off = { budgetUsd: null, caps: { five_hour: 90, weekly: 80 }, finalReview: false, hasFinalCommands: false };
  return {
    type: 'run_started',
    format: JOURNAL_FORMAT,
    name: 'plan',
    project: 'shop',
    planPath: 'plan.md',
    script: null,
    mode: { jobs: 1, keepGoing: false, ...mode },
    base: { branch: 'plan-base', commit: 'base', source: 'main' },
    inputs: { ...parsePlan(planText, 'plan.md'), ...texts, rules: { ...usual, ...off, ...rules } },
  };
}

/** A run through the real core, with no git, sandbox or agent: each step's outcome comes from `turns`. */
export class Night {
  state: RunState;
  now = 0;
  /** Every attempt, as the action that asked for it. */
  readonly attempts = [];
  /** Its journal. */
  readonly entries = [];
  readonly #turns: Record<string, Turn[]>;
  #count = 0;

  constructor(scene: Scene = {}) {
    this.#turns = Object.fromEntries(Object.entries(scene.turns ?? {}).map(([key, turns]) => [key, [...turns]]));
    this.entries.push(stamped(runStarted(scene), () => this.now));
    this.state = initialState(this.entries[0]);
  }

  /** What needs the person, as `ID reason`. */
  get stops() {
    return needsPerson(this.state).map(({ task, reason }) => `${task ?? 'run'} ${reason}`);
  }

  get steps() {
    return this.attempts.map(({ task, step }) => `${task} ${step}`);
  }

  work(task: string) {
    return startedTask(this.state, task).work;
  }

  /** Goes on until nothing is left to do. */
  run() {
    for (let [action] = decide(this.state); action !== undefined; [action] = decide(this.state)) {
      if (++this.#count > 10_000) throw new Error('The run does not end.');
      this.now = Math.max(this.now + SECOND, action.notBefore ?? 0);
      this.record(isBookkeeping(action) ? eventsOf(action, this.state) : this.perform(action));
    }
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

  say(...messages: object[]) {
    for (const message of messages) this.record(eventsForReply({ id: `reply${++this.#count}`, message }, this.state));
    return this;
  }

  /** The command that `status` prints for a stop, which is given as in `stops`. */
  commandFor(stop: string) {
    return clearingCommand(needsPerson(this.state)[this.stops.indexOf(stop)], this.state, 'plan.md');
  }

  record(events: object[]) {
    const entries = events.map((event) => stamped(event, () => this.now));
    this.entries.push(...entries);
    this.state = entries.reduce(fold, this.state);
  }

  perform(action): object[] {
    const task = taskOf(action);
    const pin = { commit: `pin${++this.#count}`, tree: `tree${this.#count}` };
    switch (action.kind) {
      case 'attempt':
        return this.#attempt(action, pin);
      case 'gate_base':
        return [{ type: 'base_gated', commands: [], red: this.#next(null, 'base').fails ? ['test'] : [] }];
      case 'gate':
      case 'gate_final':
        return [
          { type: 'gate_started', task },
          { type: 'gate_finished', task, result: this.#gate(task, action.kind) },
        ];
      case 'commit':
        return [{ type: 'committed', task, commits: [this.work(task).replay?.commits.at(-1) ?? pin.commit] }];
      case 'replay': {
        const replay = { commits: [pin.commit], conflicts: [], message: '' };
        return [{ type: 'replayed', task, start: topOfStack(this.state), lane: 0, pin, replay }];
      }
      case 'deliver':
        return [{ type: 'task_delivered', task, isTickedInPlace: false }];
      case 'offer':
        return [{ type: 'work_offered', task, wip: { branch: `${task}-wip`, commit: 'wip' } }];
      case 'collect':
        return [{ type: 'edits_collected', task, pin: null }];
      case 'restack':
        return [{ type: 'restacked', restack: this.#restack() }];
      case 'report':
        return [{ type: 'report_written', version: currentVersion(this.state), path: 'report', isFinal: true }];
      default:
        throw new Error(`This scene cannot ${action.kind}.`);
    }
  }

  #next(task: string | null, step: string): Turn {
    return this.#turns[`${task} ${step}`]?.shift() ?? this.#turns[step]?.shift() ?? {};
  }

  #attempt(action, pin: object) {
    const { id, task, step, role, standsInFor, conversation } = action;
    const { failure, result: given, costUsd = 0 } = this.#next(task, step);
    const isReview = step === 'review';
    const result = completeResult({ ...(isReview ? defaultReviewResult(1) : defaultWorkResult()), ...given });
    const kind = result.status === 'escalated' ? 'escalated' : isReview ? 'reviewed' : 'worked';
    const outcome = failure ? { kind: 'failed', failure } : { kind, result, document: 'review.md' };
    const spend = { costUsd, inputTokens: this.#count, outputTokens: 0 };
    this.attempts.push({ ...action, at: this.now, notes: this.state.notes });
    return [
      { type: 'attempt_started', id, task, step, role, standsInFor, tool: 'claude', log: `log${this.#count}` },
      { type: 'conversation_known', id, task, conversation: conversation ?? `talk${this.#count}` },
      { type: 'attempt_finished', id, task, outcome, pin: isReview ? null : pin, spend },
    ];
  }

  #gate(task: string, kind: string) {
    const { fails = false, findings = [] } = this.#next(task, kind);
    const work = this.work(task);
    const ending = { exitCode: Number(fails), timedOut: false, flaky: false, excused: false };
    const commands = [{ command: 'test', isSetup: false, ...ending, durationMs: 1, output: 'Red.', log: 'test.log' }];
    const passed = !fails && blocking(trackedFindings(work, findings)).length === 0;
    const isFinal = kind === 'gate_final';
    return { tree: work.pin.tree, isFinal, findings, commands, trials: [], unverified: [], unresolved: [], passed };
  }

  #restack() {
    const asked = (kind: string) => this.state.restackRequests.filter((request) => request.kind === kind);
    return {
      base: null,
      merged: [],
      adopted: [],
      dropped: asked('drop').map(({ task }) => task),
      redone: asked('redo'),
    };
  }
}

/** For each reason, the turns that bring task `id` to that stop. Its review limit is two. */
export function turnsThatStop(id: string) {
  const guarded = { findings: [finding(`f${id}`)] };
  return {
    escalated: { [`${id} implement`]: [ASKS] },
    protected_area: { [`${id} gate`]: [guarded, guarded, guarded] },
    gate_failed: { [`${id} gate`]: [{ fails: true }, { fails: true }] },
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
