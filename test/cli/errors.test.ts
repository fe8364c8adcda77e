import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { exits, newUser, ONE_TASK, planOf, project } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';
import { itInSoak } from '../support/soak.js';

function expectClearError({ exitCode, stderr }: { exitCode?: number; stderr: string }, ...phrases: string[]) {
  expect(exitCode, stderr).toBe(1);
  for (const phrase of phrases) expect(stderr).toContain(phrase);
  expect(stderr).not.toMatch(/^\s+at /m);
}

it('shows the errors that it passes over only with PILOT_DEBUG=1', async () => {
  const check = (env = {}) => {
    const user = newUser('host', env);
    writeFiles(user.dir, { 'plan.md': ONE_TASK });
    return user.start(['check', 'plan.md'], user.dir);
  };
  expect(await check({ PILOT_DEBUG: '1' })).toMatchObject({
    exitCode: 0,
    stderr: expect.stringMatching(/^debug: .*git/),
  });
  expect(await check()).toMatchObject({ exitCode: 0, stderr: '' });
});

it('reports the problems of the plan and the config together, and records nothing', async () => {
  const shop = project({ plan: planOf('**1-1**: One', '**1-1**: The same id'), config: { max_review: 2 } });
  expectClearError(await shop.run(), 'plan.md:6', 'max_review', 'max_reviews');
  expect(shop.has('tmp')).toBe(false);
});

it('refuses a plan with no tasks, and one that is not there', async () => {
  const shop = project({ plan: '# Just a title\n' });
  expectClearError(await shop.run(), 'no tasks');
  expectClearError(await shop.pilot('run', 'nope.md'), 'nope.md: There is no such plan.');
  expectClearError(await shop.pilot('status'), 'No plan has been run');
});

itInSoak('refuses a plan in another encoding, and does not tick one that becomes so during a run', async () => {
  const shell = `printf '## Tasks\\n- [ ] **1-1**: Caf\\351\\n' > "$(cat path)"`;
  const shop = project({ trackPlan: false, turns: [{ step: 'implement', shell: `${shell}; echo note > note` }] });
  const [path, latin1] = [join(shop.root, 'plan.md'), Buffer.from('## Tasks\n- [ ] **1-1**: Café\n', 'latin1')];
  writeFileSync(join(shop.root, 'path'), path);
  shop.git('add', 'path');
  shop.git('commit', '--quiet', '-m', 'Name the plan');

  writeFileSync(path, latin1);
  expectClearError(await shop.run(), 'plan.md is not UTF-8 text.', 'Save it as UTF-8.');
  writeFileSync(path, ONE_TASK);
  expect(await exits(0, shop.run())).toContain('is gone or has changed, so 1-1 is not ticked');
  expect(readFileSync(path)).toEqual(latin1);
});

it('says so outside a repository, and before the first commit', async () => {
  const user = newUser();
  expectClearError(await user.start(['run', 'plan.md'], user.dir), 'git init');

  const shop = project();
  rmSync(join(shop.root, '.git'), { recursive: true });
  shop.git('init', '--quiet');
  expectClearError(await shop.run(), 'Commit your project');
});

it('never falls back to the host when no engine answers', async () => {
  const shop = project();
  shop.write({ 'koryluspilot.toml': '[roles.implementer]\ntool = "claude"\n[roles.reviewer]\ntool = "codex"\n' });
  expectClearError(await shop.run(), 'No container engine answers');
});

it('names the missing key before any work starts', async () => {
  const roles = {
    implementer: { tool: 'claude' },
    reviewer: { tool: 'codex', auth: 'api-key', api_key_env: 'SHOP_KEY' },
  };
  const shop = project({ config: { roles } });
  expectClearError(await shop.pilot('run', 'plan.md'), 'SHOP_KEY is not set');
  expectClearError(await shop.pilot('login', 'reviewer'), 'auth = "api-key"');
  expectClearError(await shop.pilot('login', 'nobody'), 'implementer, ');
});

it('leaves a branch of the same name alone', async () => {
  const shop = project();
  shop.git('branch', 'plan-1-1');
  expectClearError(await shop.run(), 'plan-1-1', '-restart');
});

it('exits 0 for help and 1 for a flag that it does not know', async () => {
  const user = newUser();
  expect(await user.start(['-help'], user.dir)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('status'),
  });
  expectClearError(await user.start(['run', '-aprove'], user.dir), '--approve');
});
