import { z } from 'zod';
import { withFix } from '../issues.js';
import { table } from '../table.js';
import { TOOL_NAMES } from '../tools.js';
import { argumentText, runner, variableName } from '../values.js';

const effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max', 'ultra']);

const baseUrl = z
  .string()
  .refine(
    (text) => /^https?:\/\/[^\s@?#]+$/i.test(text) && URL.canParse(text),
    withFix('This is not a plain http(s) URL.', 'Write it like "https://llm.example.com", with no login or query.'),
  );

export const roleTable = table({
  tool: z.enum(TOOL_NAMES).describe('The agent CLI.'),
  model: argumentText.optional().describe("The model, by the CLI's name for it."),
  effort: effort.default('high').describe('How hard the model thinks. "ultra" is for codex only.'),
  fix_effort: effort.optional().describe('The effort for rework and fixes. By default `effort`.'),
  sandbox: z
    .enum(['read-only', 'workspace-write', 'danger-full-access'])
    .optional()
    .describe("Codex's own sandbox mode behind a runner."),
  runner: runner.optional().describe("A prefix for the role's commands, in place of pilot's sandbox."),
  auth: z.enum(['login', 'token', 'api-key']).default('login').describe('Who pays. "token" is for claude only.'),
  // By default the tool's usual one.
  api_key_env: variableName.optional().describe('The variable that holds the key or token.'),
  base_url: baseUrl.optional().describe('A gateway or local model. Needs auth = "api-key".'),
  fallback: z.string().optional().describe('The role that takes a step when this one would wait long.'),
  escalate_to: z
    .string()
    .optional()
    .describe('The role that tries a task at which this one is stuck. By default `fallback`.'),
}).transform((role) => ({
  ...role,
  fixEffort: role.fixEffort ?? role.effort,
  escalateTo: role.escalateTo ?? role.fallback,
}));
