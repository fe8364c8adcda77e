import { relative } from 'node:path';
import { Repository } from '../../git/repository.js';
import { openShell } from '../../run/shell.js';
import type { Terminal } from '../../sandbox/sandbox.js';
import { findRun } from '../locate.js';
import { thisMachine } from '../machine.js';
import { Progress } from '../views/progress.js';

export async function shell(plan: string | undefined, wanted: { role?: string; task?: string }): Promise<number> {
  const repository = await Repository.around(process.cwd(), process.env);
  const dir = relative(repository.root, findRun(repository.root, plan).dir);
  const progress = new Progress(process.stderr, process.stderr);
  const handOver = (): Terminal => {
    progress.close();
    // From here Ctrl-C is for the shell's commands.
    process.removeAllListeners('SIGINT').on('SIGINT', () => undefined);
    return process;
  };
  try {
    return await openShell(dir, wanted, handOver, thisMachine(repository, progress));
  } finally {
    progress.close();
  }
}
