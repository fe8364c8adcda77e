import picomatch from 'picomatch';
import { RE2JS } from 're2js';

// The `s` flag keeps a file with a line break in its name from slipping past `**`.
const GLOB_OPTIONS = { dot: true, nobrace: true, noextglob: true, nonegate: true, windows: false, flags: 's' };

/** Matches whole slash-separated paths. Only `*`, `**`, `?`, `[...]` and the backslash are special. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const matches = picomatch(globs.map(toPicomatch).flatMap(withFolderItself), GLOB_OPTIONS);
  return (path) => matches(path);
}

/** An unanchored RE2 pattern, whose running time is linear whatever an agent writes into a diff. */
export function compilePattern(pattern: string): { test(text: string): boolean } {
  return RE2JS.compile(pattern);
}

/** picomatch reads `app/(shop)` as a regex group, and lets `**.go` cross folders. */
function toPicomatch(glob: string): string {
  return glob
    .replace(/\\.|\[[^\]]+\]|[()|"+]/g, (token) => (token.length === 1 ? `\\${token}` : token))
    .split('/')
    .map((segment) => (segment === '**' ? segment : segment.replace(/\*{2,}/g, '*')))
    .join('/');
}

/** picomatch lets a final `**` match nothing only after some kinds of segment. */
function withFolderItself(glob: string): string[] {
  return /.\/\*\*$/.test(glob) ? [glob, glob.slice(0, -3)] : [glob];
}
