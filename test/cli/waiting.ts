import { expect, onTestFinished } from 'vitest';
import { isRunning } from '../support/processes.js';
import { exits, type Project, SOON } from '../support/project.js';

type Running = ReturnType<Project['run']>;

export const ANY_PORT = { report: { addr: '127.0.0.1:0' } };

export const asks = (task: string, question = 'Blue or green?') => ({
  task,
  step: 'implement',
  result: { status: 'escalated', escalations: [{ question, recommended: 'Blue' }] },
});

export function watched(process: Running) {
  let output = '';
  process.all.on('data', (chunk) => {
    output += chunk;
  });
  return { process, says: (text: string) => expect.poll(() => output, SOON).toContain(text) };
}

/** Waits for a command with `--detach`. What it leaves running ends with the test. */
export async function detached(running: Running) {
  const output = await exits(0, running);
  const pid = Number(/as process (\d+)/.exec(output)?.[1]);
  onTestFinished(() => void (isRunning(pid) && process.kill(pid, 'SIGKILL')));
  return { output, pid };
}

export function untilStops(shop: Project, reasons: string[], plan = 'plan.md') {
  const standing = async () => {
    const { exitCode, stdout } = await shop.pilot('status', plan, '--json');
    const { state, stops = [] } = exitCode === 0 ? JSON.parse(stdout) : {};
    return state === 'stopped' && stops.map(({ reason }) => reason);
  };
  return expect.poll(standing, { ...SOON, interval: 500 }).toEqual(reasons);
}
