import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../../src/config/parse.js';
import { clusterOf } from '../../../src/sandbox/kubernetes/cluster.js';
import { registryImage } from '../../../src/sandbox/kubernetes/image.js';
import { selects } from '../../../src/sandbox/kubernetes/network-check.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';

// What needs no cluster. The rest is in test/engines.

const ROLES = '[roles.implementer]\ntool = "claude"\n[roles.reviewer]\ntool = "codex"\n';
const { kubernetes, sandbox } = parseConfig(`${ROLES}[kubernetes]\nrepository = "box.test:5000/pilot"`, 'config');

it('asks at once for a repository and for roles that need no sign-in', () => {
  expect(() => parseConfig(`${ROLES}[sandbox]\nruntime = "kubernetes"`, 'config')).toThrow(
    /^(?=.*nowhere to pull)(?=.*roles.implementer.auth: [^\n]*"token")(?=.*roles.reviewer.auth: [^\n]*"api-key"\.)/s,
  );
  expect(() => parseConfig(`${ROLES}[kubernetes]\nrepository = "box.test/pilot:1"`, 'config')).toThrow('no tag');
});

it('changes the image’s tag with what goes into the image, and with nothing else', async () => {
  const dir = scratchDir();
  const options = { kubernetes, tools: ['claude' as const], repoRoot: dir, dataDir: dir, cacheDir: dir, env: {} };
  const tagOf = async (config: object, more = {}) =>
    (await registryImage({ ...options, config: { ...sandbox, ...config }, ...more })).tag;
  const plain = await tagOf({});
  expect(await tagOf({ memoryBytes: 1, setup: ['make'], env: { A: 'a' } }, { repoRoot: scratchDir() })).toBe(plain);

  writeFiles(dir, { Dockerfile: 'FROM a' });
  const tags = [plain, await tagOf({ image: 'other' }), await tagOf({}, { tools: ['codex'] })];
  tags.push(await tagOf({ dockerfile: 'Dockerfile' }));
  writeFiles(dir, { Dockerfile: 'FROM b' });
  tags.push(await tagOf({ dockerfile: 'Dockerfile' }));
  expect(new Set(tags).size).toBe(5);
});

describe('the kubeconfig', () => {
  const file = (name: string) =>
    JSON.stringify({
      'current-context': name,
      clusters: [{ name, cluster: { server: `https://${name}.test` } }],
      users: [{ name: 'me', user: { token: name } }],
      contexts: [{ name, context: { cluster: name, user: 'me', namespace: `in-${name}` } }],
    });

  it('is merged as kubectl does it, under the config’s own choices', () => {
    const dir = scratchDir();
    writeFiles(dir, { a: file('a'), b: file('b'), '.kube/config': file('home') });
    const env = { HOME: dir, KUBECONFIG: ['missing', 'a', 'b'].map((name) => join(dir, name)).join(delimiter) };
    expect(clusterOf(kubernetes, { HOME: dir }).namespace).toBe('in-home');
    expect(clusterOf(kubernetes, env).namespace).toBe('in-a');
    const chosen = clusterOf({ ...kubernetes, context: 'b', namespace: 'mine' }, env);
    expect([chosen.namespace, chosen.kubeconfig.getCurrentCluster()?.server]).toEqual(['mine', 'https://b.test']);
    expect(() => clusterOf({ ...kubernetes, context: 'c' }, env)).toThrow('no context "c"');
  });

  it('is named when it is missing or broken, and never quoted', () => {
    const HOME = scratchDir();
    expect(() => clusterOf(kubernetes, { HOME })).toThrow(`no kubeconfig at ${HOME}/.kube/config`);
    writeFiles(HOME, { '.kube/config': 'token: hush\nusers: [' });
    expect(() => clusterOf(kubernetes, { HOME })).toThrow(/^(?!.*hush).*is not a kubeconfig/s);
  });
});

it.each([
  [{}, true],
  [{ matchLabels: { app: 'pilot' } }, true],
  [{ matchLabels: { app: 'web' } }, false],
  [{ matchExpressions: [{ key: 'app', operator: 'In', values: ['web'] }] }, false],
  [{ matchExpressions: [{ key: 'tier', operator: 'NotIn', values: ['web'] }] }, true],
  [{ matchExpressions: [{ key: 'app', operator: 'Exists' }] }, true],
  [{ matchExpressions: [{ key: 'app', operator: 'DoesNotExist' }] }, false],
])('tells whether a policy with the selector %j covers a pod', (selector, covers) => {
  expect(selects(selector, { app: 'pilot' })).toBe(covers);
});
