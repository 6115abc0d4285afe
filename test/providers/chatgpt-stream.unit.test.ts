import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CdpClient } from '../../src/browser/links/cdp-client.ts';
import { Recorder } from '../../src/browser/hub/recorder.ts';
import { TrafficLog } from '../../src/browser/hub/traffic-log.ts';
import { DeltaDecoder, type Delta } from '../../src/providers/chatgpt/delta.ts';
import { ChatGptStream } from '../../src/providers/chatgpt/stream.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { NetworkWitness } from '../../workers/round/network-witness.ts';
import { otherReply, readStreams, sendReply, socketFrames, testReaderLaws } from './reader-laws.ts';
import { Reader } from '../../src/providers/wire/reader.ts';
import { data, frame, SENTINEL } from '../traffic/support.ts';

// The frames are written here from what is published of the site, and owe nothing to the simulator's encoder.

fc.configureGlobal({ seed: Number(process.env.SURF_TEST_SEED ?? 20_261_125), numRuns: 300 });

const TEXT = '/message/content/parts/0';
const TOPIC = 'conversation-turn-ours';
const HEAD = 'event: delta_encoding\ndata: "v1"\n\n';
const DONE = 'data: [DONE]\n\n';

const typed = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`;
const delta = (value: unknown) => `event: delta\n${typed(value)}`;
const COMPLETE = typed({ type: 'message_stream_complete' });
const HAND_OFF = typed({ type: 'stream_handoff', options: [{ topic_id: TOPIC }] });

const begin = (c: number, fields: object = {}) =>
  delta({
    p: '',
    o: 'add',
    c,
    v: {
      conversation_id: 'chat',
      error: null,
      message: {
        id: `m${c}`,
        author: { role: 'assistant' },
        content: { content_type: 'text', parts: [''] },
        status: 'in_progress',
        recipient: 'all',
        channel: 'final',
        metadata: { model_slug: 'gpt-5-6' },
        ...fields,
      },
    },
  });
const append = (v: string) => delta({ p: TEXT, o: 'append', v });
const finish = (type = 'stop') =>
  delta({
    p: '',
    o: 'patch',
    v: [
      { p: '/message/status', o: 'replace', v: 'finished_successfully' },
      { p: '/message/end_turn', o: 'replace', v: true },
      { p: '/message/metadata', o: 'append', v: { finish_details: { type } } },
    ],
  });

const item = (topic_id: string, stream_item_id: string, encoded_item: string) => ({
  type: 'message',
  topic_id,
  payload: { stream_item_id, encoded_item },
});

const SEND_URL = 'https://chatgpt.com/backend-api/f/conversation';
const createParser = () => new ChatGptStream();

/** A reader that has had these chunks, and takes more of them or the socket's frames. */
function read(...chunks: string[]) {
  const reader = new Reader(createParser);
  const [http, socket] = [sendReply(SEND_URL), socketFrames([], { isSend: false })].map(({ source }) =>
    reader.open(source)!,
  );
  for (const chunk of chunks) http!.write(Buffer.from(chunk));
  return Object.assign(reader, {
    data: (text: string) => http!.write(Buffer.from(text)),
    frame: (text: string) => socket!.write(Buffer.from(text)),
  });
}

testReaderLaws(
  'ChatGPT',
  createParser,
  sendReply(SEND_URL, HEAD, begin(1), append('Grüße, '), append('世界'), finish(), COMPLETE, DONE),
);

/** An answer, and its frames: each token plain or in a patch, and spelt out or inheriting from the frame before. */
const answers = fc
  .array(fc.record({ token: fc.string({ unit: 'binary', maxLength: 6 }), patched: fc.boolean(), terse: fc.boolean() }))
  .map((steps) => ({
    text: `A${steps.map(({ token }) => token).join('')}`,
    frames: [
      begin(1),
      append('A'),
      ...steps.map(({ token, patched, terse }, index) => {
        const edit = { p: TEXT, o: 'append', v: token };
        const frame = patched ? { p: '', o: 'patch', v: [edit] } : edit;
        return delta(terse && patched === (steps[index - 1]?.patched ?? false) ? { v: frame.v } : frame);
      }),
      finish(),
    ],
  }));

describe('over HTTP', () => {
  test('the answer is exact, with either line ending', () => {
    fc.assert(
      fc.property(answers, fc.constantFrom('\n', '\r\n'), ({ text, frames }, newline) => {
        const stream = [HEAD, ...frames, COMPLETE, DONE].join('').replaceAll('\n', newline);

        expect(read(stream).reading).toMatchObject({
          status: 'finished',
          text,
          error: null,
          conversationId: 'chat',
          model: 'gpt-5-6',
          messageIds: ['m1'],
        });
      }),
    );
  });

  test('a stream that is cut short anywhere is not finished, and has a beginning of the answer', () => {
    fc.assert(
      fc.property(answers, fc.nat(), ({ text, frames }, place) => {
        const stream = [HEAD, ...frames, COMPLETE].join('');
        const { reading } = read(stream.slice(0, place % stream.length));

        expect(reading.status).not.toBe('finished');
        expect(text.startsWith(reading.text)).toBe(true);
      }),
    );
  });

  test.for([
    ['a thought', { content: { content_type: 'thoughts', parts: ['no'] } }],
    ['commentary', { channel: 'commentary' }],
    ['a call to a tool', { recipient: 'web.run' }],
    ["a tool's reply", { author: { role: 'tool' } }],
    ['a preamble', { metadata: { is_thinking_preamble_message: true } }],
    ['a hidden message', { metadata: { is_visually_hidden_from_conversation: true } }],
  ] as const)('%s is never the answer, before it or after', ([, fields]) => {
    const aside = (c: number) => begin(c, fields) + append('no') + finish();

    expect(read(HEAD, aside(0), begin(1), append('yes'), finish(), aside(2), COMPLETE).reading).toMatchObject({
      status: 'finished',
      text: 'yes',
    });
    expect(read(HEAD, aside(0), COMPLETE).reading).toMatchObject({ status: 'no_text', text: '' });
  });

  const half = HEAD + begin(1) + append('Half');
  const picture = delta({ p: '/message/content/parts', o: 'append', v: [{ asset_pointer: 'file' }] });

  test.for([
    ['the token limit', 'cut_off', half + finish('max_tokens')],
    ['Stop', 'stopped', half + finish('interrupted')],
    ['an error', 'failed', half + typed({ message: null, error: 'Something went wrong' })],
    ['no closing patch', 'no_text', half],
    ['a pointer to components', 'no_text', half + append('::chatgpt-content-reference{index="0"}') + finish()],
    ['a part that is not text', 'no_text', half + picture + finish()],
    ['an unknown operation', 'unrecognised', half + delta({ p: TEXT, o: 'rotate', v: 1 }) + finish()],
    ['an unknown encoding', 'unrecognised', half.replace('"v1"', '"v2"') + finish()],
    ['an edit with no value', 'unrecognised', half + delta({}) + finish()],
  ])('a stream with %s is %s', ([, status, stream]) => {
    expect(read(stream!, DONE).reading.status).toBe(status);
  });

  test('an edit that comes without its event name is not skipped', () => {
    expect(read(half, typed({ v: ' and' }), append(' half'), finish(), DONE).reading.text).toBe('Half and half');
  });
});

describe('after a hand-off', () => {
  test('the end of the HTTP stream is not the end', () => {
    expect(read(HEAD, begin(1), append('So far'), finish(), HAND_OFF, DONE).reading.status).toBe('handed_off');
  });

  test("the answer is exact although items come early, repeat, and share messages with other turns'", () => {
    const habits = fc.infiniteStream(
      fc.record({ repeat: fc.nat(), foreign: fc.boolean(), wrapped: fc.boolean(), noise: fc.string() }),
    );
    fc.assert(
      fc.property(answers, fc.nat(), fc.nat(), habits, ({ text, frames }, split, early, habit) => {
        const overHttp = frames.slice(0, split % frames.length);
        const items = [...frames.slice(overHttp.length), COMPLETE].map((frame, n) => item(TOPIC, `i${n}`, frame));
        const messages = items.flatMap((ours, n) => {
          const { repeat, foreign, wrapped, noise } = habit.next().value;
          const theirs = foreign ? [item(`${TOPIC}-not`, `i${n}`, append('foreign') + COMPLETE)] : [];
          const batch = [...theirs, ours, items[repeat % (n + 1)]];
          return [noise, JSON.stringify(wrapped ? { batch } : batch)];
        });
        const reader = read(HEAD, ...overHttp);

        for (const message of messages.splice(0, early % messages.length)) reader.frame(message);
        reader.data(HAND_OFF + DONE);
        for (const message of messages) reader.frame(message);

        expect(reader.reading).toMatchObject({ status: 'finished', text });
      }),
    );
  });

  test('items that are recorded ahead of their request are not lost', async () => {
    const framed = (text: string, n: number) => frame(JSON.stringify(item(TOPIC, `i${n}`, text)));
    const [first, ...rest] = [append('Early, '), append('late.'), finish(), COMPLETE].map(framed);
    const body = btoa(JSON.stringify({ messages: [{ id: 'ours', content: { parts: ['Hello'] } }] }));
    const events = [
      first,
      { kind: 'request', id: 'r', method: 'POST', url: 'https://chatgpt.com/backend-api/f/conversation', body },
      { kind: 'response', id: 'r', status: 200 },
      data(HEAD + begin(1) + HAND_OFF + DONE, 'r'),
      ...rest,
    ];
    const hub: any = { ask: async () => ({ events, recording: true }) };
    const round: any = { latchId: 'latch', request: { sentinel: SENTINEL } };

    const { reading } = await new NetworkWitness(hub, providerNamed('chatgpt'), round).update();

    expect(reading).toMatchObject({ status: 'finished', text: 'Early, late.' });
  });

  test('a hand-off that names no topic leaves the page as the only witness', () => {
    expect(read(HEAD, begin(1), typed({ type: 'stream_handoff' }), DONE).reading.status).toBe('unrecognised');
  });
});

test.for([
  ['finished_successfully', { status: 'finished', text: 'Kept', conversationId: 'chat' }],
  ['in_progress', { status: 'waiting', text: '' }],
] as const)('a stored conversation whose answer is %s', ([status, reading]) => {
  const node = (parent: string | null, role: string, text: string, more = {}) => ({
    parent,
    message: { author: { role }, content: { content_type: 'text', parts: [text] }, end_turn: true, ...more },
  });
  const mapping = {
    asked: node(null, 'user', 'Ours'),
    abandoned: node('asked', 'assistant', 'Abandoned', { status: 'finished_successfully' }),
    kept: node('asked', 'assistant', 'Kept', { status }),
    theirs: node('kept', 'user', 'Theirs'),
    later: node('theirs', 'assistant', 'Later', { status: 'finished_successfully' }),
  };
  const url = `https://chatgpt.com/backend-api/conversation/${crypto.randomUUID()}`;
  const stored = otherReply('GET', url, JSON.stringify({ conversation_id: 'chat', current_node: 'later', mapping }));

  expect(
    readStreams(() => providerNamed('chatgpt').wire.parseStored((prompt) => prompt === 'Ours'), stored),
  ).toMatchObject(reading);
});

describe('out of order', () => {
  test('a stream whose start comes late is not read', () => {
    expect(read(begin(1), append('Half'), HEAD, finish(), COMPLETE).reading.status).toBe('unrecognised');
  });

  test('chunks that overtake the reply with the start of their stream are recorded after it', async () => {
    const base64 = (text: string) => Buffer.from(text).toString('base64');
    const event = (method: string, params: object) =>
      cdp.receive({ method: `Network.${method}`, sessionId: 's', params: { requestId: 'r', ...params } });
    let startReply!: number;
    const cdp: CdpClient = new CdpClient(({ id, method }) => {
      if (method === 'Network.streamResourceContent') startReply = id!;
      else cdp.receive({ id, result: { sessionId: 's', postData: 'nonce' } });
    }, 60_000);
    const log = new TrafficLog({ nonce: 'nonce', ignoredPaths: [], sendPath: null });
    await Recorder.start(cdp, 'tab', log);
    const recorded = () => log.read(0, () => {}).flatMap((one) => (one.kind === 'data' ? atob(one.bytes) : []));

    event('requestWillBeSent', { request: { method: 'POST', url: 'https://chatgpt.com/', hasPostData: true } });
    event('dataReceived', { data: base64('second') });
    cdp.receive({ id: startReply, result: { bufferedData: base64('first') } });

    await expect.poll(recorded).toEqual(['first', 'second']);
  });
});

describe('garbage', () => {
  const notText = fc.jsonValue().filter((value) => typeof value !== 'string');

  test('never makes a finished answer with the wrong text', () => {
    const garbage = fc.oneof(
      fc.string().map((junk) => `${junk}\n\n`),
      fc.string().map((junk) => `event: delta\ndata: ${junk}\n\n`),
      fc.jsonValue().map(typed),
      fc.jsonValue().map(delta),
      notText.map((v) => delta({ p: TEXT, o: 'append', v })),
      fc.oneof(fc.string(), fc.constantFrom(null, -1, 0.5)).map((v) => delta({ p: TEXT, o: 'truncate', v })),
    );
    fc.assert(
      fc.property(answers, garbage, fc.nat(), ({ text, frames }, junk, place) => {
        const { reading } = read(HEAD, ...frames.toSpliced(place % frames.length, 0, junk), COMPLETE);

        expect(reading.status === 'finished' ? reading.text : text).toBe(text);
      }),
    );
  });

  test('never throws, and never puts anything but text in a reading', () => {
    const edits = fc.record({
      p: fc.constantFrom('', '/message', '/message/id', '/message/metadata/model_slug', '/message/content/parts', TEXT),
      o: fc.constantFrom('add', 'replace', 'append', 'remove', 'truncate', 'patch'),
      v: fc.oneof(fc.jsonValue(), fc.constant([null])),
    });
    fc.assert(
      fc.property(fc.array(edits, { maxLength: 3 }), fc.json(), (frames, message) => {
        const reader = read(HEAD, begin(1), ...frames.map(delta), HAND_OFF);
        reader.frame(message);
        const { text, model, conversationId, messageIds } = reader.reading;

        for (const value of [text, model ?? '', conversationId ?? '', ...messageIds])
          expect(value).toBeTypeOf('string');
      }),
    );
  });
});

describe('the delta decoder', () => {
  function decode(...edits: Delta[]) {
    const decoder = new DeltaDecoder();
    for (const edit of edits) decoder.apply(edit);
    return decoder.documents;
  }

  test.for<[Delta, object]>([
    [{ p: '/text', o: 'truncate', v: 1 }, { text: 'a' }],
    [{ p: '/list', o: 'append', v: [3] }, { list: [1, 2, 3] }],
    [{ p: '/list/1', o: 'add', v: 9 }, { list: [1, 9, 2] }],
    [{ p: '/list/0', o: 'remove' }, { list: [2] }],
    [{ p: '/text', o: 'remove' }, { text: undefined }],
    [{ p: '/a~1b~0/c', o: 'replace', v: 1 }, { 'a/b~': { c: 1 } }],
    [{ p: '/list', o: 'patch', v: [{ p: '/0', o: 'replace', v: 7 }] }, { list: [7, 2] }],
  ])('follows %j', ([edit, change]) => {
    const document = () => ({ text: 'abc', list: [1, 2] });

    expect(decode({ v: document() }, edit)).toEqual([{ ...document(), ...change }]);
  });

  test('keeps interleaved documents apart', () => {
    fc.assert(
      fc.property(fc.array(fc.record({ c: fc.constantFrom(0, 1), v: fc.string() })), (edits) => {
        const textOf = (c: number) => edits.flatMap((edit) => (edit.c === c ? edit.v : [])).join('');

        const documents = decode({ c: 0, v: '' }, { c: 1, v: '' }, { o: 'append', v: '' }, ...edits);

        expect(documents).toEqual([textOf(0), textOf(1)]);
      }),
    );
  });

  test('cannot be made to change a prototype', () => {
    expect(() => decode({ v: {} }, { p: '/__proto__/tainted', v: 1 })).toThrow('Forbidden path');
    decode({ v: {} }, { p: '/constructor/prototype/tainted', v: 1 });
    expect({}).not.toHaveProperty('tainted');
  });
});
