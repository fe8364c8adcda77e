import type { IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import { messageOf } from '../../support/errors.js';
import { type ModelRoute, modelCallUrl, refuseModelCall, sendModelError } from './model-route.js';
import { dispatcherFor, endToEndHeaders, passOn } from './outbound.js';
import { REDACTED, redacting } from './redact.js';
import { LONGEST_WAIT_OF_CLI, retryTimeOf } from './retry-after.js';

export interface ModelApi {
  baseUrl: string;
  /** Below `baseUrl`. The key opens nothing else. */
  paths: readonly string[];
  keyHeader: 'x-api-key' | 'authorization';
}

/** Local servers take a word such as "ollama" for a key, and a model's answer may well hold that word. */
const SHORTEST_REAL_KEY = 20;

/** Passes model calls on to the real API, with the key in place of the sandbox's placeholder. */
export function keySwap(api: ModelApi, key: string): ModelRoute {
  let dispatcher: Promise<Dispatcher> | undefined;
  return async (request, response, uplink, onReply) => {
    const { pathname, search } = modelCallUrl(request);
    if (request.method !== 'POST' || !api.paths.includes(pathname)) {
      return refuseModelCall(request, response, `pilot passes on only POST to ${api.paths.join(' or ')}.`);
    }
    const url = upstreamUrl(api.baseUrl, pathname, search);
    dispatcher ??= dispatcherFor(url, uplink);
    try {
      const answer = await passOn(request, response, await dispatcher, {
        origin: url.origin,
        path: url.pathname + url.search,
        headers: {
          ...endToEndHeaders(request.headers, ['host', 'x-api-key', 'authorization']),
          [api.keyHeader]: api.keyHeader === 'authorization' ? `Bearer ${key}` : key,
          // A compressed answer could hide the key from redaction.
          'accept-encoding': 'identity',
        },
      });
      onReply?.(retryTimeOf(answer.headers, Date.now()));
      await passBack(answer, request, response, key);
    } catch (error) {
      const message = `pilot could not reach the model: ${messageOf(error).replaceAll(key, REDACTED)}`;
      sendModelError(response, 502, { type: 'api_error', message });
    }
  };
}

function upstreamUrl(baseUrl: string, path: string, search: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of new URLSearchParams(search)) url.searchParams.append(name, value);
  return url;
}

async function passBack(
  answer: Dispatcher.ResponseData,
  request: IncomingMessage,
  response: ServerResponse,
  key: string,
): Promise<void> {
  const objection = objectionTo(answer);
  if (objection !== null) {
    await answer.body.dump();
    return refuseModelCall(request, response, `${objection} Check the role's base_url.`);
  }
  const { statusCode, body } = answer;
  const mayEchoKey = statusCode >= 400 || key.length >= SHORTEST_REAL_KEY;
  const headers = Object.entries(endToEndHeaders(answer.headers, ['content-length', 'set-cookie'])).filter(
    ([, value]) => !(mayEchoKey && String(value).includes(key)),
  );
  const wait = (retryTimeOf(answer.headers, Date.now()) ?? 0) - Date.now();
  // Claude Code would try a refused key again and again, and takes a wait only in seconds.
  if (statusCode === 401 || (statusCode >= 400 && wait > LONGEST_WAIT_OF_CLI))
    headers.push(['x-should-retry', 'false']);
  response.writeHead(statusCode, Object.fromEntries(headers)).flushHeaders();
  await pipeline(body, mayEchoKey ? redacting(key) : new PassThrough(), response);
}

function objectionTo({ statusCode, headers }: Dispatcher.ResponseData): string | null {
  if (statusCode >= 300 && statusCode < 400) return 'The model server redirects, and pilot sends a key nowhere else.';
  const encoding = headers['content-encoding'] ?? 'identity';
  return encoding === 'identity' ? null : `The model server compressed its answer (status ${statusCode}) unasked.`;
}
