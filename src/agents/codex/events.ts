import { z } from 'zod';
import { parseJson } from '../../support/json.js';
import { type AgentEvent, conversationIdSchema, type LineReader } from '../adapter.js';
import { failureOf } from './failures.js';

const toolFields = { id: z.string(), status: z.string().optional() };

const itemSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({
    ...toolFields,
    type: z.literal('command_execution'),
    command: z.string(),
    aggregated_output: z.string().catch(''),
  }),
  z.object({
    ...toolFields,
    type: z.literal('file_change'),
    changes: z.array(z.object({ path: z.string() })).catch([]),
  }),
  z.object({ ...toolFields, type: z.literal('mcp_tool_call'), tool: z.string().catch('') }),
  z.object({ ...toolFields, type: z.literal('collab_tool_call'), tool: z.string().catch('') }),
  z.object({ ...toolFields, type: z.literal('web_search'), query: z.string().catch('') }),
]);

export const tokensSchema = z.object({ input_tokens: z.number(), output_tokens: z.number() });

const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: conversationIdSchema }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: itemSchema }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.completed'), usage: tokensSchema.optional().catch(undefined) }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

type Item = z.infer<typeof itemSchema>;
type ToolItem = Extract<Item, { id: string }>;

interface ReaderState {
  answer: string;
  /** Codex's warning that none of its tools can run. It completes the turn all the same. */
  toolsBroken: string | null;
  running: Set<string>;
}

export function codexReader(): LineReader {
  const state: ReaderState = { answer: '', toolsBroken: null, running: new Set() };
  return (text) => {
    const line = lineSchema.safeParse(parseJson(text));
    return line.success ? eventsOf(line.data, state) : [];
  };
}

export function spendEvent({ input_tokens, output_tokens }: z.infer<typeof tokensSchema>): AgentEvent {
  return { type: 'spend', spend: { costUsd: null, inputTokens: input_tokens, outputTokens: output_tokens } };
}

function eventsOf(line: z.infer<typeof lineSchema>, state: ReaderState): AgentEvent[] {
  switch (line.type) {
    case 'thread.started':
      return [{ type: 'conversation', id: line.thread_id }];
    case 'item.started':
      return 'id' in line.item ? toolStarted(line.item, state) : [];
    case 'item.completed':
      return itemCompleted(line.item, state);
    case 'error':
      return [{ type: 'notice', text: line.message }];
    case 'turn.completed':
      return [...(line.usage ? [spendEvent(line.usage)] : []), finalEvent(state)];
    case 'turn.failed':
      return [{ type: 'failed', failure: failureOf(line.error.message) }];
  }
}

function itemCompleted(item: Item, state: ReaderState): AgentEvent[] {
  if (item.type === 'agent_message') {
    state.answer = item.text;
    return [{ type: 'said', text: item.text }];
  }
  if (item.type === 'error') {
    if (item.message.startsWith('Code Mode is unavailable')) state.toolsBroken = item.message;
    return [{ type: 'notice', text: item.message }];
  }
  const started = toolStarted(item, state);
  state.running.delete(item.id);
  const output = item.type === 'command_execution' ? item.aggregated_output : '';
  return [...started, { type: 'tool_finished', id: item.id, output, failed: item.status === 'failed' }];
}

function toolStarted(item: ToolItem, { running }: ReaderState): AgentEvent[] {
  if (running.has(item.id)) return [];
  running.add(item.id);
  return [{ type: 'tool_started', id: item.id, ...describeTool(item) }];
}

function describeTool(item: ToolItem): { tool: string; detail: string } {
  switch (item.type) {
    case 'command_execution':
      return { tool: 'Shell', detail: item.command };
    case 'file_change':
      return { tool: 'Edit', detail: item.changes.map(({ path }) => path).join(', ') };
    case 'mcp_tool_call':
      return { tool: 'MCP', detail: item.tool };
    case 'collab_tool_call':
      return { tool: 'Subagent', detail: item.tool };
    case 'web_search':
      return { tool: 'Search', detail: item.query };
  }
}

function finalEvent({ answer, toolsBroken }: ReaderState): AgentEvent {
  if (toolsBroken !== null) return { type: 'failed', failure: { cause: 'other', message: toolsBroken } };
  // Codex sends the schema to the model, but does not check the answer.
  const value = parseJson(answer) ?? null;
  if (value !== null) return { type: 'result', value };
  return { type: 'failed', failure: { cause: 'no_result', message: 'Codex ended without a result in JSON.' } };
}
