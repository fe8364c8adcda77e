import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { adapters } from '../../src/agents/adapters.js';
import type { AgentCall } from '../../src/agents/run-agent.js';
import { type Frame, type ModelCall, namedEvents } from '../../src/agents/scripted/wire.js';
import type { Tool } from '../../src/config/tools.js';
import { webServer } from '../sandbox/broker/servers.js';
import { writeFiles } from '../support/scratch.js';
import { agentScene, roleOf, runnerScene } from './scene.js';

export type Answer = (response: ServerResponse, call: ModelCall, count: number) => unknown;

/** With `own`, the CLI holds its credential and calls the server itself, so the broker sees nothing. */
export type Access = 'api-key' | 'own';

export function failing(status: number, error: object | string, headers: Record<string, string> = {}): Answer {
  const isPage = typeof error === 'string';
  return (response) =>
    response
      .writeHead(status, { 'content-type': isPage ? 'text/html' : 'application/json', ...headers })
      .end(isPage ? error : JSON.stringify({ type: 'error', error }));
}

export const sse = namedEvents;

export function stream(response: ServerResponse, frames: Frame[], headers: Record<string, string> = {}) {
  response.writeHead(200, { 'content-type': 'text/event-stream', ...headers }).end(sse(frames));
}

/** The real CLI, and a vendor on the loopback that gives `answer`. */
export async function vendorScene(tool: Tool, access: Access, answer: Answer) {
  const bodies: string[] = [];
  const { url } = await webServer(async (request, response) => {
    const body = await text(request);
    if (request.method !== 'POST') return response.writeHead(404).end();
    answer(response, adapters[tool].wire.read(JSON.parse(body)), bodies.push(body));
  });
  if (tool === 'codex' && access === 'own') return { bodies, ...(await codexWithOwnProvider(url)) };
  const { play, read } = await agentScene(tool);
  const way: Partial<AgentCall> =
    access === 'own'
      ? { credential: { kind: 'token', token: 'made-up' }, env: { ANTHROPIC_BASE_URL: url, NO_PROXY: '127.0.0.1' } }
      : { credential: { kind: 'api-key', key: 'made-up' }, role: roleOf(tool, { baseUrl: url }) };
  return { bodies, url, read, call: (overrides: Partial<AgentCall> = {}) => play({}, { ...way, ...overrides }) };
}

/** As with a sign-in, Codex talks over a WebSocket. */
export async function socketScene(answer: (send: (frame: object) => void, call: ModelCall) => unknown) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => server.close());
  server.on('connection', (socket) => {
    const send = (frame: object) => socket.send(JSON.stringify(frame));
    socket.on('error', () => {});
    socket.on('message', (data) => {
      const request = JSON.parse(String(data));
      if (request.generate === false) send({ type: 'response.completed', response: { id: 'warm-up' } });
      else answer(send, adapters.codex.wire.read(request));
    });
  });
  return codexWithOwnProvider(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, true);
}

async function codexWithOwnProvider(url: string, hasSockets = false) {
  const { play, read, home, behindRunner } = await runnerScene('codex');
  writeFiles(home, {
    '.codex/config.toml': `model_provider = "own"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false, unbounded_connection_retries = false }
[model_providers.own]
name = "own"
base_url = "${url}"
supports_websockets = ${hasSockets}
request_max_retries = 1
stream_max_retries = 1`,
  });
  const way = { ...behindRunner, credential: { kind: 'runner' }, env: { HOME: home, NO_PROXY: '127.0.0.1' } } as const;
  return { url, read, call: (overrides: Partial<AgentCall> = {}) => play({}, { ...way, ...overrides }) };
}
