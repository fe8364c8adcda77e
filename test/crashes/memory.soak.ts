import { expect, it } from 'vitest';
import { exits, ONE_TASK, project } from '../support/project.js';
import { standInProject } from '../support/stand-in.js';

const PRINT_PEAK = `data:text/javascript,process.on('exit',()=>console.log('Peak kB:',process.resourceUsage().maxRSS))`;
const LONG_TASK = `${ONE_TASK}\n${'  The note must be kind, short and true, and must say what the shop sells.\n'.repeat(14_000)}`;

it.each([
  ['a small task', () => standInProject({})],
  ['a line of 70 MB', () => standInProject({ implement: [{ flood: { lines: 1, bytes: 70e6 } }] })],
  ['1 GB of output', () => standInProject({ implement: [{ flood: { lines: 10_000, bytes: 100_000 } }] })],
  ['a task of 1 MB', () => standInProject({}, { plan: LONG_TASK })],
])('stays under 250 MB with %s', async (name, scene) => {
  const shop = scene();
  const output = await exits(0, shop.start(['run', 'plan.md'], shop.root, ['--import', PRINT_PEAK]));
  const peak = Number(/Peak kB: (\d+)/.exec(output)?.[1]) / 1024;
  console.log(`${name}: ${peak.toFixed(0)} MB at the peak`);
  expect(peak).toBeLessThan(250);
});

it('passes a task of 1 MB to the real CLIs', async () => {
  await exits(0, project({ plan: LONG_TASK }).run());
});
