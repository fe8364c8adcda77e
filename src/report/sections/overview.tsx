import type { JSX } from 'hono/jsx/jsx-runtime';
import { counted, formatDuration } from '../../support/text.js';
import type { Report } from '../model.js';

export function Overview({ report }: { report: Report }): JSX.Element {
  const { progress, costs, created_at, started } = report;
  const figures = [
    ['Tasks done', `${progress.done} of ${progress.total}`],
    ['Time', formatDuration(Date.parse(created_at) - Date.parse(started))],
    ...costs.map(({ tool, runs, cost_usd, tokens }) => [
      `${tool}, ${counted(runs, 'run')}${cost_usd === null ? ' (reports no price)' : ' (at list price)'}`,
      cost_usd === null ? `${tokens.toLocaleString('en')} tokens` : `$${cost_usd.toFixed(2)}`,
    ]),
  ];
  return (
    <header>
      <p class="quiet">
        {report.plan} · report {report.version} · {new Date(created_at).toLocaleString('sv').slice(0, -3)}
      </p>
      <h1>{report.title}</h1>
      {report.scripted && <p class="notice">This run was scripted: no real model wrote or reviewed anything.</p>}
      <dl class="figures">
        {figures.map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <nav aria-label="Sections">
        <a href="#doubts">What to distrust ({report.doubts.length})</a>
        <a href="#tasks">Tasks</a>
        <a href="#checklist">What to try ({report.items.length})</a>
        <a href="#branches">Branches</a>
      </nav>
    </header>
  );
}
