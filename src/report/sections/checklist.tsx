import type { JSX } from 'hono/jsx/jsx-runtime';
import type { ReportItem } from '../model.js';
import { List, Prose } from './parts.js';

export function Checklist({ items }: { items: readonly ReportItem[] }): JSX.Element {
  return (
    <section id="checklist">
      <h2>What to try</h2>
      {items.length === 0 && <p>The agents named nothing to try by hand.</p>}
      {items.map(({ task, title, target, steps, expected }, index) => (
        <div class="card">
          <h3>
            {index + 1}. {title} <a href={`#task-${task}`}>{task}</a>
          </h3>
          {target !== '' && <pre>{target}</pre>}
          <List texts={steps} />
          <p>
            <strong>Expect:</strong> <Prose text={expected} />
          </p>
        </div>
      ))}
    </section>
  );
}
