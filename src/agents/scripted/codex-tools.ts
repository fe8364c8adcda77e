import { z } from 'zod';
import { shellWord } from '../../support/text.js';
import { mcpToolIn, NotOffered } from './offered-tools.js';
import { type Action, textSchema } from './wire.js';

// Codex's tools are unlike the other CLIs': in its code mode the model calls them from a script, and several calls
// return before they have ended.

const toolSchema = z.object({
  name: z.string().default(''),
  tools: z.array(z.object({ name: z.string() })).optional(),
});

const itemSchema = z.object({
  type: z.string().default('message'),
  role: z.string().optional(),
  call_id: z.string().optional(),
  content: textSchema,
  output: textSchema,
  tools: z.array(toolSchema).default([]),
});

export const requestSchema = z.object({ input: z.array(itemSchema), tools: z.array(toolSchema).default([]) });

type Request = z.infer<typeof requestSchema>;

interface Tool {
  /** With its namespace. */
  name: string;
  call: { namespace?: string; name: string };
}

const LONGEST_WAIT = 300_000;

/** Of an MCP server, code mode tells only the name. */
export function toolsIn({ input, tools }: Request): Tool[] {
  const listed = [...tools, ...input.flatMap((item) => item.tools)].flatMap(({ name, tools: inner }): Tool[] =>
    inner === undefined
      ? [{ name, call: { name } }]
      : inner.map((each) => ({ name: `${name}__${each.name}`, call: { namespace: name, name: each.name } })),
  );
  const deferred = [...toldIn(input).matchAll(/^- (mcp__\w+)/gm)].map(([, server]) => `${server}__tools`);
  return [...listed, ...deferred.map((name) => ({ name, call: { name } }))];
}

/** The call that starts the action or waits for it. Null once it has ended. */
export function callOfCodex(request: Request, callId: string, action: Action): object | null {
  const { input } = request;
  const outputs = input.filter(({ type, call_id }) => type.endsWith('_call_output') && call_id?.startsWith(callId));
  const call_id = `${callId}_${outputs.length}`;
  const call = (tool: Tool['call'], args: object): object => ({
    type: 'function_call',
    call_id,
    ...tool,
    arguments: JSON.stringify(args),
  });
  const script = (code: string): object => ({ type: 'custom_tool_call', call_id, name: 'exec', input: code });

  if ('subagent' in action) {
    const start = {
      task_name: callId.slice(-12),
      agent_type: action.subagent,
      message: action.prompt,
      fork_turns: 'none',
    };
    if (outputs.length === 0) return call(named(request, 'spawn_agent'), start);
    return outputs.length === 1 ? call(named(request, 'wait_agent'), { timeout_ms: LONGEST_WAIT }) : null;
  }
  const status = outputs.at(-1)?.output.split('\nOutput:')[0];
  if (status === undefined) {
    const hasCodeMode = input.some(({ type }) => type === 'additional_tools');
    if ('mcp' in action) {
      const found = mcpToolIn(toolsIn(request), hasCodeMode ? { mcp: action.mcp } : action);
      const name = `mcp__${action.mcp}__${action.tool}`.replace(/\W/g, '_');
      return hasCodeMode
        ? script(`text(await tools.${name}(${JSON.stringify(action.input)}));`)
        : call(found.call, action.input);
    }
    const cmd = commandFor(action, input);
    return hasCodeMode ? script(runToTheEnd(cmd)) : call({ name: 'exec_command' }, { cmd });
  }
  const cell = /^Script running with cell ID (\S+)/m.exec(status)?.[1];
  if (cell !== undefined) return call({ name: 'wait' }, { cell_id: cell, yield_time_ms: LONGEST_WAIT });
  const session = /^Process running with session ID (\d+)/m.exec(status)?.[1];
  return session === undefined
    ? null
    : call({ name: 'write_stdin' }, { session_id: Number(session), yield_time_ms: LONGEST_WAIT });
}

function commandFor(action: Exclude<Action, { mcp: string } | { subagent: string }>, input: Request['input']): string {
  if ('shell' in action) return action.shell;
  return `cat ${shellWord('read' in action ? action.read : skillFile(toldIn(input), action.skill))}`;
}

function toldIn(input: Request['input']): string {
  return input.flatMap(({ role, content }) => (role === 'developer' ? content : [])).join('\n');
}

function named(request: Request, name: string): Tool['call'] {
  const found = toolsIn(request).find(({ call }) => call.name === name);
  if (found === undefined) throw new NotOffered('a tool for subagents');
  return found.call;
}

/** A model uses a skill by reading the file that the list of skills names. */
function skillFile(told: string, skill: string): string {
  const line = told.split('\n').findLast((each) => each.startsWith(`- ${skill}:`));
  const [, root = '', path] = /\(file: (r\d+)?(\/.+)\)$/.exec(line ?? '') ?? [];
  if (path === undefined) throw new NotOffered(`the skill ${skill}`);
  return (root && (new RegExp(`^- \`${root}\` = \`(.+)\``, 'm').exec(told)?.[1] ?? '')) + path;
}

function runToTheEnd(command: string): string {
  return `let run = await tools.exec_command({ cmd: ${JSON.stringify(command)} });
while (run.session_id != null) {
  run = await tools.write_stdin({ session_id: run.session_id, yield_time_ms: ${LONGEST_WAIT} });
}
text(run);`;
}
