import { expect, it } from 'vitest';
import { exits, project, stepsOf, WRITE_NOTE } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { send, serve } from './served.js';

it('serves the loopback and listed hosts alone, takes a plain form, and wants a token elsewhere', async () => {
  const turns = [{ ...WRITE_NOTE, result: { verification_items: [{ title: 'Read it' }] } }];
  const shop = project({ turns, config: { report: { hosts: ['shop.test'] } } });
  await exits(0, shop.run());
  const url = await serve(shop);
  const post = (form: object, headers = {}) => send(url, 'POST', headers, { version: '1', ...form });

  expect((await send(url)).headers).toMatchObject({ 'x-frame-options': 'DENY', 'cache-control': 'no-store' });
  expect(await send(url, 'HEAD')).toMatchObject({ status: 200, text: '' });
  expect(await send(url, 'PUT')).toMatchObject({ status: 405, headers: { allow: 'GET, HEAD, POST' } });
  expect(await send(`${url}other`)).toMatchObject({ status: 404, headers: { 'x-content-type-options': 'nosniff' } });
  expect(await send(url, 'GET', { host: 'other.test' })).toMatchObject({
    status: 403,
    text: expect.stringContaining('report.hosts'),
  });
  expect((await send(url, 'GET', { host: 'shop.test:3000' })).status).toBe(200);
  const refused = await Promise.all([
    post({}, { origin: 'http://other.test' }),
    post({}, { 'sec-fetch-site': 'cross-site' }),
    post({ version: 'one' }),
    post({ 'status:task/1-1/1': 'fine' }),
    post({ 'status:1': 'ok', partial: '1' }),
    post({ overall: 'x'.repeat(2 ** 20) }),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([403, 403, 400, 400, 400, 413]);
  expect(await post({ version: '7', overall: '<b>Keep me' })).toMatchObject({
    status: 409,
    text: expect.stringContaining('&lt;b&gt;Keep me'),
  });

  const form = { 'status:task/1-1/1': 'ng', 'comment:task/1-1/1': 'Too\r\nshort', 'status:unknown': 'ok' };
  expect(await post(form, { origin: 'http://shop.test' })).toMatchObject({
    status: 303,
    headers: { location: '/_koryluspilot/' },
  });
  expect(JSON.parse(shop.read('docs/private/plans/files/plan/verification-1.json'))).toEqual({
    version: 1,
    items: { 'task/1-1/1': { status: 'ng', comment: 'Too\nshort' } },
    comment: '',
    saved_at: expect.any(String),
  });
  expect(shop.read('docs/private/plans/files/plan/report-1.html')).toContain('Too\nshort');

  const open = new URL(await serve(shop, '0.0.0.0:0'));
  open.hostname = '127.0.0.1';
  const bare = open.origin + open.pathname;
  expect([(await send(bare)).status, (await send(`${bare}?token=guess`)).status]).toEqual([403, 403]);
  const cookie = String((await send(open.href)).headers['set-cookie']).split(';')[0];
  expect((await send(bare, 'GET', { cookie })).status).toBe(200);
  expect(await exits(1, shop.pilot('report', `-addr=127.0.0.1:${open.port}`))).toContain('choose another address');
});

itInSoak("appends a designer's tasks as text, and holds those with a protected area for approval", async () => {
  const plan = '## タスクリスト\r\n\r\n- [ ] **1-1**: メモを書く\r\n\r\n## 付録\r\n';
  const tasks = [
    { title: '表を足す <!--', details: ['**Verify**: `false`', '[ ] **9-9**: 偽物'], protected_areas: ['db'] },
  ];
  const shop = project({
    plan,
    trackPlan: false,
    config: { protected: [{ name: 'db', paths: ['db/**'] }] },
    turns: [{ step: 'feedback', result: { tasks } }],
  });
  await exits(0, shop.run());
  shop.write({ 'docs/private/plans/files/plan/verification-1.json': '{ "comment": "表も", ' });
  expect(await exits(1, shop.run())).toContain('verification-1.json: it is not JSON');
  shop.write({ 'docs/private/plans/files/plan/verification-1.json': '\uFEFF{ "comment": "表も" }' });

  expect(await exits(2, shop.run())).toContain('feedback_approval');
  await exits(2, shop.run());
  expect(shop.read('plan.md')).toMatch(
    /^## タスクリスト\r\n\r\n- \[x\] .+\r\n\r\n### フェーズfb1.+\r\n\r\n(.+\r\n){4}\r\n## 付録\r\n$/,
  );
  await exits(0, shop.resume());
  expect((await shop.status()).tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(['1-1 done', 'fb1-1 done']);
  expect(stepsOf(shop).filter((step) => step.startsWith('feedback'))).toEqual(['feedback designer']);
});
