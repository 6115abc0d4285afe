import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { MAX_BATCH_LINES } from '../../src/base/limits.ts';
import { parseSettings } from '../../src/home/settings.ts';
import { decodeText } from '../../src/base/text.ts';
import { readBatch } from '../../src/local/rounds/batch-file.ts';
import { test } from '../cli/shell.ts';

const reading = {
  file: 'b.jsonl',
  flags: {},
  settings: parseSettings({}),
  resolveOutput: (path: string) => `/${path}`,
};
const read = (text: string) => readBatch(text, reading);
const keysOf = (...prompts: string[]) =>
  read(prompts.map((prompt) => JSON.stringify(prompt)).join('\n')).map(({ asked }) => asked.key);

test('a BOM, UTF-16, line endings and blank lines change neither the prompts nor their keys', () => {
  const prompt = fc.string({ unit: 'grapheme' }).map((text) => `Say ${text.replaceAll(/[\0\uFFFD]/g, '')}.`);
  const saving = fc.record({
    ending: fc.constantFrom('\n', '\r\n', '\r'),
    blanks: fc.array(fc.constantFrom('', ' ', '\t'), { maxLength: 2 }),
    form: fc.constantFrom(['', 'utf8'], ['\uFEFF', 'utf8'], ['\uFEFF', 'utf16le']),
  });
  const property = fc.property(fc.array(prompt, { minLength: 1 }), saving, (prompts, { ending, blanks, form }) => {
    const lines = prompts.map((text) => JSON.stringify({ prompt: text }));
    const saved = Buffer.from(form[0] + lines.flatMap((line) => [...blanks, line]).join(ending), form[1]);

    const found = read(decodeText(saved, 'b.jsonl'));

    expect(found.map(({ asked }) => [asked.prompt, asked.key])).toEqual(
      keysOf(...prompts).map((key, index) => [prompts[index], key]),
    );
    expect(found.at(-1)!.line).toBe(prompts.length * (blanks.length + 1));
  });
  fc.assert(property, { seed: 4 });
});

test("a line's key does not depend on where it stands, and a repeated line is a round of its own", () => {
  const [one, two] = keysOf('One', 'Two');
  const later = keysOf('New', 'Two', 'One', 'One');

  expect(later.slice(1, 3)).toEqual([two, one]);
  expect(new Set(later).size).toBe(4);
});

test('comments and trailing commas are taken', () => {
  const lines = read('# Notes\n// More\n{"prompt": "See https://a.test // b",} // The first');

  expect(lines).toMatchObject([{ line: 3, asked: { prompt: 'See https://a.test // b' } }]);
});

test.for([
  ['{"prompt": "Unclosed', 'expected one JSON object'],
  ['```jsonl', 'Markdown code fence'],
  ['{"prompt": "One", "prompt": "Two"}', '"prompt" is here twice'],
  ['Plain words', 'expected one JSON object'],
  ['[{"prompt": "Hi"}]', 'not a list'],
  ['{"promt": "Hi"}', '"promt" is not one of: prompt,'],
  ['{"prompt": " "}', 'The prompt is empty'],
  ['{"prompt": 7}', 'expected string'],
  ['{"prompt": "Hi", "provider": "nobody"}', 'nobody'],
  ['{"prompt": "Hi", "deadline": "soon"}', 'deadline: expected a time'],
  ['{"prompt": "Hi", "url": "nowhere"}', 'url: nowhere is not a conversation'],
  ['{"prompt": "Hi", "key": "k"}', 'line 1 has the key "k" too'],
  ['{"prompt": "Hi", "output": "a.md"}', 'line 1 has the output /a.md too'],
])('%s is refused by its number, blank lines counted', ([line, why]) => {
  const attempt = () => read(`{"prompt": "Fine", "key": "k", "output": "a.md"}\n\n${line}\n"Fine too"`);

  expect(attempt).toThrow('b.jsonl, line 3: ');
  expect(attempt).toThrow(why);
});

test('an empty batch, and one that is too long, are refused', () => {
  expect(() => read('\n \n')).toThrow('b.jsonl has no lines.');
  expect(() => read('"Hi"\n'.repeat(MAX_BATCH_LINES + 1))).toThrow(`line ${MAX_BATCH_LINES + 1}: a batch has at most`);
});

test('a bad line, or a flag that does not fit, is refused without an engine', async ({ folder, surf }) => {
  writeFileSync(join(folder, 'bad.jsonl'), '\uFEFF"Fine"\r\n\r\n{"prompt":\r\n');

  const [bad, stray, rehearsed] = await Promise.all([
    surf(['ask', '--batch', 'bad.jsonl', '--json']),
    surf(['ask', '--batch', 'bad.jsonl', '--output', 'a.md']),
    surf(['ask', '--batch', '-', '--dry-run'], { stdin: '"One"\n"Two"\n' }),
  ]);

  expect([bad.code, bad.json.error]).toMatchObject([2, { code: 'bad_batch', details: { line: 3 } }]);
  expect([stray.code, stray.stderr]).toEqual([2, expect.stringContaining('--output cannot be given')]);
  expect(rehearsed.stdout).toBe('2 lines are in order. Nothing was queued.\n');
});
