import { posix } from 'node:path';
import { programOf } from '../../sandbox/packages.js';
import { type Abilities, hasSkills, homeFiles } from '../abilities/abilities.js';
import { asMarkdown } from '../abilities/library.js';
import { serverTable } from '../abilities/mcp.js';
import { type AgentAdapter, flag, type Launch, type LaunchRequest } from '../adapter.js';
import { messagesWire } from '../scripted/messages-wire.js';
import { withTemporaryFiles } from '../stdin-files.js';
import { tagged } from '../system-prompt.js';
import { claudeDiagnostics } from './diagnostics.js';
import { claudeReader, PARTIAL_MESSAGE } from './events.js';
import { CLAUDE_USAGE_REQUESTS, readClaudeUsage } from './usage.js';

const TOOLS = ['Bash', 'Read', 'Edit', 'Write', 'Glob', 'Grep'];
const SYSTEM_PROMPT_FILE = 'system-prompt.txt';
const SERVERS_FILE = 'servers.json';
const OWN_SUBAGENTS = {
  folder: '.claude',
  keys: ['tools', 'disallowedTools', 'model', 'effort', 'skills', 'maxTurns'],
};
/** A skill can bring hooks of its own. The preflight asks the vendor about each host, which a key's role cannot reach. */
const SETTINGS = { disableAllHooks: true, skipWebFetchPreflight: true };
const COMMAND_TIME_LIMIT = 600_000;

const QUIET_ENV = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' };

const UNATTENDED_ENV = {
  ...QUIET_ENV,
  CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: '1',
  // Prompts quote diffs, where "@name" asks for no file.
  CLAUDE_CODE_DISABLE_FILE_MENTIONS: '1',
  // A background task could start another turn after the result.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // The engine retries too, and its waits survive a kill.
  CLAUDE_CODE_MAX_RETRIES: '5',
};

/**
 * Told to wait over a minute, Claude Code gives up and does not say for how long. With this it announces the wait,
 * which is the only way to learn it where the broker sees no headers.
 */
const TELLS_ITS_WAITS = { CLAUDE_CODE_RETRY_WATCHDOG: '1' };

/** Each of these would take a call past the base URL, or outrank the placeholder. */
const OTHER_ROUTES = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_UNIX_SOCKET',
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_FOUNDRY',
  'CLAUDE_CODE_USE_VERTEX',
];

const STREAMING = ['-p', '--output-format', 'stream-json', '--verbose'];
const STREAMED_INPUT = ['--input-format', 'stream-json'];
/** Unlike --safe-mode, these also keep the repository's settings from changing the base URL. */
const NO_REPOSITORY_SETTINGS = ['--setting-sources', 'user', '--strict-mcp-config'];
const NO_SKILLS = '--disable-slash-commands';

export const claude: AgentAdapter = {
  vendorHosts: ['api.anthropic.com', 'platform.claude.com'],
  api: {
    baseUrl: 'https://api.anthropic.com',
    paths: ['/v1/messages', '/v1/messages/count_tokens'],
    keyHeader: 'x-api-key',
  },
  wire: messagesWire,
  home: { variable: 'CLAUDE_CONFIG_DIR', credentialFile: '.credentials.json', conversationsFolder: 'projects' },
  signIn: { args: ['auth', 'login'], status: ['auth', 'status'], env: QUIET_ENV },
  launch,
  // It gives up on a plain prompt that is three seconds late.
  earlyStart: {
    flags: STREAMED_INPUT,
    asInput: (content) => `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`,
  },
  reader: claudeReader,
  diagnostics: claudeDiagnostics,
  unlogged: { stdout: PARTIAL_MESSAGE, stderr: /^\S+Z \[(VERBOSE|DEBUG|INFO|WARN)\]/ },
  causeOfEarlyExit: () => 'other',
  usageQuery: {
    launch: {
      argv: [...STREAMING, ...STREAMED_INPUT, ...NO_REPOSITORY_SETTINGS, NO_SKILLS],
      env: QUIET_ENV,
    },
    requests: CLAUDE_USAGE_REQUESTS,
    read: readClaudeUsage,
  },
};

function launch(request: LaunchRequest): Launch {
  const { role, access, abilities, behindRunner, stepLimit } = request;
  // Past the step's limit, so that the step's own time-out is the one that gets reported.
  const longestCommand = Math.round(stepLimit) + COMMAND_TIME_LIMIT;
  const argv = [
    programOf(role),
    ...STREAMING,
    // Without these events, one long tool call looks like silence.
    '--include-partial-messages',
    '--debug-to-stderr',
    ...(behindRunner ? runnerFlags(request) : ['--dangerously-skip-permissions']),
    ...NO_REPOSITORY_SETTINGS,
    // Only those in the home of the runner's owner load, since the repository is no source of settings.
    ...((behindRunner ? request.callsSkill : hasSkills(abilities)) ? [] : [NO_SKILLS]),
    ...['--tools', toolsFor(abilities).join(',')],
    ...flag('--model', role.model),
    ...flag('--effort', request.effort),
    ...flag('--resume', request.conversation),
    // Otherwise it sends the system prompt that the conversation began with.
    ...(request.conversation === null ? [] : ['--system-prompt-snapshot', 'off']),
    ...flag('--max-budget-usd', request.budgetUsd === null ? null : Math.max(request.budgetUsd, 1e-6).toFixed(6)),
    // Its validator rejects a schema that names draft 2020-12.
    ...['--json-schema', JSON.stringify({ ...request.resultSchema, $schema: undefined })],
  ];
  const env = {
    ...UNATTENDED_ENV,
    // Without it, root may not skip permissions.
    ...(behindRunner ? {} : { IS_SANDBOX: '1' }),
    BASH_DEFAULT_TIMEOUT_MS: String(access.kind === 'scripted' ? longestCommand : COMMAND_TIME_LIMIT),
    BASH_MAX_TIMEOUT_MS: String(longestCommand),
    ...(role.contextWindow === null ? {} : { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(role.contextWindow) }),
    ...accessEnv(request),
  };
  return { ...(behindRunner ? withRunnerFiles(argv, request) : withHome(argv, request)), env };
}

function toolsFor(abilities: Abilities): string[] {
  return [
    ...TOOLS,
    ...(hasSkills(abilities) ? ['Skill'] : []),
    ...(abilities.subagents.length > 0 ? ['Agent'] : []),
    ...(abilities.web ? ['WebSearch', 'WebFetch'] : []),
  ];
}

function withHome(argv: string[], { systemPrompt, abilities, paths }: LaunchRequest): Omit<Launch, 'env'> {
  const naming = (name: string, file: string, isNeeded: boolean): string[] =>
    flag(name, isNeeded ? posix.join(paths.agentHome, file) : null);
  const files = {
    ...homeFiles(abilities, '.md', (each) => asMarkdown(each, OWN_SUBAGENTS)),
    ...(systemPrompt === '' ? {} : { [SYSTEM_PROMPT_FILE]: tagged(systemPrompt) }),
    ...(abilities.mcp.length === 0 ? {} : { [SERVERS_FILE]: serverTable(abilities.mcp, { alwaysLoad: true }) }),
  };
  return {
    argv: [
      ...argv,
      ...naming('--mcp-config', SERVERS_FILE, SERVERS_FILE in files),
      ...naming('--append-system-prompt-file', SYSTEM_PROMPT_FILE, SYSTEM_PROMPT_FILE in files),
      ...['--settings', JSON.stringify(SETTINGS)],
    ],
    home: { files },
  };
}

function withRunnerFiles(argv: string[], { systemPrompt, prompt }: LaunchRequest): Omit<Launch, 'env'> {
  if (systemPrompt === '') return { argv };
  const files = { [SYSTEM_PROMPT_FILE]: tagged(systemPrompt) };
  return withTemporaryFiles({ argv: [...argv, '--append-system-prompt-file', SYSTEM_PROMPT_FILE], prompt, files });
}

function runnerFlags(request: LaunchRequest): string[] {
  const { access } = request;
  // Auto mode has the vendor's server judge each command. A script has none, and its commands are the person's.
  const permissions = access.kind === 'scripted' ? ['dontAsk', '--allowedTools', 'Bash'] : ['auto'];
  // The owner's settings outrank the environment, and only --settings outranks them.
  const settings = 'gateway' in access ? JSON.stringify({ env: accessEnv(request) }) : null;
  return ['--permission-mode', ...permissions, ...flag('--settings', settings)];
}

function accessEnv({ access, role }: LaunchRequest): Record<string, string> {
  switch (access.kind) {
    case 'own':
      return TELLS_ITS_WAITS;
    case 'token':
      return { ...TELLS_ITS_WAITS, CLAUDE_CODE_OAUTH_TOKEN: access.token };
    case 'api-key':
      return { ANTHROPIC_BASE_URL: access.gateway, ANTHROPIC_API_KEY: access.placeholder };
    case 'bedrock':
      return {
        CLAUDE_CODE_USE_BEDROCK: '1',
        CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
        AWS_EC2_METADATA_DISABLED: 'true',
        AWS_REGION: role.region ?? '',
        ANTHROPIC_BEDROCK_BASE_URL: access.gateway,
        ANTHROPIC_AUTH_TOKEN: access.placeholder,
      };
    case 'vertex':
      return {
        CLAUDE_CODE_USE_VERTEX: '1',
        CLAUDE_CODE_SKIP_VERTEX_AUTH: '1',
        METADATA_SERVER_DETECTION: 'none',
        CLOUD_ML_REGION: role.region ?? '',
        ANTHROPIC_VERTEX_PROJECT_ID: role.cloudProject ?? '',
        ANTHROPIC_VERTEX_BASE_URL: access.gateway,
        ANTHROPIC_AUTH_TOKEN: access.placeholder,
      };
    case 'scripted':
      return {
        ...Object.fromEntries(OTHER_ROUTES.map((name) => [name, ''])),
        ANTHROPIC_BASE_URL: access.gateway,
        NO_PROXY: 'localhost,127.0.0.1,::1',
        // Quota events flow only with a credential of the subscription kind.
        CLAUDE_CODE_OAUTH_TOKEN: access.placeholder,
        // A scripted fault comes back on every try.
        CLAUDE_CODE_MAX_RETRIES: '0',
        CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
      };
  }
}
