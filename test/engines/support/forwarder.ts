import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from 'node:net';

export type Forwarder = Awaited<ReturnType<typeof forwarder>>;

/** A port on the loopback that leads to a server, and stands for the network on the way there. */
export async function forwarder(target: NetConnectOpts) {
  const live = new Set<Socket>();
  const frozen = new Set<Socket>();
  let isDown = false;
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    if (isDown) return void near.resetAndDestroy();
    const far = connect({ ...target, allowHalfOpen: true, noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      live.add(from);
      from.on('error', () => frozen.has(to) || to.destroy()).on('close', () => live.delete(from));
      from.pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    isDown = true;
    for (const socket of live) socket.destroy();
  };
  return {
    port: (server.address() as AddressInfo).port,
    /** Drops every connection, and takes no new ones until `mend`. */
    cut,
    mend() {
      isDown = false;
    },
    /** The connections so far carry nothing more, and neither end is told. */
    freeze() {
      for (const socket of live) frozen.add(socket.unpipe().pause());
    },
    close() {
      cut();
      server.close();
    },
  };
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
