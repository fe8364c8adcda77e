import { z } from 'zod';
import type { FeedbackPhase } from '../../core/format/records.js';
import type { DialectName, Grouping } from '../../core/format/tasks.js';
import type { Plan } from '../plan.js';
import type { Notes } from '../problems/notes.js';
import type { JsonDocument } from './document.js';

export type JsonReading = Omit<Plan, 'warnings' | 'dialect'>;

/** Another tool's way of writing a plan in JSON. */
export interface JsonDialect {
  name: DialectName;
  /** Asked in the order of the list. */
  recognises(value: unknown): boolean;
  read(json: JsonDocument, grouping: Grouping, notes: Notes): JsonReading;
  /** The text with the status changed of each item that `isMeant`, by its key and its words. */
  withTicks(json: JsonDocument, isMeant: (key: string, words: string) => boolean, ticked: boolean): string;
  /** Equal for two versions that differ only in how far their items have come. */
  withoutTicks(json: JsonDocument): string;
  /** Null when the plan has the phase already. */
  withPhase(json: JsonDocument, phase: FeedbackPhase): string | null;
}

export const idSchema = z.union([z.string(), z.number()]).transform(String);

/** Prose that agents have written as a string, a list or null. */
export const linesSchema = z
  .unknown()
  .optional()
  .transform((value) =>
    [value ?? []].flat().flatMap((each) => (typeof each === 'string' ? each.trim() || [] : JSON.stringify(each))),
  );

/** The value under a key, if this is an object. */
export function memberOf(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
}
