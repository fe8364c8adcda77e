import type { IncomingMessage, ServerResponse } from 'node:http';
import { Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import picomatch from 'picomatch';
import type { Dispatcher } from 'undici';
import { messageOf, PilotError } from '../../support/errors.js';
import { LONGEST_WAIT_OF_CLI, retryTimeOf } from '../../support/retry-after.js';
import { Tail } from '../../support/tail.js';
import type { Key, KeySource } from './keys.js';
import {
  BROKEN,
  KEY_HEADERS,
  type ModelRoute,
  modelCallUrl,
  type ReplyListener,
  refuseModelCall,
  sendModelError,
} from './model-route.js';
import { dispatcherFor, endToEndHeaders, passOn } from './outbound.js';
import { REDACTED, redacting } from './redact.js';

export interface Upstream {
  baseUrl: string;
  /** The path at the broker that stands for `baseUrl`. By default its root. */
  mount?: string;
  /** Below `baseUrl`, with `*` for a name. The key opens nothing else. */
  paths: readonly string[];
  /** By default POST. */
  methods?: readonly string[];
}

/** Local servers take a word such as "ollama" for a key, and a model's answer may well hold that word. */
const SHORTEST_REAL_KEY = 20;
/** More than any vendor takes. Only a call that may have to be signed, or sent twice, is held in memory. */
const LARGEST_BODY = 64 * 2 ** 20;
const REPLY_END_KEPT = 8000;

/** Passes calls on to the real server, with the key in place of the sandbox's placeholder. */
export function keySwap(
  { baseUrl, mount = '', paths, methods = ['POST'] }: Upstream,
  keys: Key | KeySource,
): ModelRoute {
  let dispatcher: Promise<Dispatcher> | undefined;
  const isOpen = picomatch(paths.map((path) => mount + path));
  return async (request, response, uplink, onReply) => {
    const { pathname, search } = modelCallUrl(request);
    if (!methods.includes(request.method ?? '') || !isOpen(pathname)) {
      return refuseModelCall(request, response, `pilot passes on only ${methods.join(', ')} to ${paths.join(' or ')}.`);
    }
    const url = upstreamUrl(baseUrl, pathname.slice(mount.length), search);
    dispatcher ??= dispatcherFor(url, uplink);
    const secrets: string[] = [];
    const send = async (key: Key, body?: Buffer): Promise<Dispatcher.ResponseData> => {
      secrets.push(...key.secrets);
      const headers = {
        ...endToEndHeaders(request.headers, ['host', ...KEY_HEADERS]),
        ...key.headersFor(url, body),
        // A compressed answer could hide the key from redaction.
        'accept-encoding': 'identity',
      };
      const call = { origin: url.origin, path: url.pathname + url.search, headers, body };
      return passOn(request, response, (await dispatcher) as Dispatcher, call);
    };
    try {
      const answer = await ('current' in keys ? withFreshKey(keys, await bodyOf(request), send) : send(keys));
      await passBack(answer, { request, response, secrets, onReply, isRenewed: 'current' in keys });
    } catch (error) {
      const said = secrets.reduce((text, secret) => text.replaceAll(secret, REDACTED), messageOf(error));
      const failure =
        error instanceof PilotError
          ? { status: 401, type: 'authentication_error', message: `${said} ${error.cure}` }
          : { status: BROKEN, type: 'api_error', message: `pilot could not reach the model at ${url.origin}: ${said}` };
      // A CLI that hangs up has its own reasons.
      if (!response.destroyed || error instanceof UpstreamBroke)
        onReply?.({ status: failure.status, end: failure.message });
      const { status, ...body } = failure;
      sendModelError(response, status, body, status === 401 ? { 'x-should-retry': 'false' } : {});
    }
  };
}

class UpstreamBroke extends Error {}

/** A key can lapse before the time that it named, as when its session is ended. */
async function withFreshKey(
  keys: KeySource,
  body: Buffer,
  send: (key: Key, body: Buffer) => Promise<Dispatcher.ResponseData>,
): Promise<Dispatcher.ResponseData> {
  const key = await keys.current();
  const answer = await send(key, body);
  if (answer.statusCode !== 401 && answer.statusCode !== 403) return answer;
  await answer.body.dump();
  keys.discard(key);
  return send(await keys.current(), body);
}

async function bodyOf(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request) {
    length += chunk.length;
    if (length > LARGEST_BODY) throw new Error('the call is over 64 MB');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function upstreamUrl(baseUrl: string, path: string, search: string): URL {
  const url = new URL(baseUrl);
  if (path !== '') url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of new URLSearchParams(search)) url.searchParams.append(name, value);
  return url;
}

interface Caller {
  request: IncomingMessage;
  response: ServerResponse;
  secrets: readonly string[];
  /** A refusal is then that of a second, fresh key. */
  isRenewed: boolean;
  onReply: ReplyListener | undefined;
}

async function passBack(answer: Dispatcher.ResponseData, caller: Caller): Promise<void> {
  const { request, response, onReply } = caller;
  const objection = objectionTo(answer);
  if (objection !== null) {
    await answer.body.dump();
    return refuseModelCall(request, response, `${objection} Check its address in the config.`, onReply);
  }
  const { statusCode: status, body } = answer;
  const secrets = caller.secrets.filter(({ length }) => status >= 400 || length >= SHORTEST_REAL_KEY);
  const headers = Object.entries(endToEndHeaders(answer.headers, ['content-length', 'set-cookie'])).filter(
    ([, value]) => !secrets.some((secret) => String(value).includes(secret)),
  );
  const retryAt = retryTimeOf(answer.headers, Date.now());
  // Claude Code would try a refused key again and again, and takes a wait only in seconds.
  const isRefused = status === 401 || (status === 403 && caller.isRenewed);
  const isFinal = isRefused || (status >= 400 && (retryAt ?? 0) - Date.now() > LONGEST_WAIT_OF_CLI);
  if (isFinal) headers.push(['x-should-retry', 'false']);
  response.writeHead(status, Object.fromEntries(headers)).flushHeaders();
  const end = new Tail(REPLY_END_KEPT);
  const listening = new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      end.write(chunk);
      done(null, chunk);
    },
    flush(done): void {
      onReply?.({ status, end: end.text, retryAt, isFinal });
      done();
    },
  });
  let hasBroken = false;
  body.once('error', () => {
    hasBroken = !response.destroyed;
  });
  await pipeline(body, redacting(...secrets), listening, response).catch((error) => {
    throw hasBroken ? new UpstreamBroke(messageOf(error)) : error;
  });
}

function objectionTo({ statusCode, headers }: Dispatcher.ResponseData): string | null {
  if (statusCode >= 300 && statusCode < 400) return 'The server redirects, and pilot sends a key nowhere else.';
  const encoding = headers['content-encoding'] ?? 'identity';
  return encoding === 'identity' ? null : `The server compressed its answer (status ${statusCode}) unasked.`;
}
