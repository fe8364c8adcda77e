import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { newPage } from '../support/browser.js';
import { exits, project, requestChanges, type Scene, stepsOf } from '../support/project.js';

const THE_NIGHT = [
  { step: 'implement', fault: 'overloaded' },
  { step: 'implement', shell: 'echo note > note.txt; touch broken' },
  { step: 'rework', shell: 'rm broken; echo half-$((1 + 1))', fault: 'hang' },
  { step: 'review', shell: 'cat note.txt', result: requestChanges() },
  { step: 'review', shell: 'cat note.txt' },
  { step: 'fix', expect_prompt: 'Too terse', shell: 'echo more >> note.txt' },
];

/** The designer writes the plan. Its task then meets an outage, a failed gate, a kill and a review's request. */
export async function passesAHardNight(config: Scene['config'], env = {}, canResume = true) {
  const files = { 'AGENTS.md': 'Be kind.\n', '.github/CODEOWNERS': '* @shop\n' };
  const shop = project({ runtime: 'docker', trackPlan: false, config, env, files, turns: THE_NIGHT });
  await exits(0, shop.pilot('plan', 'Write a note', '--script', shop.script, '--out', 'drafted.md'));
  shop.write({ 'plan.md': shop.read('drafted.md') });

  const first = shop.run();
  const log = () => shop.events('attempt_started').find(({ step }) => step === 'rework')?.log ?? 'none';
  const isHalfWay = () => (shop.has(log()) && shop.read(log()).includes('half-2')) || first.exitCode !== null;
  await expect.poll(isHalfWay, { timeout: 240_000, interval: 200 }).toBe(true);
  first.kill('SIGKILL');
  expect((await first).signal, (await first).all).toBe('SIGKILL');
  shop.setScript(
    THE_NIGHT.map((turn) => (turn.step === 'rework' ? { step: 'rework', expect_prompt: 'interrupted' } : turn)),
  );
  await exits(0, shop.pilot('run'));

  expect(
    stepsOf(shop)
      .map((each) => each.split(' ')[0])
      .join(' '),
  ).toBe('implement implement rework rework review fix review');
  const [branch] = shop.branches().filter((name) => /^plan-\d/.test(name));
  expect(shop.git('diff', '--name-only', 'main', branch)).toBe('note.txt');
  expect(shop.git('show', `${branch}:note.txt`)).toBe('note\nmore');
  const conversations = new Set(
    shop
      .events('conversation_known')
      .slice(1, 4)
      .map(({ conversation }) => conversation),
  );
  expect(conversations.size).toBe(canResume ? 1 : 0);
  expect(shop.events('host_refused')).toEqual([]);
}

const APPLICATION = `require('node:http').createServer((_, response) => {
  response.setHeader('content-type', 'text/html');
  response.end('<h1>Tea shop</h1><button onclick="cart.textContent = 20 + 21 + \\' cups\\'">Buy</button><p id="cart">Empty</p>');
}).listen(Number(process.argv[2]), '127.0.0.1');`;

export async function clicksThroughAnApplication(runtime: 'host' | 'docker', env = {}, tool = 'claude') {
  const port = 20_000 + (process.pid % 10_000);
  const browser = (name: string, input: object, expected?: string) => ({
    mcp: 'browser',
    tool: `browser_${name}`,
    input,
    expect: expected,
  });
  const screenshots = ['cart.png', 'fake.png', 'huge.png', 'gone.png'];
  const shop = project({
    runtime,
    env,
    files: { 'server.js': APPLICATION, '.gitignore': 'fake.png\nhuge.png\n' },
    config: { roles: { implementer: { tool, browser: true }, reviewer: { tool: 'codex' } } },
    turns: [
      {
        step: 'implement',
        expect_prompt: 'headless Chromium',
        shell: `touch done; echo '<svg onload="alert(1)"/>' > fake.png; head -c 3000000 /dev/zero > huge.png
          setsid nohup node server.js ${port} >/dev/null 2>&1 &
          until node -e 'fetch("http://127.0.0.1:${port}")' 2>/dev/null; do sleep 0.1; done`,
        use: [
          browser('navigate', { url: `http://localhost:${port}/` }),
          browser('click', { target: 'button' }),
          browser('snapshot', {}, '41 cups'),
          browser('take_screenshot', { filename: 'cart.png', scale: 'css' }),
        ],
        result: { verification_items: [{ kind: 'screen', title: 'Buy tea', target: '/', screenshots }] },
      },
    ],
  });
  const output = await exits(0, shop.run());

  expect(shop.git('diff', '--name-only', 'main', 'plan-1-1')).toBe('done\nplan.md');
  expect(output).toContain('The screenshot fake.png is left out');
  expect(shop.events('host_refused')).toEqual([]);
  const page = await newPage(390);
  await page.goto(pathToFileURL(join(shop.root, 'docs/private/plans/files/plan/report-1.html')).href);
  const item = page.getByRole('group', { name: /Buy tea/ });
  expect(await item.locator('img').evaluateAll((all) => all.map((each) => each.naturalWidth))).toEqual([1280]);
  expect(await item.innerText()).toMatch(/fake.png.*not a PNG.*huge.png.*over 2 MB.*gone.png.*no such file/s);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
}
