import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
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

  constructor(root: string, paths: readonly string[]) {
    this.root = root;
    this.paths = paths;
  }

  /** `dir` is `.` for the top, and the glob starts from it. */
  find(dir: string, glob: string): string[] {
    const prefix = dir === '.' ? '' : `${dir}/`;
    const matches = globMatcher([glob]);
    return this.paths.filter((path) => path.startsWith(prefix) && matches(path.slice(prefix.length)));
  }

  /** The project's own files of these names, the shallowest first. */
  own(...names: string[]): string[] {
    const matches = globMatcher(names.map((name) => `**/${name}`));
    const depth = (path: string): number => path.split('/').length;
    return this.paths.filter((path) => matches(path) && !FOREIGN.test(path)).sort((a, b) => depth(a) - depth(b));
  }

  text(path: string): string {
    if (!this.paths.includes(path)) return '';
    return this.#reading(path, '', () =>
      readFileSync(join(this.root, path), 'utf8')
        .replace(/^\uFEFF/, '')
        .replaceAll('\r\n', '\n'),
    );
  }

  /** A JSON, TOML or YAML file's top table. */
  table(path: string): Table {
    const text = this.text(path);
    if (text.trim() === '') return {};
    return this.#reading(path, {}, () => {
      if (path.endsWith('.json')) return asTable(JSON.parse(text));
      return asTable(path.endsWith('.toml') ? parseToml(text) : parseYaml(text, { merge: true, logLevel: 'error' }));
    });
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
  return dir === '.' ? [dir] : [dir, ...upwardsFrom(posix.dirname(dir))];
}

/** The words of a command line, without its quotes. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}
