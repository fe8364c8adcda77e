import { posix } from 'node:path';
import { programOf } from '../../sandbox/packages.js';
import { hasSkills, homeFiles } from '../abilities/abilities.js';
import { asMarkdown } from '../abilities/library.js';
import type { LaunchRequest } from '../adapter.js';
import { type AcpLaunch, acpAdapter, NO_COMMAND_LIMIT } from './adapter.js';

const INSTRUCTIONS_FILE = 'instructions.md';
const CREDENTIAL_FILE = 'opencode-auth.json';
const OWN_SUBAGENTS = { folder: '.opencode', keys: ['permission', 'tools', 'temperature'] };

const QUIET_ENV = Object.fromEntries(
  ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'SHARE', 'PROJECT_CONFIG', 'EXTERNAL_SKILLS', 'CLAUDE_CODE'].map(
    (what) => [`OPENCODE_DISABLE_${what}`, '1'],
  ),
);

/**
 * Only XDG_DATA_HOME would move its sign-in, and the project's commands would obey that too. It installs its plugin
 * library in each folder of settings that lacks one.
 */
const SET_UP = `
mkdir -p "$HOME/.local/share/opencode" "$HOME/.config"
ln -sf "$home/${CREDENTIAL_FILE}" "$HOME/.local/share/opencode/auth.json"
rm -rf "$HOME/.config/opencode"
ln -s "$home" "$HOME/.config/opencode"
mkdir "$home/node_modules"
echo '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}' > "$home/package-lock.json"`;

export const opencode = acpAdapter({
  vendorHosts: ['opencode.ai'],
  home: {
    variable: 'PILOT_AGENT_HOME',
    credentialFile: CREDENTIAL_FILE,
    signedInSign: '"type"',
    conversationsFolder: 'sessions',
  },
  signIn: {
    args: ['auth', 'login'],
    env: QUIET_ENV,
    home: { files: {}, script: SET_UP },
    precondition: "For any provider but OpenCode's own, put that provider's hosts in sandbox.allow_hosts",
  },
  launch(request, instructions): AcpLaunch {
    const { role, abilities, paths, behindRunner } = request;
    const env = {
      ...QUIET_ENV,
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...modelOf(request), ...(behindRunner ? {} : settingsOf(request)) }),
      OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(NO_COMMAND_LIMIT),
      ...(behindRunner ? {} : { OPENCODE_DB: posix.join(paths.agentHome, 'sessions/opencode.db') }),
      ...(abilities.web ? { OPENCODE_ENABLE_EXA: '1' } : {}),
    };
    const files = homeFiles(abilities, '.md', (each) => asMarkdown(each, OWN_SUBAGENTS, { mode: 'subagent' }));
    const home = { files: { ...files, [INSTRUCTIONS_FILE]: instructions }, script: SET_UP };
    return { argv: [programOf(role), 'acp', '--pure'], env, home };
  },
});

function settingsOf({ abilities, paths }: LaunchRequest): object {
  const rule = (isOn: boolean): string => (isOn ? 'allow' : 'deny');
  return {
    instructions: [posix.join(paths.agentHome, INSTRUCTIONS_FILE)],
    snapshot: false,
    formatter: false,
    lsp: false,
    permission: {
      '*': 'allow',
      question: 'deny',
      skill: rule(hasSkills(abilities)),
      task: rule(abilities.subagents.length > 0),
      webfetch: rule(abilities.web),
      websearch: rule(abilities.web),
    },
  };
}

function modelOf({ role, access }: LaunchRequest): object {
  const untitled = { agent: { title: { disable: true } } };
  if (!('gateway' in access)) return { ...untitled, ...(role.model === null ? {} : { model: role.model }) };
  const model = role.model ?? 'default';
  const context = role.contextWindow;
  const pilot = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: access.gateway, apiKey: access.placeholder },
    models: { [model]: context === null ? {} : { limit: { context, output: Math.floor(context / 8) } } },
  };
  return { ...untitled, provider: { pilot }, enabled_providers: ['pilot'], model: `pilot/${model}` };
}
