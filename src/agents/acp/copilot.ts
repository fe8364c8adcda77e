import { programOf } from '../../sandbox/packages.js';
import { hasSkills, homeFiles } from '../abilities/abilities.js';
import { asMarkdown } from '../abilities/library.js';
import { serverTable } from '../abilities/mcp.js';
import { flag, type LaunchRequest } from '../adapter.js';
import { type AcpLaunch, acpAdapter } from './adapter.js';

const OWN_SUBAGENTS = { folder: '.github', keys: ['tools', 'model'] };
const QUIET_ENV = { COPILOT_AUTO_UPDATE: 'false' };

export const copilot = acpAdapter({
  vendorHosts: ['*.githubcopilot.com'],
  accountHosts: ['api.github.com'],
  home: {
    variable: 'COPILOT_HOME',
    credentialFile: 'config.json',
    signedInSign: 'copilot_\\?[tT]okens',
    conversationsFolder: 'session-state',
  },
  signIn: {
    args: ['login', '--device-code'],
    env: QUIET_ENV,
    hosts: ['github.com'],
    precondition: 'A sandbox has no keychain, so agree to keep the token in a file',
  },
  launch(request, instructions): AcpLaunch {
    const { role, abilities } = request;
    const excluded = [
      'ask_user',
      ...(hasSkills(abilities) ? [] : ['skill']),
      ...(abilities.subagents.length > 0 ? [] : ['task']),
      ...(abilities.web ? [] : ['web_fetch', ...('gateway' in request.access ? [] : ['web_search'])]),
    ];
    const quiet = ['--disable-client-telemetry', '--disable-builtin-mcps'];
    const files = {
      ...homeFiles(abilities, '.agent.md', (each) => asMarkdown(each, OWN_SUBAGENTS)),
      'copilot-instructions.md': instructions,
      'mcp-config.json': serverTable(abilities.mcp, { tools: ['*'] }),
      'settings.json': JSON.stringify({ disableAllHooks: true }),
    };
    return {
      argv: [programOf(role), '--acp', ...quiet, ...flag('--model', role.model), '--excluded-tools', ...excluded],
      env: { ...QUIET_ENV, ...accessEnv(request) },
      home: { files },
      hasServers: true,
    };
  },
});

function accessEnv({ access, role, abilities }: LaunchRequest): Record<string, string> {
  if (access.kind === 'own') return {};
  if (access.kind === 'token') return { COPILOT_GITHUB_TOKEN: access.token };
  return {
    COPILOT_PROVIDER_BASE_URL: access.gateway,
    COPILOT_PROVIDER_API_KEY: access.placeholder,
    COPILOT_MODEL: role.model ?? 'default',
    ...(role.contextWindow === null ? {} : { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: String(role.contextWindow) }),
    // Offline mode also turns off the fetch tool, which a role with `web` needs.
    ...(abilities.web ? {} : { COPILOT_OFFLINE: 'true' }),
  };
}
