import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Mustache from 'mustache';
import { WORDS } from '../store/reviews/words.js';
import { shippedPath } from '../support/shipped.js';
import { fenced, oneLine, plain, shellWord } from '../support/text.js';
import { DOCUMENTS_DIR, type Project, readPlan, taskIn } from './project.js';
import { reportPath } from './report/build.js';
import { reviewPath } from './reviews.js';
import { type FlowState, type FlowTurn, findRecord, turnOf } from './state.js';

export interface Reader {
  project: Project;
  role: string;
  /** How the reader calls this program: `pilot flow` or `korylusflow`. */
  program: string;
  /** The reader's `-timeout`, which each command that it is given carries on. */
  timeoutMs: number;
}

const PARTS = ['task', 'closing'];
const EARLIER = {
  en: { earlierHeading: 'Earlier findings', proposal: 'Reconsider:' },
  ja: { earlierHeading: '過去レビューの修正検証', proposal: '再検討提案:' },
};

/** What `wait` prints. The state is null when its time ran out. */
export async function instructionFor(state: FlowState | null, reader: Reader): Promise<string> {
  if (state === null) return render('wait', {}, {}, reader);
  const turn = turnOf(state);
  if (turn !== null) return turnInstruction(turn, state, reader);
  const latest = state.reports.at(-1);
  return render('finish', {}, { report: latest && reportPath(reader.project, latest.version) }, reader);
}

/** A command that works from any folder. */
export function commandLine(command: 'wait' | 'done', { project, role, program, timeoutMs }: Reader): string {
  const plan = shellWord(project.planPath.replace(/^-/, './-'));
  const timeout = timeoutMs === 0 ? '' : ` -timeout=${Math.ceil(timeoutMs / 1000)}s`;
  return `cd ${shellWord(project.root)} && ${program} ${command} ${plan} -role=${role}${timeout}`;
}

async function turnInstruction(turn: FlowTurn, state: FlowState, reader: Reader): Promise<string> {
  const { step, ask } = turn;
  const { root } = reader.project;
  const plan = await readPlan(reader.project);
  const hasBranch = ask === undefined || ask.kind.startsWith('review');
  const task = hasBranch ? taskIn(plan, turn.task) : plan.tasks.find(({ id }) => id === turn.task);
  const record = hasBranch ? findRecord(state, turn.task) : undefined;
  const reviews = record?.reviews ?? [];
  const coming = record && { number: reviews.length + 1, doc: reviewPath(record, (turn.review_before ?? 0) + 1) };
  const review = step === 'review' ? coming : reviews.at(-1);
  const { repo, dir, branch, base } = record ?? {};
  const header = {
    task: `${turn.task} ${task?.title ?? ''}`,
    repo,
    dir,
    branch,
    base,
    review: review && `${review.number}回目`,
    review_doc: review?.doc,
  };
  const view = {
    id: turn.task,
    taskText: task && fenced(task.text, 'markdown'),
    git: repo && `git -C ${shellWord(repo)}`,
    reviewFile: review && join(root, review.doc),
    earlierReviews: reviews.map(({ doc }) => join(root, doc)).join(', '),
    verify: task?.verify ?? [],
    words: { ...WORDS[plan.language], ...EARLIER[plan.language] },
    ...(ask && {
      reason: oneLine(ask.reason),
      details: ask.details.map((each) => oneLine(each)),
      kind: { [ask.kind]: true },
    }),
  };
  return render(step, header, view, reader);
}

function render(action: string, fields: Record<string, string | undefined>, view: object, reader: Reader): string {
  const { project, role } = reader;
  const header = Object.entries({ action, role, plan: project.planPath, ...fields }).flatMap(([key, value]) =>
    value ? `${key}: ${plain(value).replaceAll('\n', ' ').trim()}` : [],
  );
  const common = {
    planFile: join(project.root, project.planPath),
    documents: DOCUMENTS_DIR,
    done: commandLine('done', reader),
    wait: commandLine('wait', reader),
  };
  const parts = Object.fromEntries(PARTS.map((part) => [part, template(part)]));
  const body = Mustache.render(template(action), { ...fields, ...common, ...view }, parts, { escape: String });
  return plain(`${header.join('\n')}\n\n${body.trimEnd()}`);
}

function template(name: string): string {
  return readFileSync(shippedPath(`config/flow/${name}.md`), 'utf8');
}
