import { chmodSync, chownSync, linkSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Bridge, parseTabs } from '../../src/browser/links/cursor/bridge.ts';
import type { KdeSpaces } from '../../src/contract/tabs/kde.ts';
import { createHelperApp } from '../../src/desktop/helper-app.ts';
import { parseWindows } from '../../src/desktop/kde.ts';
import { annotateTabs } from '../../src/desktop/match-windows.ts';
import { readOwnFile } from '../../src/home/own-file.ts';

vi.mock(import('../../src/desktop/kde.ts'), async (original) => {
  const windows = ['Balance', 'Shop'].map((title) => ({ wm_class: 'chrome', title: `${title} - Chromium` }));
  return { ...(await original()), readLocalSpaces: async () => ({ windows, issues: [] }) as unknown as KdeSpaces };
});

const helperApp = (hidesTitles = false) => createHelperApp('secret', async () => hidesTitles);
const SEED = { seed: 23 };
const pieces = ['"', ' - ', '" - ', 'https://chatgpt.com/', ' (viewId: bad)', '[1] ', '\u2028', 'é', '  ', 'a'];
const titles = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(''));

function scratchFile(text: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'surf-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'port'), text, { mode: 0o644 });
  return join(folder, 'port');
}

test("no title can pass for another tab's address or id", () => {
  const tabs = fc.array(fc.record({ viewId: fc.stringMatching(/^[\da-f]{6}$/), title: titles, url: fc.webUrl() }), {
    minLength: 1,
  });
  fc.assert(
    fc.property(tabs, (given) => {
      const lines = given.map(({ viewId, title, url }, at) => `[${at}] "${title}" - ${url} (viewId: ${viewId})`);
      expect(parseTabs(['Open tabs:', ...lines].join('\n'))).toEqual(given);
    }),
    SEED,
  );
});

test('a list of tabs in an unknown form is an error, and not an empty list', () => {
  expect(parseTabs('No browser tabs open.')).toEqual([]);
  for (const text of ['', 'Error: no browser', 'Open tabs:', 'Open tabs:\n- a'])
    expect(() => parseTabs(text)).toThrow('a form that surf does not know');
});

test.for(['', '0', '65536', '80/path', 'evil.test:80'])('"%s" in the port file is no port', async (text) => {
  await expect(Bridge.connect({ file: scratchFile(text) }, 1000)).rejects.toThrow('it does not hold a port');
});

test('a file in a shared folder is read only if nobody else can have written it', () => {
  const file = scratchFile('4000\n');
  expect(readOwnFile(file)).toBe('4000');
  symlinkSync(file, `${file}.link`);
  expect(() => readOwnFile(`${file}.link`)).toThrow('symbolic link');
  expect(() => readOwnFile(join(file, '..'))).toThrow('plain file');
  chmodSync(file, 0o646);
  expect(() => readOwnFile(file)).toThrow('other users can write it');
  linkSync(file, `${file}.hard`);
  expect(() => readOwnFile(`${file}.hard`)).toThrow('plain file');
});

test("another user's file, or another group's to write, is refused", ({ skip }) => {
  skip(process.getuid?.() !== 0, 'Only root can give a file away.');
  const file = scratchFile('4000');
  chmodSync(file, 0o664);
  expect(readOwnFile(file)).toBe('4000');
  chownSync(file, 0, 65_534);
  expect(() => readOwnFile(file)).toThrow('other users can write it');
  chownSync(file, 65_534, 0);
  expect(() => readOwnFile(file)).toThrow('another user');
});

test("wmctrl's columns are told apart, whatever the class and the title", () => {
  const classes = fc.constantFrom(
    'a.A',
    'N/A',
    'chromium (/home/me/my profile).Chromium',
    'google-chrome.Google-chrome',
  );
  const title = titles.filter((text) => !text.includes('https:'));
  fc.assert(
    fc.property(fc.integer({ min: -1, max: 19 }), classes, title, (desktop, wm_class, text) => {
      const line = `0x0120000a ${String(desktop).padStart(2)} ${wm_class.padEnd(20)}  ${'host'.padStart(6)} ${text}\n`;
      expect(parseWindows(line)).toEqual([
        { x11_window_id: '0x0120000a', desktop_index: desktop, wm_class, title: text },
      ]);
    }),
    SEED,
  );
});

test("a tab gets a desktop only if one browser window has exactly its window's title", () => {
  const windows = [
    ['Review - Google Chrome', 'google-chrome.Google-chrome'],
    ['Review - notes - Google Chrome', 'google-chrome.Google-chrome'],
    ['Review', 'konsole.konsole'],
    ['Twin - Chromium', 'chromium.Chromium'],
    ['Twin - Chromium', 'chromium.Chromium'],
    ['Half - Chromium', 'chromium.Chromium'],
  ].map(([title, wm_class], index) => ({ title, wm_class, desktop_index: index, x11_window_id: `0x${index}` }));
  const fronts = ['Review', 'Review - notes', 'Twin', 'Half', 'Half', 'Unlisted', ''];
  const tabs = [
    ...fronts.map((title, windowId) => ({ title, windowId, active: true })),
    { title: 'Behind', windowId: 1, active: false },
  ];

  const places = annotateTabs(tabs, { windows } as KdeSpaces).tabs.map(({ kde }) => kde.desktop_index);

  expect(places).toEqual([0, 1, null, null, null, null, null, 1]);
});

test.for([
  ['/health', {}, 200],
  ['/secret/health', { host: 'localhost:9' }, 200],
  ['/spaces', {}, 401],
  ['/wrong/windows', {}, 401],
  ['/health', { host: 'rebound.test:9' }, 403],
  ['/secret/spaces', { host: 'rebound.test:9' }, 403],
  ['/secret/spaces', { origin: 'https://site.test' }, 403],
  ['/secret/nothing', {}, 404],
] as const)('the helper answers %s with headers %o by %i', async ([path, headers, status]) => {
  const response = await helperApp().request(path, { headers: { host: '127.0.0.1:9', ...headers } });
  const schema = status === 200 ? 'surf.kde_helper.v1' : 'surf.kde_helper_error.v1';
  expect([response.status, await response.json()]).toMatchObject([status, { schema }]);
});

test.for([
  ['annotate-tabs', '{', 400],
  ['annotate-tabs', '{"tabs": 1}', 400],
  ['annotate-tabs', ' '.repeat(5 * 2 ** 20), 413],
  ['move-window', '{"x11_window_id": ":ACTIVE:", "desktop_index": 1}', 400],
] as const)('the helper refuses a bad body for %s (%#)', async ([route, body, status]) => {
  const request = { method: 'POST', body, headers: { host: '127.0.0.1:9' } };
  expect((await helperApp().request(`/secret/${route}`, request)).status).toBe(status);
});

test('under a policy, no route of the helper gives a title that its caller does not know', async () => {
  const ask = async (hidesTitles: boolean, route: string, body?: string) => {
    const request = { method: body ? 'POST' : 'GET', body, headers: { host: '127.0.0.1:9' } };
    return (await helperApp(hidesTitles).request(`/secret/${route}`, request)).text();
  };
  for (const [route, body] of [['spaces'], ['spaces?title=Bal'], ['windows'], ['annotate-tabs', '[]']]) {
    expect(await ask(false, route!, body)).toContain('Balance');
    expect(await ask(true, route!, body)).not.toMatch(/Balance|Shop/);
  }
  expect(JSON.parse(await ask(true, 'spaces?title=Shop')).windows).toMatchObject([{ title: '' }, { title: 'Shop' }]);
});
