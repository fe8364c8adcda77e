import type { GateFinding } from '../core/format/findings.js';
import type { ChangedFile, Version } from '../git/diff.js';
import { highlightLines, type Token } from './highlight.js';
import type { RunView } from './view.js';

export interface FileDiff {
  path: string;
  old_path: string | null;
  status: 'A' | 'D' | 'M' | 'R';
  kind: 'deleted' | 'binary' | 'test' | 'generated' | 'impl';
  added: number;
  removed: number;
  /** What has changed that no line shows. */
  notes: string[];
  hunks: Row[][];
  /** Not all of its changed lines are in `hunks`. */
  isCut: boolean;
}

export interface Row {
  sign: '+' | '-' | ' ';
  number: number;
  tokens: Token[];
}

type PlainRow = Omit<Row, 'tokens'> & { text: string; isShortened?: boolean };

const CONTEXT = 3;
const ROWS_PER_FILE = 400;
const ROWS_FOR_FINDINGS = 2000;
const LINE_LENGTH = 400;
/** Before the first difference in a long line. */
const LEAD = 80;
/** Around the line of a finding, in a file that has too many. */
const NEAR = 20;
const MODES: Record<string, string> = {
  100644: 'a plain file',
  100755: 'executable',
  120000: 'a link',
  160000: 'a submodule',
};

/**
 * A task's files, with at most `budget` rows among them. Implementation is served before tests. The files that `findings`
 * name have a budget of their own, whatever their kind, since the person must judge those.
 */
export function diffOf(
  changed: readonly ChangedFile[],
  view: Pick<RunView, 'kindOf'>,
  budget: number,
  findings: readonly GateFinding[] = [],
): FileDiff[] {
  const kindOf = (file: ChangedFile): FileDiff['kind'] => {
    if (file.after === null) return 'deleted';
    if (file.after.text.includes('\0')) return 'binary';
    return view.kindOf(file);
  };
  const order = ['impl', 'test', 'deleted', 'generated', 'binary'];
  const files = changed.map((file) => ({ file, kind: kindOf(file) }));
  const left = { named: ROWS_FOR_FINDINGS, others: budget };
  return files
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind))
    .map(({ file, kind }) => {
      const { path, oldPath, before, after } = file;
      const isText = kind !== 'binary' && !before?.text.includes('\0');
      const pool = findings.some((finding) => isAbout(finding, path)) ? 'named' : 'others';
      const lines = findings.flatMap((finding) => (finding.path === path ? (finding.line ?? []) : []));
      const isShown = isText && (kind !== 'generated' || pool === 'named') && left[pool] > 0;
      const hunks = isShown ? hunksOf(file, Math.min(left[pool], ROWS_PER_FILE), lines) : [];
      const rows = hunks.flat();
      left[pool] -= rows.length;
      const [added, removed] = isText ? [file.added.length, file.removed.length] : [0, 0];
      const isUnread = [before, after].some((version) => version !== null && version.size > 0 && version.text === '');
      return {
        path,
        old_path: oldPath === path ? null : oldPath,
        status: before === null ? 'A' : after === null ? 'D' : oldPath === path ? 'M' : 'R',
        kind,
        added,
        removed,
        notes: notesOn(file, isText),
        hunks: hunks.map((hunk) => highlighted(hunk, path)),
        isCut:
          isUnread ||
          rows.some(({ isShortened }) => isShortened) ||
          rows.filter(({ sign }) => sign !== ' ').length < added + removed,
      };
    });
}

export function isAbout({ path: own, evidence }: Pick<GateFinding, 'path' | 'evidence'>, path: string): boolean {
  return own === path || evidence.some((line) => line.startsWith(`${path}:`));
}

function notesOn({ before, after }: ChangedFile, isText: boolean): string[] {
  if (after === null) return [];
  if (before === null) return after.mode === '100644' ? [] : [`It is ${MODES[after.mode]}.`];
  const lineEnds = ({ text }: Version): string =>
    [...(/(?<!\r)\n/.test(text) ? ['LF'] : []), ...(text.includes('\r\n') ? ['CRLF'] : [])].join(' and ');
  const hasTexts = isText && before.text !== '' && after.text !== '';
  const notes = [
    before.mode !== after.mode &&
      `It was ${MODES[before.mode]} (${before.mode}), and is now ${MODES[after.mode]} (${after.mode}).`,
    before.id !== after.id &&
      after.mode === '160000' &&
      `It moved from ${before.id.slice(0, 8)} to ${after.id.slice(0, 8)}.`,
    before.id !== after.id && !isText && `Its content changed, from ${before.size} to ${after.size} bytes.`,
    hasTexts &&
      lineEnds(before) &&
      lineEnds(after) &&
      lineEnds(before) !== lineEnds(after) &&
      `Its line ends were ${lineEnds(before)}, and are now ${lineEnds(after)}.`,
    hasTexts &&
      before.text.endsWith('\n') !== after.text.endsWith('\n') &&
      `Its last line has ${after.text.endsWith('\n') ? 'gained' : 'lost'} its line end.`,
  ];
  return notes.flatMap((note) => note || []);
}

/** `wanted` are lines that must be seen, if not all can. */
function hunksOf(file: ChangedFile, most: number, wanted: readonly number[]): PlainRow[][] {
  const rows = alignedRows(file);
  const isNarrowed = wanted.length > 0 && file.added.length + file.removed.length > most / 2;
  const isShown = ({ number }: PlainRow, index: number): boolean =>
    (!isNarrowed || wanted.some((line) => Math.abs(line - number) <= NEAR)) &&
    rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ sign }) => sign !== ' ');
  const counterparts = counterpartsIn(rows);
  const hunks: PlainRow[][] = [];
  let [count, last] = [0, -2];
  for (const [index, row] of rows.entries()) {
    if (count >= most) break;
    if (!isShown(row, index)) continue;
    if (index > last + 1) hunks.push([]);
    hunks.at(-1)?.push(withDifferenceInView(row, counterparts.get(row)?.text));
    [count, last] = [count + 1, index];
  }
  return hunks;
}

/** Pairs each removed line with the added one that takes its place, both ways. */
function counterpartsIn(rows: readonly PlainRow[]): Map<PlainRow, PlainRow> {
  const pairs = new Map<PlainRow, PlainRow>();
  let removed: PlainRow[] = [];
  let taken = 0;
  for (const row of rows) {
    const old = row.sign === '+' ? removed[taken++] : undefined;
    if (old !== undefined) pairs.set(old, row).set(row, old);
    if (row.sign === ' ' && taken + removed.length > 0) [removed, taken] = [[], 0];
    if (row.sign === '-') removed.push(row);
  }
  return pairs;
}

/** Two lines that differ must not look alike: not by their line ends, and not because they are cut short. */
function withDifferenceInView(row: PlainRow, other: string | undefined): PlainRow {
  const text = row.text.replace(/\r$/, other === undefined || other.endsWith('\r') ? '' : '␍');
  if (text.length <= LINE_LENGTH) return { ...row, text };
  let same = 0;
  while (other !== undefined && same < text.length && text[same] === other[same]) same++;
  const start = same > LINE_LENGTH - LEAD ? same - LEAD : 0;
  const end = start + LINE_LENGTH;
  return {
    ...row,
    text: `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`,
    isShortened: true,
  };
}

/** The new file's lines, with the removed ones where they stood. */
function alignedRows({ after, added, removed }: ChangedFile): PlainRow[] {
  const lines = after?.text ? after.text.replace(/\n$/, '').split('\n') : [];
  const isAdded = new Set(added.map(({ number }) => number));
  const gone = new Map(removed.map(({ number, text }) => [number, text]));
  const rows: PlainRow[] = [];
  for (let old = 1, number = 1; gone.has(old) || number <= lines.length; ) {
    if (gone.has(old)) {
      rows.push({ sign: '-', number: old, text: gone.get(old++) ?? '' });
      continue;
    }
    if (!isAdded.has(number)) old++;
    rows.push({ sign: isAdded.has(number) ? '+' : ' ', number, text: lines[number++ - 1] ?? '' });
  }
  return rows;
}

function highlighted(hunk: readonly PlainRow[], path: string): Row[] {
  // Direction marks would let a line read otherwise than it runs.
  const lines = hunk.map(({ text }) => text.replace(/[\r\u202a-\u202e\u2066-\u2069]/g, '\ufffd'));
  const tokens = highlightLines(lines, path);
  return hunk.map(({ sign, number }, index) => ({ sign, number, tokens: tokens[index] ?? [] }));
}
