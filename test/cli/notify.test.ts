import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { webServer } from '../sandbox/broker/servers.js';
import { exits, project, SOON, TWO_TASKS, WRITE_NOTE } from '../support/project.js';
import { itInSoak } from '../support/soak.js';

const NASTY = '<!channel> @everyone [click](https://example.com) $(touch pwned) \u001b]0;title\u0007';

async function receiver(status = 200) {
  const bodies: string[] = [];
  const { url } = await webServer(async (request, response) => {
    bodies.push(await text(request));
    response.writeHead(status).end();
  });
  return { url, bodies };
}

itInSoak("tells of a stop and the finish, once each, with an agent's words as text", async () => {
  const { url, bodies } = await receiver();
  const shop = project({
    env: { HOOK: `${url}/hook` },
    config: { notify: { webhook_env: 'HOOK', command: 'echo "$PILOT_EVENT $PILOT_MESSAGE" >> ../told' } },
    turns: [{ step: 'implement', result: { status: 'escalated', escalations: [{ question: NASTY }] } }, WRITE_NOTE],
  });
  expect(await exits(2, shop.run())).not.toContain('\u001b');
  await exits(0, shop.resume());
  await exits(0, shop.run());

  const [stop, ...rest] = bodies.map((body) => JSON.parse(body));
  expect(stop).toMatchObject({ event: 'stopped', reason: 'escalated', mrkdwn: false, allowed_mentions: { parse: [] } });
  expect(stop.text).toContain('&lt;!channel&gt;');
  expect(stop.content).toContain(String.raw`\@everyone \[click\]`);
  expect(rest).toMatchObject([{ event: 'finished' }]);
  expect(shop.read('../told')).toMatch(/^stopped .+\$\(touch pwned\).+pilot run plan.md\nfinished /s);
  expect(shop.has('pwned')).toBe(false);
});

itInSoak('tells of a long wait, and of a sign-in that expired, in plain text for ntfy', async () => {
  const { url, bodies } = await receiver();
  const shop = project({
    plan: TWO_TASKS,
    config: { notify: { webhook: url, format: 'ntfy' }, usage: { long_wait: '1s', reset_margin: '0s' } },
    turns: [
      { step: 'implement', fault: 'usage_limit', usage: { resets_in: '5s' } },
      { step: 'implement', fault: 'unauthorized' },
    ],
  });
  const running = shop.run();
  await expect
    .poll(() => bodies, SOON)
    .toEqual([expect.stringMatching(/^pilot waiting: plan.md in shop\nWaiting until/)]);
  await exits(2, running);
  expect(bodies[1]).toContain('Task 1-1: auth.');
  expect(shop.events('attempt_started')).toHaveLength(2);
});

itInSoak("only warns when notifying fails, and keeps the webhook's path to itself", async () => {
  const { url } = await receiver(500);
  const shop = project({ config: { notify: { webhook: `${url}/password`, command: ['no-such-program'] } } });
  const output = await exits(0, shop.run());
  expect(output.match(/A notification was not sent/g)).toHaveLength(2);
  expect(output).not.toContain('password');
});
