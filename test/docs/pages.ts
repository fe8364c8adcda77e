import { readdirSync, readFileSync } from 'node:fs';
import type { Code, Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { shippedPath } from '../../src/support/shipped.js';

export interface Page {
  /** From the top of the repository. */
  path: string;
  /** Every node, in the order of the text. */
  nodes: Nodes[];
}

export function readPage(path: string): Page {
  return { path, nodes: flattened(fromMarkdown(readFileSync(shippedPath(path), 'utf8'))) };
}

function flattened(node: Nodes): Nodes[] {
  return [node, ...('children' in node ? node.children.flatMap(flattened) : [])];
}

const inDocs = readdirSync(shippedPath('docs'), { recursive: true, encoding: 'utf8' });

export const PAGES = ['README.md', ...inDocs.filter((name) => name.endsWith('.md')).map((name) => `docs/${name}`)]
  .sort()
  .map(readPage);

export function blocksIn(nodes: Nodes[], ...languages: string[]): Code[] {
  return nodes.filter((node) => node.type === 'code').filter(({ lang }) => languages.includes(lang ?? ''));
}

export function placeOf({ path }: Page, node: Nodes): string {
  return `${path}:${node.position?.start.line}`;
}
