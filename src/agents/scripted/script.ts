import { z } from 'zod';
import { durationSchema } from '../../config/duration.js';
import { readToml } from '../../config/toml.js';

const AGENT_STEPS = [
  'implement',
  'rework',
  'review',
  'fix',
  'final_review',
  'feedback',
  'plan',
  'replan',
  'amend',
] as const;
const FAULTS = [
  'usage_limit',
  'overloaded',
  'unauthorized',
  'hang',
  'cut',
  'no_result',
  'refusal',
  'no_balance',
  'bad_request',
] as const;

const percentSchema = z.number().min(0).max(100);

const expected = { expect: z.string().min(1).optional() };

const useSchema = z.union(
  [
    z.strictObject({ read: z.string(), ...expected }),
    z.strictObject({ skill: z.string(), ...expected }),
    z.strictObject({ subagent: z.string(), ...expected }),
    z.strictObject({
      mcp: z.string(),
      tool: z.string().optional(),
      input: z.record(z.string(), z.unknown()).optional(),
      ...expected,
    }),
  ],
  'Name one skill, subagent, mcp server or file to read, as in { skill = "release" }.',
);

export type Use = z.infer<typeof useSchema>;

const turnSchema = z
  .strictObject({
    task: z
      .string()
      .meta({ examples: ['1-1'] })
      .optional(),
    step: z.enum(AGENT_STEPS),
    shell: z.string().min(1).optional(),
    use: z.array(useSchema).optional(),
    result: z.record(z.string(), z.unknown()).optional(),
    expect_prompt: z.union([z.string(), z.array(z.string())]).optional(),
    delay: durationSchema.optional(),
    usage: z
      .strictObject({
        five_hour: percentSchema.optional(),
        weekly: percentSchema.optional(),
        resets_in: durationSchema.optional(),
      })
      .optional(),
    fault: z.enum(FAULTS).optional(),
    retry_after: durationSchema.optional(),
  })
  .refine(({ fault, retry_after }) => retry_after === undefined || fault === 'overloaded', {
    path: ['retry_after'],
    message: 'It goes only with fault = "overloaded".',
  });

const scriptSchema = z.strictObject({ turn: z.array(turnSchema).default([]) });

/** What the model does in one attempt. Durations are milliseconds. */
export type ScriptTurn = Omit<z.infer<typeof turnSchema>, 'task' | 'step'>;

export interface Script {
  turns: z.infer<typeof turnSchema>[];
}

export interface TurnKey {
  task: string;
  step: string;
  /** Finished attempts at this task's step. */
  playedBefore: number;
}

/** Throws an InputError with every problem in the file. */
export function parseScript(text: string, file: string): Script {
  return { turns: readToml(text, file, scriptSchema).turn };
}

/** A task's own turns hide the general ones, and the last one repeats. */
export function turnFor({ turns }: Script, { task, step, playedBefore }: TurnKey): ScriptTurn {
  const atStep = turns.filter((turn) => turn.step === step);
  const own = atStep.filter((turn) => turn.task === task);
  const matching = own.length > 0 ? own : atStep.filter((turn) => turn.task === undefined);
  return matching[playedBefore] ?? matching.at(-1) ?? {};
}

/** Which `[[turn]]` of the file this is, from 1. */
export function turnNumber({ turns }: Script, turn: ScriptTurn): number {
  return (turns as ScriptTurn[]).indexOf(turn) + 1;
}
