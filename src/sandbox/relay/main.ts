// Runs inside a sandbox: main.js CLONE [FLAG]... This folder imports nothing but itself and Node 18.
import { createServer } from 'node:http2';
import { Commands } from './commands.js';
import { Gateway } from './gateway.js';
import {
  CONNECTION_WINDOW,
  IMPATIENT_FLAG,
  OWN_CONTAINER_FLAG,
  RELAY_TITLE,
  type Route,
  SESSION_OPTIONS,
} from './protocol.js';
import { createRoutes } from './routes.js';
import { watchSilence } from './silence.js';
import { joinTransport } from './transport.js';

/** Two minutes. pilot gives up on a silent link sooner. */
const MAX_SILENT_BEATS = 12;

const [clone = '.', ...flags] = process.argv.slice(2);
// Under its own name, it survives an agent that stops a test server with `pkill node`.
process.title = RELAY_TITLE;

const commands = new Commands(clone, flags.includes(OWN_CONTAINER_FLAG));
const gateway = new Gateway();
const routes = createRoutes(commands, gateway, await gateway.listen());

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

function shutDown(code: number): void {
  void commands.endAll().finally(() => process.exit(code));
}
