import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import ipaddr from 'ipaddr.js';
import { grantIn } from './grants.js';
import { REPORT_ROUTE } from './routes.js';

// Who may be served. Each function gives the reason for a refusal, or null.

const TOKEN_COOKIE = 'pilot_report';

export interface AccessRules {
  dataDir: string;
  /** The one that this server printed, which lasts as long as it does. Null where no token is needed. */
  token: string | null;
  /** The sites whose proxy may pass requests on. */
  hosts: readonly string[];
}

/** `host` has no port. */
export function isLoopback(host: string): boolean {
  const address = host.replace(/[[\]]/g, '');
  return ipaddr.isValid(address) ? ipaddr.process(address).range() === 'loopback' : host === 'localhost';
}

/** For every page but a link's. Without a token, only the Host header shows a rebound DNS name. */
export function refusalOfVisitor(context: Context, rules: AccessRules): string | null {
  const url = new URL(context.req.url);
  if (rules.token === null)
    return isLoopback(url.hostname) || isListed(url, rules)
      ? null
      : `The report is not served as ${url.hostname}. ${cure(url.hostname)}`;
  const token = context.req.query('token') ?? getCookie(context, TOKEN_COOKIE) ?? '';
  const grant = grantIn(token, rules.dataDir);
  if (grant?.scope !== 'all') return 'Open the whole address that `pilot report` printed, with its token.';
  if (grant.expires <= Date.now() && token !== rules.token)
    return 'This token has expired. `pilot report` prints a new one.';
  const secure = context.req.header('x-forwarded-proto') === 'https';
  setCookie(context, TOKEN_COOKIE, token, { path: REPORT_ROUTE, httpOnly: true, sameSite: 'Lax', secure });
  return null;
}

/** A dev site's proxy was allowed one report, and not the other plans of this machine. */
export function maySeeOtherPlans({ req }: Context, { token }: AccessRules): boolean {
  const isProxied = ['forwarded', 'x-forwarded-for', 'x-forwarded-host'].some((name) => req.header(name) !== undefined);
  return token !== null || (isLoopback(new URL(req.url).hostname) && !isProxied);
}

export function refusalOfSender({ req }: Context, rules: AccessRules): string | null {
  if (req.method !== 'POST') return null;
  const [site, origin] = [req.header('sec-fetch-site'), req.header('origin')];
  if (site !== undefined) return ['same-origin', 'none'].includes(site) ? null : 'Another site may not send answers.';
  if (origin === undefined) return null;
  if (!URL.canParse(origin)) return 'Another site may not send answers.';
  const from = new URL(origin);
  return from.host === new URL(req.url).host || isListed(from, rules)
    ? null
    : `${from.host} may not send answers. ${cure(from.host)}`;
}

function isListed({ host, hostname }: URL, { hosts }: AccessRules): boolean {
  return hosts.includes(host) || hosts.includes(hostname);
}

function cure(name: string): string {
  return `If that is your dev site, add "${name}" to report.hosts in the config, and start \`pilot report\` again.`;
}
