import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { newUser } from '../support/project.js';
import { containersOf, describeWithEngine, testImage } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

async function runDemo(user: ReturnType<typeof newUser>) {
  const { exitCode, all } = await user.start(['demo', '-image', testImage], user.dir);
  expect(exitCode, all).toBe(0);
  const root = /The demo project is in (.+)/.exec(all)?.[1] ?? '';

  expect(all).toMatch(/gate: `npm test` failed.+rework \(implementer\): completed.+gate: passed/s);
  expect(all).toMatch(/review \(reviewer\): request changes.+fix \(reviewer\).+review \(reviewer\): approve/s);
  expect(all).toMatch(/plan-1-1 +on plan-base.+plan-1-2 +on plan-1-1.+plan-1-3 +on plan-1-2/s);
  expect(user.git(root, 'rev-list', '--count', 'main..plan-1-3')).toBe('4');
  expect(user.git(root, 'status', '--porcelain')).toBe('');
  expect(readFileSync(/Report: (.+)$/.exec(all)?.[1] ?? '', 'utf8')).toContain('A repeated name drops a person');
  return all;
}

itInSoak('runs the demo on the host runtime when no engine answers, and says so', async () => {
  expect(await runDemo(newUser('host'))).toContain('The demo uses the host runtime instead.');
});

describeWithEngine('the demo with an engine', () => {
  itInSoak('runs in containers, and leaves none behind', async () => {
    const user = newUser('docker');
    const output = await runDemo(user);
    expect(output).toContain('Using Docker');
    expect(output).not.toContain('host runtime');
    expect(output).not.toContain('Refused hosts');
    expect(await containersOf(user.dataDir)).toEqual([]);
  });
});
