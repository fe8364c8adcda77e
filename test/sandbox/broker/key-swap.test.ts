import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keySwap } from '../../../src/sandbox/broker/key-swap.js';
import { keyIn } from '../../../src/sandbox/broker/keys.js';
import { redacting } from '../../../src/sandbox/broker/redact.js';
import { listeningBroker, webServer } from './servers.js';

const KEY = 'made-up-key-0123456789abcdef';
const TICKET = { authorization: 'Bearer ticket' };

async function swapping(listener?: RequestListener, keyHeader: string = 'authorization', key = KEY) {
  const upstream = await webServer(listener);
  const gateway = await listeningBroker();
  const route = keySwap({ baseUrl: `${upstream.url}/team/v1/`, paths: ['/responses'] }, keyIn(keyHeader, key));
  gateway.broker.grant({ endpoint: { placeholder: 'ticket', route } });
  return { ...gateway, requests: upstream.requests, call: () => gateway.send('POST', '/responses', TICKET, '{}') };
}

test.each([
  ['authorization', `Bearer ${KEY}`],
  ['x-api-key', KEY],
] as const)('the key goes in %s, and the rest of the call is passed on below the base URL', async (header, value) => {
  const { send, requests } = await swapping((request, response) => request.pipe(response), header);
  const answer = await send('POST', '/responses?beta=true', { ...TICKET, 'anthropic-beta': 'b' }, 'question');
  expect(answer.body).toBe('question');
  expect(requests).toMatchObject([
    { url: '/team/v1/responses?beta=true', headers: { [header]: value, 'anthropic-beta': 'b' } },
  ]);
  expect(JSON.stringify(requests)).not.toContain('ticket');
});

test.each([
  ['POST', '/files'],
  ['POST', '/responses/../files'],
  ['POST', '/responses/resp_1'],
  ['GET', '/responses'],
])('%s %s is not made with the key', async (method, path) => {
  const { send, requests } = await swapping();
  expect((await send(method, path, TICKET)).status).toBe(400);
  expect(requests).toEqual([]);
});

test('both directions stream, and a CLI that goes away ends the upstream call', async () => {
  let upstreamClosed: Promise<unknown> | undefined;
  const { start } = await swapping((request, response) => {
    upstreamClosed = once(response, 'close');
    request.on('data', (chunk) => response.write(chunk));
  });
  const request = start('POST', '/responses', TICKET);
  request.write('first');
  const [response] = await once(request, 'response');
  expect(String(await once(response, 'data'))).toBe('first');
  response.destroy();
  await expect(upstreamClosed).resolves.toEqual([]);
});

test('a redirect is neither followed nor passed on', async () => {
  const elsewhere = await webServer();
  const { call } = await swapping((_, response) => response.writeHead(307, { location: elsewhere.url }).end());
  expect(await call()).toMatchObject({ status: 400, body: expect.stringContaining('Check its address') });
  expect(elsewhere.requests).toEqual([]);
});

test.each([200, 401])('a key echoed with status %i stays out of the sandbox', async (status) => {
  const { call } = await swapping((_, response) => response.writeHead(status, { 'x-seen': KEY }).end(`Bad ${KEY}.`));
  const answer = await call();
  expect(answer).toMatchObject({ status, body: 'Bad [redacted].' });
  expect(JSON.stringify(answer)).not.toContain(KEY);
});

test('a compressed answer, which could hide the key, is not passed on', async () => {
  const { call } = await swapping((_, response) =>
    response.writeHead(401, { 'content-encoding': 'gzip' }).end(gzipSync(KEY)),
  );
  expect((await call()).body).toContain('compressed');
});

test('a key that is only a word is left in the answers of a local model', async () => {
  const { call } = await swapping((_, response) => response.end('import ollama'), 'authorization', 'ollama');
  expect((await call()).body).toBe('import ollama');
});

test('an upstream that drops the call is a bad gateway, which the CLI may retry', async () => {
  const { call } = await swapping((_, response) => response.destroy());
  expect((await call()).status).toBe(502);
});

test('redaction gives the same bytes wherever the stream is split', async () => {
  const words = fc.array(fc.constantFrom(KEY, 'made-up', 'm', '語', ' '));
  await fc.assert(
    fc.asyncProperty(words, fc.nat(200), async (parts, at) => {
      const bytes = Buffer.from(parts.join(''));
      const output = Readable.from([bytes.subarray(0, at), bytes.subarray(at)]).pipe(redacting(KEY));
      expect(await text(output)).toBe(parts.join('').replaceAll(KEY, '[redacted]'));
    }),
  );
});
