import type { JSX } from 'hono/jsx/jsx-runtime';
import { percent, WINDOW_NAMES } from '../../core/policy/quota.js';
import { dollars } from '../../core/state/spend.js';
import { counted, formatDuration, localTime, shellWord, withCommas } from '../../support/text.js';
import { unanswered } from '../checklist.js';
import type { Page } from '../model.js';
import { isLive, type Report } from '../model.js';
import { lengthOf } from '../timeline.js';
import { Prose, TaskLink, type Tone } from './parts.js';

const OUTCOMES: Record<Report['state'], [Tone, string]> = {
  running: ['info', 'Running'],
  waiting: ['info', 'Waiting'],
  interrupted: ['warn', 'Interrupted'],
  paused: ['warn', 'Paused'],
  stopped: ['bad', 'Stopped, and waiting for you'],
  awaiting_check: ['good', 'Finished, and ready for you to check'],
  verified: ['good', 'Verified'],
};

export function Heading({ report }: { report: Report }): JSX.Element {
  return (
    <header>
      <p class="quiet">
        <b class="brand">pilot</b> {report.plan} · report {report.version} · {localTime(report.created_at).slice(0, -3)}
      </p>
      <h1>{report.title}</h1>
      {report.scripted && <p class="quiet">This run was scripted: no real model wrote or reviewed anything.</p>}
    </header>
  );
}

/** The first screen. While a run is going, the page's script fetches it anew. */
export function Overview({ page }: { page: Page }): JSX.Element {
  const { report, activities } = page;
  const [tone, outcome] = OUTCOMES[report.state];
  const { done, total } = report.progress;
  const stage = `${report.version} ${isLive(report.state) ? 'live' : report.state} ${done} ${report.stops.length}`;
  return (
    <section aria-labelledby="outcome" data-stage={stage}>
      <div class={`outcome ${tone}`}>
        <h2 id="outcome">{outcome}</h2>
        <ul>
          {needsOf(page).map(([href, text]) => (
            <li>
              {href === null ? (
                <Prose text={text} />
              ) : (
                <a class="need" href={href}>
                  {text}
                </a>
              )}
            </li>
          ))}
        </ul>
        {activities.map(({ task, step, role, since, actions }) => (
          <div class="activity">
            <p>
              {task !== null && <TaskLink id={task} />} <b>{step}</b> {role !== null && `by ${role}`}{' '}
              <span class="quiet">for {formatDuration(Date.parse(report.created_at) - Date.parse(since))}</span>
            </p>
            {actions.length > 0 && <pre>{actions.join('\n')}</pre>}
          </div>
        ))}
      </div>
      <dl class="figures">
        <div>
          <dt>Tasks done</dt>
          <dd class="figure">
            {done} of {total}
          </dd>
          <dd>
            <progress value={done} max={total || 1} aria-label="Tasks done" />
          </dd>
        </div>
        <Figure name="Time" {...timeOf(report)} />
        <Figure name="Cost" {...costOf(report)} />
        <Figure name="Quota used" {...quotaOf(report)} />
      </dl>
    </section>
  );
}

export function Navigation({ report }: { report: Report }): JSX.Element {
  return (
    <nav aria-label="Sections">
      <a href="#doubts">Distrust</a>
      <a href="#tasks">Tasks</a>
      {report.timeline.length > 0 && <a href="#night">Night</a>}
      <a href="#checklist">Checklist</a>
      {report.branches.length > 0 && <a href="#branches">Merge</a>}
    </nav>
  );
}

/** What the person should do or know first, each with where to go. */
function needsOf({ report, answers }: Page): [string | null, string][] {
  const run = `\`pilot run ${shellWord(report.plan)}\``;
  const open = unanswered(report.items, answers).length;
  const needs: ([string | null, string] | false)[] = [
    ...report.stops
      .filter(({ resumed_at }) => resumed_at === null)
      .map(({ task, summary }): [string, string] => [
        '#stops',
        `${task === null ? '' : `${task}: `}${summary.replaceAll('`', '')}`,
      ]),
    ...report.doubts
      .filter(({ kind }) => kind === 'final')
      .slice(0, 3)
      .map(({ text }): [string, string] => ['#doubts', `The final review: ${text}`]),
    report.waiting !== null && [
      null,
      `Until ${localTime(report.waiting.until).slice(0, -3)}: ${report.waiting.reason}.`,
    ],
    ['paused', 'interrupted'].includes(report.state) && [
      null,
      `${report.pause ?? 'Nothing is lost.'} Go on with ${run}.`,
    ],
    report.doubts.length > 0 && ['#doubts', `${counted(report.doubts.length, 'reason')} to look twice`],
    report.state !== 'verified' && open > 0 && ['#checklist', `${counted(open, 'item')} to try by hand`],
    report.state === 'awaiting_check' &&
      open === 0 && [
        answers === null ? '#checklist' : null,
        answers === null ? 'Give your verdict' : `Your answers are saved. Go on with ${run}.`,
      ],
    report.state === 'verified' && ['#branches', 'You found nothing wrong. The work is ready to merge.'],
  ];
  return needs.filter((need) => need !== false);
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
  const parts = {
    agent: 'agents',
    gate: 'gate',
    usage_wait: 'quota waits',
    retry_wait: 'pauses between tries',
    human_wait: 'waiting for you',
  };
  const notes = Object.entries(parts).flatMap(([kind, name]) => {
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

function quotaOf({ usage }: Report): FigureText {
  const [most] = usage.toSorted(
    (a, b) => Number(b.window === 'weekly') - Number(a.window === 'weekly') || b.used - a.used,
  );
  if (most === undefined) return { value: 'unknown', notes: ['No CLI reported any.'] };
  const shown = usage.filter(({ window }) => window === most.window);
  return {
    value: percent(most.used),
    notes: shown.map(
      (each) => `${each.tool} ${WINDOW_NAMES[each.window]}: +${Math.round(each.used)} to ${percent(each.percent)}`,
    ),
  };
}
