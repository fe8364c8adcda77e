import { openShell } from '../../run/shell.js';
import type { Terminal } from '../../sandbox/sandbox.js';
import { findRun } from '../find-run.js';
import { thisRepository } from '../locate.js';
import { thisMachine } from '../machine.js';
import { withProgress } from '../views/progress.js';

export async function shell(plan: string | undefined, wanted: { role?: string; task?: string }): Promise<number> {
  const repository = await thisRepository();
  const { run } = await findRun(repository, plan);
  return withProgress((progress) => {
    const handOver = (): Terminal => {
      progress.close();
      // From here Ctrl-C is for the shell's commands.
      process.removeAllListeners('SIGINT').on('SIGINT', () => undefined);
      return process;
    };
    return openShell(run, wanted, handOver, thisMachine(repository, progress));
  }, process.stderr);
}
