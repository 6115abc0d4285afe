import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GrowingAnswer } from '../../src/base/growing-answer.ts';

const WINDOW = 12;
const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '[', ']', '<', '😀', '日'), maxLength: 60 });

test('the pieces add up to the answer, whichever drafts arrive', () => {
  fc.assert(
    fc.property(text, fc.array(fc.nat(80)), (answer, lengths) => {
      const growing = new GrowingAnswer();
      const pieces = lengths.map((length) => {
        const draft = answer.slice(0, length);
        return growing.add({ draft: draft.slice(-WINDOW), draft_start: Math.max(0, draft.length - WINDOW) });
      });
      expect(pieces.every((piece) => piece?.isWellFormed())).toBe(true);
      expect(pieces.join('') + growing.restOf(answer)).toBe(answer);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a citation's mark is held back until it is whole, and a changed text is noticed", () => {
  const growing = new GrowingAnswer();
  const add = (draft: string) => growing.add({ draft, draft_start: 0 });
  expect(['It boils [1', 'It boils [Physics](a).', 'It melts.'].map(add)).toEqual(['It boils', ' [Physics](a).', null]);
  expect([growing.add({ draft: 'Plain text.' }), growing.restOf('It melts.')]).toEqual(['', null]);
});
