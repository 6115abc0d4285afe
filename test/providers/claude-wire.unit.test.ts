import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { describe, expect, test } from 'vitest';
import { providerNamed } from '../../src/providers/index.ts';
import { readSend, sentMessage } from '../../src/providers/wire/reader.ts';
import type { Outgoing } from '../../src/providers/wire/types.ts';
import { otherReply, readStreams, RECORDINGS, sendReply, testReaderLaws, type Stream } from './reader-laws.ts';

const { wire } = providerNamed('claude');
const RPC = 'https://claude.ai/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService';
const CHAT = 'https://claude.ai/api/organizations/org/chat_conversations/chat';
const post = (url: string, body: Uint8Array | string): Outgoing => ({
  via: 'http',
  method: 'POST',
  url,
  body: Buffer.from(body),
});
const isOurs = (prompt: string) => prompt.includes('Ours');

type Value = number | string | Fields;
type Fields = [number, Value][];

function encode(fields: Fields): Uint8Array {
  const writer = new BinaryWriter();
  for (const [field, value] of fields) {
    if (typeof value === 'number') writer.tag(field, WireType.Varint).int64(value);
    else
      writer.tag(field, WireType.LengthDelimited).bytes(typeof value === 'string' ? Buffer.from(value) : encode(value));
  }
  return writer.finish();
}

/** A message from an object whose keys are field numbers. */
const fields = (given: Record<number, Value>): Fields =>
  Object.entries(given).map(([key, value]) => [Number(key), value]);

function framed(payload: Uint8Array, flags = 0): Buffer {
  const head = Buffer.of(flags, 0, 0, 0, 0);
  head.writeUInt32BE(payload.length, 1);
  return Buffer.concat([head, payload]);
}

const timeline = (...frames: Buffer[]): Stream => otherReply('POST', `${RPC}/StreamTimeline`, ...frames);
const timelineParser = (messageId: string, answerId: string) => () =>
  wire.parseReply(sentMessage({ text: '', messageId, answerId }), post(`${RPC}/PerformAction`, ''));
const completionParser = () => wire.parseReply(sentMessage({ text: '' }), post(`${CHAT}/completion`, ''));

describe('the timeline', () => {
  let version = 0;
  const event = (kind: number, content: Fields) =>
    framed(
      gzipSync(
        encode([
          [
            1,
            [
              [kind, content],
              [10, `v${++version}`],
            ],
          ],
        ]),
      ),
      1,
    );
  const update = (...parts: Fields) => event(1, parts);
  const message = (id: string, more: object = {}): Fields[0] => [3, fields({ 1: id, 3: 2, 11: 'asked', ...more })];
  const group = (id: string, owner: string, more: object = {}): Fields[0] => [
    4,
    fields({ 1: id, 2: owner, 4: 1, ...more }),
  ];
  const block = (id: string, owner: string, text: string, more: object = {}): Fields[0] => [
    5,
    fields({ 1: id, 2: owner, 9: text, 10: [[1, 2]], ...more }),
  ];
  const append = (id: string, more: object) => event(2, fields({ 1: id, ...more }));

  const prompt = [message('asked', { 3: 1, 6: 1, 11: 'old' }), group('g0', 'asked'), block('b0', 'g0', 'Ours')];
  const earlier = [message('old', { 6: 1, 7: 1, 11: '' }), group('og', 'old'), block('ob', 'og', 'An earlier answer')];
  const opening = [update([1, 1], ...earlier), update(...prompt)];
  const begun = update(message('ours'), group('g', 'ours', { 3: 1 }), block('b', 'g', 'Grüße'));
  const closing = (reason = 1) => update(message('ours', { 6: 1, 7: reason }));
  const parser = timelineParser('asked', 'ours');
  const read = (...frames: Buffer[]) => readStreams(parser, timeline(...opening, ...frames));

  testReaderLaws('gzipped', parser, timeline(...opening, begun, append('b', { 2: ', 世界' }), closing()));

  test('only `send_message` is a send, and it names its ids, its model and its files', () => {
    const header: Fields[0] = [1, [[2, 'chat']]];
    const files = { 4: fields({ 2: 'a.png', 3: 9 }), 15: fields({ 1: 'b.md', 2: 4 }) };
    const send = fields({ 1: 'asked', 2: 'ours', 3: 'Ours', 7: [[2, 'opus']], ...files });

    expect(readSend(wire, post(`${RPC}/PerformAction`, encode([header, [15, send]])))).toBeNull();
    expect(readSend(wire, post(`${RPC}/PerformAction`, encode([header, [2, send]])))).toEqual({
      text: 'Ours',
      messageId: 'asked',
      answerId: 'ours',
      conversationId: 'chat',
      served: { model: 'opus', effort: null },
      files: [
        { name: 'a.png', bytes: 9 },
        { name: 'b.md', bytes: 4 },
      ],
    });
  });

  test('thinking, tools, folded narration and deleted blocks are left out, and the rest is in order', () => {
    const others = update(
      group('tools', 'ours', { 4: 2 }),
      block('t', 'tools', 'Tool output'),
      group('first', 'ours'),
      block('n', 'first', 'Let me look.', { 24: 2 }),
      block('x', 'first', 'Gone'),
      block('f2', 'first', 'Two', { 3: 2 }),
      block('f1', 'first', 'One', { 3: 1 }),
    );

    expect(read(begun, others, update([12, 'x']), closing())).toMatchObject({
      status: 'finished',
      text: 'One\n\nTwo\n\nGrüße',
    });
  });

  test("neither an earlier turn's end nor a finished block is the end", () => {
    expect(readStreams(parser, timeline(opening[0]!)).status).toBe('waiting');
    expect(read(begun, update(block('b', 'g', 'Grüße', { 4: 1 }))).status).toBe('streaming');
  });

  test('a reopened stream is one reply, although it repeats an event and the first broke off inside a frame', () => {
    const [one, two] = [append('b', { 2: ' ha' }), append('b', { 2: ' ha' })];
    const first = timeline(...opening, begun, one, two.subarray(0, 9));

    expect(readStreams(parser, first, timeline(one, two, closing(), framed(Buffer.from('{}'), 2)))).toMatchObject({
      status: 'finished',
      text: 'Grüße ha ha',
    });
  });

  test('a recording that began in mid-answer is not trusted', () => {
    expect(readStreams(parser, timeline(begun, closing())).status).toBe('unrecognised');
  });

  test('a citation keeps the place at which it was streamed', () => {
    const source = fields({ 2: 'Almanac', 3: 'https://almanac.example/' });
    const cited = [append('b', { 4: source }), append('b', { 2: ' all.' }), append('b', { 5: [] })];
    const snapshot = update(block('b', 'g', 'Grüße all. Bye.', { 11: [...source, [5, 12]] }));

    expect(read(begun, ...cited, snapshot, closing()).citations).toEqual([
      { url: 'https://almanac.example/', title: 'Almanac', at: 10 },
    ]);
  });

  const exceeded = event(4, fields({ 1: 3, 2: [[1, 1_800_000_000]] }));
  const limit = fields({ 3: 'Slow down', 5: [[1, 60]] });

  test.for<[string, Buffer[], object]>([
    ['the token limit', [begun, closing(2)], { status: 'cut_off', text: 'Grüße' }],
    ['a refusal', [begun, closing(4)], { status: 'refused' }],
    ['a full chat', [begun, closing(9)], { status: 'conversation_full' }],
    ['Stop', [begun, closing(10)], { status: 'stopped' }],
    ['an error', [begun, event(3, [[3, 'Overloaded']]), closing(11)], { status: 'failed', error: 'Overloaded' }],
    ['a limit', [event(3, limit)], { status: 'limited', retryAfterMs: 60_000, error: 'Slow down' }],
    ['a limit and its time', [event(3, limit), exceeded], { status: 'limited', resetsAt: 1_800_000_000_000 }],
    [
      'a limited conversation',
      [update([2, fields({ 3: 5, 35: 1, 61: [[1, 7]] })])],
      { status: 'limited', resetsAt: 7000 },
    ],
    ['a refused send', [event(5, [[3, fields({ 1: limit, 2: 'asked' })]])], { status: 'limited' }],
    ['another refused action', [event(5, [[3, fields({ 1: limit, 2: 'other' })]])], { status: 'streaming' }],
    ['a refusal that names no message', [begun, event(5, [[3, [[1, [[3, 'No']]]]]])], { status: 'streaming' }],
    ['a good answer beyond the limit', [begun, exceeded, closing()], { status: 'finished' }],
    ['an unknown reason', [begun, closing(99)], { status: 'unrecognised', text: '' }],
    ['an unknown kind of group', [begun, update(group('h', 'ours', { 4: 7 })), closing()], { status: 'unrecognised' }],
    ['a summary of thinking', [begun, append('b', { 6: 'Hm' }), closing()], { status: 'finished', text: 'Grüße' }],
    ['text in an unknown field', [begun, append('b', { 52: 'x' }), closing()], { status: 'unrecognised' }],
    ['text for an unknown block', [begun, append('lost', { 2: 'x' }), closing()], { status: 'unrecognised' }],
  ])('with %s', ([, frames, reading]) => {
    expect(read(...frames)).toMatchObject(reading);
  });

  test('before our prompt, a refusal that names no message counts only if it is a limit', () => {
    const refused = (error: Fields) => readStreams(parser, timeline(opening[0]!, event(5, [[3, [[1, error]]]]))).status;

    expect([refused(limit), refused([[3, 'No']])]).toEqual(['limited', 'waiting']);
  });

  test('a page that loads later gives the answer to our prompt', () => {
    const snapshot = update(
      [1, 1],
      ...earlier,
      ...prompt,
      message('ours', { 6: 1, 7: 1 }),
      group('g', 'ours'),
      block('b', 'g', 'Stored'),
    );

    expect(readStreams(() => wire.parseStored(isOurs), timeline(snapshot))).toMatchObject({
      status: 'finished',
      text: 'Stored',
    });
    expect(readStreams(() => wire.parseStored(() => false), timeline(snapshot)).status).toBe('waiting');
  });
});

describe('a completion', () => {
  const event = (type: string, rest: object = {}) =>
    `event: ${type}\r\ndata: ${JSON.stringify({ type, ...rest })}  \r\n\r\n`;
  const start = (index: number, type: string) => event('content_block_start', { index, content_block: { type } });
  const delta = (index: number, type: string, rest: object) =>
    event('content_block_delta', { index, delta: { type, ...rest } });
  const say = (index: number, text: string) => delta(index, 'text_delta', { text });
  const stop = (reason: string) => event('message_delta', { delta: { stop_reason: reason } }) + event('message_stop');
  const opening =
    event('message_start', { message: { uuid: 'ours', model: 'opus' } }) + start(0, 'text') + say(0, 'Grüße');
  const read = (...events: string[]) =>
    readStreams(completionParser, sendReply(`${CHAT}/completion`, opening, ...events));
  const limit = {
    type: 'rate_limit_error',
    message: JSON.stringify({ type: 'exceeded_limit', resetsAt: 1_800_000_000 }),
  };

  testReaderLaws(
    'CRLF',
    completionParser,
    sendReply(`${CHAT}/completion`, opening, say(0, ', 世界'), stop('end_turn')),
  );

  test('a request for a title is no send', () => {
    const body = JSON.stringify({ prompt: 'Ours', message_content: 'Ours', files: ['id'] });

    expect(readSend(wire, post(`${CHAT}/title`, body))).toBeNull();
    expect(readSend(wire, post(`${CHAT}/completion`, body))).toMatchObject({
      text: 'Ours',
      conversationId: 'chat',
      files: null,
    });
  });

  test('a tool between two texts is left out, and a citation has its place', () => {
    const tool = start(1, 'tool_use') + delta(1, 'input_json_delta', { partial_json: '{}' });
    const cite = delta(2, 'citation_start_delta', { citation: { uuid: 'c', url: 'https://a.example/' } });
    const uncite = delta(2, 'citation_end_delta', { citation_uuid: 'c' });

    expect(read(tool, start(2, 'text'), cite, say(2, 'So.'), uncite, say(2, ' End.'), stop('end_turn'))).toMatchObject({
      status: 'finished',
      text: 'Grüße\n\nSo. End.',
      model: 'opus',
      citations: [{ url: 'https://a.example/', at: 10 }],
    });
  });

  test.for<[string, string, object]>([
    ['the token limit', stop('max_tokens'), { status: 'cut_off' }],
    ['a refusal', stop('refusal'), { status: 'refused' }],
    ['a limit', event('error', { error: limit }), { status: 'limited', resetsAt: 1_800_000_000_000 }],
    [
      'an error',
      event('error', { error: { type: 'overloaded_error', message: 'Busy' } }),
      { status: 'failed', error: 'Busy' },
    ],
    ['a notice', event('notice', { message: 'Wait', index: null }) + stop('end_turn'), { status: 'finished' }],
    ['a delta under another name', event('more', { delta: {} }) + stop('end_turn'), { status: 'unrecognised' }],
    ['no reason', event('message_stop'), { status: 'unrecognised' }],
    ['an unknown delta', delta(0, 'rich_delta', { rich: 'x' }) + stop('end_turn'), { status: 'unrecognised' }],
    ['a missing block', start(2, 'text') + stop('end_turn'), { status: 'unrecognised' }],
  ])('with %s', ([, ending, reading]) => {
    expect(read(ending)).toMatchObject(reading);
  });

  test('a rejection says when its limit lifts', () => {
    expect(wire.explainRejection(429, JSON.stringify({ error: limit }))).toMatchObject({
      code: 'rate_limited',
      resetsAt: 1_800_000_000_000,
    });
  });

  test('the stored conversation gives the answer on its current branch', () => {
    const message = (uuid: string, parent: string, sender: string, text: string) => ({
      uuid,
      parent_message_uuid: parent,
      sender,
      stop_reason: 'end_turn',
      content: [{ type: 'thinking' }, { type: 'text', text }],
    });
    const chat_messages = [
      message('1', '', 'human', 'Ours'),
      message('2', '1', 'assistant', 'Abandoned'),
      message('3', '1', 'assistant', 'Kept'),
      message('4', '3', 'human', 'Theirs'),
      message('5', '4', 'assistant', 'Later'),
    ];
    const stored = otherReply('GET', CHAT, JSON.stringify({ current_leaf_message_uuid: '5', chat_messages }));

    expect(readStreams(() => wire.parseStored(isOurs), stored)).toMatchObject({ status: 'finished', text: 'Kept' });
  });
});

describe.skipIf(!existsSync(RECORDINGS))('real recordings (skipped where they are absent)', () => {
  const recorded = (name: string) => readFileSync(join(RECORDINGS, name), 'utf8');

  test('a completion', () => {
    expect(
      readStreams(completionParser, sendReply(`${CHAT}/completion`, recorded('claude-completion.sse'))),
    ).toMatchObject({
      status: 'finished',
      text: 'Hey NAME! Good to see you. How can I help you today?',
      model: 'claude-haiku-4-5-20251001',
    });
  });

  test("a timeline's bytes", () => {
    const { packets, expected } = JSON.parse(recorded('claude-timeline-bytes.json'));
    const stream = timeline(...packets.map((packet: string) => Buffer.from(packet, 'base64')));
    const [asked, answer] = ['id0', 'id3'].map((id) => id.padEnd(36, 'x'));

    expect(readStreams(timelineParser(asked!, answer!), stream)).toMatchObject({ status: 'finished', text: expected });
  });

  test.for([
    ['Og 3+3?', /^6$/],
    ['Skriv fem', /^Havet dekker over syv tideler .{400,} overflaten på månen\.$/],
  ] as const)("a timeline's turn that asks %s", ([asked, answer]) => {
    const lines = recorded('claude-timeline-fields.jsonl').trim().split('\n');
    const stream = timeline(...lines.map((line) => framed(encode(JSON.parse(line)))));

    expect(readStreams(() => wire.parseStored((prompt) => prompt.startsWith(asked)), stream)).toMatchObject({
      status: 'finished',
      text: expect.stringMatching(answer),
      model: 'claude-opus-5-5',
    });
  });
});
