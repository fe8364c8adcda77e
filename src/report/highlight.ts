import { posix } from 'node:path';
import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';

export interface Token {
  text: string;
  /** A class of the page's style, or null for plain code. */
  style: string | null;
}

const STYLES: [RegExp, string][] = [
  [/keyword|selector-tag|hljs-name|section/, 'keyword'],
  [/string|regexp/, 'string'],
  [/comment|meta/, 'comment'],
  [/number|literal|hljs-attr|symbol/, 'constant'],
  [/title|built_in|hljs-type/, 'name'],
];

const lowlight = createLowlight(common);

/** Pieces of text, never markup, so the page escapes code as it does everything else. */
export function highlightLines(lines: readonly string[], path: string): Token[][] {
  const language = (posix.extname(path).slice(1) || posix.basename(path)).toLowerCase();
  if (!/^\w+$/.test(language) || !lowlight.registered(language)) return lines.map((text) => [{ text, style: null }]);
  const result: Token[][] = [[]];
  const visit = (node: RootContent, style: string | null): void => {
    if (node.type === 'element') {
      const own = STYLES.find(([pattern]) => pattern.test(String(node.properties.className)))?.[1] ?? null;
      for (const child of node.children) visit(child, own);
    } else if (node.type === 'text') {
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) result.push([]);
        if (text !== '') result.at(-1)?.push({ text, style });
      }
    }
  };
  for (const node of lowlight.highlight(language, lines.join('\n')).children) visit(node, null);
  return result;
}
