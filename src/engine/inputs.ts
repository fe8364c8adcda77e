import { join } from 'node:path';
import { checkPrompt } from '../agents/prompts.js';
import { withSkill } from '../agents/skills.js';
import type { Config } from '../config/config.js';
import { parseConfig } from '../config/parse.js';
import { readConfig } from '../config/read.js';
import { parsePlan } from '../plan/parse.js';
import type { Plan } from '../plan/plan.js';
import type { Inputs } from '../state/records.js';
import type { RunState } from '../state/state.js';
import { allOrProblems, InputError, type Problem } from '../support/errors.js';
import { readText } from '../support/files.js';

/** The person's files as they are now. */
export interface LiveInputs {
  config: Config;
  warnings: Problem[];
  snapshot: Omit<Inputs, 'ticks'>;
}

/** Reads the plan, the config and its prompts, and throws the problems of them all together. */
export async function readInputs(root: string, planPath: string, configPath: string): Promise<LiveInputs> {
  const [{ plan, text: planText }, { config, text: configText, prompts }] = await allOrProblems([
    readPlan(root, planPath),
    readConfig(root, configPath).then(async (read) => ({
      ...read,
      prompts: await readPrompts(root, read.config, configPath),
    })),
  ]);
  const { title, language, design, constraints, tasks, warnings } = plan;
  const { reviewers, maxReviews, gate, limits, usage } = config;
  const hasFinalCommands = Object.values(gate.commands)
    .flat()
    .some(({ final }) => final);
  const rules = {
    reviewers,
    maxReviews,
    maxReworks: gate.maxReworks,
    retryDelay: limits.retryDelay,
    resetMargin: usage.resetMargin,
    budgetUsd: limits.budgetUsd,
    caps: { five_hour: usage.fiveHourCap, weekly: usage.weeklyCap },
    hasFinalCommands,
  };
  return {
    config,
    warnings,
    snapshot: { planText, configText, configPath, prompts, title, language, design, constraints, tasks, rules },
  };
}

export function approvedConfig({ inputs }: RunState): Config {
  return parseConfig(inputs.configText, inputs.configPath);
}

async function readPlan(root: string, file: string): Promise<{ plan: Plan; text: string }> {
  const text = await readText(join(root, file));
  if (text !== null) return { plan: parsePlan(text, file), text };
  throw new InputError([{ file, message: 'There is no such plan.', fix: 'Give the path of a Markdown plan.' }]);
}

async function readPrompts(
  root: string,
  { prompts, roles }: Config,
  configPath: string,
): Promise<Record<string, string>> {
  const read = async ([name, file]: [string, string]): Promise<[string, string]> => {
    const text = await readText(join(root, file));
    if (text === null) {
      const fix = 'Give its path from the top of the repository.';
      throw new InputError([{ file: configPath, key: `prompts.${name}`, message: `There is no file ${file}.`, fix }]);
    }
    checkPrompt(text, file);
    const hasRunners = Object.values(roles).some(({ runner }) => runner !== null);
    return [name, await withSkill(text, { root, file, hasRunners })];
  };
  return Object.fromEntries(await allOrProblems(Object.entries(prompts).map(read)));
}
