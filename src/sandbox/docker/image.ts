import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { rootCertificates } from 'node:tls';
import type Docker from 'dockerode';
import { pack } from 'tar-fs';
import { digest } from '../../support/digest.js';
import { messageOf } from '../../support/errors.js';
import { shippedPath } from '../../support/shipped.js';
import { fetchAgentCli, pinnedVersions } from '../agent-clis.js';
import { linterKit } from '../linter.js';
import { nodePackagesOf } from '../packages.js';
import type { Platform } from '../platform.js';
import { ImageLacksGit, ImageUnavailable, ifPresent, ifUnused, ProjectImageUnavailable } from './errors.js';
import type { DockerRuntimeOptions } from './options.js';
import { withPackages } from './packages.js';
import { followProgress } from './progress.js';
import { projectImage, pulledImage } from './project-image.js';
import { stdoutOf } from './streams.js';

interface ImageBuild {
  tag: string;
  files: Record<string, string>;
  links: Record<string, string>;
  platform: Platform;
  buildargs: { PROJECT_IMAGE: string; NODE_IMAGE: string; NODE_PROGRAM: string };
}

const ARCHITECTURES: Record<string, Platform['arch']> = { amd64: 'x64', arm64: 'arm64' };

interface ImageFacts {
  hasGit: boolean;
  musl: boolean;
  /** The path of a Node that is new enough, and that still runs when copied elsewhere. */
  node: string | null;
}

/** Takes the oldest Node that will do. */
const PROBE = `
command -v git >/dev/null && echo git=yes
ldd --version 2>&1 | grep -qi musl && echo musl=yes
node=$(node -p process.execPath) && cp "$node" /pilot-node &&
  /pilot-node -e "process.exit(parseInt(process.versions.node) >= $1 ? 0 : 1)" && echo "node=$node"
`;

/**
 * The project's image with `/opt/pilot` on top, which is built when one of its inputs has changed. It goes by its tag:
 * two pilots that build at once get different ids, and a new id would cost a lasting container its files.
 */
export async function sandboxImage(docker: Docker, options: DockerRuntimeOptions): Promise<string> {
  const base = await projectImage(docker, options).catch((error) => {
    if (!(error instanceof ImageUnavailable)) throw error;
    throw new ProjectImageUnavailable(error.message, error.cure, { cause: error });
  });
  const { links, versions, ...linter } = await linterKit();
  const files = { ...(await shippedFiles()), ...linter.files };
  const clis = pinnedVersions(options.tools);
  const { nodeImage, packages } = options.config;
  const tag = `koryluspilot-sandbox:${digest([base.Id, nodeImage, files, clis, versions, packages.includes('git')])}`;
  if (!(await ifPresent(docker.getImage(tag).inspect()))) {
    await build(docker, { tag, files, links, ...(await fitTo(docker, base, options)) }, options);
  }
  return withPackages(docker, tag, options);
}

export async function shippedFiles(): Promise<Record<string, string>> {
  const read = (path: string): Promise<string> => readFile(shippedPath(path), 'utf8');
  const files: Record<string, string> = {
    Dockerfile: await read('images/Dockerfile'),
    'profile.sh': await read('images/profile.sh'),
    'relay/package.json': '{ "type": "module" }\n',
  };
  for (const name of (await readdir(shippedPath('dist/sandbox/relay'))).sort()) {
    files[`relay/${name}`] = await read(`dist/sandbox/relay/${name}`);
  }
  return files;
}

/** Chooses the CLIs and the Node that can run in the project's image. */
async function fitTo(
  docker: Docker,
  base: Docker.ImageInspectInfo,
  { config, tools, onProgress }: DockerRuntimeOptions,
): Promise<Pick<ImageBuild, 'platform' | 'buildargs'>> {
  const name = config.dockerfile ?? config.image;
  const arch = ARCHITECTURES[base.Architecture];
  if (arch === undefined || base.Os !== 'linux') {
    throw new ImageUnavailable(
      `The image ${name} is made for ${base.Os} on ${base.Architecture}.`,
      'Use a Linux image for amd64 or arm64.',
    );
  }
  const oldestNode = nodePackagesOf(tools).length > 0 ? 20 : 18;
  const facts = await probeImage(docker, { id: base.Id, name }, oldestNode);
  if (!facts.hasGit && !config.packages.includes('git')) {
    throw new ImageLacksGit(
      `The image ${name} has no git.`,
      'Add "git" to sandbox.packages, or set sandbox.image or sandbox.dockerfile to one that has git.',
    );
  }
  const nodeSource = facts.node === null ? await pulledImage(docker, config.nodeImage, onProgress) : base;
  const { node, musl } =
    nodeSource === base ? facts : await probeImage(docker, { id: nodeSource.Id, name: config.nodeImage }, oldestNode);
  if (node === null || musl !== facts.musl || nodeSource.Architecture !== base.Architecture) {
    throw new ImageUnavailable(
      `The image ${name} has no Node ${oldestNode} or later, and ${config.nodeImage} has none that would run in it.`,
      `Install Node in the image, or set sandbox.node_image to a Node image for ${base.Architecture} ` +
        `with ${facts.musl ? 'musl' : 'glibc'}.`,
    );
  }
  return {
    platform: { os: 'linux', arch, musl },
    buildargs: { PROJECT_IMAGE: base.Id, NODE_IMAGE: nodeSource.Id, NODE_PROGRAM: node },
  };
}

async function build(docker: Docker, inputs: ImageBuild, options: DockerRuntimeOptions): Promise<void> {
  const clis = await Promise.all(
    [...new Set(options.tools)].map(async (tool) => ({
      tool,
      ...(await fetchAgentCli(tool, inputs.platform, options)),
    })),
  );
  const context = await mkdtemp(join(tmpdir(), 'pilot-image-'));
  try {
    await mkdir(join(context, 'clis'));
    // No input of the tag, which must not depend on the Node that runs pilot.
    await writeFile(join(context, 'authorities.pem'), `${rootCertificates.join('\n')}\n`);
    for (const { tool, dir } of clis) await symlink(dir, join(context, 'clis', tool));
    for (const [path, content] of Object.entries(inputs.files)) {
      await mkdir(dirname(join(context, path)), { recursive: true });
      await writeFile(join(context, path), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
    }
    for (const [path, target] of Object.entries(inputs.links)) {
      await mkdir(dirname(join(context, path)), { recursive: true });
      await symlink(target, join(context, path));
    }
    const archive = pack(context, {
      dereference: true,
      // The sandbox's user must be able to read them, whatever the person's umask.
      map: (header) => ({ ...header, mode: header.mode & 0o100 ? 0o755 : 0o644 }),
    });
    options.onProgress?.('Building the sandbox image');
    const path = [...clis.map(({ tool }) => `/opt/pilot/${tool}/bin`), '/opt/pilot/bin'].join(':');
    const settings = {
      t: inputs.tag,
      buildargs: { ...inputs.buildargs, TOOLS_PATH: path },
      networkmode: 'none',
      forcerm: true,
    };
    await followProgress(await docker.buildImage(Readable.from(archive), settings), options.onProgress);
  } catch (error) {
    throw new ImageUnavailable(
      `Could not add pilot's tools to ${options.config.dockerfile ?? options.config.image}: ${messageOf(error)}`,
      "Check that the engine has disk space. If Node lacks a library, install that or Node in the project's image.",
      { cause: error },
    );
  } finally {
    await rm(context, { recursive: true, force: true });
  }
}

/** Looks inside an image, from a container with no network. */
async function probeImage(
  docker: Docker,
  image: { id: string; name: string },
  oldestNode: number,
): Promise<ImageFacts> {
  const container = await docker.createContainer({
    Image: image.id,
    Entrypoint: ['sh', '-c', PROBE, 'sh', String(oldestNode)],
    Cmd: [],
    User: '0:0',
    Healthcheck: { Test: ['NONE'] },
    HostConfig: { NetworkMode: 'none', SecurityOpt: ['no-new-privileges'] },
  });
  try {
    const output = stdoutOf(await container.attach({ stream: true, stdout: true, stderr: true }), () => {});
    await container.start().catch((error) => {
      output.destroy();
      throw new ImageUnavailable(
        `The image ${image.name} cannot run sh: ${messageOf(error).trim()}`,
        "Use an image that has sh and git, and is made for the engine's processor.",
        { cause: error },
      );
    });
    const facts = await text(output);
    return {
      hasGit: /^git=yes$/m.test(facts),
      musl: /^musl=yes$/m.test(facts),
      node: /^node=(\/.+)$/m.exec(facts)?.[1] ?? null,
    };
  } finally {
    await ifUnused(container.remove({ force: true, v: true }));
  }
}
