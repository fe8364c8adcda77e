import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Page } from '../model.js';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

export function Badge({ tone, children }: { tone: Tone; children: Child }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** Text in which `backticks` mark code. Nothing else in it means anything. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 === 0 ? piece : <code>{piece}</code>))}</>;
}

export function List({ texts }: { texts: readonly string[] }): JSX.Element | null {
  return texts.length === 0 ? null : (
    <ul>
      {texts.map((text) => (
        <li>
          <Prose text={text} />
        </li>
      ))}
    </ul>
  );
}

export function TaskLink({ id }: { id: string }): JSX.Element {
  return (
    <a class="id" href={`#task-${id}`}>
      {id}
    </a>
  );
}

export interface FieldProps {
  /** Names the field across reloads and updates, so that what was typed finds its way back. */
  id: string;
  name: string;
  label: string;
  value: string;
  disabled: boolean;
}

/** `about` tells, beside text whose field is gone, what that was written for. */
export function TextField({ id, name, label, value, disabled, about }: FieldProps & { about: string }): JSX.Element {
  return (
    <label class="field">
      {label}
      {/* A parser drops the first line break of a textarea, so it gets one to drop. */}
      <textarea id={id} data-about={about} name={name} rows={2} disabled={disabled}>
        {`\n${value}`}
      </textarea>
    </label>
  );
}

export function Choice({ id, name, label, value, disabled, checked }: FieldProps & { checked: boolean }): JSX.Element {
  return (
    <label class={`choice ${value}`}>
      <input type="radio" id={id} name={name} value={value} checked={checked} disabled={disabled} /> {label}
    </label>
  );
}

interface ReplyFormProps {
  id: string;
  page: Page;
  /** What it is addressed to. */
  to?: Record<string, string | number | null>;
  children: Child;
}

/** Its buttons say what is to be done. Nothing in it reaches the run until one is pressed. */
export function ReplyForm({ id, page, to = {}, children }: ReplyFormProps): JSX.Element {
  const hidden = Object.entries({ run: page.report.started, seen: page.seen, ...to });
  return (
    <form method="post" id={id} class="reply" autocomplete="off">
      {hidden.map(([name, value]) => value !== null && <input type="hidden" name={name} value={String(value)} />)}
      {children}
    </form>
  );
}

export function ActionButton({
  action,
  isUsual = false,
  children,
}: {
  action: string;
  isUsual?: boolean;
  children: Child;
}): JSX.Element {
  return (
    <button type="submit" name="do" value={action} class={isUsual ? undefined : 'other'}>
      {children}
    </button>
  );
}

/** Words that are shown as they were typed. */
export function Verbatim({ text }: { text: string }): JSX.Element {
  return <pre class="said">{`\n${text}`}</pre>;
}

export function LogLink({ log, page }: { log: string; page: Page }): JSX.Element {
  return page.isServed ? (
    <a href={`?log=${encodeURIComponent(log)}`}>Read the whole log</a>
  ) : (
    <>
      The whole log is <code>{log}</code>
    </>
  );
}
