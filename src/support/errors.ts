/** A fault that the person can mend. The CLI prints its message and cure, and no stack. */
export class PilotError extends Error {
  readonly cure: string;

  constructor(message: string, cure: string, options?: ErrorOptions) {
    super(message, options);
    this.cure = cure;
  }
}

/** One thing wrong in a file that the person wrote. */
export interface Problem {
  file: string;
  line?: number;
  key?: string;
  message: string;
  fix: string;
}

/** Everything wrong with the person's files, so that one round of editing is enough. */
export class InputError extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(describeProblem).join('\n'));
    this.problems = problems;
  }
}

export function describeProblem({ file, line, key, message, fix }: Problem): string {
  const place = line === undefined ? file : `${file}:${line}`;
  return `${place}: ${key === undefined ? '' : `${key}: `}${message} ${fix}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** git names no cause when it cannot write a ref. */
export function isDiskFull(message: string): boolean {
  return /ENOSPC|no space left|quota exceeded|couldn't write '/i.test(message);
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}

/** Like `Promise.all`, but the problems of every input are thrown together. */
export async function allOrProblems<T extends readonly unknown[] | []>(
  readings: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  const failures = (await Promise.allSettled(readings)).flatMap((each) =>
    each.status === 'rejected' ? [each.reason] : [],
  );
  if (failures.length > 0 && failures.every((failure) => failure instanceof InputError)) {
    throw new InputError(failures.flatMap(({ problems }) => problems));
  }
  return Promise.all(readings);
}
