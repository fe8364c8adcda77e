import { execaSync } from 'execa';
import { it } from 'vitest';
import { clicksThroughAnApplication, passesAHardNight } from '../cli/any-agent.js';
import { NETWORK_ENV } from '../support/test-machine.js';

// These install from the machine's package mirrors.

it('runs an agent that pilot does not know, from config alone', () => {
  const registry = execaSync('npm', ['config', 'get', 'registry']).stdout;
  const role = { tool: 'acp', command: ['qwen', '--acp'], auth: 'api-key' };
  const setup = [
    `npm install --global --prefix ~/.local --ignore-scripts --omit=optional --registry ${registry} @qwen-code/qwen-code@0.15.10`,
    `mkdir -p ~/.qwen && echo '{"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}' > ~/.qwen/settings.json`,
  ];
  const sandbox = { setup, setup_hosts: [new URL(registry).host] };
  return passesAHardNight({ roles: { implementer: role, reviewer: role }, sandbox }, NETWORK_ENV);
});

it('installs Chromium in the image for a role with a browser', () => clicksThroughAnApplication('docker', NETWORK_ENV));
