import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import { messageOf } from '../../support/errors.js';
import { ImageUnavailable, ifUnused } from './errors.js';
import { stdoutOf } from './streams.js';

interface ImageFacts {
  hasGit: boolean;
  musl: boolean;
  /** The path of a Node that is new enough for the relay, and that still runs when copied elsewhere. */
  node: string | null;
}

const PROBE = `
command -v git >/dev/null && echo git=yes
ldd --version 2>&1 | grep -qi musl && echo musl=yes
node=$(node -p process.execPath) && cp "$node" /pilot-node &&
  /pilot-node -e 'process.exit(parseInt(process.versions.node) >= 18 ? 0 : 1)' && echo "node=$node"
`;

/** Looks inside an image, from a container with no network. */
export async function probeImage(docker: Docker, image: { id: string; name: string }): Promise<ImageFacts> {
  const container = await docker.createContainer({
    Image: image.id,
    Entrypoint: ['sh', '-c', PROBE],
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
