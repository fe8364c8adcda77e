import type { Context } from 'hono';
import { getCookie } from 'hono/cookie';
import { timingSafeEqual } from 'hono/utils/buffer';
import ipaddr from 'ipaddr.js';

export const TOKEN_COOKIE = 'pilot_report';

/** `host` has no port. */
export function isLoopback(host: string): boolean {
  const address = host.replace(/[[\]]/g, '');
  return ipaddr.isValid(address) ? ipaddr.process(address).range() === 'loopback' : host === 'localhost';
}

/** Why the request may not be served, or null. Without a token, only the Host header shows a rebound DNS name. */
export async function refusalOf(
  context: Context,
  hosts: readonly string[],
  token: string | null,
): Promise<string | null> {
  const { req } = context;
  const { host, hostname } = new URL(req.url);
  const isListed = (url: Pick<URL, 'host' | 'hostname'>): boolean =>
    hosts.includes(url.host) || hosts.includes(url.hostname);
  if (token !== null && !(await timingSafeEqual(req.query('token') ?? getCookie(context, TOKEN_COOKIE) ?? '', token))) {
    return 'Open the whole address that `pilot report` printed, with its token.';
  }
  const cure = (name: string): string =>
    `If that is your dev site, add "${name}" to report.hosts in the config, and start \`pilot report\` again.`;
  if (token === null && !isLoopback(hostname) && !isListed({ host, hostname })) {
    return `The report is not served as ${hostname}. ${cure(hostname)}`;
  }
  if (req.method !== 'POST') return null;

  const [site, origin] = [req.header('sec-fetch-site'), req.header('origin')];
  if (site !== undefined) return ['same-origin', 'none'].includes(site) ? null : 'Another site may not send answers.';
  if (origin === undefined) return null;
  if (!URL.canParse(origin)) return 'Another site may not send answers.';
  const from = new URL(origin);
  return from.host === host || isListed(from) ? null : `${from.host} may not send answers. ${cure(from.host)}`;
}
