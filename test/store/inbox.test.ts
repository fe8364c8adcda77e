import { appendFileSync, cpSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openStops } from '../../src/core/state/queries.js';
import { Inbox } from '../../src/store/inbox.js';
import { Journal, readState } from '../../src/store/journal.js';
import { runStarted, stoppedFor, turnsThatStop } from '../core/night.js';
import { finding } from '../core/values.js';
import { scratchDir } from '../support/scratch.js';

const now = () => 0;

it('applies each reply once and to its own stop alone, wherever a kill falls', () => {
  const reasons = fc.array(fc.constantFrom(...Object.keys(turnsThatStop(''))), { minLength: 1, maxLength: 4 });
  const wishes = fc.array(
    fc.record({ kind: fc.constantFrom('resume', 'note', 'waive'), stop: fc.nat(3), approve: fc.boolean() }),
    { maxLength: 6 },
  );
  const seen = { torn: 0, refused: 0 };
  const property = fc.property(reasons, wishes, fc.noBias(fc.nat(100)), (stops, said, killedAt) => {
    const night = stoppedFor(stops);
    const dir = scratchDir();
    const file = join(dir, 'journal.jsonl');
    writeFileSync(file, night.entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    const before = { state: readState(dir), size: readFileSync(file).length };
    const messages = said.map((each, index) => ({
      ...each,
      text: `Note ${index}`,
      task: `1-${each.stop + 1}`,
      finding: finding(`w${index}`),
    }));
    const inbox = new Inbox(dir);
    for (const half of [messages.slice(0, 2), messages.slice(2)]) inbox.post(half);

    const calm = scratchDir();
    cpSync(dir, calm, { recursive: true });
    new Inbox(calm).deliver(Journal.open(calm, now), () => {});
    // A kill leaves any start of those bytes, and the inbox's files, which go only afterwards.
    const written = readFileSync(join(calm, 'journal.jsonl'));
    writeFileSync(file, written);
    truncateSync(file, before.size + Math.round(((written.length - before.size) * killedAt) / 100));
    seen.torn += Number(readFileSync(file, 'utf8').split('"reply_').length - 1 > readState(dir).replies.length);
    for (let run = 0; run < 2; run++) inbox.deliver(Journal.open(dir, now), () => {});

    expect(readFileSync(file, 'utf8')).toBe(written.toString());
    const after = readState(dir);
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

it('refuses an event that does not fit before it writes, and keeps nothing that the format does not name', () => {
  const dir = scratchDir();
  const journal = Journal.create(dir, now, runStarted());
  const paused = { type: 'paused', reason: 'Asked.' };
  expect(() => journal.append(paused, { type: 'budget_renewed', spentUsd: Number.NaN })).toThrow('does not fit');
  expect([journal.state.pause, readState(dir).pause]).toEqual([null, null]);
  expect(journal.append({ ...paused, mood: 'calm' })).toEqual([{ at: '1970-01-01T00:00:00.000Z', ...paused }]);
});

it.each([
  ['{"at":"2031-01-01T00:00:00.000Z","type":"task_split"}', /^Update pilot\./],
  ['{"at":"2031-01-01T00:00:00.000Z","type":"stopped","stop":{"reason":"new"}}', /^Update pilot\./],
  ['<<<<<<< HEAD', /^Delete that line/],
])('gives the right cure for a journal with the line %s', (line, cure) => {
  const dir = scratchDir();
  Journal.create(dir, now, runStarted());
  appendFileSync(join(dir, 'journal.jsonl'), `${line}\n`);
  expect(() => readState(dir)).toThrow(expect.objectContaining({ cure: expect.stringMatching(cure) }));
});
