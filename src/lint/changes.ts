import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, PilotError } from '../support/errors.js';

/** The person's settings must not change the diff's shape, nor hide a file as binary. */
const DIFF = [
  ...['-c', 'core.quotePath=false', 'diff', '--unified=0', '--inter-hunk-context=0', '--no-color', '--no-ext-diff'],
  ...['--no-textconv', '--text', '--find-renames', '--no-relative', '--src-prefix=a/', '--dst-prefix=b/'],
];
const HUNK = /^@@ -\S+ \+(\d+)(?:,(\d+))? @@/;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** The lines that `base...HEAD` adds, by absolute path. With no base, those that are not committed yet. */
export async function addedLines(
  cwd: string,
  base: string | null,
  extensions: readonly string[],
): Promise<Map<string, Set<number>>> {
  const root = (await git(cwd, ['rev-parse', '--show-toplevel'])).replace(/\n$/, '');
  const range = base === null ? 'HEAD' : `${base}...HEAD`;
  const patch = await git(root, [...DIFF, '--end-of-options', range, '--', ...extensions.map((end) => `*${end}`)]);
  const added = new Map<string, Set<number>>();
  for (const file of patch.split(/(?<=^|\n)diff --git /)) {
    const lines = file.split('\n');
    // The first such line is the header. A later one is an added line that starts with two plus signs.
    const name = lines.find((line) => line.startsWith('+++ '))?.slice(4);
    if (name === undefined || name === '/dev/null') continue;
    added.set(join(root, unquote(name).slice('b/'.length)), new Set(lines.flatMap(linesOfHunk)));
  }
  return added;
}

/** The files below `cwd` that git neither tracks nor ignores, by absolute path. */
export async function untrackedFiles(cwd: string, extension: string): Promise<string[]> {
  const listing = await git(cwd, ['ls-files', '-z', '--others', '--exclude-standard', '--', `*${extension}`]);
  return listing.split('\0').flatMap((path) => (path.endsWith(extension) ? join(cwd, path) : []));
}

function linesOfHunk(header: string): number[] {
  const [, first, count = '1'] = HUNK.exec(header) ?? [];
  return first === undefined ? [] : Array.from({ length: Number(count) }, (_, index) => Number(first) + index);
}

/** git ends a name that has a space with a tab, and writes one that has odd characters as a C string. */
function unquote(written: string): string {
  const name = written.replace(/\t$/, '');
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
}

/** Not through execa, since the linter also runs on a sandbox's Node, which may be older than execa needs. */
async function git(cwd: string, args: readonly string[]): Promise<string> {
  try {
    return (await promisify(execFile)('git', args, { cwd, maxBuffer: Number.POSITIVE_INFINITY })).stdout;
  } catch (cause) {
    const stderr = cause instanceof Error && 'stderr' in cause ? String(cause.stderr).trim() : '';
    throw new PilotError(
      `git could not tell what changed, so nothing was checked: ${stderr || messageOf(cause)}`,
      'Run this in a repository with a commit, and give -base a ref that it has. A shallow clone needs `git fetch --unshallow`.',
      { cause },
    );
  }
}
