import { z } from 'zod';
import type { PlanTask } from '../core/format/tasks.js';
import { afterReviews, reviewerFor } from '../core/policy/review-rotation.js';
import type { Plan } from '../plan/plan.js';
import { VERDICTS } from '../store/reviews/document.js';
import { WORDS } from '../store/reviews/words.js';
import { messageOf } from '../support/errors.js';
import { withPlainLineEnds } from '../support/text.js';
import { checkoutProblems, commitProblems, folderOf, prepareBranch } from './branches.js';
import { makeOwnFolder, type Project, REVIEWS_DIR, taskIn } from './project.js';
import {
  answerReview,
  invalidFindings,
  newestReview,
  pendingFindings,
  preAnsweredFindings,
  type ReviewFile,
  readReview,
  reviewPath,
} from './reviews.js';
import {
  type Ask,
  type CheckItem,
  checkItemSchema,
  type FlowState,
  type FlowTurn,
  MAX_REVIEWS,
  REVIEWERS,
  recordOf,
  type TaskRecord,
  withRecord,
  withTurn,
} from './state.js';

interface Deps {
  project: Project;
  plan: Plan;
  state: FlowState;
  now: string;
}

/** The state after a step, or every reason why the step is not over. */
export type Judgement = { state: FlowState } | { reasons: string[] };

/** The first turn of a task: to implement it on its branch, or to ask. */
export async function startTask(task: PlanTask, deps: Deps): Promise<FlowState> {
  const { project, state, now } = deps;
  const turn = { task: task.id, role: 'implementer', since: now };
  const ask = (question: Ask): FlowState => withTurn(state, { ...turn, step: 'ask', ask: question });
  const dir = folderOf(task, project);
  if (dir === null) {
    const details = task.forPerson ? [] : [`Its prefix [${task.platform}] names no folder for an agent to work in.`];
    return ask({ kind: 'human_task', reason: `Task ${task.id} is for a person.`, details });
  }
  const prepared = await prepareBranch(task.id, dir, state, project);
  if ('record' in prepared) return withTurn(withRecord(state, prepared.record), { ...turn, step: 'implement' });
  return ask({
    kind: 'branch',
    reason: `The branch of task ${task.id} could not be prepared.`,
    details: prepared.obstacles,
  });
}

/** Looks at git, the plan and the review document, never at what the agent says. */
export function judge(turn: FlowTurn, input: string, deps: Deps): Promise<Judgement> {
  if (turn.step === 'implement') return judgeImplement(turn, input, deps);
  if (turn.step === 'review') return judgeReview(turn, deps);
  if (turn.step === 'fix') return judgeFix(turn, deps);
  return turn.ask?.kind.startsWith('review') ? judgeAnswers(turn, deps) : judgeStart(turn, deps);
}

async function judgeImplement({ task }: FlowTurn, input: string, deps: Deps): Promise<Judgement> {
  const record = recordOf(deps.state, task);
  const { items, problems } = readCheckItems(input);
  const reasons = [
    ...(await checkoutProblems(record, deps.project)),
    ...(await commitProblems(record)),
    ...(taskIn(deps.plan, task).done ? [] : [notTicked(task, deps)]),
    ...problems,
  ];
  if (reasons.length > 0) return { reasons };
  // A task that is done again adds to its items: an item's id is its position, and the old ones have answers.
  return reviewOrFinish({ ...record, verification: [...record.verification, ...items] }, deps);
}

async function judgeReview(turn: FlowTurn, deps: Deps): Promise<Judgement> {
  const { project, plan, now } = deps;
  const before = turn.review_before ?? 0;
  const record = recordOf(deps.state, turn.task);
  const newest = await newestReview(record, project);
  if (newest === null || newest.number <= before) {
    return { reasons: [`There is no new review document. Write ${reviewPath(record, before + 1)}.`] };
  }
  const file = await readReview(newest.path, project);
  const words = WORDS[plan.language];
  const noVerdict = `${file.path} needs exactly one line "**${words.verdict}**: X" under "## ${words.overall}", where X is Approve, Request Changes or Comment.`;
  const reasons = [
    ...(file.verdict === null ? [noVerdict] : []),
    ...invalidFindings(file),
    ...preAnsweredFindings(file),
  ];
  if (file.verdict === null || reasons.length > 0) return { reasons };

  const review = {
    number: record.reviews.length + 1,
    role: turn.role,
    doc: file.path,
    verdict: VERDICTS[file.verdict],
    at: now,
  };
  const reviewed = { ...record, reviews: [...record.reviews, review] };
  if (afterReviews(file.verdict, review.number, MAX_REVIEWS) !== 'limit') return actOn(file, reviewed, turn, deps);
  const reason = `Review ${review.number} still requests changes, and it is the last.`;
  return handOver(
    reviewed,
    { step: 'ask', role: turn.role, ask: { kind: 'review_limit', reason, details: [file.path] } },
    deps,
  );
}

async function judgeAnswers(turn: FlowTurn, deps: Deps): Promise<Judgement> {
  const record = recordOf(deps.state, turn.task);
  const file = await readReview(record.reviews.at(-1)?.doc ?? reviewPath(record, 1), deps.project);
  const reasons = [...invalidFindings(file), ...(turn.ask?.kind === 'review' ? pendingFindings(file) : [])];
  return reasons.length > 0 ? { reasons } : actOn(file, record, turn, deps);
}

async function judgeFix({ task }: FlowTurn, deps: Deps): Promise<Judgement> {
  const record = recordOf(deps.state, task);
  const reasons = await checkoutProblems(record, deps.project);
  return reasons.length > 0 ? { reasons } : reviewOrFinish(record, deps);
}

/** The person may also answer by changing the plan: by dropping the task, or by giving it to someone else. */
async function judgeStart({ task: id, ask }: FlowTurn, deps: Deps): Promise<Judgement> {
  const task = deps.plan.tasks.find((each) => each.id === id);
  if (task === undefined || task.done) return { state: withTurn(deps.state, null) };
  const state = await startTask(task, deps);
  if (state.ask === undefined || state.ask.kind !== ask?.kind) return { state };
  return { reasons: ask.kind === 'branch' ? state.ask.details : [notTicked(id, deps)] };
}

async function actOn(file: ReviewFile, record: TaskRecord, { role }: FlowTurn, deps: Deps): Promise<Judgement> {
  const details = pendingFindings(file);
  if (details.length > 0) {
    const ask: Ask = { kind: 'review', reason: 'The review has findings that a person must decide.', details };
    return handOver(record, { step: 'ask', role, ask }, deps);
  }
  const { deferred, needsFix } = await answerReview(file, deps.project);
  const once = new Map([...record.deferred, ...deferred].map((each) => [JSON.stringify(each), each]));
  const answered = { ...record, deferred: [...once.values()] };
  return needsFix ? handOver(answered, { step: 'fix', role }, deps) : reviewOrFinish(answered, deps);
}

async function reviewOrFinish(record: TaskRecord, deps: Deps): Promise<Judgement> {
  const { reviews } = record;
  const written = reviews.at(-1)?.verdict;
  const verdict = written === undefined ? undefined : /^request/i.test(written) ? 'request_changes' : 'approve';
  if (afterReviews(verdict, reviews.length, MAX_REVIEWS) !== 'review') return handOver(record, null, deps);
  await makeOwnFolder(deps.project, REVIEWS_DIR);
  const review_before = (await newestReview(record, deps.project))?.number ?? 0;
  return handOver(record, { step: 'review', role: reviewerFor(REVIEWERS, reviews.length + 1), review_before }, deps);
}

function handOver(record: TaskRecord, next: Omit<FlowTurn, 'task' | 'since'> | null, { state, now }: Deps): Judgement {
  return { state: withTurn(withRecord(state, record), next && { task: record.id, ...next, since: now }) };
}

function readCheckItems(input: string): { items: CheckItem[]; problems: string[] } {
  const cure = 'Pipe a JSON array of check items to done, or [] when there is nothing to try by hand.';
  if (input.trim() === '') return { items: [], problems: [`Nothing came on stdin. ${cure}`] };
  try {
    const { data = [], error } = z.array(checkItemSchema).safeParse(JSON.parse(withPlainLineEnds(input)));
    const problems = (error?.issues ?? []).map(({ path: [index, field], message }) =>
      typeof index === 'number'
        ? `Check item ${index + 1}${field === undefined ? '' : `, ${String(field)}`}: ${message}.`
        : `stdin is not an array. ${cure}`,
    );
    return { items: data, problems };
  } catch (error) {
    return { items: [], problems: [`stdin is not JSON (${messageOf(error)}). ${cure}`] };
  }
}

function notTicked(task: string, { project }: Deps): string {
  return `Task ${task} is not ticked in ${project.planPath}. Tick it once it is done.`;
}
