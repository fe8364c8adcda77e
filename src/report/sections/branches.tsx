import type { JSX } from 'hono/jsx/jsx-runtime';
import { shellWord } from '../../support/text.js';
import type { Report } from '../model.js';
import { Prose } from './parts.js';

export function Branches({ report: { branches, preparation, plan } }: { report: Report }): JSX.Element | null {
  if (preparation.branch === null) return null;
  const top = shellWord(preparation.branch);
  const file = shellWord(plan.replace(/^-/, './-'));
  const aside = preparation.whole_plan === null ? [] : [`git stash push ${file}  # sets your copy of the plan aside`];
  const back = preparation.whole_plan === 'yours' ? [`git restore --source=stash ${file}  # brings it back`] : [];
  const toBase = preparation.base === 'HEAD' ? [] : [`git switch ${shellWord(preparation.base)}`];
  return (
    <section id="branches">
      <h2>Try it and merge it</h2>
      <div class="card">
        <h3>The branches, from the bottom up</h3>
        <ol>
          {branches.map(({ branch, title }) => (
            <li>
              <code>{branch}</code> <Prose text={title} />
            </li>
          ))}
        </ol>
        <p>Each holds those before it. To try all of the work:</p>
        <pre class="command">{[...aside, `git switch ${top}`, ...preparation.setup].join('\n')}</pre>
        <p>To take all of it:</p>
        <pre class="command">{[...aside, ...toBase, `git merge ${top}`, ...back].join('\n')}</pre>
      </div>
    </section>
  );
}
