import fc from 'fast-check';
import { SurfError } from '../../src/base/errors.ts';
import { isFullRun } from '../support/fixtures.ts';

export const runs = { seed: 10, numRuns: Number(process.env.SURF_FUZZ_RUNS ?? (isFullRun ? 1000 : 100)) };

/** Random text seldom gets past a parser's first check, so this is mostly made of the parser's own words. */
export const textOf = (...words: string[]): fc.Arbitrary<string> =>
  fc
    .array(fc.oneof({ arbitrary: fc.constantFrom(...words), weight: 6 }, fc.string({ unit: 'binary', maxLength: 2 })))
    .map((parts) => parts.join(''));

/** The same for JSON. */
export const jsonOf = (keys: string[], values: unknown[]): fc.Arbitrary<unknown> =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 0, -1, 1.5, '', ...values),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('object'),
    ),
    object: fc.dictionary(fc.constantFrom('__proto__', 'constructor', ...keys), tie('value'), { maxKeys: 4 }),
  })).object;

/** Undefined if it is refused with a code. Any other error fails the test. */
export async function unlessRefused<Value>(read: () => Value | Promise<Value>): Promise<Value | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof SurfError) return undefined;
    throw error;
  }
}
