import type { AgentFailure } from '../../core/format/attempts.js';
import { BROKEN, type ModelReply } from '../../sandbox/broker/model-route.js';
import { LONGEST_WAIT_OF_CLI } from '../../support/retry-after.js';
import type { AgentEvent, Diagnostics, FinalEvent } from '../adapter.js';
import { failureOfReply } from './failures.js';

/** One agent tries again for ever, and says nothing meanwhile. */
const FAILURES_IN_A_ROW = 4;
/** No further try helps with these. A conversation that is too long, the CLI may compact. */
const FINAL_CAUSES = ['auth', 'balance', 'usage_limit'];

const FROM_A_MODEL = /"(?:choices|candidates|totalTokens|promptFeedback|usage\w*)"/;
const INPUT_TOKENS = /"(?:prompt_tokens|promptTokenCount)": ?(\d+)/g;
const OUTPUT_TOKENS = /"(?:completion_tokens|candidatesTokenCount)": ?(\d+)/g;
const REFUSAL =
  /"(?:finish_reason|finishReason|blockReason)": ?"(?:content_filter|SAFETY|PROHIBITED_CONTENT|BLOCKLIST)"/;

/** The protocol tells little of a model call, and each agent words a failure differently. The broker sees the calls. */
export function acpDiagnostics(): Diagnostics {
  const spend = { costUsd: null, inputTokens: 0, outputTokens: 0 };
  let failures: AgentFailure[] = [];
  return {
    read: () => [],
    hear(given): AgentEvent[] {
      const reply = given.status < 400 && !FROM_A_MODEL.test(given.end) ? asFailure(given) : given;
      if (reply.status < 400) {
        spend.inputTokens += lastCount(reply.end, INPUT_TOKENS);
        spend.outputTokens += lastCount(reply.end, OUTPUT_TOKENS);
        failures = REFUSAL.test(reply.end)
          ? [{ cause: 'refusal', message: "The model's server withheld its answer." }]
          : [];
        return [{ type: 'streaming' }, { type: 'spend', spend: { ...spend } }];
      }
      const failure = failureOfReply(reply, Date.now());
      failures.push(failure);
      const isLong = (failure.resetsAt ?? 0) - Date.now() > LONGEST_WAIT_OF_CLI;
      const isOver =
        reply.isFinal || isLong || FINAL_CAUSES.includes(failure.cause) || failures.length >= FAILURES_IN_A_ROW;
      return [isOver ? { type: 'stalled', failure } : { type: 'notice', text: failure.message }];
    },
    correct(ending): FinalEvent {
      const failure = failures.at(-1);
      const stands = ending.type === 'result' || ['timeout', 'idle', 'refusal'].includes(ending.failure.cause);
      return stands || failure === undefined ? ending : { type: 'failed', failure };
    },
  };
}

/** An agent takes a web page, or an error within a stream, for a reply with nothing in it, and asks again at once. */
function asFailure(reply: ModelReply): ModelReply {
  const end =
    /^data: *(\{.*"error".*)/m.exec(reply.end)?.[1] ??
    `This is no model's reply, so check base_url: ${reply.end.slice(0, 200)}`;
  return { ...reply, status: BROKEN, end };
}

function lastCount(text: string, pattern: RegExp): number {
  return Number([...text.matchAll(pattern)].at(-1)?.[1] ?? 0);
}
