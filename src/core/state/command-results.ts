import type { CommandRun, Trial } from '../format/records.js';

export function hasFailed({ exitCode, timedOut }: CommandRun): boolean {
  return exitCode !== 0 || timedOut;
}

export function blocks(run: CommandRun): boolean {
  return hasFailed(run) && !run.excused;
}

export function describeEnding(run: CommandRun): string {
  if (run.isIdle) return 'ran none of the hidden tests';
  if (run.isHidden) {
    const ending = run.excused ? 'does not pass the hidden tests yet' : 'failed with the hidden tests';
    return hasFailed(run) ? ending : 'passed with the hidden tests';
  }
  if (!hasFailed(run)) return run.flaky ? 'is flaky: it failed, then passed' : 'passed';
  const ending = run.timedOut ? 'was ended at the time limit (limits.gate)' : `failed with exit code ${run.exitCode}`;
  return run.excused ? `${ending}, as it did on the base` : ending;
}

export interface TrialVerdict {
  text: string;
  /** It gives a reason to distrust the change. */
  isDoubt: boolean;
}

/** What each trial shows when its commands pass, and when they fail. */
const VERDICTS: Record<Trial['kind'], { passed: TrialVerdict; failed: TrialVerdict }> = {
  base_definitions: {
    passed: { text: "With the gate's definitions as they were before the task, the new code passes.", isDoubt: false },
    failed: { text: "With the gate's definitions as they were before the task, the new code fails.", isDoubt: true },
  },
  tests_without_code: {
    passed: { text: "The task's new tests pass without its code, so they may not test it.", isDoubt: true },
    failed: { text: "Some of the task's tests fail without its code, as they should.", isDoubt: false },
  },
  old_tests: {
    passed: { text: 'The tests from before the task still pass on its code.', isDoubt: false },
    failed: { text: 'The tests from before the task fail on its code.', isDoubt: true },
  },
};

export function verdictOf({ kind, commands }: Trial): TrialVerdict {
  if (commands.some(({ isSetup }) => isSetup)) {
    return { text: `Setup failed in the trial "${kind.replaceAll('_', ' ')}", so it shows nothing.`, isDoubt: false };
  }
  return VERDICTS[kind][commands.some(hasFailed) ? 'failed' : 'passed'];
}
