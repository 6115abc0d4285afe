import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SURF } from './shell.ts';

test('the command line carries no decoder of text, which most commands do not need', () => {
  expect(readFileSync(SURF[1]!, 'utf8').includes('legacyHookDecode')).toBe(false);
});
