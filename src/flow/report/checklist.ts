import type { Plan } from '../../plan/plan.js';
import { type CheckItem, type FlowState, findRecord } from '../state.js';
import { type Answer, type Answers, withoutOuterBlanks } from './answers.js';
import { bullets, code, inline, quoted } from './markup.js';
import { fill, type ReportWords } from './words.js';

interface Item {
  id: string;
  task: string;
  /** In Markdown. */
  title: string;
  /** Null for an item that the plan has dropped, and that stays for what the person wrote under it. */
  check: CheckItem | null;
}

export function itemsOf(state: FlowState, plan: Plan, words: ReportWords): Item[] {
  const tried = state.tasks.flatMap(({ id, verification }) =>
    verification.map((check, index) => ({ id: `task/${id}/${index + 1}`, task: id, check })),
  );
  const declared = plan.tasks.flatMap(({ id, protectedAreas }) => {
    const record = findRecord(state, id);
    if (record === undefined) return [];
    return protectedAreas.map(({ name, note }) => {
      const check: CheckItem = {
        kind: 'process',
        title: fill(words.areaTitle, { area: name }),
        target: `git diff ${record.base}...${record.branch}`,
        steps: [fill(words.areaStep, { area: name })],
        expected: note === '' ? words.areaExpected : `${words.areaExpected} (${note})`,
      };
      return { id: `protected/${id}/${name.replace(/[\s<>%]/g, encodeURIComponent)}`, task: id, check };
    });
  });
  const items = [...tried, ...declared].map((item) => ({ ...item, title: inline(item.check.title) }));
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

/** `earlier` holds the answers of each earlier version, oldest first, and `current` those of the file being replaced. */
export function checklistBlocks(
  known: readonly Item[],
  earlier: readonly Answers[],
  current: Answers,
  words: ReportWords,
): string[] {
  const dropped = [...current.items]
    .filter(([id, answer]) => isWritten(answer) && !known.some((item) => item.id === id))
    .map(([id, { title }]) => ({ id, task: id.split('/')[1] ?? '', title, check: null }));
  const items = [...known, ...dropped];
  const wasOk = (id: string): boolean =>
    earlier.some((answers) => answers.confirmed.has(id) || resultOf(answers.items.get(id)) === 'OK');
  const confirmed = items.filter(({ id }) => wasOk(id) && !isWritten(current.items.get(id)));
  const rank = ({ id }: Item): number => {
    const before = earlier.at(-1)?.items.get(id);
    if (before === undefined) return 1;
    return before.ng ? 0 : 2;
  };
  const open = items.filter((item) => !confirmed.includes(item)).sort((a, b) => rank(a) - rank(b));
  const confirmedLines = confirmed.map(
    ({ id, task, title }, index) =>
      `#${open.length + index + 1} ${title} (${words.task}: ${task}) <!-- confirmed: ${id} -->`,
  );
  return [
    items.length === 0 ? words.none : words.howToAnswer,
    ...open.flatMap((item, index) => [
      `### #${index + 1} ${item.title}`,
      `<!-- item: ${item.id} -->`,
      ...detailBlocks(item, words),
      ...historyBlocks(item, earlier, words),
      ...answerBlocks(current.items.get(item.id), words),
    ]),
    ...(confirmed.length > 0 ? [`### ${words.confirmed}`, words.confirmedIntro, bullets(confirmedLines)] : []),
  ];
}

export function isWritten(answer: Answer | undefined): boolean {
  return answer !== undefined && (answer.ok || answer.ng || answer.comment !== '');
}

function resultOf(answer: Answer | undefined): 'OK' | 'NG' | null {
  if (answer?.ng) return 'NG';
  return answer?.ok ? 'OK' : null;
}

function detailBlocks({ task, check }: Item, words: ReportWords): string[] {
  if (check === null) return [bullets([`${words.task}: ${task}`])];
  return [
    bullets([
      `${words.task}: ${task}`,
      `${words.kind}: ${words[check.kind]}`,
      `${words.target}: ${code(check.target)}`,
      `${words.expected}: ${inline(check.expected)}`,
    ]),
    words.steps,
    check.steps.map((step, index) => `${index + 1}. ${inline(step)}`).join('\n'),
  ];
}

/** The version before, and each older one in which the person wrote something about the item. */
function historyBlocks({ id }: Item, earlier: readonly Answers[], words: ReportWords): string[] {
  return earlier.flatMap(({ items }, index) => {
    const answer = items.get(id);
    if (answer === undefined || (index < earlier.length - 1 && !isWritten(answer))) return [];
    const comment = withoutOuterBlanks([answer.comment.replace(/^ +/, '')]);
    const place = fill(words.earlier, { version: index + 1, number: answer.number });
    return [`${place}: ${resultOf(answer) ?? words.unanswered}`, ...(comment === '' ? [] : [quoted(comment)])];
  });
}

function answerBlocks(answer: Answer | undefined, words: ReportWords): string[] {
  const boxes = [`[${answer?.ok ? 'x' : ' '}] OK`, `[${answer?.ng ? 'x' : ' '}] NG`];
  return [words.result, bullets(boxes), `${words.comment}${answer?.comment ?? ''}`];
}
