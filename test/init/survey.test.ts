import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchDir, writeFiles } from '../support/scratch.js';
import { configFor, manifest } from './config-for.js';

describe('one ecosystem', () => {
  test.each([
    [
      'npm',
      {
        'package.json': manifest({ engines: { node: '^20.11' } }),
        'package-lock.json': '{"resolved": "https://npm.test/a.tgz", "funding": "https://tips.test"}',
      },
      { image: 'node:20-bookworm', setup: ['npm ci'], runs: ['npm test'], allowHosts: ['npm.test'] },
    ],
    [
      'pnpm',
      {
        'package.json': manifest({ packageManager: 'pnpm@9.12.0+sha512.ab' }),
        'pnpm-lock.yaml': '',
        'packages/a/package.json': manifest(),
        '.nvmrc': 'v22.11.0\n',
        '.npmrc': '@shop:registry=https://scoped.test:8443/\n',
      },
      {
        image: 'node:22.11.0-bookworm',
        setup: [expect.stringMatching(/pnpm@9\.12\.0$/), 'pnpm install --frozen-lockfile'],
        runs: ['pnpm test'],
        allowHosts: ['scoped.test:8443'],
      },
    ],
    [
      'Yarn 1',
      { 'package.json': manifest({ engines: { node: '>=12' } }), 'yarn.lock': 'a@1:\n  resolved "https://y.test/a#1"' },
      {
        image: 'node:24-bookworm',
        setup: [expect.anything(), 'yarn install --frozen-lockfile'],
        allowHosts: ['y.test'],
      },
    ],
    [
      'Yarn',
      { 'package.json': manifest({ packageManager: 'yarn@4.5.1' }), 'yarn.lock': '__metadata:\n' },
      { setup: [expect.stringContaining('@4.5.1'), expect.stringContaining('--immutable')], runs: ['yarn test'] },
    ],
    [
      'Bun',
      { 'package.json': '{}', 'bun.lock': '{}', 'a.test.ts': '', 'mise.toml': '[tools]\nbun = "1.2.3"' },
      { setup: [expect.stringMatching(/bun@1\.2\.3$/), 'bun install --frozen-lockfile'], runs: ['bun test'] },
    ],
    [
      'uv',
      {
        'pyproject.toml': '[project]\nrequires-python = ">=3.11,<3.13"\n[dependency-groups]\ndev = ["pytest"]',
        'uv.lock': 'source = { registry = "https://index.test/simple" }\nsdist = { url = "https://files.test/a.tgz" }',
      },
      { image: 'python:3.11-bookworm', runs: ['uv run --no-sync pytest'], allowHosts: ['index.test', 'files.test'] },
    ],
    [
      'pip',
      { 'requirements.txt': '--index-url https://pip.test/simple\npytest\n', '.tool-versions': 'python 3.12.4\n' },
      {
        image: 'python:3.12.4-bookworm',
        setup: ['python3 -m pip install --user -r requirements.txt'],
        runs: ['python3 -m pytest'],
        allowHosts: ['pip.test'],
      },
    ],
    [
      'Poetry',
      { 'pyproject.toml': '[tool.poetry.group.dev.dependencies]\npytest = "8"\n', 'poetry.lock': '' },
      {
        setup: [expect.stringContaining('poetry==2'), expect.stringMatching(/^poetry install/)],
        runs: ['poetry run pytest'],
      },
    ],
    [
      'PDM',
      { 'pyproject.toml': '[dependency-groups]\ntest = ["pytest"]', 'pdm.lock': '' },
      { runs: ['pdm run pytest'] },
    ],
    ['Hatch', { 'pyproject.toml': '[tool.hatch.envs.default.scripts]\ntest = "pytest"' }, { runs: ['hatch run test'] }],
    [
      'tox',
      { 'setup.py': '', 'tox.ini': '[testenv]\ncommands = pytest' },
      { runs: [expect.stringMatching(/^tox run/)] },
    ],
    [
      'Maven',
      { 'pom.xml': '<java.version>17</java.version>', 'core/pom.xml': '' },
      { image: 'maven:3-eclipse-temurin-17', runs: ['mvn -B test'] },
    ],
    [
      'Gradle',
      { 'build.gradle.kts': 'languageVersion = JavaLanguageVersion.of(21)', gradlew: '' },
      { image: 'gradle:jdk21', runs: ['./gradlew --no-daemon test'] },
    ],
    [
      'Composer',
      { 'composer.json': '{"require-dev": {"phpunit/phpunit": "^11"}}' },
      { dockerfile: 'koryluspilot.Dockerfile', packages: ['git', 'unzip'], runs: ['vendor/bin/phpunit'] },
    ],
    [
      '.NET',
      { 'Shop.sln': '', 'src/Shop/Shop.csproj': '<TargetFramework>net8.0</TargetFramework>' },
      { image: expect.stringMatching(/dotnet\/sdk:8\.0$/), runs: ['dotnet test Shop.sln --no-restore'] },
    ],
    [
      'Go',
      { 'go.mod': 'module shop\n\ngo 1.23\n\ntoolchain go1.24.2\n' },
      {
        image: 'golang:1.24.2-bookworm',
        setup: ['go mod download', 'go test -exec=true ./... || true'],
        runs: ['go vet ./...', 'go test ./...'],
      },
    ],
    [
      'Cargo',
      {
        'Cargo.toml': '[workspace]',
        'crates/a/Cargo.toml': '',
        'Cargo.lock': 'source = "registry+https://git.test/index"\nsource = "sparse+https://crates.test/"',
        'rust-toolchain.toml': '[toolchain]\nchannel = "1.85"',
      },
      {
        image: 'rust:1.85-bookworm',
        setup: [
          expect.stringMatching(/rustup toolchain install$/),
          'cargo fetch --locked',
          'cargo test --no-run --workspace || true',
        ],
        allowHosts: ['crates.test'],
      },
    ],
    [
      'Bundler',
      { Gemfile: 'source "https://gems.test"\nruby "~> 3.3.1"', 'spec/a_spec.rb': '' },
      { image: 'ruby:3.3-bookworm', runs: ['bundle exec rspec'], allowHosts: ['gems.test'] },
    ],
  ])('%s gives a config that loads, also from files saved on Windows', async (name, files, expected) => {
    const clean = await configFor(files);
    expect(clean).toMatchObject({ ...expected, found: { found: [name] } });
    const saved = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
    expect((await configFor(Object.fromEntries(saved))).text).toBe(clean.text);
  });
});

test('several ecosystems share one image, and a change selects its own commands', async () => {
  const { found, selected, setup, dockerfile, ...config } = await configFor({
    'mise.toml': '[tools]\ngo = "1.24"\nruby = { version = "3.3.6" }\nnode = ["22", "20"]',
    'package.json': manifest(),
    'go/go.mod': 'module shop\ngo 1.22',
    'go/db/migrations/1.sql': '',
    "rails [it's]/Gemfile": '',
    "rails [it's]/Rakefile": '',
    "rails [it's]/db/migrate/1.rb": '',
    'examples/demo/Cargo.toml': '',
  });

  expect(dockerfile).toBe('koryluspilot.Dockerfile');
  expect(found.image.text).toMatch(/^FROM ruby:3\.3\.6-.+--from=node:22-.+--from=golang:1\.24-/ms);
  expect(found.image.text).not.toContain('rust');
  expect(setup).toContain("cd 'rails [it'\\''s]' && bundle install");
  expect(selected('go/main.go')).toEqual(['go vet ./...', 'go test ./...']);
  expect(selected("rails [it's]/app.rb")).toEqual(['bundle exec rake test']);
  expect(selected('src/app.ts')).toEqual(['npm test']);
  expect(config.protected[0].paths).toEqual(['go/db/migrations/**', "rails \\[it's\\]/db/migrate/**"]);
});

test("a manager's own answer gives the host, without its login", async () => {
  const bin = scratchDir();
  writeFiles(bin, { go: '#!/bin/sh\necho "https://me:hunter2@mirror.test/go,direct"' });
  chmodSync(join(bin, 'go'), 0o755);
  const { allowHosts, env, text, found } = await configFor({ 'go.mod': '' }, { PATH: bin });
  expect({ allowHosts, env }).toEqual({
    allowHosts: ['mirror.test'],
    env: { GOPROXY: 'https://mirror.test/go,direct' },
  });
  expect(text).not.toContain('hunter2');
  expect(found.notes).toEqual([expect.stringContaining('login for mirror.test')]);
});

describe('services', () => {
  const compose = `
x-db: &db { image: "postgres:\${PG:-16}" }
services:
  app:
    build: .
    environment: [DB_HOST=db, DB_USER=shop, RAILS_ENV=development, "REDIS_URL=redis://cache:6379"]
  db: { <<: *db, environment: { POSTGRES_PASSWORD: "it's \\"x\\"\\n[gate]", TOKEN: "\${TOKEN}" } }
  cache: { image: redis:7, command: redis-server --save "60 1" }
  web: { image: nginx }`;

  test('come from a compose file, with the variables that point at them', async () => {
    const { services, env } = await configFor({ 'compose.yaml': compose });
    expect(services).toMatchObject([
      { name: 'db', image: 'postgres:16', ready: expect.stringContaining('pg_isready') },
      { name: 'cache', port: 6379, command: ['redis-server', '--save', '60 1'] },
    ]);
    expect(services[0].env).toEqual({ POSTGRES_PASSWORD: 'it\'s "x"\n[gate]' });
    expect(env).toEqual({ DB_HOST: 'db', DB_USER: 'shop', REDIS_URL: 'redis://cache:6379' });
  });

  test("come from CI's test job first, with its packages and none of its secrets", async () => {
    const workflow = `
env: { TZ: UTC, ANTHROPIC_API_KEY: dummy }
jobs:
  deploy: { env: { STAGE: live }, steps: [{ run: "test -e dist && sudo apt-get install awscli" }] }
  test:
    services:
      pg: { image: postgres:17, ports: ["5433:5432"] }
      queue: { image: own/queue, options: --health-cmd "queue ping" --health-retries 5 }
    env: { DATABASE_URL: "postgres://localhost:5433/t", PGPORT: 5433, KEY: "\${{ secrets.KEY }}" }
    steps:
      - run: |
          sudo apt-get update && sudo apt-get install -y \\
            libvips libpq-dev
      - { run: npm test, env: { SEED: 1 } }`;
    const { services, env, packages } = await configFor({
      'compose.yaml': compose,
      '.github/workflows/ci.yml': workflow,
    });
    expect(services).toMatchObject([{ name: 'pg' }, { name: 'queue', ready: 'queue ping' }]);
    expect(env).toEqual({ TZ: 'UTC', DATABASE_URL: 'postgres://localhost:5432/t', PGPORT: '5432', SEED: '1' });
    expect(packages).toEqual(['libvips', 'libpq-dev']);
  });

  test('take a version from the matrix, and what is left out is named', async () => {
    const workflow = `jobs:
  test:
    strategy: { matrix: { pg: [15, 17] } }
    services:
      pg: { image: "postgres:\${{ matrix.pg }}", env: { POSTGRES_PASSWORD: "\${{ secrets.PW }}" } }
      other: { image: postgres:16 }
      queue: { image: "\${{ vars.QUEUE }}" }`;
    const { services, found } = await configFor({ '.github/workflows/ci.yml': workflow });
    expect(services).toMatchObject([{ name: 'pg', image: 'postgres:17' }]);
    expect(found.notes.join('\n')).toMatch(/service queue has.+service other .+left out.+pg lacks POSTGRES_PASSWORD/s);
  });

  test('are known by the whole name of their image', async () => {
    const text = 'services: { ui: { image: rediscommander/redis-commander }, cache: { image: redis:7 } }';
    expect((await configFor({ 'compose.yaml': text })).services).toMatchObject([{ name: 'cache' }]);
  });

  test("come from GitLab's jobs, which share their variables with them", async () => {
    const pipeline = 'variables: { POSTGRES_DB: t }\nspec: { services: [postgres:17, docker:dind], script: [rspec] }';
    const { services } = await configFor({ '.gitlab-ci.yml': pipeline });
    expect(services).toMatchObject([{ name: 'postgres', image: 'postgres:17', env: { POSTGRES_DB: 't' } }]);
  });
});

test('a file that does not parse is named, and the rest is still used', async () => {
  const { found, runs } = await configFor({ 'package.json': manifest(), 'compose.yml': 'services: [' });
  expect(runs).toEqual(['npm test']);
  expect(found.notes[0]).toContain('compose.yml could not be read');
});

test("Node's code names are versions", async () => {
  expect((await configFor({ 'package.json': manifest(), '.nvmrc': 'lts/iron\n' })).image).toBe('node:20-bookworm');
});

test('pip installs a dependency group', async () => {
  const groups = '[dependency-groups]\nlint = ["ruff"]\ndev = ["pytest"]\n[tool.other]\ntest = 1\n';
  expect((await configFor({ 'pyproject.toml': groups })).setup).toEqual([expect.stringMatching(/--group dev$/)]);
});
