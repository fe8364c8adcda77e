import type { Problem } from '../../support/errors.js';

const OWN_WARNINGS = 5;

/** Collects what is wrong with a plan, so that reading goes on and everything is reported at once. */
export class Notes {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly file: string;

  constructor(file: string) {
    this.file = file;
  }

  error(line: number, message: string, fix: string): void {
    this.errors.push({ file: this.file, line, message, fix });
  }

  warn(line: number, message: string, fix: string): void {
    this.warnings.push({ file: this.file, line, message, fix });
  }

  /** Names every line, but gives a warning of its own only to the first few. */
  warnOfEach(lines: readonly number[], message: string, fix: string): void {
    const rest = lines.slice(OWN_WARNINGS);
    for (const [index, line] of lines.slice(0, OWN_WARNINGS).entries()) {
      const hasMore = index === OWN_WARNINGS - 1 && rest.length > 0;
      this.warn(
        line,
        hasMore ? `${message} Likewise on ${rest.length === 1 ? 'line' : 'lines'} ${rest.join(', ')}.` : message,
        fix,
      );
    }
  }
}

export function byLine(problems: readonly Problem[]): Problem[] {
  return problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
