import { z } from 'zod';
import { withFix } from '../issues.js';
import { table } from '../table.js';
import { AUTHS, defaultAuth, TOOL_NAMES } from '../tools.js';
import { argumentText, commandLine, plainUrl, runner, variableName } from '../values.js';

const effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max', 'ultra']);

const version = z
  .string()
  .refine(
    (text) => /^\d+\.\d+\.\d+(-[\w.-]+)?$/.test(text),
    withFix('This is not an exact version.', 'Write one like "1.2.3", with no "v", range or tag.'),
  );

/** It becomes part of a host name or a path. */
const cloudName = z
  .string()
  .refine(
    (text) => /^[a-z0-9][a-z0-9-]*$/.test(text),
    withFix('This is not the id of a region or a project.', 'Write the id, such as "us-east-1", and not the title.'),
  );

export const roleTable = table({
  tool: z.enum(TOOL_NAMES).describe('The agent CLI.'),
  version: version.optional().describe("The CLI's version, in place of the one that pilot was tested with."),
  command: commandLine
    .optional()
    .meta({ description: 'What starts the agent, for tool = "acp".', examples: [['qwen', '--acp']] }),
  model: argumentText.optional().describe("The model, by the CLI's name for it."),
  effort: effort.default('high').describe('How hard the model thinks. "ultra" is for codex only.'),
  fix_effort: effort.optional().describe('The effort for rework and fixes. By default `effort`.'),
  sandbox: z
    .enum(['read-only', 'workspace-write', 'danger-full-access'])
    .optional()
    .describe("Codex's own sandbox mode behind a runner."),
  runner: runner.optional().describe("A prefix for the role's commands, in place of pilot's sandbox."),
  auth: z.enum(AUTHS).optional().describe('Who pays. By default "login", or "none" with a `base_url`.'),
  // By default the tool's usual one.
  api_key_env: variableName.optional().describe('The variable that holds the key or token.'),
  credential_command: commandLine.optional().meta({
    description: 'Prints a credential for "bedrock" or "vertex". It runs on your machine.',
    examples: [['/usr/local/bin/print-token']],
  }),
  region: cloudName.optional().describe('The region, for "bedrock" and "vertex".'),
  cloud_project: cloudName.optional().describe('The id of the Google Cloud project, for "vertex".'),
  base_url: plainUrl.optional().describe('A gateway or a local model.'),
  context_window: z.int().min(4096).optional().describe('How many tokens a model that the CLI does not know can hold.'),
  skills: z.boolean().optional().describe("Whether it gets the base branch's skills. By default it does."),
  subagents: z.boolean().optional().describe("Whether it gets the base branch's subagents. By default it does."),
  web: z.boolean().default(false).describe("Gives it the CLI's search and fetch, and opens every public host to it."),
  browser: z.boolean().default(false).describe('Gives it a headless Chromium.'),
  mcp: z
    .array(z.string())
    .default([])
    .meta({ description: 'Its MCP servers, by name.', examples: [['tracker']] }),
  fallback: z.string().optional().describe('The role that takes a step when this one would wait long.'),
  escalate_to: z
    .string()
    .optional()
    .describe('The role that tries a task at which this one is stuck. By default `fallback`.'),
}).transform((role) => ({
  ...role,
  auth: role.auth ?? defaultAuth(role.baseUrl),
  // Behind a runner, those are the owner's.
  skills: role.skills ?? role.runner === null,
  subagents: role.subagents ?? role.runner === null,
  fixEffort: role.fixEffort ?? role.effort,
  escalateTo: role.escalateTo ?? role.fallback,
}));
