import { join } from 'node:path';
import { execa } from 'execa';
import { project } from '../test/support/project.js';
import { scratchDir, writeFiles } from '../test/support/scratch.js';

const PEER = '@ai-hero/sandcastle@0.13.0';

/** Each task gets a branch of its own, on which an agent that takes no time commits one file. */
const DRIVER = `
import { run } from '@ai-hero/sandcastle';
import { noSandbox } from '@ai-hero/sandcastle/sandboxes/no-sandbox';

const startedAt = performance.now();
for (let task = 0; task < Number(process.argv[2]); task++) {
  const command = 'echo note > ' + task + '.txt && git add -A && git commit -qm note';
  const agent = { name: 'instant', env: {}, captureSessions: false, buildPrintCommand: () => ({ command }), parseStreamLine: () => [] };
  const { commits } = await run({ agent, sandbox: noSandbox(), prompt: 'Write a note', branchStrategy: { type: 'branch', branch: 'task-' + task } });
  if (commits.length !== 1) throw new Error('The peer made no commit.');
}
console.log('\\nElapsed:', performance.now() - startedAt);
`;

/** Gives a way to measure the peer's milliseconds per task. */
export async function installPeer() {
  const dir = scratchDir();
  await execa('npm', ['install', '--prefix', dir, '--ignore-scripts', '--no-audit', '--no-fund', PEER]);
  writeFiles(dir, { 'driver.mjs': DRIVER });
  return (tasks: number) => perTask(dir, tasks);
}

async function perTask(dir: string, tasks: number) {
  const shop = project();
  const { stdout } = await execa(process.execPath, [join(dir, 'driver.mjs'), String(tasks)], {
    cwd: shop.root,
    env: shop.env,
    extendEnv: false,
  });
  return Number(/Elapsed: ([\d.]+)/.exec(stdout)?.[1]) / tasks;
}
