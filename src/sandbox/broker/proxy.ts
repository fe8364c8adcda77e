import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../support/errors.js';
import { Forbidden, type Permit } from './address-check.js';
import { authorityOf, parseAuthority, type Target } from './host-rules.js';
import { DEFAULT_PORTS, dispatcherFor, endToEndHeaders, openTunnel, passOn } from './outbound.js';
import type { Uplink } from './uplink.js';

/** Runs `connect` if the rules allow the target. Otherwise it rejects with `Forbidden`. */
export type Authorizer = <T>(target: Target, connect: (uplink: Uplink, permit: Permit) => Promise<T>) => Promise<T>;

export const ESTABLISHED = 'HTTP/1.1 200 Connection established\r\n\r\n';
const NOT_MODIFIED = 304;

class BadRequest extends Error {}

/** Serves CONNECT. The bytes pass unread. */
export async function tunnel(
  request: IncomingMessage,
  client: Duplex,
  head: Buffer,
  authorize: Authorizer,
): Promise<void> {
  const authority = request.url ?? '';
  try {
    const target = targetOf(authority, DEFAULT_PORTS.https);
    const upstream = await authorize(target, (uplink, permit) => openTunnel(target, uplink, permit));
    if (client.destroyed) return void upstream.destroy();
    client.write(ESTABLISHED);
    upstream.write(head);
    upstream.on('error', () => client.destroy());
    client.on('close', () => (client.readableEnded ? upstream.destroySoon() : upstream.destroy()));
    client.pipe(upstream).pipe(client);
  } catch (error) {
    const { status, text } = rejectionOf(error, authority);
    const headers = `content-type: text/plain\r\ncontent-length: ${Buffer.byteLength(text)}\r\nconnection: close`;
    client.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`);
  }
}

/** Serves a plain-HTTP proxy request. */
export async function forward(
  request: IncomingMessage,
  response: ServerResponse,
  authorize: Authorizer,
): Promise<void> {
  const [, authority = '', path = ''] = /^http:\/\/([^/?]*)\/?(.*)$/i.exec(request.url ?? '') ?? [];
  try {
    const target = targetOf(authority, DEFAULT_PORTS.http);
    const url = new URL(`http://${authorityOf(target)}`);
    const dispatcher = await authorize(target, (uplink, permit) => dispatcherFor(url, uplink, permit));
    response.on('close', () => dispatcher.destroy());
    // The checked name replaces the client's Host, which could name another site at the same address.
    const headers = { ...endToEndHeaders(request.headers), host: authority };
    const answer = await passOn(request, response, dispatcher, { origin: url.origin, path: `/${path}`, headers });
    response.writeHead(answer.statusCode, endToEndHeaders(answer.headers));
    // It may state the length of the body that it leaves out, which undici takes for a broken answer.
    if (answer.statusCode === NOT_MODIFIED) response.end();
    else await pipeline(answer.body, response);
  } catch (error) {
    const { status, text } = rejectionOf(error, authority);
    if (response.headersSent) response.destroy();
    else response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
  }
}

function targetOf(authority: string, defaultPort: number): Target {
  const parsed = parseAuthority(authority);
  if (parsed === null) throw new BadRequest('pilot takes CONNECT host:port, or a request for an http:// URL.');
  return { host: parsed.host, port: parsed.port ?? defaultPort };
}

function rejectionOf(error: unknown, authority: string): { status: number; text: string } {
  if (error instanceof BadRequest) return { status: 400, text: `${error.message}\n` };
  if (error instanceof Forbidden) return { status: 403, text: `pilot refused ${authority}. ${error.message}\n` };
  return { status: 502, text: `pilot could not reach ${authority}: ${messageOf(error)}\n` };
}
