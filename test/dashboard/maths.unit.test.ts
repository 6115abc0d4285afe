import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { formulas } from '../../src/dashboard/maths/syntax.ts';

const parser = new MarkdownIt({ linkify: true }).use(formulas);
const texIn = (text: string): string[] =>
  parser
    .parse(text, {})
    .flatMap((token) => token.children ?? token)
    .flatMap(({ type, meta }) => (type === 'formula' ? (meta!.tex as string).trim() : []));

test.for<[string, string[]]>([
  ['So \\(2*3*4\\) and $a_1 * b_1$.', ['2*3*4', 'a_1 * b_1']],
  ['Then \\[ x^2 \\] and $$y$$', ['x^2', 'y']],
  ['Thus\n\\[\na\n=\n- b \\\\[2pt] c\n\\]\nEnd', ['a\n=\n- b \\\\[2pt] c']],
  ['1. Item\n\n   $$\n   a\n\n   + b\n   $$', ['a\n\n+ b']],
  ['> \\[\n> a\n> \\]', ['a']],
  ['| a |\n| - |\n| \\(b*c*d\\) |', ['b*c*d']],
  ['It costs $5 and $10, or $5-$10; see $HOME/$USER and \\[1\\].', []],
  ['`\\(a\\)` and \\$b\\$ and $5 or `c$`\n\n```\n$$\nd\n$$\n```', []],
  ['Still being written: \\(a + \n\n\\[\nb', []],
])('the formulas of %j are %j', ([text, expected]) => {
  expect(texIn(text)).toEqual(expected);
});

test('Markdown takes nothing out of a formula', () => {
  const tex = fc.string({
    unit: fc.constantFrom(...'*_~[]()<>&#!x2'.split(''), '\\{', '\\\\', '\\alpha'),
    minLength: 1,
  });
  fc.assert(
    fc.property(tex, (source) => {
      expect(texIn(`See *this* \\(${source}\\) now`)).toEqual([source]);
    }),
    { seed: 1 },
  );
});
