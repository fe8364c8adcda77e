import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type RequestListener, request } from 'node:http';
import { type AddressInfo, createServer as createTcpServer, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { Broker, type BrokerOptions, type Refusal } from '../../../src/sandbox/broker/broker.js';

/** An HTTP server on the loopback that remembers its requests. */
export async function webServer(listener: RequestListener = (_, response) => response.end('hello')) {
  const requests: { url?: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer((incoming, response) => {
    requests.push({ url: incoming.url, headers: incoming.headers });
    listener(incoming, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://127.0.0.1:${port}`, requests };
}

/** A broker that never asks DNS: names under `.test` are the loopback, and every other name fails. */
export function offlineBroker(options: Partial<BrokerOptions> = {}) {
  const refusals: Refusal[] = [];
  const lookups: string[] = [];
  const broker = new Broker({
    allowHosts: [],
    onRefused: (refusal) => refusals.push(refusal),
    resolve: async (host) => {
      lookups.push(host);
      if (!host.endsWith('.test')) throw new Error('no such host');
      return ['127.0.0.1'];
    },
    ...options,
  });
  onTestFinished(() => broker.close());
  return { broker, refusals, lookups };
}

/** Puts an offline broker behind a port. As in a sandbox, it gets plain streams rather than sockets. */
export async function listeningBroker(options: Partial<BrokerOptions> = {}) {
  const scene = offlineBroker(options);
  const server = createTcpServer({ allowHalfOpen: true }, (socket) => {
    scene.broker.accept(Duplex.from({ readable: socket, writable: socket }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const start = (method: string, path: string, headers = {}) =>
    request({ host: '127.0.0.1', port, method, path, headers, agent: false });

  return {
    ...scene,
    start,
    async send(method: string, path: string, headers = {}, body?: string) {
      const [response] = (await once(start(method, path, headers).end(body), 'response')) as [IncomingMessage];
      return { status: response.statusCode, headers: response.headers, body: await text(response) };
    },
    async connect(authority: string) {
      const [response, socket, head] = await once(start('CONNECT', authority).end(), 'connect');
      socket.unshift(head);
      return { status: response.statusCode as number, socket: socket as Socket };
    },
  };
}
