import type { JSX } from 'hono/jsx/jsx-runtime';
import type { FileDiff, Row } from '../diff.js';
import type { Page } from '../model.js';

const STATUS_WORDS = { A: 'new', D: 'deleted', M: '', R: 'moved' };

interface FilesProps {
  files: readonly FileDiff[];
  task: string;
  page: Page;
  isFolded?: boolean;
}

/** Where any of it is left out, it says how to see all. */
export function Files({ files, task, page, isFolded = false }: FilesProps): JSX.Element {
  return (
    <>
      {files.map((file) => (
        <FileView
          file={file}
          open={!isFolded && file.hunks.length > 0 && (file.kind !== 'deleted' || files.length === 1)}
        />
      ))}
      {files.some(({ isCut }) => isCut) && (
        <p class="quiet">
          {page.isServed && <a href={`?diff=${encodeURIComponent(task)}`}>Read the whole diff.</a>} This prints all of
          it: <code class="command">{page.diffCommands.get(task)}</code>
        </p>
      )}
    </>
  );
}

function FileView({ file, open }: { file: FileDiff; open: boolean }): JSX.Element {
  const kind = file.kind === 'binary' || file.kind === 'generated' ? file.kind : '';
  return (
    <details class="file" open={open}>
      <summary>
        <code>{file.old_path === null ? file.path : `${file.old_path} → ${file.path}`}</code> <Counts files={[file]} />{' '}
        <span class="quiet">{[STATUS_WORDS[file.status], kind, ...file.notes].join(' ')}</span>
      </summary>
      {file.hunks.map((hunk) => (
        <div class="hunk">{hunk.map(rowView)}</div>
      ))}
      {file.isCut && <p class="quiet">{file.hunks.length === 0 ? 'This is' : 'Some of it is'} left out here.</p>}
    </details>
  );
}

export function Counts({ files }: { files: readonly FileDiff[] }): JSX.Element {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <span class="counts">
      <span class="good">+{total('added')}</span> <span class="bad">−{total('removed')}</span>
    </span>
  );
}

function rowView({ sign, number, tokens }: Row): JSX.Element {
  const Line = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'div';
  return (
    <Line data-line={`${number} ${sign}`}>
      {tokens.map(({ text, style }) => (style === null ? text : <span class={style}>{text}</span>))}
    </Line>
  );
}
