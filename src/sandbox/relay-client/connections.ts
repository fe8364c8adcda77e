import { randomUUID } from 'node:crypto';
import type { ClientHttp2Stream } from 'node:http2';
import { Duplex } from 'node:stream';
import type { RelaySession } from './session.js';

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
