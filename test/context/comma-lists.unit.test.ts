import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { namesIn } from '../../src/client/pack/comma-lists.ts';
import { test } from '../cli/shell.ts';

test("a comma parts names, unless it is a real name's or a glob's", ({ folder }) => {
  mkdirSync(join(folder, 'q1, q2'));
  for (const name of ['a.js', 'b.js', 'a.js,c.js', 'Smith, J.md']) writeFileSync(join(folder, name), 'text');
  const lists = {
    'a.js,b.js': ['a.js', 'b.js'],
    'a.js, b.js,': ['a.js', 'b.js'],
    'typo.js,b.js': ['typo.js', 'b.js'],
    'a.js,c.js': ['a.js,c.js'],
    'b.js,Smith, J.md,a.js': ['b.js', 'Smith, J.md', 'a.js'],
    '{a,b}.js': ['{a,b}.js'],
    'src/*.{ts,tsx},*.[a,b],!*.test.ts': ['src/*.{ts,tsx}', '*.[a,b]', '!*.test.ts'],
    'q1, q2/*.csv,a.js': ['q1, q2/*.csv', 'a.js'],
    'Smith, *.md': ['Smith, *.md'],
  };
  expect(Object.fromEntries(Object.keys(lists).map((list) => [list, namesIn(folder, list)]))).toEqual(lists);
});
