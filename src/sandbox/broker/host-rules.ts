import ipaddr from 'ipaddr.js';

/** The host is in lower case, without brackets or a final dot. */
export interface Target {
  host: string;
  port: number;
}

/** How a list names a target. Only a host that is named in full may have a private address. */
export type Listing = 'by_name' | 'by_wildcard';

interface Rule {
  host: string;
  port: number | null;
  wildcard: boolean;
}

const WEB_PORTS = [443, 80];

/** The entry for every public host. No config can hold it. */
export const THE_WEB = '*';

/** Entries are `host` (ports 443 and 80), `host:port`, `*.domain` and `THE_WEB`. */
export function listingOf(target: Target, entries: readonly string[]): Listing | null {
  const rules = rulesFor(target, entries).filter(({ port }) =>
    port === null ? WEB_PORTS.includes(target.port) : port === target.port,
  );
  if (rules.length === 0) return null;
  return rules.every((rule) => rule.wildcard) ? 'by_wildcard' : 'by_name';
}

/** An entry without a port denies every port. */
export function isDenied(target: Target, entries: readonly string[]): boolean {
  return rulesFor(target, entries).some(({ port }) => port === null || port === target.port);
}

export function isPublicAddress(address: string): boolean {
  return ipaddr.isValid(address) && ipaddr.process(address).range() === 'unicast';
}

/** Reads `host` or `host:port`. The URL parser gives every spelling of a name or an address the same form. */
export function parseAuthority(authority: string): { host: string; port: number | null } | null {
  const [, name, digits] = /^(\[[\da-f:.]+\]|[^\s:/\\@?#[\]]+)(?::(\d{1,5}))?$/i.exec(authority) ?? [];
  if (name === undefined || !URL.canParse(`http://${authority}`)) return null;
  const host = new URL(`http://${name}`).hostname.replace(/^\[|\]$|\.$/g, '');
  return host === '' ? null : { host, port: digits === undefined ? null : Number(digits) };
}

export function authorityOf({ host, port }: Target): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** The shortest entry that allows the target. */
export function entryFor(target: Target): string {
  return WEB_PORTS.includes(target.port) ? authorityOf(target).replace(/:\d+$/, '') : authorityOf(target);
}

function rulesFor(target: Target, entries: readonly string[]): Rule[] {
  return entries
    .flatMap(parseRule)
    .filter(({ host, wildcard }) =>
      wildcard ? host === THE_WEB || target.host.endsWith(`.${host}`) : target.host === host,
    );
}

function parseRule(entry: string): Rule[] {
  if (entry === THE_WEB) return [{ host: THE_WEB, port: null, wildcard: true }];
  const wildcard = entry.startsWith('*.');
  const authority = parseAuthority(wildcard ? entry.slice(2) : entry);
  return authority === null ? [] : [{ ...authority, wildcard }];
}
