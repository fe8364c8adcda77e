import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execaSync } from 'execa';
import { fetch } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { sendNotice } from '../../../src/notify/send.js';
import { keySwap } from '../../../src/sandbox/broker/key-swap.js';
import { keyIn } from '../../../src/sandbox/broker/keys.js';
import { dispatcherFor } from '../../../src/sandbox/broker/outbound.js';
import { uplinkOf } from '../../../src/sandbox/broker/uplink.js';
import { withSandboxSettings } from '../../../src/sandbox/settings.js';
import { describeWithEngine, dockerRuntime, sandboxSpec, sh } from '../../support/sandboxes.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { sandboxConfig } from '../../support/test-machine.js';
import { listeningBroker, offlineBroker } from './servers.js';

async function listening(server: ReturnType<typeof createServer>) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

function selfSigned(name: string) {
  const cwd = scratchDir();
  const subject = ['-subj', `/CN=${name.split(':')[1]}`, '-addext', `subjectAltName=${name}`];
  execaSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', 'key', '-out', 'cert', ...subject],
    { cwd },
  );
  const [key, cert] = ['key', 'cert'].map((file) => readFileSync(join(cwd, file), 'utf8'));
  return { key, cert };
}

/** A site with a private authority, which only a proxy that wants a login can reach. */
async function companyNetwork(scheme = 'http') {
  const dir = scratchDir();
  const { key, cert } = selfSigned('DNS:inside.test');
  const own = scheme === 'http' ? { cert: '' } : selfSigned('IP:127.0.0.1');
  writeFiles(dir, { 'both.pem': `${key}${cert}${own.cert}`.replaceAll('\n', '\r\n') });
  const site = await listening(createSecureServer({ key, cert }, (_, response) => response.end('inside')));

  const seen: string[] = [];
  const knows = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa('me:p@ss+&')}`;
  const proxy = scheme === 'http' ? createServer() : createSecureServer(own);
  proxy.on('request', (request, response) => response.end(`${request.url} ${knows(request)}`));
  proxy.on('connect', (request, client) => {
    seen.push(request.url);
    client.on('error', () => {});
    if (!knows(request)) return void client.end('HTTP/1.1 407 Who\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(site, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  const address = `127.0.0.1:${await listening(proxy)}`;
  const url = `${scheme}://me:p%40ss+&@${address}`;
  return { seen, address, dir, url, uplink: uplinkOf({ HTTPS_PROXY: url, http_proxy: url }, 'both.pem', dir) };
}

test('a webhook takes the same way out, with the same authority', async () => {
  const { dir, url, seen } = await companyNetwork();
  const config = { command: null, webhook: 'https://inside.test/hook', webhookEnv: null, format: null };
  const notify = (caFile: string | null) =>
    sendNotice({ title: 'Done', message: '' }, { config, caFile, cwd: dir, env: { HTTPS_PROXY: url } });
  expect([await notify('both.pem'), seen]).toEqual([[], ['inside.test:443']]);
  expect(await notify(null)).toEqual([expect.stringContaining('certificate')]);
});

test('plain HTTP goes to the proxy as a request, and what is not allowed never gets there', async () => {
  const { uplink, seen } = await companyNetwork();
  const { send, connect } = await listeningBroker({ allowHosts: ['inside.test', '*.wild.test'], uplink });
  expect((await send('GET', 'http://inside.test/a?b')).body).toBe('http://inside.test/a?b true');
  expect((await connect('other.test:443')).status).toBe(403);
  expect((await connect('private.wild.test:443')).status).toBe(403);
  expect(seen).toEqual([]);
});

test.each(['http', 'https'])(
  'a proxy that speaks %s takes requests, and tunnels that end with their grant',
  async (scheme) => {
    const { uplink, seen } = await companyNetwork(scheme);
    const { broker, send, connect } = await listeningBroker({ uplink });
    const grant = broker.grant({ hosts: ['inside.test'] });
    expect((await send('GET', 'http://inside.test/a')).body).toBe('http://inside.test/a true');
    const dispatcher = await dispatcherFor(new URL('http://inside.test'), uplink);
    onTestFinished(() => dispatcher.destroy());
    expect(await (await fetch('http://inside.test/b', { dispatcher })).text()).toBe('http://inside.test/b true');
    const { status, socket } = await connect('inside.test:443');
    expect([status, seen]).toEqual([200, ['inside.test:443']]);
    grant.revoke();
    expect(await text(socket)).toBe('');
  },
);

test('a proxy that is down is named', async () => {
  const server = createServer();
  const address = `127.0.0.1:${await listening(server)}`;
  await once(server.close(), 'close');
  const uplink = uplinkOf({ https_proxy: address, http_proxy: address }, null, '/');
  const { send, connect } = await listeningBroker({ allowHosts: ['inside.test'], uplink });
  const message = `your proxy at ${address} does not answer`;
  expect((await send('GET', 'http://inside.test/')).body).toContain(message);
  expect(await text((await connect('inside.test')).socket)).toContain(message);
});

test("the proxy's refusal comes with its cure", async () => {
  const { address } = await companyNetwork();
  const uplink = uplinkOf({ https_proxy: address }, null, '/');
  const { status, socket } = await (await listeningBroker({ allowHosts: ['inside.test'], uplink })).connect(
    'inside.test',
  );
  expect([status, await text(socket)]).toEqual([502, expect.stringContaining('407. Put its login in HTTPS_PROXY')]);
});

test('a call with an API key takes the proxy, and trusts the authority', async () => {
  const { uplink, seen } = await companyNetwork();
  const { broker, send } = await listeningBroker({ uplink });
  const route = keySwap({ baseUrl: 'https://inside.test', paths: ['/v1'] }, keyIn('x-api-key', 'made-up'));
  broker.grant({ endpoint: { placeholder: 'p', route } });
  expect(await send('POST', '/v1', { 'x-api-key': 'p' }, '{}')).toMatchObject({ status: 200, body: 'inside' });
  expect(seen).toEqual(['inside.test:443']);
});

test.each([
  ['a.corp.test', 443, false],
  ['notcorp.test', 443, true],
  ['one.test', 8443, false],
  ['one.test', 443, true],
  ['192.0.2.7', 443, false],
  ['localhost', 11_434, false],
])('NO_PROXY decides for %s:%d', (host, port, isProxied) => {
  const uplink = uplinkOf(
    { HTTPS_PROXY: 'proxy.test:1', NO_PROXY: '.corp.test, one.test:8443,192.0.2.0/24' },
    null,
    '/',
  );
  expect(uplink.proxyFor({ host, port }, 'https') !== null).toBe(isProxied);
});

test('a bad proxy or authority is named, and a password is not', () => {
  expect(() => uplinkOf({ HTTPS_PROXY: 'socks5://me:hunter2@proxy.test' }, null, '/')).toThrow(
    /^HTTPS_PROXY is not [^2]+$/,
  );
  expect(() => uplinkOf({}, 'missing.pem', scratchDir())).toThrow('sandbox.ca_file');
});

describeWithEngine('in a container', () => {
  test("git reaches the site through the proxy, and sees neither the proxy's login nor a private key", async () => {
    const { uplink, seen } = await companyNetwork();
    const { broker } = offlineBroker({ allowHosts: ['inside.test'], uplink });
    const runtime = withSandboxSettings(
      await dockerRuntime(),
      { ...sandboxConfig, env: { SHOP: 'a b', JAVA_TOOL_OPTIONS: '-Xmx1g' } },
      uplink,
    );
    const sandbox = await runtime.openFresh(sandboxSpec({ onConnection: (each) => broker.accept(each) }));
    const fetch = 'GIT_TRACE_CURL=1 git ls-remote https://inside.test/';

    expect((await sh(sandbox, fetch)).stderr).toContain('Recv data: inside');
    expect((await sh(sandbox, `unset GIT_SSL_CAINFO; ${fetch}`)).stderr).toContain('certificate verification failed');
    expect(seen).toContain('inside.test:443');
    const { stdout } = await sh(sandbox, 'env; cat "$SSL_CERT_FILE"');
    expect(stdout).toContain('SHOP=a b');
    expect(stdout).toMatch(/^JAVA_TOOL_OPTIONS=.*-Dhttps.proxyPort=\d+ .*trustStore=\/pilot\/\S+ .* -Xmx1g$/m);
    expect(stdout).not.toMatch(/PRIVATE KEY|me:p/);
  });
});
