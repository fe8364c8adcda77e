/** Tells a reader of the file's source not to edit it. */
export const GENERATED = '<!-- Written by `make schema`. Edit the definitions under src/, and not this page. -->';

/** Unpadded, so that a changed cell changes one line. Without rows there is no table. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string[] {
  if (rows.length === 0) return [];
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [[headings, headings.map(() => '---'), ...rows].map(line).join('\n')];
}

export function fenced(language: string, text: string): string {
  return `\`\`\`${language}\n${text}\n\`\`\``;
}

export function code(text: string): string {
  return `\`${text}\``;
}

export function page(blocks: readonly string[]): string {
  return `${blocks.join('\n\n')}\n`;
}
