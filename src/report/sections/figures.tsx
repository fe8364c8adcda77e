import type { JSX } from 'hono/jsx/jsx-runtime';
import { percent, WINDOW_NAMES } from '../../core/policy/quota.js';
import { dollars } from '../../core/state/spend.js';
import { formatDuration, withCommas } from '../../support/text.js';
import type { Report } from '../model.js';
import { lengthOf, SPAN_NAMES } from '../timeline.js';

export function Figures({ report }: { report: Report }): JSX.Element {
  const { done, total, dropped } = report.progress;
  return (
    <dl class="figures">
      <div>
        <dt>Tasks done</dt>
        <dd class="figure">
          {done} of {total}
        </dd>
        <dd>
          <progress value={done} max={total || 1} aria-label="Tasks done" />
        </dd>
        {dropped.length > 0 && <dd class="quiet">and {dropped.length} dropped</dd>}
      </div>
      <Figure name="Time" {...timeOf(report)} />
      <Figure name="Cost" {...costOf(report)} />
      <Figure name="Quota" {...quotaOf(report)} />
    </dl>
  );
}

interface FigureText {
  value: string;
  notes: string[];
}

function Figure({ name, value, notes }: FigureText & { name: string }): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd class="figure">{value}</dd>
      {notes.map((note) => (
        <dd class="quiet">{note}</dd>
      ))}
    </div>
  );
}

function timeOf({ started, created_at, timeline }: Report): FigureText {
  const notes = Object.entries(SPAN_NAMES).flatMap(([kind, name]) => {
    const length = lengthOf(timeline.filter((span) => span.kind === kind));
    return length < 500 ? [] : `${name} ${formatDuration(length)}`;
  });
  return { value: formatDuration(Date.parse(created_at) - Date.parse(started)), notes };
}

function costOf({ costs }: Report): FigureText {
  const prices = costs.flatMap(({ cost_usd }) => cost_usd ?? []);
  return {
    value: prices.length === 0 ? 'unknown' : dollars(prices.reduce((sum, price) => sum + price, 0)),
    notes: costs.map(({ tool, tokens, cost_usd }) =>
      cost_usd === null ? `${tool}: ${withCommas(tokens)} tokens` : `${tool}: at list price`,
    ),
  };
}

/** The figure is of the window that is nearest to its cap, since that is the one that a wait is for. */
function quotaOf({ usage }: Report): FigureText {
  const windows = usage.toSorted((a, b) => b.percent / b.cap - a.percent / a.cap);
  if (windows[0] === undefined) return { value: 'unknown', notes: ['No CLI reported any.'] };
  return {
    value: percent(windows[0].percent),
    notes: windows.map(
      (each) =>
        `${each.tool} ${WINDOW_NAMES[each.window]}: ${percent(each.percent)}, +${Math.round(each.used)} in this run`,
    ),
  };
}
