import { hasFailed } from '../../core/state/command-results.js';
import { counted } from '../../support/text.js';
import type { CheckContext } from '../checks/check.js';
import { type CaseText, casesOf, changedCases, livesOnIn } from '../languages/substance.js';
import { findingsOf } from '../run-checks.js';
import { runOnMixed } from './mixed.js';
import type { Examined, ExamResult, ExamScope } from './scope.js';

/** The titles of tasks after which the code is meant to do what it did. */
const KEEPS_BEHAVIOUR =
  /\b(?:refactor\w*|renam\w+|mov(?:e|ing)|extract\w*|inlin\w+|simplif\w+|clean\w*|tidy\w*|reorgani[sz]\w+|restructur\w+|rewrit\w+|split\w*|merg(?:e|ing)|dedup\w*|migrat\w+|convert\w*|port|upgrad\w+|bump\w*|optimi[sz]\w+|speed\w*|faster|perf\w*|document\w*|docs?|comments?|typ(?:es|ing)|format\w*|lint\w*|cover\w*)\b|^(?:add|write|improve|extend)?\b[\w ]{0,24}\btests?\b|リファクタ|テスト|移動|整理/i;

export function wantsWithoutCode({ sides, context }: ExamScope): boolean {
  return context.config.gate.testEvidence && sides.changesSource && newCases(context).length > 0;
}

/** Runs the task's tests on the code from before it. If all pass, none shows what the task claims to add. */
export async function tryWithoutCode(
  examined: readonly Examined[],
  { context, sides, deps }: ExamScope,
): Promise<ExamResult> {
  const commands = examined.map(({ command }) => command);
  const runs = await runOnMixed(deps.before, await sides.testsOf('after'), { commands, retries: 0 }, deps);
  const cases = newCases(context);
  // A file that is new has no older version to hold its inline tests.
  const wereLaid = cases.every(
    ({ file }) => context.kinds.isTest(file) || context.sources.some(({ before }) => before?.path === file),
  );
  const isIdle = wereLaid && !runs.some(hasFailed) && !KEEPS_BEHAVIOUR.test(context.task?.title ?? '');
  const observation = {
    path: cases[0]?.file,
    message: `The task's ${counted(cases.length, 'new test')} ${cases.length === 1 ? 'passes' : 'pass'} without its code, so nothing shows that the new behaviour works.`,
    evidence: cases.map(({ name }) => name),
    content: cases.map(({ name }) => name),
  };
  return {
    findings: findingsOf('unfinished', isIdle ? [observation] : [], context),
    trials: wereLaid ? [{ kind: 'tests_without_code', commands: runs }] : [],
  };
}

/** Those that check something that no old case did. */
function newCases({ sources }: CheckContext): CaseText[] {
  const isOld = livesOnIn(changedCases(sources, 'before'), []);
  const bodies = new Set(casesOf(sources, 'before').map(({ text }) => text));
  return changedCases(sources, 'after').filter((each) => !bodies.has(each.text) && !isOld(each));
}
