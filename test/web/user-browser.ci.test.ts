import { once } from 'node:events';
import { describe, expect } from 'vitest';
import { isFullRun, testWith } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { drawnByScript, probingPage, prose, SECRET, startPrivateServer, startPublicSite, WAYS } from './rungs.ts';

const IN_OWN_BROWSER = ['--browser', 'required', '--browser-session', 'user'];

const site = await startPublicSite();
const test = testWith(site.worldOptions);
/** Clicks the page's button, once it is parsed. */
const CLICK = `void (function click() {
  const button = document.querySelector('button');
  setTimeout(button ? () => button.click() : click);
})()`;
const HTML = { 'content-type': 'text/html' };

/** A page that shows `wall` to a browser without the cookie `name`. */
const behind = (name: string, status: number, wall: string): string =>
  site.route(`/${name}`, ({ headers }, response) => {
    if (headers.cookie?.includes(`${name}=chocolate`)) response.writeHead(200, HTML).end(drawnByScript(prose(name)));
    else response.writeHead(status, HTML).end(wall);
  });

const check = (name: string): string =>
  behind(
    name,
    403,
    `<title>Just a moment...</title><p>Verify you are human</p>
    <button onclick="document.cookie = '${name}=chocolate'; location.reload()">I am</button>`,
  );

const start = (world: World, ...args: string[]) => world.start(['fetch', '--timeout-ms', '60000', '--json', ...args]);
const allTabsAreClosed = (world: World) => expect.poll(() => world.person.busyTabs()).toEqual([]);

/** The tab that the person has been shown, once it has drawn its page. */
async function shownTab(world: World, running: ReturnType<typeof start>, url: string, title = 'Just a moment...') {
  await running.printed('stderr', /in the tab that has opened/);
  const front = async () => (await world.call('focus.state')).activeTabs.find((tab: any) => tab.url === url);
  await expect.poll(async () => (await front())?.title).toBe(title);
  return front();
}

test("a page behind the user's login is read in a background tab, and only if that is asked for", async ({ world }) => {
  const url = behind('members', 401, '<title>Sign in</title>');
  const signIn = site.page(`<script>document.cookie = 'members=chocolate; path=/'; document.title = 'In'</script>`);
  const own = { targetId: await world.person.open(signIn) };
  await expect.poll(() => world.person.evaluate(own, 'document.title')).toBe('In');
  await world.person.evaluate(
    own,
    `onvisibilitychange = () => log('hidden'), document.onvisibilitychange = onvisibilitychange`,
  );

  const unasked = await start(world, url).done;
  const asked = await start(world, url, '--browser-session', 'user').done;

  expect(unasked.json).toMatchObject({ ok: false, verdict: 'auth_required', safetyFlags: [] });
  expect(asked.json).toMatchObject({ source: 'browser_user', safetyFlags: ['user_session_used'] });
  expect(asked.json.content).toContain('All about members');
  expect(asked.stdout).not.toContain('chocolate');
  for (const flags of isFullRun ? ['--identity chrome --browser-session user', '--browser-session existing'] : [])
    expect((await start(world, url, ...flags.split(' ')).done).json).toMatchObject({
      ok: true,
      source: 'browser_user',
    });
  expect(await world.person.evaluate(own, 'record')).toEqual([]);
  await world.person.close(own);
  await allTabsAreClosed(world);
});

test('a private server is reached in no way, and its content is never returned', async ({ world }) => {
  using inside = await startPrivateServer();
  using rebound = await startPrivateServer();
  const leadingIn = [
    site.route('/redirect', (_, response) => response.writeHead(302, { location: inside.origin }).end()),
    site.page(`<script>location = '${inside.origin}'</script>`),
    // This name is public to the engine, and loopback to the browser.
    `http://elsewhere.test:${rebound.port}/`,
    site.page(
      `<div id="root"></div><script>fetch('http://elsewhere.test:${rebound.port}/').then((r) => r.text()).then((t) => (root.innerHTML = t))</script>`,
    ),
  ];

  const { json, stdout } = await start(world, probingPage(site, inside), ...leadingIn, ...IN_OWN_BROWSER).done;

  const refusals = leadingIn.map(() => ({ ok: false, error: { code: 'private_network' } }));
  expect(json.results).toMatchObject([{ content: expect.stringContaining('every try') }, ...refusals]);
  expect([...inside.reached]).toEqual([]);
  expect(stdout).not.toContain(SECRET);
  await allTabsAreClosed(world);
});

test('a check is handed to the person, whose tab nothing attaches to', async ({ world }) => {
  const url = check('checked');
  const running = start(world, url, '--browser-session', 'interactive');
  const { targetId } = await shownTab(world, running, url);
  expect((await world.person.tabs()).find((tab) => tab.targetId === targetId)).toMatchObject({ attached: false });

  await world.person.evaluate({ targetId }, CLICK);

  const { json } = await running.done;
  expect(json).toMatchObject({ source: 'human_resolved', safetyFlags: ['user_session_used', 'human_action_taken'] });
  expect(json.content).toContain('All about checked');
  await allTabsAreClosed(world);
});

describe.runIf(isFullRun)('in the full run', () => {
  test('a sign-in of several pages is not disturbed', async ({ world }) => {
    let starts = 0;
    const step = (title: string, then: string) =>
      `<title>${title}</title><input type="password"><button onclick="${then}">Go</button>`;
    site.page(step('Sign in', `location = '/two-factor'`), '/login');
    site.page(step('Your code', `document.cookie = 'inbox=1'; location = '/inbox'`), '/two-factor');
    const url = site.route('/inbox', ({ headers }, response) => {
      if (headers.cookie?.includes('inbox=1'))
        response.writeHead(200, HTML).end(`<title>Inbox</title>${prose('mail')}`);
      else response.writeHead(302, { location: `/login?attempt=${++starts}` }).end();
    });
    const running = start(world, url, '--browser-session', 'interactive');

    // The direct request, the background tab and the person's tab each start one sign-in.
    const tab = await shownTab(world, running, 'http://site.example/login?attempt=3', 'Sign in');
    await world.person.evaluate(tab, CLICK);
    await shownTab(world, running, 'http://site.example/two-factor', 'Your code');
    await world.person.evaluate(tab, CLICK);

    expect((await running.done).json).toMatchObject({ source: 'human_resolved', title: 'Inbox' });
    expect(starts).toBe(3);
    await allTabsAreClosed(world);
  });

  test('--allow-private opens each of those ways', async ({ world }) => {
    using inside = await startPrivateServer();
    await start(world, probingPage(site, inside), ...IN_OWN_BROWSER, '--allow-private').done;
    expect([...inside.reached]).toEqual(expect.arrayContaining(WAYS));
  });

  test('a check that is not passed is refused, when its tab is closed or the time is up', async ({ world }) => {
    const url = check('unpassed');
    const running = start(world, url, '--browser-session', 'interactive');
    await world.person.close(await shownTab(world, running, url));
    const expired = await world.surf([
      'fetch',
      url,
      ...'--browser-session interactive --timeout-ms 8000 --json'.split(' '),
    ]);

    const refusal = (words: string) => ({ code: 'page_challenge', message: expect.stringContaining(words) });
    expect((await running.done).json.error).toMatchObject(refusal('its tab has been closed'));
    expect(expired.json.error).toMatchObject(refusal('after 8 s'));
    await allTabsAreClosed(world);
  });

  test('a file is not downloaded, a dialog holds nothing up, and Ctrl-C closes the tab', async ({ world }) => {
    const file = site.route('/file', (_, response) => response.setHeader('content-type', 'application/zip').end('PK'));
    const cdp = await world.person.cdp();
    const downloads: unknown[] = [];
    cdp.listen(({ method, params }) => method === 'Browser.downloadWillBegin' && downloads.push(params));
    await cdp.call('Browser.setDownloadBehavior', { behavior: 'deny', eventsEnabled: true });
    const dialogs = site.page(`<script>alert(1); onbeforeunload = () => true;
        Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob(['x'])), download: 'x' }).click()</script>${drawnByScript(prose('dialogs'))}`);
    const { json } = await start(world, file, dialogs, ...IN_OWN_BROWSER).done;
    expect(json.results).toMatchObject([{ error: { message: expect.stringContaining('download') } }, { ok: true }]);
    expect(downloads).toEqual([]);

    const asked = new EventTarget();
    const loading = once(asked, 'asked');
    const running = start(
      world,
      site.route('/hangs', () => asked.dispatchEvent(new Event('asked'))),
      ...IN_OWN_BROWSER,
    );
    await loading;
    running.child.kill('SIGINT');
    await expect.poll(() => world.person.tabs()).toHaveLength(1);
  });
});
