import { type Duplex, pipeline, type Readable, Transform } from 'node:stream';
import type Docker from 'dockerode';
import { Tail } from '../../support/tail.js';
import type { RelayLink } from '../relay-client/session.js';

const HEADER_BYTES = 8;
const STDOUT = 1;

/** Starts a program in a running container, with its stdio as a link. */
export async function execLink(container: Docker.Container, argv: string[]): Promise<RelayLink> {
  const exec = await container.exec({ Cmd: argv, AttachStdin: true, AttachStdout: true, AttachStderr: true });
  const socket: Duplex = await exec.start({ hijack: true, stdin: true });
  const stderr = new Tail(2000);
  const stdout = stdoutOf(socket, (chunk) => stderr.write(chunk));
  const ended = new Promise<string>((resolve) => stdout.once('close', () => resolve(stderr.text.trim())));
  return { stdin: socket, stdout, ended };
}

/** Takes apart the engine's frames of stdout and stderr. Unlike dockerode's `demuxStream`, it keeps back-pressure. */
export function stdoutOf(framed: NodeJS.ReadableStream, onStderr: (chunk: Buffer) => void): Readable {
  let header = Buffer.alloc(0);
  let isStdout = true;
  let remaining = 0;
  const stdout = new Transform({
    transform(chunk: Buffer, _, done): void {
      for (let rest = chunk; rest.length > 0; ) {
        const part = rest.subarray(0, remaining > 0 ? remaining : HEADER_BYTES - header.length);
        rest = rest.subarray(part.length);
        if (remaining > 0) {
          remaining -= part.length;
          if (isStdout) stdout.push(part);
          else onStderr(part);
          continue;
        }
        header = Buffer.concat([header, part]);
        if (header.length < HEADER_BYTES) continue;
        isStdout = header[0] === STDOUT;
        remaining = header.readUInt32BE(4);
        header = Buffer.alloc(0);
      }
      done();
    },
  });
  // A failure destroys `stdout`, which is how its reader learns of it.
  return pipeline(framed, stdout, () => {});
}
