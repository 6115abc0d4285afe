import fc from 'fast-check';
import { expect, test } from 'vitest';
import { truncate } from '../../workers/page/truncate.ts';
import { queryOf } from '../../workers/page/element.ts';
import { chordOf } from '../../workers/page/keys.ts';
import { addressOf } from '../../src/engine/tabs/url.ts';
import { failureOf } from '../../src/base/errors.ts';

const seeded = { seed: 10, numRuns: 1000 };
const madeOf = (...parts: string[]) =>
  fc
    .array(fc.oneof({ arbitrary: fc.constantFrom(...parts), weight: 6 }, fc.string({ unit: 'binary', maxLength: 2 })), {
      maxLength: 5,
    })
    .map((some) => some.join(''));

/** Undefined if it was refused, which must be as bad usage. */
function unlessRefused<Value>(parse: () => Value): Value | undefined {
  try {
    return parse();
  } catch (error) {
    expect(failureOf(error).code).toBe('bad_usage');
    return undefined;
  }
}

test('a chord is refused, or is modifiers and one key, and reads the same again', () => {
  fc.assert(
    fc.property(madeOf('ctrl+', 'Cmd+', 'shift', '+', 'a', ' ', 'esc', 'F12', 'KeyA', 'constructor'), (given) => {
      const chord = unlessRefused(() => chordOf(given));
      if (chord === undefined) return;
      expect(chord).toMatch(/^((Control|Shift|Alt|Meta|ControlOrMeta)\+)*([!-~]|[A-Z]\w+)$|^\P{ASCII}$/u);
      expect(chordOf(chord)).toBe(chord);
    }),
    seeded,
  );
});

test('an address is refused or is a page, and only a local one is taken for http', () => {
  const parts = [
    'localhost',
    '10.0.0.1',
    '.example.com',
    '[::1]',
    ':80',
    ':99999',
    '/',
    ' ',
    'javascript:',
    'chrome://',
  ];
  fc.assert(
    fc.property(madeOf(...parts), (given) => {
      const address = unlessRefused(() => addressOf(given));
      if (address === undefined) return;
      const { protocol, hostname } = new URL(address);
      expect(protocol).toBe(/^(localhost|[\d.]+|\[.*])$/.test(hostname) ? 'http:' : 'https:');
      expect(addressOf(address)).toBe(address);
    }),
    seeded,
  );
});

test('only a ref is taken for one, and any other target is passed on as it is', () => {
  fc.assert(
    fc.property(madeOf('e', '5', '@', 'text=', '"', "'", '\n', '#'), (target) => {
      const query = queryOf({ target })!;
      if ('ref' in query) expect([query.ref, `@${query.ref}`]).toContain(/^@?e\d+$/.exec(target)?.[0]);
      else expect(query).toEqual({ selector: target });
      expect(unlessRefused(() => queryOf({ ref: target }))).toEqual('ref' in query ? query : undefined);
    }),
    seeded,
  );
});

test('the parts of a text that is cut keep to their size, and join to the whole', () => {
  const texts = fc.array(madeOf('\n', 'word', '語', '🙂')).map((some) => some.join(''));
  fc.assert(
    fc.property(texts, fc.integer({ min: 4, max: 30 }), (whole, max_bytes) => {
      const parts: string[] = [];
      for (let offset: number | null = 0; offset !== null && parts.length <= whole.length;) {
        const { text, next_offset } = truncate(whole, { max_bytes, offset });
        parts.push(text);
        offset = next_offset;
      }
      expect(parts.join('')).toBe(whole);
      expect(parts.filter((part) => Buffer.byteLength(part) > max_bytes)).toEqual([]);
    }),
    seeded,
  );
});
