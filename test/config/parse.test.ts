import { describe, expect, test } from 'vitest';
import { commandsFor } from '../../src/config/gate-commands.js';
import { parseConfig } from '../../src/config/parse.js';
import { globMatcher } from '../../src/config/patterns.js';
import { problemsOf } from './problems.js';

const ROLES = '[roles.implementer]\ntool = "claude"\n[roles.reviewer]\ntool = "codex"\n';
const load = (text) => parseConfig(text, 'koryluspilot.toml');
const withRoles = (text) => load(`${text}\n${ROLES}`);

describe('a valid config', () => {
  test('needs only two roles, and the rest has defaults', () => {
    expect(load(ROLES)).toMatchObject({
      project: null,
      baseBranch: null,
      maxReviews: 3,
      reviewers: ['reviewer'],
      documentsDir: 'docs/private',
      hub: { upstream: null, path: null },
      sandbox: { runtime: 'docker', image: 'node:24-bookworm', dockerfile: null, memoryBytes: 8 * 2 ** 30, pids: 4096 },
      roles: { designer: { name: 'designer', tool: 'claude', auth: 'login', runner: null } },
      gate: { commands: {}, maxReworks: 3, sizeFactor: null },
      limits: { step: 10_800_000, idle: 1_200_000, gate: 3_600_000, retryDelay: 30_000 },
      usage: { fiveHourCap: 90, weeklyCap: 80, fiveHourEstimate: 10, weeklyEstimate: 2, safetyFactor: 1.5 },
      report: { addr: '127.0.0.1:4190', setup: [] },
    });
  });

  test('may consist of runners in inline tables', () => {
    const config = load(`hub = { upstream = "git@example.com:a/b.git", path = "/hub.git" }
[roles]
designer = { tool = "codex", effort = "ultra", runner = ["./in", "d"] }
implementer = { tool = "claude", effort = "max", fix_effort = "low", runner = ["./in", "i"] }
second = { tool = "codex", sandbox = "read-only", runner = ["./in", "s"] }
[gate]
watch = [{ name = "docs", path = "/docs", project_path = "./docs/" }]`);
    expect(config.roles).toMatchObject({
      designer: { tool: 'codex', fixEffort: 'ultra', runner: ['./in', 'd'] },
      implementer: { effort: 'max', fixEffort: 'low' },
      second: { name: 'second', sandbox: 'read-only' },
    });
    expect(config.gate.watch).toEqual([
      { name: 'docs', path: '/docs', runner: null, exclude: [], projectPath: 'docs' },
    ]);
  });

  test('keeps an explicit zero', () => {
    const config = withRoles('gate.max_reworks = 0\nlimits.retry_delay = "0s"');
    expect([config.gate.maxReworks, config.limits.retryDelay]).toEqual([0, 0]);
  });

  test('reads hosts in lower case and memory in bytes', () => {
    const { sandbox } = withRoles('[sandbox]\nallow_hosts = ["A.example.com:8443", "*.example.com"]\nmemory = "512MB"');
    expect(sandbox).toMatchObject({ allowHosts: ['a.example.com:8443', '*.example.com'], memoryBytes: 2 ** 29 });
  });

  test('takes manifests and lockfiles at any depth as the inputs of setup', () => {
    const paths = ['package.json', 'api/uv.lock', 'a/b/go.sum', 'Gemfile.lock', 'src/index.ts'];
    expect(paths.filter(globMatcher(load(ROLES).sandbox.setupInputs))).toEqual(paths.slice(0, -1));
  });

  test.each([
    ['["all"]', 'Web', ['all']],
    ['["all"]', '', ['all']],
    ['{ Web = ["web"], "*" = ["rest"] }', 'Web', ['web']],
    ['{ Web = ["web"], "*" = ["rest"] }', 'constructor', ['rest']],
    ['{ "" = ["bare"], "*" = ["rest"] }', '', ['bare']],
    ['{ Docs = [], "*" = ["rest"] }', 'Docs', []],
    ['{ Web = ["web"] }', 'Go', []],
  ])('with commands = %s, the platform "%s" runs %j', (commands, platform, expected) => {
    expect(commandsFor(withRoles(`gate.commands = ${commands}`).gate, platform).map(({ run }) => run)).toEqual(
      expected,
    );
  });
});

describe('a faulty config', () => {
  test('has its problems within and between keys reported together, in the order of the file', () => {
    const problems = problemsOf(() => withRoles('reviewers = ["reveiwer"]\nmax_reviews = "2"\n[gate]\ncomands = []'));
    expect(problems.map(({ line, key, fix }) => [line, key, fix])).toEqual([
      [1, 'reviewers[0]', 'Did you mean "reviewer"?'],
      [2, 'max_reviews', 'Write a number.'],
      [4, 'gate.comands', 'Did you mean "commands"?'],
    ]);
  });

  test('is told which roles to add when it is empty', () => {
    expect(problemsOf(() => load('')).map(({ fix }) => fix)).toEqual([
      expect.stringContaining('[roles.implementer]'),
      expect.stringContaining('[roles.reviewer]'),
    ]);
  });

  test.each([
    ['project = "My App"', 'project', 'lower-case'],
    ['max_reviews = 0', 'max_reviews', 'at least 1'],
    ['image = "node"', 'image', 'under [sandbox]'],
    ['reviewers = []', 'reviewers', 'List a role'],
    ['reviewers = ["implementer"]', 'reviewers[0]', 'of its own'],
    ['reviewers = ["reviewer", "reviewer"]', 'reviewers[1]', 'Remove one'],
    ['reviewers = ["constructor"]', 'reviewers[0]', 'Add [roles.constructor]'],
    ['documents_dir = "docs/../../out"', 'documents_dir', 'from the root'],
    ['documents_dir = "."', 'documents_dir', 'from the root'],
    ['documents_dir = ".git/docs"', 'documents_dir', 'from the root'],
    ['prompts.review = "/prompt.md"', 'prompts.review', 'from the root'],
    ['hub.upstream = "--bare"', 'hub.upstream', 'dash'],
    ['hub.path = "/a/../b"', 'hub.path', 'leave out'],
    ['sandbox = { image = "a", dockerfile = "b" }', 'sandbox.dockerfile', 'Keep one'],
    ['sandbox.runtime = "vm"', 'sandbox.runtime', '"docker", "kubernetes" or "host"'],
    ['sandbox.memory = "8"', 'sandbox.memory', '"8g"'],
    ['sandbox.setup = "npm ci"', 'sandbox.setup', '[ "npm ci" ]'],
    ['sandbox.allow_hosts = ["https://u:p@a.example.com/x"]', 'sandbox.allow_hosts[0]', '"a.example.com"'],
    ['sandbox.allow_hosts = ["*"]', 'sandbox.allow_hosts[0]', '"*.example.com"'],
    ['sandbox.allow_hosts = ["example.com:99999"]', 'sandbox.allow_hosts[0]', '"example.com:8443"'],
    ['gate.commands = "npm test"', 'gate.commands', 'a list in square brackets or a table'],
    ['gate.commands = { "*" = [" "] }', 'gate.commands."*"[0]', 'Fill it in'],
    ['gate.commands = { Web = "npm test" }', 'gate.commands.Web', 'a list'],
    ['gate.runner = []', 'gate.runner', 'Name one'],
    ['gate.size_factor = inf', 'gate.size_factor', 'a number'],
    ['gate.suppress_patterns = ["(?=a)"]', 'gate.suppress_patterns[0]', 'RE2'],
    ['gate.test_globs = ["[a"]', 'gate.test_globs[0]', 'Close the bracket'],
    ['gate.test_globs = ["test/"]', 'gate.test_globs[0]', 'folder/**'],
    ['gate.test_globs = ["*.{js,ts}"]', 'gate.test_globs[0]', 'one glob for each'],
    ['gate.watch = [{ name = "a", path = "/a" }, { name = "a", path = "/b" }]', 'gate.watch[1].name', 'another'],
    ['protected = [{ name = "db", paths = [] }]', 'protected[0]', 'Set one of paths'],
    ['protected = [{ name = "db", go_funcs_calling = ["db.Begin"] }]', 'protected[0].go_funcs_calling[0]', 'package'],
    ['limits.step = "0s"', 'limits.step', 'Set a limit'],
    ['limits.idle = "999h"', 'limits.idle', '"24d"'],
    ['limits.gate = "soon"', 'limits.gate', 'a number and a unit'],
    ['usage.weekly_cap = 0', 'usage.weekly_cap', 'above 0'],
    ['report.addr = "4190"', 'report.addr', 'a host and a port'],
    ['roles.gate.tool = "codex"', 'roles.gate', 'Rename'],
    ['roles.Critic.tool = "codex"', 'roles.Critic', 'lower-case'],
    ['roles.a = {}', 'roles.a.tool', '"claude"'],
    ['roles.a = { tool = "claude", modle = "x" }', 'roles.a.modle', '"model"'],
    ['roles.a = { tool = "claude", constructor = "x" }', 'roles.a.constructor', 'Remove it'],
    ['roles.a = { tool = "claude", runner = ["x"], toString = "x" }', 'roles.a.toString', 'Remove it'],
    ['roles.a = { tool = "claude", auth = "constructor" }', 'roles.a.auth', '"api-key"'],
    ['roles.a = { tool = "claude", effort = "ultra" }', 'roles.a.effort', '"max"'],
    ['roles.a = { tool = "claude", sandbox = "read-only" }', 'roles.a.sandbox', 'Remove'],
    ['roles.a = { tool = "codex", auth = "token" }', 'roles.a.auth', '"api-key"'],
    ['roles.a = { tool = "codex", auth = "login", runner = ["x"] }', 'roles.a.auth', 'or the runner'],
    ['roles.a = { tool = "codex", auth = "login", base_url = "https://a.test" }', 'roles.a.base_url', '"api-key"'],
    ['roles.a = { tool = "codex", auth = "none" }', 'roles.a', 'Add base_url'],
    ['roles.a = { tool = "codex", auth = "bedrock" }', 'roles.a.auth', '"api-key"'],
    ['roles.a = { tool = "codex", version = "latest" }', 'roles.a.version', '"1.2.3"'],
    ['roles.a = { tool = "codex", command = ["x"] }', 'roles.a.command', 'Remove'],
    ['roles.a = { tool = "codex", runner = ["x"], browser = true }', 'roles.a.browser', 'or the runner'],
    ['roles.a = { tool = "codex", mcp = ["gone"] }', 'roles.a.mcp[0]', 'Add [mcp.gone]'],
    ['roles.a = { tool = "opencode", auth = "api-key" }', 'roles.a', 'Add model'],
    ['roles.a = { tool = "acp", auth = "api-key" }', 'roles.a', 'Add command'],
    ['roles.a = { tool = "acp", command = ["x"] }', 'roles.a', 'or a base_url'],
    ['roles.a = { tool = "acp", command = ["x"], auth = "api-key", web = true }', 'roles.a.web', 'Remove'],
    ['roles.a = { tool = "claude", auth = "bedrock" }', 'roles.a', 'Add region'],
    ['roles.a = { tool = "claude", auth = "bedrock", region = "a.test/" }', 'roles.a.region', '"us-east-1"'],
    [
      'roles.a = { tool = "claude", auth = "vertex", region = "eu", cloud_project = "p" }',
      'roles.a',
      'Add credential_command',
    ],
    ['mcp.a = {}', 'mcp.a', 'either a command'],
    ['mcp.browser.command = ["x"]', 'mcp.browser', 'another'],
    ['mcp.a = { command = ["x"], api_key_env = "KEY" }', 'mcp.a.api_key_env', 'Remove'],
    ['roles.a = { tool = "codex", api_key_env = "KEY" }', 'roles.a.api_key_env', 'auth = "api-key"'],
    ['roles.a = { tool = "codex", auth = "api-key", base_url = "example.com" }', 'roles.a.base_url', 'https://'],
    ['roles.a = { tool = "codex", auth = "api-key", api_key_env = "$KEY" }', 'roles.a.api_key_env', 'without "$"'],
  ])('%s is refused with its key and a fix', (line, key, fix) => {
    expect(problemsOf(() => withRoles(line))).toMatchObject([{ line: 1, key, fix: expect.stringContaining(fix) }]);
  });

  test.each(['sk-made-up', `abc_${'a1'.repeat(16)}`])('a key pasted as api_key_env is not repeated', (key) => {
    const problems = problemsOf(() => load(`${ROLES}auth = "api-key"\napi_key_env = "${key}"`));
    expect(problems).toMatchObject([{ line: 6, message: expect.stringContaining('looks like a key') }]);
    expect(JSON.stringify(problems)).not.toContain(key);
  });

  test('is refused unread when it is over 1 MB', () => {
    expect(() => load(`${ROLES}#${'x'.repeat(2 ** 20)}`)).toThrow('over 1 MB');
  });
});

describe('the ladder', () => {
  const ROLES =
    'roles = { implementer = { tool = "claude", fallback = "spare" }, spare.tool = "codex", reviewer.tool = "codex" }\n';
  const read = (text: string) => parseConfig(ROLES + text, 'config');

  test('is left out for a config that states gate.max_reworks and has no [recovery] table', () => {
    const usual = { outage: 6 * 3_600_000, ladder: ['fresh', 'other', 'replan'], maxAttempts: 10 };
    expect(['', 'gate.max_reworks = 3', 'gate.max_reworks = 3\n[recovery]'].map((text) => read(text).recovery)).toEqual(
      [usual, { ...usual, ladder: [], maxAttempts: null }, usual],
    );
  });

  test('escalates to the fallback unless a role is named, and that role does not review', () => {
    expect(read('').roles.implementer).toMatchObject({ escalateTo: 'spare', effort: 'high', fixEffort: 'high' });
    expect(parseConfig(ROLES.replace('fallback', 'escalate_to'), 'config').reviewers).toEqual(['reviewer']);
    expect(() => parseConfig(ROLES.replace('fallback = "spare"', 'escalate_to = "spar"'), 'config')).toThrow(
      'Did you mean "spare"?',
    );
  });

  test('has nothing after the replan', () => {
    expect(() => read('recovery.ladder = ["replan", "fresh"]')).toThrow('Nothing can follow "replan"');
  });
});
