import { join } from 'node:path';
import { expect, test } from 'vitest';
import { existingRepository, expectClearError } from '../support/newcomer.js';
import { exits, newUser } from '../support/project.js';
import { containersOf, testImage } from '../support/sandboxes.js';
import { copyOfPilot, firstNight, INSTALLING, imageWith } from './scene.js';

/** As the official image does, it starts as root and makes its database at the first start. */
const POSTGRES = `
VOLUME /data
CMD chown postgres /data && exec setpriv --reuid postgres --regid postgres --clear-groups sh -c \\
  'PATH=$(echo /usr/lib/postgresql/*/bin):$PATH; initdb -A trust -D /data && exec postgres -D /data'`;

test('a Node project whose tests use PostgreSQL', async () => {
  const shop = existingRepository(
    {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ scripts: { test: 'node --test' }, dependencies: { pg: '^8' } }),
      'migrations/1.sql': 'create table tags (name text)',
      // The migration fails on a database that has had it, so each pass shows a fresh one.
      'db.test.js': `
        const db = new (require('pg').Client)(process.env.DATABASE_URL);
        require('node:test')('migrates', async (t) => {
          t.after(() => db.end());
          await db.connect();
          await db.query(require('fs').readFileSync('migrations/1.sql', 'utf8'));
        });`,
      '.github/workflows/ci.yml': `
jobs:
  test:
    services:
      db: { image: "${await imageWith('postgresql', POSTGRES)}", ports: ["15432:5432"] }
    env: { DATABASE_URL: "postgres://postgres@localhost:15432/postgres" }
    steps:
      - run: sudo apt-get install -y postgresql-client
      - run: npm test`,
    },
    newUser('docker', INSTALLING),
  );
  await exits(0, shop.pilot('init', '--image', testImage));
  expect(shop.config().protected).toMatchObject([{ paths: ['migrations/**'] }]);

  const shell = `npm test && psql -h db -U postgres -Atc "select 'tags: ' || count(*) from tags" > seen.txt`;
  expect(await firstNight(shop, [{ step: 'implement', shell }])).toContain('Ready: db');

  expect(shop.git('show', 'plan-1-1:seen.txt')).toBe('tags: 0');
  await exits(0, shop.pilot('clean'));
  expect(await containersOf(shop.dataDir)).toEqual([]);
});

test('a Python project', async () => {
  const shop = existingRepository(
    {
      '.gitignore': '__pycache__\n',
      'pyproject.toml': '[project]\nname = "shop"\nrequires-python = ">=3.9"\ndependencies = []\n',
      'shop.py': 'def total(prices):\n    return sum(prices)\n',
      'tests/test_shop.py':
        'import unittest, shop\n\nclass Total(unittest.TestCase):\n    def test_sum(self):\n        self.assertEqual(shop.total([1, 2]), 3)\n',
    },
    newUser('docker', INSTALLING),
  );
  await exits(0, shop.pilot('init', '--image', await imageWith('python3')));
  await firstNight(shop, [
    { step: 'implement', shell: 'sed -i s/sum/max/ shop.py' },
    { step: 'rework', expect_prompt: '2 != 3', shell: 'sed -i "s/max(prices)/sum(prices, 0)/" shop.py' },
  ]);
  expect(shop.git('show', 'plan-1-1:shop.py')).toContain('sum(prices, 0)');

  shop.write({
    'koryluspilot.toml': shop.read('koryluspilot.toml').replace('[sandbox]', '$&\npackages = ["no-such-package"]'),
  });
  expectClearError(await shop.pilot('doctor'), 'Unable to locate package no-such-package');
});

test('a copy of pilot itself, which installs its dependencies through the broker', async () => {
  const user = newUser('docker', INSTALLING);
  copyOfPilot(join(user.dir, '私の shop'));
  const shop = existingRepository({}, user);
  await exits(0, shop.pilot('init', '--image', testImage));
  expect(shop.config().sandbox.setup).toEqual(['npm ci']);

  // The whole suite would run pilot inside pilot for many minutes, and fetch both agent CLIs again.
  const someTests =
    'echo export default {} > /tmp/plain.mjs && node_modules/.bin/vitest run -c /tmp/plain.mjs --testTimeout 180000 -r . test/plan test/config';
  shop.write({ 'koryluspilot.toml': shop.read('koryluspilot.toml').replace('npm test', someTests) });
  const doctor = await firstNight(shop, [
    { step: 'implement', shell: 'node_modules/.bin/tsc --version > docs/compiler.txt' },
  ]);

  expect(doctor).toContain('`npm run lint` passed');
  expect(shop.git('show', 'plan-1-1:docs/compiler.txt')).toMatch(/^Version \d/);
});
