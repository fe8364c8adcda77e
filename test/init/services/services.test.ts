import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { configFor } from '../config-for.js';

/** Stands for a database's client: it connects to the host that it is given, or else to the local socket. */
const CLIENT = `#!${process.execPath}
const at = process.argv.findIndex((word) => word === '-h' || word === '--host');
require('net').connect(at < 0 ? process.env.SOCKET : { host: process.argv[at + 1], port: process.env.PORT }, () => process.exit(0));`;

// Linux alone answers on all of 127.0.0.0/8.
test.runIf(process.platform === 'linux').each([
  ['mongo:8', 'mongosh', 'its first address'],
  ['mysql:8', 'mysqladmin', 'its socket'],
  ['mariadb:11', 'mariadb-admin', 'its socket'],
])('%s is not ready while only its temporary server answers', async (image, client, temporary) => {
  const dir = scratchDir();
  writeFiles(dir, { [client]: CLIENT });
  chmodSync(join(dir, client), 0o755);
  const [{ ready }] = (await configFor({ 'compose.yml': `services: { db: { image: "${image}" } }` })).services;
  const listening = async (...where) => {
    const server = createServer((socket) => socket.on('error', () => {}));
    onTestFinished(() => void server.close());
    await new Promise((resolve) => server.listen(...where, resolve));
    return server;
  };
  const SOCKET = join(dir, 'socket');
  await listening(SOCKET);
  const first = await listening(0, '127.0.0.1');
  const { port } = first.address();
  const isReady = async () =>
    !(
      await execa('/bin/sh', ['-c', ready], {
        env: { PATH: dir, SOCKET, PORT: `${port}` },
        extendEnv: false,
        reject: false,
      })
    ).failed;

  if (temporary === 'its socket') await new Promise((resolve) => first.close(resolve));
  expect(await isReady()).toBe(false);
  await listening(port, temporary === 'its socket' ? '127.0.0.1' : '127.0.0.2');
  expect(await isReady()).toBe(true);
});
