import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Writable, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type Options, type ZipFile } from 'yauzl';
import { inMegabytes, MAX_UNPACKED_BYTES, MAX_ZIP_ENTRIES } from './limits.ts';

const fileType = ({ externalFileAttributes }: Entry): number => (externalFileAttributes >>> 16) & 0o170000;
const SYMBOLIC_LINK = 0o120000;

/**
 * Lists a zip's entries. yauzl refuses a name that is absolute or has `..`, and an entry whose stated size is wrong.
 */
function entriesOf(zip: ZipFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  return new Promise((resolve, reject) => {
    if (zip.entryCount > MAX_ZIP_ENTRIES) throw new Error(`it has more than ${MAX_ZIP_ENTRIES} entries`);
    zip.on('entry', (entry: Entry) => (entries.push(entry), zip.readEntry()));
    zip.on('end', () => resolve(entries)).on('error', reject);
    zip.readEntry();
  });
}

async function readZip(bytes: Buffer, sinkFor: (entry: Entry) => Promise<Writable>): Promise<string[]> {
  const zip = await promisify<Buffer, Options, ZipFile>(yauzl.fromBuffer)(bytes, { lazyEntries: true });
  const files = (await entriesOf(zip)).filter(({ fileName }) => !fileName.endsWith('/'));
  const link = files.find((entry) => fileType(entry) === SYMBOLIC_LINK);
  if (link) throw new Error(`${link.fileName} is a symbolic link, which could lead out of its folder`);
  if (files.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) > MAX_UNPACKED_BYTES)
    throw new Error(`it unpacks to more than ${inMegabytes(MAX_UNPACKED_BYTES)}`);
  for (const entry of files) {
    let checksum = 0;
    const sink = await sinkFor(entry);
    const content = await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
    await pipeline(
      content.on('data', (chunk: Buffer) => (checksum = crc32(chunk, checksum))),
      sink,
    );
    if (checksum !== entry.crc32) throw new Error(`${entry.fileName} is damaged`);
  }
  return files.map(({ fileName }) => fileName);
}

/**
 * Reads all of a zip and returns its files' names. It throws the reason unless the zip is intact and safe to unpack.
 */
export function checkZip(bytes: Buffer): Promise<string[]> {
  return readZip(bytes, async () => new Writable({ write: (_chunk, _encoding, done) => done() }));
}

/** Unpacks a zip into `folder`, which must hold no symbolic link. */
export function unpackZip(bytes: Buffer, folder: string): Promise<string[]> {
  return readZip(bytes, async ({ fileName, externalFileAttributes }) => {
    const path = join(folder, fileName);
    await mkdir(dirname(path), { recursive: true });
    return createWriteStream(path, { mode: (externalFileAttributes >>> 16) & 0o100 ? 0o755 : 0o644 });
  });
}
