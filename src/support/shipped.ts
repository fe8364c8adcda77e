import { fileURLToPath } from 'node:url';

/** The path of a file in pilot's own package, such as `config/prompts/implement.md`. */
export function shippedPath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}
