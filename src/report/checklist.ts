import type { ReportVerdict } from '../core/format/records.js';
import type { Screenshot } from '../core/format/results.js';
import { finalFindings } from '../core/state/final-review.js';
import { placeOf } from '../core/state/finding-status.js';
import { finishedTasks, lastOwnGate, type StartedTask, workResults } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import type { Verification } from '../store/page-answers.js';
import { digest } from '../support/digest.js';
import { groupBy } from '../support/group.js';
import type { ReportConfig } from './view.js';

export interface ChecklistItem {
  id: string;
  number: number;
  tasks: string[];
  kind: 'screen' | 'process' | 'protected';
  title: string;
  target: string;
  steps: string[];
  expected: string;
  images?: Screenshot[] | undefined;
  /** Changes when the work behind the item does. */
  subject: string;
  /** The person has said OK to it as it is. */
  confirmed: boolean;
  previous: Pick<ReportVerdict['items'][number], 'number' | 'status' | 'comment'> | null;
  /** The tasks that were made to answer it. */
  feedback: string[];
}

type Draft = Omit<ChecklistItem, 'number' | 'confirmed' | 'previous' | 'feedback'>;

/** What was NG comes first, and what is confirmed last. */
export function checklistOf(state: RunState, config: ReportConfig, version: number): ChecklistItem[] {
  const stack = finishedTasks(state);
  const verdict = state.verdicts.findLast((each) => each.version < version);
  const earlier = new Map(verdict?.items.map((item) => [item.id, item]));
  const phase = state.phases.find((each) => each.version === verdict?.version);
  const items = [...finalItems(state), ...stack.flatMap(taskItems), ...areaItems(stack, config)].map((draft) => {
    const before = earlier.get(draft.id);
    const previous =
      before?.title === draft.title ? { number: before.number, status: before.status, comment: before.comment } : null;
    const feedback = phase?.tasks.flatMap(({ items }, index) =>
      previous !== null && items.includes(previous.number) ? `fb${phase.round}-${index + 1}` : [],
    );
    const confirmed = previous?.status === 'ok' && before?.subject === draft.subject;
    return { ...draft, confirmed, previous, feedback: feedback ?? [] };
  });
  const rank = ({ previous, confirmed }: (typeof items)[number]): number =>
    previous?.status === 'ng' ? 0 : confirmed ? 2 : 1;
  return items.sort((a, b) => rank(a) - rank(b)).map((item, index) => ({ ...item, number: index + 1 }));
}

export function unanswered(items: readonly ChecklistItem[], answers: Verification | null): ChecklistItem[] {
  return items.filter(({ id, confirmed }) => !confirmed && !answers?.items[id]?.status);
}

/** An NG sends the finding back as work. */
function finalItems(state: RunState): Draft[] {
  return finalFindings(state).map((finding) => ({
    id: `final/${digest(finding.title, 6)}`,
    tasks: [],
    kind: 'process',
    title: `The final review: ${finding.title}`,
    target: placeOf(finding),
    steps: [finding.detail].filter(Boolean),
    expected: 'You can live with it. Mark it NG to have it mended.',
    subject: finding.title,
  }));
}

/** A later step's item replaces an earlier one of the same title. */
function taskItems({ plan, work }: StartedTask): Draft[] {
  const left = { kind: 'process', target: '', expected: 'The agent left this for you to do.' } as const;
  const given = workResults(work).flatMap(({ verification_items, left_for_person }) => [
    ...verification_items,
    ...left_for_person.map((title) => ({ ...left, title, steps: [] })),
  ]);
  // A reviewer's own items are no part of the checklist, but what it saw in its browser is.
  const seen = work.attempts
    .flatMap(({ outcome, isDiscarded }) =>
      outcome?.kind === 'reviewed' && !isDiscarded ? outcome.result.verification_items : [],
    )
    .filter(({ images }) => images !== undefined);
  return [...new Map([...given, ...seen].map((item) => [item.title, item])).values()].map((item, index) => ({
    ...item,
    id: `task/${plan.id}/${index + 1}`,
    tasks: [plan.id],
    subject: digest([item, work.startedAt]),
  }));
}

/** One item for each protected area that the gate saw changed, or that an agent said it changed. */
function areaItems(stack: readonly StartedTask[], config: ReportConfig): Draft[] {
  const touches = stack.flatMap(({ plan, work }) => {
    const found =
      lastOwnGate(work)?.findings.flatMap(({ area, id }) => (area === null ? [] : { area, mark: id })) ?? [];
    const told = workResults(work)
      .flatMap((result) => result.protected_changes)
      .filter(({ area }) => config.protected.some(({ name }) => name === area));
    return [...found, ...told.map(({ area }) => ({ area, mark: '' }))].map((touch) => ({ ...touch, task: plan.id }));
  });
  return [...groupBy(touches, ({ area }) => area)].map(([name, own]) => {
    const area = config.protected.find((each) => each.name === name);
    return {
      id: `protected/${name}`,
      tasks: [...new Set(own.map(({ task }) => task))],
      kind: 'protected',
      title: `Read the changes to ${area?.label ?? "pilot's own config"}`,
      target: '',
      steps: area?.reviewPoints ?? [],
      expected: 'They are what you would have allowed.',
      subject: digest(own),
    };
  });
}
