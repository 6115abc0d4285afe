import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { concealer } from '../../src/semantic/conceal.ts';
import { filter, foundOf, verify } from '../../src/semantic/decide.ts';
import { keylessJudge } from '../../src/semantic/keyless/judge.ts';
import { plainAddressOf } from '../../src/semantic/links.ts';
import { WriteLog } from '../../src/semantic/menu.ts';
import { inputsOf, leaveOf, thresholdsOf } from '../../src/semantic/options.ts';
import { viewOf } from '../../src/semantic/state.ts';
import { control, observation, ORIGIN } from './observations.ts';

describe('a value is hidden', () => {
  test.for([
    ['ada@example.com', 'Sent to ADA@Example.com.', 'Sent to [input x].'],
    ['ada@example.com', 'next=ada%40example.com', 'next=[secret]'],
    ['5551234567', 'Call (555) 123-4567 now', 'Call ([input x] now'],
    ['2', 'Quantity: 2 of 12', 'Quantity: [input x] of 12'],
    ['Zoë', 'Hello, ZOE!', 'Hello, [input x]!'],
    ['李明', '欢迎李明回来', '欢迎[input x]回来'],
    ['correct horse battery', 'You said: correct h…', 'You said: [secret]…'],
    ['hunter22', 'It is hunt…', 'It is [input x]…'],
    ['a long note about the delivery', 'te about the delivery Save', '[input x] Save'],
    ['hunter22', '[It is hunt…] [Save]', '[It is [input x]…] [Save]'],
    ['hunter22', 'It is hun…', 'It is …'],
    ['hunter22', 'It is h…', 'It is …'],
    ['hunter22', `${'word '.repeat(16)}IDhunt…`, `${'word '.repeat(16)}ID…`],
    ['Grace Hopper', '…er is here', '… is here'],
    ['Grace Hopper', 'Loading…', 'Loading…'],
    ['Al', 'Hello, Al…', 'Hello, [input x]…'],
    ['Grace Hopper', '…opper is here', '…[input x] is here'],
    ['tea', `Keys AKIA${'ABCD'.repeat(4)} xoxb-12-34-${'abcd-'.repeat(4)}x`, 'Keys [redacted] [redacted]'],
    ['input', 'An input, an input', 'An [input x], an [input x]'],
    ['?!', 'Is it ?! really', 'Is it [input x] really'],
    ['tea', 'The team drinks tea', 'The team drinks [input x]'],
    ['tea', 'Key sk-live-4eC39HqLyjWDarjtT1zdp7dc', 'Key [redacted]'],
  ])('%s in %s', ([value, text, hidden]) => expect(concealer({ x: value! }, [])(text!)).toBe(hidden));

  test("as a field's own, unless an input has it too", () =>
    expect(concealer({ town: 'Paris' }, ['Paris', 'Ada Lovelace'])('Ada Lovelace, Paris')).toBe(
      '[value], [input town]',
    ));

  test('from the largest inputs, in any part', () => {
    const long = (n: number) =>
      Array.from({ length: 1500 }, (_, at) => `${n}th word${at}`)
        .join(' ')
        .slice(0, 16_384);
    const hide = concealer(Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`a${n}`, long(n)])), []);
    expect(hide(`Seen: ${long(7).slice(9000, 9100).trim()}.`)).toMatch(/^Seen: (\[input a\d+\] ?)+\.$/);
  });

  test('in any case, spacing and surroundings', () => {
    const value = fc.stringMatching(/^[b-df-hj-km]{3,9}( [b-df-hj-km]{3,9}){0,5}$/);
    const around = fc.stringMatching(/^[w-z ,.]{0,20}$/);
    const change = fc.constantFrom<(text: string) => string>(
      (text) => text,
      (text) => text.toUpperCase(),
      (text) => text.replaceAll(' ', '\n '),
      (text) => text.replaceAll(' ', '-'),
    );
    fc.assert(
      fc.property(value, around, around, change, fc.boolean(), (secret, before, after, changed, isInput) => {
        const hide = isInput ? concealer({ x: secret }, []) : concealer({}, [secret]);
        expect(hide(`${before} ${changed(secret)} ${after}`).replaceAll('[secret]', '')).not.toMatch(/[b-df-hj-km]/i);
      }),
      { seed: 22, numRuns: 200 },
    );
  });
});

test.for([
  ['Settings', '/settings', true],
  ['Page 2', '/list?page=2&sort=name', true],
  ['Why we had to delete the old forum last year', '/blog/why-we-had-to-delete-the-old-forum', true],
  ['Deleted items', '/mail/deleted', true],
  ['Details', '#details', true],
  ['Settings', 'https://other.example/settings', false],
  ['Settings', 'https://shop.example:8443/settings', false],
  ['Settings', 'https://shop.example@other.example/', false],
  ['Settings', 'javascript:void(0)', false],
  ['Settings', '#', false],
  ['Settings', '/account/delete', false],
  ['Settings', '/account/%64elete', false],
  ['Settings', '/deleteAccount.php', false],
  ['Settings', '/#/items/3/remove', false],
  ['Settings', '/go?to=/logout', false],
  ['Settings', '/index.php?action=x7', false],
  ['Settings', '/p?_wpnonce=1a', false],
  ['Mug', '/?add-to-cart=7', false],
  ['Sign out', '/session', false],
  ['Abmelden', '/s', false],
  ['删除账户', '/s', false],
] as const)('the link %s to %s needs no leave: %s', ([name, href, isPlain]) => {
  const link = control('e1', 'link', name, { href: new URL(href, ORIGIN).href });
  expect(plainAddressOf(link, observation('', [])) !== undefined).toBe(isPlain);
});

test.for([
  ['Settings were saved', 'Your settings have been saved.', 'satisfied'],
  ['Settings were saved', 'Done. Settings saved successfully!', 'satisfied'],
  ['Settings were saved', 'Settings were not saved.', 'not_satisfied'],
  ['Settings were saved', "Your settings couldn't be saved.", 'not_satisfied'],
  ['Settings were not saved', 'Settings were saved.', 'not_satisfied'],
  ['Settings were saved', 'Settings will be saved.', 'uncertain'],
  ['Settings were saved', 'Settings are being saved', 'uncertain'],
  ['Settings were saved', 'Settings were saved?', 'uncertain'],
  ['Settings were saved', 'No settings were saved.', 'uncertain'],
  ['Settings were saved', 'If settings were saved, a note appears.', 'uncertain'],
  ['Settings were saved', 'Saved settings', 'uncertain'],
  ['Settings were saved', '[Settings saved]', 'uncertain'],
  ['Settings were saved', 'Look for “Settings saved”', 'uncertain'],
  ['Settings were saved', 'Settings were saved.\nSettings were not saved.', 'uncertain'],
  ['The total is $5', 'The total is €5', 'uncertain'],
  ['The balance is 5', 'The balance is -5', 'uncertain'],
  ['Ada paid Bob', 'Bob paid Ada', 'uncertain'],
  ['Gift wrap is checked', '', 'not_satisfied'],
  ['Gift wrap is off', '', 'satisfied'],
  ['Open the shop page', '', 'satisfied'],
  ['Open the shop and pay', '', 'uncertain'],
  ['the', 'A.', 'uncertain'],
])('with no model, "%s" by "%s" is %s', async ([claim, text, status]) => {
  const seen = observation(claim!, [text!], { controls: [control('e1', 'checkbox', 'Gift wrap')] });
  expect(await verify(keylessJudge(), seen, thresholdsOf('keyless'))).toMatchObject({ status });
});

test('with no model, filter keeps the regions that have the telling words', async () => {
  const texts = ['Shipping is free', 'The shipping costs of returns', 'The costs of tea', 'The end'];
  const kept = async (query: string) =>
    (await filter(keylessJudge(), observation(query, texts), 0.65, 12)).chunks.map(({ id }) => id);
  expect(await kept('the shipping cost')).toEqual(['c2']);
  expect(await kept('shipping information')).toEqual(['c1', 'c2']);
  expect(await kept('the weather')).toEqual([]);
});

test('links to one address share their probability, and buttons of one name do not', () => {
  const decision = { label: 'e1', probability: 0.5, probabilities: { e1: 0.5, e2: 0.4, none: 0.1 }, confidence: 0.3 };
  const found = (more: object) =>
    foundOf(
      decision,
      observation('', [], { controls: ['e1', 'e2'].map((ref) => control(ref, 'link', 'Help', more)) }),
      0.7,
    );
  expect(found({ href: `${ORIGIN}/help` })).toMatchObject({
    decision: { label: 'e1', probability: 0.9 },
    logicalCandidate: { refs: ['e1', 'e2'] },
    concreteDecision: decision,
  });
  expect(found({ href: `${ORIGIN}/#` })).toMatchObject({
    candidate: null,
    alternatives: [{ ref: 'e1' }, { ref: 'e2' }],
  });
});

test("a model's state fits its limits, keeps the named ref, and has no address", () =>
  fc.assert(
    fc.property(fc.nat(300), fc.nat(100), fc.constantFrom('x', '語', '"'), (controlCount, chunkCount, letter) => {
      const more = { text: letter.repeat(240), href: `${ORIGIN}/private`, hints: 'private' };
      const controls = Array.from({ length: controlCount + 1 }, (_, n) =>
        control(`e${n}`, 'link', letter.repeat(160), more),
      );
      const seen = observation('help', Array(chunkCount).fill(letter.repeat(400)), { controls });
      const view = viewOf(seen, [`e${controlCount}`]);
      expect(Buffer.byteLength(JSON.stringify(view.state))).toBeLessThanOrEqual(24 * 1024);
      expect(JSON.stringify(view.state)).not.toContain('private');
      expect(view.controls[0]!.ref).toBe(`e${controlCount}`);
      expect([view.controls.length <= 64, view.chunks.length <= 48]).toEqual([true, true]);
      expect(view.chunks.length > 0).toBe(chunkCount > 0);
    }),
    { seed: 22, numRuns: 20 },
  ));

test('a write is known again under a new ref or count, and its twin in another row is not', () => {
  const click = (ref: string, name = 'Add') => ({ kind: 'click', control: control(ref, 'button', name) }) as const;
  const written = new WriteLog();
  written.add(click('e1'), observation('', [], { controls: [click('e1').control, click('e2').control] }));
  expect(
    [click('e1'), click('e9'), click('e9', 'Add (1)'), click('e2'), click('e3', 'Pay')].map((one) => written.has(one)),
  ).toEqual([true, true, true, false, false]);
});

test("thresholds are the manual's, by model", () => {
  expect(thresholdsOf('jev-1.13.0')).toMatchObject({ write: 0.95, 'exact-ref-write': 0.65, 'verify-negative': 0.85 });
  expect(thresholdsOf('clef', ['write=0.85'])).toMatchObject({ write: 0.85, 'exact-ref-write': 0.79 });
  expect(thresholdsOf('clef-flash')).toMatchObject({ 'verify-negative': 0.94 });
});

test.for<[string, () => unknown]>([
  ['There is no threshold', () => thresholdsOf('', ['toString=0.5'])],
  ['above 0, up to 1', () => thresholdsOf('', ['write='])],
  ['above 0, up to 1', () => thresholdsOf('', ['write=85'])],
  ['takes NAME=VALUE', () => inputsOf(['hunter2'])],
  ['one name twice', () => inputsOf(['a=1', 'a=2'])],
  ['is empty', () => inputsOf(['email='])],
  ['more than 16384 bytes', () => inputsOf([`a=${'é'.repeat(8193)}`])],
  ['16 inputs at most', () => inputsOf(Array.from({ length: 17 }, (_, n) => `a${n}=1`))],
  ['only narrows', () => leaveOf({ allow_write: false, allow_ref: ['e1'] })],
])('bad input is refused: %s', ([message, parse]) => expect(parse).toThrow(message));
