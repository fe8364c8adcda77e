import { z } from 'zod';
import type { QuotaReading } from '../../core/format/attempts.js';
import { countsFor } from '../../core/policy/quota.js';
import { parseJson } from '../../support/json.js';
import { LONGEST_WAIT_OF_CLI, retryTimeOf } from '../../support/retry-after.js';
import type { AgentEvent, Diagnostics, FinalEvent } from '../adapter.js';
import { codexReading, modelOfLimit, readingsInHeaders } from './usage.js';

/** For RUST_LOG. A key's calls are server-sent events, and a sign-in's go over a WebSocket. */
export const LOG_FILTER = [
  'error',
  'codex_api::sse::responses=trace',
  'tungstenite::protocol=trace',
  'tungstenite::protocol::frame=off',
  'codex_http_client::client=debug',
  'codex_core::responses_retry=warn',
].join(',');

/** The time and the level, any open spans, the module, and the text. */
const ENTRY =
  /^\S+Z +(?:TRACE|DEBUG|WARN) .*?(codex_api::sse::responses|tungstenite::protocol|codex_http_client::client|codex_core::responses_retry): (.*)/s;
const STREAM_EVENT = /^(?:SSE event:|Received message) (\{.*)/s;
const REPLY = /^Request completed method=POST url=\S+\/responses\S* status=(\d{3})[^=]*headers=(\{.*\})/;
const RETRY = /^retrying response stream .*? delay=([\d.]+)s error_kind="(\w+)"(?: http_status_code=(\d+))?/;

const windowSchema = z
  .object({ used_percent: z.number(), window_minutes: z.number(), reset_at: z.number().nullish() })
  .nullable()
  .catch(null);

const streamEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('response.output_item.done'),
    item: z.object({ type: z.literal('message'), content: z.array(z.object({ refusal: z.string().optional() })) }),
  }),
  z.object({
    type: z.literal('codex.rate_limits'),
    metered_limit_name: z.string().nullish(),
    limit_name: z.string().nullish(),
    rate_limits: z.object({ primary: windowSchema, secondary: windowSchema }),
    credits: z
      .object({ has_credits: z.boolean(), unlimited: z.boolean().catch(false) })
      .nullable()
      .catch(null),
  }),
]);

const progressSchema = z.object({ type: z.string().startsWith('response.') });
const headersSchema = z.record(z.string(), z.string()).catch({});

interface State {
  model: string | null;
  /** The model's last message, if that was a refusal. */
  refusal: string | null;
  reply: { status: number; isJson: boolean; retryAt: number | undefined } | null;
}

/** Codex's stdout is silent on a reply that streams, a wait, a refusal and the quota. Its log has them all. */
export function codexDiagnostics(model: string | null): Diagnostics {
  const state: State = { model, refusal: null, reply: null };
  return {
    read(line): AgentEvent[] {
      const [, module = '', text = ''] = ENTRY.exec(line) ?? [];
      if (module === 'codex_http_client::client') return replyEvents(text, state);
      if (module === 'codex_core::responses_retry') return retryEvents(text);
      return streamEvents(text, state);
    },
    correct: (ending): FinalEvent => corrected(ending, state),
  };
}

function streamEvents(text: string, state: State): AgentEvent[] {
  const message = parseJson(STREAM_EVENT.exec(text)?.[1] ?? '');
  const event = streamEventSchema.safeParse(message).data;
  if (event?.type === 'codex.rate_limits') {
    const model = modelOfLimit(event.metered_limit_name, event.limit_name);
    const windows = [event.rate_limits.primary, event.rate_limits.secondary].flatMap((window) => window ?? []);
    const readings = windows.map((used) => codexReading(used.window_minutes, used.used_percent, used.reset_at, model));
    return quotaEvents(readings, Boolean(event.credits?.has_credits || event.credits?.unlimited), state);
  }
  if (event !== undefined) state.refusal = event.item.content.find(({ refusal }) => refusal)?.refusal ?? null;
  // Not a keep-alive, which a server also sends for a reply that is stuck.
  return progressSchema.safeParse(message).success ? [{ type: 'streaming' }] : [];
}

function replyEvents(text: string, state: State): AgentEvent[] {
  const [, code, listed = ''] = REPLY.exec(text) ?? [];
  if (code === undefined) return [];
  const [status, headers, now] = [Number(code), headersSchema.parse(parseJson(listed)), Date.now()];
  const retryAt = retryTimeOf(headers, now);
  state.reply = { status, retryAt, isJson: headers['content-type']?.includes('json') ?? false };
  // A 429 may be final, which only its body tells. If it is not, a line on the retry follows.
  if (status >= 500 && retryAt !== undefined && retryAt - now > LONGEST_WAIT_OF_CLI) return [stalled(code, retryAt)];
  const hasCredits = ['has-credits', 'unlimited'].some((name) =>
    /^(true|1)$/i.test(headers[`x-codex-credits-${name}`] ?? ''),
  );
  return quotaEvents(readingsInHeaders(headers), status === 200 && hasCredits, state);
}

function retryEvents(text: string): AgentEvent[] {
  const [, seconds, kind = '', status] = RETRY.exec(text) ?? [];
  const delay = Math.ceil(Number(seconds) * 1000);
  return delay > LONGEST_WAIT_OF_CLI ? [stalled(status ?? kind, Date.now() + delay)] : [];
}

function stalled(reason: string, resetsAt: number): AgentEvent {
  const message = `Codex's call to the model failed (${reason}).`;
  return { type: 'stalled', failure: { cause: 'transient', message, resetsAt } };
}

/** Codex has no sign for paid use. It is what a call that is served on a full window must be. */
function quotaEvents(readings: QuotaReading[], isServedWithCredits: boolean, { model }: State): AgentEvent[] {
  if (readings.length === 0) return [];
  const full = readings.filter((reading) => reading.percent >= 100 && countsFor(reading, model));
  const resetsAt = Math.max(0, ...full.map((reading) => reading.resetsAt ?? 0)) || undefined;
  const paid: AgentEvent[] = isServedWithCredits && full.length > 0 ? [{ type: 'paid_credits', resetsAt }] : [];
  return [{ type: 'quota', readings }, ...paid];
}

function corrected(ending: FinalEvent, { refusal, reply }: State): FinalEvent {
  // Codex drops a refusal, and completes the turn with whatever the model said before it.
  if (refusal !== null && (ending.type === 'result' || ending.failure.cause === 'no_result')) {
    return { type: 'failed', failure: { cause: 'refusal', message: `The model refused: ${refusal}` } };
  }
  if (ending.type === 'result' || reply === null) return ending;
  const { failure } = ending;
  if (failure.cause === 'other' && reply.status === 400 && !reply.isJson) {
    return { ...ending, failure: { ...failure, cause: 'lost_conversation' } };
  }
  if (failure.cause !== 'transient' || reply.retryAt === undefined) return ending;
  return { ...ending, failure: { ...failure, resetsAt: reply.retryAt } };
}
