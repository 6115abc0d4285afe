import { createHash } from 'node:crypto';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { coerceField } from '../../machines/workflow/coerce.ts';
import type { Json, Syntax } from '../../machines/workflow/plan.ts';
import { concealSecrets, maskSecrets, revealSecrets, standIn } from '../../machines/workflow/secrets.ts';
import { render } from '../../machines/workflow/template.ts';
import { Model } from './model.ts';

const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: 60 };
const awkward = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({
    unit: fc.constantFrom(...'\'"`\\/\n\u2028${}()[];*+ .a0%#?&=@:'.split(''), '%{v}', '*/', '${ran()}', "');ran();('"),
  }),
);

const put = (template: Json, syntax: Syntax, value: Json, more: Record<string, Json> = {}) =>
  render(template, { lookup: (name) => ({ value: name === 'v' ? value : more[name]! }) }, syntax) as string;

test.for([
  "'<%{v}>'",
  '"<%{v}>"',
  '`<%{v}>`',
  "`<${'%{v}'}>`",
  '`<${%{v}}>`',
  "'<' + %{v} + '>'",
  "/* it's %{v} */ /['\"]/.test('') ? 0 : '<' + %{v} + '>' // %{v}",
  "'<' + (4 / 2 / 1 && %{v}) + '>'",
])('text stays text in the script %s', (template) => {
  const property = fc.property(awkward, (value) => {
    expect(runInNewContext(put(template, 'js', value), {})).toBe(`<${value}>`);
  });
  fc.assert(property, seeded);
});

test('any JSON value is itself in a script, and matches only itself in a pattern', () => {
  const json = fc.jsonValue().map((value) => JSON.parse(JSON.stringify(value)) as Json);
  const run = (template: string, value: Json) => runInNewContext(put(template, 'js', value), {});
  fc.assert(
    fc.property(json, (value) => run('JSON.stringify(%{v})', value) === JSON.stringify(value)),
    seeded,
  );
  fc.assert(
    fc.property(awkward, (text) => run('/^(%{v})$/.exec(%{v})[1]', text) === text),
    seeded,
  );
  expect(run('5 -%{v}', -1)).toBe(6);
  expect(run('%{v}', 'ran()')).toBe('ran()');
  expect(run('%{v|raw}', '1 + 1')).toBe(2);
});

test('a value cannot change the host, the path or the other parameters of an address', () => {
  const texts = awkward.map((text) => text.toWellFormed()).filter((text) => !/^\.\.?$/.test(text));
  const property = fc.property(texts, (text) => {
    const url = new URL(put('https://example.com/a/%{v}/b?q=%{v}&z=1', 'url', text));
    expect([url.host, url.pathname.split('/').map(decodeURIComponent), [...url.searchParams], url.hash]).toEqual([
      'example.com',
      ['', 'a', text, 'b'],
      [
        ['q', text],
        ['z', '1'],
      ],
      '',
    ]);
  });
  fc.assert(property, seeded);
});

test.for([
  ['%{v}', 'https://example.com/login?next=/a', 'https://example.com/login?next=/a'],
  ['%{v}/login', 'localhost:3000', 'localhost:3000/login'],
  ['https://%{v}/x', 'example.com:8443', 'https://example.com:8443/x'],
  ['https://app-%{v}.example.com', 'eu', 'https://app-eu.example.com'],
  ['%{site}%{v}', '/a/b?c=1', 'https://example.com/a/b?c=1'],
  ['%{v|raw}', 'file:///tmp/a.html', 'file:///tmp/a.html'],
  ['%{v}', ' java\tscript:ran()', undefined],
  ['%{v}', 'file:///tmp/a.html', undefined],
  ['https://example.com%{v}', '.elsewhere.test', undefined],
  ['%{site}%{v}', '@elsewhere.test', undefined],
  ['https://%{v}.example.com/', 'elsewhere.test/', undefined],
  ['https://%{v}.example.com/', '/elsewhere.test/', undefined],
  ['https://example.com/a/%{v}', '..', undefined],
  ['/%{v}', '/elsewhere.test', '/%2Felsewhere.test'],
] as const)('%s with %j is %s', ([template, value, expected]) => {
  const rendering = () => put(template, 'url', value, { site: 'https://example.com' });
  if (expected === undefined) expect(rendering).toThrow('cannot go into the address');
  else expect(rendering()).toBe(expected);
});

test.for([
  ['selector', '%{v}', 'a, b', 'a, b'],
  ['selector', 'li:nth-child(%{v})', 2, 'li:nth-child(2)'],
  ['selector', '#%{v}', '1 a,b', String.raw`#\31 \20 a\2c b`],
  ['selector', '[title="%{v}"]', 'a"], b', String.raw`[title="a\22 ], b"]`],
  ['selector', 'text=Buy %{v}', 'a "b"', 'text=Buy a "b"'],
  ['path', 'out/%{v}.md', '../../x', 'out/.._.._x.md'],
  ['path', '%{v}/a.md', '../out', '../out/a.md'],
  ['json', '{"n": %{v}, "s": "%{v}"}', 'a"b', String.raw`{"n": "a\"b", "s": "a\u0022b"}`],
  ['text', '100%%{v} and %{v}', '%{v}', '100%{v} and %{v}'],
] as const)('in a %s, %s with %j is %s', ([syntax, template, value, expected]) => {
  expect(put(template, syntax, value)).toBe(expected);
});

test("a script in a batch's actions is escaped as a script", () => {
  const [{ code }] = JSON.parse(put([{ type: 'js', code: "'%{v}'" }], 'json', "'+ran()+'"));

  expect(runInNewContext(code, {})).toBe("'+ran()+'");
});

test('a secret that a page gives back is stored as its stand-in, and can be used again', () => {
  const word = standIn('0123456789abcdef');
  const property = fc.property(awkward, (tail) => {
    const secret = `hunter2${tail.toWellFormed()}`;
    const secrets = { [word]: secret };
    const stored = concealSecrets({ said: `<${secret}>`, url: `/?p=${encodeURIComponent(secret)}` }, secrets);
    expect(JSON.stringify(stored)).not.toContain('hunter2');
    expect([maskSecrets(stored.said), revealSecrets(stored.said, secrets)]).toEqual(['<[secret]>', `<${secret}>`]);
  });
  fc.assert(property, seeded);
});

test('a value runs nothing where a pattern has been taken for the start of a string', () => {
  const calls: number[] = [];
  const code = put("label: {} /'/.test(''); %{v} // '", 'js', 'ran()');

  expect(() => runInNewContext(code, { ran: () => calls.push(1) })).toThrow('Invalid');
  expect(calls).toEqual([]);
});

test.for([
  ['drag', { from: '#row-%{v}', to: 'b' }, 'a,b', { from: String.raw`#row-a\2c b` }],
  ['rounds', { code: '%{v}' }, 'rate_limited', { code: 'rate_limited' }],
  ['verify', { target: 'out/%{v}' }, '1.0', { target: 'out/1.0' }],
  ['request', { url: '/', body: 'item=%{v}&n=1' }, 'a&n=9', { body: 'item=a%26n%3D9&n=1' }],
  ['request', { url: '/', body: '{"item": "%{v}"}' }, 'a"', { body: String.raw`{"item": "a\u0022"}` }],
] as const)('%s takes %j in the language of each field', ([tool, args, v, expected]) => {
  const model = new Model({ args: { v: {} }, steps: [{ tool, args }] }, { args: { v } });
  model.send({ type: 'woke' });

  expect(model.begun[0]!.input).toMatchObject(expected);
});

test.for([
  ['selector', '[title="%{v}"]'],
  ['selector', '#%{v}'],
  ['js', '%{v}'],
  ['js', '/%{v}/'],
] as const)('an error that quotes the %s %s shows no secret', ([syntax, template]) => {
  const secret = '1 hunter"(é';
  const given = put(template, syntax, secret);

  expect(concealSecrets(`${given} ${JSON.stringify(given)}`, { [standIn('0'.repeat(16))]: secret })).not.toContain(
    'hunter',
  );
});

test('a word for no turns a flag off', () => {
  const words = ['no', 'Off', 'N', 'FALSE', 'yes', 'on'];

  expect(words.map((word) => coerceField(word, 'toggle'))).toEqual([false, false, false, false, true, true]);
});

test("a secret is hidden as a number, and as a member's name", () => {
  const given: Json = { pin: 4821, total: 148_210, 4821: true };

  expect(maskSecrets(concealSecrets(given, { [standIn('0'.repeat(16))]: '4821' }))).toEqual({
    pin: '[secret]',
    total: 148_210,
    '[secret]': true,
  });
});

test('a secret is hidden however the page has encoded it', () => {
  const base64 = (text: string, kind: BufferEncoding = 'base64') => Buffer.from(text).toString(kind);
  const property = fc.property(awkward, fc.string({ maxLength: 5 }), (tail, user) => {
    const secret = `hunter2<&"'/é${tail.toWellFormed().trimEnd()}`;
    const hidden = (text: string) => maskSecrets(concealSecrets(text, { [standIn('0123456789abcdef')]: secret }));
    const forms = [
      secret.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;').replaceAll("'", '&#039;'),
      secret.replaceAll(/\W/gu, (one) => `&#x${one.codePointAt(0)!.toString(16)};`),
      JSON.stringify(secret).slice(1, -1).replaceAll('é', '\\u00E9'),
      encodeURIComponent(encodeURIComponent(secret)),
      base64(secret),
    ];
    for (const form of forms) expect(hidden(`(${form})`)).toBe('([secret])');
    for (const kind of ['base64', 'base64url'] as const)
      expect(hidden(base64(`${user}:${secret}!`, kind))).toContain('[secret]');
  });
  fc.assert(property, seeded);
});

test.for(['data:text/html,<p>%{v}', " Java\tScript:show('%{v}')"])('no value goes into %j', (template) => {
  expect(() => put(template, 'url', 'a')).toThrow('is code');
});

const hiddenIn = (text: string, secret: string): string =>
  maskSecrets(concealSecrets(text, { [standIn('0'.repeat(16))]: secret }));

test('a secret is hidden whatever has become of its white space', () => {
  const blank = fc.string({ unit: fc.constantFrom(' ', '\t', '\n', '\r\n', '\u00A0', '\u2003'), maxLength: 3 });
  const property = fc.property(blank, blank, blank, (before, between, after) => {
    const secret = `${before}hunter2${between}"é/tail9${after}`;
    const layouts = [secret.trim(), secret.replaceAll(/\s+/g, ' ').trim(), secret.replaceAll(/[\r\n]/g, '')];
    const quoted = (text: string) => JSON.stringify(text).slice(1, -1);
    for (const layout of layouts) {
      for (const form of [layout, quoted(layout), quoted(quoted(layout)), encodeURIComponent(layout)])
        expect(hiddenIn(`(${form})`, secret)).not.toMatch(/hunter|tail/);
      expect(hiddenIn(Buffer.from(layout).toString('base64'), secret)).toContain('[secret]');
    }
  });
  fc.assert(property, { ...seeded, numRuns: 25 });
});

test('a long key is hidden whole, a line at a time, and where a report has cut it short', () => {
  const lines = Array.from({ length: 200 }, (_, line) => createHash('sha384').update(`${line}`).digest('base64'));
  const secret = `${lines.join('\n')}\n`;
  const cut = `${lines.join(' ').slice(0, 119)}…`;

  expect(hiddenIn(`<${lines.join(' ')}> <${lines[7]}> <${cut}>`, secret)).toBe('<[secret]> <[secret]> <[secret]…>');
  expect(hiddenIn('A password… or pass… no', 'password123 ')).toBe('A [secret]… or pass… no');
  expect(hiddenIn('A password', 'password123 ')).toBe('A password');
});
