import type { ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Tool } from '../../config/tools.js';
import {
  BROKEN,
  type ModelRoute,
  modelCallUrl,
  type ReplyListener,
  refuseModelCall,
  sendModelError,
} from '../../sandbox/broker/model-route.js';
import { PilotError } from '../../support/errors.js';
import { adapters } from '../adapters.js';
import { completeResult } from '../results.js';
import { Playing, Unmet } from './playing.js';
import { type Script, type ScriptTurn, type TurnKey, turnFor, turnNumber } from './script.js';
import { type Frame, type ModelCall, type QuotaWindow, quotaAt, type Wire, type WireError } from './wire.js';

export interface ScriptedAttempt extends TurnKey {
  tool: Tool;
  defaultResult: Record<string, unknown>;
  /** The prompt and the system prompt, with what they leave out because the conversation has it. */
  wholeText?: string;
  /** Hears of a prompt that lacks what the turn expects. The call is refused too, which ends the CLI. */
  onUnmet?(error: PilotError): void;
}

type Reply = WireError | { frames: Frame[]; ending: 'end' | 'hang' | 'cut' };

/** Plays the model's part in one attempt. */
export function scriptedModel(script: Script, attempt: ScriptedAttempt): ModelRoute {
  const turn = turnFor(script, attempt);
  const { wire } = adapters[attempt.tool];
  const result = completeResult({ ...attempt.defaultResult, ...turn.result });
  const playing = new Playing(turn);
  let hasBegun = false;

  return async (request, response, _uplink, onReply) => {
    const { pathname } = modelCallUrl(request);
    if (!wire.path.test(pathname))
      return refuseModelCall(request, response, `The scripted model does not serve ${pathname}.`);
    const body = await text(request);
    const call = wire.read(JSON.parse(body));
    const answer = (reply: Reply, headers = {}): void => send(reply, { wire, headers, response, onReply });
    try {
      const aside = playing.aside(call, body);
      if (aside !== null) return answer({ frames: aside, ending: 'end' });
      if (!hasBegun) {
        const missing = [turn.expect_prompt ?? []]
          .flat()
          .filter((each) => !call.prompt.includes(each) && !isCarriedOver(each, attempt, body));
        if (missing.length > 0)
          throw new Unmet(
            `the ${promptName(attempt)} to hold ${missing.map((each) => JSON.stringify(each)).join(' and ')}, and it does not`,
            "Mend the prompt or that turn's expect_prompt",
          );
        await delay(turn.delay ?? 0, response);
        hasBegun = true;
      }
      const frames = playing.next(call);
      const quota = quotaAt(Date.now(), turn.usage, frames === null && turn.fault === 'usage_limit');
      answer(
        frames ? { frames, ending: 'end' } : lastReply(turn, { wire, call, quota, result }),
        wire.quotaHeaders(quota),
      );
    } catch (error) {
      if (!(error instanceof Unmet)) throw error;
      const unmet = new PilotError(
        `Turn ${turnNumber(script, turn)} of the script expects ${error.message}.`,
        `${error.cure}, and run again.`,
      );
      attempt.onUnmet?.(unmet);
      refuseModelCall(request, response, unmet.message, onReply);
    }
  };
}

/** Whether the text belongs to this attempt's prompt, and the request has it from an earlier one. */
function isCarriedOver(text: string, { wholeText = '' }: ScriptedAttempt, body: string): boolean {
  return wholeText.includes(text) && JSON.stringify(JSON.parse(body)).includes(JSON.stringify(text).slice(1, -1));
}

interface Deps {
  wire: Wire;
  call: ModelCall;
  quota: QuotaWindow[];
  result: Record<string, unknown>;
}

function lastReply({ fault, retry_after }: ScriptTurn, { wire, call, quota, result }: Deps): Reply {
  switch (fault) {
    case undefined:
      return { frames: call.result(result), ending: 'end' };
    case 'no_result':
      return { frames: call.prose('I have nothing more to report.'), ending: 'end' };
    case 'hang':
    case 'cut':
      // The opening frame alone, since a CLI acts on any block that is complete.
      return { frames: call.result(result).slice(0, 1), ending: fault };
    case 'usage_limit':
      return wire.usageLimit(quota);
    case 'overloaded':
      return { ...wire.overloaded, retryAfter: retry_after };
    case 'no_balance':
      return wire.noBalance;
    case 'refusal':
      return { frames: call.refusal('The scripted model declines this request.'), ending: 'end' };
    case 'bad_request':
      return {
        status: 400,
        error: { type: 'invalid_request_error', message: 'The script rejects this conversation.' },
      };
    case 'unauthorized':
      return { status: 401, error: { type: 'authentication_error', message: 'The script refuses this credential.' } };
  }
}

interface Outlet {
  wire: Wire;
  headers: Record<string, string>;
  response: ServerResponse;
  onReply: ReplyListener | undefined;
}

function send(reply: Reply, { wire, headers, response, onReply }: Outlet): void {
  if ('error' in reply) {
    const { status, error, retryAfter } = reply;
    if (retryAfter !== undefined) response.setHeader('retry-after', Math.ceil(retryAfter / 1000));
    onReply?.({
      status,
      end: JSON.stringify({ error }),
      retryAt: retryAfter === undefined ? undefined : Date.now() + retryAfter,
      isFinal: true,
    });
    sendModelError(response, status, error, { ...headers, 'x-should-retry': 'false' });
    return;
  }
  const events = wire.encode(reply.frames);
  response.writeHead(200, { ...headers, 'content-type': 'text/event-stream' });
  if (reply.ending === 'end') {
    onReply?.({ status: 200, end: events });
    response.end(events + (wire.terminator ?? ''));
  } else if (reply.ending === 'cut') {
    onReply?.({ status: BROKEN, end: 'The scripted reply broke off.', isFinal: true });
    response.write(events, () => response.destroy());
  } else response.write(events);
}

/** Rejects when the CLI goes away, so that no timer outlives the attempt. */
async function delay(milliseconds: number, response: ServerResponse): Promise<void> {
  const gone = new AbortController();
  response.once('close', () => gone.abort());
  await sleep(milliseconds, undefined, { signal: gone.signal });
}

function promptName({ task, step }: TurnKey): string {
  return task === '' ? `${step} prompt` : `${step} prompt of task ${task}`;
}
