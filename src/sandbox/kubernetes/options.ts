import type { KubernetesConfig } from '../../config/config.js';
import type { DockerRuntimeOptions } from '../docker/options.js';

/** The image is built by Docker, so all that describes it there does so here. */
export interface KubernetesOptions extends DockerRuntimeOptions {
  kubernetes: KubernetesConfig;
  onWarning?: (message: string) => void;
}
