import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { afterAll, expect, test } from 'vitest';
import { parseDuration } from '../../machines/duration.ts';
import { readLines } from '../../src/base/json-lines.ts';
import { inspectDownload } from '../../src/base/file-type.ts';
import { readBinding } from '../../src/home/projects.ts';
import { Client } from '../../src/client/index.ts';
import { homeOnlyConfiguration, loadConfiguration, parseSettings, settingTable } from '../../src/home/settings.ts';
import { decodeText } from '../../src/base/text.ts';
import { verify } from '../../src/local/rounds/verify.ts';
import { planned } from '../batches/support.ts';
import { jsonOf, runs, textOf, unlessRefused } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'surf-fuzz-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name: string, content: string): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test('any text is read back as it was written, in each encoding and with each line ending', () => {
  const line = fc.string({ unit: 'binary' }).map((text) => text.replaceAll(/[\0\r\n\uFEFF\uFFFD]/g, ''));
  const property = fc.property(fc.array(line), fc.constantFrom('\n', '\r\n', '\r'), (lines, ending) => {
    const text = lines.join(ending);
    const wide = (): Buffer => Buffer.from(`\uFEFF${text}`, 'utf16le');
    for (const bytes of [Buffer.from(text), Buffer.from(`\uFEFF${text}`), wide(), wide().swap16()])
      expect(decodeText(bytes, 'a')).toBe(lines.join('\n'));
    expect(decodeText(Buffer.from(`${text}\uFFFD`), 'a')).toBe(`${lines.join('\n')}\uFFFD`);
  });
  fc.assert(property, runs);
});

test.for<[Buffer, RegExp]>([
  [Buffer.from('A\ncafé', 'latin1'), /line 2 .*Windows-1252/],
  [Buffer.from('café', 'utf16le'), /line 1 .*UTF-16 with no BOM/],
  [Buffer.from('\uFEFFcut', 'utf16le').subarray(0, -1), /line 1 .*cannot be decoded/],
])('bytes that could mean several things are refused with their likely cause: %#', ([bytes, cause]) => {
  expect(() => decodeText(bytes, 'a')).toThrow(cause);
});

test('a file that is not JSON is not quoted, since it may hold a password', () => {
  expect(() => readBinding(saved('p.json', '{"a": hunter2}'))).toThrow(/^(?!.*hunter2).*not plain JSON/);
});

test.for([
  ['{"round": ', /not a whole receipt \(it is not one JSON object/],
  ['{}', /not a whole receipt \(\w+: /],
] as const)('a receipt of %s is refused with its flaw', async ([content, flaw]) => {
  saved('receipt.json', content);
  const client = new Client(homeOnlyConfiguration());
  await expect(verify({ target: folder }, { client } as never)).rejects.toThrow(flaw);
});

test("whatever config.json holds, it gives settings of the defaults' kinds or is refused", async () => {
  const variables = Object.values(settingTable).map(({ variable }) => variable);
  const value = fc.oneof(textOf('1', '.', '-', 'e', 'true', 'redis://', 'http://', '~', '/', '@'), fc.jsonValue());
  const config = fc.dictionary(fc.constantFrom('__proto__', ...variables), value, { maxKeys: 2 });
  const property = fc.asyncProperty(config, async (content) => {
    saved('config.json', JSON.stringify(content));
    const found = await unlessRefused(() => loadConfiguration({ SURF_HOME: folder }));
    const numbers = Object.values(found?.settings ?? {}).filter((one) => typeof one === 'number');
    expect(numbers.filter((one) => !(one >= 0 && one < 1e6))).toEqual([]);
    if (found) expect(parseSettings(found.given)).toEqual(found.settings);
  });
  await fc.assert(property, runs);
});

test('a line of a batch is a round with a key, or is refused by its number', async () => {
  const fields = ['prompt', 'key', 'label', 'provider', 'model', 'effort', 'url', 'output', 'deadline'];
  const line = jsonOf(fields, ['Hi', 'claude', 'pro', '5m', 'https://chatgpt.com/', '\0', '\uD800', 'constructor']);
  const property = fc.asyncProperty(line, async (given) => {
    let outcome: string;
    try {
      outcome = (await planned('b', `\n{"prompt": "Hi", ${JSON.stringify(given).slice(1)}`)).rows[0]!.key && 'keyed';
    } catch (error) {
      outcome = String(error);
    }
    expect(outcome).toMatch(/^keyed$|b, line 2: (?!Cannot read|.* is not a function)/);
  });
  await fc.assert(property, runs);
});

test('a duration is a whole number of milliseconds, which reads back as itself, or is none', () => {
  const property = fc.property(textOf('1', '30', '.', ' ', 'ms', 's', 'm', 'h', 'd', '-', 'e', ','), (text) => {
    const ms = parseDuration(text);
    expect(Number.isNaN(ms) || (Number.isInteger(ms) && ms >= 0)).toBe(true);
    if (ms < 2 ** 40) expect(parseDuration(`${ms}ms`)).toBe(ms);
  });
  fc.assert(property, runs);
});

test('a zip with any byte changed is inspected to the end, and has a flaw if that was in a file', async () => {
  const zip = zipSync(
    { 'a/b.txt': Buffer.from('text '.repeat(20)), c: [Buffer.from('kept'), { level: 0 }] },
    { mtime: 1e12 },
  );
  const content = Buffer.from(zip).indexOf('kept');
  const property = fc.asyncProperty(fc.nat(zip.length - 1), fc.nat(255), async (index, byte) => {
    const found = await inspectDownload(Buffer.from(zip).fill(byte, index, index + 1), 'a.zip');
    const isInFile = index >= content && index < content + 4;
    const possible = byte === zip[index] ? ['whole'] : isInFile ? ['flawed'] : ['whole', 'flawed'];
    expect(possible).toContain('flaw' in found ? 'flawed' : 'whole');
  });
  await fc.assert(property, runs);
});

test("a socket's messages arrive up to the first line that is none, however the bytes are cut", async () => {
  const message = fc.record({ text: textOf('\n', '\u2028', 'é', '😀') });
  const property = fc.asyncProperty(fc.array(message), fc.integer({ min: 1, max: 999 }), async (messages, size) => {
    const bytes = Buffer.from([...messages, 5, {}].map((one) => `${JSON.stringify(one)}\n`).join(''));
    const [socket, received] = [new PassThrough(), [] as unknown[]];
    readLines(socket as unknown as Socket, (one) => received.push(one));
    for (let at = 0; at < bytes.length; at += size) socket.write(bytes.subarray(at, at + size));
    await new Promise((resolve) => socket.on('close', resolve));
    expect(received).toEqual(messages);
  });
  await fc.assert(property, runs);
});
