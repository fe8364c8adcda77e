import { z } from 'zod';

export type Table = Record<string, unknown>;

/** Reads a value of the wrong type as an empty table, because the schema reports that already. */
export function asTable(value: unknown): Table {
  return z.record(z.string(), z.unknown()).catch({}).parse(value);
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
