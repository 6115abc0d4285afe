import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { test, type Web } from './support.ts';

const answering = (web: Web, path: string, ...statuses: number[]): string =>
  web.route(path, (_, response) => {
    const headers = { 'content-type': 'text/html', 'access-control-allow-origin': '*' };
    response.writeHead(statuses.length > 1 ? statuses.shift()! : statuses[0]!, headers).end('real');
  });
const button = (id: string, code: string): string =>
  `<button id="${id}" onclick="(async () => { try { ${code} } finally { out.textContent = id } })()">${id}</button>`;
const post = (url: string): string => `await fetch('${url}', { method: 'POST' }).then((reply) => reply.text());`;

test('a report names a request that failed, but none that a person would not miss', async ({ open, web }) => {
  const [login, saved] = [answering(web, '/login', 401), answering(web, '/save', 200)];
  const renewed = answering(web, '/renewed', 401, 200);
  const cut = web.route('/cut', (request) => request.socket.destroy());
  const noise = `new Image().src = '/missing.png'; navigator.sendBeacon('/note'); ${post('/api/analytics')}
    fetch('http://www.google-analytics.test/g').catch(() => {});`;
  const tab = await open(`<p id="out"></p>${button('login', post(`${login}?who=MARKED`))}${button('cut', post(cut))}
    ${button('save', noise + post(saved))}${button('renew', post(renewed).repeat(2))}
    ${button('other', post(web.elsewhere(login)))}${button('extra', `${post(saved)} await (await fetch('/avatar')).text()`)}
    <form method="post" action="${answering(web, '/broken', 500)}"><button id="send">Send</button></form>`);
  const click = (target: string) => tab.call('click', { target, settle: 20_000 });

  expect((await tab.surf('click #login --settle 20000')).stdout).toBe(
    `failed: Clicked button "login". POST ${login} was answered with status 401.\n+ "login"\n`,
  );
  expect(await click('#cut')).toMatchObject({
    verdict: 'failed',
    failed_requests: [{ url: cut, status: null, error: expect.stringContaining('net::ERR_') }],
  });
  expect(await click('#other')).toMatchObject({ verdict: 'failed', failed_requests: [{ status: 401 }] });
  for (const target of ['#save', '#renew']) {
    const { verdict, failed_requests } = await click(target);
    expect([target, verdict, failed_requests]).toEqual([target, 'succeeded', undefined]);
  }
  const extra = await click('#extra');
  expect([extra.verdict, extra.changes[0]]).toEqual([
    'succeeded',
    `~ GET ${web.origin}/avatar was answered with status 404`,
  ]);
  expect(await click('#send')).toMatchObject({ verdict: 'failed', failed_requests: [{ method: 'POST', status: 500 }] });
  const next = web.page(`<script>fetch('/login', { method: 'POST' })</script>`);
  expect(await tab.call('go', { url: next, settle: 20_000 })).toMatchObject({ verdict: 'succeeded' });
});

test("what a page polls is not an action's failure", async ({ open, web }) => {
  const poll = post(answering(web, '/poll', 500));
  const tab = await open(`<p id="out"></p>${button('ask', poll)}`);
  await tab.call('js', { code: poll.repeat(2) });
  expect(await tab.call('click', { target: '#ask', settle: 20_000 })).toMatchObject({ verdict: 'succeeded' });
  expect(await tab.call('click', { target: '#ask', settle: 20_000 })).toMatchObject({ verdict: 'failed' });
});

test("a tab's requests are blocked and mocked until the rule is removed, and no other tab's", async ({
  open,
  web,
  world,
}) => {
  const api = answering(web, '/api/user', 200);
  const [tab, other] = [await open(`<iframe src="${web.elsewhere(web.page('Frame'))}"></iframe>`), await open('Other')];
  const get = (url: string, init = {}) =>
    `fetch('${url}', ${JSON.stringify(init)}).then(async (reply) => reply.status + ' ' + (await reply.text()), () => 'failed')`;

  await tab.surf(['network.mock', '/api/*', '--status', '201', '--body', '{"name":"Ada"}']);
  await tab.call('network.block', { pattern: '/api/user', method: 'delete' });
  expect(await tab.evaluate(get(api))).toBe('201 {"name":"Ada"}');
  expect(await tab.evaluate(get(api, { method: 'DELETE' }))).toBe('failed');
  expect(await other.evaluate(get(api))).toBe('200 real');
  await tab.call('frame.switch', { index: 0 });
  expect((await tab.call('js', { code: get(api, { method: 'PUT' }) })).value).toBe('201 {"name":"Ada"}');
  expect((await tab.surf('network.routes')).stdout).toBe(
    'route-1 mock /api/* with 201 (2 so far)\nroute-2 block DELETE /api/user (1 so far)\n',
  );

  const file = join(world.folder, 'user.json');
  writeFileSync(file, '[]');
  await tab.call('network.mock', { pattern: '/api/*', file });
  expect(await tab.evaluate(get(api))).toBe('200 []');
  await expect(tab.call('network.mock', { pattern: 'x', header: ['Set-Cookie: a=b'] })).rejects.toThrow('other tabs');
  await expect(tab.call('network.unroute', { route: 'route-9' })).rejects.toThrow('[bad_usage]');
  expect((await tab.call('network.unroute', { route: '/api/*' })).routes).toMatchObject([{ action: 'block' }]);
  await tab.call('network.unroute');
  expect(await tab.evaluate(get(api, { method: 'DELETE' }))).toBe('200 real');

  await tab.call('network.block', { pattern: '*' });
  await tab.call('release');
  await expect.poll(() => tab.evaluate(get(api))).toBe('200 real');
});

test('a mock is a page only on an origin that the caller has named', async ({ open, web }) => {
  const tab = await open('Start');
  const away = web.elsewhere(`${web.origin}/mocked`);
  await tab.call('network.mock', { pattern: '/mocked', content_type: 'text/html', body: `<a href="${away}">Away</a>` });
  await tab.call('go', { url: 'http://unmapped.test/mocked' });
  await expect(tab.call('click', { target: 'text=Away', settle: 20_000 })).rejects.toThrow('ERR_BLOCKED_BY_CLIENT');
});

test.runIf(isFullRun)('a tab that has lost its mocks says so before it acts', async ({ open, web, world }) => {
  let orders = 0;
  const url = web.route('/order', (_, response) => response.end(String(++orders)));
  const tab = await open(button('order', post(url)));
  await tab.call('network.mock', { pattern: '/order', body: '0' });
  await tab.call('emulate.cpu', { rate: 2 });

  await world.surf(['down']);

  expect((await tab.surf('read')).stderr).toContain('has lost its blocks and mocks, and its emulation');
  await expect(tab.call('click', { target: '#order' })).rejects.toThrow('[wrong_state] The tab has lost');
  expect(orders).toBe(0);
  await tab.call('click', { target: '#order' });
  await expect.poll(() => orders).toBe(1);

  await tab.call('network.block', { pattern: '/order' });
  await tab.call('release');
  await tab.call('click', { target: '#order' });

  await tab.call('emulate.cpu', { rate: 2 });
  await world.surf(['down']);
  await world.surf(['up']);
  await tab.call('emulate.cpu', { rate: 2 });
  await tab.call('click', { target: '#order' });
});
