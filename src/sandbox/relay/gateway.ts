import { once } from 'node:events';
import { request } from 'node:http';
import type { ServerHttp2Stream } from 'node:http2';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { MAX_CONNECTIONS } from './protocol.js';

/** Listens on the loopback, and pairs each connection with a stream that pilot has left waiting. */
export class Gateway {
  readonly #sockets: Socket[] = [];
  readonly #waiting: { mark: string; stream: ServerHttp2Stream }[] = [];
  readonly #carried = new Map<string, { socket: Socket; stream: ServerHttp2Stream }>();

  /** Resolves with the port. */
  async listen(): Promise<number> {
    const server = createServer({ allowHalfOpen: true, pauseOnConnect: true, noDelay: true }, (socket) => {
      this.#sockets.push(socket.on('error', () => {}));
      this.#pair();
    });
    server.maxConnections = MAX_CONNECTIONS;
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }

  accept(mark: string, stream: ServerHttp2Stream): void {
    this.#waiting.push({ mark, stream });
    this.#pair();
  }

  hangUp(mark: string): void {
    const carried = this.#carried.get(mark);
    carried?.socket.unpipe().resume();
    carried?.stream.end();
  }

  #pair(): void {
    const [socket] = this.#sockets;
    const [waiting] = this.#waiting;
    if (!socket || !waiting) return;
    this.#sockets.shift();
    this.#waiting.shift();

    const { mark, stream } = waiting;
    this.#carried.set(mark, { socket, stream });
    stream.respond();
    socket.pipe(stream).pipe(socket);
    // Only a reset with an error code frees a stream on which pilot still has writes waiting.
    socket.once('error', (error) => stream.destroy(error));
    stream.once('close', () => {
      this.#carried.delete(mark);
      socket.destroySoon();
    });
  }
}

/**
 * Makes a port of this loopback stand for the same one on pilot's machine, such as a registry's: programs call the
 * loopback without their proxy. The broker judges each connection as any other. A port that is taken stays as it is.
 */
export function forward(authority: string, gatewayPort: number): Promise<void> {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const cut = (): void => void socket.destroy();
    socket.on('error', cut);
    request({ host: '127.0.0.1', port: gatewayPort, method: 'CONNECT', path: authority, agent: false })
      .on('error', cut)
      .on('connect', ({ statusCode }, tunnel, head) => {
        tunnel.on('error', cut);
        socket.on('close', () => tunnel.destroy());
        if (statusCode !== 200) return cut();
        socket.write(head);
        socket.pipe(tunnel).pipe(socket);
      })
      .end();
  });
  const port = Number(authority.split(':')[1]);
  return new Promise((resolve) => server.on('error', () => resolve()).listen(port, '127.0.0.1', resolve));
}
