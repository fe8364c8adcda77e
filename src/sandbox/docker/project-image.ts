import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, readFile, readlink } from 'node:fs/promises';
import { join, normalize } from 'node:path';
import { Readable } from 'node:stream';
import dockerignore from '@balena/dockerignore';
import type Docker from 'dockerode';
import { execa } from 'execa';
import { pack } from 'tar-fs';
import { orElse } from '../../support/debug.js';
import { digest } from '../../support/digest.js';
import { messageOf } from '../../support/errors.js';
import { ImageUnavailable, ifPresent, ifUnused } from './errors.js';
import type { DockerRuntimeOptions } from './options.js';
import { followProgress } from './progress.js';

type Image = Docker.ImageInspectInfo;

/** The image that the config names or describes. */
export async function projectImage(docker: Docker, options: DockerRuntimeOptions): Promise<Image> {
  const { image, dockerfile } = options.config;
  if (dockerfile === null) return pulledImage(docker, image, options.onProgress);
  try {
    return await builtImage(docker, normalize(dockerfile), options);
  } catch (error) {
    throw new ImageUnavailable(
      `Could not build ${dockerfile}: ${messageOf(error)}`,
      'The build sees only files that git tracks, and has no BuildKit. ' +
        'Mend the file, or build it yourself and name the result in sandbox.image.',
      { cause: error },
    );
  }
}

export async function pulledImage(
  docker: Docker,
  name: string,
  onProgress?: (message: string) => void,
): Promise<Image> {
  try {
    const present = await ifPresent(docker.getImage(name).inspect());
    if (present) return present;
    onProgress?.(`Pulling ${name}`);
    await followProgress(await docker.pull(name), onProgress);
    return await docker.getImage(name).inspect();
  } catch (error) {
    throw new ImageUnavailable(
      `Could not pull the image ${name}: ${messageOf(error).trim()}`,
      `Check its name and your network. If it needs a sign-in, run \`docker pull ${name}\` yourself first.`,
      { cause: error },
    );
  }
}

async function builtImage(docker: Docker, dockerfile: string, options: DockerRuntimeOptions): Promise<Image> {
  const { repoRoot, onProgress } = options;
  const context = await contextFiles(dockerfile, options);
  const repository = `koryluspilot-project-${digest([repoRoot, dockerfile])}`;
  const tag = `${repository}:${digest([...context])}`;
  const present = await ifPresent(docker.getImage(tag).inspect());
  if (present) return present;

  onProgress?.(`Building ${dockerfile}`);
  // The builder knows these names, and keeps their values out of the image.
  const buildargs = Object.fromEntries(
    Object.entries(options.env).flatMap(([name, value]) =>
      value && /^(https?|no)_proxy$/i.test(name) ? [[name, value]] : [],
    ),
  );
  const archive = pack(repoRoot, { entries: [...context.keys()] });
  await followProgress(
    await docker.buildImage(Readable.from(archive), { t: tag, dockerfile, buildargs, forcerm: true }),
    onProgress,
  );
  const built = await docker.getImage(tag).inspect();
  const tags = (await docker.listImages({ filters: { reference: [repository] } })).flatMap((old) => old.RepoTags ?? []);
  for (const old of tags.filter((name) => name.includes(repository) && !name.endsWith(tag))) {
    await ifUnused(docker.getImage(old).remove());
  }
  return built;
}

/** Paths and their fingerprints. Only tracked files: anything else, such as `.env`, may hold secrets. */
async function contextFiles(dockerfile: string, { repoRoot, env }: DockerRuntimeOptions): Promise<Map<string, string>> {
  const listing = await execa('git', ['ls-files', '-z', '--recurse-submodules'], {
    cwd: repoRoot,
    env,
    extendEnv: false,
  });
  const rules = await readFile(join(repoRoot, '.dockerignore'), 'utf8').catch(orElse(''));
  const tracked = dockerignore
    .default({ ignorecase: false })
    .add(rules)
    .filter(listing.stdout.split('\0').filter(Boolean));
  const context = new Map<string, string>();
  for (const path of new Set([dockerfile, ...tracked])) {
    const print = await fingerprint(join(repoRoot, path));
    if (print !== null) context.set(path, print);
  }
  if (!context.has(dockerfile)) throw new Error('there is no such file.');
  return context;
}

/** Null for a deleted file, and for a folder, which would bring its untracked files along. */
async function fingerprint(path: string): Promise<string | null> {
  const info = await lstat(path).catch(orElse(null));
  if (info?.isSymbolicLink()) return readlink(path);
  if (!info?.isFile()) return null;
  const hash = createHash('sha256').update(String(info.mode));
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}
