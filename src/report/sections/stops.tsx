import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Ticks } from '../../core/format/records.js';
import { placeOf } from '../../core/state/finding-status.js';
import type { Page } from '../model.js';
import type { Question } from '../questions.js';
import type { StopCard } from '../stop-cards.js';
import { Files } from './diff.js';
import { ActionButton, Badge, Choice, List, LogLink, Prose, ReplyForm, TaskLink, TextField } from './parts.js';

type CardProps = { card: StopCard; page: Page };

/** The hunks of more files than this are folded, so that the buttons stay near. */
const FILES_UNFOLDED = 3;

export function Stops({ page }: { page: Page }): JSX.Element | null {
  const { cards } = page;
  if (cards.length === 0) return null;
  return (
    <section id="stops">
      <h2>{cards.every(({ isAnswered }) => isAnswered) ? 'What you have answered' : 'What needs you'}</h2>
      {cards.map((card) => (
        <div class="card stop" id={`stop-${card.name}`}>
          <Title card={card} page={page} />
          {card.isAnswered ? <Answered page={page} /> : <Open card={card} page={page} />}
        </div>
      ))}
    </section>
  );
}

function Title({ card: { stop, isAnswered, review }, page }: CardProps): JSX.Element {
  const summary =
    review === null || !page.isServed ? stop.summary : stop.summary.replace(/ for you in .*/, ' for you.');
  return (
    <h3>
      {stop.task !== null && (page.link?.stop ? <span class="id">{stop.task}</span> : <TaskLink id={stop.task} />)}{' '}
      <Prose text={summary} /> <Badge tone={isAnswered ? 'plain' : 'bad'}>{stop.reason}</Badge>
    </h3>
  );
}

function Answered({ page }: { page: Page }): JSX.Element {
  return (
    <p>
      <a href="#replies">Your reply</a> is on its way to {page.isRunning ? 'the run' : 'the next run'}.
    </p>
  );
}

function Open({ card, page }: CardProps): JSX.Element {
  const { name, stop, review, buttons, noteLabel, redos } = card;
  const terminal = (
    <>
      <List texts={card.waysOut} />
      <pre class="command">{card.command}</pre>
    </>
  );
  const evidence = (
    <>
      {review === null &&
        card.details.map((detail) =>
          stop.reason === 'escalated' ? (
            <p class="asked">
              <Prose text={detail} />
            </p>
          ) : (
            <pre>{detail}</pre>
          ),
        )}
      {card.logs.map((log) => (
        <p>
          <LogLink log={log} page={page} />
        </p>
      ))}
      <Findings card={card} page={page} />
      {review?.questions.map((question) => (
        <Asked name={name} question={question} ticks={review.ticks[question.index]} disabled={!page.isServed} />
      ))}
    </>
  );
  if (!page.isServed)
    return (
      <>
        {evidence}
        <h4>Ways out</h4>
        {terminal}
      </>
    );
  const about = `${stop.task ?? 'the run'} (${stop.summary})`;
  return (
    <ReplyForm id={`stop-${name}-form`} page={page} to={{ stop: name, task: stop.task, redos }}>
      {evidence}
      {noteLabel !== null && (
        <TextField id={`stop-${name}-note`} name="note" label={noteLabel} about={about} value="" disabled={false} />
      )}
      <div class="buttons">
        {buttons.map(([action, label], index) => (
          <ActionButton action={action} isUsual={index === 0 && (card.findings.length === 0 || card.isCarried)}>
            {label}
          </ActionButton>
        ))}
      </div>
      {redos !== null && (
        <details id={`stop-${name}-give-up`}>
          <summary>Give this work up</summary>
          <div class="buttons">
            <ActionButton action="redo">Do it again from nothing</ActionButton>
            <ActionButton action="drop">Drop the task</ActionButton>
          </div>
        </details>
      )}
      <details id={`stop-${name}-terminal`}>
        <summary>From a terminal</summary>
        {terminal}
      </details>
    </ReplyForm>
  );
}

function Findings({ card, page }: CardProps): JSX.Element {
  const { stop, isCarried } = card;
  return (
    <>
      {card.findings.map(({ finding, text, files, isWaived }) => (
        <div class="finding">
          <pre>{text}</pre>
          <Files files={files} task={stop.task ?? ''} page={page} isFolded={files.length > FILES_UNFOLDED} />
          {finding.check === 'secret' && (
            <p class="bad">If this secret is real, do not waive it: that would commit it.</p>
          )}
          {isWaived && <Badge tone="warn">waived</Badge>}
          {page.isServed && !isWaived && !isCarried && (
            <ActionButton action={`waive:${finding.id}`} isUsual={finding.check !== 'secret'}>
              Waive {finding.id}
            </ActionButton>
          )}
        </div>
      ))}
    </>
  );
}

type AskedProps = { name: string; question: Question; ticks: Ticks | undefined; disabled: boolean };

function Asked({ name, question: { index, key, finding }, ticks, disabled }: AskedProps): JSX.Element {
  const labels = finding.options.map(({ text, recommended }) => (recommended ? `${text} (recommended)` : text));
  const id = `stop-${name}-${index}`;
  return (
    <fieldset class="question">
      <legend>
        {finding.title} <span class="quiet">{placeOf(finding)}</span>
      </legend>
      <p>
        <Prose text={finding.detail} />
      </p>
      {[...labels, ...(disabled ? [] : ['None of these'])].map((label, position) => (
        <Choice
          id={`${id}-${position}`}
          name={`choice:${key}`}
          value={position < labels.length ? String(position) : 'none'}
          label={label}
          checked={ticks?.chosen.includes(position) ?? false}
          disabled={disabled}
        />
      ))}
      <TextField
        id={`${id}-reply`}
        name={`reply:${key}`}
        label="In your own words, which count before the option"
        about={`the question "${finding.title}"`}
        value={ticks?.reply ?? ''}
        disabled={disabled}
      />
    </fieldset>
  );
}
