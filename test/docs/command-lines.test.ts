import { expect, it } from 'vitest';
import { pilotCalls, refusedCalls } from './command-lines.js';

it.each([
  ['pilot run -note="a && b # c" # then: pilot sync', [['run', '-note=a && b # c']]],
  ['git mv a b && pilot run b; pilot status | head', [['run', 'b'], ['status']]],
  ['PILOT_DEBUG=1 /usr/bin/pilot run \\\n  --wait >log 2>&1 &', [['run', '--wait']]],
  ['0 23 * * 1-5 pilot run', [['run']]],
  ['eval "$(pilot completion bash)"', [['completion', 'bash']]],
  ['koryluslint md', [['lint', 'md']]],
  ['kubectl -n pilot delete pods', []],
])('finds the calls in %j', (shell, calls) => {
  expect(pilotCalls(shell)).toEqual(calls);
});

it.each([
  ['pilot rnu', 'unknown command'],
  ['pilot run -aprove', 'unknown option'],
  ['pilot run --jobs many', 'whole number'],
  ['pilot login', 'missing required argument'],
  ['pilot sync a.md b.md', 'too many arguments'],
  ['pilot flow wait plan.md', '--role'],
  ['koryluslint md -fix', 'unknown option'],
])('refuses %s', (shell, reason) => {
  expect(refusedCalls(shell)).toEqual([expect.stringContaining(reason)]);
});
