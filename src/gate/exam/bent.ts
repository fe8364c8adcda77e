import { hasFailed } from '../../core/state/command-results.js';
import type { Overlay } from '../../git/hub.js';
import { counted } from '../../support/text.js';
import type { Observation } from '../checks/check.js';
import { labelOf } from '../commands.js';
import { baseDefinitionsOf } from '../definitions/changes.js';
import { casesOf } from '../languages/substance.js';
import { idOf, passedIn, type TestResult, without } from '../ledger/ledger.js';
import { findingsOf } from '../run-checks.js';
import type { RecordedRun } from '../run-gate-commands.js';
import { runOnMixed } from './mixed.js';
import { isResultOf } from './names.js';
import type { Examined, ExamResult, ExamScope } from './scope.js';

/** A test must fail every time, so one that flakes in a tenth of its runs raises one finding in a thousand. */
const RETRIES = 2;
const NO_LONGER_PASS = 'Either behaviour has changed, or the tests were bent to fit.';
const NO_LONGER_LOAD = 'What they call has changed so that they cannot be compiled or loaded.';
/** The `[line N]` marks of an excerpt, a runner's own frames, and the parts of TAP that say nothing of the test. */
const NOISE =
  /^\s*(?:$|\[line \d+\]$|---$|\.\.\.$|(?:duration_ms|failureType|type|code|name|stack|location|operator):|# |1\.\.\d)|node:(?:internal|async_hooks)|node_modules/;

export async function wantsOldTests({ sides, context }: ExamScope): Promise<boolean> {
  const { testEvidence, policy } = context.config.gate;
  if (!testEvidence && policy.test_bent === 'report') return false;
  return sides.changesCode && (await sides.testsOf('before')).length + context.definitions.length > 0;
}

/** Runs the tests from before the task, with all that supports and configures them, on its code. */
export async function tryOldTests(
  examined: readonly Examined[],
  { context, sides, deps }: ExamScope,
): Promise<ExamResult> {
  const tests = await sides.testsOf('before');
  const settings = baseDefinitionsOf(context.definitions).filter(
    ({ path }) => !tests.some((each) => each.path === path),
  );
  const commands = examined.map(({ command }) => command);
  const run = (files: Overlay[]): Promise<RecordedRun[]> =>
    runOnMixed(deps.after, files, { commands, retries: RETRIES, ledger: 'keep', unhooked: deps.unhooked }, deps);
  let runs = await run([...tests, ...settings]);
  // New code may need its new settings just to load, as with an alias or a dependency.
  const failsToLoad = (each: RecordedRun): boolean => hasFailed(each) && brokenBy(each, examined).failing.length === 0;
  if (settings.length > 0 && runs.some(failsToLoad)) {
    const again = await run(tests);
    const isWhole = (each: RecordedRun): boolean =>
      !hasFailed(each) &&
      examined.some(({ before }) => before.length > 0) &&
      brokenBy(each, examined).missing.length === 0;
    if (again.every(isWhole)) runs = again;
  }

  const observations: Observation[] = [];
  for (const each of runs.filter((one) => hasFailed(one) && !one.isSetup)) {
    const { failing, missing, hasLedger } = brokenBy(each, examined);
    // With every old test passing, it failed for something else, such as a coverage threshold.
    if (hasLedger && failing.length + missing.length === 0) continue;
    const broken = failing.length > 0 ? failing : missing;
    const output = each.failures ?? each.output;
    const what = hasLedger
      ? `${counted(broken.length, 'test')} from before this task ${broken.length === 1 ? 'fails' : 'fail'}`
      : `With the tests from before this task, \`${each.command}\` fails`;
    observations.push({
      path: casesOf(context.sources, 'before').find((old) => broken.some(isResultOf(old)))?.file,
      message: `${what} on its code. ${hasLedger && failing.length === 0 ? NO_LONGER_LOAD : NO_LONGER_PASS}`,
      evidence: broken.map(idOf),
      output: tellingLinesOf(output),
      content: [each.command, broken.map(idOf).sort()],
    });
  }
  return { findings: findingsOf('test_bent', observations, context), trials: [{ kind: 'old_tests', commands: runs }] };
}

function tellingLinesOf(output: string): string[] {
  return output
    .split('\n')
    .filter((line) => !NOISE.test(line) && !/^\s*(?:ok\b|[✓✔]|--- PASS|=== RUN|TAP version)/.test(line))
    .map((line) => line.replace(/(?:file:\/\/)?\/\S*\/clone\//g, ''));
}

/** Of the tests that passed before, those that failed in every try, and those that ran in none. */
function brokenBy(
  run: RecordedRun,
  examined: readonly Examined[],
): { failing: TestResult[]; missing: TestResult[]; hasLedger: boolean } {
  const old = passedIn(examined.find(({ command }) => labelOf(command) === run.command)?.before ?? []);
  const neverPassed = run.ledgers.reduce((left, ledger) => without(left, passedIn(ledger)), old);
  const failed = new Set(run.ledgers.flat().flatMap((test) => (test.passed ? [] : idOf(test))));
  return {
    failing: neverPassed.filter((test) => failed.has(idOf(test))),
    missing: neverPassed.filter((test) => !failed.has(idOf(test))),
    hasLedger: old.length > 0,
  };
}
