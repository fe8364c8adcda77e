// Runs inside a sandbox: main.js CLONE [FLAG]... This folder imports nothing but itself and Node 18.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type ServerHttp2Stream } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Commands } from './commands.js';
import { forward, Gateway } from './gateway.js';
import {
  CONNECTION_WINDOW,
  IMPATIENT_FLAG,
  OWN_CONTAINER_FLAG,
  RELAY_TITLE,
  type Route,
  type RunRequest,
  SCRATCH_VARIABLE,
  SESSION_OPTIONS,
} from './protocol.js';
import { joinTransport, watchSilence } from './transport.js';

/** Two minutes. pilot gives up on a silent link sooner. */
const MAX_SILENT_BEATS = 12;

const [clone = '.', ...flags] = process.argv.slice(2);
// Under its own name, it survives an agent that stops a test server with `pkill node`.
process.title = RELAY_TITLE;

// The host runtime shares its temporary folder with the person.
const scratch = join(tmpdir(), `pilot-${randomUUID()}`);
process.env[SCRATCH_VARIABLE] = scratch;

const commands = new Commands(clone, flags.includes(OWN_CONTAINER_FLAG));
const gateway = new Gateway();
const port = await gateway.listen();

const routes: Record<Route, (stream: ServerHttp2Stream, mark: string) => void | Promise<void>> = {
  hello: (stream): void => reply(stream, { port }),
  accept: (stream, mark): void => gateway.accept(mark, stream),
  'hang-up': (stream, mark): void => {
    gateway.hangUp(mark);
    reply(stream, {});
  },
  forward: async (stream, authority): Promise<void> => {
    await forward(authority, port);
    reply(stream, {});
  },
  stdin: (stream, mark): void => {
    commands.entry(mark).stdin = stream;
    stream.once('end', () => reply(stream, {}));
  },
  stdout: (stream, mark): void => {
    stream.respond();
    commands.entry(mark).stdout = stream;
  },
  stderr: (stream, mark): void => {
    stream.respond();
    commands.entry(mark).stderr = stream;
  },
  run: async (stream, mark): Promise<void> =>
    reply(stream, await commands.run(mark, (await json(stream)) as RunRequest)),
  stop: (stream, mark): void => {
    commands.stop(mark);
    reply(stream, {});
  },
  hold: async (stream, mark): Promise<void> => {
    commands.entry(mark);
    stream.respond();
    await once(stream.resume(), 'end');
    await commands.release(mark);
    stream.end('{}');
  },
};

process.stdin.on('end', () => shutDown(0));
for (const stream of [process.stdin, process.stdout, process.stderr]) stream.on('error', () => shutDown(0));
for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) process.on(signal, () => shutDown(1));
process.on('uncaughtException', (error) => {
  process.stderr.write(`${error.stack}\n`);
  shutDown(1);
});

const server = createServer(SESSION_OPTIONS);
server.on('session', (session) => {
  session.setLocalWindowSize(CONNECTION_WINDOW);
  session.on('close', () => shutDown(0));
});
server.on('stream', async (stream, headers) => {
  const [, route, mark = ''] = (headers[':path'] ?? '').split('/');
  stream.on('error', () => {});
  await routes[route as Route](stream, mark);
});
server.emit(
  'connection',
  // Node's HTTP/2 stops reading while a write is pending, so two ends that both waited for theirs would deadlock.
  // This end never waits. The flow-control windows bound what can queue up.
  joinTransport(process.stdin, (bytes, sent) => {
    process.stdout.write(bytes);
    sent();
  }),
);

if (flags.includes(IMPATIENT_FLAG)) {
  watchSilence(process.stdin, (silentBeats) => {
    if (silentBeats > MAX_SILENT_BEATS) shutDown(1);
  });
}

function reply(stream: ServerHttp2Stream, body: object): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond();
  stream.end(JSON.stringify(body));
}

function shutDown(code: number): void {
  void commands
    .endAll()
    .then(() => rmSync(scratch, { recursive: true, force: true }))
    .finally(() => process.exit(code));
}
