import type { Problem } from '../../support/errors.js';

/** Collects what is wrong with a plan, so that reading goes on and everything is reported at once. */
export class Notes {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
  }

  error(line: number, message: string, fix: string): void {
    this.errors.push({ file: this.#file, line, message, fix });
  }

  warn(line: number, message: string, fix: string): void {
    this.warnings.push({ file: this.#file, line, message, fix });
  }
}

export function byLine(problems: readonly Problem[]): Problem[] {
  return problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
