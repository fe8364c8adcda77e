import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tryLock } from '../../src/support/lock.js';
import { isRunning } from '../support/processes.js';
import { exits, project, SOON, stepsOf, TWO_TASKS } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { approved, standInProject, toolCall, worked } from '../support/stand-in.js';

const limitEvent = (info: object) => ({ type: 'rate_limit_event', rate_limit_info: info });
const causes = (shop: Pick<ReturnType<typeof project>, 'events'>) =>
  shop.events('attempt_finished').map(({ outcome }) => outcome.failure?.cause ?? outcome.kind);

describe('a CLI that', () => {
  itInSoak('gives its result and never exits keeps its success', async () => {
    const shop = standInProject({ implement: [{ end: 'linger' }] });
    await exits(0, shop.run());
    expect(causes(shop)).toEqual(['worked', 'reviewed']);
  });

  itInSoak('falls silent after a tool result is tried again in its conversation, and then in a new one', async () => {
    const limits = { idle: '2s', retry_delay: '10ms' };
    const shop = standInProject({ implement: [{ lines: toolCall(false), end: 'silence' }] }, { config: { limits } });
    expect(await exits(2, shop.run())).toContain('implement: timeout');
    expect(shop.calls('implement').map((args) => args.join(' ').includes('--resume talk-implement'))).toEqual([
      false,
      true,
      false,
    ]);
  });

  itInSoak('prints a line of 70 MB has it skipped, and both ends of it logged', async () => {
    const shop = standInProject({ implement: [{ flood: { lines: 1, bytes: 70e6 } }] });
    expect(await exits(0, shop.run())).toContain('too long to read');
    const log = shop.read(shop.events('attempt_started')[0].log);
    expect(log.length).toBeLessThan(21 * 2 ** 20);
    expect([log.slice(0, 200), log.slice(-1000)]).toEqual([
      expect.stringContaining('"init"'),
      expect.stringContaining('"result"'),
    ]);
  });

  itInSoak('fails at once every time stops the run with its message after three tries', async () => {
    const shop = standInProject({ implement: [{ crash: 'unknown option --frobnicate' }] });
    expect(await exits(2, shop.run())).toMatch(/agent_failed.+unknown option --frobnicate/s);
    expect(shop.calls('implement')).toHaveLength(3);
  });

  it('leaves a server holding its stdout still ends its step, and the server with it', async () => {
    const shop = standInProject({ implement: [{ server: true }] });
    await exits(0, shop.run());
    expect(isRunning(Number(readFileSync(`${shop.actsFile}.pid`, 'utf8')))).toBe(false);
  });

  itInSoak('is quiet while its build runs is not taken to hang', async () => {
    const turns = [{ step: 'implement', shell: 'sleep 12; echo built > built.txt' }];
    const shop = project({ config: { limits: { idle: '9s' } }, turns });
    await exits(0, shop.run());
    expect(causes(shop)).toEqual(['worked', 'reviewed']);
  });
});

describe("an agent's word does not", () => {
  itInSoak('pass the tests', async () => {
    const claim = [{ result: worked({ summary: 'All tests pass.' }) }];
    const config = { sandbox: { runtime: 'host' }, gate: { commands: ['test ! -e 1-1.txt'] } };
    const shop = standInProject({ implement: claim, rework: claim }, { config });
    const output = await exits(2, shop.run());
    expect(output).toContain('gate_failed');
    expect(output).not.toContain('All tests pass');
  });

  it('approve without a verdict that fits, or with tools that do not work', async () => {
    const review = [{ result: {} }, { result: approved({ verdict: 'lgtm' }) }, { lines: toolCall(true) }];
    const shop = standInProject({ review });
    expect(await exits(2, shop.run())).toMatch(/review: agent_failed.+Could not review/s);
    expect(causes(shop)).toEqual(['worked', 'no_result', 'no_result', 'no_result']);
  });

  it('signal a limit, and nor does a refused overage', async () => {
    const lines = [
      limitEvent({ status: 'allowed', overageStatus: 'rejected', resetsAt: Date.now() / 1000 + 3600 }),
      { type: 'assistant', message: { content: [{ type: 'text', text: "You've hit your usage limit" }] } },
    ];
    const shop = standInProject({
      implement: [{ lines, result: { is_error: true, api_error_status: 500 } }, { lines }],
    });
    await exits(0, shop.run());
    expect(causes(shop)).toEqual(['transient', 'worked', 'reviewed']);
  });
});

itInSoak('asks once when the usage query fails, warns, and goes on', async () => {
  const shop = standInProject({ usage: [{ error: '429 Too Many Requests' }] }, { plan: TWO_TASKS });
  const output = await exits(0, shop.run());
  expect(output.match(/The usage of claude is unknown.*/g)).toEqual([expect.stringContaining('429')]);
  expect(shop.calls('usage')).toHaveLength(1);
  expect(await exits(1, shop.pilot('usage'))).toContain('429 Too Many Requests');
});

itInSoak('gives a sign-in to one CLI at a time, across plans, and can be paused meanwhile', async () => {
  const shop = project();
  const held = await Promise.all(
    ['implementer', 'reviewer'].map((role) => tryLock(join(shop.dataDir, 'sign-ins', role))),
  );
  const running = shop.pilot('run', 'plan.md');
  let output = '';
  running.all.on('data', (chunk) => {
    output += chunk;
  });
  await expect.poll(() => output, SOON).toContain('waiting for the sign-in of implementer');
  await shop.pilot('pause');
  expect(await exits(2, running)).toContain('Paused');
  for (const lock of held) await lock.release();
  expect(stepsOf(shop)).toEqual([]);
});

itInSoak('pins the files of every attempt in the hub, failed ones too', async () => {
  const shop = project({ turns: [{ step: 'implement', shell: 'echo precious > work.txt', fault: 'unauthorized' }] });
  await exits(2, shop.run());
  const hub = (...args: string[]) => shop.git(`--git-dir=${shop.dataDir}/shop/hub.git`, ...args);
  expect(hub('show', `${hub('for-each-ref', '--format=%(refname)', 'refs/pilot/pins')}:work.txt`)).toBe('precious');
});

itInSoak('stops when an agent changes a watched path outside its clone', async () => {
  const shop = project({ files: { 'notes/kept.md': 'Keep this.\n' } });
  const path = join(shop.root, 'notes');
  shop.setConfig({ gate: { watch: [{ name: 'notes', path, exclude: ['cache/**'] }] } });
  const shell = `echo note > note.txt; mkdir -p '${path}/cache'; echo more > '${path}/kept.md'`;
  shop.setScript([{ step: 'implement', shell }]);
  const output = await exits(2, shop.run());
  expect(output).toMatch(/gate_finding.+notes\/kept.md/s);
  expect(output.slice(output.indexOf('Stopped'))).not.toContain('cache');
  await exits(0, shop.resume());
});
