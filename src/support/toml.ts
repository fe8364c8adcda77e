import { parse } from 'smol-toml';
import { swallow } from './debug.js';

/** For a project's own files, which are not pilot's to judge: one that does not parse reads as empty. */
export function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    return swallow(error) ?? {};
  }
}
