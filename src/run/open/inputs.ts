import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkPrompt } from '../../agents/prompts.js';
import { withSkill } from '../../agents/skill-calls.js';
import type { Config } from '../../config/config.js';
import { parseConfig } from '../../config/parse.js';
import { readConfig } from '../../config/read.js';
import type { Inputs } from '../../core/format/records.js';
import type { RunState } from '../../core/state/state.js';
import { withKnownIds } from '../../plan/identity/match.js';
import type { Plan } from '../../plan/plan.js';
import { type PlanOnDisk, readPlanFile, unknownAreas } from '../../plan/read.js';
import { allOrProblems, InputError, type Problem } from '../../support/errors.js';
import { readText } from '../../support/files.js';

/** The person's files as they are now. */
export interface LiveInputs {
  config: Config;
  warnings: Problem[];
  /** The files that are not there, and whose approved text stands in. */
  gone: string[];
  leftOut: Plan['leftOut'];
  snapshot: Omit<Inputs, 'ticks'>;
}

/**
 * Reads the plan, the config and its prompts, and throws the problems of them all together. With a run's state, a file that
 * has been cleaned or stashed away counts as unchanged.
 */
export async function readInputs(
  root: string,
  planPath: string,
  configPath: string,
  state?: RunState,
): Promise<LiveInputs> {
  const isGone = (path: string, approved?: string): boolean => path === approved && !existsSync(join(root, path));
  const gone = [
    ...(isGone(planPath, state?.planPath) ? [planPath] : []),
    ...(isGone(configPath, state?.inputs.configPath) ? [configPath] : []),
  ];
  const settings = state && gone.includes(configPath) ? approvedSettings(state) : readSettings(root, configPath);
  const grouping = await settings.then(
    ({ config }) => config.plan,
    () => undefined,
  );
  const reading = state && gone.includes(planPath) ? approvedPlan(state) : readPlanFile(root, planPath, grouping);
  const [onDisk, read] = await allOrProblems([reading, settings]);
  const { plan } = onDisk;
  const tasks = state === undefined || gone.includes(planPath) ? plan.tasks : withKnownIds(plan.tasks, state);
  return {
    config: read.config,
    warnings: [...plan.warnings, ...unknownAreas(plan, planPath, read.config.protected)],
    gone,
    leftOut: plan.leftOut,
    snapshot: snapshotOf({ ...onDisk, plan: { ...plan, tasks } }, read),
  };
}

async function approvedPlan({ inputs }: RunState): Promise<PlanOnDisk> {
  return {
    plan: { ...inputs, items: [], leftOut: [], warnings: [] },
    text: inputs.planText,
    documents: inputs.documents,
  };
}

async function approvedSettings(state: RunState): Promise<Settings> {
  const { configText, configPath, prompts } = state.inputs;
  return { config: approvedConfig(state), configText, configPath, prompts };
}

export interface Settings extends Pick<Inputs, 'configText' | 'configPath' | 'prompts'> {
  config: Config;
}

export async function readSettings(root: string, configPath: string): Promise<Settings> {
  const { config, text } = await readConfig(root, configPath);
  return { config, configText: text, configPath, prompts: await readPrompts(root, config, configPath) };
}

export function snapshotOf(
  { plan, text, documents }: PlanOnDisk,
  { config, ...settings }: Settings,
): LiveInputs['snapshot'] {
  const { dialect, title, language, design, constraints, tasks } = plan;
  const { reviewers, maxReviews, gate, limits, usage } = config;
  const hasFinalCommands = Object.values(gate.commands)
    .flat()
    .some(({ final }) => final);
  const standIns = Object.values(config.roles).map(({ name, fallback, escalateTo }) => [
    name,
    { fallback, escalateTo },
  ]);
  const rules = {
    reviewers,
    maxReviews,
    maxReworks: gate.maxReworks,
    retryDelay: limits.retryDelay,
    resetMargin: usage.resetMargin,
    budgetUsd: limits.budgetUsd,
    caps: { five_hour: usage.fiveHourCap, weekly: usage.weeklyCap },
    hasFinalCommands,
    finalReview: config.finalReview,
    recovery: { ...config.recovery, roles: Object.fromEntries(standIns) },
  };
  return { ...settings, planText: text, dialect, documents, title, language, design, constraints, tasks, rules };
}

export function approvedConfig({ inputs }: RunState): Config {
  return parseConfig(inputs.configText, inputs.configPath);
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
