import type { GateFinding } from '../../../core/format/findings.js';
import type { GateResult, Trial } from '../../../core/format/records.js';
import { isLastTask } from '../../../core/policy/task-order.js';
import { blocks } from '../../../core/state/command-results.js';
import { blocking, trackedFindings } from '../../../core/state/finding-status.js';
import { lastOwnGate, pinOf, type StartedTask } from '../../../core/state/queries.js';
import { labelOf } from '../../../gate/commands.js';
import { baseDefinitionsOf, type DefinitionChange, isSettledByRunning } from '../../../gate/definitions/changes.js';
import { type ExamSubject, planExam } from '../../../gate/exam/exam.js';
import { runOnMixed } from '../../../gate/exam/mixed.js';
import type { ExamDeps } from '../../../gate/exam/scope.js';
import { runHidden } from '../../../gate/hidden.js';
import type { CheckResults } from '../../../gate/run-checks.js';
import { NO_HIDDEN_TEST } from '../../../report/doubts.js';
import type { Context } from '../../context.js';
import { sparingHandEdits } from './examine.js';

/**
 * What a gate adds once its commands have passed. The extra runs are put off to the review, unless the agent is about to
 * hear of findings anyway, or the reviewer may have to rule on theirs.
 */
export async function judgeByRunning(
  task: StartedTask,
  checked: Pick<CheckResults, 'findings'> & { subject: ExamSubject },
  deps: ExamDeps,
  context: Context,
): Promise<Partial<GateResult>> {
  const { work } = task;
  const commands = await runHidden(context.hidden, isLastTask(context.state(), task), deps);
  if (commands.some(blocks)) return { commands };
  if (commands.some(({ isIdle }) => isIdle)) context.observer.warn(NO_HIDDEN_TEST);
  const exam = await planExam(checked.subject, deps);
  const { definitions } = checked.subject.context;
  const unsettled = definitions.filter(
    (each) => each.altersGate && !(exam.hasLedger && exam.lost.length === 0 && isSettledByRunning(each)),
  );
  const isSettled = ({ check, path }: GateFinding): boolean =>
    check === 'gate_definition' && !unsettled.some(({ file }) => file.path === path);
  const findings = [
    ...checked.findings.map(
      (finding): GateFinding => (isSettled(finding) ? { ...finding, weight: 'report' } : finding),
    ),
    ...sparingHandEdits(exam.lost, work),
  ];
  const trials = await tryBaseDefinitions(unsettled, deps);
  if (exam.runTheRest === null) return { commands, findings, trials };

  const last = lastOwnGate(work);
  const isSameChange = last?.tree === pinOf(work).tree || work.replay?.commits.at(-1) === pinOf(work).commit;
  const earlier = last?.trials.filter(({ kind }) => kind !== 'base_definitions') ?? [];
  if (last !== undefined && isSameChange && earlier.length > 0)
    return {
      commands,
      findings: [...findings, ...last.findings.filter(isFromExtraRun)],
      trials: [...trials, ...earlier],
    };
  const wasFaulted = work.gates.some(({ result }) => result?.findings.some(isFromExtraRun));
  if (!wasFaulted && blocking(trackedFindings(work, findings)).length === 0)
    return { commands, findings, trials, isExamDue: true };
  const rest = await exam.runTheRest();
  return {
    commands,
    findings: [...findings, ...sparingHandEdits(rest.findings, work)],
    trials: [...trials, ...rest.trials],
  };
}

function isFromExtraRun({ check, line }: GateFinding): boolean {
  return check === 'test_bent' || (check === 'unfinished' && line === null);
}

/** Does the new code pass the gate as it was defined before the task changed that? */
async function tryBaseDefinitions(definitions: readonly DefinitionChange[], deps: ExamDeps): Promise<Trial[]> {
  const commands = deps.commands.filter((command) => !deps.excused.includes(labelOf(command)));
  if (definitions.length === 0 || commands.length === 0) return [];
  return [
    {
      kind: 'base_definitions',
      commands: await runOnMixed(deps.after, baseDefinitionsOf(definitions), { commands, retries: 0 }, deps),
    },
  ];
}
