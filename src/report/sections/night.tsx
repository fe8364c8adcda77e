import type { JSX } from 'hono/jsx/jsx-runtime';
import { percent, WINDOW_NAMES } from '../../core/policy/quota.js';
import { describeHeadStarts } from '../../core/state/head-starts.js';
import { describeRecoveries } from '../../core/state/recovery.js';
import { groupBy } from '../../support/group.js';
import { formatDuration, localTime, zoneAt } from '../../support/text.js';
import type { Report } from '../model.js';
import { lengthOf, type QuotaSeries, SPAN_NAMES, type Span } from '../timeline.js';
import { TaskLink } from './parts.js';

interface Period {
  from: number;
  to: number;
}

const WIDTH = 1000;

export function Night({ report }: { report: Report }): JSX.Element | null {
  if (report.timeline.length === 0) return null;
  const period = { from: Date.parse(report.started), to: Date.parse(report.created_at) };
  const recoveries = describeRecoveries(report);
  const hasLanes = report.timeline.some(({ lane }) => lane > 0);
  const nameOf = ({ kind, role }: Span): string => (kind === 'agent' ? (role ?? '') : SPAN_NAMES[kind]);
  const names = [...new Set(report.timeline.map(nameOf))];
  const isWork = ({ kind }: Span): boolean => kind === 'agent' || kind === 'gate';
  const spans = report.timeline.toSorted((a, b) => Number(isWork(b)) - Number(isWork(a)) || a.lane - b.lane);
  const rows = groupBy(spans, (span) =>
    hasLanes && isWork(span) ? `lane ${span.lane + 1} ${nameOf(span)}` : nameOf(span),
  );
  return (
    <section id="night">
      <h2>The night</h2>
      <div class="card chart">
        <h3>Where the time went</h3>
        {[...rows].map(([name, spans]) => (
          <div class="row">
            <p>
              {name} <span class="quiet">{formatDuration(lengthOf(spans))}</span>
            </p>
            <Bars name={name} spans={spans} shade={names.indexOf(nameOf(spans[0])) % 3} period={period} />
          </div>
        ))}
        <Axis period={period} />
        <p class="quiet key">
          Times are {zoneAt(report.created_at)}.
          {report.timeline.some(({ failed }) => failed) && ' Red marks a failed gate or attempt.'}
        </p>
      </div>
      {report.ahead.started > 0 && (
        <div class="card">
          <h3>Work ahead of its turn</h3>
          <p>{describeHeadStarts(report.ahead)}</p>
        </div>
      )}
      {recoveries.length > 0 && (
        <div class="card">
          <h3>
            Waits and further tries <span class="quiet">in {zoneAt(report.created_at)}</span>
          </h3>
          <ul>
            {recoveries.map(({ task, text }) => (
              <li>
                {report.tasks.some(({ id }) => id === task) ? <TaskLink id={task ?? ''} /> : task} {text}
              </li>
            ))}
          </ul>
        </div>
      )}
      {report.usage.length > 0 && (
        <div class="card chart">
          <h3>Quota against its cap</h3>
          {report.usage.map((series) => (
            <div class="row">
              <p>
                {series.tool} {WINDOW_NAMES[series.window]}{' '}
                <span class="quiet">
                  {percent(series.percent)}, cap {percent(series.cap)}
                </span>
              </p>
              <Quota series={series} period={period} />
            </div>
          ))}
          <Axis period={period} />
          <p class="quiet key">Each chart runs from 0 to 100%. The dashed line is the cap.</p>
        </div>
      )}
    </section>
  );
}

type BarsProps = { name: string; spans: Span[]; shade: number; period: Period };

function Bars({ name, spans, shade, period }: BarsProps): JSX.Element {
  return (
    <svg
      class="bars"
      viewBox={`0 0 ${WIDTH} 10`}
      preserveAspectRatio="none"
      role="img"
      aria-label={`When ${name} took time`}
    >
      {spans.map(({ kind, task, label, failed, from, to }) => (
        <rect
          class={failed ? 'failed' : `${kind} shade-${shade}`}
          x={place(from, period)}
          width={Math.max(1.5, place(to, period) - place(from, period)).toFixed(1)}
          height="10"
        >
          <title>{`${task ?? ''} ${label}: ${formatDuration(to - from)}`.trim()}</title>
        </rect>
      ))}
    </svg>
  );
}

function Quota({
  series: { tool, window, cap, points },
  period,
}: {
  series: QuotaSeries;
  period: Period;
}): JSX.Element {
  const steps = points.map(({ at, percent: used, resets_at }, index) => {
    const isReset = resets_at !== null && resets_at < (points[index + 1]?.at ?? period.to);
    return `H${place(at, period)}V${100 - Math.min(used, 100)}${isReset ? `H${place(resets_at, period)}V100` : ''}`;
  });
  const peak = points.reduce((most, point) => Math.max(most, point.percent), 0);
  const label = `${tool}'s ${WINDOW_NAMES[window]} quota peaked at ${percent(peak)}, against a cap of ${percent(cap)}`;
  const line = `M${place(points[0]?.at ?? period.from, period)} 100${steps.join('')}H${WIDTH}`;
  return (
    <svg class="quota" viewBox={`0 0 ${WIDTH} 100`} preserveAspectRatio="none" role="img" aria-label={label}>
      <path class="area" d={`${line}V100Z`} />
      <path class="line" d={line} />
      <path class="cap" d={`M0 ${100 - cap}H${WIDTH}`} />
    </svg>
  );
}

function Axis({ period: { from, to } }: { period: Period }): JSX.Element {
  const hours = (to - from) / 3_600_000;
  const [start, end] = hours > 20 ? [5, 16] : hours > 0.2 ? [11, 16] : [11, 19];
  return (
    <div class="axis quiet">
      {[from, (from + to) / 2, to].map((time) => (
        <span>{localTime(time).slice(start, end)}</span>
      ))}
    </div>
  );
}

function place(time: number, { from, to }: Period): number {
  return Math.round(Math.min(1, Math.max(0, (time - from) / (to - from || 1))) * WIDTH * 10) / 10;
}
