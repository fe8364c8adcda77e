import { request } from 'node:http';
import { createServer } from 'node:net';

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
