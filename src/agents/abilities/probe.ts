import { PassThrough } from 'node:stream';
import type { RoleConfig } from '../../config/config.js';
import type { Broker } from '../../sandbox/broker/broker.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { Tail } from '../../support/tail.js';
import { oneLine } from '../../support/text.js';
import { lineSink } from '../lines.js';
import { type KeyedServer, type McpServer, serversFor } from './mcp.js';

const TIME_LIMIT = 120_000;
const RUN_NODE = ['sh', '-c', 'exec "$PILOT_NODE" "$@"', 'sh'];

const GREETING = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'pilot', version: '0' } },
});

/** A Node script that greets a remote server. Any answer of the server's own will do, unless it refuses the caller. */
const POST = `
const [url, authorization, body] = process.argv.slice(1);
const headers = { authorization, 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
fetch(url, { method: 'POST', headers, body }).then(async (reply) => {
  const text = reply.ok ? '"jsonrpc"' : await reply.text();
  const isThere = text.includes('"jsonrpc"') && ![401, 403].includes(reply.status);
  (isThere ? console.log : console.error)(isThere ? '"jsonrpc"' : 'Status ' + reply.status + ': ' + text);
  process.exit(1);
});`;

/** Greets each of a role's servers from its sandbox. `problem` goes on from "which", and ends in a full stop or the server's words. */
export async function brokenServers(
  role: RoleConfig,
  servers: ReadonlyMap<string, KeyedServer>,
  { sandbox, broker }: { sandbox: Sandbox; broker: Broker },
): Promise<{ name: string; problem: string }[]> {
  const tried = serversFor(role, servers, sandbox).map(async ({ server, grant }) => {
    const { revoke } = broker.grant(grant);
    const problem = await problemOf(server, sandbox).finally(revoke);
    return problem === null ? [] : { name: server.name, problem };
  });
  return (await Promise.all(tried)).flat();
}

async function problemOf(server: McpServer, sandbox: Sandbox): Promise<string | null> {
  const [answered, timeout] = [new AbortController(), AbortSignal.timeout(TIME_LIMIT)];
  const [stdin, stderr] = [new PassThrough(), new Tail(400)];
  stdin.write(`${GREETING}\n`);
  const stdout = lineSink((line) => {
    if (line.includes('"jsonrpc"')) answered.abort();
  });
  const command =
    'url' in server
      ? { argv: [...RUN_NODE, '-e', POST, server.url, server.headers.Authorization ?? '', GREETING] }
      : { argv: [server.command, ...server.args], env: server.env };
  const { code } = await sandbox.run({
    ...command,
    stdin,
    stdout,
    stderr,
    signal: AbortSignal.any([answered.signal, timeout]),
  });
  if (answered.signal.aborted) return null;
  const ending = timeout.aborted
    ? 'gave no answer in two minutes'
    : 'url' in server
      ? 'could not be used'
      : `exited with code ${code}`;
  return `${ending}. ${oneLine(stderr.text)}`.trim();
}
