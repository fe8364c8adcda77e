import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';

export function Badge({ tone, children }: { tone: 'good' | 'bad' | 'warn'; children: Child }): JSX.Element {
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
