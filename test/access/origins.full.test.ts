import { describe, expect } from 'vitest';
import { openTab } from '../browser/support.ts';
import type { World } from '../support/world.ts';
import { policyTest, redirect } from './support.ts';

const REFUSED = '[policy_denied]';

/** Markup whose `#it` leads to TO when it is clicked. */
const ways = {
  link: '<a id=it href="TO">Go</a>',
  form: '<form method=post action="TO"><button id=it>Go</button></form>',
  script: `<button id=it onclick="location = 'TO'">Go</button>`,
  'link to a new tab': '<a id=it target=_blank href="TO" onclick="event.stopImmediatePropagation()">Go</a>',
  'form for a new tab': '<form target=_blank method=post action="TO"><button id=it>Go</button></form>',
  'window.open': `<button id=it onclick="window.open('TO', '', 'noopener')">Go</button>`,
  'link in no document': `<button id=it onclick="Object.assign(document.createElement('a'), { href: 'TO', target: '_blank' }).click()">Go</button>`,
};

const urlsOf = async (world: World): Promise<string[]> => (await world.person.tabs()).map(({ url }) => url);

const tests = { cdp: policyTest({ link: 'cdp' }), extension: policyTest({ link: 'extension' }) };

describe.for(['cdp', 'extension'] as const)('over %s', (link) => {
  const test = tests[link];

  test('a mock is no way to a denied origin, nor is its removal', async ({ world, web, denied, obey }) => {
    obey({ deniedOrigins: [denied.origin], allowEvaluate: true });
    const url = web.page(`<a id=away href="${denied.origin}/mocked">Away</a><a id=moved href="/moved">Moved</a>`);
    const tab = await openTab(world, url);
    const click = (target: string) => tab.call('click', { target, settle: 20_000 });
    await tab.call('network.mock', { pattern: '/moved', status: 302, header: [`Location: ${denied.origin}/real`] });
    await expect(click('#moved')).rejects.toThrow(REFUSED);
    await tab.call('network.unroute');
    await expect(click('#away')).rejects.toThrow(REFUSED);

    await tab.call('network.mock', { pattern: '/mocked', content_type: 'text/html', body: 'Mocked' });
    await expect(tab.call('go', { url: `${denied.origin}/mocked` })).rejects.toThrow(REFUSED);
    await expect(click('#away')).rejects.toThrow(/policy_denied|ERR_BLOCKED_BY_CLIENT/);
    expect(await tab.evaluate('location.origin')).not.toBe(denied.origin);
    expect(denied.requests).toEqual([]);
    await world.person.close(tab);
  });

  test.for(Object.entries(ways))(
    'a %s reaches an allowed origin, and no denied one',
    async ([, html], { world, web, denied, obey }) => {
      obey({ deniedOrigins: [denied.origin] });
      const click = async (to: string) => {
        const { id: tab_id } = await world.call('tab.new', { url: web.page(html.replace('TO', to)) });
        return world.call('click', { tab_id, selector: '#it', trusted: true, settle: 500 });
      };
      let isRedirected = false;
      const away = web.route('/away', (_, response) =>
        response.writeHead(307, { location: denied.origin }).end(() => (isRedirected = true)),
      );
      const allowed = web.page('Allowed');

      await expect(click(denied.origin)).rejects.toThrow(REFUSED);
      await click(away).catch(() => {});
      await expect.poll(() => isRedirected).toBe(true);
      await click(allowed);

      await expect.poll(() => urlsOf(world)).toContain(allowed);
      expect(denied.requests).toEqual([]);
      for (const tab of await world.person.tabs()) if (!tab.url.includes('about:blank')) await world.person.close(tab);
    },
  );

  test('nor does a frame, an image, a worker, a socket or a later script', async ({ world, web, denied, obey }) => {
    obey({ allowedOrigins: [web.origin, web.elsewhere(web.origin)] });
    const to = denied.origin;
    const tries = `<iframe src="${to}/frame"></iframe><img src="${to}/image"><script>
      const source = 'try { new WebSocket("${to.replace('http', 'ws')}/socket") } catch {}; fetch("${to}/fetch").catch(() => {}).then(() => postMessage("tried"))';
      eval(source);
      new Worker(URL.createObjectURL(new Blob([source]))).onmessage = () => top.postMessage('worker', '*');
    </script>`;
    const url = web.page(`<script>onmessage = ({ data }) => data === 'worker' && log(data)</script>
      ${tries}<iframe src="${web.elsewhere(web.page(tries))}"></iframe>`);
    const tab = await openTab(world, url);
    await expect.poll(() => tab.record()).toHaveLength(2);

    // The page moves on by itself, while no command is under way.
    await tab.evaluate(`location = '${web.page(`<img src="${to}/later" onerror="log('tried')">`)}'`);

    await expect.poll(() => tab.record()).toEqual(['tried']);
    expect((await tab.surf('tab.reload')).stderr).toContain(`blocked the page's requests to ${to}`);
    await expect(world.call('tab.new', { url: redirect(web, '/away', to) })).rejects.toThrow(REFUSED);
    await expect(tab.call('go', { url: to.replace('http://', 'HTTP://') })).rejects.toThrow(REFUSED);
    await expect(tab.call('page.fetch', { url: `${web.origin}/away` })).rejects.toThrow('fetch');
    expect(denied.requests).toEqual([]);
  });

  test('a tab is guarded again after a restart, before any command', async ({ world, web, denied, obey }) => {
    obey({ deniedOrigins: [denied.origin] });
    const tab = await openTab(world, web.page('Shop'));
    await tab.call('js', { code: '1' });
    const guardCount = () =>
      tab.evaluate(`Reflect.ownKeys(window).filter((key) => /^surf\\w{16}$/.test(String(key))).length`);
    expect(await guardCount()).toBe(1);

    world.signal('daemon', 'SIGKILL');

    await expect.poll(guardCount).toBe(2);
    const tried = `fetch('${denied.origin}/later', { mode: 'no-cors' }).then(() => 'sent', () => 'blocked')`;
    expect([await tab.evaluate(tried), denied.requests]).toEqual(['blocked', []]);
  });

  test('a mock works beside the guard, and neither it nor its removal opens a way', async ({
    world,
    web,
    denied,
    obey,
  }) => {
    obey({ deniedOrigins: [denied.origin] });
    const tab = await openTab(world, web.page('Shop'));
    const code = `Promise.all(['/user', '${denied.origin}'].map((url) => fetch(url, { mode: 'no-cors' }).then((reply) => reply.status, () => 'failed')))`;

    await tab.call('network.mock', { pattern: '/user', body: 'Ada' });
    expect((await tab.call('js', { code })).value).toEqual([200, 'failed']);
    await tab.call('network.unroute');

    expect([(await tab.call('js', { code })).value, denied.requests]).toEqual([[404, 'failed'], []]);
  });

  test("the person's own browsing goes on, and what it shows stays theirs", async ({ world, web, denied, obey }) => {
    const url = web.page(`<a href="${denied.origin}/clicked" style="position: fixed; inset: 0">Bank</a>`);
    const [typedIn, clickedIn] = [await openTab(world, url), await openTab(world, url)];
    const framed = await openTab(world, web.page(`<iframe src="${denied.origin}/framed"></iframe>`));
    obey({ deniedOrigins: [denied.origin] });
    for (const tab of [typedIn, clickedIn]) await tab.call('js', { code: '1' });

    await world.person.send(typedIn, 'Page.navigate', { url: `${denied.origin}/typed` });
    await world.person.send(clickedIn, 'Page.bringToFront');
    for (const type of ['mousePressed', 'mouseReleased'] as const)
      await world.person.send(clickedIn, 'Input.dispatchMouseEvent', {
        type,
        x: 9,
        y: 9,
        button: 'left',
        clickCount: 1,
      });

    await expect
      .poll(() => urlsOf(world))
      .toEqual(expect.arrayContaining([`${denied.origin}/typed`, `${denied.origin}/clicked`]));
    for (const command of ['read', 'screenshot', 'tab.text', 'back', 'tab.close', 'cookie.list'])
      await expect(typedIn.call(command), command).rejects.toThrow(REFUSED);
    expect(JSON.stringify(await world.call('tab.list'))).not.toMatch(/Balance|typed/);
    await expect(framed.call('read')).rejects.toThrow('a frame from');
    await framed.call('tab.reload');
    expect((await framed.call('read')).text).not.toContain('balance');
  });

  test('a page that surf drives cannot use the clipboard, and its dialogs are answered', async ({
    world,
    web,
    obey,
  }) => {
    obey({ deniedOrigins: ['bank.example'] });
    const tab = await openTab(
      world,
      web.page(`<script>console.log('Early')</script><button onclick="log(confirm('Sure?'))">Ask</button>`),
    );

    for (const code of ['navigator.clipboard.writeText("a")', 'navigator.clipboard.readText()'])
      await expect(tab.call('js', { code })).rejects.toThrow("surf's policy");
    await tab.call('click', { selector: 'button' });
    await tab.call('dialog.accept');

    expect(await tab.record()).toEqual([true]);
    expect(JSON.stringify(await tab.call('console'))).toContain('Early');
  });
});
