import { expect, it } from 'vitest';
import { exits, type Project, planOf, project, type Scene } from '../support/project.js';
import { cleanEngineAfterTest } from '../support/sandboxes.js';
import { demoTrees, onEngine, PATIENTLY, SECOND_TRY, survivesDrop } from './support/nights.js';
import { withCluster } from './support/with-cluster.js';

const cluster = withCluster();

/** pilot has the documented rights and no Docker. */
const onCluster = (scene: Scene) => project({ ...scene, env: cluster.env, config: cluster.config() });

/** The running implementers' pods that have this file, each with its content. */
async function podsWith(path: string) {
  const pods = (await cluster.runningPods()).filter(({ metadata }) => metadata.name.startsWith('pilot-implementer'));
  const found = [];
  for (const { name, annotations } of pods.map(({ metadata }) => metadata)) {
    const text = await cluster.kubectl(['-n', 'pilot', 'exec', name, '--', 'cat', path]).catch(() => null);
    if (text !== null) found.push({ name, text, lane: annotations['koryluspilot.lane'] });
  }
  return found;
}

it('runs the demo plan to the same trees as on Docker', async () => {
  expect(await demoTrees({ env: cluster.env, config: cluster.config() })).toEqual(await demoTrees(onEngine()));
  await expect.poll(cluster.pods, PATIENTLY).toEqual([]);
});

it('loses only the step in progress when the connection drops', async () => {
  const shop = onCluster({ turns: SECOND_TRY });
  await survivesDrop(shop, cluster.link, async () => (await podsWith('/pilot/clone/first.txt')).length > 0);
});

it('passes the doctor, and cleans up its volumes and archives', async () => {
  const shop = onCluster({});
  const { checks } = JSON.parse((await shop.pilot('doctor', '--json')).stdout);
  const tried = checks.filter(({ name }) => /^(engine|gate|agent)/.test(name));
  expect(
    tried.map(({ status }) => status),
    JSON.stringify(checks),
  ).toEqual(['ok', 'ok', 'ok', 'ok']);
  await exits(0, shop.run());
  expect(await exits(0, shop.pilot('clean', '--all'))).toContain('Removed 2 volumes, 1 snapshot');
  await expect.poll(() => cluster.kubectl(['-n', 'pilot', 'get', 'pods,pvc', '-o', 'name']), PATIENTLY).toBe('');
});

it('refuses to build an image that the nodes could not run', async () => {
  const shop = project({ runtime: 'docker', config: cluster.config({ kubernetes: { architecture: 'arm64' } }) });
  expect(await exits(1, shop.pilot('image'))).toContain('built the image for amd64');
});

const PLAN = planOf(
  '**1-1**: Write a note',
  '**1-2**: Write another\n  - **Depends on**: none',
  '**1-3**: Join them\n  - **Depends on**: 1-1, 1-2',
);
const NOTE = 'echo "note $PILOT_TASK" > $PILOT_TASK.txt';
const CALM = [
  { step: 'implement', shell: NOTE },
  { task: '1-3', step: 'implement', shell: 'cat 1-1.txt 1-2.txt > both.txt' },
];
const HANGING = [{ step: 'implement', shell: `${NOTE}; printf "$PILOT_TASK;" >> "$HOME/tries"; tail -f /dev/null` }];
/** Either of the first two tasks may join the stack first, so the trees are those with both, and with all three. */
const finalTrees = (shop: Project) => shop.git('rev-parse', 'plan-1-3~^{tree}', 'plan-1-3^{tree}');

it.each([1, 2])(
  'ends with Docker’s trees with --jobs %i, after a pod is deleted and pilot is killed',
  async (lanes) => {
    const flags = ['--jobs', String(lanes)];
    const shop = project({ plan: PLAN, turns: HANGING, env: cluster.env });
    // Left uncommitted, so that both projects start from the same tree.
    shop.setConfig(cluster.config());
    const atWork = () => podsWith('/pilot/home/tries');

    const running = shop.run(...flags);
    await expect.poll(async () => running.exitCode !== null || (await atWork()).length === lanes, PATIENTLY).toBe(true);
    if (running.exitCode !== null) expect.fail((await running).all);
    const pods = await atWork();
    expect(new Set(pods.map(({ lane }) => lane)).size).toBe(lanes);

    await cluster.kubectl(['-n', 'pilot', 'delete', 'pod', pods.find(({ text }) => text === '1-1;').name]);
    await expect.poll(async () => (await atWork()).map(({ text }) => text), PATIENTLY).toContain('1-1;1-1;');
    expect(shop.events('attempt_started')).toHaveLength(lanes + 1);

    running.kill('SIGKILL');
    await expect.poll(cluster.runningPods, { ...PATIENTLY, timeout: 60_000 }).toEqual([]);
    shop.setScript(CALM);
    await exits(0, shop.run(...flags));
    await expect.poll(cluster.pods, PATIENTLY).toEqual([]);

    const calm = project({ plan: PLAN, turns: CALM, env: onEngine().env });
    cleanEngineAfterTest(calm.dataDir);
    calm.setConfig(onEngine().config);
    await exits(0, calm.run(...flags));
    expect(shop.git('show', 'plan-1-3:both.txt')).toBe('note 1-1\nnote 1-2');
    expect(finalTrees(shop)).toEqual(finalTrees(calm));
  },
);
