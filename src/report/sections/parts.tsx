import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';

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
  name: string;
  label: string;
  value: string;
  disabled: boolean;
}

export function TextField({ name, label, value, disabled }: FieldProps): JSX.Element {
  return (
    <label class="field">
      {label}
      {/* A parser drops the first line break of a textarea, so it gets one to drop. */}
      <textarea name={name} rows={2} disabled={disabled}>
        {`\n${value}`}
      </textarea>
    </label>
  );
}

export function Choice({ name, label, value, disabled, checked }: FieldProps & { checked: boolean }): JSX.Element {
  return (
    <label class={`choice ${value}`}>
      <input type="radio" name={name} value={value} checked={checked} disabled={disabled} /> {label}
    </label>
  );
}
