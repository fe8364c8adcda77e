import { execa } from 'execa';
import type { Environment } from '../hub/git.js';
import { type Files, upwardsFrom } from './files.js';
import type { Project } from './projects.js';
import { loadRegistries } from './registry-presets.js';

export interface Registries {
  hosts: string[];
  env: Record<string, string>;
  /** Managers for which neither the machine nor the project names a host. */
  unknown: string[];
  /** Hosts whose address came with a login, which was left out. */
  withLogin: string[];
}

const ANSWER_DEADLINE_MS = 20_000;

/** Asks the person's package managers where they get packages, and reads where the lockfiles got theirs. */
export async function findRegistries(
  projects: readonly Project[],
  files: Files,
  env: Environment,
): Promise<Registries> {
  const registries = loadRegistries();
  const found: Registries = { hosts: [], env: {}, unknown: [], withLogin: [] };
  const answers = new Map<string, Promise<string>>();
  for (const { dir, manager } of projects) {
    const urls: URL[] = [];
    for (const { ask, variable, read } of manager.registries.flatMap((name) => registries[name] ?? [])) {
      for (const { argv, pattern } of ask) {
        const answer = answers.get(argv.join(' ')) ?? outputOf(argv, files.root, env);
        answers.set(argv.join(' '), answer);
        // A manager's help wraps long addresses.
        const address = [...(await answer).matchAll(pattern)][0]?.[1]?.replace(/\s+/g, '') ?? '';
        const named = urlsIn(address);
        if (variable !== undefined && named.length > 0) found.env[variable] = address.replace(/\/\/[^/,|]*@/g, '//');
        urls.push(...named);
      }
      const written = upwardsFrom(dir).flatMap((folder) => read.flatMap((source) => files.values(folder, source)));
      for (const text of written) urls.push(...urlsIn(text));
    }
    if (urls.length === 0) found.unknown.push(manager.name);
    found.hosts = [...new Set([...found.hosts, ...urls.map(({ host }) => host)])];
    found.withLogin = [
      ...new Set([...found.withLogin, ...urls.flatMap(({ username, host }) => (username ? host : []))]),
    ];
  }
  return found;
}

/** Empty when the program is missing or fails. */
async function outputOf([program, ...args]: [string, ...string[]], cwd: string, env: Environment): Promise<string> {
  const { stdout, failed } = await execa(program, args, {
    cwd,
    // A question must not set off a download.
    env: { ...env, GOTOOLCHAIN: 'local', npm_config_update_notifier: 'false', PIP_DISABLE_PIP_VERSION_CHECK: '1' },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    timeout: ANSWER_DEADLINE_MS,
  });
  return failed ? '' : stdout;
}

function urlsIn(text: string): URL[] {
  return (text.match(/https?:\/\/[^\s"',|]+/g) ?? [])
    .filter((url) => URL.canParse(url))
    .map((url) => new URL(url))
    .filter(({ hostname }) => /^[\w-]+(\.[\w-]+)*$/.test(hostname));
}
