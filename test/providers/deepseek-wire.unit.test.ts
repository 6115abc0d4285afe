import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { providerNamed } from '../../src/providers/index.ts';
import { readSend, sentMessage } from '../../src/providers/wire/reader.ts';
import { otherReply, readStreams, RECORDINGS, sendReply, testReaderLaws } from './reader-laws.ts';

const { wire } = providerNamed('deepseek');
const CHAT = 'https://chat.deepseek.com/api/v0/chat';
const post = (path: string, body: string) =>
  ({ via: 'http', method: 'POST', url: `${CHAT}/${path}`, body: Buffer.from(body) }) as const;
const parser = () => wire.parseReply(sentMessage({ text: '' }), post('completion', ''));
const reply = (...chunks: string[]) => sendReply(`${CHAT}/completion`, ...chunks);
const read = (...chunks: string[]) => readStreams(parser, reply(...chunks));

const edit = (value: object) => `data: ${JSON.stringify(value)}\n\n`;
const named = (event: string, value: object) => `event: ${event}\n${edit(value)}`;
const snapshot = (fragments: object[], message_id = 2) =>
  edit({ v: { response: { message_id, status: 'WIP', fragments } } });
const answer = (content: string) => ({ id: 9, type: 'RESPONSE', content, references: [] });
const say = (v: string) => edit({ p: 'response/fragments/-1/content', o: 'APPEND', v });
const status = (v: string) => edit({ p: 'response/status', o: 'SET', v });
const hint = (finish_reason: string) => named('hint', { type: 'error', content: 'No.', finish_reason });
const READY = named('ready', { request_message_id: 1, response_message_id: 2, model_type: 'expert' });
const THOUGHT = { id: 8, type: 'THINK', content: 'Hm' };
const BEGUN = READY + snapshot([THOUGHT, answer('Grüße')]);
const FINISHED = status('FINISHED');

testReaderLaws('DeepSeek', parser, reply(BEGUN, say(', '), edit({ v: '世界' }), FINISHED));

test('a send names its conversation and its model, and an edit of an old message is no send', () => {
  const body = JSON.stringify({ chat_session_id: 'chat', prompt: 'Ours', model_type: 'expert' });

  expect(readSend(wire, post('completion', body))).toMatchObject({
    text: 'Ours',
    conversationId: 'chat',
    served: { model: 'expert' },
  });
  expect(readSend(wire, post('edit_message', body))).toBeNull();
});

const quasi = edit({ p: 'response', o: 'BATCH', v: [{ p: 'quasi_status', v: 'FINISHED' }] });
const template = { p: 'fragments', v: [{ type: 'TEMPLATE_RESPONSE', content: 'Sorry.' }] };
const filter = edit({ p: 'response', o: 'BATCH', v: [{ p: 'status', v: 'CONTENT_FILTER' }, template] });
const unknown = edit({ p: 'response/fragments', o: 'APPEND', v: [{ type: 'RICH', content: 'x' }] });

test.for<[string, string, object]>([
  ['only `quasi_status`', BEGUN + quasi, { status: 'streaming', text: 'Grüße', model: 'expert' }],
  ['a filter after that', BEGUN + quasi + filter, { status: 'refused', text: '', error: 'Sorry.' }],
  ['an early end', BEGUN + status('INCOMPLETE'), { status: 'cut_off', text: 'Grüße' }],
  ['Stop', BEGUN + hint('manual_abort'), { status: 'stopped' }],
  ['a full chat', READY + hint('context_length_exceeded'), { status: 'conversation_full' }],
  ['a long prompt', READY + hint('input_exceeds_limit'), { status: 'prompt_too_long' }],
  ['a refusal in JSON', '{"code":0,"data":{"biz_code":5,"biz_msg":"muted"}}', { status: 'failed', error: 'muted' }],
  ['a mark and no search', BEGUN + say('[citation:1]') + FINISHED, { text: 'Grüße[citation:1]' }],
  ['text in an unknown field', BEGUN + say('x').replace('content', 'body') + FINISHED, { status: 'unrecognised' }],
  ['an unknown status', BEGUN + status('DONE'), { status: 'unrecognised' }],
  ['an unknown fragment', BEGUN + unknown + FINISHED, { status: 'unrecognised' }],
  ['an unknown operation', BEGUN + edit({ p: 'response', o: 'MERGE', v: {} }) + FINISHED, { status: 'unrecognised' }],
  [
    'a missing fragment',
    BEGUN + edit({ p: 'response/fragments/2/content', v: 'x' }) + FINISHED,
    { status: 'unrecognised' },
  ],
  ['a path to a prototype', BEGUN + edit({ p: 'response/__proto__/x', v: 1 }) + FINISHED, { status: 'unrecognised' }],
])('a reply with %s', ([, stream, reading]) => {
  expect(read(stream)).toMatchObject(reading);
});

test('each mark is paired with the source that came with it', () => {
  const page = (name: string) => ({ url: `https://${name}.example/`, title: name });
  const tools = [
    { id: 1, type: 'TOOL_SEARCH', results: [{ ...page('found'), cite_index: 4 }] },
    { id: 2, type: 'TOOL_OPEN', result: page('opened') },
  ];
  const cite = (text: string, id: number) =>
    edit({
      p: 'response/fragments/-1',
      o: 'BATCH',
      v: [
        { p: 'content', o: 'APPEND', v: text },
        { p: 'references', o: 'SET', v: [{ id }] },
      ],
    });

  expect(
    read(
      READY,
      snapshot([...tools, answer('A')]),
      cite('[reference:0]', 2),
      cite('B[reference:1]', 1),
      say('C[citation:4]'),
      FINISHED,
    ),
  ).toMatchObject({
    text: 'ABC',
    citations: [
      { ...page('opened'), at: 1 },
      { ...page('found'), at: 3 },
    ],
  });
});

test("a resumed stream is the same reply, and another message's is not", () => {
  const resumed = (id: number, text = 'Grüße, ') =>
    otherReply('POST', `${CHAT}/resume_stream`, snapshot([THOUGHT, answer(text)], id), say('all'), FINISHED);

  expect(readStreams(parser, reply(BEGUN), resumed(2))).toMatchObject({ status: 'finished', text: 'Grüße, all' });
  expect(readStreams(parser, reply(BEGUN), resumed(4))).toMatchObject({ status: 'streaming', text: 'Grüße' });
  // Another conversation has a message 2 as well.
  expect(readStreams(parser, reply(BEGUN), resumed(2, 'Theirs'))).toMatchObject({ status: 'streaming', text: 'Grüße' });
});

test('results may follow a batch with no operation, and a whole list of references is indexed', () => {
  const batch = (p: string, ...v: object[]) => edit({ p, o: 'BATCH', v });
  const add = (fragment: object) => batch('response', { p: 'fragments', o: 'APPEND', v: [fragment] });
  const page = { url: 'https://a.example/', title: 'A' };
  const search = add({ id: 3, type: 'TOOL_SEARCH' }) + edit({ p: 'response/fragments/-1/results', v: [page] });
  const cite = batch(
    'response/fragments/-1',
    { p: 'content', o: 'APPEND', v: '[reference:0]' },
    { p: 'references', o: 'SET', v: [{ id: 4 }, { id: 3 }] },
  );
  const opened = add({ id: 4, type: 'TOOL_OPEN', result: page });

  expect(read(READY, snapshot([THOUGHT]), search, opened, add(answer('Yes')), cite, FINISHED)).toMatchObject({
    status: 'finished',
    text: 'Yes',
    citations: [{ ...page, at: 3 }],
  });
});

describe.skipIf(!existsSync(RECORDINGS))('real recordings (skipped where they are absent)', () => {
  const recorded = (name: string) => readFileSync(join(RECORDINGS, `deepseek-${name}`), 'utf8');
  const bodyOf = (name: string): string => JSON.parse(recorded(name)).response.bodyText;

  test('a reply with thinking', () => {
    expect(read(bodyOf('thinking.json'))).toMatchObject({
      status: 'finished',
      text: 'The fixture is fully captured. All completion criteria are met. The process ends here.',
    });
  });

  test('an older reply', () => {
    expect(read(recorded('2025.sse'))).toMatchObject({
      status: 'finished',
      text: expect.stringMatching(/^你好！😊 看起来[^]+与你交流！✨$/u),
    });
  });

  test('a limit', () => {
    expect(read(bodyOf('rate-limit.json'))).toMatchObject({
      status: 'limited',
      error: 'Messages too frequent. Try again later.',
    });
  });

  test('a stored conversation', () => {
    const history = otherReply('GET', `${CHAT}/history_messages`, bodyOf('stored.json'));

    expect(readStreams(() => wire.parseStored((prompt) => prompt.includes('probe')), history)).toMatchObject({
      status: 'finished',
      text: 'history probe ok.',
    });
  });
});
