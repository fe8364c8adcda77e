import type { Writable } from 'node:stream';
import { z } from 'zod';
import type { AgentFailure } from '../../core/format/attempts.js';
import { parseJson } from '../../support/json.js';
import type { AgentEvent, FinishedRun, StoredConversation, Transcript } from '../adapter.js';
import { lineSink } from '../lines.js';
import { spendEvent, tokensSchema } from './events.js';
import { causeOfErrorInfo, errorInfoSchema } from './failures.js';
import { codexReading } from './usage.js';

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
    rate_limits: z.object({ primary: windowSchema, secondary: windowSchema }).nullable().catch(null),
  }),
  z.object({ type: z.literal('task_complete'), error: z.object({ codex_error_info: errorInfoSchema }) }),
]);

const lineSchema = z.object({ type: z.literal('event_msg'), payload: payloadSchema });

interface LastTurn {
  tokens?: z.infer<typeof tokensSchema>;
  windows?: NonNullable<z.infer<typeof windowSchema>>[];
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
      const windows = [payload.rate_limits?.primary, payload.rate_limits?.secondary].flatMap((window) => window ?? []);
      const tokens = payload.info?.total_token_usage ?? turn.tokens;
      return { ...turn, tokens, windows: windows.length > 0 ? windows : turn.windows };
    }
    case 'task_complete':
      return { ...turn, cause: causeOfErrorInfo(payload.error.codex_error_info) };
  }
}

function eventsOf({ tokens, windows = [] }: LastTurn): AgentEvent[] {
  const readings = windows.map((used) => codexReading(used.window_minutes, used.used_percent, used.resets_at));
  const events: AgentEvent[] = readings.length > 0 ? [{ type: 'quota', readings }] : [];
  return tokens ? [...events, spendEvent(tokens)] : events;
}

function refine(failure: AgentFailure, { cause = failure.cause, windows = [] }: LastTurn): AgentFailure {
  const resets = windows.flatMap(({ used_percent, resets_at }) => (used_percent >= 100 && resets_at ? resets_at : []));
  if (cause !== 'usage_limit' || resets.length === 0) return { ...failure, cause };
  return { ...failure, cause, resetsAt: Math.max(...resets) * 1000 };
}
