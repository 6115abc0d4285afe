import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { matches } from '../../machines/round/modes.ts';
import { modesOf } from '../../src/engine/rounds/modes.ts';
import { MAX_UNPACKED_BYTES } from '../../src/base/limits.ts';
import { auditSources } from '../../src/contract/rounds/source-audit.ts';
import { safeFileName } from '../../src/base/files.ts';
import { inspectDownload } from '../../src/base/file-type.ts';
import { unpackZip } from '../../src/base/zip.ts';
import { products } from '../../src/providers/chatgpt/products.ts';
import { PIXEL } from '../../src/simulator/products.ts';
import { zipOf } from './support.ts';

const seeded = { seed: 6, numRuns: 300 };

/** Changes a field of the first entry in the zip's directory. */
function misstating(zip: Buffer, offset: number, value: number): Buffer {
  zip.writeUInt32LE(value, zip.indexOf('PK\x01\x02') + offset);
  return zip;
}
const long = (): Buffer => zipOf({ 'a.txt': 'a'.repeat(5000) });

test.for<[string, Buffer, string | null, RegExp]>([
  ['a zip that climbs out', zipOf({ '../evil': 'x' }), 'a.zip', /invalid relative path/],
  ['a zip that climbs out by backslashes', zipOf({ 'a\\..\\..\\evil': 'x' }), 'a.zip', /invalid relative path/],
  ['a zip with an absolute path', zipOf({ '/etc/evil': 'x' }), 'a.zip', /absolute path/],
  ['a zip under another name', zipOf({ '../evil': 'x' }), 'a.dat', /invalid relative path/],
  [
    'a zip with a link',
    Buffer.from(zipSync({ out: [Buffer.from('/'), { os: 3, attrs: 0o120777 << 16 }] })),
    'a.zip',
    /symbolic link/,
  ],
  ['a zip that unpacks too large', misstating(long(), 24, MAX_UNPACKED_BYTES + 1), 'a.zip', /more than 500 MB/],
  ['a zip that understates its size', misstating(long(), 24, 10), 'a.zip', /too many bytes/],
  ['a damaged zip', misstating(long(), 16, 1), 'a.zip', /a.txt is damaged/],
  ['half a zip', long().subarray(0, 60), 'a.zip', /not a whole zip/],
  ['half an image', PIXEL.subarray(0, 56), null, /incomplete/],
  ['a page in place of an image', Buffer.from('<html>Forbidden</html>'), null, /not a PNG/],
  ['a page in place of a PDF', Buffer.from('<html>Forbidden</html>'), 'a.pdf', /not what its name says/],
])('%s is refused', async ([, bytes, name, why]) => {
  expect(await inspectDownload(bytes, name)).toEqual({ flaw: expect.stringMatching(why) });
});

test('a sound zip unpacks as it is, and one that escapes writes nothing', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'surf-zip-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await expect(unpackZip(zipOf({ first: 'x', '../evil': 'x' }), join(folder, 'inner'))).rejects.toThrow(
    'relative path',
  );
  expect(readdirSync(folder)).toEqual([]);
  await unpackZip(zipOf({ 'src/é.bin': PIXEL, empty: '' }), folder);
  expect(readFileSync(join(folder, 'src/é.bin'))).toEqual(PIXEL);
});

test('any name becomes one visible file name, and stays so', () => {
  const names = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 300, size: 'max' }),
    fc.string({ unit: fc.constantFrom('.', '/', '\\', ' ', '-', 'a') }),
  );
  fc.assert(
    fc.property(names, (name) => {
      const safe = safeFileName(name);
      expect([basename(safe), safeFileName(safe)]).toEqual([safe, safe]);
      expect(safe).toMatch(/^[^.-]/);
      expect(Buffer.byteLength(safe)).toBeLessThanOrEqual(200);
    }),
    seeded,
  );
});

test('a link to a file is read however it is written', () => {
  const answer =
    '[a](sandbox:/mnt/data/a%20b.zip), ([c](sandbox:/mnt/data/c(1).txt)) ![d](<sandbox:/mnt/data/x/d e.png>) [again](sandbox:/mnt/data/a%20b.zip) [f](sandbox:/mnt/data/100%\\_f.md) [web](https://example.org/g.zip)';
  expect(products.filesIn(answer, 'm').map(({ name }) => name)).toEqual([
    'a b.zip',
    'c(1).txt',
    'd e.png',
    '100%_f.md',
  ]);
  fc.assert(
    fc.property(fc.stringMatching(/^[\w .é()%-]{1,20}$/), (name) => {
      const link = `See [it](<sandbox:/mnt/data/${encodeURIComponent(name)}>).`;
      expect(products.filesIn(link, 'm')).toMatchObject([{ path: `/mnt/data/${name}` }]);
    }),
    seeded,
  );
});

test('a pattern is part of a name or label, or with a star the whole name', () => {
  const file = { name: 'Solution-2.zip', label: 'Get the bundle' };
  const patterns = [
    'solution',
    'BUNDLE',
    '*.zip',
    's*-*.zip',
    '*',
    'solution.zip',
    '*.zi',
    '*bundle',
    'solution-2.zip*p',
  ];
  expect(patterns.filter((pattern) => matches(pattern, file))).toEqual(patterns.slice(0, 5));
});

test('an audit counts sentences of prose, and keeps a citation with the sentence before it', () => {
  const text = [
    '# A heading that states a fact',
    'The first mill opened in 1170. ([Trust](https://example.org/a)) It closed after the war. Did it ever open again?',
    '```\nthis code states a great many things\n```',
    '- The pond holds two tides, per https://example.org/b.',
  ].join('\n');
  expect(auditSources(text, { ratio: 1 })).toMatchObject({
    claims: 3,
    unsourced: ['It closed after the war.'],
    flaw: expect.stringContaining('1 of 3'),
  });
  expect(auditSources(text, { ratio: 0.6 }).flaw).toBeNull();
  const absence = 'No official response was found.';
  expect(auditSources(absence, { ratio: 0 }).flaw).toContain('--source-audit-scope');
  expect(auditSources(absence, { ratio: 1, scope: 'the docs', date: '2026-05-05' }).flaw).toBeNull();
});

test.for<[Parameters<typeof modesOf>[0], string]>([
  [{ research: 'deep', follow_up: ['More'] }, '--research cannot go with --follow-up'],
  [{ temporary: true, archive: true }, '--temporary cannot go with --archive'],
  [{ work: true, id: 'r1' }, '--work cannot go with surf follow'],
  [{ code: true, multi_zip: true, output_zip: '/a.zip' }, '--multi-zip cannot go with --output-zip'],
  [{ source_audit_ratio: 0 }, '--source-audit-ratio goes with --require-source-audit'],
  [{ follow_up: ['One', ' '] }, 'The prompt is empty'],
])('%j is refused', ([asked, message]) => {
  expect(() => modesOf(asked)).toThrow(message);
});
