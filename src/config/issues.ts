import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { either } from '../support/text.js';
import type { KeyPath } from './key-lines.js';
import { tomlValue } from './toml-value.js';
import { asTable } from './unchecked.js';

export interface Advice {
  message: string;
  fix: string;
}

export interface KeyProblem extends Advice {
  path: KeyPath;
}

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: 'text in quotes',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list in square brackets',
  object: 'a table',
  record: 'a table',
};

/** A schema as plain data, which says what keys and examples there are at each place. */
type Outline = z.core.JSONSchema.JSONSchema;

/** Words zod's issues for the file's author. No value is quoted, because it may be a pasted secret. */
export function explainIssues(issues: readonly Issue[], schema: z.ZodType): KeyProblem[] {
  const outline = outlineOf(schema);
  return issues.flatMap((issue) => explain(issue, issue.path, outline));
}

/** The options for a `.refine()` whose problem comes with a fix. */
export function withFix(message: string, fix: string): { message: string; params: { fix: string } } {
  return { message, params: { fix } };
}

function explain(issue: Issue, path: KeyPath, outline: Outline): KeyProblem[] {
  const explainAll = (inner: Issue[]): KeyProblem[] =>
    inner.flatMap((each) => explain(each, [...path, ...each.path], outline));
  if (issue.code === 'unrecognized_keys') {
    const message = 'There is no such key.';
    return issue.keys.map((key) => ({ path: [...path, key], message, fix: unknownKeyFix(key, path, outline) }));
  }
  if (issue.code === 'invalid_key') return explainAll(issue.issues);
  if (issue.code === 'invalid_union') {
    const attempted = issue.errors.find((form) => !form.some(isWrongType));
    if (attempted) return explainAll(attempted);
  }
  if (issue.code === 'invalid_type' && issue.expected === 'array' && Object.keys(asTable(issue.input)).length > 0) {
    const fix = `Write a list. For a list of tables, double the brackets: [[${path.filter((key) => typeof key === 'string').join('.')}]].`;
    return [{ path, message: 'This is a single table.', fix }];
  }
  return [{ path, ...adviceFor(issue, exampleAt(outline, path)) }];
}

function adviceFor(issue: Issue, example: string): Advice {
  const wanted = wantedBy(issue);
  if (wanted === undefined) {
    const fix: unknown = issue.code === 'custom' ? issue.params?.fix : undefined;
    const message = issue.message.replace(/\.?$/, '.');
    return { message, fix: typeof fix === 'string' ? fix : `Change the value${example}.` };
  }
  if (issue.input === undefined) return { message: 'This key is missing.', fix: `Set it to ${wanted}${example}.` };
  const isRange = issue.code === 'too_small' || issue.code === 'too_big';
  return { message: `This value is ${isRange ? 'out of range' : 'not allowed'}.`, fix: `Write ${wanted}${example}.` };
}

function wantedBy(issue: Issue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return TYPE_NAMES[issue.expected] ?? issue.expected;
    case 'invalid_value':
      return either(issue.values.map((value) => JSON.stringify(value)));
    case 'invalid_union':
      return either(issue.errors.flat().flatMap((inner) => wantedBy(inner) ?? [])) || undefined;
    case 'too_small':
      return `${measure(issue.origin)} ${issue.inclusive ? 'of at least' : 'above'} ${issue.minimum}`;
    case 'too_big':
      return `${measure(issue.origin)} ${issue.inclusive ? 'of at most' : 'below'} ${issue.maximum}`;
    default:
      return undefined;
  }
}

function unknownKeyFix(key: string, path: KeyPath, outline: Outline): string {
  const known = keysAt(outline, path);
  const topLevel = keysAt(outline, []);
  // In TOML a key belongs to the last header above it, which is easy to overlook.
  if (topLevel.includes(key)) return 'Move it to the top of the file, above the first [table].';
  const home = topLevel.find((table) => keysAt(outline, [table]).includes(key));
  if (home) return `Move it under [${home}].`;
  const meant = nearest(key, known);
  return meant ? `Did you mean "${meant}"?` : `Remove it, or use ${either(known)}.`;
}

function exampleAt(outline: Outline, path: KeyPath): string {
  const [example] = outlinesAt(outline, path).flatMap((form) => (form.enum ? [] : (form.examples ?? [])));
  return example === undefined ? '' : `, such as ${tomlValue(example)}`;
}

function isWrongType(issue: Issue): boolean {
  if (issue.code === 'invalid_union')
    return issue.path.length === 0 && issue.errors.every((form) => form.some(isWrongType));
  return issue.path.length === 0 && (issue.code === 'invalid_type' || issue.code === 'invalid_value');
}

function measure(origin: string): string {
  return origin === 'number' || origin === 'int' ? 'a number' : 'a value with a length';
}

export function outlineOf(schema: z.ZodType): Outline {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
}

/** More than one when the place may take several forms. */
function outlinesAt(outline: Outline, path: KeyPath): Outline[] {
  const [key, ...rest] = path;
  if (key === undefined) return formsOf(outline);
  return formsOf(outline).flatMap((form) => {
    const child = typeof key === 'string' ? (form.properties?.[key] ?? form.additionalProperties) : form.items;
    return isOutline(child) ? outlinesAt(child, rest) : [];
  });
}

function keysAt(outline: Outline, path: KeyPath): string[] {
  return [...new Set(outlinesAt(outline, path).flatMap((form) => Object.keys(form.properties ?? {})))];
}

/** The candidate that `word` is probably a slip for. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.toLowerCase();
  return candidates
    .map((candidate) => ({ candidate, edits: distance(typed, candidate.toLowerCase()) }))
    .filter(({ candidate, edits }) => edits <= Math.max(2, candidate.length / 3))
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

function formsOf(outline: Outline): Outline[] {
  return [outline, ...(outline.anyOf ?? outline.oneOf ?? []).flatMap(formsOf)];
}

function isOutline(value: unknown): value is Outline {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
