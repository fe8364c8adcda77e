import type { DialectName } from '../../core/format/tasks.js';
import type { JsonDialect } from './dialect.js';
import type { JsonDocument } from './document.js';
import { ospec } from './ospec.js';
import { ralph } from './ralph.js';
import { taskmaster } from './taskmaster.js';

const DIALECTS = [ralph, taskmaster, ospec];

export function isJson(text: string, path: string): boolean {
  return /\.json$/i.test(path) || /^\s*(?:\[\s*)?\{\s*"/.test(text);
}

export function jsonDialectOf({ value }: JsonDocument): JsonDialect {
  return DIALECTS.find((dialect) => dialect.recognises(value)) ?? ospec;
}

/** Undefined for a dialect of Markdown. */
export function jsonDialectNamed(name: DialectName): JsonDialect | undefined {
  return DIALECTS.find((dialect) => dialect.name === name);
}
