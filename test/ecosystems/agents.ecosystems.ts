import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { pinnedVersion } from '../../src/sandbox/agent-clis.js';
import { clicksThroughAnApplication, passesAHardNight } from '../cli/any-agent.js';
import { exits, project } from '../support/project.js';
import { NETWORK_ENV } from '../support/test-machine.js';

// These install from the machine's package mirrors.

const registry = execaSync('npm', ['config', 'get', 'registry']).stdout;

it('runs an agent that pilot does not know, from config alone', () => {
  const role = { tool: 'acp', command: ['qwen', '--acp'], auth: 'api-key' };
  const setup = [
    `npm install --global --prefix ~/.local --ignore-scripts --omit=optional --registry ${registry} @qwen-code/qwen-code@0.15.10`,
    `mkdir -p ~/.qwen && echo '{"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}' > ~/.qwen/settings.json`,
  ];
  const sandbox = { setup, setup_hosts: [new URL(registry).host] };
  return passesAHardNight({ roles: { implementer: role, reviewer: role }, sandbox }, NETWORK_ENV);
});

it('installs Chromium in the image for a role with a browser', () => clicksThroughAnApplication('docker', NETWORK_ENV));

it('runs two versions of one CLI side by side', async () => {
  const roles = { implementer: { tool: 'claude', version: '2.1.350' }, reviewer: { tool: 'claude' } };
  const shop = project({
    runtime: 'docker',
    config: { roles },
    env: { ...NETWORK_ENV, npm_config_registry: registry },
  });
  await exits(0, shop.run());
  const versions = shop
    .events('attempt_started')
    .map(({ log }) => /"claude_code_version":"([^"]+)/.exec(shop.read(log))?.[1]);
  expect(versions).toEqual(['2.1.350', pinnedVersion('claude')]);
});
