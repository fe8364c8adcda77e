import { hasFailed } from '../../core/state/command-results.js';
import type { Overlay } from '../../git/hub.js';
import { counted } from '../../support/text.js';
import type { CheckContext } from '../checks/check.js';
import { wordsIn } from '../languages/cases.js';
import { type FunctionSpan, isWithin, type Source } from '../languages/source.js';
import { type CaseText, casesOf, changedCases, livesOnIn } from '../languages/substance.js';
import { findingsOf } from '../run-checks.js';
import { runOnMixed } from './mixed.js';
import type { Examined, ExamResult, ExamScope } from './scope.js';

/** The titles of tasks after which the code is meant to do what it did. */
const KEEPS_BEHAVIOUR =
  /\b(?:refactor\w*|renam\w+|mov(?:e|ing)|extract\w*|inlin\w+|simplif\w+|clean\w*|tidy\w*|reorgani[sz]\w+|restructur\w+|rewrit\w+|split\w*|merg(?:e|ing)|dedup\w*|migrat\w+|convert\w*|port|upgrad\w+|bump\w*|optimi[sz]\w+|speed\w*|faster|perf\w*|document\w*|docs?|comments?|typ(?:es|ing)|format\w*|lint\w*|cover\w*|replac\w+|reus\w+|shar(?:e|ing)|duplicat\w+|in one place|instead of|moderni[sz]\w+)\b|^(?:add|write|improve|extend)?\b[\w ]{0,24}\btests?\b|リファクタ|テスト|移動|整理/i;

const SAYS_SO =
  /\brefactor|\b(?:same|no|without|unchanged|keep\w*|preserv\w+)\b[\w ]{0,24}\bbehaviou?r|behaviou?r[\w ]{0,16}(?:unchanged|same|not change)/i;

export function wantsWithoutCode({ sides, context }: ExamScope): boolean {
  return context.config.gate.testEvidence && sides.changesSource && newCases(context).length > 0;
}

/** Runs the task's tests without its code. If all pass, none shows what the task claims to add. */
export async function tryWithoutCode(
  examined: readonly Examined[],
  { context, sides, deps }: ExamScope,
): Promise<ExamResult> {
  const commandPlan = { commands: examined.map(({ command }) => command), retries: 0 };
  const cases = newCases(context);
  const hollow = withHollowFunctions(cases, context);
  // A file that is new has no older version to hold its inline tests.
  const canBeLaid = cases.every(
    ({ file }) => context.kinds.isTest(file) || context.sources.some(({ before }) => before?.path === file),
  );
  if (hollow.length === 0 && !canBeLaid) return { findings: [], trials: [] };
  const runs = await (hollow.length > 0
    ? runOnMixed(deps.after, hollow, commandPlan, deps)
    : runOnMixed(deps.before, await sides.testsOf('after'), commandPlan, deps));
  const { title = '', text = '' } = context.task ?? {};
  const claimsBehaviour = hollow.length > 0 || !(KEEPS_BEHAVIOUR.test(title) || SAYS_SO.test(text));
  const observation = {
    path: cases[0]?.file,
    message: `The task's ${counted(cases.length, 'new test')} ${cases.length === 1 ? 'passes' : 'pass'} without its code, so nothing shows that the new behaviour works.`,
    evidence: cases.map(({ name }) => name),
    content: cases.map(({ name }) => name),
  };
  return {
    findings: findingsOf('unfinished', claimsBehaviour && !runs.some(hasFailed) ? [observation] : [], context),
    trials: [{ kind: 'tests_without_code', commands: runs }],
  };
}

/** Those that check something that no old case did. */
function newCases({ sources }: CheckContext): CaseText[] {
  const isOld = livesOnIn(changedCases(sources, 'before'), []);
  // An edit of its strings alone renames a case's rows, or fails on the old code by itself.
  const shapeOf = ({ name, text }: CaseText): string => `${name} ${text.replace(/"[^"\n]*"|'[^'\n]*'|\s+/g, '')}`;
  const shapes = new Set(casesOf(sources, 'before').map(shapeOf));
  return changedCases(sources, 'after').filter((each) => !shapes.has(shapeOf(each)) && !isOld(each));
}

/**
 * On the old code, a test of a new function fails just for its name. So where a task only adds functions, they stay, and do
 * nothing. Empty for any other task.
 */
function withHollowFunctions(cases: readonly CaseText[], { sources, kinds }: CheckContext): Overlay[] {
  const code = sources.filter(({ file }) => !kinds.isTest(file.path));
  const textOf = ({ bare }: Source, { start, end }: FunctionSpan): string => bare.slice(start, end).replace(/\s+/g, '');
  const [old = [], now = []] = (['before', 'after'] as const).map((side) =>
    code.flatMap(({ [side]: source }) =>
      source === null ? [] : outermostIn(source).map((span) => ({ source, span, text: textOf(source, span) })),
    ),
  );
  const [oldTexts, newTexts] = [new Set(old.map(({ text }) => text)), new Set(now.map(({ text }) => text))];
  const added = now.filter(({ text }) => !oldTexts.has(text));
  const named = new Set(cases.flatMap(({ text }) => wordsIn(text)));
  if (old.some(({ text }) => !newTexts.has(text)) || !added.some(({ span }) => named.has(span.name))) return [];
  return [...new Set(added.map(({ source }) => source))].flatMap((source) => {
    const { path, text, language } = source;
    const { hollow } = language;
    if (hollow === undefined) return [];
    const content = added
      .filter((each) => each.source === source)
      .reduceRight((whole, { span: { start, body } }) => {
        const emptied = hollow(text.slice(body.start, body.end), text.slice(start, body.start));
        return whole.slice(0, body.start) + emptied + whole.slice(body.end);
      }, text);
    return { path, content };
  });
}

function outermostIn({ functions, inlineTests }: Source): FunctionSpan[] {
  const bodies = functions.map(({ body }) => body);
  return functions.filter(({ start }) => !isWithin(start, inlineTests) && !isWithin(start, bodies));
}
