import { completeResult, defaultReviewResult, defaultWorkResult } from '../../src/agents/results.js';
import type { Action } from '../../src/engine/actions.js';
import { resumeEvents } from '../../src/engine/resume.js';
import { branchTaken, reviewQuestion } from '../../src/engine/stops.js';
import { blocking, casesOf } from '../../src/gate/standing.js';
import { parsePlan } from '../../src/plan/parse.js';
import { entrySchema, JOURNAL_FORMAT } from '../../src/state/events.js';
import { fold, initialState } from '../../src/state/fold.js';
import { openStops, startedTask, topOfStack } from '../../src/state/queries.js';
import type { RunState } from '../../src/state/state.js';
import { seededRandom } from '../support/random.js';

const CAUSES = ['transient', 'no_result', 'usage_limit', 'usage_limit', 'idle', 'lost_conversation', 'auth', 'timeout'];

/** Answers `decide` as the steps might, with any result, a crash after any event, and a person who says anything. */
export class World {
  state: RunState;
  readonly treeOf = new Map<string, string>();
  readonly #random: () => number;
  #count = 0;

  constructor(seed: number) {
    this.#random = seededRandom(seed);
    const planText = `## Tasks\n${['1-1', '1-2', '1-3']
      .slice(this.#pick([0, 1, 2]))
      .map((id) => `- [ ] **${id}**: Work\n`)
      .join('')}`;
    const rules = {
      reviewers: this.#pick([['one'], ['one', 'two']]),
      maxReviews: this.#pick([1, 2, 3]),
      maxReworks: this.#pick([0, 1, 2]),
      retryDelay: 1000,
      resetMargin: 0,
      budgetUsd: this.#pick([null, null, 8]),
      caps: { five_hour: 90, weekly: 80 },
      finalReview: false,
      hasFinalCommands: this.#chance(0.3),
    };
    const texts = { planText, configText: '', configPath: 'config', prompts: {}, documents: [], ticks: 'in_place' };
    const run = { name: 'plan', project: 'shop', planPath: 'plan.md', script: null };
    const base = { branch: 'plan-base', commit: 'base', source: 'main' };
    const inputs = { ...parsePlan(planText, 'plan.md'), ...texts, rules };
    this.state = initialState(this.#entry({ type: 'run_started', format: JOURNAL_FORMAT, ...run, base, inputs }));
  }

  perform(action: Action) {
    const events = this.#chance(0.02) ? [{ type: 'paused', reason: 'Asked.' }] : this.#eventsOf(action);
    const crashes = this.#chance(0.15);
    this.#record(events.slice(0, crashes ? Math.floor(this.#random() * (events.length + 1)) : undefined));
    if (crashes && openStops(this.state).length === 0 && this.state.pause === null) this.resume();
  }

  resume() {
    this.#record([{ type: 'run_resumed', planPath: 'plan.md', script: null }]);
    const findings = openStops(this.state).flatMap((stop) => stop.findings.map(({ id }) => id));
    const reply = { approve: this.#chance(0.6), note: null, allow: this.#chance(0.6) ? findings : [] };
    this.#record(resumeEvents(this.state, this.state.inputs, [], reply));
  }

  #eventsOf(action: Action): object[] {
    if (action.kind === 'stop') return [{ type: 'stopped', stop: action.stop }];
    if (action.kind === 'report')
      return [{ type: 'report_written', version: this.state.reports.length + 1, path: 'report', isFinal: true }];
    if (action.kind === 'gate_base')
      return [{ type: 'base_gated', commands: [], red: this.#chance(0.1) ? ['test'] : [] }];
    const { task } = action;
    if (action.kind === 'start') return [{ type: 'task_started', task, branch: task, start: topOfStack(this.state) }];
    const { work } = startedTask(this.state, task);
    switch (action.kind) {
      case 'attempt':
        return this.#attempt(action);
      case 'gate':
      case 'gate_final':
        return [
          { type: 'gate_started', task },
          { type: 'gate_finished', task, result: this.#gate(work, action.kind === 'gate_final') },
        ];
      case 'commit':
        this.treeOf.set(`commit${this.#count}`, work.pin.tree);
        return [{ type: 'committed', task, commit: `commit${this.#count}`, files: [] }];
      case 'answer': {
        const review = work.reviews.at(-1);
        const answers = review.result.findings.map(() => ({
          chosen: [this.#pick([0, 0, 1])],
          reply: '',
          byPerson: false,
        }));
        if (this.#chance(0.1)) return [{ type: 'stopped', stop: reviewQuestion(task, review, []) }];
        return [{ type: 'review_answered', task, answers }];
      }
      case 'finish':
        return [{ type: 'task_finished', task }];
      case 'deliver':
        return [
          this.#chance(0.05) ? { type: 'stopped', stop: branchTaken(task, task) } : { type: 'task_delivered', task },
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
      { type: 'attempt_started', task, step, role, standsInFor: null, tool: 'claude', log: `log${this.#count}` },
      { type: 'conversation_known', task, conversation: `talk${this.#count}` },
      {
        type: 'attempt_finished',
        task,
        outcome: this.#outcome(step),
        pin: step === 'review' ? null : this.#pin(),
        spend,
      },
    ];
  }

  #outcome(step: string) {
    if (this.#chance(0.25)) return { kind: 'failed', failure: { cause: this.#pick(CAUSES), message: '' } };
    if (this.#chance(0.04)) return { kind: 'escalated', result: defaultWorkResult() };
    const justifications = this.#chance(0.5) ? [{ finding: 'f1', reason: 'Needed.' }] : [];
    if (step !== 'review') return { kind: 'worked', result: { ...defaultWorkResult(), justifications } };
    const verdict = this.#pick(['approve', 'approve', 'comment', 'request_changes']);
    const findings = verdict === 'approve' ? [] : [{ options: [{ text: 'Mend' }, { text: 'Leave', defers: true }] }];
    const rulings = this.#chance(0.6) ? [{ finding: 'f1', accepted: this.#chance(0.7) }] : [];
    const result = completeResult({ ...defaultReviewResult(1), verdict, findings, rulings });
    return { kind: 'reviewed', result, document: 'review' };
  }

  #gate(work, isFinal: boolean) {
    const unplaced = { path: null, line: null, message: '', evidence: [], justification: null, area: null };
    const finding = {
      id: 'f1',
      check: 'suppression',
      weight: this.#pick(['stop', 'review', 'review', 'report']),
      ...unplaced,
    };
    const findings = !isFinal && this.#chance(0.25) ? [finding] : [];
    const exitCode = this.#chance(0.25) ? 1 : 0;
    const ending = { exitCode, timedOut: false, flaky: false, excused: false, durationMs: 1, output: '', log: '' };
    const passed = exitCode === 0 && blocking(casesOf(work, findings)).length === 0;
    const commands = [{ command: 'test', isSetup: false, ...ending }];
    return { tree: work.pin.tree, isFinal, findings, commands, trials: [], unverified: [], passed };
  }

  #pin() {
    return { commit: `pin${this.#count}`, tree: `tree${this.#count}` };
  }

  #record(events: object[]) {
    for (const event of events) this.state = fold(this.state, this.#entry(event));
  }

  #entry(event: object) {
    return entrySchema.parse({ at: new Date(++this.#count * 1000).toISOString(), ...event });
  }

  #chance(odds: number) {
    return this.#random() < odds;
  }

  #pick<T>(choices: T[]) {
    return choices[Math.floor(this.#random() * choices.length)];
  }
}
