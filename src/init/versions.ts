import { posix } from 'node:path';
import { asTable } from '../config/unchecked.js';
import { type Files, upwardsFrom } from './files.js';
import type { Versioned } from './presets.js';

const MISE_FILES = ['mise.toml', '.mise.toml', '.config/mise.toml', '.config/mise/config.toml', 'mise/config.toml'];

/** The version that the project in `dir` states, or else the preset's. Exact files outrank a manifest's range. */
export function versionOf(tool: Versioned, files: Files, dir: string): string {
  const folders = upwardsFrom(dir);
  const stated = [
    ...folders.flatMap((folder) => fromVersionManagers(tool.aliases, files, folder)),
    ...tool.versions.flatMap((source) => folders.flatMap((folder) => files.values(folder, source))),
  ];
  return (
    stated.flatMap(
      (text) => choose(new Map(Object.entries(tool.code_names)).get(text.toLowerCase()) ?? text, tool.version) ?? [],
    )[0] ?? tool.version
  );
}

export function newest(versions: readonly string[]): string {
  return versions.toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }))[0] ?? '';
}

function fromVersionManagers(aliases: readonly string[], files: Files, dir: string): string[] {
  const mise = MISE_FILES.flatMap((name) => {
    const tools = asTable(files.table(posix.join(dir, name)).tools);
    return aliases.flatMap((alias) => [tools[alias] ?? tools[`npm:${alias}`]].flat());
  }).map((entry) => asTable(entry).version ?? entry);
  const asdf = files
    .text(posix.join(dir, '.tool-versions'))
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .flatMap(([name = '', version]) => (aliases.includes(name) ? [version] : []));
  return [...mise, ...asdf].flatMap((entry) => (['string', 'number'].includes(typeof entry) ? String(entry) : []));
}

/** A version within `text`, which may be a range. Null for a word such as "latest". */
function choose(text: string, usual: string): string | null {
  const range = text.split('||').at(-1)?.trim() ?? '';
  const [, operator = '', version] = /^([~^>=]*)\s*v?(\d+(?:\.\d+){0,2})/.exec(range) ?? [];
  if (version === undefined) return null;
  // The floor of an open range is often too old to have an image.
  if (operator.startsWith('>') && !range.includes('<')) return newest([version, usual]);
  const parts = operator === '^' ? 1 : /[~>]/.test(operator) ? Math.max(1, usual.split('.').length) : 3;
  return version.split('.').slice(0, parts).join('.');
}
