import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { describe, expect, it } from 'vitest';
import type { Runtime } from '../../src/sandbox/sandbox.js';
import { sandboxSpec, sh } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

/** How connections to a runtime's gateway reach pilot. */
export function gatewayContract(makeRuntime: () => Promise<Runtime>) {
  /** Runs a Node program inside, and waits until pilot's end of each connection that it made has closed. */
  async function runClient(server: Server, program: string) {
    const closings: Promise<unknown>[] = [];
    const onConnection = (connection: Duplex) => {
      closings.push(new Promise((resolve) => connection.once('close', resolve)));
      server.emit('connection', connection);
    };
    const sandbox = await (await makeRuntime()).open(sandboxSpec({ onConnection }));
    const preamble = `import http from 'node:http'; import net from 'node:net'; import { once } from 'node:events';
      import { text } from 'node:stream/consumers';
      const gateway = process.env.HTTPS_PROXY; const port = Number(new URL(gateway).port);`;
    const result = await sh(sandbox, 'node --input-type=module', { stdin: preamble + program });
    await Promise.all(closings);
    expect(result).toMatchObject({ code: 0, stderr: '' });
    return { printed: result.stdout.trim(), connections: closings.length };
  }

  describe('the gateway', () => {
    it('carries a hundred connections at once, each with a large body both ways', async () => {
      const server = createServer((request, response) => request.pipe(response));
      const program = `const echoes = await Promise.all(Array.from({ length: 100 }, async (_, index) => {
          const body = String(index).repeat(100_000);
          const [response] = await once(http.request(gateway, { method: 'POST', agent: false }).end(body), 'response');
          return (await text(response)) === body;
        }));
        console.log(echoes.filter(Boolean).length);`;
      expect(await runClient(server, program)).toEqual({ printed: '100', connections: 100 });
    });

    it('keeps one connection alive over many requests', async () => {
      const server = createServer((request, response) => response.end(request.url));
      const program = `const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
        for (const path of ['/a', '/b', '/c']) {
          process.stdout.write(await text((await once(http.get(gateway + path, { agent }), 'response'))[0]));
        }`;
      expect(await runClient(server, program)).toEqual({ printed: '/a/b/c', connections: 1 });
    });

    it('tunnels a CONNECT, which can still answer after the client has finished sending', async () => {
      const server = createServer().on('connect', async (request, connection: Duplex) => {
        let received = '';
        connection.write('HTTP/1.1 200 OK\r\n\r\n');
        connection.on('data', (chunk) => {
          received += chunk;
        });
        await once(connection, 'end');
        connection.end(`${request.url} got ${received}`);
      });
      const program = `const request = http.request(gateway, { method: 'CONNECT', path: 'model.test:443' }).end();
        const [, socket] = await once(request, 'connect');
        console.log(await text(socket.end('ping')));`;
      expect((await runClient(server, program)).printed).toBe('model.test:443 got ping');
    });

    it('delivers all that pilot wrote before it hung up', async () => {
      const server = createServer((request) => request.socket.end('x'.repeat(3e6), () => request.socket.destroy()));
      const program = `const socket = net.connect(port, '127.0.0.1');
        socket.write('GET / HTTP/1.1\\r\\nHost: a\\r\\n\\r\\n');
        console.log((await text(socket)).length);`;
      expect((await runClient(server, program)).printed).toBe('3000000');
    });

    it('tells pilot when a client dies in the middle of an answer', async () => {
      const server = createServer((_, response) => response.write(Buffer.alloc(8e6)));
      const program = `await once(http.get(gateway), 'response'); process.exit(0);`;
      expect((await runClient(server, program)).connections).toBe(1);
    });

    itInSoak('outlasts thousands of connections that pilot drops', async () => {
      const server = createServer();
      server.removeAllListeners('connection').on('connection', (connection) => connection.destroy());
      const program = `for (let round = 0; round < 30; round++) {
          await Promise.all(Array.from({ length: 50 }, () => new Promise((resolve) => {
            net.connect(port, '127.0.0.1').on('error', () => {}).on('close', resolve).resume().write('hello');
          })));
        }`;
      expect((await runClient(server, program)).connections).toBe(1500);
    });
  });
}
