import { expect, test } from 'vitest';
import { configFor, manifest, workflow } from '../config-for.js';

const FILE = '.devcontainer/devcontainer.json';
const NODE = {
  'package.json': manifest({ scripts: { test: 'node --test', 'db:migrate': 'node up.js' } }),
  'package-lock.json': '{}',
};
const devcontainer = (spec: object) => ({ [FILE]: JSON.stringify(spec) });
const variable = (name: string) => `$\{${name}}`;

test('its image, variables and commands are taken from a file with comments', async () => {
  const { image, env, setup, runs, notes } = await configFor({
    ...NODE,
    [FILE]: `\uFEFF// For the shop\r\n{
      "image": "shop/node:22", /* pinned */
      "workspaceFolder": "/code/shop",
      "containerEnv": { "DATA": "${variable('containerWorkspaceFolder')}/data", "URL": "http://localhost//a" },
      "remoteEnv": { "CONF": "/code/shop/conf" },
      "onCreateCommand": ["mkdir", "-p", "a b"],
      "postCreateCommand": { "app": "npm install && npm run db:migrate", "tool": "sudo apt-get install jq" },
      "postStartCommand": "npm start",
    }`,
  });
  expect(image).toBe('shop/node:22');
  expect(env).toEqual({ DATA: '/pilot/clone/data', URL: 'http://localhost//a', CONF: '/pilot/clone/conf' });
  expect(setup).toEqual(['npm ci', "mkdir -p 'a b'"]);
  expect(runs).toEqual(['npm run db:migrate', 'npm test']);
  expect(notes).toMatch(/`sudo apt-get install jq` was left out: it needs root.+`npm start` was left out/s);
});

test('nothing of the host is carried over, and each such thing is named', async () => {
  const { text, notes } = await configFor({
    ...NODE,
    ...devcontainer({
      image: 'node:22',
      features: { 'example.test/features/github-cli:1': {} },
      mounts: ['source=/host-folder,target=/host-mount,type=bind'],
      runArgs: ['--network=host-network'],
      privileged: true,
      capAdd: ['SYS_PTRACE'],
      initializeCommand: 'touch host-file',
      containerEnv: {
        TOKEN: variable('localEnv:host-token'),
        FALLBACK: variable('localEnv:A:host-default'),
        CACHE: '/host-mount/a',
      },
      postCreateCommand: `echo ${variable('localEnv:host-token')}`,
    }),
  });
  expect(text).not.toMatch(/host-|privileged|SYS_PTRACE|localEnv/);
  expect(notes).toMatch(
    /github-cli.+mounts, runArgs, privileged, capAdd, initializeCommand.+TOKEN, FALLBACK, CACHE.+your machine/s,
  );
});

const COMPOSED = {
  ...NODE,
  ...devcontainer({ dockerComposeFile: ['../compose.yml', 'more.yml'], service: 'app' }),
  'compose.yml':
    'services: { app: { build: { context: ., dockerfile: dev/Dockerfile } }, db: { image: postgres:17, privileged: true }, ui: { image: adminer } }',
  '.devcontainer/more.yml':
    'services: { app: { environment: [DB_HOST=db], volumes: ["..:/w"] }, db: { environment: { POSTGRES_PASSWORD: x } } }',
  'dev/Dockerfile': 'FROM node:22\nCOPY package.json /tmp/\n',
};

test('its compose files give the Dockerfile, the services and the variables', async () => {
  const { dockerfile, services, env, notes } = await configFor(COMPOSED);
  expect({ dockerfile, env }).toEqual({ dockerfile: 'dev/Dockerfile', env: { DB_HOST: 'db' } });
  expect(services).toMatchObject([{ name: 'db', env: { POSTGRES_PASSWORD: 'x' } }]);
  expect(notes).toMatch(/never carried over: volumes, privileged.+left out: ui/s);
});

test('a database that CI tests without is left out', async () => {
  const { services, env, notes } = await configFor({ ...COMPOSED, ...workflow({ test: ['npm test'] }) });
  expect({ services, env }).toEqual({ services: [], env: {} });
  expect(notes).toContain('service db was left out: CI runs the tests without it');
});

test("a Dockerfile's arguments, target and context are written into a copy", async () => {
  const { found } = await configFor({
    ...devcontainer({ build: { dockerfile: 'Dockerfile', target: 'dev', args: { V: '22' } } }),
    '.devcontainer/Dockerfile':
      'ARG V=18\nFROM node:$V AS dev\nCOPY --chown=1 a \\\n b /opt/\nCOPY --from=x /y /y\nFROM dev AS live\n',
  });
  expect(found.image).toEqual({
    dockerfile: 'koryluspilot.Dockerfile',
    text: 'ARG V="22"\nFROM node:$V AS dev\nCOPY --chown=1 [".devcontainer/a",".devcontainer/b","/opt/"]\nCOPY --from=x /y /y\n',
  });
});

test.each([
  [
    'without its features it lacks node',
    devcontainer({ image: 'shop/tools', features: { 'example.test/features/node:1': {} } }),
  ],
  ['taken: it lacks node', devcontainer({ image: 'python:3.13' })],
  ['git does not track .devcontainer/Dockerfile', devcontainer({ build: { dockerfile: 'Dockerfile' } })],
  [
    'needs BuildKit',
    {
      ...devcontainer({ dockerFile: 'Dockerfile' }),
      '.devcontainer/Dockerfile': 'FROM node\nRUN --mount=type=ssh true',
    },
  ],
  ['names none that pilot can read', devcontainer({ image: variable('localEnv:IMAGE') })],
  ['could not be read', { [FILE]: '{ "image": ' }],
])("the toolchain's image stands in, with the note: %s", async (note, files) => {
  const { image, notes } = await configFor({ ...NODE, ...files });
  expect(image).toBe('node:24-bookworm');
  expect(notes).toContain(note);
});
