import { z } from 'zod';
import type { AgentFailure, QuotaReading } from '../../core/format/attempts.js';
import { parseJson } from '../../support/json.js';
import { type AgentEvent, causeOfStatus, conversationIdSchema, type LineReader } from '../adapter.js';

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
const messageSchema = z.object({ content: z.array(blockSchema.nullable().catch(null)).catch([]) });

const windowSchema = z.object({ utilization: z.number(), resetsAt: z.number().nullish() }).optional().catch(undefined);

const limitSchema = z.object({
  status: z.string(),
  resetsAt: z.number().nullish(),
  unifiedWindows: z.object({ five_hour: windowSchema, seven_day: windowSchema }).nullish(),
});

const count = z.number().catch(0);

const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string().optional(),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  terminal_reason: z.string().nullish(),
  startup_failure_reason: z.string().nullish(),
  api_error_status: z.number().nullish(),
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
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    session_id: conversationIdSchema.optional(),
    error: z.string().catch('an error'),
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
type ClaudeLimit = z.infer<typeof limitSchema>;
type ClaudeResult = z.infer<typeof resultSchema>;

/** What earlier lines said, which the result line does not repeat. */
interface ReaderState {
  apiError: { kind: string; detail: string | null } | null;
  limit: ClaudeLimit | null;
  resultCalls: Set<string>;
}

const RESULT_TOOL = 'StructuredOutput';

const CAUSES = new Map<string | null | undefined, AgentFailure['cause']>([
  ['resume_target_not_found', 'lost_conversation'],
  ['prompt_too_long', 'lost_conversation'],
  ['structured_output_retry_exhausted', 'no_result'],
  ['budget_exhausted', 'budget'],
  ['authentication_failed', 'auth'],
  ['billing_error', 'auth'],
  ['model_not_found', 'bad_model'],
  ['rate_limit', 'transient'],
  ['overloaded', 'transient'],
  ['server_error', 'transient'],
]);

export function claudeReader(): LineReader {
  const state: ReaderState = { apiError: null, limit: null, resultCalls: new Set() };
  return (text) => {
    const line = claudeLineSchema.safeParse(parseJson(text));
    return line.success ? eventsOf(line.data, state) : [];
  };
}

function eventsOf(line: ClaudeLine, state: ReaderState): AgentEvent[] {
  switch (line.type) {
    case 'system':
      if (line.subtype === 'init' && line.session_id) return [{ type: 'conversation', id: line.session_id }];
      return line.subtype === 'api_retry' ? [{ type: 'notice', text: `Calling the model again (${line.error}).` }] : [];
    case 'assistant':
      // An error here is not final: the run may still recover.
      state.apiError = line.error ? { kind: line.error, detail: line.api_error ?? null } : null;
      return line.message.content.flatMap((block) => (block === null ? [] : blockEvents(block, state)));
    case 'user':
      return line.message.content.flatMap((block) => (block?.type === 'tool_result' ? blockEvents(block, state) : []));
    case 'rate_limit_event':
      state.limit = line.rate_limit_info;
      return quotaEvents(line.rate_limit_info);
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
      const { command, file_path, pattern } = block.input;
      const detail = [command, file_path, pattern].find((value) => typeof value === 'string') ?? '';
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

function quotaEvents({ unifiedWindows }: ClaudeLimit): AgentEvent[] {
  const windows = [
    ['five_hour', unifiedWindows?.five_hour],
    ['weekly', unifiedWindows?.seven_day],
  ] as const;
  const readings = windows.flatMap(([window, used]): QuotaReading[] => {
    if (used === undefined) return [];
    const percent = Math.round(used.utilization * 10_000) / 100;
    return [{ window, percent, resetsAt: used.resetsAt ? used.resetsAt * 1000 : null }];
  });
  return readings.length === 0 ? [] : [{ type: 'quota', readings }];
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
  return { type: 'failed', failure: { cause: 'no_result', message: 'Claude Code ended without giving a result.' } };
}

function failureOf(result: ClaudeResult, { apiError, limit }: ReaderState): AgentFailure {
  const message = result.result || result.errors.join('\n') || `Claude Code failed (${result.subtype}).`;
  const signs = [result.startup_failure_reason, result.terminal_reason, apiError?.kind];
  const cause = signs.map((sign) => CAUSES.get(sign)).find(Boolean) ?? causeOfStatus(result.api_error_status);
  // A passing 429 is "rejected" too, but has no reset time.
  const resetsAt = limit?.status === 'rejected' ? limit.resetsAt : null;
  if (resetsAt && (cause ?? 'transient') === 'transient') {
    return { cause: 'usage_limit', message, resetsAt: resetsAt * 1000 };
  }
  return { cause: apiError?.detail === 'usage_limit_reached' ? 'usage_limit' : (cause ?? 'other'), message };
}
