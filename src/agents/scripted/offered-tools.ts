import { z } from 'zod';
import type { Action } from './wire.js';

// The scripted model picks its tools as a model does, from their names and schemas. So it can play any agent.

export const parametersSchema = z
  .object({
    properties: z.record(z.string(), z.object({ type: z.unknown().optional() })).catch({}),
    required: z.array(z.string()).catch([]),
  })
  .catch({ properties: {}, required: [] });

export interface OfferedTool {
  name: string;
  parameters: z.infer<typeof parametersSchema>;
}

/** The agent gave the model no tool for what the script asks. */
export class NotOffered extends Error {}

const SHELL = /^(bash|shell|run_shell_command|execute_command|run_terminal_cmd|\w+__shell)$/i;
const READ = /^(read|read_file|view)$/i;
const SKILL = /^(activate_)?skill$/i;
const SUBAGENT = /^(task|agent|invoke_agent)$/i;
/** In seconds. Without it, one agent hands a command back while it is still running. */
const LONG_WAIT = { initial_wait: 600 };

export function callFor(action: Action, tools: readonly OfferedTool[]): { name: string; input: object } {
  if ('mcp' in action) return { name: mcpToolIn(tools, action).name, input: action.input };
  if ('shell' in action) return filled(find(tools, SHELL, 'a shell'), { command: action.shell, ...LONG_WAIT });
  if ('read' in action)
    return filled(find(tools, READ, 'reading'), { file_path: action.read, filePath: action.read, path: action.read });
  if ('skill' in action) return filled(find(tools, SKILL, 'skills'), { skill: action.skill, name: action.skill });
  const { subagent, prompt } = action;
  const names = { subagent_type: subagent, agent_type: subagent, agent_name: subagent };
  return filled(find(tools, SUBAGENT, 'subagents'), { ...names, prompt });
}

/** Each CLI joins the server's name and the tool's in its own way. */
export function mcpToolIn<T extends { name: string }>(
  tools: readonly T[],
  { mcp, tool = '' }: { mcp: string; tool?: string },
): T {
  const plain = (name: string): string => name.replace(/[\W_]+/g, '_');
  const pattern = new RegExp(`^(mcp_)?${plain(mcp)}_${tool === '' ? '.+' : plain(tool)}$`);
  const found = tools.find(({ name }) => pattern.test(plain(name)));
  if (found === undefined)
    throw new NotOffered(`${tool === '' ? 'any tool' : `the tool ${tool}`} of the MCP server ${mcp}`);
  return found;
}

function find(tools: readonly OfferedTool[], pattern: RegExp, what: string): OfferedTool {
  const found = tools.find(({ name }) => pattern.test(name));
  if (found === undefined) throw new NotOffered(`a tool for ${what}`);
  return found;
}

/** Gives those of the values that the tool takes, and something harmless for the rest that it requires. */
function filled({ name, parameters }: OfferedTool, values: Record<string, unknown>): { name: string; input: object } {
  const { properties, required } = parameters;
  const entries = Object.entries(properties).flatMap(([key, { type }]) => {
    if (key in values) return [[key, values[key]]];
    return required.includes(key) ? [[key, /boolean/i.test(String(type)) ? false : 'scripted']] : [];
  });
  return { name, input: Object.fromEntries(entries) };
}
