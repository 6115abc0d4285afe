import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { mintSentinel, nonceOf, withSentinel } from '../../machines/round/sentinel.ts';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { replayChecks } from '../../src/providers/report/checks.ts';
import { readReport, reportText, type SiteReport } from '../../src/providers/report/file.ts';
import { Masker } from '../../src/providers/report/masker.ts';
import { PayloadScrubber } from '../../src/providers/report/payloads.ts';
import { replayTraffic } from '../../src/providers/report/replay.ts';
import { scrubTraffic } from '../../src/providers/report/scrub.ts';
import { everythingIn } from './decoded.ts';
import { RECORDINGS } from './reader-laws.ts';
import {
  eventsOf,
  GEMINI_ID,
  GROK_ID,
  kimi,
  KIMI_ID,
  perplexity,
  protobuf,
  TOWN,
  wholeTurns,
  WRITE_TOKEN,
} from './site-streams.ts';

const sentinel = mintSentinel(0, '8f41c2ab');
const PROMPT = withSentinel('Repeat this.', sentinel);
const ANSWER = '{"file": "src/__init__.py"}\n\n|a|b|\n|-|-|\n|1|2|';
const ourTexts = [PROMPT, ANSWER + sentinel];
const pieces = `${ANSWER}\n\n${sentinel}`.match(/[^]{1,9}/g)!;

const folder = mkdtempSync(join(tmpdir(), 'surf-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(text: string): string {
  const file = join(folder, `${crypto.randomUUID()}.json`);
  writeFileSync(file, text);
  return file;
}

async function reportOf(site: string, events: TrafficEvent[]): Promise<SiteReport> {
  const traffic = await scrubTraffic({ provider: providerNamed(site), sentinel, ourTexts }, events);
  const round = { answer: ANSWER, capture: 'stream', error: null };
  return { surf: '0.0.0', provider: site, sentinel, round, page: null, traffic };
}

const failedIn = (report: SiteReport) =>
  replayChecks(providerNamed(report.provider), report).flatMap(({ name, ok }) => (ok ? [] : name));

const conversationList: TrafficEvent[] = [
  { kind: 'request', id: 'list', method: 'GET', url: 'https://site.example/users/marmalade/chats' },
  { kind: 'response', id: 'list', status: 200, isSized: true, mimeType: 'application/json' },
  { kind: 'data', id: 'list', bytes: btoa('{"marmalade":"recipes"}') },
];

test.each(Object.entries(wholeTurns))('%s: a report has nothing private, and still replays', async (_, turnOf) => {
  const turn = turnOf(PROMPT, pieces);
  const text = reportText(await reportOf(turn.site, [...conversationList, ...eventsOf(turn, 50)]));
  const report = readReport(saved(text));

  expect(everythingIn(text)).not.toMatch(
    new RegExp([TOWN, WRITE_TOKEN, GEMINI_ID, GROK_ID, KIMI_ID, 'marmalade', 'Earlier', 'Let me think'].join('|')),
  );
  expect(failedIn(report)).toEqual([]);
  expect(replayChecks(providerNamed(turn.site), report)).toContainEqual({
    name: 'stream',
    ok: true,
    detail: expect.stringContaining(JSON.stringify(ANSWER)),
  });
});

test.skipIf(!existsSync(RECORDINGS))("a real recording, where ../shared has it, loses its user's details", async () => {
  const lines = readFileSync(join(RECORDINGS, 'perplexity-blocks.jsonl'), 'utf8').trim().split('\n');
  const events = eventsOf(perplexity.turn(PROMPT, [JSON.parse(lines.at(-2)!)]));
  const provider = providerNamed('perplexity');
  const { text } = replayTraffic(provider, sentinel, events).reading;
  const traffic = await scrubTraffic({ provider, sentinel, ourTexts: [PROMPT, text] }, events);
  const details = /test_user|TEST_RW_TOKEN|"US"|"paid"|wikipedia/g;

  expect(new Set(everythingIn(JSON.stringify(events)).match(details)).size).toBe(5);
  expect(everythingIn(JSON.stringify(traffic)).match(details)).toBeNull();
  expect(replayTraffic(provider, sentinel, traffic).reading).toMatchObject({ status: 'finished', text });
});

const SECRETS = [
  'ada.lovelace@mail.example',
  'Zx81kQ0pLmNv7TtR',
  'Marmalade recipes for Ada',
  'marmalade',
  '4815162342',
];
const json = JSON.stringify;
const base64 = (bytes: Uint8Array | string) => Buffer.from(bytes).toString('base64');
const wrappers: ((inner: string) => string)[] = [
  (inner) => json({ value: inner }),
  (inner) => json([null, [inner]]),
  (inner) => json({ type: 'token', data: base64(json({ inner })) }),
  (inner) => json([base64(protobuf([7, [inner]]))]),
  (inner) => json([base64(gzipSync(json({ inner })))]),
  (inner) => json({ item: `data: ${json({ inner })}\n\n` }),
];
const framings: ((inner: string) => Uint8Array | string)[] = [
  (inner) => inner,
  (inner) => `event: message\ndata: ${inner}\n\n`,
  (inner) => `)]}'\n\n${json([inner]).length}\n${json([inner])}\n`,
  (inner) => new URLSearchParams({ count: '1', value: inner }).toString(),
  (inner) => protobuf([[[inner]], 1]),
  (inner) => kimi.frame({ inner }),
  (inner) => gzipSync(inner),
  (inner) => Buffer.concat([Buffer.of(0xff, 0xfe), Buffer.from(inner)]),
];
const scrubbed = (bytes: Uint8Array | string) =>
  new PayloadScrubber(new Masker(ourTexts, nonceOf(sentinel), () => false)).body(Buffer.from(bytes));

test('no secret is left under any layers of encoding', () => {
  const layers = fc.array(fc.constantFrom(...wrappers), { maxLength: 3 });
  fc.assert(
    fc.property(fc.constantFrom(...SECRETS), layers, fc.constantFrom(...framings), (secret, inner, frame) => {
      const payload = Buffer.from(frame(inner.reduce((text, wrap) => wrap(text), secret)));

      expect(everythingIn(payload)).toContain(secret);
      expect(everythingIn(scrubbed(payload))).not.toMatch(/lovelace|mail\.|Zx81|marmalade|recipes|48151/i);
    }),
    { seed: 20_270_102, numRuns: 300 },
  );
});

test('a format keeps its shape, and equal ids stay equal', () => {
  const event = {
    type: 'text.delta',
    id: 'f00d-77',
    parent: 'f00d-77',
    'ada@mail.example': 1,
    user: 4_815_162_342,
    lat: 51.5,
  };

  expect(JSON.parse(scrubbed(json(event)).toString())).toEqual({
    type: 'text.delta',
    id: 'a001-11',
    parent: 'a001-11',
    'a01_a002.a000001': 1,
    user: 1_000_000_001,
    lat: 0,
  });
});

test('an IP address or a telephone number is no name', () => {
  expect(scrubbed(json({ '203.0.113.77': { channel: '555-867-530' } })).toString()).not.toMatch(/203|113|555|867/);
});

test('any bytes can be scrubbed', () => {
  const bytes = fc.oneof(fc.uint8Array(), fc.string(), fc.json());
  fc.assert(
    fc.property(bytes, (given) => {
      expect(() => scrubbed(given)).not.toThrow();
    }),
    { seed: 20_270_102, numRuns: 300 },
  );
});

test('a replay names a stream that has drifted, and an answer that differs', async () => {
  const report = await reportOf('kimi', eventsOf(wholeTurns.Kimi!(PROMPT, pieces)));
  const drifted = kimi.turn(PROMPT, [...kimi.texts(pieces), kimi.status('OVER')]);

  expect(failedIn({ ...report, round: { ...report.round, answer: 'Something else' } })).toEqual(['agreement']);
  expect(failedIn(await reportOf('kimi', eventsOf(drifted)))).toEqual(['stream']);
});

test.each([
  ['<html>', /not plain JSON/],
  ['{"log":{"entries":[]}}', /it is not a report/],
  ['{"format":"surf-site-report","version":2}', /reads only version 1/],
  ['{"format":"surf-site-report","version":1,"surf":"1","provider":"kimi"}', /sentinel/],
])('%s is refused as a report', (text, message) => {
  expect(() => readReport(saved(text))).toThrow(
    expect.objectContaining({ code: 'file_damaged', message: expect.stringMatching(message) }),
  );
});
