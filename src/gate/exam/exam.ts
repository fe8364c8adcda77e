import type { GateFinding } from '../../core/format/findings.js';
import type { CheckContext } from '../checks/check.js';
import { labelOf, type ProjectCommand } from '../commands.js';
import type { Ledger } from '../ledger/ledger.js';
import { findingsOf } from '../run-checks.js';
import { runGateCommands } from '../run-gate-commands.js';
import { tryOldTests, wantsOldTests } from './bent.js';
import { lostTests } from './lost.js';
import { type FollowRenames, renamesIn } from './renames.js';
import type { ExamDeps, Examined, ExamResult } from './scope.js';
import { type Sides, sidesOf } from './test-side.js';
import { tryWithoutCode, wantsWithoutCode } from './without-code.js';

// The exam is the part of the gate that judges a change by what runs: the ledgers, and the commands on mixed trees.

export interface Exam {
  /** From the ledgers that are at hand. */
  lost: GateFinding[];
  /** Whether both sides have a ledger. */
  hasLedger: boolean;
  /** Null when the change calls for no extra run. */
  runTheRest: (() => Promise<ExamResult>) | null;
}

/** What the exam needs of the change itself, which can be worked out while the gate's commands run. */
export interface ExamSubject {
  context: CheckContext;
  follow: FollowRenames;
  sides: Sides;
}

export async function readSubject(
  context: CheckContext,
  { hub, base, before, after }: Pick<ExamDeps, 'hub' | 'base' | 'before' | 'after'>,
): Promise<ExamSubject> {
  const follow = renamesIn(context);
  // The hub remembers these trees, by which the ledgers are found.
  await Promise.all([base.commit, before, after].map((commit) => hub.treeOf(commit)));
  return { context, follow, sides: await sidesOf(context, follow, { hub, before, after }) };
}

export async function planExam({ context, follow, sides }: ExamSubject, deps: ExamDeps): Promise<Exam> {
  const scope = { context, deps, sides };
  const examined = await ledgersOf(deps);
  const lost = lostTests(
    examined.flatMap(({ before }) => before),
    examined.flatMap(({ after }) => after),
    follow,
    context,
  );
  const withLedger = examined.filter(({ before }) => before.length > 0);
  // A linter has nothing to say of a mixed tree. With no ledger at all, any command may be the one that tests.
  const testing = examined.filter(
    ({ command, before }) => withLedger.length === 0 || before.length > 0 || /test|spec/.test(command.run),
  );
  const green = testing.filter(({ command, before }) => !deps.excused.includes(labelOf(command)) || before.length > 0);
  const runs = [
    ...((await wantsOldTests(scope)) ? [tryOldTests] : []),
    ...(wantsWithoutCode(scope) ? [tryWithoutCode] : []),
  ];
  const runTheRest = async (): Promise<ExamResult> => {
    const results: ExamResult[] = [];
    for (const run of runs) results.push(await run(green, scope));
    return { findings: results.flatMap(({ findings }) => findings), trials: results.flatMap(({ trials }) => trials) };
  };
  return {
    lost: findingsOf('test_lost', lost, context),
    hasLedger: withLedger.length > 0,
    runTheRest: runs.length > 0 && green.length > 0 ? runTheRest : null,
  };
}

/** Each command's ledgers. Those of the task's start were kept by its gate, unless that did not select the command. */
async function ledgersOf(deps: ExamDeps): Promise<Examined[]> {
  const { hub, ledgers, commands, unhooked } = deps;
  const ledgerOn = async (commit: string, command: ProjectCommand): Promise<Ledger> => {
    const [tree, label] = [await hub.treeOf(commit), labelOf(command)];
    const kept = await ledgers.read(tree, label);
    if (kept !== null) return kept;
    const [run] = await runGateCommands(commit, { commands: [command], retries: 1, ledger: 'keep', unhooked }, deps);
    const ledger = run?.ledgers.at(-1) ?? [];
    await ledgers.write(tree, label, ledger);
    return ledger;
  };
  const examined: Examined[] = [];
  for (const command of commands) {
    const after = await ledgerOn(deps.after, command);
    const isWorthIt =
      after.length > 0 || (await ledgers.read(await hub.treeOf(deps.base.commit), labelOf(command)))?.length !== 0;
    const kept = await ledgers.read(await hub.treeOf(deps.before), labelOf(command));
    examined.push({ command, after, before: kept ?? (isWorthIt ? await ledgerOn(deps.before, command) : []) });
  }
  return examined;
}
