import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { stdoutOf } from '../../../src/sandbox/docker/streams.js';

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
