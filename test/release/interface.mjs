// Lists what people and their scripts can rely on in a build, one fact a line.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { mock } from 'node:test';
import { readJson, workspace } from './workspace.mjs';

/** Command lines that call no agent, by the stored run that they are tried on. */
const CALLS = {
  finished: [
    'pilot --version',
    'koryluspilot --version',
    'pilot nonsense',
    'pilot status -json',
    'pilot check plan.md --json',
    'pilot check missing.md',
    'pilot doctor --json --config missing.toml',
    'pilot doctor --json --replay 1',
    'pilot run missing.md',
    'pilot run plan.md',
    'koryluslint md plan.md',
    'koryluslint md bad.md',
    'koryluslint nonsense',
    'korylusflow status flow.md',
    'korylusflow done flow.md --role implementer',
    'korylusflow nonsense',
  ],
  lanes: ['pilot status --json'],
  budget: ['pilot run plan.md', 'pilot usage --json'],
};

const REQUESTS = [
  ['GET', '/_koryluspilot/'],
  ['GET', '/_koryluspilot/?part=live'],
  ['HEAD', '/_koryluspilot/'],
  ['PUT', '/_koryluspilot/'],
  ['GET', '/_koryluspilot/nonsense'],
  ['POST', '/_koryluspilot/', 'version=one'],
  ['POST', '/_koryluspilot/', 'version=7'],
  ['POST', '/_koryluspilot/', 'version=1&partial=1&status:task/1-1/1=ok'],
  ['POST', '/_koryluspilot/', 'version=1&overall=Good'],
];

/** `fixtures` is one release's folder of stored runs, and `dir` an empty folder. */
export async function interfaceOf(build, fixtures, dir) {
  // vitest would compile the whole build again for an import.
  const { execute } = createRequire(import.meta.url)(join(build, 'dist/cli/execute.js'));
  const facts = configFacts(readJson(build, 'config/koryluspilot.schema.json'));
  for (const [name, calls] of Object.entries(CALLS)) {
    const shop = workspace(build, join(dir, name));
    shop.restore(join(fixtures, `${name}.tar.gz`));
    shop.setScript([]);
    const run = ([program, ...args]) =>
      program === 'pilot' ? inProcess(shop, () => execute(args)) : shop.start(program, ...args);
    if (name === 'finished') addSamples(shop);
    for (const call of calls) facts.push(...(await callFacts(run, name, call)));
    if (name !== 'finished') continue;
    facts.push(...(await shop.serving(routeFacts)));
    for (const program of ['pilot', 'korylusflow', 'koryluslint']) facts.push(...(await commandFacts(run, [program])));
  }
  return [...new Set(facts)].sort();
}

/** Gives the linter and `doctor --replay` something to find, and `korylusflow` a plan of its own. */
function addSamples(shop) {
  shop.write({
    'bad.md': '一つ目の文です。二つ目の文です。\n',
    'flow.md': '## タスクリスト\n\n- [ ] **1-1**: メモを書く\n',
    'a.test.js': 'it.skip("adds", () => {});\n',
  });
  shop.git('add', 'a.test.js');
  shop.git('commit', '--quiet', '--message', 'Skip a test');
}

/** Runs a command as if in the workspace. A process for each of pilot's would take many seconds. */
async function inProcess({ root, env }, command) {
  const before = { cwd: process.cwd(), env: { ...process.env } };
  const [out] = [process.stdout, process.stderr].map((stream) => mock.method(stream, 'write', () => true));
  process.chdir(root);
  setEnv(env);
  try {
    const exitCode = await command();
    return { exitCode, stdout: out.mock.calls.map((call) => call.arguments[0]).join('') };
  } finally {
    mock.reset();
    process.chdir(before.cwd);
    setEnv(before.env);
  }
}

/** In place, since `os.homedir()` does not see a new object. */
function setEnv(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

async function commandFacts(run, words) {
  const [command, { stdout: help }] = [words.join(' '), await run([...words, '--help'])];
  // A help may have several groups of a kind, such as "Options for speed:" and "Other options:".
  const entries = (kind) =>
    help
      .split('\n\n')
      .filter((block) => new RegExp(`^(Other )?${kind}\\b.*:\n`, 'i').test(block))
      .flatMap((block) => block.split(/\n(?= {2}\S)/).slice(1))
      .map((entry) => entry.trim().replace(/\s*\n\s*/g, ' '));
  const facts = entries('Options').flatMap((entry) => {
    const [term] = entry.split('  ');
    const value = term.includes('<') ? ' VALUE' : '';
    const choices = /choices: ((?:"[^"]+"(?:, )?)+)/.exec(entry)?.[1].match(/[\w-]+/g) ?? [];
    const variable = /env: (\w+)/.exec(entry)?.slice(1) ?? [];
    return term
      .match(/(?<=^| )-[\w-]+/g)
      .flatMap((flag) => [
        `flag: ${command} ${flag}${value}`,
        ...choices.map((choice) => `flag: ${command} ${flag} ${choice}`),
        ...variable.map((name) => `flag: ${command} ${flag} from $${name}`),
      ]);
  });
  const subcommands = entries('Commands').map((entry) => entry.split(/[ |]/)[0]);
  for (const name of subcommands.filter((each) => each !== 'help'))
    facts.push(...(await commandFacts(run, [...words, name])));
  if (subcommands.length > 0) return facts;

  // Each list of arguments that works is a fact, so a new optional one is an addition and a new required one is not.
  const args = /^Usage: .*/.exec(help)[0].match(/<.+?>|\[(?!options).+?\]/g) ?? [];
  const names = args.map((arg) => arg.slice(1, -1).toUpperCase());
  for (let count = args.filter((arg) => arg.startsWith('<')).length; count <= args.length; count++)
    facts.push(['command:', command, ...names.slice(0, count)].join(' '));
  // What takes several of an argument also takes one.
  return facts.flatMap((fact) => [fact, fact.replace(/\.{3}$/, '')]);
}

function configFacts(schema, path = '', root = schema) {
  if (typeof schema !== 'object') return [];
  const below = (child, step = '') => configFacts(child, `${path}${step}`, root);
  const key = `config: ${path.slice(1)}`;
  return [
    ...(path === '' ? [] : [key]),
    ...[schema.enum ?? schema.const ?? []].flat().map((value) => `${key} = ${JSON.stringify(value)}`),
    ...below(schema.$ref && root.$defs[schema.$ref.split('/').at(-1)]),
    ...[...(schema.anyOf ?? []), ...(schema.oneOf ?? []), ...(schema.allOf ?? [])].flatMap((each) => below(each)),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, each]) => below(each, `.${name}`)),
    ...below(schema.additionalProperties, '.*'),
    ...below(schema.items, '[]'),
  ];
}

async function callFacts(run, fixture, call) {
  const words = call.split(' ');
  const { exitCode, stdout } = await run(words);
  const keys = call.includes('-json') ? keysOf(JSON.parse(stdout)) : [];
  const command = `${words[1]}${call.includes('--replay') ? ' --replay' : ''}`;
  return [`exit: ${call} (${fixture}) gives ${exitCode}`, ...keys.map((key) => `json: ${command} ${key}`)];
}

function keysOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((each) => keysOf(each, `${path}[]`));
  if (value === null || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, each]) => [`${path}.${key}`, ...keysOf(each, `${path}.${key}`)]);
}

async function routeFacts(url) {
  const facts = [`route: the printed address is ${new URL(url).pathname}`];
  for (const [method, path, body] of REQUESTS) {
    const response = await fetch(new URL(path, url), { method, body, redirect: 'manual' });
    await response.arrayBuffer();
    facts.push(`route: ${[method, path, body ?? []].flat().join(' ')} gives ${response.status}`);
  }
  return facts;
}
