import type { AgentFailure, QuotaReading } from '../../core/format/attempts.js';
import { parseJson } from '../../support/json.js';
import type { LineReader } from '../adapter.js';
import { causeOfStatus } from '../adapter-helpers.js';
import type { AgentEvent } from '../events.js';
import { type ClaudeBlock, type ClaudeLimit, type ClaudeLine, type ClaudeResult, claudeLineSchema } from './lines.js';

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
