import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { orElse } from '../../support/debug.js';
import { entryFor, isPublicAddress, type Listing, type Target } from './host-rules.js';

export type Resolver = (host: string) => Promise<string[]>;

/** What lets a connection out. The connection is cut when `lifetime` aborts. */
export interface Permit {
  listing: Listing;
  lifetime: AbortSignal;
  resolve: Resolver;
}

/** The rules forbid a connection, as opposed to the network failing it. */
export class Forbidden extends Error {}

/** Resolves once and gives a socket only checked addresses, so a second answer from DNS changes nothing. */
export async function pinnedLookup(target: Target, { listing, resolve }: Permit): Promise<LookupFunction> {
  const found = isIP(target.host) ? [target.host] : await resolve(target.host);
  if (found.length === 0) throw new Error('it has no address');
  const addresses = listing === 'by_name' ? found : found.filter(isPublicAddress);
  if (addresses.length === 0) {
    throw new Forbidden(
      `It has a private address, which no wildcard covers. Add "${entryFor(target)}" to sandbox.allow_hosts.`,
    );
  }
  const candidates = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_host, _options, answer) => process.nextTick(answer, null, candidates);
}

/** A proxy does its own lookup, so a name under a wildcard must be seen to be public before it is handed over. */
export async function checkForProxy(target: Target, { listing, resolve }: Permit): Promise<void> {
  if (listing === 'by_name') return;
  const found = await resolve(target.host).catch(orElse([]));
  if (found.length > 0 && found.every(isPublicAddress)) return;
  throw new Forbidden(
    `pilot cannot tell that its address is public, so no wildcard covers it. Add "${entryFor(target)}" to sandbox.allow_hosts.`,
  );
}

export async function systemResolver(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}
