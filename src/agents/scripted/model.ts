import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Tool } from '../../config/tools.js';
import { type ModelRoute, modelCallUrl, refuseModelCall, sendModelError } from '../../sandbox/broker/model-route.js';
import { PilotError } from '../../support/errors.js';
import { adapters } from '../adapters.js';
import { completeResult } from '../results.js';
import { type Script, type ScriptTurn, type TurnKey, turnFor, turnNumber } from './script.js';
import { type Frame, type ModelCall, type QuotaWindow, quotaAt, type Wire, type WireError } from './wire.js';

export interface ScriptedAttempt extends TurnKey {
  tool: Tool;
  defaultResult: Record<string, unknown>;
  /** Hears of a prompt that lacks what the turn expects. The call is refused too, which ends the CLI. */
  onUnmet?(error: PilotError): void;
}

type Reply = WireError | { frames: Frame[]; ending: 'end' | 'hang' | 'cut' };

/** Plays the model's part in one attempt. */
export function scriptedModel(script: Script, attempt: ScriptedAttempt): ModelRoute {
  const turn = turnFor(script, attempt);
  const { wire } = adapters[attempt.tool];
  const result = completeResult({ ...attempt.defaultResult, ...turn.result });
  // Retries repeat requests, and a resumed conversation holds earlier calls. Only this id tells how far the turn is.
  const callId = `call_${randomBytes(12).toString('hex')}`;
  let hasBegun = false;

  return async (request, response, _uplink, onReply) => {
    if (modelCallUrl(request).pathname !== wire.path) {
      return refuseModelCall(request, response, `The scripted model serves only ${wire.path}.`);
    }
    const call = wire.read(await json(request));
    if (!hasBegun) {
      const missing = [turn.expect_prompt ?? []].flat().filter((text) => !call.prompt.includes(text));
      if (missing.length > 0) {
        const error = unmetExpectation(missing, turnNumber(script, turn), attempt);
        attempt.onUnmet?.(error);
        return refuseModelCall(request, response, error.message);
      }
      await delay(turn.delay ?? 0, response);
      hasBegun = true;
    }
    const frames = turn.shell === undefined ? null : call.shell(callId, turn.shell);
    const quota = quotaAt(Date.now(), turn.usage, frames === null && turn.fault === 'usage_limit');
    const reply: Reply = frames ? { frames, ending: 'end' } : lastReply(turn, { wire, call, quota, result });
    onReply?.('error' in reply && reply.retryAfter !== undefined ? Date.now() + reply.retryAfter : undefined);
    send(reply, wire.quotaHeaders(quota), response);
  };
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

function send(reply: Reply, headers: Record<string, string>, response: ServerResponse): void {
  if ('error' in reply) {
    if (reply.retryAfter !== undefined) response.setHeader('retry-after', Math.ceil(reply.retryAfter / 1000));
    sendModelError(response, reply.status, reply.error, { ...headers, 'x-should-retry': 'false' });
    return;
  }
  const events = reply.frames.map((frame) => `event: ${frame.type}\ndata: ${JSON.stringify(frame)}\n\n`).join('');
  response.writeHead(200, { ...headers, 'content-type': 'text/event-stream' });
  if (reply.ending === 'end') response.end(events);
  else if (reply.ending === 'cut') response.write(events, () => response.destroy());
  else response.write(events);
}

/** Rejects when the CLI goes away, so that no timer outlives the attempt. */
async function delay(milliseconds: number, response: ServerResponse): Promise<void> {
  const gone = new AbortController();
  response.once('close', () => gone.abort());
  await sleep(milliseconds, undefined, { signal: gone.signal });
}

function unmetExpectation(missing: string[], number: number, { task, step }: TurnKey): PilotError {
  const texts = missing.map((text) => JSON.stringify(text)).join(' and ');
  const prompt = task === '' ? `${step} prompt` : `${step} prompt of task ${task}`;
  return new PilotError(
    `Turn ${number} of the script expects the ${prompt} to hold ${texts}, and it does not.`,
    "Mend the prompt or that turn's expect_prompt, and run again.",
  );
}
