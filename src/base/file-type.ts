import { extname } from 'node:path';
import { fileTypeFromBuffer } from 'file-type';
import { messageOf } from './errors.ts';
import { checkZip } from './zip.ts';

/** For each image type, whether the bytes have its proper ending. The signature at the start misses a cut download. */
const imageEndings: Record<string, (bytes: Buffer) => boolean> = {
  png: (bytes) => bytes.includes('\0\0\0\0IEND'),
  jpg: (bytes) => bytes.subarray(-1024).includes(Buffer.of(0xff, 0xd9)),
  gif: (bytes) => bytes.at(-1) === 0x3b,
  webp: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length,
};
/** Extensions of files that have a signature. Such a file without one is probably an error page. */
const SIGNED = /^\.(png|jpe?g|gif|webp|pdf)$/i;

export type Inspection = { flaw: string } | { type: string | null; extension: string | undefined; entries?: string[] };

/** The file extension that suits these bytes, for content that came with no name. */
export async function extensionOf(bytes: Buffer): Promise<string> {
  const type = await fileTypeFromBuffer(bytes).catch(() => undefined);
  return type?.ext ?? (bytes.includes(0) ? 'bin' : 'txt');
}

/** A download's real type, or what is wrong with it. A download with no name must be an image. */
export async function inspectDownload(bytes: Buffer, name: string | null): Promise<Inspection> {
  const { mime = null, ext } = (await fileTypeFromBuffer(bytes).catch(() => undefined)) ?? {};
  const found = { type: mime, extension: ext };
  if (extname(name ?? '').toLowerCase() === '.zip' || ext === 'zip') {
    if (name === null) return { flaw: 'it is not an image' };
    return checkZip(bytes).then(
      (entries) => ({ ...found, type: 'application/zip', entries }),
      (error: unknown) => ({ flaw: `it is not a whole zip that is safe to unpack (${messageOf(error)})` }),
    );
  }
  const isWhole = imageEndings[ext ?? ''];
  if (isWhole && !isWhole(bytes)) return { flaw: 'the image is incomplete' };
  if (name === null) return isWhole ? found : { flaw: 'it is not a PNG, JPEG, GIF or WebP image' };
  return SIGNED.test(extname(name)) && !mime ? { flaw: 'its bytes are not what its name says' } : found;
}
