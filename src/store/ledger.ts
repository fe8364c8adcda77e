import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { quotaReadingSchema } from '../core/format/attempts.js';
import type { History, Sample, StepUse } from '../core/policy/quota.js';
import { readIfThere } from '../support/files.js';
import { parseJson } from '../support/json.js';
import { shareLedgers } from './copies.js';
import type { RunFolders } from './places.js';
import { foldersOf, LEDGER } from './places.js';

const LINES_READ = 5000;

const time = z.iso.datetime({ offset: true }).transform(Date.parse);
const reset = time.nullable().default(null);
const shared = { at: time, tool: z.string(), window: quotaReadingSchema.shape.window };
const lineSchema = z.object({
  sample: z
    .object({ ...shared, model: quotaReadingSchema.shape.model, percent: z.number(), resets_at: reset })
    .optional(),
  step: z
    .object({
      ...shared,
      step: z.string(),
      before: z.number(),
      after: z.number(),
      before_resets_at: reset,
      after_resets_at: reset,
    })
    .optional(),
});

/** `usage.jsonl`, which the plans of a repository append to side by side. It is only advice, so a bad line is skipped. */
export class Ledger {
  readonly #path: string;

  /** Real runs share what they learn. A scripted one keeps its made-up figures to itself. */
  static of(run: RunFolders, isScripted: boolean): Ledger {
    const { record } = isScripted ? run : foldersOf(run, '');
    mkdirSync(record, { recursive: true });
    shareLedgers(run);
    return new Ledger(join(record, LEDGER));
  }

  constructor(path: string) {
    this.#path = path;
  }

  read(account: string): History {
    const text = readIfThere(this.#path) ?? '';
    const lines = text
      .split('\n')
      .slice(-LINES_READ)
      .flatMap((line) => lineSchema.safeParse(parseJson(line)).data ?? []);
    return {
      samples: lines.flatMap(({ sample }) => {
        if (sample?.tool !== account) return [];
        const { at, window, model, percent } = sample;
        return { at, window, ...(model === undefined ? {} : { model }), percent, resetsAt: sample.resets_at };
      }),
      steps: lines.flatMap(({ step }) => {
        if (step?.tool !== account) return [];
        return {
          step: step.step,
          before: { window: step.window, percent: step.before, resetsAt: step.before_resets_at },
          after: { window: step.window, percent: step.after, resetsAt: step.after_resets_at },
        };
      }),
    };
  }

  addSample(tool: string, { at, window, model, percent, resetsAt }: Sample, source: 'stream' | 'query'): void {
    this.#append({ sample: { at: written(at), tool, window, model, percent, resets_at: written(resetsAt), source } });
  }

  addStep(tool: string, at: number, { step, before, after }: StepUse): void {
    const resets = { before_resets_at: written(before.resetsAt), after_resets_at: written(after.resetsAt) };
    const use = { window: after.window, before: before.percent, after: after.percent, ...resets };
    this.#append({ step: { at: written(at), tool, step, ...use } });
  }

  #append(line: object): void {
    appendFileSync(this.#path, `${JSON.stringify(line)}\n`);
  }
}

function written(time: number | null): string | undefined {
  return time === null ? undefined : new Date(time).toISOString();
}
