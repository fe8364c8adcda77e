import type { JSX } from 'hono/jsx/jsx-runtime';
import { DOUBT_TITLES, type Doubt } from '../doubts.js';
import { Prose } from './parts.js';

export function Doubts({ doubts }: { doubts: readonly Doubt[] }): JSX.Element {
  const groups = Object.entries(DOUBT_TITLES)
    .map(([kind, title]) => ({ title, own: doubts.filter((doubt) => doubt.kind === kind) }))
    .filter(({ own }) => own.length > 0);
  return (
    <section id="doubts">
      <h2>What to distrust</h2>
      {groups.length === 0 && <p>Nothing stands out. Every branch passed its gate, and was reviewed as it is.</p>}
      {groups.map(({ title, own }) => (
        <div class="card doubt">
          <h3>{title}</h3>
          {own.map(({ task, text, details }) => (
            <>
              <p>
                {task !== null && <a href={`#task-${task}`}>{task}</a>} <Prose text={text} />
              </p>
              {details.length > 0 && <pre>{details.join('\n')}</pre>}
            </>
          ))}
        </div>
      ))}
    </section>
  );
}
