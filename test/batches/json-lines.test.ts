import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { MAX_BATCH_LINES } from '../../src/base/limits.ts';
import { test } from '../cli/shell.ts';
import { planned } from './support.ts';

const read = async (text: string | Buffer) => (await planned('b.jsonl', text)).rows;
const keysOf = async (...prompts: string[]) =>
  (await read(prompts.map((prompt) => JSON.stringify(prompt)).join('\n'))).map(({ key }) => key);

test('a BOM, UTF-16, line endings and blank lines change neither the prompts nor their keys', async () => {
  const prompt = fc.string({ unit: 'grapheme' }).map((text) => `Say ${text.replaceAll(/[\0\uFFFD]/g, '')}.`);
  const saving = fc.record({
    ending: fc.constantFrom('\n', '\r\n', '\r'),
    blanks: fc.array(fc.constantFrom('', ' ', '\t'), { maxLength: 2 }),
    form: fc.constantFrom(['', 'utf8'], ['\uFEFF', 'utf8'], ['\uFEFF', 'utf16le']),
  });
  const property = fc.asyncProperty(
    fc.array(prompt, { minLength: 1 }),
    saving,
    async (prompts, { ending, blanks, form }) => {
      const lines = prompts.map((text) => JSON.stringify({ prompt: text }));
      const saved = Buffer.from(form[0] + lines.flatMap((line) => [...blanks, line]).join(ending), form[1]);

      const found = await read(saved);

      expect(found.map((row) => [row.prompt, row.key])).toEqual(
        (await keysOf(...prompts)).map((key, index) => [prompts[index], key]),
      );
      expect(found.at(-1)!.line).toBe(prompts.length * (blanks.length + 1));
    },
  );
  await fc.assert(property, { seed: 4 });
});

test("a line's key does not depend on where it stands, and a repeated line is a round of its own", async () => {
  const [one, two] = await keysOf('One', 'Two');
  const later = await keysOf('New', 'Two', 'One', 'One');

  expect(later.slice(1, 3)).toEqual([two, one]);
  expect(new Set(later).size).toBe(4);
});

test("a line may have keys of the user's own, which change nothing", async () => {
  const [row] = await read('{"id": 7, "prompt": "One", "labels": ["a"], "mode": "x"}');

  expect(row!.key).toBe((await keysOf('One'))[0]);
});

test('comments and trailing commas are taken', async () => {
  const lines = await read('# Notes\n// More\n{"prompt": "See https://a.test // b",} // The first');

  expect(lines).toMatchObject([{ line: 3, prompt: 'See https://a.test // b' }]);
});

test.for([
  ['{"prompt": "Unclosed', 'expected one JSON object'],
  ['```jsonl', 'Markdown code fence'],
  ['{"prompt": "One", "prompt": "Two"}', '"prompt" is here twice'],
  ['Plain words', 'expected one JSON object'],
  ['[{"prompt": "Hi"}]', 'not a list'],
  ['{"promt": "Hi"}', '"promt" is not a field. Write "prompt"'],
  ['{"prompt": "Hi", "modle": "pro"}', '"modle" is not a field. Write "model"'],
  ['{"question": "Hi"}', 'it has no "prompt"'],
  ['{"prompt": " "}', 'The prompt is empty'],
  ['{"prompt": 7}', 'expected string'],
  ['{"prompt": "Hi", "provider": "nobody"}', 'nobody'],
  ['{"prompt": "Hi", "deadline": "soon"}', 'deadline: expected a time'],
  ['{"prompt": "Hi", "url": "nowhere"}', 'url: nowhere is not a conversation'],
  ['{"prompt": "Hi", "key": "k"}', 'line 1 has the key "k" too'],
  ['{"prompt": "Hi", "output": "a.md"}', 'line 1 has the output /a.md too'],
])('%s is refused by its number, blank lines counted', async ([line, why]) => {
  const attempt = read(`{"prompt": "Fine", "key": "k", "output": "a.md"}\n\n${line}\n"Fine too"`);

  await expect(attempt).rejects.toThrow('b.jsonl, line 3: ');
  await expect(attempt).rejects.toThrow(why);
});

test('an empty batch, and one that is too long, are refused', async () => {
  await expect(read('\n \n')).rejects.toThrow('b.jsonl has no lines.');
  await expect(read('"Hi"\n'.repeat(MAX_BATCH_LINES + 1))).rejects.toThrow(
    `line ${MAX_BATCH_LINES + 1}: a batch has at most`,
  );
});

test('a bad line, or a flag that does not fit, is refused without an engine', async ({ folder, surf }) => {
  writeFileSync(join(folder, 'bad.jsonl'), '\uFEFF"Fine"\r\n\r\n{"prompt":\r\n');

  const [bad, stray, rehearsed] = await Promise.all([
    surf(['ask', '--batch', 'bad.jsonl', '--json']),
    surf(['ask', '--batch', 'bad.jsonl', '--key', 'k']),
    surf(['ask', '--batch', '-', '--dry-run'], { stdin: '"One"\n"Two"\n' }),
  ]);

  expect([bad.code, bad.json.error]).toMatchObject([2, { code: 'bad_batch', details: { line: 3 } }]);
  expect([stray.code, stray.stderr]).toEqual([2, expect.stringContaining('--key cannot be given')]);
  expect(rehearsed.stdout).toBe(
    "Line 1:\n  One\n\nLine 2:\n  Two\n\nThe rows go to chatgpt (the account's model).\n\n2 rows are in order. Nothing was queued.\n",
  );
});
