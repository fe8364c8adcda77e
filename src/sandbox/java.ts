import { createHash } from 'node:crypto';

// The JVM reads neither the proxy variables nor a PEM file, so it gets both in its own forms.

/** No secret: the JVM wants one to check the store's checksum, and this is the one that its own store has. */
const STORE_PASSWORD = 'changeit';

interface JavaNetwork {
  gateway: URL;
  /** Hosts that are reached without the broker. */
  direct: readonly string[];
  /** The path of a `trustStore`, if the machine has authorities of its own. */
  store: string | null;
}

/** For JAVA_TOOL_OPTIONS, which every JVM reads: Maven's, Gradle's daemon, their wrappers and the tests'. */
export function javaOptions({ gateway, direct, store }: JavaNetwork): string {
  const properties = {
    'http.proxyHost': gateway.hostname,
    'http.proxyPort': gateway.port,
    'https.proxyHost': gateway.hostname,
    'https.proxyPort': gateway.port,
    'http.nonProxyHosts': direct.map((host) => (host.includes(':') ? `[${host}]` : host)).join('|'),
    // Maven 3.9 and Maven 4 look at the properties above only when told to.
    'aether.connector.http.useSystemProperties': 'true',
    'aether.transport.apache.useSystemProperties': 'true',
    ...(store === null
      ? {}
      : { 'javax.net.ssl.trustStore': store, 'javax.net.ssl.trustStorePassword': STORE_PASSWORD }),
  };
  return Object.entries(properties)
    .map(([name, value]) => `-D${name}=${value}`)
    .join(' ');
}

const JKS = { magic: 0xfeedfeed, version: 2, trustedCertificate: 2, salt: 'Mighty Aphrodite' };

/** PEM certificates as a JKS file, which every JVM opens. `keytool` would take minutes over as many. */
export function trustStore(certificates: readonly string[]): Buffer {
  const entries = certificates.flatMap((pem, index) => {
    const der = Buffer.from(pem.replace(/-----[^-]+-----/g, ''), 'base64');
    const createdAt = Buffer.alloc(8);
    return [int(JKS.trustedCertificate), text(`authority-${index}`), createdAt, text('X.509'), int(der.length), der];
  });
  const body = Buffer.concat([int(JKS.magic), int(JKS.version), int(certificates.length), ...entries]);
  const password = Buffer.from(STORE_PASSWORD, 'utf16le').swap16();
  return Buffer.concat([body, createHash('sha1').update(password).update(JKS.salt).update(body).digest()]);
}

function int(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function text(ascii: string): Buffer {
  return Buffer.concat([int(ascii.length).subarray(2), Buffer.from(ascii)]);
}
