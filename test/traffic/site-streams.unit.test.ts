import { expect, test } from 'vitest';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { sentMessage } from '../../src/providers/wire/reader.ts';
import type { Parser, Wire } from '../../src/providers/wire/types.ts';
import { NetworkWitness } from '../../workers/round/network-witness.ts';
import { ARMED, closed, data, end, opened, SENTINEL } from './support.ts';

/** A made-up format: the text comes on any reply at this path, and a `|` ends it. */
const parserAt = (path: string) => (): Parser => {
  let text = '';
  return {
    open: (source) =>
      source.via === 'http' && source.url.endsWith(path) ? { write: (bytes) => void (text += bytes.toString()) } : null,
    read: () => ({
      status: text.endsWith('|') ? 'finished' : text ? 'streaming' : 'waiting',
      text: text.replace('|', ''),
    }),
  };
};

const gemini = providerNamed('gemini');
const wire: Wire = {
  ...gemini.wire,
  readSend: () => sentMessage({ text: 'Ours' }),
  parseReply: parserAt('/live'),
  parseStored: parserAt('/stored'),
};

function witnessOf(events: TrafficEvent[]) {
  const hub: any = { ask: async (_: string, { from }: any) => ({ events: events.slice(from), recording: true }) };
  const round: any = { latchId: 'latch', request: { sentinel: SENTINEL } };
  return new NetworkWitness(hub, { ...gemini, wire }, round).update();
}

const reply = (id: string, path: string, text: string) => [...opened('text/plain', { id, path }), data(text, id)];
/** The stream is older than the send, whose own reply is never reported as ended. */
const sent = [...opened('text/plain', { id: 'live' }), ARMED, ...opened('text/plain', { id: 'send', body: 'AA==' })];
const half = [...sent, data('Half', 'live')];
const RESET: TrafficEvent = { kind: 'reset' };

test.for<[string, TrafficEvent[], string, string]>([
  ['is under way', half, 'streaming', 'Half'],
  ['broke off', [...half, end('live')], 'waiting', 'Half'],
  ['was reopened', [...half, end('live'), ...reply('again', 'live', ' and half|')], 'finished', 'Half and half'],
  ['has a hole', [...half, { kind: 'torn', id: 'live' }, data('|', 'live')], 'unrecognised', ''],
  ['was lost with its page', [...half, RESET, ...reply('again', 'live', 'Other|')], 'waiting', 'Half'],
  ['is in the stored conversation', [...half, RESET, ...reply('load', 'stored', 'Whole|')], 'finished', 'Whole'],
  ['was stored unfinished', [...half, RESET, ...reply('load', 'stored', 'Stale')], 'waiting', 'Half'],
  ['only says to come back', [...sent, data("I'm on it|", 'live')], 'waiting', "I'm on it"],
  [
    'is an error in words',
    [...sent, data('I encountered an error doing what you asked|', 'live')],
    'waiting',
    'I encountered an error doing what you asked',
  ],
  [
    'has such words and the sentinel',
    [...sent, data(`${closed("I'm on it")}|`, 'live')],
    'finished',
    closed("I'm on it"),
  ],
])('a reply that %s', async ([, events, status, text]) => {
  expect((await witnessOf(events)).reading).toMatchObject({ status, text });
});

test("a send's own reply is not waited for if the answer comes elsewhere", async () => {
  expect((await witnessOf([...half, end('live')])).isOpen).toBe(false);
});

test('a stream that was given up on still counts once it ends', async () => {
  const events = [...half];
  const witness = await witnessOf(events);

  witness.distrustReading();
  expect([witness.reading.status, witness.hasFailedToRead]).toEqual(['unrecognised', true]);
  events.push(data('|', 'live'));

  expect((await witness.update()).reading).toMatchObject({ status: 'finished', text: 'Half' });
});
