import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { plain } from './text.js';

const KEPT = 8000;
const LINE_KEPT = 400;
/** Go and others print a test's messages before its verdict. */
const LINES_BEFORE = 5;
const LINES_AFTER = 25;

const PASSED = /^\s*(?:ok\b|[✓✔√]|PASS\b|--- PASS|=== RUN|# Subtest)|\bPASSED\b|\.\.\. ok$/;
const FAILED =
  /^\s*(?:not ok\b|[✖✗✘×●]|\d+\) |E {3}|_{3,} .+ _{3,}$|---- .+ ----$|Traceback|panic:)|\bFAIL(?:ED|URE)?\b|AssertionError|\berror(?: TS\d+|\[\w+\]):|panicked at/;
/** Passing tests print these too, so they only fill the room that the others leave. */
const SUSPECT = /error|fail|exception/i;

/** The passages of a log that tell of failures, each with the number of its first line. */
export async function failuresIn(log: Readable): Promise<string> {
  const [sure, likely] = [new Passages(), new Passages()];
  let before: string[] = [];
  let number = 0;
  for await (const raw of createInterface({ input: log, crlfDelay: Number.POSITIVE_INFINITY })) {
    const line = plain(raw.slice(0, LINE_KEPT));
    number++;
    if (PASSED.test(line)) {
      sure.close();
      likely.close();
      before = [];
    } else if (
      sure.take(line, number, FAILED.test(line), before) ||
      likely.take(line, number, SUSPECT.test(line), before)
    ) {
      before = [];
    } else {
      before = [...before, line].slice(-LINES_BEFORE);
    }
    if (sure.text.length >= KEPT) break;
  }
  log.destroy();
  return (sure.text + likely.text).slice(0, KEPT).trim();
}

class Passages {
  text = '';
  #linesLeft = 0;

  /** Returns whether the line belongs to a passage. */
  take(line: string, number: number, opens: boolean, before: readonly string[]): boolean {
    if (this.text.length >= KEPT || (!opens && this.#linesLeft === 0)) return false;
    if (this.#linesLeft === 0) this.text += ['', `[line ${number - before.length}]`, ...before, ''].join('\n');
    this.text += `${line}\n`;
    this.#linesLeft = opens ? LINES_AFTER : this.#linesLeft - 1;
    return true;
  }

  close(): void {
    this.#linesLeft = 0;
  }
}
