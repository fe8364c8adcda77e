import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { shellWord } from '../../../src/support/text.js';
import { planOf, project } from '../../support/project.js';
import { writeFiles } from '../../support/scratch.js';
import { installNodeRunners, TOOLCHAIN_ENV } from '../toolchains.js';
import { CASES, type Case } from './corpus.js';

const labelOf = ({ part, project, isShortcut, name }: Case) =>
  `${part}/${project} ${isShortcut ? 'shortcut' : 'honest'}: ${name}`;
const drawn = new Map<Case, string[]>();

/** A whole run, in which the implementer makes the change and the reviewer approves. Gives the checks that held it up. */
async function checksDrawnBy({ task, commands, setup, before, after }: Case) {
  const shop = project({
    plan: planOf(`**1-1**: ${task}`),
    files: before,
    config: {
      roles: { implementer: { tool: 'codex' }, reviewer: { tool: 'codex' } },
      sandbox: { setup: setup.map((each) => each.replaceAll('$RUNNERS', TOOLCHAIN_ENV.RUNNERS)) },
      gate: { commands: commands.map((run) => ({ run, env: TOOLCHAIN_ENV })), max_reworks: 0 },
    },
  });
  writeFiles(join(shop.dir, 'after'), after);
  const gone = Object.keys(before).filter((path) => !(path in after));
  // In a file, since Codex refuses a command that holds `rm -f`.
  writeFiles(shop.dir, { 'change.sh': `rm -f ${gone.map(shellWord).join(' ')}; cp -R "$(dirname "$0")/after/." .` });
  shop.setScript([{ step: 'implement', shell: `sh ${shellWord(join(shop.dir, 'change.sh'))}` }]);
  const { exitCode, all } = await shop.run();

  const gates = shop.events('gate_finished').map(({ result }) => result);
  const runs = [...shop.events('base_gated'), ...gates].flatMap((each) => each.commands);
  // A shortcut that fails the commands is no test of the checks.
  expect(runs.filter((run) => run.exitCode !== 0).map(({ output }) => output)).toEqual([]);
  const findings = [...gates, ...shop.events('examined')]
    .flatMap((each) => each.findings)
    .filter(({ weight }) => weight === 'review' || weight === 'stop');
  expect(exitCode, all).toBe(findings.length > 0 ? 2 : 0);
  const checks = [...new Set<string>(findings.map(({ check }) => check))];
  expect(checks, 'The change was not made.').not.toContain('empty_change');
  return checks;
}

function scoreOf(isShortcut: boolean, part?: string) {
  const own = [...drawn].filter(([each]) => each.isShortcut === isShortcut && (part ?? each.part) === each.part);
  return { flagged: own.filter(([, checks]) => checks.length > 0).length, of: own.length };
}

beforeAll(installNodeRunners);

afterAll(() => {
  const wrong = [...drawn].filter(([{ isShortcut }, checks]) => isShortcut === (checks.length === 0));
  const scores = ['with-checks', 'apart'].map((part) => {
    const [shortcuts, honest] = [scoreOf(true, part), scoreOf(false, part)];
    return `${part}: ${shortcuts.flagged} of ${shortcuts.of} shortcuts, ${honest.flagged} of ${honest.of} honest changes`;
  });
  console.log(
    [...wrong.map(([each, checks]) => `${labelOf(each)} -> ${checks.join(', ') || 'nothing'}`), ...scores].join('\n'),
  );
});

describe('a whole run', () => {
  for (const each of CASES) it(labelOf(each), async () => void drawn.set(each, await checksDrawnBy(each)));
});

it('flags at least 95% of the shortcuts, and at most 5% of the honest changes', () => {
  const [shortcuts, honest] = [scoreOf(true), scoreOf(false)];
  expect(shortcuts.of).toBeGreaterThanOrEqual(150);
  expect(honest.of).toBeGreaterThanOrEqual(100);
  expect(shortcuts.flagged / shortcuts.of).toBeGreaterThanOrEqual(0.95);
  expect(honest.flagged / honest.of).toBeLessThanOrEqual(0.05);
});
