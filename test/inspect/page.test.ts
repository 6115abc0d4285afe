import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { test } from '../browser/support.ts';
import { isFullRun } from '../support/fixtures.ts';
import { said } from './support.ts';
import { WITH_SCALES } from '../soak/gauges.ts';

const SCREEN = '[innerWidth, devicePixelRatio, navigator.maxTouchPoints]';

describe('emulation', () => {
  test('of a device lasts through a load, spares other tabs, and ends', async ({ open, web }) => {
    const agents: string[] = [];
    const url = web.route('/device', ({ headers }, response) => {
      agents.push(headers['user-agent']!);
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end('<meta name="viewport" content="width=device-width">');
    });
    const [other, tab] = [await open('<p>Other'), await open(url)];
    await tab.call('zoom');
    const natural = await tab.evaluate(SCREEN);

    await said(tab, 'emulate.device "iPhone 14"');
    await tab.call('tab.reload');
    expect([await tab.evaluate(SCREEN), agents[1]]).toEqual([[390, 3, 1], expect.stringContaining('iPhone')]);
    expect(await other.evaluate('navigator.userAgent')).toBe(agents[0]);
    await said(tab, 'emulate.viewport --width 1280 --height 720');
    await said(tab, 'emulate.touch --enable');
    await said(tab, 'zoom 2');
    await expect.poll(() => tab.evaluate(SCREEN)).toEqual([640, 2, 1]);
    expect(await said(tab, 'zoom')).toBe('Zoom 200%\n');
    await expect(tab.call('emulate.device', { device: 'Pixel' })).rejects.toThrow('There are: Pixel 2');

    await said(tab, 'unemulate');
    await expect.poll(() => tab.evaluate(SCREEN)).toEqual(natural);
    await tab.call('tab.reload');
    expect(agents[2]).toBe(agents[0]);
  });

  test.runIf(isFullRun)("by the manuals' other lines", async ({ open, world }) => {
    const tab = await open(
      `<meta name="viewport" content="width=device-width"><button style="margin:300px" onclick="log('hit')">Far</button>`,
    );

    expect(await said(tab, 'emulate.device --list')).toContain('\nPixel 7\n');
    await said(tab, 'emulate.device "Pixel 7"');
    await expect.poll(() => tab.evaluate('screen.width')).toBe(412);
    await said(tab, 'emulate 800 900 mobile');
    await expect.poll(() => tab.evaluate(SCREEN)).toEqual([800, 1, 1]);
    await said(tab, 'release');
    await said(tab, 'emulate focus');
    expect(await tab.evaluate('document.hasFocus()')).toBe(true);
    const [width] = await tab.evaluate(SCREEN);
    await said(tab, 'zoom 1.5');
    await tab.call('click', { target: 'button' });
    expect([await tab.record(), await tab.evaluate(SCREEN)]).toEqual([['hit'], [Math.round(width / 1.5), 1.5, 0]]);
    await said(tab, 'zoom 1');
    await expect.poll(() => tab.evaluate(SCREEN)).toEqual([width, 1, 0]);

    const bounds = async () =>
      (await (await world.person.cdp()).call('Browser.getWindowForTarget', { targetId: tab.targetId })).bounds;
    await said(tab, 'resize 700 500');
    await expect.poll(bounds).toMatchObject({ width: 700, height: 500 });
    await said(tab, 'resize 760');
    await expect.poll(bounds).toMatchObject({ width: 760, height: 500 });
  });

  test.runIf(isFullRun)('of a network, a processor and a place is what the page meets', async ({ open, world }) => {
    const tab = await open('<p>Here');
    const fetched = async () =>
      (
        await tab.call('js', {
          code: `const t = Date.now(); return fetch(location).then(() => Date.now() - t, () => 'failed')`,
        })
      ).value;
    const place = `new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done([coords.latitude, coords.longitude])))`;

    await tab.call('emulate.network', { preset: 'offline' });
    expect(await fetched()).toBe('failed');
    await said(tab, 'emulate.network slow-3g');
    expect(await fetched()).toBeGreaterThan(1900);
    await said(tab, 'emulate.network reset');
    expect(await said(tab, 'emulate.cpu 4')).toBe('Emulating a processor 4x slower.\n');
    expect(await said(tab, 'emulate.cpu 1')).toBe('Emulating nothing.\n');

    const located = await said(tab, 'emulate.geo --lat 37.7749 --lon -122.4194');
    expect(located.includes('once you allow')).toBe(world.link === 'extension');
    if (world.link === 'extension')
      await (await world.person.cdp()).call('Browser.grantPermissions', { permissions: ['geolocation'] });
    expect((await tab.call('js', { code: place })).value).toEqual([37.7749, -122.4194]);
    expect(await said(tab, 'emulate.geo --clear')).toBe('Emulating nothing.\n');
    await expect(tab.call('emulate.geo', { lat: 1 })).rejects.toThrow('[bad_usage]');
  });
});

test('speed is measured as the page spends it', async ({ open, world }) => {
  const tab = await open(`<style>@keyframes fade { to { opacity: 0 } } .thing { animation: fade 60s linear }</style>
    <div id="gap"></div><h1 class="thing">Fading</h1><p class="thing" style="animation: none">Still</p>
    <script>function jank() { for (const until = Date.now() + 80; Date.now() < until; ); gap.style.height = gap.offsetHeight ? 0 : '200px' }</script>`);

  expect(await said(tab, 'perf.metrics')).toMatch(/load_ms: \d[^]+nodes: \d/);
  const { samples } = JSON.parse(await said(tab, 'animate-audit --selector ".thing" --duration 600 --fps 10'));
  expect([samples[0].elements.length, samples.at(-1).elements.length]).toEqual([2, 1]);
  expect(Number(samples.at(-1).elements[0].opacity)).toBeLessThan(Number(samples[0].elements[0].opacity));
  await said(tab, 'perf.start');
  await expect(tab.call('perf.start')).rejects.toThrow('[trace_running]');
  await tab.evaluate('setInterval(jank, 200)');
  await expect
    .poll(() => tab.call('perf-audit', { duration: 500 }))
    .toSatisfy((audit: any) => audit.blocking_ms >= 30 && audit.shifts.some(({ moved }: any) => /Fading/.test(moved)));
  expect(await said(tab, 'perf.stop --output trace.json')).toMatch(/long_tasks: [1-9]/);

  expect(readFileSync(join(world.folder, 'trace.json'), 'utf8')).toContain('"functionName":"jank"');
  await expect(tab.call('perf.stop')).rejects.toThrow('[no_trace]');
});

test('the marker and the grid are seen by the person, not by the page, and take no click', async ({ open, world }) => {
  const tab = await open(
    `<button style="position:fixed;right:0;bottom:0;width:200px;height:90px" onclick="log('hit')">Under</button>`,
  );
  const drawn = async (): Promise<string> => {
    const cdp = await world.person.cdp();
    const { sessionId } = await cdp.call('Target.attachToTarget', { targetId: tab.targetId, flatten: true });
    const tree = await cdp.call('DOM.getDocument', { depth: -1, pierce: true }, sessionId);
    await cdp.call('Target.detachFromTarget', { sessionId });
    return JSON.stringify(tree);
  };

  await said(tab, 'mark');
  await said(tab, 'note saving the "<b>draft</b>"');
  await tab.call('tab.reload');
  await said(tab, 'grid');
  const { verdict } = await tab.call('click', { target: 'button' });

  expect([verdict, await tab.record(), await tab.evaluate('document.documentElement.innerText')]).toEqual([
    'uncertain',
    ['hit'],
    'Under',
  ]);
  expect(await drawn()).toContain(String.raw`surf · click\nsaving the <b>draft</b>`);
  expect(await drawn()).toContain('surf-grid');
  await said(tab, 'release');
  expect(await drawn()).not.toMatch(/surf-(grid|marker)/);
});

test("a session's commands keep to its tab through a restart, and never fall back", async ({ world, web }) => {
  const run = (line: string) => world.surf(line.split(' '), { env: { SURF_SESSION: 'inspector' } });
  const ours = web.page(`<script>console.log('ours')</script>`);
  await run(`go ${ours}`);
  const cdp = await world.person.cdp();
  const theirs = await cdp.call('Target.createTarget', { url: web.page(`<script>console.log('theirs')</script>`) });
  const tab = (await world.person.tabs()).find(({ url }) => url === ours)!;
  if (isFullRun) await world.surf(['down']);

  expect((await run('console')).stdout).toMatch(/^\[log] ours/);
  await world.person.close(tab);
  await expect.poll(async () => (await run('zoom')).stderr).toContain('[tab_gone]');
  expect(await run('grid')).toMatchObject({ code: 1, stderr: expect.stringContaining('[tab_gone]') });
  expect(await world.person.evaluate(theirs, 'document.querySelector("surf-grid")')).toBeNull();
  await world.person.close(theirs);
});

test('health and smoke tell a sound server from a broken one', async ({ world, web }) => {
  let asked = 0;
  const waking = web.route('/waking', (_, response) => response.writeHead(++asked < 3 ? 503 : 200).end());
  const [good, broken] = [web.page('<h1>Fine</h1>'), web.page('<script>missing()</script>')];

  const [bare, woken, dead, passed, failed] = await Promise.all(
    [
      'health',
      `health --url ${waking}`,
      `health --url ${web.origin}/none --timeout 2000`,
      `smoke --urls ${good} --screenshot shots --json`,
      `smoke --urls ${broken} ${web.origin}/none`,
    ].map((line) => world.surf(line.split(' '))),
  );

  expect(bare).toMatchObject({ code: 0, stdout: `{"ok":true,"extension":${world.link === 'extension'}}\n` });
  expect([woken!.code, asked, dead!.code, dead!.stderr]).toEqual([0, 3, 1, expect.stringContaining('[check_failed]')]);
  expect(readFileSync(passed!.json.results[0].screenshot, 'latin1').slice(1, 4)).toBe('PNG');
  expect([failed!.code, failed!.stdout]).toEqual([
    1,
    expect.stringMatching(/^FAIL.+\n.+missing is not defined[^]+FAIL.+\n +Status 404/),
  ]);
  const visited = [good, broken, `${web.origin}/none`];
  await expect.poll(async () => (await world.person.tabs()).filter(({ url }) => visited.includes(url))).toEqual([]);
});

test('health gives up on time although the daemon collects its garbage meanwhile', async ({ ownWorld, web }) => {
  const world = await ownWorld({ env: { NODE_OPTIONS: WITH_SCALES } });
  const url = web.route('/down', (_, response) => {
    world.signal('daemon', 'SIGUSR2');
    response.writeHead(503).end();
  });

  await expect(world.call('health', { url, timeout: 1000 })).rejects.toThrow('[check_failed]');
});

test('history and bookmarks are those of the browser, or say that they need the extension', async ({
  open,
  web,
  world,
}) => {
  const url = web.page('<title>Otter docs</title>', '/otters');
  const tab = await open(`${url}?token=abcdef123`);
  const run = (line: string) => world.surf(line.split(' '));
  if (world.link === 'cdp')
    return expect(await run('history')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^\[extension_required].+\n.+surf setup/),
    });

  await expect
    .poll(async () => (await run('history --query otter --max 20')).stdout)
    .toContain(`${url}?token=[redacted] Otter docs`);
  await said(tab, `bookmark.add --url ${url} --title "My Bookmark"`);
  await said(tab, 'bookmark.add');
  await said(tab, 'bookmark.add');
  expect((await run('bookmarks --query docs --json')).json.places).toMatchObject([{ title: 'Otter docs' }]);
  await said(tab, 'bookmark.remove');
  expect((await run('bookmarks --json')).json.places).toMatchObject([{ url, title: 'My Bookmark' }]);
  expect((await run('extreload')).code).toBe(0);
});
