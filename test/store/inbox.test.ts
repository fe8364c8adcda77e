import { cpSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openStops } from '../../src/core/state/queries.js';
import { Inbox } from '../../src/store/inbox.js';
import { readState } from '../../src/store/journal.js';
import { stoppedFor, turnsThatStop } from '../core/night.js';
import { finding } from '../core/values.js';
import { emptyRun, opened, storedRun } from './runs.js';

it('applies each reply once and to its own stop alone, wherever a kill falls', () => {
  const reasons = fc.array(fc.constantFrom(...Object.keys(turnsThatStop(''))), { minLength: 1, maxLength: 4 });
  const wishes = fc.array(
    fc.record({ kind: fc.constantFrom('resume', 'note', 'waive'), stop: fc.nat(3), approve: fc.boolean() }),
    { maxLength: 6 },
  );
  const seen = { torn: 0, refused: 0 };
  const property = fc.property(reasons, wishes, fc.noBias(fc.nat(100)), (stops, said, killedAt) => {
    const night = stoppedFor(stops);
    const run = storedRun(night.entries);
    const file = join(run.record, 'journal.jsonl');
    const before = { state: readState(run), size: readFileSync(file).length };
    const messages = said.map((each, index) => ({
      ...each,
      text: `Note ${index}`,
      task: `1-${each.stop + 1}`,
      finding: finding(`w${index}`),
    }));
    const inbox = new Inbox(run.record);
    for (const half of [messages.slice(0, 2), messages.slice(2)]) inbox.post(half);

    const calm = emptyRun();
    cpSync(run.record, calm.record, { recursive: true });
    new Inbox(calm.record).deliver(opened(calm), () => {});
    // A kill leaves any start of those bytes, and the inbox's files, which go only afterwards.
    const written = readFileSync(join(calm.record, 'journal.jsonl'));
    writeFileSync(file, written);
    truncateSync(file, before.size + Math.round(((written.length - before.size) * killedAt) / 100));
    seen.torn += Number(readFileSync(file, 'utf8').split('"reply_').length - 1 > readState(run).replies.length);
    for (let count = 0; count < 2; count++) inbox.deliver(opened(run), () => {});

    expect(readFileSync(file, 'utf8')).toBe(written.toString());
    const after = readState(run);
    expect(after.replies).toHaveLength(messages.length);
    for (const { text } of messages.filter(({ kind }) => kind === 'note'))
      expect(written.toString().split(text)).toHaveLength(2);
    const resumed = messages.flatMap(({ kind, task }) => (kind === 'resume' ? task : []));
    expect(openStops(after)).toEqual(openStops(before.state).filter(({ task }) => !resumed.includes(task)));
    const apart = ({ tasks, notes }) =>
      [...tasks, ...notes].filter(({ plan, task = plan.id }) => !messages.some((each) => each.task === task));
    expect(apart(after)).toEqual(apart(before.state));
    seen.refused += Number(written.includes('reply_refused'));
  });
  fc.assert(property, { seed: 20_300_108, numRuns: 60 });
  expect([seen.torn > 10, seen.refused > 10]).toEqual([true, true]);
});
