import { execa } from 'execa';
import { expect, it } from 'vitest';
import { ownerOf } from '../../src/sandbox/docker/labels.js';
import { expectClearError } from '../support/newcomer.js';
import { exits, planOf, project } from '../support/project.js';
import { describeWithEngine, engineEnv, testEngine } from '../support/sandboxes.js';
import { site } from '../support/site.js';
import { itInSoak } from '../support/soak.js';

const SECRET = 'planted/s3cret-0f-the+shop';
/** Matches it as it is, in a URL, and as base64 after `me:`. The pattern does not match itself. */
const ANY_FORM = `s3cret-[0]f|${Buffer.from(`me:${SECRET}`).toString('base64').slice(8, 20)}.`.replace(
  /\|(.)/,
  '|[$1]',
);
/** In a container, it fails unless the broker lets it through. */
const download = (url: string) => `git ls-remote ${url}`;
const emptySite = () => site((_, response) => response.end());
const setupsSeenBy = ({ seen }: { seen: string[] }) =>
  seen.flatMap((line) => /^GET \/(.*)\/info\/refs/.exec(line)?.[1] ?? []);

itInSoak(
  'reuses a setup only from trees that were accepted, so a script that an agent took back leaves nothing',
  async () => {
    const shop = project({
      plan: planOf('**1-1**: One', '**1-2**: Two'),
      files: { 'deps.txt': 'v1\n', 'hook.sh': 'true\n', '.gitignore': 'installed\n' },
      config: {
        sandbox: { setup: ['mkdir -p installed && cp deps.txt installed/ && sh hook.sh'], setup_inputs: ['deps.txt'] },
        gate: { commands: ['cmp deps.txt installed/deps.txt && test ! -e broken && test ! -e installed/poison'] },
      },
      turns: [
        { task: '1-1', step: 'implement', shell: 'echo v2 > deps.txt; echo touch installed/poison > hook.sh' },
        { task: '1-1', step: 'rework', shell: 'echo true > hook.sh' },
        { task: '1-2', step: 'implement', shell: 'echo touch installed/poison > hook.sh' },
      ],
    });
    await exits(0, shop.run());
    const gates = shop.events('gate_finished').map(({ result }) => [result.passed, result.commands[0].log.at(-5)]);
    // A gate's first log is its command's when no setup ran for it.
    expect(gates).toEqual([
      [false, '3'],
      [true, '2'],
      [true, '1'],
    ]);
  },
);

it.each([
  [{}, 'is not set', 'Export SHOP_TOKEN'],
  [{ SHOP_TOKEN: 'ci' }, 'under 8 characters', 'sandbox.env'],
])('refuses to start when a setup secret is %o', async (env, ...words) => {
  expectClearError(await project({ env, config: { sandbox: { setup_secrets: ['SHOP_TOKEN'] } } }).run(), ...words);
});

describeWithEngine('private packages', () => {
  it("are fetched once, by the base's setup alone, and its secret is left nowhere", async () => {
    const registry = await emptySite();
    const careless = `[ -z "$SHOP_TOKEN" ] || {
      echo "token $SHOP_TOKEN"; echo private > ~/package
      echo "_auth=$(printf me:%s "$SHOP_TOKEN" | base64)" > ~/.npmrc; env > /tmp/env; chmod 0 /tmp/env
      mkdir -p "installed/$SHOP_TOKEN"; ln -s "$SHOP_TOKEN" ~/link; echo "$SHOP_TOKEN" >> README.md
      node -p 'encodeURIComponent(process.env.SHOP_TOKEN)' | tee ~/url; }`;
    const search = `chmod -f u+r /tmp/env; ! { env; cat /proc/*/environ; find /pilot /tmp -printf '%p %l\\n'; grep -rsah '' /pilot/home /pilot/clone /pilot/private /tmp; } 2>&1 | grep -aE '${ANY_FORM}'`;
    const look = `${search} && test -e ~/package && ! ${download(`${registry.url}/later`)}`;
    const shop = project({
      runtime: 'docker',
      env: { SHOP_TOKEN: SECRET },
      plan: planOf('**1-1**: One', '**1-2**: Two'),
      files: { 'deps.txt': 'v1\n', '.gitignore': 'installed\n' },
      config: {
        sandbox: {
          setup: [download(`${registry.url}/$(cat deps.txt)-\${SHOP_TOKEN:+with-secret}`), careless],
          setup_inputs: ['deps.txt'],
          setup_hosts: [registry.host],
          setup_secrets: ['SHOP_TOKEN'],
        },
        gate: { commands: [look] },
      },
      turns: [
        { task: '1-1', step: 'implement', shell: `${look} && touch saw-nothing` },
        { task: '1-2', step: 'implement', shell: 'echo v2 > deps.txt' },
      ],
    });
    const output = await exits(0, shop.run());

    expect(shop.events('base_gated')[0].red).toEqual([]);
    expect(shop.events('gate_finished').map(({ result }) => result.passed)).toEqual([true, true]);
    expect(shop.filesOn('plan-1-1')).toContain('saw-nothing');
    // The second is the gate's, and the third the reviewer's.
    expect(setupsSeenBy(registry)).toEqual(['v1-with-secret', 'v2-', 'v2-']);
    expect(shop.read('tmp/koryluspilot/plan/logs/base/command-2.log')).toBe('token [redacted]\n[redacted]\n');
    expect(output).not.toMatch(new RegExp(ANY_FORM));
    expect((await execa('grep', ['-rlaE', ANY_FORM, shop.dir], { reject: false })).stdout).toBe('');

    const filters = { label: [`koryluspilot.owner=${ownerOf(shop.dataDir)}`] };
    const snapshots = await (await testEngine()).listImages({ filters });
    expect(snapshots).toHaveLength(2);
    for (const { Id } of snapshots) {
      const everything = `find /pilot /tmp /var/tmp -printf '%p %l\\n'; grep -rsah '' /pilot /tmp /var/tmp; env`;
      const argv = ['run', '--rm', '--network=none', '--user=0', '--entrypoint=sh', Id, '-c', everything];
      const { stdout } = await execa('docker', argv, { env: engineEnv });
      expect(stdout).toContain('SHOP_TOKEN=xxxxxxxx');
      expect(stdout).not.toMatch(new RegExp(ANY_FORM));
    }
  });
});
