import { expect, it } from 'vitest';
import { exits } from '../support/project.js';
import { standInProject } from '../support/stand-in.js';

it('shows why a gate failed, between the work and the rework', async () => {
  const command = String.raw`test ! -e broken || { seq 40; printf '\033[2Jthe till is broken\n'; exit 3; }`;
  const shop = standInProject(
    {
      implement: [{ shell: 'echo note > note.txt; touch broken' }],
      rework: [{ shell: "rm broken; echo 'x = 1  # noqa' > a.py" }, { shell: 'rm a.py' }],
    },
    { config: { gate: { commands: [command] } } },
  );
  await exits(0, shop.run());
  const { stdout } = await shop.pilot('logs', '--task', '1-1');

  expect(stdout.match(/(?<=^== 1-1 )\w+/gm)).toEqual(['implement', 'gate', 'rework', 'gate', 'rework', 'review']);
  expect(stdout).toMatch(/failed with exit code 3\n {2}\| 30\n.+\| the till is broken\n/s);
  expect(stdout).not.toContain('\u001b');
  expect(shop.read(/All of its output: (.+)/.exec(stdout)?.[1] ?? '')).toMatch(/^1\n2\n/m);
  expect(stdout).toMatch(/^- \w+ a\.py:1: /m);
});
