import { posix } from 'node:path';
import { asTable } from '../../config/unchecked.js';
import { shellWord } from '../../support/text.js';
import { wordsOf } from '../commands/shell.js';
import type { Call } from '../commands/trace.js';
import type { Files } from '../files.js';

const INSTALL = /^(?:python3 -m |uv )?pip install (.+)/;
const OWN_INSTALL = 'python3 -m pip install --user';
const IGNORED_WORDS = /^(-U|--upgrade|--user|--system|-q+|--quiet|-v+|--no-cache-dir|-e|--editable|pip([=<>].*)?)$/;
const TAKES_FILE = /^(-[rc]|--requirement|--constraint)$/;
const LOCAL = /^(\.[\w./-]*)(?:\[(.*)\])?$/;

/**
 * A `pip install` as setup runs it: for the sandbox's user, and editable, so that no copy of the project goes stale.
 * Null for any other command, and for one that needs something which the repository lacks, such as a built wheel.
 */
export function asSetupInstall({ line, dir }: Call, files: Files): string | null {
  const given = wordsOf(INSTALL.exec(line)?.[1] ?? '').filter((word) => !IGNORED_WORDS.test(word));
  const isFile = (index: number): boolean => TAKES_FILE.test(given[index - 1] ?? '');
  const lacks = (word: string, index: number): boolean =>
    isFile(index) ? !files.has(posix.join(dir, word)) : /[$*]|\.(whl|gz)$|:\/\//.test(word.replace(/==.*\*$/, ''));
  if (given.length === 0 || !files.hasFolder(dir) || given.some(lacks)) return null;
  const words = given.flatMap((word, index) => (LOCAL.test(word) && !isFile(index) ? ['-e', word] : word));
  const newerPip = words.includes('--group') ? `${OWN_INSTALL} 'pip>=25.1' && ` : '';
  return `${newerPip}${OWN_INSTALL} ${words.map(shellWord).join(' ')}`;
}

/** Whether it installs the project or its requirements, and not only a tool. */
export function installsProject(command: string): boolean {
  return / (-e|-r|--requirement|--group) /.test(command);
}

/** Whether it installs a build of the project, for which setup needs an editable install. */
export function installsBuild({ line }: Call): boolean {
  return /^maturin develop|^python setup\.py (install|develop)|pip install .*(\bdist\b|\.whl|\$)/.test(line);
}

/** Text that names every package which this command asks pip for. */
export function requestedBy(command: string, dir: string, files: Files): string {
  const words = wordsOf(command);
  const at = (path: string, key: string): unknown => files.valueAt(posix.join(dir, path, 'pyproject.toml'), key);
  const requested = words.map((word, index) => {
    if (TAKES_FILE.test(words[index - 1] ?? '')) return requirements(posix.join(dir, word), files);
    if (words[index - 1] === '--group') return withIncluded(word, at('.', 'dependency-groups'));
    const [, path, extras = ''] = LOCAL.exec(word) ?? [];
    if (path === undefined) return word;
    return [
      JSON.stringify(at(path, 'project.dependencies')),
      ...extras.split(',').map((extra) => withIncluded(extra.trim(), at(path, 'project.optional-dependencies'))),
    ].join('\n');
  });
  return requested.join('\n');
}

function requirements(path: string, files: Files, seen: readonly string[] = []): string {
  if (seen.includes(path)) return '';
  return files
    .text(path)
    .replace(/#.*/g, '')
    .replace(/^-r *(\S+)/gm, (_, other) => requirements(posix.join(path, '..', other), files, [...seen, path]));
}

/** A group or an extra, with those that it names in turn. */
function withIncluded(name: string, groups: unknown): string {
  const names = new Set([name]);
  const texts: string[] = [];
  for (const each of names) {
    const text = JSON.stringify(asTable(groups)[each] ?? []);
    texts.push(text);
    for (const [, list = ''] of text.matchAll(/(?:"include-group":"|\w\[)([\w, -]+)/g))
      for (const other of list.split(/, */)) names.add(other);
  }
  return texts.join('\n');
}
