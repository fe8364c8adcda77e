import { beforeAll, describe, expect, it } from 'vitest';
import { labelled, ownerOf } from '../../src/sandbox/docker/labels.js';
import { processContract } from '../sandbox/process-contract.js';
import { runtimeContract } from '../sandbox/runtime-contract.js';
import { exits, project } from '../support/project.js';
import { containersOf, dockerRuntime, testEngine, testImage } from '../support/sandboxes.js';
import { pointTestsAt, SET_UP_TIME, startCurrentDocker } from './support/engines.js';
import { demoTrees, onEngine } from './support/nights.js';

beforeAll(async () => {
  const engine = await startCurrentDocker();
  pointTestsAt({ DOCKER_HOST: engine.host });
  return engine.stop;
}, SET_UP_TIME);

describe('a current Docker', () => {
  it('is version 28 or later, with the containerd image store', async () => {
    const { ServerVersion, DriverStatus } = await (await testEngine()).info();
    expect(Number.parseInt(ServerVersion, 10)).toBeGreaterThanOrEqual(28);
    expect(DriverStatus).toContainEqual(['driver-type', 'io.containerd.snapshotter.v1']);
  });

  runtimeContract(dockerRuntime);
  processContract('docker');

  it('runs the demo plan to the same trees as on the host', async () => {
    expect(await demoTrees(onEngine())).toEqual(await demoTrees());
  });

  it('gives the gate a service and what setup made, and `clean` removes both', async () => {
    const serve = "http.createServer((_, reply) => reply.end('open')).listen(7000)";
    const visit = `node -e "fetch('http://db:7000').then((reply) => reply.text()).then(console.log)" | grep open`;
    const services = [{ name: 'db', image: testImage, command: ['node', '-e', serve], port: 7000 }];
    const shop = project({
      runtime: 'docker',
      config: { sandbox: { setup: ['touch ~/made'], services }, gate: { commands: ['test -e ~/made', visit] } },
    });
    const filters = labelled({ owner: ownerOf(shop.dataDir) });
    const snapshots = async () => (await testEngine()).listImages({ filters });

    await exits(0, shop.run());
    expect(await snapshots()).not.toEqual([]);

    await exits(0, shop.pilot('clean'));
    expect(await containersOf(shop.dataDir)).toEqual([]);
    expect(await snapshots()).toEqual([]);
  });
});
