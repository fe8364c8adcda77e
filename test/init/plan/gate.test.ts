import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { configFor, expression, manifest, workflow } from '../config-for.js';

const node = (scripts: object, more: object = {}) => ({
  'package.json': JSON.stringify({ scripts, devDependencies: { eslint: '9', prettier: '3', jest: '30' }, ...more }),
});
const GO = { 'go.mod': 'module shop\n\ngo 1.24\n' };
const POSTGRES = { db: { image: 'postgres:17', ports: ['5433:5432'] } };

describe('what CI runs outranks a guess', () => {
  test.each([
    [
      'its linter, not one that the lockfile happens to hold',
      {
        Gemfile: '',
        'Gemfile.lock': '    rubocop (1.0)\n    standard (1.0)\n',
        ...workflow({ style: ['bundle exec standardrb'], spec: ['bin/rails db:setup', 'bundle exec rspec'] }),
      },
      ['bin/rails db:setup', 'bundle exec standardrb', 'bundle exec rspec'],
    ],
    [
      "a workspace member's tests, behind a script whose argument only CI has",
      {
        'pyproject.toml': '[tool.uv.workspace]\nmembers = ["api"]',
        'uv.lock': 'name = "pytest"\nname = "alembic"',
        'api/pyproject.toml': '',
        'api/migrate.sh': 'alembic upgrade head',
        'api/test.sh': 'set -e\npytest -x\necho "$@"',
        ...workflow({
          test: {
            defaults: { run: { 'working-directory': 'api' } },
            steps: ['uv run bash migrate.sh', `uv run --locked bash test.sh ${expression('github.sha')}`],
          },
        }),
      },
      ['uv run --no-sync bash migrate.sh', 'uv run --no-sync pytest -x'],
    ],
    [
      "the Linux entry of a matrix, and not a step for another system's",
      {
        ...GO,
        Makefile: 'GO ?= go\ntest:\n\t@$(GO) test -race ./...\n',
        ...workflow({
          test: {
            'runs-on': expression('matrix.os'),
            strategy: { matrix: { os: ['windows-latest', 'ubuntu-latest'] } },
            steps: [
              { run: 'make test', if: "matrix.os == 'ubuntu-latest'" },
              { run: 'go test -short ./...', if: "!startsWith(matrix.os, 'ubuntu') && always()" },
            ],
          },
        }),
      },
      ['make test'],
    ],
    [
      "the steps of the repository's own action",
      {
        ...GO,
        '.github/actions/check/action.yml': 'runs: { steps: [{ run: go test -tags all ./... }] }',
        ...workflow({ test: [{ uses: './.github/actions/check' }] }),
      },
      ['go test -tags all ./...'],
    ],
    [
      "GitLab's job, with what it extends",
      { ...GO, '.gitlab-ci.yml': '.go: { script: [go test -count=1 ./...] }\nunit: { extends: .go }' },
      ['go test -count=1 ./...'],
    ],
    [
      'a copy of sample settings, but none over a tracked file',
      {
        ...node({ test: 'jest' }),
        'env.sample': '',
        'app.json': '{}',
        ...workflow({ test: ['cp env.sample .env', 'cp env.sample app.json', 'npm test'] }),
      },
      ['cp env.sample .env', 'npm test'],
    ],
    [
      'a Makefile, where there is no CI',
      { ...GO, Makefile: 'test:\n\tgo test -race ./...\n' },
      ['go vet ./...', 'make test'],
    ],
    [
      "Maven's packaging, which its modules may need",
      { 'pom.xml': '', 'build.gradle': '', ...workflow({ build: ['./mvnw -B verify'] }) },
      ['mvn -B package'],
    ],
  ])('%s', async (_, files, runs) => {
    expect((await configFor(files)).runs).toEqual(runs);
  });

  test('a database is set up before the tests, at its inner port, by a client that is installed', async () => {
    const { runs, packages, setup } = await configFor({
      ...GO,
      ...workflow({
        test: {
          services: POSTGRES,
          env: { URL: 'postgres://localhost:5433/t?a=1&b=2' },
          steps: [
            'go install example.test/goose/v3/cmd/goose@v3.1.0\ngo install example.test/unused@latest',
            'psql -p 5433 -f db/schema.sql\ngoose postgres $URL up',
            'go test ./... | tee log',
          ],
        },
      }),
    });
    expect(runs).toEqual([
      'psql -p 5432 -f db/schema.sql',
      'goose postgres postgres://localhost:5432/t?a=1\\&b=2 up',
      'go test ./...',
    ]);
    expect(packages).toEqual(['postgresql-client']);
    expect(setup).toEqual([
      'go mod download',
      'GOBIN=~/.local/bin go install example.test/goose/v3/cmd/goose@v3.1.0',
      'go test -exec=true ./... || true',
    ]);
  });

  test("the manual's example gives the manual's config", async () => {
    const manual = readFileSync('docs/init.md', 'utf8');
    const [job, toml] = ['yaml', 'toml'].map((kind) => manual.split(`\`\`\`${kind}\n`)[1].split('```')[0]);
    const { text } = await configFor({
      ...GO,
      Makefile: 'fmt:\n\tgofmt -w .\ntest:\n\tgo test ./...',
      '.github/workflows/ci.yml': `jobs:\n${job.replace(/^/gm, '  ')}`,
    });
    expect(parse(text)).toMatchObject(parse(toml));
  });

  test('only the everyday test job gives services, packages and variables', async () => {
    const config = await configFor({
      'Cargo.toml': '',
      'compose.yml': 'services: { db: { image: postgres:17 } }',
      ...workflow({
        build: { env: { CROSS: '1' }, steps: ['sudo apt-get install musl-tools', 'cargo test --target arm-linux'] },
        'integration-tests': { services: POSTGRES, steps: ['cargo test --test live'] },
        unit: {
          env: { TZ: 'UTC', CARGO_TERM_COLOR: 'always' },
          steps: ['sudo apt install -y libssl-dev', 'cargo test'],
        },
      }),
      ...workflow({ test: { services: POSTGRES, steps: ['cargo test'] } }, { on: { push: { tags: ['v*'] } } }, 'tag'),
    });
    expect(config).toMatchObject({ services: [], packages: ['libssl-dev'], runs: ['cargo test'] });
    expect(config.env).toEqual({ TZ: 'UTC' });
  });

  test('a job that starts compose services gets those, with the values of a tracked .env', async () => {
    const { services } = await configFor({
      ...GO,
      '.env': 'PW=throwaway\n',
      'compose.yml': `services: { db: { image: postgres, environment: ["POSTGRES_PASSWORD=\${PW:?}"] }, cache: { image: redis } }`,
      ...workflow({ test: ['docker compose up -d db', 'go test ./...'] }),
    });
    expect(services).toMatchObject([{ name: 'db', env: { POSTGRES_PASSWORD: 'throwaway' } }]);
  });

  test("two projects' jobs keep their own values of one variable", async () => {
    const job = (dir: string, run: string) => ({ env: { DB: dir }, steps: [{ run, 'working-directory': dir }] });
    const { commands, env } = await configFor({
      'a/go.mod': '',
      'b/package.json': manifest(),
      ...workflow({ a: job('a', 'go test ./...'), b: job('b', 'npm test') }),
    });
    expect(commands.map((command) => [command.dir, command.env.DB ?? env.DB])).toEqual([
      ['a', 'a'],
      ['b', 'b'],
    ]);
  });

  test("of two lockfiles, CI's manager is taken", async () => {
    const files = { 'package.json': manifest(), 'yarn.lock': '', 'package-lock.json': '{}' };
    expect((await configFor({ ...files, ...workflow({ test: ['npm ci', 'npm test'] }) })).setup).toEqual(['npm ci']);
  });
});

describe('no gate command', () => {
  test.each([
    ['rewrites files', node({ lint: 'eslint --fix .' })],
    ['rewrites files', node({ lint: 'npm run inner -- --write', inner: 'prettier .' })],
    ['rewrites files', node({ prelint: 'prettier -w .', lint: 'echo done' })],
    ['rewrites files', node({ lint: 'run-s tidy:*', 'tidy:js': 'prettier --write .' })],
    ['rewrites files', { ...node({ lint: './tidy' }), tidy: '#!/bin/sh\nif true; then\n  npx eslint . --fix\nfi' }],
    [
      'rewrites files',
      { ...node({ lint: 'pnpm -r lint' }), 'web/package.json': '{"scripts":{"lint":"eslint --fix"}}' },
    ],
    [
      'rewrites files',
      { ...GO, Makefile: 'lint: tidy\ntidy:\n\tgofmt -l -w .\n', ...workflow({ lint: ['make lint'] }) },
    ],
    ['rewrites files', { 'Cargo.toml': '', ...workflow({ style: ['cargo fmt --all'] }) }],
    ['rewrites files', { 'requirements.txt': 'black', ...workflow({ style: ['python -m black .'] }) }],
    ['watches for changes', node({ test: 'nodemon --exec jest' })],
    ['needs a browser', node({ test: 'npx playwright test' })],
    ['needs a browser', node({ test: 'node wrap.js karma start' })],
    [
      'runs in a folder that the repository lacks',
      { ...GO, ...workflow({ test: ['cd ../other && go test -x ./...'] }) },
    ],
    ['needs Docker', node({ test: 'docker compose run app jest' })],
    ['needs stylelint, which setup does not install', node({ lint: 'stylelint .' })],
    [
      'needs golangci-lint, which setup does not install',
      { ...GO, Makefile: 'lint:\n\tgolangci-lint run', ...workflow({ lint: ['make lint'] }) },
    ],
    [
      'needs mypy, which setup does not install',
      { 'requirements.txt': 'mypy-extensions', ...workflow({ types: ['mypy .'] }) },
    ],
  ])('is written if it %s (%#)', async (reason, files) => {
    const { runs, notes } = await configFor(files);
    expect(runs.filter((run) => !/^(go|cargo) test|^go vet/.test(run))).toEqual([]);
    expect(notes).toContain(`is not in the gate: it ${reason}.`);
  });

  test.each([
    ['eslint --fix . && jest --ci', ['npx jest --ci']],
    ['jest --watchAll --silent', ['npx jest --silent']],
    ['jest --watchAll=false && prettier --check .', ['npm test']],
  ])('is lost that can be saved from `%s`', async (test, runs) => {
    expect((await configFor(node({ test }))).runs).toEqual(runs);
  });

  test('comes from scripts that only call each other', async () => {
    expect((await configFor(node({ test: 'npm run again', again: 'npm test' }))).runs).toEqual([]);
  });

  test('stands alone for a main suite that needs a browser', async () => {
    const scripts = { test: 'vitest run', 'test:all': 'vitest --browser', 'test:exports': 'vitest run exports' };
    const { runs } = await configFor({
      ...node(scripts),
      ...workflow({ test: ['npm run test:all', 'npm run test:exports'] }),
    });
    expect(runs).toEqual(['npm test', 'npm run test:exports']);
  });
});

describe("the top folder's commands", () => {
  test.each([
    ['a member of its workspace', { 'pnpm-workspace.yaml': 'packages: [packages/*]' }, ['pnpm test']],
    ['a project of its own', { 'pnpm-lock.yaml': '' }, ['pnpm test', 'pnpm test']],
  ])('run for any file, though a second lockfile is in %s', async (_, top, runs) => {
    const config = await configFor({
      'package.json': manifest(),
      'packages/a/package.json': manifest(),
      'packages/a/pnpm-lock.yaml': '',
      ...top,
    });
    expect(config.runs).toEqual(runs);
    expect(config.selected('data/new.json')).toEqual(['pnpm test']);
  });

  test("run for any file outside another toolchain's folder", async () => {
    const { selected } = await configFor({ 'package.json': manifest(), 'apps/api/go.mod': '', 'apps/data/a.json': '' });
    for (const path of ['a.json', 'apps/b.json', 'apps/data/b.json']) expect(selected(path)).toEqual(['npm test']);
    expect(selected('apps/api/a.json')).not.toContain('npm test');
  });
});
