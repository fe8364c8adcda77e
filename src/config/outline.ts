import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import type { KeyPath } from './key-lines.js';

/** A schema as plain data, which says what keys and examples there are at each place. */
export type Outline = z.core.JSONSchema.JSONSchema;

export function outlineOf(schema: z.ZodType): Outline {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
}

/** More than one when the place may take several forms. */
export function outlinesAt(outline: Outline, path: KeyPath): Outline[] {
  const [key, ...rest] = path;
  if (key === undefined) return formsOf(outline);
  return formsOf(outline).flatMap((form) => {
    const child = typeof key === 'string' ? (form.properties?.[key] ?? form.additionalProperties) : form.items;
    return isOutline(child) ? outlinesAt(child, rest) : [];
  });
}

export function keysAt(outline: Outline, path: KeyPath): string[] {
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
