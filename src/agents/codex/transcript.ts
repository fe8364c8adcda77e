import type { Writable } from 'node:stream';
import { z } from 'zod';
import type { AgentFailure, QuotaReading } from '../../core/format/attempts.js';
import { parseJson } from '../../support/json.js';
import type { AgentEvent, FinishedRun, StoredConversation, Transcript } from '../adapter.js';
import { lineSink } from '../lines.js';
import { spendEvent, tokensSchema } from './events.js';
import { causeOfErrorInfo, errorInfoSchema, NO_CREDITS_LEFT } from './failures.js';
import { codexReading, modelOfLimit } from './usage.js';

const MATCHING_LINES = `find "\${CODEX_HOME:-$HOME/.codex}/sessions/" -type f -name "rollout-*$1.jsonl" -exec grep -hE "$2" {} +`;
const TURN_EVENTS = '"type":"(task_started|token_count|task_complete)"';

const windowSchema = z
  .object({ used_percent: z.number(), window_minutes: z.number(), resets_at: z.number().nullish() })
  .nullable()
  .catch(null);

const payloadSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('task_started') }),
  z.object({
    type: z.literal('token_count'),
    info: z.object({ total_token_usage: tokensSchema }).nullable().catch(null),
    rate_limits: z
      .object({
        limit_id: z.string().nullish(),
        limit_name: z.string().nullish(),
        primary: windowSchema,
        secondary: windowSchema,
      })
      .nullable()
      .catch(null),
  }),
  z.object({ type: z.literal('task_complete'), error: z.object({ codex_error_info: errorInfoSchema }) }),
]);

const lineSchema = z.object({ type: z.literal('event_msg'), payload: payloadSchema });

interface LastTurn {
  tokens?: z.infer<typeof tokensSchema>;
  readings?: QuotaReading[];
  cause?: AgentFailure['cause'];
}

/** Codex keeps quota, error codes and the spend of a failed turn in its transcript only. */
export async function readTranscript(run: FinishedRun): Promise<Transcript> {
  const { failure } = run;
  let turn: LastTurn = {};
  const stdout = lineSink((text) => {
    const line = lineSchema.safeParse(parseJson(text));
    if (line.success) turn = advance(turn, line.data.payload);
  });
  await searchTranscript(run, TURN_EVENTS, 'tail -n 8', stdout);
  return { events: eventsOf(turn), failure: failure && refine(failure, turn) };
}

/** Writes the transcript's lines that match `pattern`, after passing them through the fixed pipeline `filter`. */
export async function searchTranscript(
  { sandbox, env, conversation, signal }: StoredConversation,
  pattern: string,
  filter: string,
  stdout: Writable,
): Promise<void> {
  await sandbox.run({
    argv: ['sh', '-c', `${MATCHING_LINES} | ${filter}`, 'sh', conversation, pattern],
    env,
    stdout,
    signal,
  });
}

function advance(turn: LastTurn, payload: z.infer<typeof payloadSchema>): LastTurn {
  switch (payload.type) {
    case 'task_started':
      return {};
    case 'token_count': {
      const limit = payload.rate_limits;
      const model = modelOfLimit(limit?.limit_id, limit?.limit_name);
      const readings = [limit?.primary, limit?.secondary].flatMap((used) =>
        used ? codexReading(used.window_minutes, used.used_percent, used.resets_at, model) : [],
      );
      const tokens = payload.info?.total_token_usage ?? turn.tokens;
      return { ...turn, tokens, readings: readings.length > 0 ? readings : turn.readings };
    }
    case 'task_complete':
      return { ...turn, cause: causeOfErrorInfo(payload.error.codex_error_info) };
  }
}

function eventsOf({ tokens, readings = [] }: LastTurn): AgentEvent[] {
  const events: AgentEvent[] = readings.length > 0 ? [{ type: 'quota', readings }] : [];
  return tokens ? [...events, spendEvent(tokens)] : events;
}

/** The code ranks below the words: an empty balance has the same one as a usage limit. */
function refine(failure: AgentFailure, { cause: coded = 'other', readings = [] }: LastTurn): AgentFailure {
  const cause = failure.cause === 'other' ? coded : failure.cause;
  const resets = readings.flatMap(({ percent, resetsAt }) => (percent >= 100 && resetsAt ? resetsAt : []));
  const mayBeWindow = cause === 'usage_limit' || NO_CREDITS_LEFT.test(failure.message);
  if (!mayBeWindow || resets.length === 0) return { ...failure, cause };
  return { ...failure, cause: 'usage_limit', resetsAt: failure.resetsAt ?? Math.max(...resets) };
}
