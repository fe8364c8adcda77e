import { systemResolver } from '../../sandbox/broker/address-check.js';
import { isPublicAddress } from '../../sandbox/broker/host-rules.js';
import { dispatcherFor } from '../../sandbox/broker/outbound.js';
import type { Uplink } from '../../sandbox/broker/uplink.js';
import { orElse, swallow } from '../../support/debug.js';
import type { Probe } from './presets.js';

// A registry's index and its files often have different hosts, and only the index knows the other one.

const DEADLINE_MS = 10_000;
const MAX_REDIRECTS = 5;

/** Every address on the way from a registry to one of its files. A registry that does not answer gives none. */
export async function downloadsOf(registry: URL, { path, pattern }: Probe, uplink: Uplink): Promise<URL[]> {
  const start = new URL(path, registry.href.replace(/\/?$/, '/'));
  const { visited, body } = await visit(start, pattern === undefined ? 'HEAD' : 'GET', uplink);
  const link = pattern && [...body.matchAll(pattern)].at(-1)?.[1];
  const page = visited.at(-1)?.href;
  if (link === undefined || !URL.canParse(link, page)) return visited;
  return [...visited, ...(await visit(new URL(link, page), 'HEAD', uplink)).visited];
}

/** The same for a file that a repository names. That is a stranger's word, so no private address is visited. */
export async function redirectsOf(file: URL, uplink: Uplink): Promise<URL[]> {
  return (await visit(file, 'HEAD', uplink, isPublic)).visited;
}

async function visit(
  start: URL,
  method: 'GET' | 'HEAD',
  uplink: Uplink,
  mayVisit: (url: URL) => Promise<boolean> = async () => true,
): Promise<{ visited: URL[]; body: string }> {
  const visited = [start];
  for (let url = start; visited.length <= MAX_REDIRECTS && (await mayVisit(url)); visited.push(url)) {
    const { location, body } = await request(url, method, uplink);
    if (location === null || !URL.canParse(location, url.href)) return { visited, body };
    url = new URL(location, url);
  }
  return { visited, body: '' };
}

async function request(url: URL, method: string, uplink: Uplink): Promise<{ location: string | null; body: string }> {
  const [{ fetch }, dispatcher] = await Promise.all([import('undici'), dispatcherFor(url, uplink)]);
  try {
    const signal = AbortSignal.timeout(DEADLINE_MS);
    const response = await fetch(url.origin + url.pathname + url.search, {
      method,
      redirect: 'manual',
      dispatcher,
      signal,
    });
    return { location: response.headers.get('location'), body: response.ok ? await response.text() : '' };
  } catch (error) {
    swallow(error);
    // `pilot doctor` meets whatever this leaves unknown.
    return { location: null, body: '' };
  } finally {
    await dispatcher.destroy();
  }
}

async function isPublic({ hostname }: URL): Promise<boolean> {
  const addresses = await systemResolver(hostname).catch(orElse([]));
  return addresses.length > 0 && addresses.every(isPublicAddress);
}
