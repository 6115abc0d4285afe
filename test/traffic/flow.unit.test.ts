import { expect, test } from 'vitest';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import type { Flow } from '../../src/providers/general/channel.ts';
import { ARMED, closed, data, end, frame, opened, PROMPT, sse, witnessOf } from './support.ts';

const STREAM = 'text/event-stream';
const TEXT = { type: 'chunk', text: closed('One.') };
const send = opened(STREAM, { body: PROMPT });
const receipt = [...opened('application/json', { id: 'send', body: PROMPT }), data('{}', 'send'), end('send')];
const json = (value: unknown): TrafficEvent => frame(JSON.stringify(value));
const asHtml = (text: string): string =>
  `<p>${text.replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</p><time>10:02</time>`;
const fragment = (html: string) => [
  ...opened('text/html', { body: PROMPT }),
  ...html.match(/.{1,7}/gs)!.map((part) => data(part)),
];
const binary = Buffer.from(`\n${String.fromCharCode(closed('One.').length)}${closed('One.')}`);

test.for<[string, TrafficEvent[], Flow]>([
  ['nothing', [ARMED], 'unseen'],
  ["the send's own reply, still open", [ARMED, ...send, data(sse(TEXT))], 'running'],
  ['that reply, unreadable', [ARMED, ...send, data(sse('bar'))], 'running'],
  ['that reply, ended', [ARMED, ...send, data(sse(TEXT)), end()], 'over'],
  ['that reply, done but never closed', [ARMED, ...send, data(sse(TEXT, '[DONE]'))], 'over'],
  [
    'that reply, open after a word that it has finished',
    [ARMED, ...send, data(sse(TEXT, { finished: true }))],
    'unsure',
  ],
  ['that reply, lost with its page', [ARMED, ...send, data(sse(TEXT)), { kind: 'reset' }], 'unseen'],
  ['a reply in HTML, still open', [ARMED, ...fragment(asHtml(closed('One.')))], 'running'],
  ['a reply in HTML, ended', [ARMED, ...fragment(asHtml(PROMPT) + asHtml(closed('One.'))), end()], 'over'],
  [
    'a reply in HTML that only echoes the prompt',
    [ARMED, ...fragment(asHtml(PROMPT) + ' '.repeat(500)), end()],
    'unseen',
  ],
  ['a reply on another request', [ARMED, ...receipt, ...opened(STREAM), data(sse(TEXT))], 'running'],
  ['such a reply with no text yet', [ARMED, ...receipt, ...opened(STREAM)], 'unsure'],
  [
    'an ended reply beside a heartbeat',
    [...opened(STREAM, { id: 'beat' }), ARMED, ...send, data(sse(TEXT)), end()],
    'over',
  ],
  [
    'a title that ends in the sentinel, beside the open reply',
    [
      ARMED,
      ...send,
      data(sse(TEXT)),
      ...opened(STREAM, { id: 'title', body: PROMPT }),
      data(sse(TEXT), 'title'),
      end('title'),
    ],
    'running',
  ],
  ['a stream from before the click', [...opened(STREAM), ARMED, ...receipt, data(sse(TEXT))], 'unsure'],
  ['that stream, closed by its server', [...opened(STREAM), ARMED, ...receipt, data(sse(TEXT)), end()], 'unsure'],
  [
    'that stream, with a word that the turn is over',
    [...opened(STREAM), ARMED, ...receipt, data(sse(TEXT, { type: 'turnCompleted' }))],
    'closing',
  ],
  ['a socket that took the prompt', [ARMED, { kind: 'frameSent', id: 'socket' }], 'unsure'],
  ['a socket, and a ping', [ARMED, json(TEXT), json({ type: 'ping' })], 'unsure'],
  ['a socket, and the end of a block', [ARMED, json(TEXT), json({ type: 'content_block_stop' })], 'unsure'],
  [
    'a socket whose every message has a word for the end',
    [ARMED, json({ ...TEXT, text: 'So ', on: 'stop' }), json({ ...TEXT, on: 'stop' })],
    'unsure',
  ],
  ['a socket, and the end of the turn', [ARMED, json(TEXT), json({ type: 'done' })], 'closing'],
  [
    'a socket that goes on after that',
    [ARMED, json(TEXT), json({ type: 'done' }), json({ ...TEXT, text: '\n\nAnd' })],
    'unsure',
  ],
  [
    'a binary socket, and another frame at once',
    [ARMED, frame(binary, 5000), frame(Buffer.from([0x30, 0]), 5100)],
    'closing',
  ],
  [
    'a binary socket, and another frame much later',
    [ARMED, frame(binary, 5000), frame(Buffer.from([0x30, 0]), 9000)],
    'unsure',
  ],
])('the flow of %s', ([, events, flow]) => {
  expect(witnessOf(events).flow).toBe(flow);
});

test('a page polls once it has asked one address three times since the click', () => {
  const asks = (...paths: string[]) =>
    paths.flatMap((path) => [...opened('application/json', { id: path }), end(path)]);
  const logs = [
    [ARMED, ...asks('a', 'a', 'a')],
    [ARMED, ...asks('a', 'b', 'c')],
    [...asks('a', 'a', 'a'), ARMED],
  ];

  expect(logs.map((events) => witnessOf(events).isPolling)).toEqual([true, false, false]);
});

test('a turn has fallen silent once its stream has ended, unless the page listens or polls', () => {
  const cut = [ARMED, ...send, data(sse({ text: 'Half' })), end()];
  const polls = '1 2 3 4 5 6'
    .split(' ')
    .flatMap((id) => [...opened('application/json', { id, path: 'poll' }), end(id)]);

  const outcomes = [cut.slice(0, -1), cut, [...cut, json({})], [...cut, ...polls]].map(
    (events) => witnessOf(events).hasNothingOpen,
  );

  expect(outcomes).toEqual([false, true, false, false]);
});
