import type { JSX } from 'hono/jsx/jsx-runtime';
import { shellWord } from '../../support/text.js';
import type { Report } from '../model.js';

export function Branches({ report: { tasks, base_branch } }: { report: Report }): JSX.Element {
  const top = shellWord(tasks.at(-1)?.branch ?? '');
  const toBase = base_branch === 'HEAD' ? '' : `git switch ${shellWord(base_branch)}\n`;
  return (
    <section id="branches">
      <h2>Branches</h2>
      <p>Each one holds those before it, so merge them in this order.</p>
      <ol>
        {tasks.map(({ branch, title }) => (
          <li>
            <code>{branch}</code> {title}
          </li>
        ))}
      </ol>
      <p>To try all of the work:</p>
      <pre>git switch {top}</pre>
      <p>To take all of it:</p>
      <pre>
        {toBase}git merge {top}
      </pre>
    </section>
  );
}
