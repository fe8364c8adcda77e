import { parse, TomlError } from 'smol-toml';
import type { z } from 'zod';
import { InputError, type Problem } from '../support/errors.js';
import { explainIssues, type KeyProblem } from './issues.js';
import { keyName, lineFinder } from './key-lines.js';

/**
 * Throws an InputError with every problem in the file. `crossCheck` gets the unchecked document, so that
 * problems between keys are reported in the same round as problems within them.
 */
export function readToml<T>(
  text: string,
  file: string,
  schema: z.ZodType<T>,
  crossCheck: (document: unknown) => KeyProblem[] = () => [],
): T {
  const source = text.replace(/^\uFEFF/, '');
  const document = parseDocument(source, file);
  const result = schema.safeParse(document, { reportInput: true });
  const problems = [...(result.success ? [] : explainIssues(result.error.issues, schema)), ...crossCheck(document)];
  if (result.success && problems.length === 0) return result.data;
  throw new InputError(locate(problems, source, file));
}

function parseDocument(source: string, file: string): unknown {
  try {
    return parse(source);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the parser's message quotes the file, which may hold a pasted secret.
    const reason = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    const message = `This is not valid TOML: ${reason}.`;
    throw new InputError([{ file, line: error.line, message, fix: syntaxFix(source, error) }]);
  }
}

function syntaxFix(source: string, error: TomlError): string {
  const line = source.split('\n')[error.line - 1] ?? '';
  if (source.includes('\0')) return 'Save the file as UTF-8.';
  if (/[“”‘’]/.test(line)) return 'Replace the curly quotes with straight ones.';
  if (/[\u00a0\u3000]/.test(line)) return 'Replace the no-break or full-width spaces with ordinary ones.';
  if (error.message.includes('escape')) return "Put text with backslashes in single quotes, as in '\\.skip'.";
  if (error.message.includes('redefine')) return 'Keep one of the two definitions.';
  return `Look at column ${error.column}. A setting reads key = "text", key = 3 or key = ["a", "b"].`;
}

function locate(problems: KeyProblem[], source: string, file: string): Problem[] {
  const lineOf = lineFinder(source);
  return problems
    .map(({ path, message, fix }): Problem => {
      const line = lineOf(path);
      return { file, ...(line && { line }), ...(path.length > 0 && { key: keyName(path) }), message, fix };
    })
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
