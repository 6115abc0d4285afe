import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { render } from '../../machines/workflow/template.ts';
import { hasOpaquePart } from '../../src/base/secrets/opaque.ts';
import { RecordedArguments } from '../../src/playbooks/arguments.ts';
import { manifestOf, writeClient, type ClientSource } from '../../src/playbooks/client.ts';
import { tracedBody, tracedHeaders } from '../../src/playbooks/requests.ts';
import { asLiteral } from '../../src/playbooks/templates.ts';
import { assertNoCredential, readManifest, rehearse } from '../../src/playbooks/verify-client.ts';
import { library } from '../../src/workflows/library.ts';
import { saveOperation, savedRequestOf } from '../../src/workflows/saved-operations.ts';
import { trustIn } from '../../src/workflows/trust.ts';

const scratch = mkdtempSync(join(tmpdir(), 'surf-playbooks-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function rootsWith(files: Record<string, string | object>) {
  const folder = mkdtempSync(join(scratch, 'project-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const warnings: string[] = [];
  return { folder, home: join(folder, 'home'), builtIn: folder, warnings, warn: (text: string) => warnings.push(text) };
}

const field = (name: string, isSecret = false) => ({ names: [name], isSecret });

test('captured text is never a placeholder', () => {
  const texts = fc
    .array(fc.constantFrom('%', '{', '}', 'x', '%{x}', '%%{'), { maxLength: 8 })
    .map((parts) => parts.join(''));
  const scope = { lookup: () => ({ value: 'injected' }) };
  fc.assert(
    fc.property(texts, (text) => {
      expect(render(asLiteral(text), scope)).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a random token counts as opaque, and words do not', () => {
  for (const [pattern, length] of [
    ['a-f0-9', 32],
    ['A-Za-z0-9', 24],
    ['A-Za-z0-9_-', 32],
  ] as const) {
    const alphabet = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)).filter((one) =>
      new RegExp(`[${pattern}]`).test(one),
    );
    const tokens = fc.noBias(fc.string({ unit: fc.constantFrom(...alphabet), minLength: length, maxLength: length }));
    expect(fc.sample(tokens, { seed: 1, numRuns: 500 }).filter((token) => !hasOpaquePart(token))).toEqual([]);
  }
  const words = [
    'how-to-install-node-20-on-debian-12',
    'getUserProfileByIdQuery',
    '1234567890123456789',
    'v1.2.3-beta2',
    'XMLHttpRequest',
    'Donaudampfschifffahrt',
  ];
  expect(words.filter(hasOpaquePart)).toEqual([]);
});

test.for([
  ['https://ada:pw@a.test/x?page=1', 'https://a.test/x?page=1'],
  ['https://a.test/s?q=green+tea&page=2&qty=2', 'https://a.test/s?q=%{search}&page=2&qty=%{qty}'],
  ['https://a.test/s/green%20tea?f=name:green%20tea', 'https://a.test/s/%{search}?f=name%3A%{search}'],
  ['https://a.test/?p=open%20sesame&b=b3BlbiBzZXNhbWU', 'https://a.test/?p=%{password}&b=%{b}'],
  ['https://a.test/auth/login?token=a/b&sort=key', 'https://a.test/auth/login?token=%{token}&sort=key'],
  ['https://a.test/cb#access_token=abc&state=ok', 'https://a.test/cb#access_token=%{access_token}&state=ok'],
  ['https://a.test/#/token/abc123?key=title', 'https://a.test/#/token/%{token_id}?key=title'],
  ['https://a.test/a;jsessionid=abc?9f8e7d6c5b4a39281706f5e4', 'https://a.test/%{id}?%{token}'],
  ['https://a.test/?next=https%3A%2F%2Fb.test%2F%3Fsecret%3Dabc', 'https://a.test/?next=%{next}'],
  ['https://a.test/s/a8Xk2p?t=7fq2z9&v=page2&dp=B08N5W', 'https://a.test/s/%{s_id}?t=%{t}&v=page2&dp=B08N5W'],
  ['https://a.test/?q=%{search}', 'https://a.test/?q=%%{search}'],
])('%s is kept as %s', ([url, template]) => {
  const args = new RecordedArguments();
  args.fill(field('Search'), 'green tea');
  args.fill(field('Qty'), '2');
  args.fill(field('Password', true), 'open sesame');
  expect(args.url(url!)).toBe(template);
});

test('a part of an address that was there before it was typed stays as it is', () => {
  const args = new RecordedArguments();
  args.url('https://a.test/admin/');
  args.fill(field('User'), 'admin');
  expect(args.url('https://a.test/admin/users/admin')).toBe('https://a.test/admin/users/%{user}');
});

test('each field has its own argument, and no secret is a default', () => {
  const args = new RecordedArguments(true);
  const names = ['E-mail', 'E-mail', 'Prénom', '検索', 'Timeout'].map((name) => args.fill(field(name), 'Ada'));
  args.fill(field('Code', true), '1234');
  args.fill(field('Note'), 'Zk3pQ9xT2mV7bN4r');
  expect(names).toEqual(['e_mail', 'e_mail_2', 'prenom', 'text', 'timeout_value']);
  expect(JSON.stringify(args.takeChanges())).not.toMatch(/1234|Zk3p/);
});

test('a secret that is typed into a plain field is still one', () => {
  const args = new RecordedArguments(true);
  for (const label of ['Verification code', 'Mot de passe', 'Пароль', 'Card number'])
    args.fill(field(label), 'plain words');
  args.fill(field('Again'), 'plain words');
  args.fill(field('Zip code'), '53111');
  const secrets = args.takeChanges().map((event) => event.type === 'argument' && !!event.declared.secret);
  expect(secrets).toEqual([true, true, true, true, true, false]);
  expect(args.prose('signed in with plain words, as Zk3pQ9xT2mV7bN4r')).toBe(
    'signed in with [redacted], as [redacted]',
  );
});

test('headers and bodies keep no credential', () => {
  const args = new RecordedArguments(true);
  args.fill(field('Password', true), 'open sesame');
  const headers = {
    referer: 'https://a.test/secret',
    accept: 'text/*',
    'x-version': '2',
    'x-pin': '12',
    'x-own': 'abcdefghi',
  };
  expect(tracedHeaders(headers, args)).toEqual({
    accept: 'text/*',
    'x-version': '2',
    'x-pin': '[redacted]',
    'x-own': '[redacted]',
  });
  const body = JSON.stringify({ p: ['open sesame'], otp: 123456, credentials: { a: 'b' }, n: 1 });
  expect(tracedBody(body, '', args, args.values)).toBe(
    '{"p":["[redacted]"],"otp":"[redacted]","credentials":"[redacted]","n":1}',
  );
  expect(tracedBody('open sesame', 'text/plain', args, args.values)).toBeNull();
});

const READ = {
  playbook: 'shop',
  op: 'new',
  operation: { effect: 'read', steps: [{ tool: 'page.text' }] },
  origin: null,
};

test.for([
  ['playbook.yaml', '# Mine\nops:\n  old: { effect: read, steps: [{ tool: read }] }\n'],
  ['playbook.jsonc', '// Mine\n{ "ops": { "old": { "effect": "read", "steps": [{ "tool": "read" }] } } }'],
])("saving into %s keeps its comments and operations, and gives a stranger's file no trust", ([name, text]) => {
  const roots = rootsWith({ [`.surf/playbooks/shop/${name}`]: text! });
  const { file } = saveOperation(READ, true, roots);

  expect(readFileSync(file.path, 'utf8')).toContain('Mine');
  expect(library['playbook.ops']({ playbook: 'shop' }, roots).ops.map((op) => op.name)).toEqual(['old', 'new']);
  expect(trustIn(roots.home, file.path)).toBe('untrusted');
  expect(() => saveOperation({ ...READ, operation: { effect: 'read' } }, true, roots)).toThrow('does nothing');
  expect(library['playbook.ops']({ playbook: 'shop' }, roots).ops).toHaveLength(2);
});

function imported(operation: object) {
  const roots = rootsWith({
    'theirs/playbook.json': { id: 'shop', name: 'The shop', version: '1.0.0', origins: ['https://shop.example'] },
    'theirs/ops/find.json': operation,
  });
  const { path } = library['playbook.import'](
    { folder: join(roots.folder, 'theirs'), project: false, force: false },
    roots,
  );
  return { roots, playbook: JSON.parse(readFileSync(path, 'utf8')) };
}

test("surf-cli's playbook is imported as ours", () => {
  const request = { method: 'GET', url: '/api', query: { q: '{{term}}', n: 5, odd: 'a&%{b}' }, headers: {} };
  const steps = [
    { cmd: 'navigate', args: { url: 'https://shop.example/?q={{term}}' } },
    { tool: 'page.text', args: {}, as: 'all' },
  ];
  const { roots, playbook } = imported({
    id: 'find.all',
    args: { term: { required: true, desc: 'Words' } },
    provenance: { recordId: 'rec-1-0a1b2c3d' },
    run: [
      { using: 'network', request, extract: { jsonPath: '$.data.items' }, expect: { minItems: 1 } },
      { using: 'workflow', steps, extract: { jsonPath: '$.vars.all' } },
    ],
  });

  expect(playbook).toMatchObject({ name: 'shop', origin: 'https://shop.example' });
  expect(playbook.ops.find_all).toMatchObject({
    effect: 'read',
    args: { term: { required: true, description: 'Words' } },
    request: { url: '/api?q=%{term}&n=5&odd=a%26%25%7Bb%7D', pick: 'data.items' },
    steps: [{ tool: 'navigate', args: { url: 'https://shop.example/?q=%{term}' } }, { as: 'all' }, { yield: '%{all}' }],
  });
  expect(roots.warnings).toEqual([
    expect.stringContaining('"expect" is left out'),
    'The operation find.all is now find_all.',
  ]);
  expect(savedRequestOf('shop', undefined, roots).url).toMatch(/^https:\/\/shop\.example\/api\?q=/);
});

test.for([
  [{ run: [{ using: 'native', handler: 'chatgpt.ask' }] }, /find\.json, line 1.*"using" is wrong/],
  [{ run: [] }, /"run" is wrong/],
  [{ run: [{ using: 'network', request: { url: '/' }, extract: { jsonPath: '$..a' } }] }, /cannot extract/],
  [{ run: [{ using: 'network', request: { url: '/', method: 'DELETE' } }], effect: 'read' }, /no read/],
] as const)('an operation of theirs that would not do the same is refused: %j', ([operation, error]) => {
  expect(() => imported(operation)).toThrow(error);
});

test('a POST of theirs that states no effect is a write', () => {
  const { playbook } = imported({ run: [{ using: 'network', request: { url: '/', method: 'POST' } }] });
  expect(playbook.ops.find.effect).toBe('write');
});

const SOURCE: ClientSource = {
  playbook: 'my-shop',
  op: 'find',
  source: 'playbook',
  method: 'GET',
  url: 'https://shop.example/%{shelf}/items?q=%{term}&sig=%{sig}&odd=%%{x}',
  headers: { accept: 'application/json', authorization: 'Bearer abc123def456' },
  pick: 'data.items',
  declared: { sig: { secret: true } },
};

async function verified(edit: (text: string) => string = String, file = 'client.mjs'): Promise<void> {
  const { folder } = rootsWith({});
  await writeClient(await manifestOf(SOURCE), folder, false);
  writeFileSync(join(folder, file), edit(readFileSync(join(folder, file), 'utf8')));
  await assertNoCredential(readManifest(folder), folder);
  await rehearse(readManifest(folder), folder, new AbortController().signal);
}

test('a client takes its credentials from variables, and one that was changed fails its check', async () => {
  expect(await manifestOf(SOURCE)).toMatchObject({
    args: { shelf: {}, term: {}, sig: { env: 'MY_SHOP_SIG' } },
    authInputs: [{ env: 'MY_SHOP_AUTHORIZATION', header: 'authorization', required: true }],
  });
  await verified();
  await expect(verified((text) => text.replace('encodeURIComponent(value)', 'value'))).rejects.toThrow('address is');
  await expect(verified((text) => text.replace('endpoint.method', "'POST'"))).rejects.toThrow('method is "POST"');
  await expect(verified((text) => `${text}const token = 'abc123def456';`)).rejects.toThrow('holds a token');
  await expect(verified((text) => text.replace('"accept"', '"cookie"'), 'surf-client.json')).rejects.toThrow(
    'header cookie',
  );
});

test('no client is made of a write, or of an address with a credential, and no other file is replaced', async () => {
  await expect(manifestOf({ ...SOURCE, method: 'POST' })).rejects.toThrow('may change something');
  for (const url of ['https://shop.example/?api_key=abc', 'https://ada:pw@shop.example/'])
    await expect(manifestOf({ ...SOURCE, url })).rejects.toThrow('holds a token or a password');
  const { folder } = rootsWith({ 'package.json': { name: 'mine' } });
  await expect(writeClient(await manifestOf(SOURCE), folder, false)).rejects.toThrow('is there already');
});
