import type { Change, ChangedFile } from '../git/diff.js';
import { highlightLines, type Token } from './highlight.js';
import type { RunView } from './view.js';

export interface FileDiff {
  path: string;
  old_path: string | null;
  status: 'A' | 'D' | 'M' | 'R';
  kind: 'deleted' | 'binary' | 'test' | 'generated' | 'impl';
  added: number;
  removed: number;
  hunks: Row[][];
  /** Not all of its changed lines are in `hunks`. */
  isCut: boolean;
}

export interface Row {
  sign: '+' | '-' | ' ';
  number: number;
  tokens: Token[];
}

type PlainRow = Omit<Row, 'tokens'> & { text: string };

const CONTEXT = 3;
const ROWS_PER_FILE = 400;
const LINE_LENGTH = 400;

/** A task's files, with at most `budget` rows among them. Implementation is served before tests. */
export function diffOf(change: Change, view: Pick<RunView, 'kindOf'>, budget: number): FileDiff[] {
  const kindOf = (file: ChangedFile): FileDiff['kind'] => {
    if (file.after === null) return 'deleted';
    if (file.after.text.includes('\0')) return 'binary';
    return view.kindOf(file);
  };
  const order = ['impl', 'test', 'deleted', 'generated', 'binary'];
  const files = change.files.map((file) => ({ file, kind: kindOf(file) }));
  let left = budget;
  return files
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind))
    .map(({ file, kind }) => {
      const { path, oldPath, before, after } = file;
      const isText = kind !== 'binary' && !before?.text.includes('\0');
      const hunks = isText && kind !== 'generated' ? hunksOf(file, Math.min(left, ROWS_PER_FILE)) : [];
      const rows = hunks.flat();
      left -= rows.length;
      const [added, removed] = isText ? [file.added.length, file.removed.length] : [0, 0];
      const isUnread = [before, after].some((version) => version !== null && version.size > 0 && version.text === '');
      return {
        path,
        old_path: oldPath === path ? null : oldPath,
        status: before === null ? 'A' : after === null ? 'D' : oldPath === path ? 'M' : 'R',
        kind,
        added,
        removed,
        hunks: hunks.map((hunk) => highlighted(hunk, path)),
        isCut: isUnread || rows.filter(({ sign }) => sign !== ' ').length < added + removed,
      };
    });
}

function hunksOf(file: ChangedFile, most: number): PlainRow[][] {
  const rows = alignedRows(file);
  const isShown = (index: number): boolean =>
    rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ sign }) => sign !== ' ');
  const hunks: PlainRow[][] = [];
  let [count, last] = [0, -2];
  for (const [index, row] of rows.entries()) {
    if (count >= most) break;
    if (!isShown(index)) continue;
    if (index > last + 1) hunks.push([]);
    hunks
      .at(-1)
      ?.push({ ...row, text: row.text.length > LINE_LENGTH ? `${row.text.slice(0, LINE_LENGTH)}…` : row.text });
    [count, last] = [count + 1, index];
  }
  return hunks;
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
  const lines = hunk.map(({ text }) => text.replace(/\r$/, '').replace(/[\r\u202a-\u202e\u2066-\u2069]/g, '\ufffd'));
  const tokens = highlightLines(lines, path);
  return hunk.map(({ sign, number }, index) => ({ sign, number, tokens: tokens[index] ?? [] }));
}
