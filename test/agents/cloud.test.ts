import { createHash, createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { upstreamOf } from '../../src/agents/cloud/clouds.js';
import { CommandKeys } from '../../src/agents/cloud/credential-command.js';
import { credentialFor } from '../../src/agents/credentials.js';
import { messagesWire } from '../../src/agents/scripted/messages-wire.js';
import { webServer } from '../sandbox/broker/servers.js';
import { describeWithEngine, dockerRuntime, sh } from '../support/sandboxes.js';
import { scratchDir } from '../support/scratch.js';
import { agentScene, roleOf } from './scene.js';
import { stream } from './vendor.js';

const SECRET = 'made-up-secret-that-stays-on-the-host';

/** A stand-in for a cloud's own program. `$n` counts its runs. */
function printing(output: string) {
  const count = join(scratchDir(), 'count');
  const script = `echo >> ${count}; n=$(wc -l < ${count} | tr -d ' '); ${output}`;
  return { credentialCommand: ['/bin/sh', '-c', script], runs: () => readFileSync(count, 'utf8').length };
}

/** AWS's event stream: each frame is a header block and a payload, between lengths and checksums. */
function eventStream(frames: object[]) {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const header = (name: string, value: string) =>
    Buffer.from(`${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`);
  const headers = Buffer.concat([header(':event-type', 'chunk'), header(':message-type', 'event')]);
  return Buffer.concat(
    frames.flatMap((frame) => {
      const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(JSON.stringify(frame)).toString('base64') }));
      const lengths = Buffer.concat([word(headers.length + payload.length + 16), word(headers.length)]);
      const message = Buffer.concat([lengths, word(crc32(lengths)), headers, payload]);
      return [message, word(crc32(message))];
    }),
  );
}

/** Signature Version 4, as AWS's manual gives it, so that the library that signs is not its own judge. */
function isSigned({ url, headers }, body: Buffer) {
  const [, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=\w+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization) ?? [];
  const hash = (data) => createHash('sha256').update(data).digest('hex');
  const mac = (key, data) => createHmac('sha256', key).update(data).digest();
  const path = url.split('/').map(encodeURIComponent).join('/');
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = ['POST', path, '', signed.join(''), names, hash(body)].join('\n');
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, hash(canonical)].join('\n');
  const key = scope.split('/').reduce(mac, `AWS4${SECRET}`);
  return /eu-west-1\/bedrock\/aws4_request$/.test(scope) && mac(key, toSign).toString('hex') === signature;
}

/** Claude Code in a container, and a cloud on the loopback that takes only the calls which `accepts` does. */
async function night(settings: object, accepts: (request, body: Buffer) => boolean) {
  const cloud = await webServer(async (request, response) => {
    const body = await buffer(request);
    if (!accepts(request, body)) return response.writeHead(403).end('{"message":"The security token is expired."}');
    const call = messagesWire.read(JSON.parse(String(body)));
    const shell = 'cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline > processes';
    const frames = call.act('call_1', { shell }) ?? call.result({ summary: 'Done' });
    if (request.url?.includes(':streamRawPredict')) return stream(response, frames);
    response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' }).end(eventStream(frames));
  });
  const { play, sandbox, refusals, lookups } = await agentScene('claude', { runtime: await dockerRuntime() });
  const role = roleOf('claude', { ...settings, baseUrl: cloud.url });
  const outcome = await play(
    {},
    { role, credential: credentialFor(role, { CLOUD_KEY: SECRET, PATH: '/usr/bin:/bin' }) },
  );
  expect((await sh(sandbox, `grep -rlF -e ${SECRET} -e MADEUPID /pilot /tmp`)).stdout).toBe('');
  expect([...refusals, ...lookups]).toEqual([]);
  return { ...outcome, urls: [...new Set(cloud.requests.map(({ url }) => url))] };
}

describeWithEngine('in a container', () => {
  const bedrock = { auth: 'bedrock', region: 'eu-west-1', model: 'eu.anthropic.claude-sonnet-4-5-20250929-v1:0' };
  const vertex = { auth: 'vertex', region: 'us-east5', cloudProject: 'my-shop', model: 'claude-sonnet-4-5@20250929' };
  const DONE = { type: 'result', value: { summary: 'Done' } };

  it('reaches Bedrock with an API key', async () => {
    const { ending, urls } = await night(
      { ...bedrock, apiKeyEnv: 'CLOUD_KEY' },
      ({ headers }) => headers.authorization === `Bearer ${SECRET}`,
    );
    expect(ending).toEqual(DONE);
    expect(urls).toEqual([`/model/${bedrock.model}/invoke-with-response-stream`]);
  });

  it('signs each call to Bedrock, for a model that is named by its ARN too', async () => {
    const json = `{"Version":1,"AccessKeyId":"MADEUPID","SecretAccessKey":"${SECRET}","SessionToken":"session"}`;
    const model = 'arn:aws:bedrock:eu-west-1:000000000000:application-inference-profile/shop';
    const { ending } = await night(
      { ...bedrock, model, ...printing(`echo '${json}'`) },
      (request, body) => request.headers['x-amz-security-token'] === 'session' && isSigned(request, body),
    );
    expect(ending).toEqual(DONE);
  });

  it('reaches Vertex, with a new token when the first is turned down', async () => {
    const command = printing(`echo ${SECRET}-$n`);
    const { ending, urls } = await night(
      { ...vertex, ...command },
      ({ headers }) => headers.authorization === `Bearer ${SECRET}-2`,
    );
    expect(ending).toEqual(DONE);
    expect(urls).toEqual([
      `/projects/my-shop/locations/us-east5/publishers/anthropic/models/${vertex.model}:streamRawPredict`,
    ]);
    expect(command.runs()).toBe(2);
  });

  it.each([
    ['a command that fails', 'echo Sign in again >&2; exit 3', 'exited with code 3. Sign in again'],
    ['a credential that is always turned down', `echo ${SECRET}`, 'expired'],
  ])('stops for %s', async (_, output, said) => {
    const { failure } = await night({ ...bedrock, ...printing(output) }, () => false);
    expect(failure).toMatchObject({ cause: 'auth', message: expect.stringContaining(said) });
  });
});

it.each([
  ['bedrock', 'us-east-1', 'https://bedrock-runtime.us-east-1.amazonaws.com'],
  ['vertex', 'europe-west1', 'https://europe-west1-aiplatform.googleapis.com/v1'],
  ['vertex', 'global', 'https://aiplatform.googleapis.com/v1'],
  ['vertex', 'eu', 'https://aiplatform.eu.rep.googleapis.com/v1'],
])('%s in %s is at %s', (cloud, region, url) => {
  expect(upstreamOf(cloud, roleOf('claude', { region })).baseUrl).toBe(url);
});

describe('a credential command', () => {
  afterEach(() => vi.useRealTimers());

  function keysOf(output: string) {
    vi.useFakeTimers({ toFake: ['Date'], now: 0 });
    const { credentialCommand, runs } = printing(output);
    const keys = new CommandKeys(roleOf('claude', { auth: 'bedrock', credentialCommand }), { PATH: '/usr/bin:/bin' });
    const at = async (minute: number) => {
      vi.setSystemTime(minute * 60_000);
      return (await keys.current()).secrets[0];
    };
    return { at, runs };
  }

  it('runs once for many calls, and again five minutes before the expiry', async () => {
    const { at, runs } = keysOf(`echo '{"access_token":"t'$n'","expires_in":3600}'`);
    expect(await Promise.all([at(0), at(0)])).toEqual(['t1', 't1']);
    expect([await at(54), await at(55), runs()]).toEqual(['t1', 't2', 2]);
  });

  it('that fails leaves the old credential in use until that expires', async () => {
    const json = '{"AccessKeyId":"A","SecretAccessKey":"B","Expiration":"1970-01-01T01:00:00+00:00"}';
    const { at } = keysOf(`[ $n = 1 ] && echo '${json}'`);
    expect([await at(0), await at(59)]).toEqual(['A', 'A']);
    await expect(at(60)).rejects.toThrow('exited with code 1');
  });

  it('that prints a bare token is run again after two minutes', async () => {
    const { at } = keysOf(`printf 't%s\\r\\n' $n`);
    expect([await at(0), await at(1), await at(2)]).toEqual(['t1', 't1', 't2']);
  });

  it.each(['echo Your token is hush', 'echo \'{"token":"hush"}\'', 'true'])(
    'that runs `%s` is not quoted',
    async (output) => {
      await expect(keysOf(output).at(0)).rejects.toThrow(/^(?!.*hush).*printed no credential/);
    },
  );
});
