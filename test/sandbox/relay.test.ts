import { createServer } from 'node:http2';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { stdoutOf } from '../../src/sandbox/docker/streams.js';
import { parsePs } from '../../src/sandbox/relay/processes.js';
import { joinTransport } from '../../src/sandbox/relay/transport.js';
import { openRelaySandbox } from '../../src/sandbox/relay-client/sandbox.js';
import { SandboxFault } from '../../src/sandbox/sandbox.js';
import { sandboxSpec, sh } from '../support/sandboxes.js';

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

describe('the plumbing', () => {
  it('reads marks from the process list of macOS, and skips the dead', () => {
    const listing =
      '  12   1  12 Ss  sleep 9 A=b PILOT_PROCESS_MARK=a-1.2 C=d\n  13  12  12 Z   (sh)\n  14   1  14 R+  top\n';
    expect(parsePs(listing)).toEqual([
      { pid: 12, parent: 1, group: 12, mark: 'a-1.2' },
      { pid: 14, parent: 1, group: 14, mark: null },
    ]);
  });

  it('takes the engine’s frames apart wherever they are split', async () => {
    const frame = (stream: number, body: string) => [stream, 0, 0, 0, 0, 0, 0, body.length, ...Buffer.from(body)];
    const bytes = Buffer.from([...frame(1, 'ab'), ...frame(2, 'oops'), ...frame(1, ''), ...frame(1, 'cd')]);
    for (let cut = 1; cut < bytes.length; cut++) {
      let stderr = '';
      const stdout = stdoutOf(Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)]), (chunk) => {
        stderr += chunk;
      });
      expect([await text(stdout), stderr]).toEqual(['abcd', 'oops']);
    }
  });
});
