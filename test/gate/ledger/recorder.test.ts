import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Clone } from '../../../src/gate/clone.js';
import { Recorder } from '../../../src/gate/ledger/recorder.js';
import { PILOT_IDENTITY } from '../../../src/git/hub.js';
import { person } from '../../git/scene.js';
import { hostRuntime, sandboxSpec, sh } from '../../support/sandboxes.js';

it('takes no committed file for a result, though the checkout came after the hooks, and leaves no folder', async () => {
  const { hub, send } = await person('repo shop; put a a; save');
  const base = await send();
  const forged = { path: 'results.xml', content: '<testsuite><testcase classname="A" name="adds"/></testsuite>' };
  const commit = await hub.commit(await hub.overlay(base, [forged]), base, 'Forge', PILOT_IDENTITY);
  const sandbox = await (await hostRuntime({ tools: [] })).openFresh(sandboxSpec());
  const clone = new Clone(hub, sandbox);
  await clone.checkOut({ commit: base, branch: 'gate', checkoutKey: 'first' });
  const recorder = await Recorder.in(sandbox);
  expect(await clone.advance(base, commit)).toBe(true);

  expect(await recorder.collect()).toEqual([]);
  await sh(sandbox, 'sleep 0.05; cp results.xml written.xml');
  expect(await recorder.collect()).toEqual([{ suite: 'A', name: 'adds', passed: true }]);

  const folder = recorder.launch('true').env.PILOT_LEDGER;
  expect(existsSync(folder)).toBe(true);
  await sandbox.close();
  expect(existsSync(folder)).toBe(false);
});
