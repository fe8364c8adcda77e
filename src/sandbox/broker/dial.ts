import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { orElse } from '../../support/debug.js';
import { entryFor, isPublicAddress, type Listing, type Target } from './host-rules.js';

export type Resolver = (host: string) => Promise<string[]>;

/** What lets a connection out. The connection is cut when `lifetime` aborts. */
export interface Permit {
  listing: Listing;
  lifetime: AbortSignal;
}

/** The rules forbid a connection, as opposed to the network failing it. */
export class Forbidden extends Error {}

/** Resolves once and connects to an address that it has checked, so a second answer from DNS changes nothing. */
export async function dial(target: Target, { listing, lifetime }: Permit, resolve: Resolver): Promise<Socket> {
  const found = isIP(target.host) ? [target.host] : await resolve(target.host);
  if (found.length === 0) throw new Error('it has no address');
  const addresses = listing === 'by_name' ? found : found.filter(isPublicAddress);
  if (addresses.length === 0) {
    throw new Forbidden(
      `It has a private address, which no wildcard covers. Add "${entryFor(target)}" to sandbox.allow_hosts.`,
    );
  }
  lifetime.throwIfAborted();
  const candidates = addresses.map((address) => ({ address, family: isIP(address) }));
  const socket = connect({
    ...target,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_host, _options, answer) => process.nextTick(answer, null, candidates),
  });
  await once(addAbortSignal(lifetime, socket), 'connect');
  return socket;
}

/** A proxy does its own lookup, so a name under a wildcard must be seen to be public before it is handed over. */
export async function checkForProxy(target: Target, { listing }: Permit, resolve: Resolver): Promise<void> {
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
