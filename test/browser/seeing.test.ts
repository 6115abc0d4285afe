import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { isFullRun } from '../support/fixtures.ts';
import { SHOP } from './pages.ts';
import { examples, test, type Example } from './support.ts';

const decode = (base64: string): PNG => PNG.sync.read(Buffer.from(base64, 'base64'));
const colorAt = ({ data, width }: PNG, x: number, y: number): number[] => [
  ...data.subarray((y * width + x) * 4).subarray(0, 3),
];
/** Band `n` is 100 pixels high, and has a colour of its own. */
const bands = (count: number): string =>
  Array.from({ length: count }, (_, n) => `<div style="height: 100px; background: rgb(${n * 5}, 0, 200)"></div>`).join(
    '',
  );
function expectBands(image: PNG, count: number, from = 0): void {
  for (let n = 0; n < count; n++)
    for (const y of [0, 99]) expect(colorAt(image, 5, from + n * 100 + y), `band ${n}`).toEqual([n * 5, 0, 200]);
}

describe('pictures', () => {
  test('of the whole page, of an element far down and of a crop hold just those pixels', async ({ open }) => {
    const tab = await open(`<body style="margin: 0">${bands(20)}`);
    expectBands(decode((await tab.call('screenshot', { full_page: true, save: false })).base64), 20);
    const crop = decode((await tab.call('screenshot', { crop: '0,100,50,100', save: false })).base64);
    expect([crop.width, crop.height, colorAt(crop, 0, 0), colorAt(crop, 49, 99)]).toEqual([
      50,
      100,
      [5, 0, 200],
      [5, 0, 200],
    ]);
    const one = decode((await tab.call('screenshot', { selector: 'div:nth-of-type(18)', save: false })).base64);
    expect([one.height, colorAt(one, 0, 0), colorAt(one, 0, 99)]).toEqual([100, [85, 0, 200], [85, 0, 200]]);
    await expect(tab.call('screenshot', { crop: '9000,0,5,5' })).rejects.toThrow('outside the picture');
    await expect(tab.call('screenshot', { output: '/dev/null/shot.png' })).rejects.toThrow('output_unwritable');
  });

  test.for(
    [
      ['a pane', 'height: 330px', ''],
      [
        'a pane under a sticky header',
        'height: 330px',
        '<div style="position: sticky; top: 0; height: 40px; background: lime"></div>',
      ],
      ['a pane that is taller than the viewport', 'height: 900px', ''],
    ].slice(isFullRun ? 0 : 1, isFullRun ? 3 : 2),
  )('of %s join all of it, and leave it as it was', async ([, size, header], { open }) => {
    const tab = await open(
      `<p>Shell</p><div id="pane" style="${size}; width: 300px; overflow: auto; border: 3px solid">${header}<div id="root">${bands(12)}</div></div>`,
    );
    await tab.evaluate('pane.scrollTop = 70');
    const { base64, ...facts } = await tab.call('snap-container', { target: '#root', save: false });
    expect(facts).toMatchObject({ container: 'div#pane', complete: true, height: header ? 1240 : 1200 });
    expectBands(decode(base64), 12, header ? 40 : 0);
    expect(await tab.evaluate('[pane.scrollTop, scrollY]')).toEqual([70, 0]);
  });

  test.runIf(isFullRun)('of an emulated phone have its pixels, and leave it a phone', async ({ open }) => {
    const tab = await open(`<meta name="viewport" content="width=device-width"><body style="margin: 0">${bands(20)}`);
    await tab.surf('emulate.device "iPhone 14"');
    const shoot = (input: object) => tab.call('screenshot', { ...input, save: false });
    expect(await shoot({})).toMatchObject({ width: 1170 });
    expect(await shoot({ full_page: true })).toMatchObject({ width: 1170, height: 6000 });
    expect(await shoot({ selector: 'div:nth-of-type(18)' })).toMatchObject({ width: 1170, height: 300 });
    expect(await tab.evaluate('[innerWidth, devicePixelRatio]')).toEqual([390, 3]);
  });

  test.runIf(isFullRun)('of a page that is too long say so', async ({ open }) => {
    const tab = await open('<div style="height: 20000px"></div>');
    expect((await tab.surf('screenshot --full-page long.png')).stdout).toMatch(/× 16384\).*cut at 16384/);
  });

  test('--diff gives only what has changed on a canvas', async ({ open }) => {
    const tab = await open('<body style="margin: 0"><canvas id="pad" width="400" height="300"></canvas>');
    const diff = () => tab.call('screenshot', { diff: true, save: false });
    expect(await diff()).toMatchObject({ changed: null });
    expect(await diff()).toEqual({ changed: false });
    await tab.evaluate(`pad.getContext('2d').fillRect(100, 120, 30, 20)`);
    const { base64, region } = await diff();
    expect(region).toEqual({ x: 84, y: 104, width: 62, height: 52 });
    expect([colorAt(decode(base64), 15, 15), colorAt(decode(base64), 16, 16)]).toEqual([
      [255, 255, 255],
      [0, 0, 0],
    ]);
  });

  test('record makes a GIF that moves', async ({ open }) => {
    const tab = await open(
      `<script>let red = 0; setInterval(() => (document.documentElement.style.background = 'rgb(' + (red += 37) % 256 + ', 0, 0)'), 20)</script>`,
    );
    const { base64, frames } = await tab.call('record', { duration: 1000, fps: 5, max: 64, save: false });
    const reds: number[] = await tab.evaluate(`(async () => {
      const film = new ImageDecoder({ type: 'image/gif', data: Uint8Array.fromBase64('${base64}') });
      await film.tracks.ready;
      const [pen, reds] = [new OffscreenCanvas(1, 1).getContext('2d'), []];
      for (let frameIndex = 0; frameIndex < film.tracks[0].frameCount; frameIndex++)
        pen.drawImage((await film.decode({ frameIndex })).image, 0, 0), reds.push(pen.getImageData(0, 0, 1, 1).data[0]);
      return reds;
    })()`);
    expect(reds).toHaveLength(frames);
    // A loaded machine may manage only one frame.
    expect(new Set(reds).size).toBeGreaterThanOrEqual(Math.min(frames, 2));
  });

  const saves =
    (check: (file: Buffer, path: string) => unknown): Example[1] =>
    (_, { stdout }) => {
      const [path] = /(?<=Saved |"path": ?")[^\s"]+/.exec(stdout)!;
      check(readFileSync(path), path);
      rmSync(path);
    };
  const sized = (check: (image: PNG) => unknown) => saves((file) => check(PNG.sync.read(file)));
  const isLong = sized(({ height }) => expect(height).toBeGreaterThan(2000));
  const isViewport = sized(({ height }) => expect(height).toBeLessThan(2000));
  const rows: Example[] = [
    ['screenshot', saves((_, path) => expect(path).toMatch(/\/surf-snap-.*\.png$/))],
    [
      'shot out.jpg --max 400 --format jpeg --quality 50',
      saves((file) => expect(file.toString('hex', 0, 2)).toBe('ffd8')),
    ],
    ['screenshot --output shot.png', isViewport],
    ['screenshot --json', isViewport],
    [
      'screenshot --selector ".card"',
      sized((image) => expect([image.width, colorAt(image, 150, 30)]).toEqual([200, [255, 0, 0]])),
    ],
    ['screenshot --full-page', isLong],
    ['screenshot --full-page full.png', isLong],
    ['screenshot --full-page --output shot.png', isLong],
    ['screenshot --no-save', (_, { stdout }) => expect(decode(stdout).width).toBeGreaterThan(200)],
    ['snap', isViewport],
    ['snap --output page.png', isViewport],
    ['snap --full', isLong],
    ['snap-container main --output pane.png --json', isLong],
    ['shot out.png --full', sized(({ height }) => expect(height).toBe(1280))],
    ['shot out.png --max 0 --scale 0.5 --crop 0,0,200,100', sized(({ width }) => expect(width).toBe(100))],
    ['shot out.png --diff', isViewport],
    ['perceive --annotate', isViewport],
    [
      'record --duration 2000 --fps 10 --output anim.gif',
      saves((file) => expect(file.toString('latin1', 0, 6)).toBe('GIF89a')),
    ],
    [
      'perceive',
      (_, { stdout }) => expect(stdout).toMatch(/^\[127.0.0.1 · login · logged_out\] Shop\n[^]*State token: st_\w+\n$/),
    ],
    [
      'annotate --max-annotations 3',
      (_, { stdout }) => expect(stdout).toMatch(/^(\[\d\] .* — \w+ \[e\d+\]\n){3}Saved /),
    ],
  ];
  examples(SHOP, isFullRun ? rows : rows.slice(0, 2));
});

const LOGIN = `<title>Sign in to Acme</title>
<nav><a href="/">Home</a> <a href="/pricing">Pricing</a></nav>
<form style="margin: 100px auto; width: 200px; display: grid; gap: 8px" action="/home">
  <input aria-label="Username"><input aria-label="Password" type="password"><button>Sign in</button><a href="/reset">Forgot it?</a>
</form>`;
const HOME = `<title>Dashboard</title><button>Sign out</button><h1>Dashboard</h1><p id="price">$65,100</p><button onclick="this.remove(); done.showModal()">Order</button>
<dialog id="done"><h2>Order Confirmed</h2><button>Print</button><button>Close</button></dialog>`;

describe('perception', () => {
  test("the manual's loop: perceive, act on its refs, and diff across a sign-in, a value and a modal", async ({
    open,
    web,
  }) => {
    web.page(HOME, '/home');
    const tab = await open(LOGIN);
    const first = await tab.call('perceive');
    const top = Object.fromEntries(first.topElements.slice(0, 3).map(({ name, ref }: any) => [name, ref]));
    expect(Object.keys(top).toSorted()).toEqual(['Password', 'Sign in', 'Username']);
    expect(first.scene.summary).toContain(`📝 Form: 0/2 fields, submit: ${top['Sign in']}\n🔒 Not logged in`);
    expect(first.clusters).toMatchObject([
      { label: 'Login Form', size: 4 },
      { label: 'Navigation', location: 'top-left', size: 2 },
    ]);

    await tab.call('click', { ref: top['Sign in'] });
    const signedIn = await tab.call('scene.diff', { since: first.stateToken });
    expect(signedIn).toMatchObject({
      oneLiner: '[127.0.0.1 · dashboard · logged_in] Dashboard',
      delta: { navigated: true, authState: { from: 'logged_out', to: 'logged_in' }, pageType: { from: 'login' } },
    });
    await tab.evaluate(`price.textContent = '$65,234'`);
    const priced = await tab.call('perceive', { since: signedIn.stateToken });
    expect(priced.scene.summary).toMatch(/Δ 1 element changed: "\$65,100"→"\$65,234"$/);
    await tab.call('locate.text', { text: 'Order', action: 'click' });
    const ordered = await tab.call('scene.diff', { since: priced.stateToken });
    expect(ordered.notes).toEqual(['📋 Modal: Order Confirmed (2 actions)']);
    expect(ordered.delta.summary).toMatch(/^modal appeared;.*1 element removed: button "Order"$/);
    const { topElements } = await tab.call('perceive', { max_annotations: 2 });
    expect(topElements.map(({ name }: any) => name).toSorted()).toEqual(['Close', 'Print']);

    expect((await tab.call('scene.diff', { since: ordered.stateToken })).delta.summary).toBe('nothing changed');
    await expect(tab.call('scene.diff', { since: first.stateToken })).rejects.toThrow('unknown_state');
  });

  test('tells page types and sign-in states apart', async ({ open }) => {
    const tab = await open('<p>Start');
    const prose = '<p>Some words that go on for a while, as prose does.</p>'.repeat(20);
    const pages = {
      'signup logged_out':
        '<h1>Create your account</h1><input aria-label="Email"><input type="password"><button>Sign up</button>',
      'login session_expired': '<p>Your session has expired.</p><input type="password"><button>Go</button>',
      'checkout unknown': '<input aria-label="Card number"><button>Pay now</button>',
      'compose unknown':
        '<input aria-label="To"><input aria-label="Subject"><textarea aria-label="Message"></textarea><button>Send</button>',
      'chat unknown': '<div role="log">Hi</div><textarea placeholder="Message Bob"></textarea>',
      'search_results logged_out': '<a href="/in">Log in</a><p>About 1,200 results</p>',
      'settings logged_in': '<h1>Settings</h1><input type="password"><a href="/out">Log out</a>',
      'profile unknown': '<h1>Ada</h1><p>12 followers</p><button>Follow</button>',
      'feed unknown': '<article>One</article>'.repeat(5),
      'docs unknown': '<h1>API reference</h1><h2>Use</h2><pre>x()</pre><h2>More</h2>',
      'table unknown': `<table>${'<tr><td>a<td>b'.repeat(8)}</table>`,
      'media unknown': '<video style="width: 90vw; height: 70vh"></video>',
      'detail unknown': `<h1>A story</h1>${prose}`,
      'error_page unknown': '<h1>404 Not Found</h1>',
      'captcha unknown': '<p>Verify you are human</p>',
      'blank unknown': '',
      'other unknown': '<p>Hello</p>',
    };
    for (const [expected, html] of Object.entries(pages)) {
      await tab.evaluate(`document.body.innerHTML = ${JSON.stringify(html)}`);
      const { pageType, authState } = (await tab.call('perceive')).scene;
      expect.soft(`${pageType} ${authState}`).toBe(expected);
    }
  });

  test('names a cookie banner, and the button that refuses it', async ({ open }) => {
    const tab =
      await open(`<p>A recipe for cookies.</p><div id="bar" style="position: fixed; bottom: 0" onclick="log(event.target.textContent); bar.remove()">
      <p>We use cookies.</p><button>Accept all</button><button>Reject all</button></div>`);
    const { blockers } = (await tab.call('perceive')).scene;
    expect(blockers).toMatchObject([{ type: 'cookie_banner', autoDismissable: true }]);
    await tab.call('click', { ref: blockers[0].dismissRef });
    expect(await tab.record()).toEqual(['Reject all']);
    expect((await tab.call('perceive')).scene.blockers).toEqual([]);
  });

  test('annotate draws each kind in its colour on the picture, and nothing in the page', async ({ open }) => {
    const tab = await open(
      `<style>body > * { display: block; margin: 30px }</style><button>Go</button><input><a href="/">Link</a><input type="checkbox"><button style="margin-top: 3000px">Far</button>`,
    );
    await tab.evaluate(
      `new MutationObserver(() => log('touched')).observe(document, { subtree: true, childList: true, attributes: true })`,
    );
    const { annotatedScreenshot, legend } = await tab.call('annotate', { save: false });
    const image = decode(annotatedScreenshot);
    const edges = legend.map(({ role, rect }: any) => [
      role,
      colorAt(image, Math.round(rect.x + rect.width / 2), Math.floor(rect.y + rect.height)),
    ]);
    expect(edges).toHaveLength(4);
    expect(Object.fromEntries(edges)).toEqual({
      button: [22, 163, 74],
      textbox: [37, 99, 235],
      link: [147, 51, 234],
      checkbox: [202, 138, 4],
    });
    expect(await tab.record()).toEqual([]);
  });

  test("answers on SurfAgent's routes, with the token only", async ({ open, world }) => {
    const tab = await open(LOGIN);
    const { origin, searchParams } = new URL((await world.call('dashboard')).url);
    const post = (route: string, body: object, token = searchParams.get('token')) =>
      fetch(`${origin}/browser/${route}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify({ tabId: `${tab.id}`, ...body }),
      });
    const seen = await (await post('perceive', { maxAnnotations: 2, annotate: true })).json();
    expect(Object.keys(seen)).toEqual([
      'ok',
      'scene',
      'viewport',
      'topElements',
      'clusters',
      'stateToken',
      'annotatedScreenshot',
      'legend',
    ]);
    expect(seen.topElements).toHaveLength(2);
    expect(Object.keys(await (await post('annotate', {})).json())).toEqual(['ok', 'annotatedScreenshot', 'legend']);
    expect((await post('perceive', { maxAnnotations: 51 })).status).toBe(400);
    expect((await post('perceive', {}, 'wrong')).status).toBe(401);

    const url = await tab.evaluate('location.href');
    await tab.evaluate(
      `document.body.innerHTML = '<input id="name"><input id="box" type="checkbox"><p style="height:9000px">'`,
    );
    await post('fill', { selector: '#name', value: 'ada' });
    await post('click', { selector: '#box' });
    await post('scroll', { direction: 'down', amount: 100 });
    const state = `[document.querySelector('#name')?.value, document.querySelector('#box')?.checked, scrollY]`;
    expect(await tab.evaluate(state)).toEqual(['ada', true, 100]);
    expect(await (await post('navigate', { url: `${url}?again` })).json()).toMatchObject({ url: `${url}?again` });
  });

  test("has SurfAgent's MCP tools, which give text and a picture", async ({ open, world }) => {
    const tab = await open(LOGIN);
    const { client, call } = await connectMcp(world, '--tools', 'perception');
    const tabId = `${tab.id}`;
    const { stateToken: since, texts } = await call('surf_perceive', { tabId });
    expect(texts).toEqual([expect.stringMatching(/^\[127.0.0.1 · login · logged_out\]/)]);
    await tab.call('locate.label', { label: 'Username', action: 'fill', value: 'ada' });
    expect((await call('surf_scene_diff', { tabId, since })).texts[0]).toContain('Username empty→"ada"');
    const { content } = await client.callTool({ name: 'surf_annotate', arguments: { tabId, maxAnnotations: 1 } });
    expect(content).toMatchObject([{ text: expect.stringMatching(/^\[1\] [^\n]+$/) }, { mimeType: 'image/png' }]);
  });

  const captures = join(import.meta.dirname, '../../../shared/captures');
  test.runIf(isFullRun)('perceives the saved pages of the real chat sites', async ({ open, web, skip }) => {
    skip(!existsSync(captures), 'There are no saved pages at ../shared/captures.');
    // Their frames and images are on hosts that no test can reach.
    const headers = {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
    };
    for (const name of readdirSync(captures).filter((file) => file.endsWith('.html'))) {
      const html = readFileSync(join(captures, name));
      const tab = await open(
        web.route(`/${name.length}-${html.length}`, (_, response) => response.writeHead(200, headers).end(html)),
      );
      const { scene, topElements } = await tab.call('perceive');
      // That one holds only a report, and none of the conversation around it.
      const pageType = name === 'claude-research.html' ? 'detail' : 'chat';
      expect.soft(scene, name).toMatchObject({ pageType, blockers: [] });
      expect(Buffer.byteLength(scene.summary), name).toBeLessThan(700);
      for (const { ref } of topElements) expect(await tab.call('element.ref', { ref })).toEqual({ ref });
    }
  });
});
