import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type ParseError, parse as parseJson, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { globMatcher } from '../config/patterns.js';
import { asTable, type Table } from '../config/unchecked.js';
import { messageOf } from '../support/errors.js';
import { oneLine } from '../support/text.js';
import type { Source } from './presets.js';

/** Folders whose manifests and compose files are not the project's own. */
const FOREIGN =
  /(^|\/)(examples?|samples?|fixtures?|__fixtures__|testdata|tests?|templates?|vendor|third_party|node_modules)\//;

/** The files that git tracks. Others are never read: agents will not see them, and they may hold secrets. */
export class Files {
  readonly root: string;
  readonly paths: readonly string[];
  /** Files that were passed over, and why. */
  readonly unreadable = new Map<string, string>();
  readonly #tracked: ReadonlySet<string>;
  readonly #tables = new Map<string, Table>();

  constructor(root: string, paths: readonly string[]) {
    this.root = root;
    this.paths = paths;
    this.#tracked = new Set(paths);
  }

  /** `dir` is `.` for the top, and the glob starts from it. */
  find(dir: string, glob: string): string[] {
    const prefix = dir === '.' ? '' : `${dir}/`;
    if (!/[*?[\\]/.test(glob)) return this.has(prefix + glob) ? [prefix + glob] : [];
    const matches = globMatcher([glob]);
    return this.paths.filter((path) => path.startsWith(prefix) && matches(path.slice(prefix.length)));
  }

  /** The project's own files of these names, the shallowest first. */
  own(...names: string[]): string[] {
    const matches = globMatcher(names.map((name) => `**/${name}`));
    const depth = (path: string): number => path.split('/').length;
    return this.paths.filter((path) => matches(path) && !FOREIGN.test(path)).sort((a, b) => depth(a) - depth(b));
  }

  has(path: string): boolean {
    return this.#tracked.has(path);
  }

  hasFolder(dir: string): boolean {
    return dir === '.' || this.paths.some((path) => path.startsWith(`${dir}/`));
  }

  text(path: string): string {
    if (!this.has(path)) return '';
    return this.#reading(path, '', () =>
      readFileSync(join(this.root, path), 'utf8')
        .replace(/^\uFEFF/, '')
        .replaceAll('\r\n', '\n'),
    );
  }

  /** A JSON, TOML or YAML file's top table. */
  table(path: string): Table {
    const table = this.#tables.get(path) ?? this.#reading(path, {}, () => asTable(parsed(path, this.text(path))));
    this.#tables.set(path, table);
    return table;
  }

  /** The value at a dotted key of such a file. */
  valueAt(path: string, key: string): unknown {
    return key.split('.').reduce<unknown>((table, part) => asTable(table)[part], this.table(path));
  }

  values(dir: string, { file, pattern }: Source): string[] {
    return this.find(dir, file).flatMap((path) =>
      [...this.text(path).matchAll(pattern)].map(([, value = '']) => value),
    );
  }

  #reading<T>(path: string, fallback: T, read: () => T): T {
    try {
      return read();
    } catch (error) {
      this.unreadable.set(path, oneLine(messageOf(error).split('\n')[0] ?? '', 100));
      return fallback;
    }
  }
}

/** The folder itself, and then each one above it. */
export function upwardsFrom(dir: string): string[] {
  return dir === posix.dirname(dir) ? [dir] : [dir, ...upwardsFrom(posix.dirname(dir))];
}

/** The folder that `path` leads to from `dir`, in the one spelling that the rest of init compares. */
export function folderAt(dir: string, path: string): string {
  return posix.join(dir, path).replace(/(?<=.)\/$/, '');
}

/** A path as a glob that matches it alone. */
export function literal(path: string): string {
  return path.replace(/[\\*?[\]{}]/g, '\\$&');
}

/** JSON may have comments, as devcontainer.json does. */
function parsed(path: string, text: string): unknown {
  if (text.trim() === '') return {};
  if (path.endsWith('.toml')) return parseToml(text);
  if (!path.endsWith('.json')) return parseYaml(text, { merge: true, logLevel: 'error' });
  const errors: ParseError[] = [];
  const value: unknown = parseJson(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first === undefined) return value;
  throw new Error(`${printParseErrorCode(first.error)} in line ${text.slice(0, first.offset).split('\n').length}`);
}
