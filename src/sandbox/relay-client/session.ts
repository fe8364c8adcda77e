import { randomUUID } from 'node:crypto';
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from 'node:http2';
import { Duplex, type Readable, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ZodType } from 'zod';
import { messageOf } from '../../support/errors.js';
import { CONNECTION_WINDOW, type Route, SESSION_OPTIONS } from '../relay/protocol.js';
import { joinTransport, watchSilence } from '../relay/transport.js';
import { SandboxFault } from '../sandbox.js';

/** A started relay's stdio. */
export interface RelayLink {
  stdin: Writable;
  stdout: Readable;
  /** Resolves with the last of its stderr once the relay has gone. */
  ended: Promise<string>;
}

const MAX_REPLY_BYTES = 4096;
const STDERR_WAIT_MS = 500;
/** A minute and a half. A link to another machine can be lost without ever closing. */
const MAX_SILENT_BEATS = 9;

/** pilot's end of the link. An agent can take the relay over, so nothing that comes from it is trusted. */
export class RelaySession {
  readonly #session: ClientHttp2Session;
  readonly #link: RelayLink;
  readonly #waiting = new Set<(fault: SandboxFault) => void>();
  #fault: Promise<SandboxFault> | null = null;

  constructor(link: RelayLink) {
    this.#link = link;
    const transport = joinTransport(link.stdout, (bytes, sent) => link.stdin.write(bytes, sent));
    this.#session = connect('http://relay', { ...SESSION_OPTIONS, createConnection: () => transport });
    this.#session.once('connect', () => {
      if (!this.#session.destroyed) this.#session.setLocalWindowSize(CONNECTION_WINDOW);
    });
    for (const part of [this.#session, link.stdin, link.stdout]) {
      part.on('error', (error: Error) => this.end(`the link to its relay failed (${error.message})`));
    }
    this.#session.once('close', () => this.end('its relay ended'));
    void link.ended.then(() => this.end('its relay ended'));
    const stopWatching = watchSilence(link.stdout, (silentBeats) => {
      if (silentBeats > MAX_SILENT_BEATS) this.end('its relay stopped answering');
      else if (this.isOpen) this.#session.ping(() => {});
    });
    this.#session.once('close', stopWatching);
  }

  get isOpen(): boolean {
    return this.#fault === null && !this.#session.closed && !this.#session.destroyed;
  }

  /** A stream that stays open for writing. */
  open(route: Route, mark = ''): ClientHttp2Stream {
    return this.#session.request({ ':method': 'POST', ':path': `/${route}/${mark}` }).on('error', () => {});
  }

  /** A stream on which pilot has nothing to send. */
  get(route: Route, mark = ''): ClientHttp2Stream {
    return this.#session.request({ ':method': 'GET', ':path': `/${route}/${mark}` }).on('error', () => {});
  }

  /** Does some work with the relay. Any failure of the work or the link ends the session with a `SandboxFault`. */
  async guard<T>(work: () => Promise<T>): Promise<T> {
    if (this.#fault) throw await this.#fault;
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      work().then(
        (value) => {
          if (this.#fault) return;
          this.#waiting.delete(reject);
          resolve(value);
        },
        (error) => this.end(`its relay gave no usable answer (${messageOf(error)})`),
      );
    });
  }

  /** Closes the relay's stdin, on which it ends every process. Work that is under way fails with the reason. */
  end(reason: string): void {
    if (this.#fault) return;
    this.#fault = describeFault(reason, this.#link);
    this.#session.destroy();
    this.#link.stdin.end();
    void this.#fault.then((fault) => {
      for (const reject of this.#waiting) reject(fault);
    });
  }
}

export async function readReply<T>(stream: Readable, schema: ZodType<T>): Promise<T> {
  let text = '';
  for await (const chunk of stream) {
    text += chunk;
    if (text.length > MAX_REPLY_BYTES) throw new Error('too long');
  }
  if (text === '') throw new Error('it was cut off');
  return schema.parse(JSON.parse(text));
}

async function describeFault(reason: string, link: RelayLink): Promise<SandboxFault> {
  const timer = new AbortController();
  const stderrTail = await Promise.race([link.ended, sleep(STDERR_WAIT_MS, '', { signal: timer.signal })]);
  timer.abort();
  // They end up on the person's terminal, which would obey control characters.
  const printable = stderrTail.replace(/[^\P{Cc}\n]/gu, '').trim();
  return new SandboxFault(
    `The sandbox stopped working: ${reason}.${printable === '' ? '' : `\n${printable}`}`,
    'Run the command again. If it keeps happening, check that the sandbox has enough memory and disk.',
  );
}

/** Always leaves one stream waiting at the relay, which answers it when a connection comes to the gateway. */
export function acceptConnections(session: RelaySession, onConnection: (connection: Duplex) => void): void {
  if (!session.isOpen) return;
  const mark = randomUUID();
  const stream = session.open('accept', mark);
  const onRefusal = (): void => session.end('its relay stopped taking connections');
  const hangUp = (): void => {
    if (session.isOpen) session.get('hang-up', mark).resume();
  };
  stream.once('close', onRefusal);
  stream.once('response', () => {
    stream.off('close', onRefusal);
    acceptConnections(session, onConnection);
    onConnection(asConnection(stream, hangUp));
  });
}

/** Makes a stream behave as a TCP socket does. `http.Server` hangs on a bare one. */
function asConnection(stream: ClientHttp2Stream, hangUp: () => void): Duplex {
  const connection = new Duplex({
    read(): void {
      stream.resume();
    },
    write(chunk, _, done): void {
      stream.write(chunk, () => done());
    },
    final(done): void {
      stream.end();
      done();
    },
    destroy(error, done): void {
      if (!stream.readableEnded && !stream.destroyed) hangUp();
      stream.end().resume();
      done(error);
    },
  });
  stream.on('data', (chunk: Buffer) => {
    if (!connection.destroyed && !connection.push(chunk)) stream.pause();
  });
  stream.once('end', () => connection.push(null));
  stream.once('close', () => {
    const endedInOrder = stream.readableEnded && connection.writableFinished;
    if (!endedInOrder) connection.destroy();
  });
  return connection;
}
