import { request as httpRequest, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { messageOf } from '../../support/errors.js';
import { Forbidden } from './dial.js';
import { endToEndHeaders } from './headers.js';
import { parseAuthority, type Target } from './host-rules.js';

/** Rejects with `Forbidden` when the rules do not allow the target. */
export type Opener = (target: Target, use: 'tunnel' | 'request') => Promise<Link>;

export interface Link {
  socket: Socket;
  /** Set when the other end is a proxy, which takes a whole URL. */
  proxyHeaders?: Record<string, string>;
}

interface Rejection {
  status: number;
  text: string;
}

/** Serves CONNECT. The bytes pass unread. */
export async function tunnel(request: IncomingMessage, client: Duplex, head: Buffer, open: Opener): Promise<void> {
  const link = await reach(request.url ?? '', 'tunnel', open);
  if ('status' in link) {
    const { status, text } = link;
    const headers = `content-type: text/plain\r\ncontent-length: ${Buffer.byteLength(text)}\r\nconnection: close`;
    client.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`);
    return;
  }
  const upstream = link.socket;
  if (client.destroyed) {
    upstream.destroy();
    return;
  }
  client.write('HTTP/1.1 200 Connection established\r\n\r\n');
  upstream.write(head);
  upstream.on('error', () => client.destroy());
  client.on('close', () => (client.readableEnded ? upstream.destroySoon() : upstream.destroy()));
  client.pipe(upstream).pipe(client);
}

/** Serves a plain-HTTP proxy request. */
export async function forward(request: IncomingMessage, response: ServerResponse, open: Opener): Promise<void> {
  const [, authority = '', path = ''] = /^http:\/\/([^/?]*)\/?(.*)$/i.exec(request.url ?? '') ?? [];
  const link = await reach(authority, 'request', open);
  if ('status' in link) return reject(response, link);
  const { socket: upstream, proxyHeaders } = link;
  if (response.destroyed) {
    upstream.destroy();
    return;
  }
  response.on('close', () => upstream.destroy());
  const framing = request.headers['transfer-encoding'] === undefined ? {} : { 'transfer-encoding': 'chunked' };
  const outgoing = httpRequest({
    createConnection: () => upstream,
    method: request.method,
    path: `${proxyHeaders ? `http://${authority}` : ''}/${path}`,
    // The checked name replaces the client's Host, which could name another site at the same address.
    headers: { ...endToEndHeaders(request.headers), ...framing, ...proxyHeaders, host: authority },
  });
  outgoing.on('response', (answer) => {
    const status = answer.statusCode ?? 0;
    response.writeHead(status < 100 ? 502 : status, endToEndHeaders(answer.headers));
    pipeline(answer, response, () => upstream.destroy());
  });
  outgoing.on('error', (error) => reject(response, unreachable(authority, error)));
  request.pipe(outgoing);
}

async function reach(authority: string, use: 'tunnel' | 'request', open: Opener): Promise<Link | Rejection> {
  const parsed = parseAuthority(authority);
  if (parsed === null)
    return { status: 400, text: 'pilot takes CONNECT host:port, or a request for an http:// URL.\n' };
  try {
    return await open({ host: parsed.host, port: parsed.port ?? (use === 'tunnel' ? 443 : 80) }, use);
  } catch (error) {
    if (error instanceof Forbidden) return { status: 403, text: `pilot refused ${authority}. ${error.message}\n` };
    return unreachable(authority, error);
  }
}

function unreachable(authority: string, error: unknown): Rejection {
  return { status: 502, text: `pilot could not reach ${authority}: ${messageOf(error)}\n` };
}

function reject(response: ServerResponse, { status, text }: Rejection): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
}
