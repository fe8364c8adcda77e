import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { GateSandboxes } from '../../src/run/workspace/gate-sandboxes.js';

it.each([true, false])(
  'lends each sandbox once, never opens a name twice, and closes all (overlap: %s)',
  async (canOverlap) => {
    const [open, used, clashes] = [new Set(), new Set(), []];
    let most = 0;
    const gates = new GateSandboxes({
      canOverlap,
      hasSetup: false,
      async open(place, snapshot) {
        if (open.has(place)) clashes.push(place);
        most = Math.max(most, open.add(place).size);
        await sleep(1);
        const close = () => sleep(3).then(() => open.delete(place));
        return { sandbox: { kind: 'docker', digest: snapshot?.digest, close }, broker: { close() {} } };
      },
    });
    for (const [index, digest] of ['a', 'a', 'a', 'b', undefined, 'b', 'b', 'a', 'a'].entries()) {
      const use = async (sandbox, onIdle) => {
        expect([sandbox.digest, used.has(sandbox)]).toEqual([digest, false]);
        used.add(sandbox);
        onIdle();
        await sleep(index % 2 === 0 ? 10 : 0);
        if (index === 5) throw new Error('broke');
      };
      const lending = gates.withFresh(digest && { digest }, use, async () => {});
      await (index === 5 ? expect(lending).rejects.toThrow('broke') : lending);
      if (index % 3 === 0) await sleep(10);
    }
    await gates.close();
    expect({ open: [...open], clashes, most, used: used.size }).toEqual({
      open: [],
      clashes: [],
      most: canOverlap ? 2 : 1,
      used: 9,
    });
  },
);
