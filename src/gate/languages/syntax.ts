import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Node, Parser } from '@vscode/tree-sitter-wasm';
import { shippedPath } from '../../support/shipped.js';

const parsers = new Map<string, Promise<Parser>>();
let started: Promise<void> | undefined;

/** Gives `read` the text's syntax tree, which lasts only for that call. A grammar is loaded when it is first needed. */
export async function withSyntaxTree<T>(grammar: string, text: string, read: (root: Node) => T): Promise<T> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (tree === null) throw new Error(`The ${grammar} parser gave no tree.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export function nodesOf(root: Node, ...types: string[]): Node[] {
  return root.descendantsOfType(types).filter((node) => node !== null);
}

export function fieldText(node: Node, field: string): string {
  return node.childForFieldName(field)?.text ?? '';
}

async function loadParser(grammar: string): Promise<Parser> {
  const require = createRequire(import.meta.url);
  const { Parser, Language }: typeof import('@vscode/tree-sitter-wasm') = require('@vscode/tree-sitter-wasm');
  started ??= Parser.init();
  await started;
  // The build puts the grammars that this package lacks in `dist`.
  const own = shippedPath(`dist/grammars/tree-sitter-${grammar}.wasm`);
  const language = await Language.load(
    existsSync(own) ? own : require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`),
  );
  return new Parser().setLanguage(language);
}
