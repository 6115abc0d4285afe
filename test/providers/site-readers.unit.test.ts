import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mintSentinel, withSentinel } from '../../machines/round/sentinel.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { replayTraffic } from '../../src/providers/report/replay.ts';
import { withoutMarkers } from '../../src/providers/wire/markers.ts';
import { Reader } from '../../src/providers/wire/reader.ts';
import { otherReply, readStreams, RECORDINGS, testReaderLaws } from './reader-laws.ts';
import {
  eventsOf,
  gemini,
  grok,
  parserOf,
  perplexity,
  sendOf,
  storedParser,
  TOWN,
  wholeTurns,
  WRITE_TOKEN,
  type Turn,
} from './site-streams.ts';

const PROMPT = 'Say "hi" + 1 & 🙂?>>>';
const PIECES = ['{"path": "src/__init__.py", ', '"n": [1]}\n\n', '$\\frac{a}{b}$ 🙂 é\n\n', '|a|b|\n|-|-|\n|1|2|'];

describe.each(Object.entries(wholeTurns))('%s', (name, turnOf) => {
  const turn = turnOf(PROMPT, PIECES);

  test('gives the prompt and the exact answer, and nothing private', () => {
    const reading = readStreams(parserOf(turn), ...turn.streams);

    expect(sendOf(turn)?.text).toBe(PROMPT);
    expect(reading).toMatchObject({ status: turn.site === 'grok-x' ? 'closed' : 'finished', text: PIECES.join('') });
    expect(JSON.stringify(reading)).not.toMatch(new RegExp(`${TOWN}|${WRITE_TOKEN}`));
  });

  test('gives back any text', () => {
    const pieces = fc.array(fc.string({ unit: 'binary' }), { maxLength: 5 });
    fc.assert(
      fc.property(pieces, (rest) => {
        const other = turnOf(PROMPT, ['A', ...rest]);
        expect(readStreams(parserOf(other), ...other.streams).text).toBe(`A${rest.join('')}`);
      }),
      { seed: 20_270_102, numRuns: 30 },
    );
  });

  test('takes no other bytes for a send', () => {
    fc.assert(
      fc.property(fc.uint8Array(), (bytes) => {
        expect(sendOf({ ...turn, outgoing: { ...turn.outgoing, body: Buffer.from(bytes) } })).toBeNull();
      }),
      { seed: 20_270_102, numRuns: 30 },
    );
  });

  testReaderLaws(name, parserOf(turn), ...turn.streams);
});

test("a person's next message is not the send, although its history has our prompt", () => {
  const sentinel = mintSentinel(0, '8f41c2ab');
  const ours = wholeTurns['AI Studio']!(withSentinel('Hi', sentinel), ['Ours']);
  const theirs = eventsOf(wholeTurns['AI Studio']!('And then?', ['Theirs']))
    .slice(1)
    .map((event) => ({ ...event, id: 'later' }));

  expect(replayTraffic(providerNamed('aistudio'), sentinel, [...eventsOf(ours), ...theirs]).reading.text).toBe('Ours');
});

test.each([
  [429, true],
  [408, false],
  [499, false],
  [503, false],
])('whether HTTP %d proves that a send was refused', (status, isProof) => {
  const events = eventsOf(wholeTurns.Kimi!(PROMPT, PIECES)).map((event) =>
    event.kind === 'response' ? { ...event, status } : event,
  );

  expect(replayTraffic(providerNamed('kimi'), mintSentinel(0, '8f41c2ab'), events).sends.wereAllRejected).toBe(isProof);
});

test('a long answer is not read again for each batch, and its end is seen at the next pause', () => {
  const turn = grok.socketTurn(PROMPT, [grok.chunk(grok.text('a'.repeat(200_000)))]);
  const reader = new Reader(parserOf(turn));
  const sink = reader.open(turn.streams[0]!.source)!;
  const after = (...frames: (string | Buffer)[]) => {
    for (const frame of frames) sink.write(Buffer.from(frame));
    reader.endBatch();
    return [reader.reading.status, reader.reading.text.length];
  };

  expect(after(...turn.streams[0]!.chunks)).toEqual(['streaming', 200_000]);
  expect(after(grok.chunk(grok.text('b')), grok.done())).toEqual(['streaming', 200_000]);
  expect(after()).toEqual(['finished', 200_001]);
});

test.each([
  ['a@1 b', 'a b'],
  ['`a@1` b@2', '`a@1` b'],
  ['```js\na@1\n```\nb@2', '```js\na@1\n```\nb'],
  ['````\n```\na@1\n````\nb@2', '````\n```\na@1\n````\nb'],
  ['~~~\na@1', '~~~\na@1'],
  ['> ```\n> a@1\n> ```\n\nb@2', '> ```\n> a@1\n> ```\n\nb'],
  ['1. ```js\n   a@1\n   ```\n2. b@2', '1. ```js\n   a@1\n   ```\n2. b'],
  ['```\n```js\na@1\n```@2', '```\n```js\na@1\n```'],
  ['``a`b@1`` ```c@1``` d@2', '``a`b@1`` ```c@1``` d'],
  ['one ` tick@1\nand ` another', 'one ` tick\nand ` another'],
])('a marker in code is text: %j', (marked, text) => {
  expect(withoutMarkers(marked, /@\d/, () => null).text).toBe(text);
});

describe.skipIf(!existsSync(RECORDINGS))('real recordings, where ../shared has them', () => {
  const recorded = (file: string) => readFileSync(join(RECORDINGS, file), 'utf8');
  const readAs = (turn: Turn, chunks: string[]) => readStreams(parserOf(turn), { ...turn.streams[0]!, chunks });

  test("Gemini's StreamGenerate", () => {
    expect(readAs(gemini.turn('Hi', []), [recorded('gemini-streamgenerate.txt')])).toMatchObject({
      status: 'finished',
      text: 'Hello there! 👋 \n\nWhat can I help you jump into today?',
      conversationId: '2e94bd88ca0dc9a5',
      model: '3.5 Thinking',
      resetsAt: null,
    });
  });

  test("Gemini's stored conversation", () => {
    const reply = otherReply('POST', gemini.storedUrl, recorded('gemini-stored.txt'));

    expect(readStreams(storedParser('gemini', 'Expert academic translator'), reply)).toMatchObject({
      status: 'finished',
      text: expect.stringMatching(/^P258071 - The Shaykh: Yes\.[^]+and nothing else\.$/),
      conversationId: '9cf87bbddf79d497',
      model: '3 Pro',
    });
  });

  test("Grok's socket", () => {
    expect(readAs(grok.socketTurn('Hi', []), recorded('grok-socket.jsonl').trim().split('\n'))).toMatchObject({
      status: 'finished',
      text: 'A B-tree index organizes sorted keys in a balanced multiway tree that supports efficient equality lookups and range scans.',
    });
  });

  test("Perplexity's blocks, and the chunks before the last event", () => {
    const entries = recorded('perplexity-blocks.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const read = (count: number) => readAs(perplexity.turn('Hi', []), perplexity.events(entries.slice(0, count)));
    const text = expect.stringMatching(/^This domain is for use[^]+permission\.\n\nMore information\.\.\.$/);

    expect(read(entries.length)).toMatchObject({ status: 'finished', text, model: 'turbo' });
    expect(read(entries.length - 2)).toMatchObject({ status: 'streaming', text });
  });
});
