import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { reportApp } from '../../report/server/app.js';
import { tokenFor } from '../../report/server/grants.js';
import { isLoopback } from '../../report/server/guard.js';
import { plansOnMachine } from '../../store/all-plans.js';
import type { Checkout } from '../../store/places.js';
import { swallow } from '../../support/debug.js';
import { messageOf, PilotError } from '../../support/errors.js';
import { isLocked, type Lock, tryLock } from '../../support/lock.js';
import { dataDir } from '../data-dir.js';
import { describeFault } from '../faults.js';
import { hostOf, originOf, type PageSettings } from './address.js';
import { planFinder } from './plans.js';

export interface PageServer {
  /** What links start with. */
  origin: string;
  /** Another pilot has the address, and serves these pages too. This one takes over when that ends. */
  isStandingBy: boolean;
  /** The lines that tell where a route is. */
  describe(what: string, route: string): string;
  /** With `lingers`, a page that is open first gets to see how the run ended. */
  close(lingers?: boolean): Promise<void>;
}

interface Options {
  here: Checkout;
  /** The key of the plan that is served at the top. */
  home(): string;
  /** Where another program has the address, it takes a free port and says so with this. */
  onMoved?(warning: string): void;
}

const TAKE_OVER_MS = 500;
/** An open page asks twice in this time. */
const LINGER_MS = 4000;

export async function servePages(settings: PageSettings, { here, home, onMoved }: Options): Promise<PageServer> {
  const { addr, url } = settings;
  const host = hostOf(addr);
  // A proxy's requests come from the loopback too.
  const needsToken = url !== null || !isLoopback(host);
  const token = needsToken ? tokenFor({ scope: 'all', expires: Date.now() + settings.linkLifetime }, dataDir()) : null;
  const app = reportApp({
    dataDir: dataDir(),
    token,
    hosts: [...settings.hosts, ...(url === null ? [] : [new URL(url).host])],
    home,
    plan: planFinder(here),
    plans: () => plansOnMachine(dataDir(), here),
    onError: (error): void => void process.stderr.write(`${describeFault(error)}\n`),
  });
  let askedAt = 0;
  const server = createServer(getRequestListener(app.fetch)).on('request', ({ url: path = '' }) => {
    if (path.endsWith('?part=live')) askedAt = Date.now();
  });

  // Only a pilot that guards the address as this one would can stand in for it.
  const subject = JSON.stringify([dataDir(), 'page', addr, url]);
  const isAnyPort = addr.endsWith(':0');
  let lock: Lock | null = isAnyPort ? null : await tryLock(subject);
  const isStandingBy = !isAnyPort && lock === null;
  const address = isStandingBy
    ? addr
    : await listen(server, addr).catch(async (error) => {
        await lock?.release();
        if (onMoved === undefined || url !== null) throw error;
        onMoved(`${messageOf(error)}. The page is served at another port.`);
        return listen(server, `${host}:0`);
      });
  const closing = new AbortController();
  const takeOver = async (): Promise<void> => {
    while (!server.listening) {
      await sleep(TAKE_OVER_MS, undefined, { signal: closing.signal });
      lock ??= (await isLocked(subject)) ? null : await tryLock(subject);
      if (lock !== null) await listen(server, addr).catch(swallow);
    }
  };
  const standingBy = takeOver().catch(swallow);

  return {
    origin: url ?? originOf(address),
    isStandingBy,
    describe(what, route): string {
      const at = (origin: string): string => `${origin}${route}${token === null ? '' : `?token=${token}`}`;
      const caution = `Anyone who has this address can read the code and answer.${url?.startsWith('https:') ? '' : ' It is not encrypted.'}`;
      return [
        `${what} at ${at(originOf(address))}`,
        ...(url === null ? [] : [`From outside: ${at(url)}`]),
        ...(token === null ? [] : [caution]),
      ].join('\n');
    },
    async close(lingers = false): Promise<void> {
      if (lingers && Date.now() - askedAt < LINGER_MS) await sleep(LINGER_MS);
      closing.abort();
      await standingBy;
      server.close().closeAllConnections();
      await lock?.release();
    },
  };
}

/** Gives the address with the port that it got. */
async function listen(server: Server, address: string): Promise<string> {
  const host = hostOf(address);
  try {
    await once(
      server.listen(Number(address.slice(host.length + 1)), host.replace(/[[\]]/g, '') || undefined),
      'listening',
    );
  } catch (cause) {
    const cure =
      'End what is listening there, or choose another address with report.addr, or as in `pilot report -addr=127.0.0.1:4191`.';
    throw new PilotError(`pilot cannot listen at ${address}: ${messageOf(cause)}`, cure, { cause });
  }
  return `${host}:${(server.address() as AddressInfo).port}`;
}
