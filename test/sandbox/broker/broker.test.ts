import { once } from 'node:events';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { ModelRoute } from '../../../src/sandbox/broker/model-route.js';
import { listeningBroker, webServer } from './servers.js';

/** A server that speaks no HTTP of its own. */
async function tcpServer(listener) {
  const server = createServer({ allowHalfOpen: true }, listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const GET = 'GET / HTTP/1.1\r\nhost: shop.test\r\nconnection: close\r\n\r\n';

describe('a tunnel', () => {
  test('reaches an allowed host after one lookup', async () => {
    const { port } = await webServer();
    const { connect, lookups, refusals } = await listeningBroker({ allowHosts: [`shop.test:${port}`] });
    const { status, socket } = await connect(`SHOP.test:${port}`);
    socket.write(GET);
    expect(await text(socket)).toMatch(/hello$/);
    expect({ status, lookups, refusals }).toEqual({ status: 200, lookups: ['shop.test'], refusals: [] });
  });

  test('carries a large answer whole', async () => {
    const { port } = await webServer((_, response) => response.end(`${'x'.repeat(20_000_000)}end`));
    const { connect } = await listeningBroker({ allowHosts: [`shop.test:${port}`] });
    const { socket } = await connect(`shop.test:${port}`);
    socket.write(GET);
    expect((await text(socket)).split('\r\n\r\n')[1]).toHaveLength(20_000_003);
  });

  test('still carries the answer when the client has finished sending', async () => {
    const port = await tcpServer((socket) => socket.resume().on('end', () => socket.end('pong')));
    const { connect } = await listeningBroker({ allowHosts: [`shop.test:${port}`] });
    expect(await text((await connect(`shop.test:${port}`)).socket.end('ping'))).toBe('pong');
  });

  test('to any other host is refused with the cure, recorded, and never looked up', async () => {
    const { port } = await webServer();
    const { connect, lookups, refusals } = await listeningBroker({ allowHosts: ['other.test'] });
    const { status, socket } = await connect(`other.test:${port}`);
    expect(status).toBe(403);
    expect(await text(socket)).toContain(`add "other.test:${port}" to sandbox.allow_hosts`);
    expect(refusals).toMatchObject([{ host: 'other.test', port }]);
    expect(lookups).toEqual([]);
  });

  test.each(['127.0.0.1', '::ffff:127.0.0.1'])('under a wildcard does not reach %s', async (address) => {
    const { port } = await webServer();
    const { connect, refusals } = await listeningBroker({
      allowHosts: [`*.shop.test:${port}`],
      resolve: async () => [address],
    });
    expect((await connect(`www.shop.test:${port}`)).status).toBe(403);
    expect(refusals[0]?.reason).toContain('private address');
  });

  test('to a denied host is refused although it is allowed and granted', async () => {
    const { port } = await webServer();
    const hosts = [`model.test:${port}`];
    const { broker, connect } = await listeningBroker({ allowHosts: hosts, denyHosts: ['model.test'] });
    broker.grant({ hosts });
    expect((await connect(`model.test.:${port}`)).status).toBe(403);
  });

  test('to an allowed host that cannot be found fails without counting as a refusal', async () => {
    const { connect, refusals } = await listeningBroker({ allowHosts: ['gone.invalid'] });
    expect((await connect('gone.invalid:443')).status).toBe(502);
    expect(refusals).toEqual([]);
  });

  test('to something that is no host is a bad request', async () => {
    const { connect } = await listeningBroker();
    expect((await connect('shop.test:99999')).status).toBe(400);
  });

  test('is cut with its grant, while one to an allowed host stays open', async () => {
    const { port } = await webServer();
    const { broker, connect } = await listeningBroker({ allowHosts: [`shop.test:${port}`] });
    const grant = broker.grant({ hosts: [`vendor.test:${port}`] });
    const [granted, allowed] = [await connect(`vendor.test:${port}`), await connect(`shop.test:${port}`)];
    expect(granted.status).toBe(200);
    grant.revoke();
    await once(granted.socket.resume(), 'end');
    expect((await connect(`vendor.test:${port}`)).status).toBe(403);
    allowed.socket.write(GET);
    expect(await text(allowed.socket)).toMatch(/hello$/);
  });

  test('is cut when the broker closes', async () => {
    const { port } = await webServer();
    const { broker, connect } = await listeningBroker({ allowHosts: [`shop.test:${port}`] });
    const { socket } = await connect(`shop.test:${port}`);
    broker.close();
    expect(await text(socket)).toBe('');
  });
});

describe('a plain proxy request', () => {
  test('reaches an allowed host under its checked name, with its body', async () => {
    const { port, requests } = await webServer((request, response) => request.pipe(response));
    const { send } = await listeningBroker({ allowHosts: [`shop.test:${port}`] });
    const answer = await send('POST', `http://shop.test:${port}/a?b=c`, { host: 'other.test' }, 'ping');
    expect(answer).toMatchObject({ status: 200, body: 'ping' });
    expect(requests).toMatchObject([{ url: '/a?b=c', headers: { host: `shop.test:${port}` } }]);
  });

  test('to any other host is refused and recorded', async () => {
    const { port, requests } = await webServer();
    const { send, refusals } = await listeningBroker();
    expect((await send('GET', `http://127.0.0.1:${port}/`)).status).toBe(403);
    expect({ requests, refusals }).toMatchObject({ requests: [], refusals: [{ host: '127.0.0.1', port }] });
  });

  test('is looked up once, and under a wildcard does not reach a private address', async () => {
    const { port, requests } = await webServer();
    const { send, lookups, refusals } = await listeningBroker({ allowHosts: [`a.test:${port}`, `*.b.test:${port}`] });
    expect((await send('GET', `http://a.test:${port}/`)).status).toBe(200);
    expect((await send('GET', `http://www.b.test:${port}/`)).status).toBe(403);
    expect([lookups, requests.length]).toEqual([['a.test', 'www.b.test'], 1]);
    expect(requests[0].headers).not.toHaveProperty('transfer-encoding');
    expect(refusals[0]?.reason).toContain('private address');
  });

  const LARGE = 'x'.repeat(5_000_000);
  test.each([
    ['304 with a length', 'HTTP/1.1 304 Not Modified\r\ncontent-length: 9\r\n\r\n', 304, ''],
    ['a redirect', 'HTTP/1.1 302 Found\r\nlocation: /b\r\ncontent-length: 0\r\n\r\n', 302, ''],
    ['a header outside ASCII', 'HTTP/1.1 200 OK\r\nx-name: 語\r\ncontent-length: 2\r\n\r\nok', 200, 'ok'],
    ['a body that the close ends', `HTTP/1.0 200 OK\r\n\r\n${LARGE}`, 200, LARGE],
    ['a body and then a close', `HTTP/1.0 200 OK\r\ncontent-length: ${LARGE.length}\r\n\r\n${LARGE}`, 200, LARGE],
  ])('brings back %s', async (_, reply, status, body) => {
    const port = await tcpServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(reply)));
    const { send } = await listeningBroker({ allowHosts: [`shop.test:${port}`] });
    const answer = await send('GET', `http://shop.test:${port}/`);
    expect([answer.status, answer.body.length]).toEqual([status, body.length]);
  });

  test('that is still streaming is cut with its grant', async () => {
    const { port } = await webServer((_, response) => response.write('part'));
    const { broker, start } = await listeningBroker();
    const grant = broker.grant({ hosts: [`shop.test:${port}`] });
    const [response] = await once(start('GET', `http://shop.test:${port}/`).end(), 'response');
    grant.revoke();
    await expect(text(response)).rejects.toThrow('aborted');
  });

  test('that the host drops is a bad gateway', async () => {
    const { port } = await webServer((_, response) => response.destroy());
    const { send } = await listeningBroker({ allowHosts: [`shop.test:${port}`] });
    expect((await send('GET', `http://shop.test:${port}/`)).status).toBe(502);
  });
});

describe('a model call', () => {
  const route: ModelRoute = async (_, response) => void response.end('answer');

  test.each([{ 'x-api-key': 'ticket' }, { authorization: 'Bearer ticket' }])(
    'with %o is answered only while its grant lasts',
    async (headers) => {
      const { broker, send } = await listeningBroker();
      const grant = broker.grant({ endpoint: { placeholder: 'ticket', route } });
      expect((await send('POST', '/responses', headers)).body).toBe('answer');
      grant.revoke();
      expect((await send('POST', '/responses', headers)).status).toBe(400);
    },
  );

  test('with a wrong placeholder gets the status that makes its CLI give up', async () => {
    const { broker, send } = await listeningBroker();
    broker.grant({ endpoint: { placeholder: 'ticket', route } });
    expect((await send('POST', '/v1/messages', { 'x-api-key': 'x', 'anthropic-version': '1' })).status).toBe(402);
    expect((await send('POST', '/responses')).status).toBe(400);
  });

  test('that is still streaming is cut with its grant', async () => {
    const { broker, start } = await listeningBroker();
    const grant = broker.grant({
      endpoint: { placeholder: 'ticket', route: async (_, response) => void response.write('thinking') },
    });
    const [response] = await once(start('POST', '/responses', { 'x-api-key': 'ticket' }).end(), 'response');
    grant.revoke();
    await expect(text(response)).rejects.toThrow('aborted');
  });
});
