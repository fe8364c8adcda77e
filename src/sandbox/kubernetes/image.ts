import { join } from 'node:path';
import type { KubernetesConfig } from '../../config/config.js';
import { digest } from '../../support/digest.js';
import { PilotError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import { pinnedVersions } from '../agent-clis.js';
import { shippedFiles } from '../docker/image.js';
import type { DockerRuntimeOptions } from '../docker/options.js';
import { linterKit } from '../linter.js';

/** The image is built by Docker, so all that describes it there does so here. */
export interface KubernetesOptions extends DockerRuntimeOptions {
  kubernetes: KubernetesConfig;
  onWarning?: (message: string) => void;
}

/**
 * The sandbox image's name in the team's registry. The tag follows from the config and pilot's own files, so a run
 * needs no Docker to know it, and never meets the relay of another version.
 */
export async function registryImage(options: KubernetesOptions): Promise<{ repo: string; tag: string }> {
  const { config, kubernetes, repoRoot, tools } = options;
  if (kubernetes.repository === null) {
    throw new PilotError(
      'The config names no repository for the sandbox image.',
      'Add [kubernetes] with repository = "REGISTRY/NAME".',
    );
  }
  const contents = [config.image, config.dockerfile, config.nodeImage, config.packages];
  const dockerfile = config.dockerfile === null ? null : await readText(join(repoRoot, config.dockerfile));
  const { files: linter, versions } = await linterKit();
  const inputs = [contents, dockerfile, await shippedFiles(), linter, versions, pinnedVersions(tools)];
  return { repo: kubernetes.repository, tag: `${kubernetes.architecture}-${digest(inputs)}` };
}
