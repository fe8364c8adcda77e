import { expect, it } from 'vitest';
import { parsePs } from '../../../src/sandbox/relay/processes.js';

it('reads marks from the process list of macOS, and skips the dead', () => {
  const listing =
    '  12   1  12 Ss  sleep 9 A=b PILOT_PROCESS_MARK=a-1.2 C=d\n  13  12  12 Z   (sh)\n  14   1  14 R+  top\n';
  expect(parsePs(listing)).toEqual([
    { pid: 12, parent: 1, group: 12, mark: 'a-1.2' },
    { pid: 14, parent: 1, group: 14, mark: null },
  ]);
});
