import { join } from 'node:path';
import { secretsIn } from '../agents/credentials.js';
import { allWork, startedTask } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { CommandRunner } from '../gate/commands.js';
import { LedgerStore } from '../gate/ledger/store.js';
import type { GateDeps, RecordedRun } from '../gate/run-gate-commands.js';
import { makeRunsDir } from '../store/copies.js';
import { logPath, PLAN_LOGS } from '../store/places.js';
import type { Context } from './context.js';

/** The pieces of the context that the gate's parts need, in the shapes that they take. */

export function gateDeps(logDir: string, context: Context): GateDeps {
  const { hub, config, sandboxes, env } = context;
  const { base, tasks } = context.state();
  const finished = tasks.flatMap(({ work }) =>
    work?.finishedAt && work.pin ? { ...work.pin, at: work.finishedAt } : [],
  );
  return {
    hub,
    base,
    env,
    earlier: finished.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).map(({ commit }) => commit),
    config: config.sandbox,
    runner: commandRunner(logDir, context),
    withSandbox: (snapshot, use, warm) => sandboxes.gates.withFresh(snapshot, use, warm),
  };
}

export function ledgerStoreOf({ run }: Context): LedgerStore {
  return new LedgerStore(join(run.record, 'ledgers'));
}

export async function keepLedgers(tree: string, runs: readonly RecordedRun[], context: Context): Promise<void> {
  for (const { command, ledgers } of runs.filter(({ isSetup }) => !isSetup))
    await ledgerStoreOf(context).write(tree, command, ledgers.at(-1) ?? []);
}

export function unhookedIn({ baseGate }: RunState): string[] {
  return (baseGate?.commands ?? []).filter(({ isUnhooked }) => isUnhooked).map(({ command }) => command);
}

export type CommandContext = Pick<Context, 'repository' | 'config' | 'clock' | 'signal' | 'observer'>;

export function commandRunner(
  logDir: string,
  { repository, config, clock, signal, observer }: CommandContext,
): CommandRunner {
  const onStart = (command: string): void => {
    makeRunsDir(repository);
    observer.doing(command);
  };
  const timeLimit = config.limits.gate;
  return new CommandRunner({ repoRoot: repository.root, logDir, timeLimit, clock, signal, onStart });
}

export function nextLog(task: string | null, name: string, context: Context): string {
  const state = context.state();
  const works = task === null ? [{ ...state.own, gates: [] }] : allWork(startedTask(state, task));
  const steps = works.reduce((count, { attempts, gates }) => count + attempts.length + gates.length, 0);
  return logPath(context.run.copies, task ?? PLAN_LOGS, steps + 1, name);
}

/** The keys and tokens that pilot holds for its roles, their servers and setup. */
export function secretsOf({ model, servers, config, env }: Context): string[] {
  const credentials = 'credentials' in model ? [...model.credentials.values()] : [];
  return [
    ...credentials.flatMap(secretsIn),
    ...[...servers.values()].flatMap(({ key }) => key ?? []),
    ...config.sandbox.setupSecrets.flatMap((name) => env[name]?.trim() || []),
  ];
}
