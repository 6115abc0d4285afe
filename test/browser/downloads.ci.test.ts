import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { gate, isFullRun } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { browserTest, openTab, type Web } from './support.ts';

const test = browserTest({ keepsDownloads: true });

const attachment = (name: string) => ({ 'content-disposition': `attachment; filename="${name}"` });
const file = (web: Web, name: string, before: Promise<unknown> = Promise.resolve()): string =>
  web.route(`/${name}`, (request, response) => {
    void before.then(() => response.writeHead(200, attachment(name)).end(`${request.method} ${name}`));
  });
const redirect = (web: Web, path: string, location: string): string =>
  web.route(path, (_, response) => response.writeHead(302, { location }).end());
const textOf = (path: string): string => readFileSync(path, 'utf8');
const downloaded = (world: World): string[] => readdirSync(join(world.folder, 'Downloads'));

test('a download goes where --output says, however it starts', async ({ open, web, world }) => {
  const blob = `Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['blob'])), download: 'b.txt' }).click()`;
  const ways: [html: string, content: string | RegExp][] = [
    [`<a href="${file(web, 'link.csv')}">`, 'GET link.csv'],
    [`<a href="${web.page('Plain')}" download="plain.html">`, /Plain$/],
    [`<a href="data:text/plain,${'d'.repeat(5000)}" download="d.txt">`, /^d{5000}$/],
    [`<button onclick="${blob}">`, 'blob'],
    [`<form method="post" action="${file(web, 'post.csv')}"><button>`, 'POST post.csv'],
    [`<form method="post" target="_blank" action="${file(web, 'form.csv')}"><button>`, 'POST form.csv'],
    [`<a target="_blank" href="${redirect(web, '/moved', web.elsewhere(file(web, 'tab.csv')))}">`, 'GET tab.csv'],
    [
      `<button onclick="const w = window.open(); setTimeout(() => w.location = '${file(web, 'w.csv')}', 50)">`,
      'GET w.csv',
    ],
    [`<iframe name="inner"></iframe><a target="inner" href="${file(web, 'frame.csv')}">`, 'GET frame.csv'],
    [`<button onclick="setTimeout(() => location = '${file(web, 'late.csv')}', 600)">`, 'GET late.csv'],
  ];
  const tab = await open('Start');
  for (const [index, [html, content]] of ways.entries()) {
    await tab.call('go', { url: web.page(`${html}Get`) });
    const output = join(world.folder, 'out', `${index}.txt`);
    const report = await tab.call('click', { target: 'text=Get', output });
    expect(report, html).toMatchObject({ verdict: 'succeeded', downloads: [{ state: 'completed', path: output }] });
    expect(textOf(output), html).toMatch(content);
  }
  const { stdout } = await tab.surf(['go', file(web, 'go.csv'), '--output', 'go.txt']);
  expect(stdout).toContain(`+ a download, "go.csv", is saved as ${join(world.folder, 'go.txt')}`);
  expect(textOf(join(world.folder, 'go.txt'))).toBe('GET go.csv');
  // A new tab's download is copied if it is slow to begin.
  expect(downloaded(world).filter((name) => !/^(form|tab|w)\.csv$/.test(name))).toEqual([]);
  expect(downloaded(world).includes('w.csv') || process.env.SURF_TEST_LINK !== 'extension').toBe(true);
});

test('a download is in the report of an action that also changes the page at once', async ({ open, web, world }) => {
  const tab = await open(`<body onclick="this.append('!')"><a id="data" href="data:,1" download="at-once.txt">Data</a>
    <a id="link" href="${file(web, 'at-once.csv')}">Link</a>`);
  const reports = [
    await tab.call('click', { target: '#data', settle: 20_000 }),
    await tab.call('click', { target: '#link', settle: 20_000 }),
    await tab.call('go', { url: file(web, 'at-once.bin'), settle: 20_000 }),
  ];
  expect(reports.map(({ downloads }) => downloads?.[0].path)).toEqual(
    ['txt', 'csv', 'bin'].map((type) => join(world.folder, 'Downloads', `at-once.${type}`)),
  );
  const output = join(world.folder, 'missing');
  await expect(tab.call('go', { url: `${web.origin}/missing`, output })).rejects.toThrow(/download_failed.*404/);
});

test("a late download is waited for, and the user's own is left alone", async ({ open, web, world }) => {
  const server = gate();
  const frame = web.elsewhere(web.page(`<a href="${file(web, 'first.csv')}">First</a>`));
  const tab = await open(
    `<iframe src="${frame}"></iframe><a download href="${file(web, 'slow.csv', server.opened)}">Slow</a>`,
  );
  const first = await tab.call('click', { target: 'iframe >> internal:control=enter-frame >> a', settle: 20_000 });
  expect(first.downloads).toMatchObject([{ name: 'first.csv', path: join(world.folder, 'Downloads', 'first.csv') }]);

  await tab.call('click', { target: 'text=Slow' });
  const waiting = tab.surf('wait.download --output slow.txt');
  await world.person.open(file(web, 'mine.csv'), true);
  await expect.poll(() => downloaded(world)).toContain('mine.csv');
  server.open();
  expect((await waiting).stdout).toBe(`${join(world.folder, 'slow.txt')}\n`);
  expect(textOf(join(world.folder, 'slow.txt'))).toBe('GET slow.csv');
  expect(downloaded(world)).toEqual(expect.arrayContaining(['first.csv', 'mine.csv']));
  await expect(tab.call('wait.download', { timeout: 100 })).rejects.toThrow('[page_timeout] No download began');
});

test.for(isFullRun ? ['a tab in front', 'a tab behind', 'the address bar'] : ['a tab behind'])(
  "the user's download from the same site, in %s, is not taken for that of a tab that the page opened",
  async (where, { open, web, world }) => {
    const name = `${where.replaceAll(' ', '-')}.csv`;
    const tab = await open(`<button onclick="window.opened = window.open()">Get</button>`);
    await tab.call('click', { target: 'button' });
    const isTyped = where === 'the address bar';
    const start = isTyped ? web.elsewhere(web.page('')) : web.page(`<a href="${file(web, name)}">Mine</a>`);
    const users = { targetId: await world.person.open(start, where !== 'a tab in front') };
    await expect
      .poll(() => world.person.evaluate(users, 'location.href + document.readyState'))
      .toBe(`${start}complete`);
    if (isTyped) await world.person.send(users, 'Page.navigate', { url: file(web, name) });
    else await world.person.evaluate(users, 'document.links[0].click()');
    await expect.poll(() => downloaded(world)).toContain(name);
    // The extension answers this only after it has seen the download.
    await world.call('tab.list');
    await world.person.close(users);
    const refusal = world.link === 'cdp' ? 'No download began' : /No download began|may be yours/;
    await expect(tab.call('wait.download', { timeout: 100 })).rejects.toThrow(refusal);

    await tab.evaluate(`void (opened.location = '${file(web, `page-${name}`)}')`);
    await tab.surf('wait.download --output pages.txt');
    expect(textOf(join(world.folder, 'pages.txt'))).toBe(`GET page-${name}`);
    expect(downloaded(world)).toContain(name);
  },
);

test("a page's name for a file neither leaves the folder nor replaces anything", async ({ open, world }) => {
  const tab = await open(`<a id="up" href="data:,up" download="../../up.txt">Up</a>
    <a id="same" href="data:,new" download="same.txt" onclick="log(1)">Same</a>`);
  const folder = join(world.folder, 'named');
  mkdirSync(folder);
  writeFileSync(join(folder, 'same.txt'), 'old');
  symlinkSync(join(world.folder, 'outside.txt'), join(folder, 'same (1).txt'));
  const unwritable = join(folder, 'same.txt', 'x');
  await expect(tab.call('click', { target: '#same', output: unwritable })).rejects.toThrow('[output_unwritable]');
  expect(await tab.record()).toEqual([]);

  await tab.call('click', { target: '#same', output_dir: folder });
  const { downloads } = await tab.call('click', { target: '#up', output: folder });
  expect([textOf(join(folder, 'same.txt')), textOf(join(folder, 'same (2).txt'))]).toEqual(['old', 'new']);
  expect(readdirSync(folder).map((name) => join(folder, name))).toContain(downloads[0].path);
  expect(existsSync(join(world.folder, 'outside.txt'))).toBe(false);
});

test('a download that fails says so, and leaves no file', async ({ open, web, world }) => {
  const cut = web.route('/cut', (_, response) => {
    response.writeHead(200, {
      ...attachment('cut.bin'),
      'content-length': 9_000_000,
      etag: '"1"',
      'accept-ranges': 'bytes',
    });
    response.write(Buffer.alloc(100_000), () => response.end().destroy());
  });
  const tab = await open(`<a id="cut" href="${cut}">Cut</a><a id="gone" download href="/gone.csv">Gone</a>`);
  const [before, output] = [downloaded(world), join(world.folder, 'failed.bin')];
  for (const target of ['#cut', '#gone'])
    await expect(tab.call('click', { target, output }), target).rejects.toThrow('[download_failed]');
  expect(await tab.call('click', { target: '#gone', settle: 20_000 })).toMatchObject({ verdict: 'failed' });
  await expect.poll(() => downloaded(world)).toEqual(before);
  expect(existsSync(output)).toBe(false);
});

test.runIf(isFullRun).for(['extension', 'pipe'] as const)(
  'a managed browser saves a download over its %s',
  async (link, { ownWorld, web }) => {
    const world = await ownWorld({ managed: { link }, keepsDownloads: true });
    await world.surf(['tab.new']);
    const tab = await openTab(world, web.page(`<a target="_blank" href="${file(web, 'managed.csv')}">Get</a>`));
    await tab.surf('click text=Get --output managed.txt');
    expect([textOf(join(world.folder, 'managed.txt')), downloaded(world)]).toEqual(['GET managed.csv', []]);
  },
);
