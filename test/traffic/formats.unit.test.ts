import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { encode as messagePack } from '@msgpack/msgpack';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import { ARMED, chosen, closed, data, end, frame, opened, PROMPT, SENTINEL, sse, witnessOf } from './support.ts';

const settings = { seed: 16, numRuns: 40 };

const ANSWER =
  '## Größen 🚀\n\n*One* [link](https://a.example/b_c) and $x_1$.\n\n|a|b|\n|-|-|\n|1|`__init__`|\n\n```py\nif x:\n\n    y = "1"\n```\n\n* 42';
const PAGE =
  '## Größen 🚀\n\n*One* [link](https://a.example/b_c) and \\(x_1\\).\n\n| a | b |\n| --- | --- |\n| 1 | `__init__` |\n\n```py\nif x:\n\n    y = "1"\n```\n\n- 42';
const THOUGHT = closed('I should draft this first, and end as told.');

const tokensOf = (text: string): string[] => text.match(/.{1,3}/gsu)!;
const [tokens, thoughts] = [tokensOf(closed(ANSWER)), tokensOf(THOUGHT)];
const [first, second, ...rest] = tokens;
const snapshots = tokens.map((_, at) => tokens.slice(0, at + 1).join(''));
const lines = (values: unknown[]): string => values.map((value) => `${JSON.stringify(value)}\n`).join('');

/** Field numbers from the outside in. */
const protobuf = (path: number[], text: string): Uint8Array =>
  path.reduceRight<Uint8Array>(
    (inner, field) =>
      new BinaryWriter().tag(7, WireType.Varint).uint32(1).tag(field, WireType.LengthDelimited).bytes(inner).finish(),
    Buffer.from(text),
  );

function enveloped(message: Uint8Array, flags = 0): Buffer {
  const head = Buffer.from([flags, 0, 0, 0, 0]);
  head.writeUInt32BE(message.length, 1);
  return Buffer.concat([head, message]);
}

const replies: Record<string, [mimeType: string, body: string | Uint8Array]> = {
  'deltas after marked reasoning': [
    'text/event-stream',
    sse(
      ...thoughts.map((reasoning_content) => ({ model: 'a-thinking', choices: [{ delta: { reasoning_content } }] })),
      ...tokens.map((content) => ({ model: 'a-thinking', choices: [{ delta: { content } }] })),
      '[DONE]',
    ),
  ],
  'deltas after reasoning in the same field': [
    'application/x-ndjson',
    lines([...thoughts, ...tokens].map((t) => ({ t }))),
  ],
  'deltas after reasoning between tags': [
    'application/x-ndjson',
    lines(tokensOf(`<think>${THOUGHT}</think>\n\n${closed(ANSWER)}`).map((t) => ({ t }))),
  ],
  'patches whose first chunk is in a new message': [
    'text/event-stream',
    sse(
      [['add', [2], { role: 'assistant', content: [{ text: first, type: 'text' }] }]],
      ...[second, ...rest].map((text) => [
        ['append', [2, 'content', 0, 'text'], text],
        ['replace', [1, 'status'], 'busy'],
      ]),
    ),
  ],
  'edits that inherit their target': [
    'text/event-stream',
    sse(
      { v: { parts: [{ content: first }] } },
      { p: 'parts/-1', o: 'APPEND', v: second },
      ...rest.map((v) => ({ v })),
      { p: 'status', v: 'OVER' },
    ),
  ],
  'a JSON Patch that adds each chunk to a list': [
    'text/event-stream',
    sse(
      ...tokens.map((value, at) => ({
        patches: [
          { op: 'add', path: `/chunks/${at}`, value },
          { op: 'replace', path: '/step', value: 'writing' },
        ],
      })),
    ),
  ],
  'snapshots as JSON within JSON, between lengths': [
    'application/json',
    `)]}'\n\n${snapshots.map((text) => `99\n${JSON.stringify([['wrb.fr', null, JSON.stringify([null, [[text]]])]])}\n`).join('')}`,
  ],
  'lines with a tag': [
    'text/plain',
    [...thoughts.map((t) => `g:${JSON.stringify(t)}`), ...tokens.map((t) => `0:${JSON.stringify(t)}`)].join('\n'),
  ],
  'events that are the text itself': [
    'text/event-stream',
    tokens
      .map(
        (text) =>
          `${text
            .split('\n')
            .map((line) => `data: ${line}\n`)
            .join('')}\n`,
      )
      .join(''),
  ],
  'such events with no space after the colon': [
    'text/event-stream',
    tokens.map((text) => `data:${text.replaceAll('\n', '\ndata:')}\n\n`).join(''),
  ],
  'plain text': ['text/plain', closed(ANSWER)],
  'plain text that is called an event stream': ['text/event-stream', closed(ANSWER)],
  'plain text that is called JSON': ['application/json', closed(ANSWER)],
  'JSON lines that are called an event stream': ['text/event-stream', lines(tokens.map((t) => ({ t })))],
  'one JSON document': ['application/json', JSON.stringify({ asked: PROMPT, reply: closed(ANSWER) }, null, 2)],
  'protobuf in envelopes, some gzipped': [
    'application/connect+proto',
    Buffer.concat(
      tokens.map((text, at) =>
        at % 2 ? enveloped(gzipSync(protobuf([1, 2], text)), 1) : enveloped(protobuf([1, 2], text)),
      ),
    ),
  ],
  'JSON in envelopes': [
    'application/connect+json',
    Buffer.concat(tokens.map((text) => enveloped(Buffer.from(JSON.stringify({ block: { text } }))))),
  ],
  'protobuf as base64 within JSON': [
    'text/plain',
    lines(snapshots.map((text, at) => [[at, [Buffer.from(protobuf([2, 7, 1], text)).toString('base64')]]])),
  ],
};

describe.for(Object.entries(replies))('%s', ([, [mimeType, body]]) => {
  const bytes = Buffer.from(body);

  test('gives the exact answer, however its bytes are split', () => {
    const cuts = fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 }), { maxLength: 60 });
    const splitAt = (places: number[]): TrafficEvent[] =>
      [0, ...places.toSorted((a, b) => a - b)].map((from, at, all) => data(bytes.subarray(from, all[at + 1])));
    fc.assert(
      fc.property(cuts, (places) => {
        expect(chosen([ARMED, ...opened(mimeType), ...splitAt(places), end()], PAGE)).toEqual({
          comparison: 'agrees',
          text: ANSWER,
        });
      }),
      { ...settings, numRuns: 12 },
    );
  });

  test('gives that answer or none, and never throws, if it is cut short or loses a stretch', () => {
    fc.assert(
      fc.property(fc.nat(bytes.length - 1), fc.nat(300), fc.boolean(), (at, lost, isCut) => {
        const after: TrafficEvent[] = isCut
          ? []
          : [{ kind: 'torn', id: 'reply' }, data(bytes.subarray(Math.min(at + lost, bytes.length - 1)))];
        const { text } = chosen([ARMED, ...opened(mimeType), data(bytes.subarray(0, at + 1)), ...after, end()], PAGE);
        expect([ANSWER, undefined]).toContain(text);
      }),
      settings,
    );
  });
});

test.for(
  Object.entries({
    'JSON frames': tokens.map((text) => JSON.stringify({ type: 'chunk', text })),
    "Socket.IO's frames, between pings": tokens.flatMap((token) => [`42${JSON.stringify(['stream', { token }])}`, '2']),
    "Socket.IO's frames in a namespace": tokens.map((token) => `42/chat,${JSON.stringify(['stream', token])}`),
    "STOMP's frames": tokens.map((text) => `MESSAGE\ndestination:/chat\n\n${JSON.stringify({ text })}\0`),
    'frames that are the text itself': tokens,
    'protobuf snapshots': [THOUGHT, ...snapshots].map((text) => protobuf([5, 3, 29, 1], text)),
    'MessagePack deltas': tokens.map((text) => messagePack([1, {}, 'Receive', [{ text }]])),
  }),
)('on a socket, %s give the exact answer', ([, frames]) => {
  expect(chosen([ARMED, ...frames.map((one) => frame(one))], PAGE)).toEqual({ comparison: 'agrees', text: ANSWER });
});

test('a reply that is opened again in mid-answer is one reply', () => {
  const part = (id: string, texts: string[]) => [
    ...opened('text/event-stream', { id, path: 'feed' }),
    data(sse(...texts.map((t) => ({ t }))), id),
    end(id),
  ];
  expect(chosen([ARMED, ...part('1', tokens.slice(0, 9)), ...part('2', tokens.slice(9))], PAGE).text).toBe(ANSWER);
});

test('however many replies come, the oldest are forgotten and the answer is kept', () => {
  const filler = (id: string) => [
    ...opened('text/plain', { id }),
    data(`Reply ${id}: ${'. '.repeat(2 ** 21)}`, id),
    end(id),
  ];
  const answer = [...opened('text/plain'), data(closed(ANSWER)), end()];
  const witness = witnessOf([ARMED, ...answer, ...'123456'.split('').flatMap(filler)]);

  expect([witness.neverSaid('Reply 1:'), witness.neverSaid('Reply 6:'), witness.hasCandidates]).toEqual([
    true,
    false,
    true,
  ]);
  expect(witness.candidates(PAGE)).toContainEqual(expect.objectContaining({ text: closed(ANSWER) }));
});

test('any bytes at all are read without an error', () => {
  const types = fc.constantFrom('text/event-stream', 'application/json', 'application/grpc', 'application/msgpack', '');
  fc.assert(
    fc.property(types, fc.array(fc.uint8Array({ minLength: 1, maxLength: 200 })), (type, chunks) => {
      const witness = witnessOf([
        ARMED,
        ...opened(type),
        ...chunks.flatMap((chunk) => [data(chunk), frame(chunk)]),
        end(),
      ]);
      expect(witness.hasCandidates).toBe(false);
    }),
    { ...settings, numRuns: 300 },
  );
});

const WIRES = resolve(import.meta.dirname, '../../../shared/captures/wires');
const said = (text: string, pattern: RegExp): string =>
  [...text.matchAll(pattern)].map(([, quoted]) => JSON.parse(quoted!)).join('');
const QUOTED = String.raw`("(?:[^"\\]|\\.)*")`;
const SUFFIX = String.raw`\n\n${SENTINEL}`;

/** The recordings have no sentinel, so each is given one after its last words. Each entry returns its events and its answer. */
const recordings: Record<string, (text: string) => [TrafficEvent[], string]> = {
  'claude-completion.sse': (text) => [
    [...opened('text/event-stream'), data(text.replace(/("text_delta"[^\n]*\?)"(?![^]*"text_delta")/, `$1${SUFFIX}"`))],
    said(text, new RegExp(`"text_delta","text":${QUOTED}`, 'g')),
  ],
  'deepseek-thinking.json': (text) => [
    [
      ...opened('text/event-stream'),
      data(JSON.parse(text).response.bodyText.replace(/(" here"}\n\ndata: {"v":"\.)/, `$1${SUFFIX}`)),
    ],
    'The fixture is fully captured. All completion criteria are met. The process ends here.',
  ],
  'grok-socket.jsonl': (text) => [
    text
      .replace('"text":".","channel"', `"text":".${SUFFIX}","channel"`)
      .trim()
      .split('\n')
      .map((line) => frame(line)),
    said(text, new RegExp(`"text":${QUOTED},"channel":"CHANNEL_ASSISTANT_RESPONSE"`, 'g')),
  ],
  'gemini-streamgenerate.txt': (text) => [
    [
      ...opened('application/json'),
      data(text.replaceAll('into today?', `into today?${SUFFIX.replaceAll('\\', '\\\\')}`)),
    ],
    JSON.parse(JSON.parse(`"${text.match(/\\"Hello there![^"]*into today\?\\"/)![0]}"`)),
  ],
};

test.for(Object.entries(recordings))('the real recording %s gives its answer', ([file, read], { skip }) => {
  skip(!existsSync(WIRES), `the recordings are not in ${WIRES}`);
  const [events, answer] = read(readFileSync(`${WIRES}/${file}`, 'utf8'));

  expect(answer.length).toBeGreaterThan(20);
  expect(chosen([ARMED, ...events, end()], answer)).toEqual({ comparison: 'agrees', text: answer });
});
