import { execa } from 'execa';
import { PilotError } from '../../support/errors.js';
import { findEngine } from '../docker/engine.js';
import { ImageUnavailable, withEngine } from '../docker/errors.js';
import { sandboxImage } from '../docker/image.js';
import { type KubernetesOptions, registryImage } from './image.js';

/** Builds the sandbox image on the person's engine, under the name that pods will ask for, and returns that. */
export async function buildForRegistry(options: KubernetesOptions, { push }: { push: boolean }): Promise<string> {
  const { repo, tag } = await registryImage(options);
  const { docker, address } = await findEngine(options.env);
  await withEngine('build the sandbox image', async () => {
    const image = docker.getImage(await sandboxImage(docker, options));
    const [{ Architecture: built }, wanted] = [await image.inspect(), options.kubernetes.architecture];
    if (built !== wanted) {
      throw new ImageUnavailable(
        `This engine built the image for ${built}, and kubernetes.architecture is ${wanted}.`,
        `Change that key, point DOCKER_HOST at an ${wanted} engine, ` +
          `or first run \`docker pull --platform linux/${wanted}\` for the project's image.`,
      );
    }
    await image.tag({ repo, tag });
  });
  const name = `${repo}:${tag}`;
  if (push) await pushImage(name, address, options);
  return name;
}

/** The docker command does this, since it holds the person's sign-ins and knows their credential helpers. */
async function pushImage(name: string, address: string, { env, onProgress }: KubernetesOptions): Promise<void> {
  onProgress?.(`Pushing ${name}`);
  // It follows DOCKER_HOST and contexts as pilot does, but does not look for sockets.
  const engine = address.startsWith('unix://') ? { DOCKER_HOST: address, DOCKER_CONTEXT: undefined } : {};
  const result = await execa('docker', ['push', '--quiet', name], {
    env: { ...env, ...engine },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  if (!result.failed) return;
  throw new PilotError(
    `Could not push ${name}: ${result.stderr || result.shortMessage}`,
    `Check kubernetes.repository, and sign in with \`docker login ${name.split('/')[0]}\`. ` +
      'To push with another tool, use `pilot image --no-push`.',
  );
}
