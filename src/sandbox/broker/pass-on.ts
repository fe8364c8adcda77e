import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { PassThrough } from 'node:stream';
import type { Dispatcher } from 'undici';

const HOP_BY_HOP = [
  'connection',
  'expect',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];

/** The headers that a proxy passes on, less those in `omit`. */
export function endToEndHeaders(headers: IncomingHttpHeaders, omit: readonly string[] = []): IncomingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_BY_HOP.includes(name) && !omit.includes(name)),
  );
}

/** Sends a sandbox's request on, with its method and its body as a stream. It is aborted when the sandbox hangs up. */
export function passOn(
  request: IncomingMessage,
  response: ServerResponse,
  dispatcher: Dispatcher,
  upstream: Pick<Dispatcher.RequestOptions, 'origin' | 'path' | 'headers'>,
): Promise<Dispatcher.ResponseData> {
  const abandoned = new AbortController();
  if (response.destroyed) abandoned.abort();
  response.on('close', () => abandoned.abort());
  return dispatcher.request({
    ...upstream,
    method: request.method ?? 'GET',
    // undici destroys the body when a call fails, which would take the way back with it.
    body: request.pipe(new PassThrough()),
    signal: abandoned.signal,
    // A model may think in silence for many minutes.
    headersTimeout: 0,
    bodyTimeout: 0,
  });
}
