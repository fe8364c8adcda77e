import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { PilotError } from '../../support/errors.js';

const UNCALLED = 9;
/** When it is stopped, it first takes any connection that is waiting. */
const LISTEN_ONCE = `
process.on('SIGTERM', () => setTimeout(() => process.exit(${UNCALLED}), 100));
net.createServer(() => process.exit()).listen(Number(process.argv[1]), () => console.log('listening'));`;

/** Does the work while pilot listens on a port in a container. If anything connects, it aborts `connected` and fails. */
export async function withVacatedPort<T>(
  sandbox: Sandbox,
  port: number,
  connected: AbortController,
  work: () => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  const stdout = new PassThrough();
  const listening = sandbox
    .run({ argv: ['/opt/pilot/node', '-e', LISTEN_ONCE, String(port)], stdout, signal: over.signal })
    .then(({ code }) => {
      if (code !== UNCALLED) connected.abort(new PilotError(`Port ${port} is used.`, 'Keep its service.'));
    }, connected.abort.bind(connected));
  await Promise.race([once(stdout, 'data'), listening]);
  const result = await work().finally(() => {
    over.abort();
    return listening;
  });
  connected.signal.throwIfAborted();
  return result;
}
