import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { turnsThatStop } from '../core/night.js';
import { exits } from '../support/project.js';
import { send, serve, startServer } from './served.js';
import { staged } from './staged.js';

const TWO_STOPS = {
  tasks: ['One', 'Two'],
  turns: { ...turnsThatStop('1-1').escalated, ...turnsThatStop('1-2').gate_failed },
};

it('changes nothing for a request with no token, a wrong or expired link, another site or too much text', async () => {
  const shop = staged(TWO_STOPS, { report: { url: 'https://pilot.test' } });
  shop.goOn();
  await shop.hold();
  const whole = await serve(shop);
  const [bare, link] = [whole.split('?')[0], shop.linkTo(whole, '1')];
  const files = () => execaSync('sh', ['-c', 'find . -type f -exec cksum {} + | sort'], { cwd: shop.root }).stdout;
  const before = files();
  const answer = { do: 'answer', run: shop.night.state.startedAt, stop: '1', note: 'Blue' };
  const post = async (url: string, form = {}, headers = {}) =>
    (await send(url, 'POST', headers, { ...answer, ...form })).status;

  const preview = await send(link);
  expect(preview).toMatchObject({ status: 200, text: expect.stringContaining('needs your decision') });
  expect([preview.text.includes('1-2'), preview.headers['set-cookie']]).toEqual([false, undefined]);
  const gateLog = encodeURIComponent(shop.night.work('1-2').gates[0].result.commands[0].log);
  expect({
    readWithNoToken: (await send(bare)).status,
    plansWithNoToken: (await send(`${bare}plans/`)).status,
    noToken: await post(bare),
    linkAsToken: await post(`${bare}?token=${link.split('/').at(-1)}`),
    tokenAsLink: await post(`${bare}link/${whole.split('=')[1]}`),
    expired: await post(shop.linkTo(whole, '1', { lifetime: -2000 })),
    altered: await post(link.replace(/-1-(?=\w+$)/, '-2-'), { stop: '2' }),
    anotherStop: await post(shop.linkTo(whole, '2')),
    anotherTask: await post(link, { do: 'drop', stop: '2', task: '1-2', redos: '0' }),
    pauseByLink: await post(link, { do: 'pause' }),
    checklistByLink: (await send(link, 'POST', {}, { version: '1', 'note:1': 'Mine' })).status,
    anotherSite: await post(link, {}, { 'sec-fetch-site': 'cross-site' }),
    anotherOrigin: await post(whole, {}, { origin: 'https://other.test' }),
  }).toSatisfy((statuses) => Object.values(statuses).every((status) => status === 403));
  expect(await post(link, { note: 'x'.repeat(2 ** 20) })).toBe(413);
  expect(await post(link, { run: 'an earlier one' })).toBe(409);
  expect((await send(shop.linkTo(whole, '7', { scope: 'report' }))).status).toBe(410);
  for (const query of [`log=${gateLog}`, 'log=.git/config', 'diff=1-2'])
    expect((await send(`${link}?${query}`)).status).toBe(404);
  expect(files()).toBe(before);

  expect(await post(link, { partial: '1' }, { origin: 'https://pilot.test' })).toBe(202);
  expect(shop.inbox.queued()).toMatchObject([{ message: { stop: 0, note: 'Blue' } }]);
});

it('takes a reply once, says where it stands, and keeps the text of one that comes too late', async () => {
  const shop = staged(TWO_STOPS);
  shop.goOn();
  const server = await startServer(shop);
  const form = { do: 'answer', run: shop.night.state.startedAt, stop: '1', note: 'Blue', partial: '1' };
  const post = (more = {}) => send(server.url, 'POST', {}, { ...form, ...more });

  expect([(await post()).status, (await post()).status, shop.inbox.queued().length]).toEqual([202, 202, 1]);
  expect(await post({ note: 'Green' })).toMatchObject({
    status: 422,
    text: expect.stringContaining('Another reply to this stop is queued'),
  });
  expect(await exits(1, shop.pilot('answer', '1-1', '-note=Red'))).toMatch(/is refused.+Red/s);
  expect(await exits(0, shop.pilot('answer', '1-2', '-note=Again'))).toContain('is queued');
  expect((await send(server.url)).text).not.toMatch(/class="need" href="#stop-/);
  shop.goOn();
  expect((await post()).status).toBe(200);
  expect((await shop.status()).replies.map(({ status, texts }) => `${status} ${texts}`)).toEqual([
    'taken Blue',
    'refused Green',
    'refused Red',
    'taken Again',
  ]);
  const late = await send(server.url, 'POST', {}, { version: '1', partial: '1', 'note:0': '<b>Late' });
  expect(late).toMatchObject({ status: 409, text: expect.stringContaining('&lt;b&gt;Late') });

  // A second pilot stands by at the same address, and takes over.
  await server.kill();
  const first = await startServer(shop, new URL(server.url).host);
  const second = await serve(shop, new URL(server.url).host);
  expect(second).toMatch(/\/plans\/\w+\/$/);
  await first.kill();
  await expect.poll(() => send(second).catch(() => null), { timeout: 30_000 }).toMatchObject({ status: 200 });
  expect((await send(second, 'GET', { 'x-forwarded-for': '10.0.0.1' })).status).toBe(200);
  expect((await send(second.replace(/\w+\/$/, ''), 'GET', { 'x-forwarded-for': '10.0.0.1' })).status).toBe(403);
});

it('sends a live run what a script posts in the fields of the first release', async () => {
  const shop = staged(TWO_STOPS);
  shop.goOn();
  await shop.hold();
  await send(await serve(shop), 'POST', {}, { version: '1', partial: '1', 'note:0': ' Blue ' });
  expect(shop.inbox.queued()).toMatchObject([{ message: { kind: 'answer', stop: 0, note: ' Blue ' } }]);
});
