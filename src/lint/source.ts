import { extname } from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import { withSyntaxTree } from '../gate/languages/syntax.js';
import { withPlainLineEnds } from '../support/text.js';
import { checkGo, checkTempl } from './languages/go.js';
import { checkJapaneseLines } from './languages/passage.js';
import { checkShell } from './languages/shell.js';
import { checkTypeScript } from './languages/typescript.js';
import type { Violation } from './style.js';

/** Null when the source does not parse. */
type Checker = (source: string) => Violation[] | Promise<Violation[] | null>;

const CHECKERS: Record<string, Checker> = {
  '.go': parsedAs('go', checkGo),
  '.templ': checkTempl,
  '.ts': parsedAs('typescript', checkTypeScript),
  '.sh': parsedAs('bash', checkShell),
  '.sql': checkEveryLine,
  '.css': checkEveryLine,
  '.toml': checkEveryLine,
};
export const SOURCE_EXTENSIONS = Object.keys(CHECKERS);

const GENERATED_HEADER = /^\/\/\s*Code generated .* DO NOT EDIT\.$/;
const HEADER_LINES = 20;

/** The violations in a source file, by line and section. Null when it does not parse. */
export async function checkSource(path: string, saved: string): Promise<Violation[] | null> {
  const check = CHECKERS[extname(path)];
  // Some grammars want a final line end.
  const source = `${withPlainLineEnds(saved)}\n`;
  if (check === undefined || isGenerated(path, source)) return [];
  const found = await check(source);
  if (found === null) return null;
  const once = new Map(found.map((violation) => [`${violation.line} ${violation.section}`, violation]));
  return [...once.values()].sort((a, b) => a.line - b.line || Number(a.section) - Number(b.section));
}

function isGenerated(path: string, source: string): boolean {
  return (
    path.endsWith('_templ.go') || source.split('\n', HEADER_LINES).some((line) => GENERATED_HEADER.test(line.trim()))
  );
}

function parsedAs(grammar: string, check: (root: Node, source: string) => Violation[]): Checker {
  return (source: string): Promise<Violation[] | null> =>
    withSyntaxTree(grammar, source, (root) => (root.hasError ? null : check(root, source)));
}

function checkEveryLine(text: string): Violation[] {
  return checkJapaneseLines({ line: 1, text, backticks: 'code' });
}
