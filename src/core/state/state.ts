import type { QuotaReading, Spend } from '../format/attempts.js';
import type { RunStarted } from '../format/events.js';
import type { GateFinding } from '../format/findings.js';
import type {
  AgentStep,
  Amendment,
  Answer,
  AttemptOutcome,
  CommandRun,
  FeedbackPhase,
  GateResult,
  HandEdit,
  Inputs,
  Mode,
  Part,
  Pin,
  Point,
  Replay,
  ReportVerdict,
  RequestedChange,
  RungName,
  StackReview,
  Stop,
  Ticks,
  Wait,
} from '../format/records.js';
import type { Message } from '../format/replies.js';
import type { ReviewFinding, ReviewResult } from '../format/results.js';
import type { PlanTask } from '../format/tasks.js';

/** All that is known about one plan's run: the fold of its journal. Times are RFC 3339. */
export interface RunState {
  name: string;
  project: string;
  /** Relative to the repository, as all paths here are. */
  planPath: string;
  script: string | null;
  /** `planPath` is where the plan was at the first run, and so where the base holds it if it does. */
  base: RunStarted['base'] & { planPath: string; tips: string[] };
  mode: Mode;
  inputs: Inputs;
  /** Null until the base has been gated as it and the config now stand. */
  baseGate: BaseGate | null;
  /** In the plan's order. */
  tasks: TaskState[];
  /** The ids of finished tasks, from the bottom of the stack up. */
  stack: string[];
  /** Those taken off the stack, in the order in which they go back. */
  queue: string[];
  /** Those that the base now holds. */
  merged: string[];
  /** What the person has asked to take off the stack, until that is done. */
  restackRequests: RequestedChange[];
  /** The person's replies that have been taken or refused. */
  replies: ReplyRecord[];
  /** The evidence of the stop whose edits the person has said yes to, until the files have been compared with it. */
  confirmedEdits: string[] | null;
  stops: StopRecord[];
  /** What `--keep-going` went past. Each still needs the person's yes. */
  carried: StopRecord[];
  /** The agents' steps about the whole plan. */
  own: AttemptHistory;
  /** From the person, for the task's next agent. A null task means whichever agent is next. */
  notes: { task: string | null; text: string }[];
  /** Why the last run ended at a step boundary. Null again once it is resumed. */
  pause: string | null;
  waits: WaitRecord[];
  /** By role, while its latest attempts have all met passing failures. */
  outages: Record<string, Outage>;
  quota: QuotaRecord[];
  /** What had been spent when the person last renewed the budget. */
  budgetFromUsd: number;
  refusedHosts: RefusedHost[];
  stackReview: StackReview | null;
  /** What the OpenSpec CLI said of the change, before the work and on archiving it. Null until it is asked. */
  spec: {
    tips: string[];
    problems: string[] | null;
    archive: { on: string; branch: Point | null; problems: string[] } | null;
  };
  reports: ReportRecord[];
  verdicts: (ReportVerdict & { at: string })[];
  phases: (FeedbackPhase & { isWritten: boolean; needsApproval: boolean })[];
  startedAt: string;
  /** When the latest `pilot run` began. */
  resumedAt: string;
  updatedAt: string;
}

/** Where the run stands, in the words of `pilot status --json`. */
export type Phase = 'running' | 'waiting' | 'interrupted' | 'paused' | 'stopped' | 'awaiting_check' | 'verified';

export interface BaseGate {
  commands: CommandRun[];
  /** The commands that did not pass on the base, and have not passed since. */
  red: string[];
  /** The person chose to go on in spite of them. */
  approved: boolean;
}

export interface TaskState {
  plan: PlanTask;
  /** Null until pilot starts the task, and so for one that the person ticked. */
  work: TaskWork | null;
  /** The task under whose branch, gate and review this one was done. That one's `plan` covers both. */
  joinedTo: string | null;
  /** Null for a task of the plan. */
  origin: Origin | null;
  /** The tasks that have taken its place. It is joined to the last, which answers for all of it. */
  parts: Part[];
  /** What was done before each `redo`. */
  earlier: TaskWork[];
  /** What the person wrote with the last of them. */
  redoNote: string;
  /** Every commit that pilot has put on its branch in the person's repository, or adopted there, oldest first. */
  tips: string[];
  /** `unplanned` left the plan after pilot had started it, and comes back if the plan takes it back. */
  dropped: false | 'unplanned' | 'by_command' | 'given_up';
  /** It is open whatever its box says, since it was taken off the stack. */
  isReopened: boolean;
}

/** Why pilot made a task that the plan does not have. */
export type Origin =
  | { kind: 'part'; of: string }
  /** `subject` names the final review. `givenUp` says why the findings were left to the person after all. */
  | { kind: 'mend'; subject: string; findings: ReviewFinding[]; givenUp: string | null };

/** Times are milliseconds since the epoch. */
export interface Outage {
  since: number;
  /** What the vendor's last Retry-After asks for, or 0. */
  retryAt: number;
}

/** The last thing that a task achieved. `decide` reads the next step from it. */
export type Milestone =
  | 'started'
  | 'tree_taken'
  | 'gate_failed'
  | 'gate_passed'
  | 'committed'
  | 'reviewed'
  | 'answered'
  | 'finished'
  | 'delivered'
  | 'lifted';

export interface AttemptHistory {
  /** Counts what has been achieved. Attempts at the same step share a round, and with it their files. */
  round: number;
  attempts: Attempt[];
  /** How many attempts and reviews there were when the person last cleared a stop. Limits count from here. */
  countFrom: { attempts: number; reviews: number };
}

export interface TaskWork extends AttemptHistory {
  branch: string;
  /** Whose sandboxes it uses. Null once it is finished, until it is replayed. */
  lane: number | null;
  start: Point;
  milestone: Milestone;
  /** The newest tree, gated or not. */
  pin: Pin | null;
  /**
   * What a fresh try goes back to: the newest tree that has passed, been replayed or come from the person, or null for the
   * start.
   */
  fallBackTo: Mark & { pin: Pin | null };
  rungs: Rung[];
  /** When the person last acted on the task. The ladder and its limit count from here. */
  ladderFrom: Mark;
  /** The stuck tasks that it did not wait for, on the designer's judgement. */
  aheadOf: string[];
  /** Set when it was started on a task that was still under review. */
  headStart: HeadStart | null;
  /** The person's notes that an agent has had, which a new conversation must get again. */
  notes: string[];
  /** One per passed gate that changed something. */
  commits: string[];
  /** What the last commit changed, for an exam that takes it back. */
  beforeCommit: Partial<TaskWork> | null;
  /** Set from a replay until its gate has passed. */
  replay: Replay | null;
  /** The tree in which that replay left its conflicts, until the person has had their say on them. */
  conflicted: string | null;
  /** The stack has changed below it while it was unfinished. */
  isBehind: boolean;
  /** It has been replayed on the top of the stack, so no other task may finish before it. */
  isJoining: boolean;
  /** The person's commits, which the next replay takes along. */
  adopted: string[];
  amendments: AmendmentRecord[];
  /** An agent has changed it in a replay or an amendment. */
  needsReview: boolean;
  gates: Gate[];
  reviews: Review[];
  waived: GateFinding[];
  /** The branches that showed the unfinished tree to the person, each as pilot left it. */
  wips: Point[];
  /** Set while the person may be editing: from a stop until their edits are collected. */
  withPerson: { wip: Point | null; shells: string[] } | null;
  /** `attempts` is how many there had been. `isMend` says that the task had stopped, unfinished. */
  handEdits: (HandEdit & { attempts: number; isMend: boolean })[];
  /** The person ended the reviews while a reviewer still asked for changes. */
  unapproved: boolean;
  isTickedInPlace: boolean;
  startedAt: string;
  finishedAt: string | null;
}

export interface HeadStart {
  /** The task that it builds on, and how often that had been redone. */
  on: string;
  redos: number;
  /**
   * `open` until that task finishes. It is then `kept` if the review has changed nothing, and otherwise `behind` until it is
   * `replayed`. Work that cannot be carried over is `lost`.
   */
  status: 'open' | 'kept' | 'behind' | 'replayed' | 'lost';
  /** How many of its first attempts and gates were in vain. */
  wasted: { attempts: number; gates: number };
}

export interface AmendmentRecord extends Omit<Amendment, 'task'> {
  /** How many attempts there had been when it was asked for. */
  attempts: number;
  /** Null until its work has passed the gate. */
  outcome: { hasChanged: boolean; said: string } | null;
}

/** A moment in a task's work, by how many of each there had been. */
export interface Mark {
  attempts: number;
  rungs: number;
}

export interface Rung {
  name: RungName;
  role: string;
  /** How many attempts and gates there had been. */
  attempts: number;
  gates: number;
  isSkipped: boolean;
  at: string;
}

export interface Attempt {
  id: string;
  step: AgentStep;
  role: string;
  standsInFor: string | null;
  tool: string;
  round: number;
  lane: number;
  log: string;
  conversation: string | null;
  /** Null while it runs, and for ever if pilot was killed meanwhile. */
  outcome: AttemptOutcome | null;
  /** The CLI's totals for the conversation, earlier attempts in it included. */
  spend: Spend | null;
  toolCalls: number;
  /** Its files were given up, and with them all that it said. */
  isDiscarded: boolean;
  startedAt: string;
  endedAt: string | null;
}

export interface Gate {
  lane: number;
  result: GateResult | null;
  startedAt: string;
  endedAt: string | null;
}

export interface Review {
  number: number;
  role: string;
  /** The commit that was reviewed. */
  commit: string;
  result: ReviewResult;
  document: string;
  /** What the person's file said when it was last read, and what kept it from being read. */
  ticks: Ticks[];
  problem: string | null;
  /** One per finding, once all have one. */
  answers: Answer[] | null;
  /** Set when the chosen changes were not made: the agent `declined` them, or they could not pass and were `given_up`. */
  unmade: { why: 'declined' | 'given_up'; reason: string } | null;
}

export interface StopRecord extends Stop {
  at: string;
  clearedAt: string | null;
}

export interface ReplyRecord {
  id: string;
  /** Null for a taken one that the page does not list. */
  message: Message | null;
  /** Why it was not taken. */
  refusal: string | null;
  at: string;
}

/** `until` is brought forward when the wait was cut short. */
export interface WaitRecord extends Wait {
  /** A task's waits for the same step, in the same run, share it. */
  step: string;
  at: string;
}

export interface QuotaRecord extends QuotaReading {
  account: string;
  at: string;
}

export interface RefusedHost {
  role: string;
  /** With its port. */
  host: string;
  reason: string;
}

export interface ReportRecord {
  version: number;
  path: string;
  /** Otherwise it was written at a stop, and the next one takes its place. */
  isFinal: boolean;
  /** The finished tasks, and a name for their work. */
  stack: string[];
  subject: string;
  at: string;
}
