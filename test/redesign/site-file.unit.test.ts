import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { test as base, expect } from 'vitest';
import { NOTHING } from '../../src/browser/injected/chat/types.ts';
import { allProviders, sites } from '../../src/providers/index.ts';
import { selectorFlaw } from '../../src/providers/selector-syntax.ts';
import { SiteFileError, siteFrom } from '../../src/providers/site-file.ts';
import { SiteFolder, type SiteFile } from '../../src/providers/site-folder.ts';

const test = base.extend<{ folder: string; load: (name: string, content: string | Buffer) => SiteFile }>({
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'surf-test-'));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
  load: ({ folder }, use) => {
    const siteFolder = new SiteFolder(folder, sites);
    return use((name, content) => {
      writeFileSync(join(folder, name), content);
      return siteFolder.files.find(({ file }) => file.endsWith(name))!;
    });
  },
});

const OVERRIDE = '{\n  // Since Monday.\n  "layout": { "send": "button[aria-label=\'送信\']", "copy": null, },\n}\n';
const utf16 = (text: string): Buffer => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.for<[string, string | Buffer]>([
  ['plain', OVERRIDE],
  ['with a BOM and CRLF', `\uFEFF${OVERRIDE.replaceAll('\n', '\r\n')}`],
  ['with CR alone', OVERRIDE.replaceAll('\n', '\r')],
  ['as UTF-16 LE', utf16(OVERRIDE)],
  ['as UTF-16 BE', utf16(OVERRIDE).swap16()],
])('an override saved %s changes its hooks in each front end, and nothing else', ([, content], { load }) => {
  const builtIn = allProviders().find(({ name }) => name === 'chatgpt')!;

  const { page, abilities, wire } = load('chatgpt.json', content).provider!;

  const changed = { send: "button[aria-label='送信']", copy: NOTHING };
  expect(page.layouts).toMatchObject(builtIn.page.layouts.map(({ composer }) => ({ composer, ...changed })));
  expect([page.signs, abilities, wire.ignoredPaths]).toEqual([
    builtIn.page.signs,
    builtIn.abilities,
    builtIn.wire.ignoredPaths,
  ]);
});

test('a new site needs only an address, and can be followed once its conversations have one', ({ load }) => {
  const site = { newChatUrl: 'https://chat.example/' };
  const addresses = { conversations: [{ path: String.raw`^/c/(?<id>\d+)` }] };

  expect(load('Mine.JSON', JSON.stringify(site)).provider).toMatchObject({ name: 'mine', abilities: [] });
  const { provider } = load('Mine.JSON', JSON.stringify({ ...site, addresses }));
  expect(provider!.abilities).toEqual(['follow']);
  expect(provider!.conversationAt(new URL('https://chat.example/c/12?x'))?.url).toBe('https://chat.example/c/12');
});

test('a pattern that is not anchored gives a whole address, and one that backtracks comes to an end', ({ load }) => {
  const conversations = [{ path: String.raw`^/c/(?<id>(\w+-?)+)$` }, { path: String.raw`chat/(?<id>\d+)` }];
  const site = { newChatUrl: 'https://chat.example/', addresses: { conversations } };

  const mine = load('mine.json', JSON.stringify(site)).provider!;

  expect(mine.conversationAt(new URL('https://chat.example/en/chat/12?x'))?.url).toBe(
    'https://chat.example/en/chat/12',
  );
  expect(mine.conversationAt(new URL(`https://chat.example/c/${'8f41c2ab'.repeat(8)}?x`))).toBeNull();
});

test.for<[string | Buffer, string]>([
  [String.raw`{"title": "A\nB"}`, 'line 1: title: expected one line of plain text'],
  ['{"addresses": {"conversations": [{"path": "(?<id>.+)", "url": "{origin}c/{id}"}]}}', 'starts with {origin}/'],
  ['', 'line 1: A value is missing.'],
  ['[]', 'line 1: expected object, received array'],
  ['{\n"title": "a"\n"private": "b"}', 'line 3: A comma is missing.'],
  ['{\n“title”: "a"}', 'line 2: “title” is not JSON. Put names and text in straight double quotes'],
  ['{"signs": [\n{"text": "\\d"}]}', 'line 2: A backslash begins no escape. Write a backslash as \\\\'],
  ['{"layout": {},\n"layout": {}}', 'line 2: "layout" is here twice'],
  ['{\n"__proto__": {"title": "a"}}', 'line 2: __proto__: there is no such key'],
  ['{"layout": {\n"compser": "a"}}', 'line 2: layout.compser: there is no such key; there are: composer, '],
  ['{"layout": {\n\n"send": 3}}', 'line 3: layout.send: expected string, received number'],
  ['{"layout": {"send": " "}}', 'line 1: layout.send: expected some text'],
  ['{"layout": {"send": "button:has-text(\'Go\')"}}', 'is not a CSS selector: a browser has no :has-text'],
  [
    '{"signs": [{"code": "rate_limited", "selector": "p", "text": "(a"}]}',
    'signs.0.text: "(a" is not a regular expression',
  ],
  ['{"signs": [{"code": "rate_limited"}]}', 'signs.0: a sign needs a selector'],
  ['{"newChatUrl": "javascript:alert(1)"}', 'newChatUrl: expected an address that starts with https://'],
  ['{"addresses": {"conversations": [{"path": "^/c/(.+)"}]}}', 'conversations.0.path: expected a group named id'],
  [Buffer.from('{\n"title": "caf\xE9"}', 'latin1'), 'it is not UTF-8 or UTF-16 text: line 2'],
  [' '.repeat(300_000), 'at most 256 KB'],
])('a faulty file is refused with the place and the cause: %#', ([content, flaw], { load }) => {
  expect(load('claude.json', content).flaw).toContain(flaw);
});

test('a misspelt name, a name that cannot be one and a folder are each said to be so', ({ load, folder }) => {
  mkdirSync(join(folder, 'folder.json'));

  expect(load('cluade.json', OVERRIDE).flaw).toContain('no site is named "cluade", and a new one needs "newChatUrl"');
  expect(load('my site.json', '{}').flaw).toContain("a site's name is a letter");
  expect(new SiteFolder(folder, sites).files.find(({ name }) => name === 'folder')?.flaw).toContain('not a file');
});

test.for([
  'a[b',
  'a[b=1]',
  'a[b="c]',
  '.group/query',
  '#1a',
  '> a',
  'a >',
  'a,',
  'a::before',
  'text=Go',
  '//a[@b]',
  'a) , :is(b',
  ':not(a',
])('%s, which a browser would refuse, is no selector', (selector) => expect(selectorFlaw(selector)).toBeDefined());

test.for([
  'a:has(> b, + c)',
  'a[b="c" i], d:not(.e *)',
  String.raw`.group\/query`,
  'li:nth-child(2n of .a)',
  'use[*|href$="#x"]',
])('%s is a selector', (selector) => expect(selectorFlaw(selector)).toBeUndefined());

test('whatever a file holds, it is taken or refused with a line', () => {
  const key = fc.constantFrom('layout', 'signs', 'addresses', 'origins', 'send', 'title', 'newChatUrl', '__proto__');
  const texts = fc.oneof(
    fc.json(),
    fc.string(),
    fc.object({ key }).map((value) => JSON.stringify(value)),
  );
  const isHandled = (text: string): boolean => {
    try {
      return siteFrom(text, 'claude', sites[1]).name === 'claude';
    } catch (error) {
      return error instanceof SiteFileError && /^line \d+: /.test(error.message);
    }
  };
  expect(fc.sample(texts, { seed: 7, numRuns: 1000 }).filter((text) => !isHandled(text))).toEqual([]);
});
