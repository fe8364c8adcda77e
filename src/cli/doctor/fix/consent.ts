import { once } from 'node:events';
import { createInterface, type Interface } from 'node:readline';
import { structuredPatch } from 'diff';
import { indent, plain } from '../../../support/text.js';
import type { Progress } from '../../views/progress.js';
import type { Proposal } from './mend.js';

export interface ProposedChange {
  reason: string;
  diff: string;
  applied: boolean;
}

interface ConsentOptions {
  yes: boolean;
  output: NodeJS.WriteStream;
  progress: Progress;
  signal: AbortSignal;
}

/** Shows each change, and asks. The end of the input is a no. */
export class Consent {
  readonly changes: ProposedChange[] = [];
  readonly #options: ConsentOptions;
  #input: { lines: Interface; answers: AsyncIterator<string> } | undefined;

  constructor(options: ConsentOptions) {
    this.#options = options;
  }

  async ask(proposal: Proposal): Promise<boolean> {
    const { yes, output, progress } = this.#options;
    const { reason, needsPerson } = proposal;
    const diff = diffOf(proposal);
    progress.idle();
    output.write(`\n${plain(`${reason}\n${indent(diff, '  ')}`)}\n`);
    const applied = yes ? !needsPerson : await this.#question();
    const refusal = yes ? 'Not changed: --yes does not decide this for you.' : 'Not changed.';
    output.write(`${applied ? 'Changed.' : refusal}\n\n`);
    this.changes.push({ reason, diff, applied });
    return applied;
  }

  close(): void {
    this.#input?.lines.close();
  }

  async #question(): Promise<boolean> {
    const { output, signal } = this.#options;
    if (this.#input === undefined) {
      const lines = createInterface({ input: process.stdin, terminal: false });
      this.#input = { lines, answers: lines[Symbol.asyncIterator]() };
    }
    output.write('Make this change? [y/N] ');
    const answer = await Promise.race([this.#input.answers.next(), once(signal, 'abort').then(() => null)]);
    signal.throwIfAborted();
    if (answer?.done || !process.stdin.isTTY) output.write('\n');
    return /^\s*y(es)?\s*$/i.test(answer?.value ?? '');
  }
}

function diffOf({ before, after, file }: Proposal): string {
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: 0 });
  const changed = hunks.flatMap(({ lines }) => lines).filter((line) => /^[+-]/.test(line));
  const added = file === undefined ? [] : [`A new file, ${file.path}:`, indent(file.text.trimEnd(), '+ ')];
  return [...changed.map((line) => `${line[0]} ${line.slice(1).trimEnd()}`), ...added].join('\n');
}
