// A person's home and repository, with one build of pilot to run there. The fixtures' maker and the tests share it.
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { execa, execaSync } from 'execa';
import { stringify } from 'smol-toml';

export const THIS_BUILD = resolve(import.meta.dirname, '../..');
export const FIXTURES = join(import.meta.dirname, 'fixtures');

const HUB = 'home/.local/share/koryluspilot/shop/hub.git';
/** Stands for the workspace's own path in what is stored. */
const HERE = '@WORKSPACE@';

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** `build` is a package's folder with its `dist`, and `dir` an empty folder. */
export function workspace(build, dir) {
  const root = join(dir, 'shop');
  const env = {
    PATH: process.env.PATH,
    HOME: join(dir, 'home'),
    TMPDIR: dir,
    TZ: 'UTC',
    XDG_CACHE_HOME: resolve(process.env.PILOT_TEST_CACHE || join(THIS_BUILD, '.cache')),
    DOCKER_HOST: `unix://${dir}/no-engine.sock`,
  };
  const options = { cwd: root, env, extendEnv: false, stdin: 'ignore' };
  const { bin } = readJson(build, 'package.json');
  const start = (program, ...args) =>
    execa(process.execPath, [join(build, bin[program]), ...args], {
      ...options,
      reject: false,
      all: true,
      timeout: 170_000,
    });
  const pilot = (...args) => start('pilot', ...args);
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
  };
  const status = async () => JSON.parse((await pilot('status', '--json')).stdout);
  mkdirSync(root, { recursive: true });
  write({ '../home/.gitconfig': '[user]\nname = Test User\nemail = user@example.com\n' });

  return {
    root,
    env,
    start,
    pilot,
    status,
    write,
    read: (path) => readFileSync(resolve(root, path), 'utf8'),
    git: (...args) => execaSync('git', args, options).stdout,
    setScript: (turn) => write({ '../script.toml': stringify({ turn }) }),

    /** Calls `use` with the address of `pilot report`. */
    async serving(use) {
      const server = pilot('report', '--addr=127.0.0.1:0');
      try {
        const [printed] = await Promise.race([once(server.stdout, 'data'), server.then(({ all }) => [all])]);
        const [url] = /http:\S+/.exec(printed) ?? [];
        if (url === undefined) throw new Error(`pilot report printed no address: ${printed}`);
        return await use(url);
      } finally {
        server.kill();
        await server;
      }
    },

    /** Packs the repository, the hub and the status. Clones and conversations are left out: a run must not need them. */
    async store(archive) {
      const copy = join(dir, 'copy');
      const filter = (path) => basename(path) !== 'hooks';
      for (const part of ['shop', HUB]) cpSync(join(dir, part), join(copy, part), { recursive: true, filter });
      writeFileSync(join(copy, 'status.json'), JSON.stringify(await status(), null, 2));
      replaceInFiles(copy, dir, HERE);
      // The agent CLIs' logs name their own folders, with the slashes of the path turned into dashes.
      replaceInFiles(copy, dir.replace(/\W/g, '-'), 'workspace');
      execaSync('tar', ['-czf', archive, '--owner=0', '--group=0', '--numeric-owner', '-C', copy, '.']);
      rmSync(copy, { recursive: true });
    },

    /** Unpacks a stored run, and returns the status that its release printed. */
    restore(archive) {
      execaSync('tar', ['-xzf', archive, '--no-same-owner', '-C', dir]);
      replaceInFiles(dir, HERE, dir);
      return readJson(dir, 'status.json');
    },
  };
}

function replaceInFiles(dir, from, to) {
  for (const entry of readdirSync(dir, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const text = entry.isFile() ? readFileSync(path, 'utf8') : '';
    if (text.includes(from)) writeFileSync(path, text.replaceAll(from, to));
  }
}
