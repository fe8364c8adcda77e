import type { JSX } from 'hono/jsx/jsx-runtime';
import { formatDuration, shellWord, zonedTime } from '../../support/text.js';
import { isLive, type Page, type Report } from '../model.js';
import { Figures } from './figures.js';
import { needsOf, outcomeOf } from './outcome.js';
import { ActionButton, Prose, ReplyForm, TaskLink } from './parts.js';

export function Heading({ report }: { report: Report }): JSX.Element {
  return (
    <header>
      <p class="quiet">
        <b class="brand">pilot</b> {report.plan} · report {report.version} · {zonedTime(report.created_at)}
      </p>
      <h1>{report.title}</h1>
      {report.scripted && <p class="quiet">This run was scripted: no real model wrote or reviewed anything.</p>}
    </header>
  );
}

/** The first screen. The page's script fetches it anew, and the rest of the page too when its stamp has changed. */
export function Overview({ page }: { page: Page }): JSX.Element {
  const { report, activities } = page;
  const [tone, outcome] = outcomeOf(page);
  return (
    <section id="overview" aria-labelledby="outcome" data-stamp={page.stamp}>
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
        <Controls page={page} />
      </div>
      <Figures report={report} />
    </section>
  );
}

/** For the link to one stop, which tells nothing of the rest. */
export function LinkOverview({ page }: { page: Page }): JSX.Element {
  const { cards, isRunning, report } = page;
  const isOpen = cards.some(({ isAnswered }) => !isAnswered);
  const notLive = `No run is alive, so a reply waits for the next \`pilot run ${shellWord(report.plan)}\`.`;
  return (
    <section id="overview" aria-labelledby="outcome" data-stamp={page.stamp}>
      <div class={`outcome ${isOpen ? 'bad' : cards.length > 0 ? 'info' : 'good'}`}>
        <h2 id="outcome">
          {isOpen ? 'This needs you' : cards.length > 0 ? 'Your reply is queued' : 'This stop is settled'}
        </h2>
        <p class="need">
          <Prose
            text={
              cards.length === 0
                ? 'Another stop brings a notification of its own.'
                : isRunning
                  ? 'The run is alive, and takes your reply at once.'
                  : notLive
            }
          />
        </p>
      </div>
    </section>
  );
}

export function Navigation({ page: { report, cards } }: { page: Page }): JSX.Element {
  const open = cards.filter(({ isAnswered }) => !isAnswered).length;
  return (
    <nav id="sections" aria-label="Sections">
      {open > 0 && (
        <a id="to-stops" class="urgent" href="#stops">
          Needs you ({open})
        </a>
      )}
      <a id="to-doubts" href="#doubts">
        Distrust
      </a>
      <a id="to-tasks" href="#tasks">
        Tasks
      </a>
      {report.timeline.length > 0 && (
        <a id="to-night" href="#night">
          Night
        </a>
      )}
      <a id="to-checklist" href="#checklist">
        Checklist
      </a>
      {report.branches.length > 0 && (
        <a id="to-branches" href="#branches">
          Merge
        </a>
      )}
    </nav>
  );
}

function Controls({ page }: { page: Page }): JSX.Element | null {
  const { isServed, link, isRunning, waitsForPerson, pauseAsked, report } = page;
  if (!isServed || link !== null || !isRunning || !(isLive(report.state) || waitsForPerson) || pauseAsked === 'end')
    return null;
  return (
    <ReplyForm id="controls" page={page}>
      <div class="buttons">
        {pauseAsked === null ? (
          <ActionButton action="pause">{waitsForPerson ? 'Pause' : 'Pause, and end the run'}</ActionButton>
        ) : (
          <>
            <ActionButton action="resume" isUsual>
              Go on
            </ActionButton>
            <ActionButton action="end">End the run</ActionButton>
          </>
        )}
      </div>
    </ReplyForm>
  );
}
