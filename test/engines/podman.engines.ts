import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { processContract } from '../sandbox/process-contract.js';
import { runtimeContract } from '../sandbox/runtime-contract.js';
import { dockerRuntime, testImage } from '../support/sandboxes.js';
import { ci, ENGINES_DIR, pointTestsAt, SET_UP_TIME, startDocker } from './support/engines.js';
import { demoTrees, onEngine } from './support/nights.js';

const dir = join(ENGINES_DIR, 'podman');
const host = `unix://${dir}/podman.sock`;

beforeAll(async () => {
  await ci('podman', ['start', dir]);
  pointTestsAt({ DOCKER_HOST: host });
  if (!(await execa('docker', ['--host', host, 'image', 'inspect', testImage], { reject: false })).failed) return;
  const source = await startDocker();
  const copy = 'docker --host "$1" save "$3" | docker --host "$2" load';
  await execa('sh', ['-c', copy, 'sh', source.host, host, testImage]).finally(source.stop);
}, SET_UP_TIME);

afterAll(async () => void (await ci('podman', ['stop', dir])));

describe('Podman', () => {
  runtimeContract(dockerRuntime);
  processContract('docker');

  it('runs the demo plan to the same trees as on the host', async () => {
    expect(await demoTrees(onEngine())).toEqual(await demoTrees());
  });
});
