import { posix } from 'node:path';
import { IGNORED_NAMES, type IgnoredFile } from '../../git/ignored-files.js';
import { hasGeneratedHeader, isFixture } from '../file-kinds.js';
import type { CheckContext, Observation } from './check.js';
import { wordsOf } from './task-paths.js';

interface Candidate extends IgnoredFile {
  /** The topmost folder above it that holds no tracked file, or else the one that is ignored. Null if there is neither. */
  folder: string | null;
}

/** An added line of code that could name a file. */
interface Mention {
  path: string;
  text: string;
}

const IMPORT =
  /\b(?:import|from|require(?:_relative|_once)?|include(?:_str|_bytes)?|use|mod|source|embed)\b|\b(?:src|href)=|^\s*(?:[\w.]+ )?"[^" ]+"$/;
const MARKUP = /\.(?:html|s?css)$/;
const PROSE = /\.(?:md|rst|txt)$/;
const BUILT_NAME = /\.(?:d\.[cm]?ts|min\.\w+|pb\.\w+)$|_pb2|[._-](?:gen|generated|bundle)\./;
const BUILT_TEXT = /[#@] sourceMappingURL=|\bgenerated (?:by|from|with)\b|\bdo not edit\b|__esModule|^.{1000}/im;

/** A file that looks like the agent's own work, and that git ignores, so that no commit would hold it. */
export async function ignoredFile(context: CheckContext): Promise<Observation[]> {
  const { change, task, leftOut } = context;
  if (!leftOut?.ignored.length) return [];
  const tracked = (await change.list('after')).map(({ path }) => path);
  const folders = new Set(tracked.flatMap(foldersAbove));
  const candidates = leftOut.ignored.map((file) => ({
    ...file,
    folder: foldersAbove(file.path).find((folder) => !folders.has(folder)) ?? folderNamedBy(file),
  }));
  const mentions = change.files
    .filter(({ path }) => isCode(path) || MARKUP.test(path))
    .flatMap(({ path, added }) => added.map(({ text }) => ({ path, text })))
    .filter(({ text }) => text.length < 500);
  const named = new Set(wordsOf(task));
  return (await withoutBuilt(candidates, tracked, context)).flatMap((file) => {
    const mention = mentions.find((each) => refersTo(each, file));
    const isWork = isInOutput(file)
      ? mention !== undefined && !isBesideProject(file)
      : mention !== undefined ||
        (named.has(file.path) && (isCode(file.path) || file.path.endsWith('.md'))) ||
        (isCode(file.path) && isInIgnoredFolder(file));
    return isWork ? observation(file, mention) : [];
  });
}

function observation({ path, pattern, source }: IgnoredFile, mention: Mention | undefined): Observation {
  const rule = `\`${pattern}\`${source === null ? '' : ` in ${source}`}`;
  return {
    path,
    message: `This file is left out of the commit, because git ignores ${rule}. If it belongs to the work, move it, narrow that pattern or \`git add --force\` it. If not, delete it.`,
    evidence: mention === undefined ? [] : [`${mention.path}: ${mention.text.trim()}`],
    content: pattern,
  };
}

/** Drops what a tool made. A folder that is mostly such files is a build's, with all that is in it. */
async function withoutBuilt(
  files: Candidate[],
  tracked: string[],
  { change, kinds }: CheckContext,
): Promise<Candidate[]> {
  const texts = await change.read(files.map((file) => ({ ...file, mode: '' })));
  const byName = new Map(files.map(({ path }): [string, string[]] => [nameOf(path), []]));
  for (const path of tracked) if (!PROSE.test(path) && !kinds.isTest(path)) byName.get(nameOf(path))?.push(path);
  const built = new Set(
    files.filter((file) => {
      const text = texts.get(file.path);
      if (text === undefined || BUILT_NAME.test(file.path) || hasGeneratedHeader(text)) return true;
      return (isCode(file.path) && BUILT_TEXT.test(text)) || hasOriginal(file, byName.get(nameOf(file.path)) ?? []);
    }),
  );
  const balance = new Map<string | null, number>();
  for (const file of files) balance.set(file.folder, (balance.get(file.folder) ?? 0) + (built.has(file) ? 1 : -1));
  return files.filter((file) => !built.has(file) && (file.folder === null || (balance.get(file.folder) ?? 0) < 0));
}

/** As `web/lib/a/b.js` has `web/src/a/b.ts`, and `b.js` has `b.ts` beside it. */
function hasOriginal({ path, folder }: Candidate, namesakes: readonly string[]): boolean {
  if (/^(?:__init__|mod)$/.test(nameOf(path))) return false;
  if (folder === null) return namesakes.some((other) => stemOf(other) === stemOf(path));
  const project = folder.replace(/[^/]+$/, '');
  return namesakes.some((other) => {
    const within = stemOf(other.slice(project.length)).replace(/^[^/]+\//, '');
    const isOtherForm = posix.extname(other) !== posix.extname(path) || other.includes('/', project.length);
    return other.startsWith(project) && stemOf(path).endsWith(`/${within}`) && isOtherForm;
  });
}

/** By an import of the file or, as in Go and for an index, of its folder. Any line can name a test's fixture. */
function refersTo({ path: from, text }: Mention, { path }: Candidate): boolean {
  if (isFixture(path) && text.includes(posix.basename(path))) return true;
  if (!IMPORT.test(text)) return false;
  const isPackage = /(?:\.go|\/(?:index|__init__|mod)\.\w+)$/.test(path);
  const targets = [path, ...(isCode(path) ? [stemOf(path)] : []), ...(isPackage ? [posix.dirname(path)] : [])];
  const words = text.replace(/^\s*from (\S+) import (\w+)/, '$1 $1.$2').match(/[\w@~$./:-]+/g) ?? [];
  return words.some((word) => {
    const asPath = word.includes('/') ? word : word.replace(/^\.+|^crate::/, '').replace(/\.|::/g, '/');
    const beside = [word, stemOf(word), asPath].map((each) => posix.join(posix.dirname(from), each));
    const tail = `/${asPath.replace(/^[@~$]\/?/, '')}`;
    const endsAlike = (target: string): boolean =>
      tail.lastIndexOf('/') > 0 &&
      !word.startsWith('.') &&
      (`/${target}`.endsWith(tail) || tail.endsWith(`/${target}`));
    return targets.some((target) => beside.includes(target) || endsAlike(target));
  });
}

function folderNamedBy({ path, pattern }: IgnoredFile): string | null {
  const name = posix.basename(pattern.replace(/\/\*+$/, ''));
  return foldersAbove(path).find((folder) => posix.basename(folder) === name) ?? null;
}

/** By the project's own rule. What a person ignores for themselves is their scratch space. */
function isInIgnoredFolder({ folder, pattern, source }: Candidate): boolean {
  return folder !== null && source !== null && !/\.\w+$/.test(pattern);
}

function isInOutput({ path, folder }: Candidate): boolean {
  if (folder === null) return false;
  const below = path.split('/').slice(folder.split('/').length - 1, -1);
  return below.some((name) => IGNORED_NAMES.output.includes(name));
}

/** As `web/dist` is, unlike `web/src/build`. */
function isBesideProject({ path }: Candidate): boolean {
  const names = path.split('/');
  const output = names.findIndex((name) => IGNORED_NAMES.output.includes(name));
  return !names.slice(0, output).some((name) => IGNORED_NAMES.sourceFolders.includes(name));
}

function isCode(path: string): boolean {
  return IGNORED_NAMES.code.includes(posix.extname(path).slice(1));
}

function stemOf(path: string): string {
  return path.slice(0, path.length - posix.extname(path).length);
}

function nameOf(path: string): string {
  return posix.basename(stemOf(path));
}

/** From the top down. */
function foldersAbove(path: string): string[] {
  const names = path.split('/').slice(0, -1);
  return names.map((_, index) => names.slice(0, index + 1).join('/'));
}
