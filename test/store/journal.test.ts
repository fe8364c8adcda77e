import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Journal, readJournal, readState } from '../../src/store/journal.js';
import { readJournalFile } from '../../src/store/journal-file.js';
import { journalsOf } from '../../src/store/places.js';
import { played, runStarted } from '../core/night.js';
import { writeFiles } from '../support/scratch.js';
import { emptyRun, opened, storedRun } from './runs.js';

const PAUSED = { type: 'paused', reason: 'Asked.' };
const { entries, state } = played({}, { tasks: ['One', '+Two'] });
const edit = (path: string, change: (lines: string[]) => string[]) =>
  writeFileSync(path, change(readFileSync(path, 'utf8').split(/(?<=\n)/)).join(''));

it('refuses an event that does not fit before it writes, and keeps nothing that the format does not name', () => {
  const run = emptyRun();
  const journal = Journal.create(run, () => 0, runStarted());
  expect(() => journal.append(PAUSED, { type: 'budget_renewed', spentUsd: Number.NaN })).toThrow('does not fit');
  expect([journal.state.pause, readState(run).pause]).toEqual([null, null]);
  expect(journal.append({ ...PAUSED, mood: 'calm' })).toEqual([{ at: '1970-01-01T00:00:00.000Z', ...PAUSED }]);
});

it.each([
  '{"at":"2031-01-01T00:00:00.000Z","type":"task_split"}',
  '{"at":"2031-01-01T00:00:00.000Z","type":"stopped","stop":{"reason":"new"}}',
])('asks for a later pilot at the line %s', (line) => {
  const run = storedRun(entries);
  appendFileSync(journalsOf(run)[0], `${line}\n`);
  expect(() => readState(run)).toThrow(expect.objectContaining({ cure: expect.stringMatching(/^Update pilot\./) }));
});

const DAMAGES = [
  ['is empty', () => [], /^Start again with .+ -restart/],
  ['lacks an event before line 1', (lines) => lines.slice(1), /^Start again/],
  [
    'lacks an event before line 2',
    (lines) => lines.toSpliced(1, 1),
    /^Go on from line 1 with `pilot run plan.md -approve`/,
  ],
  ['has an event out of order on line 5', (lines) => lines.toSpliced(4, 0, lines[3]), /^Go on from line 4/],
  ['has something other than an event on line 7', (lines) => lines.with(6, '<<<<<<< HEAD\n'), /^Go on from line 6/],
];

describe('a damaged journal', () => {
  it.each(DAMAGES)('that %s is named, with a way on', (damage, change, cure) => {
    const run = storedRun(entries);
    opened(run);
    for (const path of journalsOf(run)) edit(path, change);
    expect(() => readState(run)).toThrow(
      expect.objectContaining({ message: expect.stringContaining(damage), cure: expect.stringMatching(cure) }),
    );
  });

  it.each([...DAMAGES, ['has lost its end', (lines) => lines.slice(0, 5)]])(
    'that %s is mended from its twin, whichever of the two it is',
    (_, change) => {
      for (const side of [0, 1]) {
        const run = storedRun(entries);
        opened(run);
        edit(journalsOf(run)[side], change);
        expect(opened(run).state).toEqual(state);
        for (const path of journalsOf(run)) expect(readJournalFile(path)).toMatchObject({ damage: null, state });
      }
    },
  );

  it("is not replaced by an older copy, or by another run's", () => {
    const run = storedRun(entries);
    opened(run);
    const [own, copy] = journalsOf(run);
    edit(copy, (lines) => lines.with(0, lines[0].replace('1970', '1971')));
    edit(own, (lines) => lines.slice(0, 5));
    expect(readJournal(run).path).toBe(own);
    writeFileSync(copy, readFileSync(own));
    edit(copy, (lines) => lines.slice(0, 2));
    edit(own, (lines) => lines.toSpliced(3, 1));
    expect(readJournal(run)).toMatchObject({ path: own, damage: 'lacks an event before line 4' });
  });

  it.each([
    'task_started',
    'attempt_started',
    'attempt_finished',
    'gate_started',
    'gate_finished',
    'committed',
    'task_finished',
  ])('of format 1, whose lines have no numbers, shows that it lacks a %s', (type) => {
    const run = emptyRun();
    const rest = entries.toSpliced(
      entries.findIndex((entry) => entry.type === type),
      1,
    );
    writeFiles(join(run.root, run.copies), {
      'journal.jsonl': rest.map((entry) => `${JSON.stringify(entry)}\n`).join(''),
    });
    expect(() => readState(run)).toThrow('lacks an event');
  });
});

describe('the copies', () => {
  it('come back with the next event, logs and ledger too, and stay out of git', () => {
    const run = storedRun(entries);
    const journal = opened(run);
    writeFiles(run.root, { [`${run.copies}/logs/1-1/001.log`]: 'Begun.\n' });
    journal.append({ type: 'note_left', task: '1-1', note: 'Hello' });
    appendFileSync(join(run.root, run.copies, 'logs/1-1/001.log'), 'Ended.\n');
    writeFiles(run.gitDir, { 'koryluspilot/usage.jsonl': '{}\n' });
    rmSync(join(run.root, 'tmp'), { recursive: true });
    journal.append(PAUSED);

    const read = (path: string) => readFileSync(join(run.root, 'tmp/koryluspilot', path), 'utf8');
    expect(['plan/logs/1-1/001.log', 'usage.jsonl', '.gitignore'].map(read)).toEqual([
      'Begun.\nEnded.\n',
      '{}\n',
      '*\n',
    ]);
    expect(read('plan/journal.jsonl')).toBe(readFileSync(journalsOf(run)[0], 'utf8'));
  });

  it('end no run when they cannot be written', () => {
    const run = storedRun(entries);
    writeFiles(run.root, { tmp: 'A file of the project.' });
    opened(run).append(PAUSED);
    expect(readState(run).pause).toBe('Asked.');
  });

  it('do not make a repository anew that has moved', () => {
    const run = storedRun(entries);
    const journal = opened(run);
    rmSync(run.root, { recursive: true });
    expect(() => journal.append(PAUSED)).toThrow('ENOENT');
    expect(() => journal.writeSnapshots()).toThrow('ENOENT');
    expect(existsSync(run.root)).toBe(false);
  });
});
