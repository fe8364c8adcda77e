import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { promisify } from 'node:util';
import type { buildConnector, Dispatcher, Pool } from 'undici';
import { checkForProxy, type Permit, pinnedLookup } from './address-check.js';
import { authorityOf, type Target } from './host-rules.js';
import { proxyHeaders, trustedBy, type Uplink } from './uplink.js';

// Every request and tunnel that leaves this machine starts here, whether it is pilot's own or a sandbox's.
// undici is imported late: it is slow to load, and many runs never go out.

export const DEFAULT_PORTS = { http: 80, https: 443 };

type Scheme = keyof typeof DEFAULT_PORTS;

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

/** For requests to one server. Those of a sandbox need a permit. */
export async function dispatcherFor(url: URL, uplink: Uplink, permit?: Permit): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import('undici');
  const scheme = url.protocol === 'https:' ? 'https' : 'http';
  const target = { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port) || DEFAULT_PORTS[scheme] };
  const { proxy, options } = await routeTo(target, scheme, uplink, permit);
  if (proxy === null) return new Agent({ connect: options });
  const login = proxyHeaders(proxy);
  if (scheme === 'https')
    return new ProxyAgent({ uri: proxy.origin, headers: login, requestTls: options, proxyTls: options });
  // Most proxies tunnel only to port 443, so plain HTTP goes to them as a request. `ProxyAgent` would tunnel it
  // through a proxy that speaks TLS.
  return (await proxyPool(proxy, options)).compose((dispatch) => (request, handler) => {
    const headers = { host: url.host, ...(request.headers as Record<string, string>), ...login };
    return dispatch({ ...request, path: url.origin + request.path, headers }, handler);
  });
}

/** A connection to the target that carries any bytes. */
export async function openTunnel(target: Target, uplink: Uplink, permit: Permit): Promise<Socket> {
  const { buildConnector } = await import('undici');
  const { proxy, options } = await routeTo(target, 'https', uplink, permit);
  const halfOpen = { ...options, allowHalfOpen: true };
  if (proxy === null) {
    const connect = promisify(buildConnector(halfOpen));
    return (await connect({ protocol: 'http:', hostname: target.host, port: String(target.port) })) as Socket;
  }
  const pool = await proxyPool(proxy, halfOpen);
  const path = authorityOf(target);
  const headers = { host: path, ...proxyHeaders(proxy) };
  const { statusCode, socket } = await pool.connect({ path, headers }).finally(() => pool.destroy());
  if (statusCode >= 200 && statusCode <= 299) return socket as Socket;
  socket.destroy();
  const hint = statusCode === 407 ? '. Put its login in HTTPS_PROXY, as in http://user:password@host:port' : '';
  throw new Error(`your proxy at ${proxy.host} answered ${statusCode}${hint}`);
}

/** The proxy to take, if any, and the options of the socket. Rejects with `Forbidden` when the permit falls short. */
async function routeTo(
  target: Target,
  scheme: Scheme,
  uplink: Uplink,
  permit?: Permit,
): Promise<{ proxy: URL | null; options: buildConnector.BuildOptions }> {
  const proxy = uplink.proxyFor(target, scheme);
  const ca = trustedBy(uplink);
  if (permit === undefined) return { proxy, options: { ca } };
  if (proxy !== null) await checkForProxy(target, permit);
  const lookup = proxy === null ? await pinnedLookup(target, permit) : undefined;
  permit.lifetime.throwIfAborted();
  // How long to wait is up to the program in the sandbox.
  return { proxy, options: { ca, lookup, autoSelectFamily: true, signal: permit.lifetime, timeout: 0 } };
}

async function proxyPool(proxy: URL, options: buildConnector.BuildOptions): Promise<Pool> {
  const { buildConnector, Pool } = await import('undici');
  const connector = buildConnector(options);
  const connect: buildConnector.connector = (address, done) =>
    // undici would check the proxy's certificate against the Host header, which names the target.
    connector({ ...address, servername: undefined }, (cause, socket) => {
      if (cause) done(new Error(`your proxy at ${proxy.host} does not answer (${cause.message})`, { cause }), null);
      else done(null, socket);
    });
  return new Pool(proxy.origin, { connect, headersTimeout: 0 });
}

/** The headers that a proxy passes on, less those in `omit`. */
export function endToEndHeaders(headers: IncomingHttpHeaders, omit: readonly string[] = []): IncomingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_BY_HOP.includes(name) && !omit.includes(name)),
  );
}

/** Sends a sandbox's request on, with its body as a stream unless one is given. It is aborted when the sandbox hangs up. */
export function passOn(
  request: IncomingMessage,
  response: ServerResponse,
  dispatcher: Dispatcher,
  upstream: Pick<Dispatcher.RequestOptions, 'origin' | 'path' | 'headers'> & { body?: Buffer | undefined },
): Promise<Dispatcher.ResponseData> {
  const abandoned = new AbortController();
  if (response.destroyed) abandoned.abort();
  response.on('close', () => abandoned.abort());
  return dispatcher.request({
    ...upstream,
    method: request.method ?? 'GET',
    // undici destroys the body when a call fails, which would take the way back with it.
    body: upstream.body ?? request.pipe(new PassThrough()),
    signal: abandoned.signal,
    // A model may think in silence for many minutes.
    headersTimeout: 0,
    bodyTimeout: 0,
  });
}
