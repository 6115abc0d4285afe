import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PNG } from 'pngjs';
import { expect } from 'vitest';
import { canShowWindows, startDesktop } from '../support/desktop.ts';
import { isFullRun } from '../support/fixtures.ts';
import { pdf } from '../support/pdf.ts';
import { openTab, test, type Tab, type Web } from './support.ts';

const RECEIPT = pdf(['BT /F 12 Tf 50 700 Td (Paid: 12 pounds) Tj 0 -50 Td (Thank you) Tj ET']);

const serve = (web: Web, path: string, type: string, body: string | Buffer): string =>
  web.route(path, (_, response) => response.writeHead(200, { 'content-type': type }).end(body));

test('a PDF is ready, and its text is read', async ({ open, web }) => {
  const tab = await open('Start');
  await tab.call('go', { url: serve(web, '/receipt', 'application/pdf', RECEIPT), diff: false });
  expect(await tab.call('wait.ready', { text: '12 pounds' })).toMatchObject({ state: 'ready' });
  expect(await tab.call('page.text')).toMatchObject({ text: 'Paid: 12 pounds\n\nThank you' });
  expect(await tab.call('read', { offset: 1, max_nodes: 1 })).toMatchObject({
    text: 'text "Paid: 12 pounds"',
    next_offset: 2,
  });
  await tab.call('wait.text', { text: 'thank you' });
  await expect(tab.call('search', { term: 'Paid' })).rejects.toThrow('This is a PDF');
});

test.for([
  ['Japan1', '90ms-RKSJ-H', '93FA967B', '日本'],
  ['GB1', 'GBK-EUC-H', 'D6D0CEC4', '中文'],
  ['Korea1', 'KSCms-UHC-H', 'C7D1B1DB', '한글'],
] as const)(
  "a PDF's font is decoded by Adobe's table for %s",
  async ([ordering, encoding, codes, text], { web, world }) => {
    const font = `/Subtype/Type0/BaseFont/Some/Encoding/${encoding}/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/Some
    /CIDSystemInfo<</Registry(Adobe)/Ordering(${ordering})/Supplement 2>>/FontDescriptor<</FontName/Some/Flags 6>>>>]`;
    const url = serve(
      web,
      `/${ordering}`,
      'application/pdf',
      pdf([`BT /F 10 Tf 50 700 Td <${codes}> Tj ET`], '', font),
    );
    expect(await world.surf(['fetch', url, '--allow-private'])).toMatchObject({ code: 0, stdout: `${text}\n` });
  },
);

test.runIf(isFullRun)('a PDF is read from a file, a frame or an embed, or refused', async ({ open, web, world }) => {
  const url = serve(web, '/receipt', 'application/pdf', RECEIPT);
  const tab = await open(
    `<iframe src="${url}"></iframe><embed src="${web.elsewhere(url)}"><object data="${url}"></object>`,
  );
  const refs = (await tab.call('read')).text.match(/e\d+(?=].*read its ref)/g);
  expect(refs).toHaveLength(3);
  for (const ref of refs)
    await expect.poll(async () => (await tab.call('page.text', { ref })).text).toContain('12 pounds');

  writeFileSync(join(world.folder, 'a receipt.pdf'), RECEIPT);
  await tab.call('go', { url: pathToFileURL(join(world.folder, 'a receipt.pdf')).href });
  expect((await tab.call('page.markdown', { query: 'pounds' })).text).toContain('Paid: 12 pounds');

  await tab.call('go', { url: serve(web, '/scan', 'application/pdf', pdf([''])) });
  await expect(tab.call('read')).rejects.toThrow(/content_unreadable.*This is a PDF.*scan/);

  await tab.call('go', { url: web.page(`<form method="post" action="${url}"><button>Print</button></form>`) });
  await tab.call('click', { target: 'button', diff: false });
  await expect.poll(() => tab.call('page.text').catch(String)).toMatch(/content_unreadable.*answer to a form/);

  await tab.call('go', { url: web.page('Start') });
  const code = `void fetch('${url}').then((got) => got.blob()).then((file) => (location = URL.createObjectURL(file)))`;
  await tab.call('js', { code });
  await tab.call('wait.text', { text: '12 pounds' });

  let count = 0;
  const headers = { 'content-type': 'application/pdf', 'cache-control': 'no-store' };
  const once = web.route('/once', (_, response) => response.writeHead(count++ ? 410 : 200, headers).end(RECEIPT));
  await tab.call('go', { url: once });
  await expect(tab.call('page.text')).rejects.toThrow(/content_unreadable.*status 410/);
});

test.runIf(isFullRun)('any other file is ready, and is read or named', async ({ open, web }) => {
  const tab = await open('Start');
  const files: [type: string, body: string | Buffer, read: string][] = [
    ['image/png', PNG.sync.write(new PNG({ width: 9, height: 9 })), 'type image/png'],
    ['audio/mpeg', 'ID3', 'type audio/mpeg'],
    ['application/json', '{"total":12}', 'total'],
    ['application/xml', '<order><total>Twelve</total></order>', 'Twelve'],
    ['text/plain', 'Twelve', 'Twelve'],
    ['image/svg+xml', '<svg xmlns="http://www.w3.org/2000/svg"><text y="20">Twelve</text></svg>', 'Twelve'],
  ];
  for (const [type, body, read] of files) {
    await tab.call('go', { url: serve(web, `/${type}`, type, body) });
    expect([type, await tab.call('wait.ready')]).toMatchObject([type, { state: 'ready' }]);
    expect((await tab.call('read')).text).toContain(read);
    const { stdout, stderr } = await tab.surf('page.text');
    expect(stdout + stderr).toContain(read);
  }
});

const md5 = (...parts: unknown[]): string => createHash('md5').update(parts.join(':')).digest('hex');

/** A page that wants the user `ann` and the password `fig`. */
function guarded(web: Web, scheme: 'Basic' | 'Digest', path: string): string {
  return web.route(path, ({ headers: { authorization = '' } }, response) => {
    const isKnown =
      scheme === 'Basic'
        ? authorization === `Basic ${btoa('ann:fig')}`
        : authorization.includes(md5(md5('ann', path, 'fig'), 'once', md5('GET', path)));
    const challenge = { 'www-authenticate': `${scheme} realm="${path}", nonce="once"` };
    response.writeHead(isKnown ? 200 : 401, { 'content-type': 'text/html', ...(!isKnown && challenge) });
    response.end(isKnown ? 'Welcome' : 'Who is there?');
  });
}

async function meetsPassword(tab: Tab, web: Web, scheme: 'Basic' | 'Digest'): Promise<void> {
  const wall = /page_login.*a user name and a password/;
  const url = guarded(web, scheme, `/${scheme}/staff`);
  const redirect = web.route('/moved', (_, response) => response.writeHead(302, { location: url }).end());
  await expect(tab.call('go', { url })).rejects.toThrow(wall);
  await tab.call('go', { url: web.page(`<a href="${redirect}">Staff</a>`) });
  await expect(tab.call('click', { target: 'a', settle: 20_000 })).rejects.toThrow(wall);
  expect((await tab.surf('page.readiness')).stdout).toMatch(/^login: .*password.*\n.*USER:PASSWORD@/);
  expect((await tab.call('read')).text).toContain('a user name and a password');
  const wrong = await tab.surf(['go', url.replace('//', '//ann:MARKED-plum@')]);
  expect([wrong.stderr, wrong.stderr.includes('MARKED')]).toEqual([expect.stringMatching(wall), false]);
  await tab.call('go', { url: url.replace('//', '//ann:fig@') });
  expect(await tab.call('page.text')).toMatchObject({ text: 'Welcome' });
}

test.for(isFullRun ? (['Basic', 'Digest'] as const) : (['Basic'] as const))(
  'a site that wants a %s password says so, and how to give it',
  async (scheme, { open, web }) => meetsPassword(await open('Start'), web, scheme),
);

test.runIf(isFullRun && canShowWindows)("so it does behind the browser's own prompt", async ({ ownWorld, web }) => {
  const world = await ownWorld({ xDisplay: (await startDesktop()).display });
  await meetsPassword(await openTab(world, web.page('Start')), web, 'Basic');
});

test("a click that ends on the browser's error page has not succeeded", async ({ open, web }) => {
  const cut = web.route('/cut', ({ socket }) => socket.destroy());
  const tab = await open(
    `<a id="away" href="${cut}">Away</a><a id="aside" target="side" href="${cut}" onclick="this.append('…')">Aside</a><iframe name="side"></iframe>`,
  );
  const click = (target: string) => tab.call('click', { target, settle: 20_000 });
  expect(await click('#aside')).toMatchObject({ verdict: 'uncertain', reason: expect.stringContaining('ERR_EMPTY') });
  await expect(click('#away')).rejects.toThrow(/navigation_failed] Clicked link "Away".*ERR_EMPTY_RESPONSE/);
});

test.runIf(isFullRun)('a frame that wants a password is told from a slow one', async ({ open, web }) => {
  const staff = guarded(web, 'Basic', '/framed/staff');
  const tab = await open(`<a id="slow" target="side" href="${web.route('/slow', () => {})}">Slow</a>
    <a id="staff" target="side" href="${staff}">Staff</a><iframe name="side"></iframe>`);
  const click = (target: string) => tab.call('click', { target, settle: 5000 });
  expect(await click('#slow')).toMatchObject({ verdict: 'uncertain' });
  expect(await click('#staff')).toMatchObject({ verdict: 'needs_human', reason: expect.stringContaining('password') });
  const url = web.page(`<iframe src="${staff}"></iframe>`);
  expect(await tab.call('go', { url })).toMatchObject({ verdict: 'needs_human' });
  await expect(tab.call('wait.ready')).rejects.toThrow(/page_login.*a frame.*password/);
});
