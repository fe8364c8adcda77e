import { type Action, taskOf } from '../../../src/core/policy/actions.js';
import { eventsOf, isBookkeeping } from '../../../src/core/policy/bookkeeping.js';
import { decide } from '../../../src/core/policy/decide.js';
import { eventsForReply } from '../../../src/core/policy/replies/effects.js';
import { messagesOf } from '../../../src/core/policy/replies/flags.js';
import { stepsAtOnce } from '../../../src/core/policy/schedule.js';
import { branchTaken } from '../../../src/core/policy/stops.js';
import { blocking, trackedFindings } from '../../../src/core/state/finding-status.js';
import { fold, initialState } from '../../../src/core/state/fold.js';
import { isAsCommitted, openStops, startedTask, topOfStack } from '../../../src/core/state/queries.js';
import type { RunState } from '../../../src/core/state/state.js';
import { finalReviewSubject } from '../../../src/core/state/versions.js';
import { seededRandom } from '../../support/random.js';
import { recovering, runStarted } from '../night.js';
import { commandRun, finding, option, reviewFinding, reviewResult, workResult } from '../values.js';

const CAUSES = ['transient', 'no_result', 'usage_limit', 'usage_limit', 'idle', 'lost_conversation', 'auth', 'timeout'];

/** Answers `decide` as the loop and its steps might, with any result in any order, a crash after any event, and a person who says anything. */
export class World {
  state: RunState;
  readonly treeOf = new Map<string, string>();
  readonly #random: () => number;
  readonly #inFlight = new Map<string | null, object[]>();
  mostInFlight = 0;
  #count = 0;

  readonly #mayGoAhead: boolean;

  constructor(seed: number, mayGoAhead = false) {
    this.#mayGoAhead = mayGoAhead;
    this.#random = seededRandom(seed);
    const tasks = Array.from({ length: 5 - this.#pick([0, 0, 2, 4]) }, (_, index) =>
      this.#chance(0.5) || index === 0 ? 'Work' : '+Work',
    );
    const rules = {
      ...(this.#chance(0.6) && recovering({ maxAttempts: this.#pick([3, 10]) })),
      reviewers: this.#pick([['one'], ['one', 'two']]),
      maxReviews: this.#pick([1, 2, 3]),
      maxReworks: this.#pick([0, 1, 2]),
      budgetUsd: this.#pick([null, null, 15]),
      finalReview: this.#chance(0.5),
      hasFinalCommands: this.#chance(0.3),
    };
    this.state = initialState(this.#entry(runStarted({ tasks, rules, mode: this.#mode() })));
  }

  /** Begins what may begin, then lets one of the actions in flight take its next event. False when the run has ended. */
  step() {
    for (let action = this.#next(); action !== undefined; action = this.#next()) {
      const events = this.#chance(0.01) ? [{ type: 'paused', reason: 'Asked.' }] : this.#eventsOf(action);
      if (isBookkeeping(action)) this.#record(events);
      else this.#inFlight.set(taskOf(action), events);
    }
    if (this.#inFlight.size === 0) return false;
    this.mostInFlight = Math.max(this.mostInFlight, this.#inFlight.size);
    const [task, events] = this.#pick([...this.#inFlight]);
    this.#record(events.splice(0, 1));
    if (events.length === 0) this.#inFlight.delete(task);
    if (this.#chance(0.04)) {
      this.#inFlight.clear();
      if (openStops(this.state).length === 0 && this.state.pause === null) this.resume();
    }
    return true;
  }

  /** What `sync`, `redo` and `drop` record. */
  restack() {
    const { stack, queue, tasks, merged } = this.state;
    const some = (ids: string[]) => ids.filter(() => this.#chance(0.2));
    const base = this.#chance(0.4) ? `base${this.#count}` : null;
    const nowMerged = base === null ? [] : some(stack);
    const others = tasks.map(({ plan }) => plan.id).filter((id) => ![...merged, ...nowMerged].includes(id));
    const dropped = some(others);
    const redone = some(others.filter((id) => !dropped.includes(id) && [...stack, ...queue].includes(id))).map(
      (task) => ({ task, note: '' }),
    );
    const adopted = some(stack).map((task) => ({ task, commits: ['theirs'], tip: 'theirs' }));
    this.#record([{ type: 'restacked', restack: { base, merged: nowMerged, dropped, redone, adopted } }]);
  }

  #next() {
    if (this.#inFlight.has(null) || this.#inFlight.size >= stepsAtOnce(this.state.mode)) return undefined;
    return decide(this.state).find(
      (action) => !this.#inFlight.has(taskOf(action)) && (taskOf(action) !== null || this.#inFlight.size === 0),
    );
  }

  #mode() {
    return { jobs: this.#pick([1, 4, 4]), keepGoing: this.#chance(0.3), ahead: this.#mayGoAhead && this.#chance(0.9) };
  }

  resume() {
    this.#record([{ type: 'run_resumed', planPath: 'plan.md', script: null, mode: this.#mode() }]);
    const findings = openStops(this.state).flatMap((stop) => stop.findings.map(({ id }) => id));
    const flags = { approve: this.#chance(0.6), note: null, allow: this.#chance(0.6) ? findings : [], stop: null };
    const saved = this.state.tasks.flatMap(({ plan, work }) => {
      const review = work?.reviews.at(-1);
      if (review?.answers !== null) return [];
      const ticks = review.result.findings.map(() => ({ chosen: [this.#pick([0, 0, 1])], reply: '' }));
      return { kind: 'answer_review', task: plan.id, review: review.number, ticks, problem: null };
    });
    for (const message of messagesOf(flags, saved, null, this.state))
      this.#record(eventsForReply({ id: `reply${++this.#count}`, message }, this.state));
  }

  #eventsOf(action: Action): object[] {
    if (isBookkeeping(action)) return eventsOf(action, this.state);
    if (action.kind === 'report')
      return [{ type: 'report_written', version: this.state.reports.length + 1, path: 'report', isFinal: true }];
    if (action.kind === 'gate_base')
      return [{ type: 'base_gated', commands: [], red: this.#chance(0.1) ? ['test'] : [] }];
    if (action.kind === 'attempt') return this.#attempt(action);
    if (action.kind === 'close_review') {
      return [
        {
          type: 'stack_reviewed',
          review: {
            subject: finalReviewSubject(this.state),
            role: 'one',
            criteria: [],
            result: reviewResult({ findings: this.#chance(0.5) ? [reviewFinding()] : [] }),
          },
        },
      ];
    }
    const { task } = action;
    const { work } = startedTask(this.state, task);
    switch (action.kind) {
      case 'replay': {
        const pin = this.#pin();
        this.treeOf.set(pin.commit, pin.tree);
        const replay = this.#chance(0.2)
          ? { commits: [], conflicts: ['file'] }
          : { commits: [pin.commit], conflicts: [] };
        return [
          {
            type: 'replayed',
            task,
            start: topOfStack(this.state),
            lane: work.lane ?? 9,
            pin,
            replay: { ...replay, message: '' },
          },
        ];
      }
      case 'gate':
      case 'gate_final':
        return [
          { type: 'gate_started', task },
          { type: 'gate_finished', task, result: this.#gate(work, action.kind === 'gate_final') },
        ];
      case 'commit': {
        if (isAsCommitted(work)) return [{ type: 'committed', task, commits: [] }];
        const commit = work.replay?.commits.at(-1) === work.pin.commit ? work.pin.commit : `commit${++this.#count}`;
        this.treeOf.set(commit, work.pin.tree);
        return [{ type: 'committed', task, commits: [commit] }];
      }
      case 'deliver':
        return [
          this.#chance(0.05)
            ? { type: 'stopped', stop: branchTaken(task, task) }
            : { type: 'task_delivered', task, isTickedInPlace: false },
        ];
      case 'offer':
        return [{ type: 'work_offered', task, wip: { branch: `${task}-wip`, commit: 'wip' } }];
      case 'collect':
        return [{ type: 'edits_collected', task, pin: this.#chance(0.3) ? this.#pin() : null }];
    }
  }

  #attempt({ task, step, role }) {
    const spend = { costUsd: 1, inputTokens: 1, outputTokens: 1 };
    return [
      { type: 'attempt_started', task, step, role, standsInFor: null, tool: 'claude', log: `log${++this.#count}` },
      { type: 'conversation_known', task, conversation: `talk${this.#count}` },
      {
        type: 'attempt_finished',
        task,
        outcome: this.#outcome(step),
        pin: /review|replan/.test(step) ? null : this.#pin(),
        spend,
      },
    ];
  }

  #outcome(step: string) {
    if (this.#chance(0.25)) return { kind: 'failed', failure: { cause: this.#pick(CAUSES), message: '' } };
    if (this.#chance(0.04)) return { kind: 'escalated', result: workResult() };
    if (step === 'replan') {
      const split = this.#pick([[], ['One', 'Two']]).map((title) => ({ title, details: [] }));
      const independent = this.state.tasks.map(({ plan }) => plan.id).filter(() => this.#chance(0.5));
      return { kind: 'replanned', result: workResult({ split, independent }) };
    }
    const justifications = this.#chance(0.5) ? [{ finding: 'f1', reason: 'Needed.' }] : [];
    if (!step.endsWith('review')) return { kind: 'worked', result: workResult({ justifications }) };
    const verdict = this.#pick(['approve', 'approve', 'comment', 'request_changes']);
    const options = () => [option('Mend', { recommended: this.#chance(0.8) }), option('Leave', { defers: true })];
    const findings = verdict === 'approve' ? [] : [reviewFinding({ options: options() })];
    const rulings = this.#chance(0.6) ? [{ finding: 'f1', accepted: this.#chance(0.7), reason: '' }] : [];
    const result = reviewResult({ verdict, findings, rulings });
    return { kind: 'reviewed', result, document: 'review' };
  }

  #gate(work, isFinal: boolean) {
    const found = finding(
      'f1',
      this.#pick(['suppression', 'size']),
      this.#pick(['stop', 'review', 'review', 'report']),
    );
    const findings = !isFinal && this.#chance(0.25) ? [found] : [];
    const exitCode = this.#chance(0.25) ? 1 : 0;
    const passed = exitCode === 0 && blocking(trackedFindings(work, findings)).length === 0;
    const commands = [commandRun({ exitCode })];
    return { tree: work.pin.tree, isFinal, findings, commands, trials: [], unverified: [], unresolved: [], passed };
  }

  #pin() {
    return { commit: `pin${++this.#count}`, tree: `tree${this.#count}` };
  }

  #record(events: object[]) {
    for (const event of events) this.state = fold(this.state, this.#entry(event));
  }

  #entry(event: object) {
    return { at: new Date(++this.#count * 1000).toISOString(), ...event };
  }

  #chance(odds: number) {
    return this.#random() < odds;
  }

  #pick<T>(choices: T[]) {
    return choices[Math.floor(this.#random() * choices.length)];
  }
}
