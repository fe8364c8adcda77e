import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { connect as connectSecurely } from 'node:tls';
import { messageOf } from '../../support/errors.js';
import type { Target } from './host-rules.js';
import { DEFAULT_PORTS, proxyHeaders, trustedBy, type Uplink } from './uplink.js';

/** A connection to the machine's own proxy, which is cut when `lifetime` aborts. */
export async function connectToProxy(proxy: URL, uplink: Uplink, lifetime: AbortSignal): Promise<Socket> {
  const isSecure = proxy.protocol === 'https:';
  const host = proxy.hostname.replace(/^\[|\]$/g, '');
  const address = { host, port: Number(proxy.port) || DEFAULT_PORTS[isSecure ? 'https' : 'http'], allowHalfOpen: true };
  const socket = isSecure
    ? connectSecurely({ ...address, ca: trustedBy(uplink), servername: isIP(host) ? undefined : host })
    : connect(address);
  try {
    await once(addAbortSignal(lifetime, socket.setNoDelay()), isSecure ? 'secureConnect' : 'connect');
    return socket;
  } catch (cause) {
    throw new Error(`your proxy at ${proxy.host} does not answer (${messageOf(cause)})`, { cause });
  }
}

/** Turns a connection to the proxy into one to the target. */
export async function tunnelThrough(socket: Socket, proxy: URL, { host, port }: Target): Promise<Socket> {
  const authority = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const asking = request({
    createConnection: () => socket,
    method: 'CONNECT',
    path: authority,
    headers: { host: authority, ...proxyHeaders(proxy) },
  });
  const [{ statusCode = 0 }, , head] = (await once(asking.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
  if (statusCode < 200 || statusCode > 299) {
    socket.destroy();
    const hint = statusCode === 407 ? '. Put its login in HTTPS_PROXY, as in http://user:password@host:port' : '';
    throw new Error(`your proxy at ${proxy.host} answered ${statusCode}${hint}`);
  }
  socket.unshift(head);
  return socket;
}
