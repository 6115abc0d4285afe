import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { originRefusalOf, parseOrigin } from '../../src/base/origins.ts';
import { SharedFetch } from '../../src/browser/links/extension/shared-fetch.ts';
import { takeGlobalFlags } from '../../src/cli/global-flags.ts';
import { compatCommandNamed } from '../../src/compat/index.ts';
import { assertPermitted } from '../../src/home/access/index.ts';
import { callersPolicies, readPolicy } from '../../src/home/access/policy-file.ts';

const root = mkdtempSync(join(tmpdir(), 'surf-policy-'));
afterAll(() => rmSync(root, { recursive: true }));

let homes = 0;
function homeWith(content: object | string | Buffer): { home: string; file: string } {
  const home = join(root, String(++homes));
  const file = join(home, 'policy.json');
  mkdirSync(home);
  writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return { home, file };
}

const denies = (entry: string, url: string): boolean =>
  !!originRefusalOf([{ source: '', allowedOrigins: [], deniedOrigins: [entry] }], url);
const allows = (entry: string, url: string): boolean =>
  !originRefusalOf([{ source: '', allowedOrigins: [entry], deniedOrigins: [] }], url);

describe('origins', () => {
  test.for([
    ['https://bank.example', 'https://bank.example/a?b'],
    [' HTTPS://Bank.Example:443/ ', 'https://bank.example'],
    ['https://bank.example', 'https://user@bank.example./'],
    ['https://bank.example', 'wss://bank.example/feed'],
    ['bank.example', 'http://www.bank.example:8080'],
    ['*.bank.example', 'https://a.b.bank.example'],
    ['https://*.bank.example/*', 'https://bank.example'],
    ['bücher.example', 'https://xn--bcher-kva.example'],
    ['localhost:3000', 'http://localhost:3000'],
    ['bank.example:80', 'http://bank.example'],
    ['http://127.0.0.1:*', 'http://0x7f.1:9'],
    ['[::1]:3000', 'http://[0:0::1]:3000'],
    ['*', 'https://any.example'],
  ])('%s means %s', ([entry, url]) => expect([denies(entry!, url!), allows(entry!, url!)]).toEqual([true, true]));

  test.for([
    ['https://bank.example', 'http://bank.example'],
    ['https://bank.example', 'https://bank.example:8443'],
    ['https://bank.example', 'https://www.bank.example'],
    ['bank.example', 'https://mybank.example'],
    ['*.bank.example', 'https://bank.example.other.example'],
    ['bank.example', 'https://bank.example@other.example/bank.example'],
    ['localhost:3000', 'http://localhost:3001'],
  ])('%s does not mean %s', ([entry, url]) =>
    expect([denies(entry!, url!), allows(entry!, url!)]).toEqual([false, false]),
  );

  test('a bare host denies its subdomains, and does not allow them', () => {
    const url = 'https://anyone.pages.example';
    expect([denies('pages.example', url), allows('pages.example', url)]).toEqual([true, false]);
  });

  test("an address's own origin always means it, and no text makes the parser throw", () => {
    const property = fc.property(fc.webUrl({ withQueryParameters: true }), fc.string(), (url, text) => {
      parseOrigin(text);
      fc.pre(URL.canParse(url));
      expect([denies(new URL(url).origin, url), allows(new URL(url).host, url)]).toEqual([true, true]);
    });
    fc.assert(property, { seed: 22 });
  });
});

describe('the file', () => {
  const text = '{\r\n  // Never the bank.\r\n  "deniedOrigins": ["bücher.example",],\r\n}\r\n';

  test.for([
    ['comments and CRLF', Buffer.from(text)],
    ['a BOM', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ] as const)('may have %s', ([, bytes]) =>
    expect(readPolicy(homeWith(bytes).file).deniedOrigins).toEqual(['bücher.example']),
  );

  test.for<[object | string, string]>([
    ['', 'expected one JSON object'],
    ['{"deniedOrigins": [', 'line 1'],
    ['{"deniedOrigins": ["a.example"], "deniedOrigins": []}', 'deniedOrigins'],
    [{ denyOrigins: [] }, '"denyOrigins" is not one of its keys'],
    [{ allowDownloads: false }, 'cannot enforce "allowDownloads"'],
    [{ version: 2 }, 'version: expected 1'],
    [{ allowEvaluate: 'false' }, 'allowEvaluate: expected true or false'],
    [{ deniedOrigins: 'a.example' }, 'deniedOrigins: expected a list'],
    [{ deniedOrigins: ['a.example, b.example'] }, 'is not an origin'],
    [{ deniedOrigins: ['ftp://a.example'] }, 'is not an origin'],
    [{ deniedOrigins: ['a*.example'] }, 'is not an origin'],
    [{ allowedOrigins: ['https://a.example/docs'] }, 'has a path'],
  ])('%j is refused', ([content, words]) => expect(() => readPolicy(homeWith(content).file)).toThrow(words));

  test("a broken one in the home stops what it might forbid, but not an answer's collection", async () => {
    const { home, file } = homeWith('{');
    await expect(assertPermitted({ home }, 'js', {})).rejects.toMatchObject({ code: 'bad_policy' });
    rmSync(file);
    await assertPermitted({ home }, 'js', {});
    symlinkSync(join(home, 'moved.json'), file);
    await expect(assertPermitted({ home }, 'fetch', {})).rejects.toThrow(file);
    for (const name of ['result', 'cancel', 'down']) await assertPermitted({ home }, name, {});
  });
});

describe('the rules', () => {
  test.for<[object, string, object, string]>([
    [{ allowEvaluate: false }, 'js', {}, 'allowEvaluate'],
    [{ allowEvaluate: false }, 'frame.js', {}, 'allowEvaluate'],
    [{ allowEvaluate: false }, 'go', { url: 'data:text/html,<script>1</script>' }, 'allowEvaluate'],
    [{ allowUploads: false }, 'upload', { files: ['/a'] }, 'allowUploads'],
    [{ allowUploads: false }, 'ask', { file: ['/a'] }, 'allowUploads'],
    [{ allowUploads: false }, 'sources', { attachments: [{}] }, 'allowUploads'],
    [{ allowFileAccess: false }, 'ask', { files: ['src'] }, 'allowFileAccess'],
    [{ allowFileAccess: false }, 'page.save', { output: '/a' }, 'allowFileAccess'],
    [{}, 'tab.new', { url: 'file:///a' }, 'allowFileAccess'],
    [{}, 'paste', {}, 'allowClipboardRead'],
    [{}, 'key', { key: 'Cmd+Shift+V' }, 'allowClipboardRead'],
    [{ allowClipboardWrite: false }, 'key', { key: 'ctrl+c' }, 'allowClipboardWrite'],
    [{ allowClipboardWrite: false }, 'ask', { copy: true }, 'allowClipboardWrite'],
    [{ allowClipboardWrite: false }, 'web-ai poll', { allow_copy_markdown_fallback: true }, 'allowClipboardWrite'],
    [{ deniedOrigins: ['a.example'] }, 'cookie.list', { domain: 'example' }, 'deniedOrigins'],
    [{ allowedOrigins: ['a.example'] }, 'smoke', { urls: ['https://b.example'] }, 'allowedOrigins'],
    [{ allowedOrigins: ['*'], deniedOrigins: ['a.example'] }, 'go', { url: 'http://a.example' }, 'deniedOrigins'],
  ])('%j refuses %s %j, whatever a flag allows', async ([policy, name, input, ruleId]) => {
    const open = homeWith({ allowFileAccess: true, allowClipboardRead: true, allowClipboardWrite: true });
    const policies = callersPolicies([open.file], ['evaluate', 'file-access', 'clipboard-write-intercept']);
    const command = name.includes(' ') ? compatCommandNamed(name)! : name;

    await assertPermitted(open, command, input);
    const refused = assertPermitted({ ...homeWith(policy), policies }, command, input);
    await expect(refused).rejects.toMatchObject({ code: 'policy_denied', failure: { details: { ruleId } } });
  });

  test("--unsafe-allow lifts one rule of the flag's own policy", async () => {
    const policies = callersPolicies([homeWith({ allowEvaluate: false }).file], ['evaluate']);

    await assertPermitted({ home: root, policies }, 'js', {});
    await expect(assertPermitted({ home: root, policies }, 'go', { url: 'file:///a' })).rejects.toThrow('file:');
    expect(() => callersPolicies([], ['everything'])).toThrow('expected one of');
  });

  test('no command writes over a policy', async () => {
    const { home, file } = homeWith({});
    await expect(assertPermitted({ home }, 'result', { output: file })).rejects.toThrow('overwritten');
  });
});

test('the global flags stand anywhere before --, and an empty one is refused', () => {
  expect(takeGlobalFlags(['--policy', '/a', 'type', '--policy=/b', '--', '--policy', 'c'])).toEqual([
    { policyFiles: ['/a', '/b'], unsafeAllow: [], traceDir: undefined },
    ['type', '--', '--policy', 'c'],
  ]);
  for (const args of [['--policy'], ['--policy', ''], ['--policy', '--json']])
    expect(() => takeGlobalFlags(['read', ...args])).toThrow('needs a value');
});

test('through the extension, a request goes out only when each session that intercepts has let it pass', () => {
  const [offers, told]: [string[], unknown[]] = [[], []];
  const shared = new SharedFetch<string>(
    (to, { request }) => offers.push(`${to} ${request.url}`),
    (call) => told.push(call),
  );
  const pass = (from: string, more = {}) =>
    shared.translate(from, { method: 'Fetch.continueRequest', params: { requestId: '1', ...more } });
  for (const session of ['mock', 'guard']) shared.translate(session, { method: 'Fetch.enable', params: {} });

  shared.receive({ requestId: '1', request: { url: 'a' } } as never);
  expect(pass('mock', { url: 'b' })).toBeUndefined();
  expect(shared.translate('mock', { method: 'Fetch.disable', params: {} })?.method).toBe('Fetch.enable');
  expect(pass('guard')).toEqual({ method: 'Fetch.continueRequest', params: { requestId: '1', url: 'b' } });
  shared.leave('guard');

  expect([offers, told]).toEqual([['mock a', 'guard b'], [{ method: 'Fetch.disable', params: {} }]]);
});
