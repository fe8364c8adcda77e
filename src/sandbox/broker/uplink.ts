import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import querystring from 'node:querystring';
import { rootCertificates } from 'node:tls';
import ipaddr from 'ipaddr.js';
import { swallow } from '../../support/debug.js';
import type { Environment } from '../../support/environment.js';
import { messageOf, PilotError } from '../../support/errors.js';
import { parseAuthority, type Target } from './host-rules.js';

/** How this machine gets out: the proxy that it must use, and the authorities that it trusts beyond the public ones. */
export interface Uplink {
  /** In PEM. */
  certificates: readonly string[];
  proxyFor(target: Target, scheme: 'http' | 'https'): URL | null;
}

export const DIRECT: Uplink = { certificates: [], proxyFor: () => null };

/** `caFile` is `sandbox.ca_file`. */
export function uplinkOf(env: Environment, caFile: string | null, repoRoot: string): Uplink {
  const proxies = { http: proxyIn('http_proxy', env), https: proxyIn('https_proxy', env) };
  const exceptions = (env.no_proxy || env.NO_PROXY || '').split(/[\s,]+/).filter(Boolean);
  return {
    certificates: caFile === null ? ambientCertificates(env) : namedCertificates(resolve(repoRoot, caFile)),
    proxyFor: (target, scheme) =>
      [...LOOPBACK, ...exceptions].some((entry) => excepts(entry, target)) ? null : proxies[scheme],
  };
}

/** What TLS clients take as `ca`. Undefined leaves them Node's own list. */
export function trustedBy({ certificates }: Uplink): string[] | undefined {
  return certificates.length === 0 ? undefined : [...new Set([...rootCertificates, ...certificates])];
}

export function proxyHeaders({ username, password }: URL): Record<string, string> {
  if (username === '') return {};
  const login = Buffer.from(querystring.unescape(`${username}:${password}`));
  return { 'proxy-authorization': `Basic ${login.toString('base64')}` };
}

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

function proxyIn(lowerCase: string, env: Environment): URL | null {
  const name = env[lowerCase] ? lowerCase : lowerCase.toUpperCase();
  const value = env[name]?.trim();
  if (!value) return null;
  const address = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value may hold a password, so it is not quoted.
  throw new PilotError(
    `${name} is not the address of an HTTP proxy.`,
    'Set it like http://proxy.example.com:3128, or unset it. pilot cannot use a SOCKS proxy.',
  );
}

function excepts(entry: string, { host, port }: Target): boolean {
  if (entry === '*' || entry === host) return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return ipaddr.isValid(host) && ipaddr.parse(host).kind() === range[0].kind() && ipaddr.parse(host).match(range);
  }
  const rule = parseAuthority(entry.replace(/^\*?\./, ''));
  return rule !== null && (rule.port ?? port) === port && `.${host}`.endsWith(`.${rule.host}`);
}

/** A stale variable is no error, as it is none to Node and OpenSSL. */
function ambientCertificates(env: Environment): string[] {
  const found = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap((path) => {
    try {
      return path ? certificatesIn(path) : [];
    } catch (error) {
      swallow(error);
      return [];
    }
  });
  return [...new Set(found)];
}

function namedCertificates(path: string): string[] {
  try {
    const certificates = certificatesIn(path);
    if (certificates.length === 0) throw new Error('it holds no "BEGIN CERTIFICATE" block');
    return certificates;
  } catch (cause) {
    throw new PilotError(
      `sandbox.ca_file, ${path}, cannot be used: ${messageOf(cause)}.`,
      'Name a PEM file. `openssl x509 -inform der -in FILE` converts a binary one.',
      { cause },
    );
  }
}

/** Certificates alone: they are copied into sandboxes, and a PEM file may hold a private key too. */
function certificatesIn(path: string): string[] {
  const text = readFileSync(path, 'utf8').replaceAll('\r', '');
  return text.match(/-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g) ?? [];
}
