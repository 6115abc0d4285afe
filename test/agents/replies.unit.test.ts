import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { sweepLongReplies } from '../../src/home/long-replies.ts';
import type { Paths } from '../../src/home/paths.ts';
import { MAX_ERROR_BYTES, MAX_REPLY_BYTES } from '../../src/mcp/client-limits.ts';
import { moreTool, pageOf, sizeOf } from '../../src/mcp/paging.ts';
import { replyOf, withinLimit, withNotes } from '../../src/mcp/reply.ts';
import type { ToolCall, ToolResult } from '../../src/mcp/tool.ts';

const folder = mkdtempSync(join(tmpdir(), 'surf-replies-'));
afterAll(() => rmSync(folder, { recursive: true }));
const paths = { replies: join(folder, 'replies') } as Paths;
const ID = 'rabcdefgh12345678';

/** A reply, once both of the forms in which a client may show it are known to be within the limit. */
async function reply(result: ToolResult, where = paths) {
  const { content, structuredContent, isError } = replyOf(await withinLimit(result, MAX_REPLY_BYTES, where));
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  for (const form of [texts.join('\n'), JSON.stringify(structuredContent ?? '')])
    expect(Buffer.byteLength(form)).toBeLessThanOrEqual(isError ? MAX_ERROR_BYTES : MAX_REPLY_BYTES);
  return { texts, content, value: structuredContent as any };
}

const more = (cursor: string) =>
  moreTool.run({ cursor }, { caller: { client: { paths } }, maxBytes: MAX_REPLY_BYTES } as ToolCall);

/** The text from a cursor to the end, and what each page collected. */
async function readOn(cursor: string | undefined) {
  const rest = { text: '', collects: [] as unknown[] };
  while (cursor) {
    const result = await more(cursor);
    const { value } = await reply(result);
    expect(value).toEqual(result.value);
    rest.text += value.text;
    rest.collects.push(result.collects);
    cursor = value.next_page?.cursor;
  }
  return rest;
}

test('pages add up to the text, fit, and split no character', () => {
  const character = fc.constantFrom('a', '\n', '\r\n', '"', '\u0001', '字', '𠮷', 'e\u0301', '👩‍👩‍👧', '🇯🇵');
  const property = (characters: string[], maxBytes: number): void => {
    const text = characters.join('');
    const boundaries = new Set([...new Intl.Segmenter().segment(text)].map(({ index }) => index));
    for (let start = 0; start < text.length;) {
      const page = pageOf(text, start, maxBytes);
      expect([boundaries.has(start), page !== '', text.startsWith(page, start)]).toEqual([true, true, true]);
      expect(sizeOf(page)).toBeLessThanOrEqual(maxBytes);
      start += page.length;
    }
  };
  fc.assert(fc.property(fc.array(character, { size: 'large' }), fc.integer({ min: 24, max: 90 }), property), {
    seed: 1,
  });
  expect(pageOf(`e${'\u{e0100}'.repeat(50)}`, 0, 30)).toBe(`e${'\u{e0100}'.repeat(6)}`);
});

describe('a long reply', () => {
  test.each([
    ['English', 'A line of "prose".\n'.repeat(5000)],
    ['Chinese', '没有换行的长回答。'.repeat(4000)],
  ])('in %s is paged, names its file, and is collected by its last page', async (_, response) => {
    const { value, texts } = await reply({ value: { id: ID, response }, answerIn: 'response', collects: ID });
    const rest = await readOn(value.next_page.cursor);

    expect(value.response + rest.text).toBe(response);
    expect(texts).toEqual([JSON.stringify({ id: ID, next_page: value.next_page }), value.response]);
    expect(rest.collects).toEqual([...Array(rest.collects.length - 1), ID]);
    expect([readFileSync(value.next_page.file, 'utf8'), statSync(value.next_page.file).mode & 0o777]).toEqual([
      response,
      0o600,
    ]);
  });

  test('that is a text is given only as text, with its notes at the end', async () => {
    const text = 'row\n'.repeat(9000);
    const { value, texts } = await reply(withNotes({ value: { text }, text }, ['Note.']));
    const [, page, json] = /^([^]*)\n\n(.*)$/.exec(texts[0]!)!;

    expect(value).toBeUndefined();
    expect(page + (await readOn(JSON.parse(json!).next_page.cursor)).text).toBe(`${text}\n\nNote.`);
  });

  test('that has no one long text is paged as JSON', async () => {
    const whole = { total: 9000, rows: Array.from({ length: 9000 }, (_, n) => ({ n })) };
    const { value } = await reply({ value: whole });

    expect(value.total).toBe(9000);
    expect(JSON.parse(value.json + (await readOn(value.next_page.cursor)).text)).toEqual(whole);
  });

  test('keeps a short answer whole, and names the fields that did not fit', async () => {
    const variables = { page: 'x'.repeat(50_000) };
    const { value } = await reply({ value: { id: ID, response: 'Done.', variables }, answerIn: 'response' });

    expect(value).toEqual({ id: ID, response: 'Done.', omitted: expect.objectContaining({ fields: ['variables'] }) });
    expect(JSON.parse((await readOn(value.omitted.cursor)).text)).toEqual({ variables });
  });

  test("that is an error keeps its code, and the partial answer's start", async () => {
    const error = { code: 'failed', message: 'm'.repeat(9000), hint: 'Try.', details: {} };
    const partial_response = 'So far. '.repeat(3000);
    const { value } = await reply({ value: { error, partial_response }, answerIn: 'response', isError: true });

    expect(value.error).toMatchObject({ code: 'failed', hint: 'Try.' });
    expect(value.partial_response + (await readOn(value.next_page.cursor)).text).toBe(partial_response);
  });

  test('that cannot be saved says what is missing, and is not collected', async () => {
    writeFileSync(join(folder, 'file'), '');
    const unwritable = { replies: join(folder, 'file/replies') } as Paths;
    const result = { value: { response: 'x'.repeat(50_000) }, answerIn: 'response', collects: ID };

    expect((await reply(result, unwritable)).value.next_page).toEqual({ hint: expect.stringContaining('are missing') });
    expect((await withinLimit(result, MAX_REPLY_BYTES, unwritable)).collects).toBeUndefined();
  });

  test('is removed with its round or panel, or after a day', async () => {
    const saved = async (id: string) => (await reply({ value: { id, text: 'x'.repeat(50_000) } })).value.next_page;
    const all = await Promise.all(['rdeleted1', 'p_rdeleted1', 'rold00001', 'rkept0001'].map(saved));
    utimesSync(all[2].file, 0, 0);

    await sweepLongReplies(paths, ['rdeleted1']);

    expect(all.map(({ file }) => existsSync(file))).toEqual([false, false, false, true]);
    for (const cursor of [all[0].cursor, '../file@0', '', `${all[3].cursor}99`])
      await expect(more(cursor)).rejects.toMatchObject({ code: 'bad_usage' });
  });
});

test('an image has no structuredContent beside it, and its facts are in the text', async () => {
  const { value, content } = await reply({ value: { width: 2 }, images: [{ data: 'AA==', mimeType: 'image/png' }] });

  expect([value, content]).toMatchObject([undefined, [{ text: '{"width":2}' }, { type: 'image' }]]);
});
