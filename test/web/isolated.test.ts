import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lookup } from 'mrmime';
import { describe, expect, test as base } from 'vitest';
import { writeLauncher } from '../support/browser.ts';
import { startSurf } from '../support/cli.ts';
import { isFullRun } from '../support/fixtures.ts';
import { drawnByScript, probingPage, prose, SECRET, startPrivateServer, startPublicSite, WAYS } from './rungs.ts';

const site = await startPublicSite();

/** The command lines of the running processes that name a folder. */
const processesIn = (folder: string): string[] =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      const line = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      return line.includes(`${folder}/surf-fetch`) ? [line] : [];
    } catch {
      return [];
    }
  });

/** `surf fetch` in a folder of its own, which is also its temporary folder and holds its home. */
const test = base.extend<{ folder: string; fetch: (...args: string[]) => ReturnType<typeof startSurf> }>({
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'surf-test-'));
    await use(folder);
    rmSync(folder, { recursive: true, force: true });
  },
  fetch: ({ folder }, use) => {
    // A flag like this one may be in a distribution's launcher, and must not lift the guard.
    const own = {
      SURF_CHROME: writeLauncher(folder, ['--no-proxy-server'], { personPort: null }),
      SURF_HOME: join(folder, 'home'),
      TMPDIR: folder,
    };
    return use((...args) => startSurf(['fetch', ...args, '--timeout-ms', '60000'], { env: { ...site.env, ...own } }));
  },
});

function swaggerUi(): string {
  for (const file of ['swagger-ui-bundle.js', 'swagger-ui.css'])
    site.route(`/${file}`, (_, response) => {
      response.setHeader('content-type', `${lookup(file)}; charset=utf-8`);
      response.end(readFileSync(join(import.meta.dirname, '../../node_modules/swagger-ui-dist', file)));
    });
  const info = { title: 'The Pet Shelter', version: '1', description: 'Finds a home for every **stray**.' };
  const spec = { openapi: '3.0.0', info, paths: { '/pets': { post: { summary: 'Adopt a pet', responses: {} } } } };
  site.route('/spec.json', (_, response) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify(spec)),
  );
  return site.page(`<link rel="stylesheet" href="/swagger-ui.css"><div id="app"></div><script src="/swagger-ui-bundle.js"></script>
    <script>SwaggerUIBundle({ dom_id: '#app', validatorUrl: null, url: '/spec.json' })</script>`);
}

test('pages that scripts draw are read in one browser, which leaves nothing behind and needs no engine', async ({
  fetch,
  folder,
}) => {
  const cookies: unknown[] = [];
  site.route('/slow', (_, response) => void setTimeout(() => response.end(prose('slow answers')), 1500));
  site.route('/never', () => {});
  site.route('/data', (request, response) => {
    cookies.push(request.headers.cookie);
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ body: prose('canvases') }));
  });
  const pages = {
    'Adopt a pet': swaggerUi(),
    'slow answers': site.page(
      `<div id="root">Loading…</div><script>document.cookie = 'a=1; path=/'; fetch('/slow').then((r) => r.text()).then((t) => (root.innerHTML = t))</script>`,
    ),
    timers: site.page(
      `<h1>News</h1><div id="list"></div><script>setTimeout(() => (list.innerHTML = '${prose('timers')}'), 2000)</script>`,
    ),
    'shadow roots': site.page(`<div id="root"></div><img src="/never"><script>
      alert('Hello'); confirm('Sure?'); onbeforeunload = () => true;
      Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob(['x'])), download: 'x' }).click();
      root.attachShadow({ mode: 'open' }).innerHTML = '${prose('shadow roots')}';
      setInterval(() => fetch('/poll?at=' + Date.now()), 50)</script>`),
    canvases: site.page(
      `<div id="root"></div><script>fetch('/data').then((r) => r.json()).then(() => (root.textContent = 'A chart'))</script>`,
    ),
  };

  const { json, stderr } = await fetch(...Object.values(pages), '--json').done;

  expect(json.results, stderr).toMatchObject(
    Object.keys(pages).map((words) => ({
      ok: true,
      source: words === 'canvases' ? 'network_api' : 'browser',
      content: expect.stringContaining(words),
    })),
  );
  expect(cookies).toEqual([undefined]);
  expect(readFileSync(join(folder, 'launches'), 'utf8')).toBe('\n');
  expect(readdirSync(folder)).toEqual(['chrome', 'launches']);
  await expect.poll(() => processesIn(folder)).toEqual([]);
});

describe('a private server', () => {
  test('is reached in no way, and no page leads there', async ({ fetch }) => {
    using inside = await startPrivateServer();
    const leadingIn = [
      site.route('/redirect', (_, response) => response.writeHead(302, { location: inside.origin }).end()),
      site.page(`<script>location = 'https://intranet.example:${inside.port}/'</script>`),
    ];

    const { json } = await fetch(probingPage(site, inside), ...leadingIn, '--browser', 'required', '--json').done;

    const refused = { ok: false, error: { code: 'private_network' } };
    expect(json.results).toMatchObject([{ content: expect.stringContaining('every try') }, refused, refused]);
    expect([...inside.reached]).toEqual([]);
  });

  test.runIf(isFullRun)(
    'is reached in each of those ways with --allow-private, though not by UDP',
    async ({ fetch }) => {
      using inside = await startPrivateServer();
      await fetch(probingPage(site, inside), '--browser', 'required', '--allow-private').done;
      expect([...inside.reached].toSorted()).toEqual(WAYS.toSorted());
    },
  );

  test.runIf(isFullRun)('is not reached by a name that resolves to it the second time', async ({ fetch }) => {
    using inside = await startPrivateServer();
    const { stdout, stderr } = await fetch(`http://rebind.example:${inside.port}/`, '--browser', 'required').done;
    expect([stdout.includes(SECRET), [...inside.reached]]).toEqual([false, []]);
    expect(stderr).toContain('private_network');
  });
});

test.for(isFullRun ? (['SIGINT', 'SIGKILL'] as const) : (['SIGINT'] as const))(
  'the browser has no debugging port, and goes with its folder on %s',
  async (signal, { fetch, folder }) => {
    const asked = new EventTarget();
    const loading = once(asked, 'asked');
    const running = fetch(
      site.route(`/${signal}`, () => asked.dispatchEvent(new Event('asked'))),
      '--browser',
      'required',
    );
    await loading;
    expect(processesIn(folder).join()).toContain('--remote-debugging-pipe');
    expect(processesIn(folder).join()).not.toContain('--remote-debugging-port');

    running.child.kill(signal);

    expect((await running.done).code).toBe(signal === 'SIGINT' ? 130 : null);
    await expect.poll(() => processesIn(folder)).toEqual([]);
    expect(readdirSync(folder)).toEqual(['chrome', 'launches']);
  },
);

test.runIf(isFullRun)('what is no page is refused by name', async ({ folder }) => {
  const codes = {
    navigation_failed: site.route('/file', (_, response) =>
      response.setHeader('content-disposition', 'attachment').end('x'),
    ),
    page_not_found: site.route('/empty', (_, response) => response.writeHead(404).end()),
    page_login: site.route('/basic', (_, response) =>
      response.writeHead(401, { 'www-authenticate': 'Basic realm="a"' }).end(),
    ),
    fetch_timeout: site.page('<script>for (;;);</script>'),
    response_too_large: site.page(drawnByScript(prose('size').repeat(100))),
    host_not_found: site.page(`<script>location = 'http://nowhere.example/'</script>`),
  };
  const flags = '--browser required --max-bytes 20000 --timeout-ms 10000 --json'.split(' ');
  const env = { ...site.env, SURF_HOME: join(folder, 'home') };

  const { json } = await startSurf(['fetch', ...Object.values(codes), ...flags], { env }).done;

  expect(json.results.map(({ error }: any) => error?.code)).toEqual(Object.keys(codes));
});
