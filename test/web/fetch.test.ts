import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSurf } from '../support/cli.ts';
import { article, html, NETWORK, PROSE, SHELL, startSite, typed, type Site } from './fetch-site.ts';

const ARTICLE = 'https://example.com/article';
const folder = mkdtempSync(join(tmpdir(), 'surf-fetch-'));
const home = join(folder, 'home');
let site: Site;

beforeAll(async () => {
  site = await startSite();
  site.serve({
    '/article': html(article('', '<p>Herring run in autumn.</p>')),
    '/shell': html(SHELL),
    '/escapes': typed('text/plain', 'a\x1B]0;title\x07b\n'),
    '/long': typed('text/plain; charset=utf-8', `a${'é'.repeat(40_000)}`),
  });
});
afterAll(() => {
  site.close();
  rmSync(folder, { recursive: true });
});

function fetch(...args: string[]) {
  const network = { NODE_OPTIONS: `--require ${NETWORK}`, TEST_SITE_PORT: String(site.port), no_proxy: '*' };
  return startSurf(['fetch', ...args], { env: { SURF_HOME: home, ...network } }).done;
}

test.for([
  '',
  '--browser never',
  '--no-browser',
  '--allow-third-party-reader',
  '--browser-session user',
  '--browser-session interactive',
  '--identity minimal --no-public-endpoints --max-bytes 99999 --timeout-ms 20000 --selector article --allow-archive',
])('an article is printed alone, with no engine: %s', async (flags) => {
  const result = await fetch(ARTICLE, ...flags.split(' ').filter(Boolean));
  expect(result).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining(PROSE) });
  expect(result.stdout).not.toContain('Sign in');
  expect(existsSync(home)).toBe(false);
});

test("--json has the manual's fields, and cuts the content between characters", async () => {
  const { json } = await fetch('example.com/long', '--json', '--trace');
  const fields = `ok verdict source finalUrl browserMode browserSession identity chromeUsed chromeRequired title content
    summary attempts safetyFlags evidence warnings metadata contentBytes contentLimitBytes contentTruncated`;
  expect(Object.keys(json)).toEqual(expect.arrayContaining(fields.split(/\s+/)));
  expect(json).toMatchObject({ contentBytes: 80_001, contentLimitBytes: 65_536, contentTruncated: true });
  expect(json.content).toBe(`a${'é'.repeat(32_767)}`);
  expect(json.attempts).toMatchObject([{ source: 'fetch', status: 200, verdict: 'strong_ok' }]);
});

test('--query keeps the best passages, and --trace goes to stderr', async () => {
  const { stdout, stderr } = await fetch(ARTICLE, '--query', 'herring', '--format', 'text', '--trace');
  expect([stdout, stderr]).toEqual(['Herring run in autumn.\n', expect.stringMatching(/^fetch https:.*strong_ok/)]);
});

test.for([
  [['http://intranet.example/'], 2, /^\[private_network].*\n.*--allow-private/],
  [['example.com/missing'], 1, /^\[page_not_found].*404/],
  [['example.com/shell', '--no-browser'], 1, /^\[browser_required]/],
  [[ARTICLE, '--max-bytes', 'many'], 2, /^\[bad_usage] --max-bytes/],
  [[ARTICLE, '--format', 'pdf'], 2, /^\[bad_usage] --format/],
] as const)('a failure has a code, a next step and no output: %j', async ([args, code, stderr]) => {
  expect(await fetch(...args)).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(stderr) });
});

test('of several addresses, one that fails loses no other, and no escape code is printed', async () => {
  const { code, stdout, stderr } = await fetch('example.com/escapes', 'https://me:hunter2@example.com/', ARTICLE);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^==> example.com\/escapes <==\n\na\uFFFD]0;title\uFFFDb\s+==> https:.*Herring/s);
  expect(stderr).toMatch(/3\/3 .*\[credential_url] https:\/\/example.com\/: /s);
  expect(stderr).not.toContain('hunter2');
});
