import { resolve } from 'node:path';
import { Readable } from 'node:stream';
import { execaSync } from 'execa';
import { stringify } from 'smol-toml';
import { pack } from 'tar-fs';
import { expect } from 'vitest';
import { followProgress } from '../../src/sandbox/docker/progress.js';
import { shippedPath } from '../../src/support/shipped.js';
import { type existingRepository, verdicts } from '../support/newcomer.js';
import { exits, ONE_TASK } from '../support/project.js';
import { testEngine, testImage } from '../support/sandboxes.js';
import { scratchDir, writeFiles } from '../support/scratch.js';

/** What a scratch user needs to install packages as this machine does, and made-up keys. */
export const INSTALLING = {
  npm_config_registry: execaSync('npm', ['config', 'get', 'registry']).stdout,
  // An optional addon's build would otherwise download Node's headers.
  npm_config_nodedir: resolve(process.execPath, '../..'),
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i.test(name)),
  ),
  ANTHROPIC_API_KEY: 'made-up',
  OPENAI_API_KEY: 'made-up',
};

/** The tests' image with Debian's packages on top, so that no image registry is needed. */
export async function imageWith(packages: string, more = '') {
  const [dir, t] = [scratchDir(), `pilot-test-${packages}:latest`];
  const install = `RUN PATH=$PATH:/usr/sbin:/sbin; apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ${packages}`;
  writeFiles(dir, { Dockerfile: `FROM ${testImage}\n${install}\n${more}\n` });
  const docker = await testEngine();
  await followProgress(await docker.buildImage(Readable.from(pack(dir)), { t, networkmode: 'host', forcerm: true }));
  return t;
}

/** Fills a folder with this project's files as they are now. */
export function copyOfPilot(dir: string) {
  const script =
    'mkdir -p "$1" && git ls-files -z -co --exclude-standard -x node_modules -x .cache | tar --null -T - -c | tar -xC "$1"';
  execaSync('sh', ['-c', script, 'sh', dir], { cwd: shippedPath('.') });
}

/** After `init`: a healthy `doctor`, then a scripted run of one task. Returns the doctor's output. */
export async function firstNight(shop: ReturnType<typeof existingRepository>, turn: object[]) {
  const config = shop.read('koryluspilot.toml').replace(/^tool = .+$/gm, '$&\nauth = "api-key"');
  shop.write({ 'koryluspilot.toml': config, 'plan.md': ONE_TASK });
  const doctor = await shop.pilot('doctor', '--json');
  expect(doctor.exitCode, doctor.all).toBe(0);
  expect(verdicts(doctor)).toEqual(expect.arrayContaining(['ok setup', 'ok gate', 'ok agent reviewer']));

  writeFiles(shop.dir, { 'script.toml': stringify({ turn }) });
  await exits(0, shop.pilot('run', 'plan.md', '--script', `${shop.dir}/script.toml`));
  return doctor.stdout;
}
