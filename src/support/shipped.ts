import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The path of a file in pilot's own package, such as `config/prompts/implement.md`. */
export function shippedPath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

export function ownVersion(): string {
  return (JSON.parse(readFileSync(shippedPath('package.json'), 'utf8')) as { version: string }).version;
}
