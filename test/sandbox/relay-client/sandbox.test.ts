import { createServer } from 'node:http2';
import { PassThrough } from 'node:stream';
import { describe, expect, it, onTestFinished } from 'vitest';
import { joinTransport } from '../../../src/sandbox/relay/transport.js';
import { openRelaySandbox } from '../../../src/sandbox/relay-client/sandbox.js';
import { SandboxFault } from '../../../src/sandbox/sandbox.js';
import { sandboxSpec, sh } from '../../support/sandboxes.js';

/** A sandbox on a relay that gives these answers, by route. */
async function openOnRelayThatSays(answers: Record<string, string>) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const server = createServer((request, response) => {
    const route = request.url.split('/')[1];
    if (route !== 'accept') response.end({ hello: '{"port":4000}', ...answers }[route] ?? '');
  });
  server.on('stream', (stream) => stream.on('error', () => {}));
  server.emit(
    'connection',
    joinTransport(stdin, (bytes, sent) => stdout.write(bytes, sent)),
  );
  const ended = new Promise<string>((resolve) => stdin.once('finish', () => resolve('out of \u001b[2Jmemory')));
  const sandbox = await openRelaySandbox(
    {
      kind: 'host',
      paths: { clone: '/c', private: '/p', agentHome: '/a' },
      link: { stdin, stdout, ended },
      runOnTerminal: async () => ({ code: 0 }),
      tearDown: async () => {},
    },
    sandboxSpec(),
  );
  onTestFinished(() => sandbox.close());
  return sandbox;
}

describe('a relay that misbehaves', () => {
  it('cannot open a sandbox with a gateway that is no port, and its last words lose their control codes', async () => {
    await expect(openOnRelayThatSays({ hello: '{"port":"1@elsewhere"}' })).rejects.toThrow('out of [2Jmemory');
  });

  it.each([
    ['no exit code', '{"code":null,"stdoutBytes":0,"stderrBytes":0}'],
    ['output that never came', '{"code":0,"stdoutBytes":9,"stderrBytes":0}'],
    ['an endless answer', ' '.repeat(100_000)],
    ['nothing', ''],
  ])('gives a fault, never a success, when it reports %s', async (_, run) => {
    await expect(sh(await openOnRelayThatSays({ run }), 'true')).rejects.toThrow(SandboxFault);
  });
});
