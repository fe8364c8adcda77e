import { expect, it } from 'vitest';
import { expectClearError, verdicts } from '../support/newcomer.js';
import { project } from '../support/project.js';
import { describeWithEngine, testImage } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

it('goes on past each failure, and gives its cure', async () => {
  const roles = { implementer: { tool: 'claude' }, reviewer: { tool: 'codex', auth: 'api-key' } };
  const shop = project({ config: { roles, gate: { commands: ['true', 'no-such-linter'] } } });
  shop.write({ 'README.md': 'Edited' });
  const result = await shop.pilot('doctor');
  expectClearError(
    result,
    'uncommitted changes to 1 file',
    'sandbox.packages',
    'pilot login implementer',
    '3 problems',
  );
  expect(result.stdout).toMatch(/FAILED +sign-in reviewer .+OPENAI_API_KEY is not set/);
  expect(result.stdout).toMatch(/ok +agent implementer +claude ran a command.+ok +agent reviewer +codex ran/s);
  expect(shop.branches()).toEqual(['main']);
});

it('says what to do with no engine', async () => {
  const shop = project({ config: { sandbox: { runtime: 'docker' } } });
  const result = await shop.pilot('doctor', '--json');
  expectClearError(result, 'Start Docker');
  expect(verdicts(result).slice(0, 3)).toEqual(['ok git', 'failed engine', 'skipped gate']);
});

it('answers in JSON when the config has a mistake', async () => {
  const result = await project({ config: { sandbox: { services: { name: 'db' } } } }).pilot('doctor', '--json');
  expectClearError(result, '[[sandbox.services]]');
  expect(verdicts(result)).toEqual(['failed config']);
});

describeWithEngine('with an engine', () => {
  itInSoak('counts a broken service once', async () => {
    const services = [{ name: 'db', image: testImage, port: 5432, command: ['sh', '-c', 'echo no password; exit 1'] }];
    const result = await project({ runtime: 'docker', config: { sandbox: { services } } }).pilot('doctor', '--json');
    expectClearError(result, 'no password');
    expect(
      verdicts(result)
        .filter((each) => !each.includes('sign-in'))
        .slice(3),
    ).toEqual(['failed sandbox', 'skipped gate', 'skipped agent implementer', 'skipped agent reviewer']);
  });

  it('says what to do with no image', async () => {
    // The engine rejects a name with capitals by itself, and so asks no registry.
    const shop = project({ runtime: 'docker', config: { sandbox: { image: 'no/Such' } } });
    expectClearError(await shop.pilot('doctor'), 'FAILED   image', 'docker pull no/Such');
  });
});
