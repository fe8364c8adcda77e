import type { Node } from '@vscode/tree-sitter-wasm';
import type { Change, ChangedFile, Line, Version } from '../../git/diff.js';
import { type FileKinds, isFixture } from '../file-kinds.js';
import { csharp } from './csharp.js';
import { go } from './go.js';
import { java } from './java.js';
import { javascript } from './javascript.js';
import { kotlin } from './kotlin.js';
import type { Language } from './language.js';
import { php } from './php.js';
import { python } from './python.js';
import { ruby } from './ruby.js';
import { rust } from './rust.js';
import { fieldText, nodesOf, withSyntaxTree } from './syntax.js';

const LANGUAGES: Language[] = [javascript, python, go, ruby, rust, java, kotlin, csharp, php];

export interface Span {
  start: number;
  end: number;
}

export interface CodeLine extends Line {
  /** Of its last character. */
  offset: number;
}

export interface TestCase extends Span {
  name: string;
  /** Without comments, and with single spaces. */
  body: string;
}

export interface FunctionSpan extends Span {
  name: string;
  body: Span;
}

/** One version of a file, parsed. */
export interface Source {
  language: Language;
  path: string;
  text: string;
  /** The text with comments blanked. */
  bare: string;
  /** The text with comments and the insides of strings blanked, so that offsets and lines are the same. */
  code: string;
  comments: Span[];
  /** Whether a test runner would look in it. */
  holdsCases: boolean;
  cases: TestCase[];
  functions: FunctionSpan[];
  /** The parts of a source file that are its tests. */
  inlineTests: Span[];
}

export interface SourceChange {
  file: ChangedFile;
  before: Source | null;
  after: Source | null;
}

export async function readSources({ files }: Change, kinds: FileKinds): Promise<SourceChange[]> {
  const sources: SourceChange[] = [];
  for (const file of files.filter((each) => !kinds.isGenerated(each))) {
    const [before, after] = [await readSource(file.before, kinds), await readSource(file.after, kinds)];
    if (before !== null || after !== null) sources.push({ file, before, after });
  }
  return sources;
}

export function isWithin(offset: number, spans: readonly Span[]): boolean {
  return spans.some(({ start, end }) => start <= offset && offset < end);
}

export function lineAt({ text }: Source, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** The lines that a change adds to a file, without their comments. */
export function addedLines({ file, after }: SourceChange): CodeLine[] {
  const added = new Set(file.added.map(({ number }) => number));
  let offset = 0;
  const lines = (after?.bare.split('\n') ?? []).map((text, index) => {
    offset += text.length + 1;
    return { number: index + 1, text, offset: offset - 2 };
  });
  return lines.filter(({ number }) => added.has(number));
}

export function addedCodeLines(change: SourceChange): CodeLine[] {
  return addedLines(change).filter(({ offset }) => !isWithin(offset, change.after?.inlineTests ?? []));
}

/** A source file's inline tests, or the rest of it, in one of its three forms. */
export function textOf(source: Source | null, part: 'tests' | 'code', form: 'text' | 'bare' | 'code' = 'text'): string {
  if (source === null) return '';
  const { [form]: text, inlineTests } = source;
  if (part === 'tests') return inlineTests.map(({ start, end }) => text.slice(start, end)).join('\n');
  return [0, ...inlineTests.map(({ end }) => end)]
    .map((from, index) => text.slice(from, inlineTests[index]?.start))
    .join('');
}

async function readSource(version: Version | null, kinds: FileKinds): Promise<Source | null> {
  if (version === null || isFixture(version.path)) return null;
  const { path, text } = version;
  for (const language of LANGUAGES) {
    const grammar = Object.entries(language.grammars).find(([, paths]) => paths.test(path))?.[0];
    if (grammar === undefined) continue;
    return withSyntaxTree(grammar, text, (root) => {
      const comments = nodesOf(root, 'comment', 'line_comment', 'block_comment').map(spanOf);
      const bare = blanked(text, comments);
      const holdsCases = language.holdsCases?.(path) ?? kinds.isTest(path);
      const cases = (holdsCases ? language.cases(root) : []).map(({ name, whole, body }) => ({
        ...spanOf(whole),
        name,
        body: bare.slice(body.startIndex, body.endIndex).replace(/\s+/g, ' ').trim(),
      }));
      const code = blanked(bare, nodesOf(root, ...language.textNodes).map(spanOf));
      const functions = nodesOf(root, ...language.functionNodes).flatMap(functionOf);
      const inlineTests = language.inlineTests?.(root).map(spanOf) ?? [];
      return { language, path, text, bare, code, comments, holdsCases, cases, functions, inlineTests };
    });
  }
  return null;
}

/** One with no name of its own goes by what it is assigned to. A callback has none, and is left out. */
function functionOf(node: Node): FunctionSpan[] {
  const body =
    node.childForFieldName('body') ?? (node.lastNamedChild?.type === 'function_body' ? node.lastNamedChild : null);
  const isAssigned = node.parent !== null && /declarator|pair|field_definition/.test(node.parent.type);
  const name = fieldText(node, 'name') || (isAssigned ? (node.parent?.firstNamedChild?.text ?? '') : '');
  return body === null || name === '' ? [] : [{ ...spanOf(node), name, body: spanOf(body) }];
}

function spanOf({ startIndex, endIndex }: Node): Span {
  return { start: startIndex, end: endIndex };
}

function blanked(text: string, spans: readonly Span[]): string {
  const pieces: string[] = [];
  let done = 0;
  for (const { start, end } of spans.filter((span, index) => span.start >= (spans[index - 1]?.end ?? 0))) {
    pieces.push(text.slice(done, start), text.slice(start, end).replace(/[^\n]/g, ' '));
    done = end;
  }
  return pieces.join('') + text.slice(done);
}
