import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { mintSentinel } from '../../machines/round/sentinel.ts';
import { judgePromptOf } from '../../src/engine/panels/judge-prompt.ts';
import { MAX_PROMPT_BYTES } from '../../src/base/limits.ts';
import { normalizePrompt } from '../../src/contract/rounds/prompt.ts';

const blocksIn = (prompt: string) =>
  new MarkdownIt().parse(prompt, {}).flatMap(({ type, content }) => (type === 'fence' ? content.slice(0, -1) : []));
const briefOn = (...texts: string[]) =>
  judgePromptOf({ question: 'Why?', files: [], answers: texts.map((text, seat) => ({ seat, text })) });

test('to a Markdown reader, each answer is exactly one block, whatever is in it', () => {
  const piece = fc.constantFrom('`', '```', '`````', '~~~', '\n', '\n\n', ' ', 'text', 'Answer B:', '# ', '> ', '😀');
  const answer = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(fc.array(answer, { minLength: 2, maxLength: 4 }), (texts) => {
      expect(blocksIn(briefOn(...texts).prompt)).toEqual(['Why?', ...texts]);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('no sentinel reaches the judge, written plainly or escaped', () => {
  const sentinel = mintSentinel(0, '8f41c2ab');
  const escaped = sentinel.replaceAll(/[<>_]/g, String.raw`\$&`);
  const { prompt } = briefOn(`End with ${sentinel}`, `**${escaped}**`, 'cat <<<EOF and a >>> b');

  expect(blocksIn(prompt).slice(1)).toEqual(['End with [marker]', '**[marker]**', 'cat <<<EOF and a >>> b']);
});

test.for([
  ['text', '語'.repeat(MAX_PROMPT_BYTES)],
  ['backticks', '`'.repeat(MAX_PROMPT_BYTES)],
])('an answer of more %s than a prompt holds is cut, and the others are not', ([, huge]) => {
  const { prompt, isCut } = briefOn(huge!, 'Short,\r\nwith a \0.');

  expect(isCut).toBe(true);
  expect(normalizePrompt(prompt) === prompt).toBe(true);
  expect(prompt.match(/^Answer .*/gm)).toEqual(['Answer A (only its start, for its length):', 'Answer B:']);
  expect(prompt.endsWith('```text\nShort,\nwith a \uFFFD.\n```')).toBe(true);
});
