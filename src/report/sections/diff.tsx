import type { JSX } from 'hono/jsx/jsx-runtime';
import type { FileDiff, Row } from '../diff.js';

const STATUS_WORDS = { A: 'new', D: 'deleted', M: '', R: 'moved' };

export function FileView({ file, open }: { file: FileDiff; open: boolean }): JSX.Element {
  const kind = file.kind === 'binary' || file.kind === 'generated' ? file.kind : '';
  return (
    <details class="file" open={open}>
      <summary>
        <code>{file.old_path === null ? file.path : `${file.old_path} → ${file.path}`}</code> <Counts files={[file]} />{' '}
        <span class="quiet">{`${STATUS_WORDS[file.status]} ${kind}`}</span>
      </summary>
      {file.hunks.map((hunk) => (
        <div class="hunk">{hunk.map(rowView)}</div>
      ))}
      {file.isCut && (
        <p class="quiet">
          {file.hunks.length === 0 ? 'This is' : 'The rest is'} left out here. <code>git diff</code> shows all of it.
        </p>
      )}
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
