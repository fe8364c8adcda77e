import { afterAll, beforeAll, beforeEach, expect } from 'vitest';
import { exits, project } from '../../support/project.js';
import { startCluster, type TestCluster } from './cluster.js';
import { pointTestsAt, SET_UP_TIME, startDocker } from './engines.js';

/** A cluster for this file's tests, whose registry holds what `pilot image` pushed, and a Docker engine beside it. */
export function withCluster() {
  const cluster = {} as TestCluster;
  let docker: Awaited<ReturnType<typeof startDocker>>;
  let isPushed = false;

  beforeAll(async () => {
    docker = await startDocker();
    pointTestsAt({ DOCKER_HOST: docker.host });
    Object.assign(cluster, await startCluster(docker.host));
  }, SET_UP_TIME);

  beforeEach(async () => {
    cluster.emptyAfterTest();
    if (isPushed) return;
    const output = await exits(0, project({ runtime: 'docker', config: cluster.config() }).pilot('image'));
    expect(output).toContain(`Pushed ${cluster.config().kubernetes.repository}:amd64-`);
    isPushed = true;
  }, SET_UP_TIME);

  afterAll(async () => {
    await cluster.stop?.();
    await docker?.stop();
  });
  return cluster;
}
