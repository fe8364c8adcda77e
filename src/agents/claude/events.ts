import { z } from 'zod';
import { parseJson } from '../../support/json.js';
import { type AgentEvent, conversationIdSchema, type LineReader } from '../adapter.js';
import { endingSchema, type FailureSigns, failureOf, retrySchema, stallOf } from './failures.js';
import { limitEvents, limitSchema } from './limits.js';

const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    id: z.string(),
    name: z.string(),
    input: z.record(z.string(), z.unknown()).default({}),
  }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z.union([z.string(), z.array(z.object({ text: z.string().default('') }))]).catch(''),
    is_error: z.boolean().catch(false),
  }),
]);

/** Blocks of other kinds, such as thinking, become null. */
const messageSchema = z.object({
  content: z.array(blockSchema.nullable().catch(null)).catch([]),
  stop_details: z.object({ explanation: z.string() }).optional().catch(undefined),
});

const count = z.number().catch(0);

const resultSchema = endingSchema.extend({
  type: z.literal('result'),
  is_error: z.boolean().optional(),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().nullish(),
  /** Unlike `usage`, this covers the whole conversation. */
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: count,
        outputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
      }),
    )
    .catch({}),
});

/** The lines of `claude -p --output-format stream-json` that pilot reads. */
const claudeLineSchema = z.discriminatedUnion('type', [
  retrySchema.extend({
    type: z.literal('system'),
    subtype: z.string(),
    session_id: conversationIdSchema.optional(),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).catch([]),
  }),
  z.object({
    type: z.literal('assistant'),
    message: messageSchema.default({ content: [] }),
    error: z.string().nullish(),
    api_error: z.string().nullish(),
  }),
  z.object({ type: z.literal('user'), message: messageSchema }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: limitSchema }),
  resultSchema,
]);

type ClaudeLine = z.infer<typeof claudeLineSchema>;
type ClaudeBlock = z.infer<typeof blockSchema>;
type ClaudeResult = z.infer<typeof resultSchema>;

interface ReaderState extends FailureSigns {
  resultCalls: Set<string>;
}

/** Most lines are such. They only show that the CLI is alive. */
export const PARTIAL_MESSAGE = /^\{"type":"stream_event"/;

const RESULT_TOOL = 'StructuredOutput';
const DETAIL_KEYS = ['command', 'file_path', 'pattern', 'skill', 'subagent_type', 'url', 'query'];

export function claudeReader(): LineReader {
  const state: ReaderState = { apiError: null, limit: null, resultCalls: new Set() };
  return (text) => {
    if (PARTIAL_MESSAGE.test(text)) return [];
    const line = claudeLineSchema.safeParse(parseJson(text));
    return line.success ? eventsOf(line.data, state) : [];
  };
}

function eventsOf(line: ClaudeLine, state: ReaderState): AgentEvent[] {
  switch (line.type) {
    case 'system':
      if (line.subtype === 'init' && line.session_id)
        return [{ type: 'conversation', id: line.session_id }, ...line.mcp_servers.flatMap(serverEvents)];
      return line.subtype === 'api_retry' ? [retryEvent(line)] : [];
    case 'assistant':
      // An error here is not final: the run may still recover.
      state.apiError = line.error
        ? {
            kind: line.error,
            detail: line.api_error ?? null,
            explanation: line.message.stop_details?.explanation ?? null,
          }
        : null;
      return line.message.content.flatMap((block) => (block === null ? [] : blockEvents(block, state)));
    case 'user':
      return line.message.content.flatMap((block) => (block?.type === 'tool_result' ? blockEvents(block, state) : []));
    case 'rate_limit_event':
      state.limit = line.rate_limit_info;
      return limitEvents(line.rate_limit_info);
    case 'result':
      return [...spendEvents(line), finalEvent(line, state)];
  }
}

function blockEvents(block: ClaudeBlock, { apiError, resultCalls }: ReaderState): AgentEvent[] {
  switch (block.type) {
    case 'text':
      return [{ type: apiError === null ? 'said' : 'notice', text: block.text }];
    case 'tool_use': {
      if (block.name === RESULT_TOOL) {
        resultCalls.add(block.id);
        return [];
      }
      const detail = DETAIL_KEYS.map((key) => block.input[key]).find((value) => typeof value === 'string') ?? '';
      return [{ type: 'tool_started', id: block.id, tool: block.name, detail }];
    }
    case 'tool_result': {
      if (resultCalls.delete(block.tool_use_id)) return [];
      const { content } = block;
      const output = typeof content === 'string' ? content : content.map(({ text }) => text).join('\n');
      return [{ type: 'tool_finished', id: block.tool_use_id, output, failed: block.is_error }];
    }
  }
}

function serverEvents({ name, status }: { name: string; status: string }): AgentEvent[] {
  return status === 'failed' ? [{ type: 'notice', text: `The MCP server ${name} did not start.` }] : [];
}

function retryEvent(retry: z.infer<typeof retrySchema>): AgentEvent {
  const failure = stallOf(retry, Date.now());
  return failure ? { type: 'stalled', failure } : { type: 'notice', text: `Calling the model again (${retry.error}).` };
}

function spendEvents({ modelUsage, total_cost_usd }: ClaudeResult): AgentEvent[] {
  if (!total_cost_usd && Object.keys(modelUsage).length === 0) return [];
  const spend = { costUsd: total_cost_usd ?? null, inputTokens: 0, outputTokens: 0 };
  for (const used of Object.values(modelUsage)) {
    spend.inputTokens += used.inputTokens + used.cacheReadInputTokens + used.cacheCreationInputTokens;
    spend.outputTokens += used.outputTokens;
  }
  return [{ type: 'spend', spend }];
}

/** Neither the exit code nor `subtype` tells success: API failures say "success" too. */
function finalEvent(result: ClaudeResult, state: ReaderState): AgentEvent {
  if (result.is_error ?? result.subtype !== 'success') return { type: 'failed', failure: failureOf(result, state) };
  const value = result.structured_output ?? null;
  if (value !== null) return { type: 'result', value };
  if (result.stop_reason === 'refusal') return { type: 'failed', failure: failureOf(result, state) };
  return { type: 'failed', failure: { cause: 'no_result', message: 'Claude Code ended without giving a result.' } };
}
