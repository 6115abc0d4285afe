import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withCitations } from '../../src/providers/chatgpt/citations.ts';
import { DeltaDecoder } from '../../src/providers/chatgpt/delta.ts';
import { ChatGptStream } from '../../src/providers/chatgpt/stream.ts';
import { allProviders, providerNamed } from '../../src/providers/index.ts';
import { isSamePlace, startingPlace } from '../../src/providers/place.ts';
import { selectorFlaw } from '../../src/providers/selector-syntax.ts';
import { readSend } from '../../src/providers/wire/reader.ts';
import { readStreams, sendReply, socketFrames } from '../providers/reader-laws.ts';
import { jsonOf, runs, textOf, unlessRefused } from './support.ts';

const chatgpt = providerNamed('chatgpt');
const provider = fc.constantFrom(...allProviders().map(({ name }) => name)).map(providerNamed);

test('no edit leaves a hole in a list, or reaches a prototype', () => {
  const step = fc.constantFrom('0', '1', '3', '-', '-1', '4000000000', 'length', '__proto__', 'constructor', 'x');
  const edit = fc.record({
    p: fc.array(step, { minLength: 1, maxLength: 3 }).map((steps) => `/${steps.join('/')}`),
    o: fc.constantFrom('add', 'replace', 'append', 'remove', 'truncate'),
    v: fc.constantFrom('b', 5),
  });
  const property = fc.property(fc.array(edit), (edits) => {
    const decoder = new DeltaDecoder();
    decoder.apply({ v: ['a'] });
    for (const one of edits) {
      try {
        decoder.apply(one);
      } catch {
        // A refusal is sound: the stream is then no witness.
      }
    }
    const list = decoder.documents[0] as unknown[];
    expect(Object.keys(list).length).toBe(list.length);
    expect([Object.keys(Object.prototype), Object.keys(Array.prototype), Object.keys(Object)].flat()).toEqual([]);
  });
  fc.assert(property, runs);
});

test('an item that is added at "-" goes last', () => {
  const decoder = new DeltaDecoder();
  decoder.apply({ v: ['a'] });
  decoder.apply({ p: '/-', v: 'b' });
  expect(decoder.documents).toEqual([['a', 'b']]);
});

test('a stream that is nested too deeply to be read is no witness', () => {
  const deep = '['.repeat(100_000) + ']'.repeat(100_000);
  const start = 'event: delta_encoding\ndata: "v1"\n\n';
  const read = (reply: string, ...frames: string[]) =>
    readStreams(() => new ChatGptStream(), sendReply('https://chatgpt.com/', start, reply), socketFrames(frames))
      .status;
  const handOff = 'data: {"type": "stream_handoff", "topic_id": "conversation-turn-1"}\n\n';
  expect(read(`data: {"error": ${deep}}\n\n`)).toMatch(/unrecognised|failed/);
  expect(read(handOff, `{"topic_id": "conversation-turn-1", "more": ${deep}}`)).toBe('unrecognised');
});

test("a citation that is never closed does not take the answer's words with it", () => {
  const citation = '\uE200cite\uE202turn0search1\uE201';
  const property = fc.property(textOf('\uE200', 'cite', '\uE202', ' '), (given) => {
    const start = `${given.replaceAll(/[\uE201\uE203\uE204]/g, '')} words`;
    expect(chatgpt.cleanAnswer(start + citation)).toBe(start);
    expect(withCitations(start + citation, [{ matched_text: citation, alt: '$&' }])).toBe(`${start}$&`);
  });
  fc.assert(property, runs);
});

test('a request of any shape is a message made of text, or none', () => {
  const any = jsonOf(['attachments', 'name', 'size'], ['a']);
  const message = fc.record({ id: fc.oneof(fc.string(), any), content: fc.constant({ parts: ['Hi'] }), metadata: any });
  const body = fc.record({ messages: fc.oneof(fc.array(message), any), conversation_id: fc.oneof(fc.string(), any) });
  const url = 'https://chatgpt.com/backend-api/f/conversation';
  const property = fc.property(fc.oneof(body, fc.jsonValue()), (given) => {
    const sent = readSend(chatgpt.wire, { via: 'http', method: 'POST', url, body: Buffer.from(JSON.stringify(given)) });
    const texts = [sent?.messageId, sent?.conversationId, ...(sent?.files ?? []).map(({ name }) => name)];
    expect(texts.filter((text) => typeof (text ?? '') !== 'string')).toEqual([]);
  });
  fc.assert(property, runs);
});

test('a stored conversation is read to its end, even if its parents form a ring', async () => {
  const id = fc.constantFrom('a', 'b', 'c', '__proto__', 'constructor');
  const message = fc.record({
    author: fc.record({ role: fc.constantFrom('user', 'assistant') }),
    content: fc.record({ parts: fc.array(textOf(':nonce', '[a](sandbox:/a)', '[', '](sandbox:/', '%', ')', '\\')) }),
    metadata: jsonOf(['chatgpt_sdk', 'widget_state', 'status', 'report_message'], ['completed']),
  });
  const tree = fc.record({ current_node: id, mapping: fc.dictionary(id, fc.record({ parent: id, message })) });
  const property = fc.asyncProperty(tree, fc.constantFrom('nonce', null), async (given, nonce) => {
    const turn = await chatgpt.products.storedTurn(async () => given, 'c', nonce);
    expect(turn?.files.filter(({ name, path }) => name.includes('/') || !path.startsWith('/')) ?? []).toEqual([]);
  });
  await fc.assert(property, runs);
});

test("any name of a model is refused, or means some of the picker's rows", async () => {
  const name = textOf('GPT', '-', '5', '.', '6', ' ', 'Pro', 'Thinking', 'Flash', 'constructor', '__proto__', '高');
  const property = fc.asyncProperty(provider, name, fc.array(name), async ({ models }, model, labels) => {
    const choice = await unlessRefused(() => models.choiceOf({ model, effort: null }));
    if (!choice?.model) return;
    expect(models.choiceOf(choice)).toMatchObject({ effort: choice.effort });
    expect(labels).toEqual(expect.arrayContaining(models.match(choice.model, labels).labels));
  });
  await fc.assert(property, runs);
});

test("the place where a round starts is the site's own, and leads to itself", () => {
  const uuid = '01234567-89ab-cdef-0123-456789abcdef';
  const starts = ['/c/', '/chat/', '/app/', '/search/', '/prompts/', '/apps/', '/g/g-1', '/i/grok?conversation='];
  const path = textOf(...starts, uuid, '0123456789abcdef', '1234567890', '/', '?', '#', '&', '%', '..', '@', '\\');
  const property = fc.property(provider, path, (site, rest) => {
    const place = startingPlace(site, new URL(site.newChatUrl).origin + rest);
    if (place === null) return;
    expect(site.owns(new URL(place))).toBe(true);
    expect(isSamePlace(site, place, startingPlace(site, place)!)).toBe(true);
  });
  fc.assert(property, runs);
});

test('a selector that is taken can be put inside another', () => {
  const selector = textOf('a', '.b', '#', '[', ']', '=', '"', ':not(', ':is(', ')', ',', ' ', '>', '*', '\\', '/*');
  const property = fc.property(selector, (given) => {
    if (!given.trim() || selectorFlaw(given)) return;
    expect(selectorFlaw(`:is(${given})`)).toBeUndefined();
  });
  fc.assert(property, runs);
});
