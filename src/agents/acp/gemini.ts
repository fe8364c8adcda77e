import { stringify } from 'smol-toml';
import { programOf } from '../../sandbox/packages.js';
import { fenced } from '../../support/text.js';
import { type Abilities, hasSkills, homeFiles, NO_ABILITIES } from '../abilities/abilities.js';
import { asMarkdown, type Subagent } from '../abilities/library.js';
import { flag, type HomeSetup } from '../adapter.js';
import { geminiWire } from '../scripted/gemini-wire.js';
import type { Files } from '../stdin-files.js';
import { type AcpLaunch, acpAdapter, NO_COMMAND_LIMIT } from './adapter.js';

const INSTRUCTIONS_FILE = 'GEMINI.md';
const OWN_SUBAGENTS = { folder: '.gemini', keys: ['tools', 'model', 'temperature', 'max_turns', 'timeout_mins'] };
const QUIET_ENV = { GEMINI_CLI_NO_RELAUNCH: '1', NO_BROWSER: '1' };

export const gemini = acpAdapter({
  vendorHosts: ['cloudcode-pa.googleapis.com', 'generativelanguage.googleapis.com'],
  accountHosts: ['oauth2.googleapis.com', 'www.googleapis.com'],
  api: {
    baseUrl: 'https://generativelanguage.googleapis.com',
    paths: ['streamGenerateContent', 'generateContent', 'countTokens'].map((call) => `/v1beta/models/*:${call}`),
    keyHeader: 'x-goog-api-key',
  },
  wire: geminiWire,
  home: { variable: 'GEMINI_CLI_HOME', credentialFile: 'oauth_creds.json', conversationsFolder: 'tmp' },
  signIn: {
    args: ['--skip-trust'],
    env: QUIET_ENV,
    home: homeWith('oauth-personal', NO_ABILITIES),
    precondition: 'Open the link that it prints, paste the code, and then type /quit',
  },
  launch({ role, access, abilities }, instructions): AcpLaunch {
    const isOwn = !('gateway' in access);
    const env: AcpLaunch['env'] = isOwn
      ? {}
      : { GOOGLE_GEMINI_BASE_URL: access.gateway, GEMINI_API_KEY: access.placeholder };
    const files = {
      ...homeFiles(abilities, '.md', (each) => asMarkdown(each, OWN_SUBAGENTS)),
      'policies/subagents.toml': stringify({ rule: abilities.subagents.flatMap(rulesFor) }),
      // Outside a code block, it takes "@word" for a file to import.
      [INSTRUCTIONS_FILE]: `Follow these instructions.\n\n${fenced(instructions)}\n`,
    };
    // Left to choose, it asks a second model which one to use.
    const model = role.model ?? (access.kind === 'scripted' ? 'pro' : null);
    return {
      // It runs no MCP server in a folder that it does not trust.
      argv: [programOf(role), '--acp', '--skip-trust', ...flag('--model', model)],
      env: { ...QUIET_ENV, ...env },
      home: homeWith(isOwn ? 'oauth-personal' : 'gemini-api-key', abilities, files),
    };
  },
});

/** It cannot ask leave for a subagent or its tools over the protocol, and so would refuse them. */
function rulesFor({ name }: Subagent): object[] {
  const allowed = { decision: 'allow', priority: 100 };
  return [
    { toolName: name, ...allowed },
    { toolName: '*', subagent: name, ...allowed },
  ];
}

function homeWith(selectedType: string, abilities: Abilities, files: Files = {}): HomeSetup {
  const settings = {
    security: { auth: { selectedType } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 3 },
    advanced: { ignoreLocalEnv: true },
    hooksConfig: { enabled: false },
    skills: { enabled: hasSkills(abilities) },
    experimental: { enableAgents: abilities.subagents.length > 0 },
    tools: {
      exclude: ['ask_user', 'enter_plan_mode', ...(abilities.web ? [] : ['google_web_search', 'web_fetch'])],
      shell: { inactivityTimeout: NO_COMMAND_LIMIT / 1000 },
      useRipgrep: false,
    },
  };
  // It keeps all in `.gemini`, below the home that it is given.
  return { files: { ...files, 'settings.json': JSON.stringify(settings) }, script: 'ln -s . "$home/.gemini"' };
}
