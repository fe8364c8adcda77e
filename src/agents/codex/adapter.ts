import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { stringify } from 'smol-toml';
import { programOf } from '../../sandbox/packages.js';
import { type Abilities, hasSkills, homeFiles } from '../abilities/abilities.js';
import { keptSettings, type Subagent } from '../abilities/library.js';
import type { McpServer } from '../abilities/mcp.js';
import { type AgentAdapter, flag, type Launch, type LaunchRequest, type ModelAccess } from '../adapter.js';
import { responsesWire } from '../scripted/responses-wire.js';
import { withTemporaryFiles } from '../stdin-files.js';
import { tagged } from '../system-prompt.js';
import { codexDiagnostics, LOG_FILTER } from './diagnostics.js';
import { codexReader } from './events.js';
import { causeOfEarlyExit } from './failures.js';
import { restate } from './restate.js';
import { readTranscript } from './transcript.js';
import { CODEX_USAGE_REQUESTS, readCodexUsage } from './usage.js';

interface Settings {
  [key: string]: string | string[] | number | boolean | Settings;
}

const PLACEHOLDER_VARIABLE = 'PILOT_PLACEHOLDER';
const SCHEMA_FILE = 'result-schema.json';
const PROFILE_FILE = 'profile.toml';

const OWN_SUBAGENTS = { folder: '.codex', keys: ['model', 'model_reasoning_effort'] };
/** Codex hides its environment from a server, but for a few variables and these. */
const SERVER_VARIABLES = [
  'PILOT_NODE',
  'HTTPS_PROXY',
  'HTTP_PROXY',
  'NO_PROXY',
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
];

const NO_REPOSITORY_INSTRUCTIONS: Settings = { project_doc_max_bytes: 0, skills: { include_instructions: false } };

const NO_EXTRA_TRAFFIC: Settings = {
  check_for_update_on_startup: false,
  web_search: 'disabled',
  analytics: { enabled: false },
  feedback: { enabled: false },
  features: {
    apps: false,
    goals: false,
    hooks: false,
    image_generation: false,
    memories: false,
    plugins: false,
    // It would write the environment to a file in the CLI's home.
    shell_snapshot: false,
    unbounded_connection_retries: false,
  },
};

/** An unlisted skill still loads when the prompt holds "$name", and only its own path turns that off. */
const DISABLE_SKILLS = String.raw`
find -L "$PWD/.agents/skills" "$PWD/.codex/skills" "$HOME/.agents/skills" -name SKILL.md 2>/dev/null |
  sed 's/[\\"]/\\&/g' |
  while IFS= read -r path; do
    printf '\n[[skills.config]]\npath = "%s"\nenabled = false\n' "$path"
  done >> "$home/config.toml"`;

/** Codex reads long settings only from its home. So the owner's gets a link to a profile, for the length of the call. */
function linkProfile(name: string): string {
  return `
link=\${CODEX_HOME:-$HOME/.codex}/${name}.config.toml
mkdir -p "\${link%/*}" && ln -s "$dir/${PROFILE_FILE}" "$link" || exit`;
}

export const codex: AgentAdapter = {
  vendorHosts: ['chatgpt.com', 'auth.openai.com', 'api.openai.com'],
  api: { baseUrl: 'https://api.openai.com/v1', paths: ['/responses'], keyHeader: 'authorization' },
  wire: responsesWire,
  home: { variable: 'CODEX_HOME', credentialFile: 'auth.json', conversationsFolder: 'sessions' },
  signIn: {
    args: ['login', '--device-auth'],
    status: ['login', 'status'],
    env: {},
    precondition: `Turn on "Enable device code authorization for Codex" in ChatGPT's Security settings, or have your workspace's admin allow it`,
  },
  launch: (request) => (request.behindRunner ? launchBehindRunner(request) : launch(request)),
  // It makes its databases, and ends with its input.
  settleIn: ['app-server'],
  vendorsWebPaths: ['/alpha/search'],
  reader: codexReader,
  diagnostics: codexDiagnostics,
  unlogged: { stderr: /^\S+Z +(TRACE|DEBUG|INFO) / },
  causeOfEarlyExit,
  usageQuery: {
    launch: { argv: ['app-server'], env: {}, home: { files: { 'config.toml': stringify(NO_EXTRA_TRAFFIC) } } },
    requests: CODEX_USAGE_REQUESTS,
    read: readCodexUsage,
  },
  restate,
  readTranscript,
};

function launch(request: LaunchRequest): Launch {
  const { paths, access, abilities } = request;
  const settings: Settings = {
    ...sharedSettings(request),
    ...instructions(request),
    ...NO_EXTRA_TRAFFIC,
    // A login shell would replace the image's PATH.
    allow_login_shell: false,
    // That filter is for Codex's own log, and a Rust project's commands would obey it too.
    shell_environment_policy: { exclude: ['RUST_LOG'] },
    ...settingsFor(abilities),
    projects: { [paths.clone]: { trust_level: 'untrusted' } },
  };
  const flags = ['--dangerously-bypass-approvals-and-sandbox', '--strict-config', '--ignore-rules'];
  return {
    argv: execArgv(request, [...flags, '--skip-git-repo-check'], posix.join(paths.agentHome, SCHEMA_FILE)),
    env: envFor(access),
    home: {
      files: {
        ...homeFiles(abilities, '.toml', asRole),
        'config.toml': stringify(settings),
        [SCHEMA_FILE]: JSON.stringify(request.resultSchema),
      },
      script: DISABLE_SKILLS,
    },
  };
}

function settingsFor(abilities: Abilities): Settings {
  return {
    skills: { include_instructions: hasSkills(abilities), bundled: { enabled: false } },
    agents: { enabled: abilities.subagents.length > 0 },
    web_search: abilities.web ? 'live' : 'disabled',
    mcp_servers: Object.fromEntries(abilities.mcp.map((server) => [server.name, serverSettings(server)])),
  };
}

/** Unless a server is required, the first call to the model does not wait for it. */
function serverSettings(server: McpServer): Settings {
  const waiting = { required: true, startup_timeout_sec: 120 };
  if ('url' in server) return { url: server.url, http_headers: server.headers, ...waiting };
  return { command: server.command, args: server.args, env: server.env, env_vars: SERVER_VARIABLES, ...waiting };
}

function asRole(subagent: Subagent): string {
  const { name, description, prompt } = subagent;
  return stringify({ name, description, developer_instructions: prompt, ...keptSettings(subagent, OWN_SUBAGENTS) });
}

function launchBehindRunner(request: LaunchRequest): Launch {
  const { role, access, resultSchema, prompt, systemPrompt } = request;
  const settings: Settings = {
    ...sharedSettings(request),
    ...(role.sandbox === null ? {} : { sandbox_mode: role.sandbox }),
    approval_policy: 'never',
    ...(access.kind === 'scripted' ? NO_EXTRA_TRAFFIC : {}),
  };
  const profile = systemPrompt === '' ? null : `pilot-${randomUUID()}`;
  // `resume` has no such flag of its own.
  const argv = execArgv(request, overrides(settings), SCHEMA_FILE).toSpliced(2, 0, ...flag('--profile', profile));
  const files = { [SCHEMA_FILE]: JSON.stringify(resultSchema), [PROFILE_FILE]: stringify(instructions(request)) };
  const setup = profile === null ? '' : linkProfile(profile);
  return { ...withTemporaryFiles({ argv, prompt, files }, setup), env: envFor(access) };
}

/** Codex puts these back after each compaction. */
function instructions({ systemPrompt }: LaunchRequest): Settings {
  return systemPrompt === '' ? {} : { developer_instructions: tagged(systemPrompt) };
}

function execArgv({ role, conversation }: LaunchRequest, flags: string[], schemaFile: string): string[] {
  const options = ['--json', ...flag('-m', role.model), ...flags, '--output-schema', schemaFile];
  return [programOf(role), 'exec', ...(conversation === null ? options : ['resume', ...options, conversation]), '-'];
}

function sharedSettings({ effort, access, role }: LaunchRequest): Settings {
  const settings = {
    ...(effort === null ? {} : { model_reasoning_effort: effort }),
    ...(role.contextWindow === null ? {} : { model_context_window: role.contextWindow }),
    ...NO_REPOSITORY_INSTRUCTIONS,
    // Nobody is there to answer.
    tools: { experimental_request_user_input: { enabled: false } },
  };
  if (!('gateway' in access)) return settings;
  // A scripted fault comes back on every try.
  const retries = access.kind === 'scripted' ? 0 : 2;
  const pilot = {
    name: 'pilot',
    base_url: access.gateway,
    wire_api: 'responses',
    env_key: PLACEHOLDER_VARIABLE,
    request_max_retries: retries,
    stream_max_retries: retries,
    ...(role.web ? { supports_standalone_web_search: true } : {}),
  };
  return { ...settings, model_provider: 'pilot', model_providers: { pilot } };
}

function envFor(access: ModelAccess): Record<string, string> {
  return { RUST_LOG: LOG_FILTER, ...('gateway' in access ? { [PLACEHOLDER_VARIABLE]: access.placeholder } : {}) };
}

function overrides(settings: Settings, prefix = ''): string[] {
  return Object.entries(settings).flatMap(([key, value]) =>
    typeof value === 'object' && !Array.isArray(value)
      ? overrides(value, `${prefix}${key}.`)
      : ['-c', `${prefix}${key}=${JSON.stringify(value)}`],
  );
}
