import type { JSX } from 'hono/jsx/jsx-runtime';
import { placeOf } from '../../core/state/finding-status.js';
import type { Page } from '../model.js';
import type { Question } from '../questions.js';
import { Badge, Choice, List, Prose, TaskLink, TextField } from './parts.js';

export function Stops({ page }: { page: Page }): JSX.Element | null {
  const { report, replies, isServed } = page;
  const open = [...report.stops.entries()].filter(([, { resumed_at }]) => resumed_at === null);
  if (open.length === 0) return null;
  return (
    <section id="stops">
      <h2>What needs you</h2>
      {open.map(([index, stop]) => {
        const questions = page.questions.filter((question) => question.stop === index);
        const takesNote = stop.role !== null && !stop.carried && stop.reason !== 'review_question';
        const label = stop.reason === 'escalated' ? 'Your answer' : 'A note for the agent, if you have one';
        return (
          <div class="card">
            <h3>
              {stop.task !== null && <TaskLink id={stop.task} />} <Prose text={stop.summary} />{' '}
              <Badge tone="bad">{stop.reason}</Badge>
            </h3>
            {questions.length === 0 && stop.details.map((detail) => detail.trim() !== '' && <pre>{detail}</pre>)}
            {questions.map((question) => (
              <Asked question={question} disabled={!isServed} />
            ))}
            {takesNote && isServed && (
              <TextField name={`note:${index}`} label={label} value={replies[`note:${index}`] ?? ''} disabled={false} />
            )}
            {isServed && (takesNote || questions.length > 0) && <button type="submit">Save</button>}
            <h4>Ways out</h4>
            <List texts={stop.ways_out} />
            <pre class="command">{stop.resume}</pre>
          </div>
        );
      })}
    </section>
  );
}

function Asked({
  question: { key, finding, ticks },
  disabled,
}: {
  question: Question;
  disabled: boolean;
}): JSX.Element {
  return (
    <fieldset class="question">
      <legend>
        {finding.title} <span class="quiet">{placeOf(finding)}</span>
      </legend>
      <p>
        <Prose text={finding.detail} />
      </p>
      {finding.options.map(({ text, recommended }, position) => (
        <Choice
          name={`choice:${key}`}
          value={String(position)}
          label={recommended ? `${text} (recommended)` : text}
          checked={ticks.chosen.includes(position)}
          disabled={disabled}
        />
      ))}
      <TextField name={`reply:${key}`} label="Or in your own words" value={ticks.reply} disabled={disabled} />
    </fieldset>
  );
}
