import { oneLine } from '../../support/text.js';

/** Words from an agent, a plan or git, on one line, where they can neither forge a marker nor hide one. */
export function inline(text: string): string {
  return oneLine(text).replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|[<\\`]|!(?=\[)/g, (match) =>
    match.length === 1 ? `\\${match}` : match,
  );
}

export function code(text: string): string {
  const line = oneLine(text);
  if (!line.includes('`')) return `\`${line}\``;
  const ticks = '`'.repeat(Math.max(...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${ticks} ${line} ${ticks}`;
}

/** A quote ends every fence and comment that is open in it, and no marker counts there. */
export function quoted(text: string): string {
  return text
    .split('\n')
    .map((line) => `> ${line}`.trimEnd())
    .join('\n');
}

export function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}`).join('\n');
}
