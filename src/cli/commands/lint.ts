import { lintComments } from '../../lint/lint-comments.js';
import { lintMarkdown } from '../../lint/lint-markdown.js';
import { counted, oneLine, plain } from '../../support/text.js';
import { defineLint } from '../program/lint.js';
import { runProgram } from '../run-program.js';

interface LintOptions {
  base?: string;
  all?: boolean;
  write?: boolean;
}

const EXCERPT_LENGTH = 100;

/** `name` is what the person typed: `pilot lint` or `koryluslint`. */
export function lint(name: string, args: readonly string[]): Promise<number> {
  return runProgram({ name, args, faultCode: 2 }, (program, exit) => {
    const commands = defineLint(program);
    commands.comment.action(async (paths, options) => exit(await comment(paths, options)));
    commands.md.action(async (paths, options) => exit(await markdown(paths, options)));
  });
}

async function comment(paths: string[], { base }: LintOptions): Promise<number> {
  const { hits, skipped } = await lintComments(process.cwd(), paths, base || null);
  for (const { path, line, message } of hits) process.stdout.write(`${plain(path)}:${line}: ${message}\n`);
  noteSkipped(skipped);
  if (hits.length > 0) process.stderr.write(`${counted(hits.length, 'violation')}\n`);
  return hits.length > 0 ? 1 : 0;
}

async function markdown(paths: string[], { base, all = false, write = false }: LintOptions): Promise<number> {
  const { hits, fixed, skipped } = await lintMarkdown(process.cwd(), { paths, base: base || null, all, write });
  for (const path of fixed) process.stdout.write(`修正: ${plain(path)}\n`);
  for (const { path, line, message, text } of hits) {
    const excerpt = [...plain(text).trim()].slice(0, EXCERPT_LENGTH).join('');
    process.stdout.write(`${plain(path)}:${line}: ${message}\n    ${excerpt}\n`);
  }
  noteSkipped(skipped);
  const sentences = hits.filter(({ section }) => section === 'sentence').length;
  const counts = `${counted(hits.length, 'violation')}: ${sentences} of the sentence rule, ${hits.length - sentences} of style`;
  if (hits.length > 0) process.stderr.write(`${counts}\n`);
  return hits.length > 0 || skipped.some(({ isFailure }) => isFailure) ? 1 : 0;
}

function noteSkipped(skipped: readonly { path: string; reason: string }[]): void {
  for (const { path, reason } of skipped) process.stderr.write(`${oneLine(`${path}: Skipped. ${reason}`)}\n`);
}
