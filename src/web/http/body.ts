import { constants } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { errnoOf, SurfError } from '../../base/errors.ts';

const tooLarge = (maxBytes: number, when = ''): SurfError =>
  new SurfError('response_too_large', `The reply is larger than the limit of ${maxBytes} bytes${when}.`);

async function decompress(body: Buffer, encoding: string, maxBytes: number): Promise<Buffer> {
  const zlib = await import('node:zlib');
  const decode = encoding === 'br' ? promisify(zlib.brotliDecompress) : promisify(zlib.unzip);
  return decode(body, { maxOutputLength: Math.min(maxBytes, constants.MAX_LENGTH) }).catch((error: unknown) => {
    if (errnoOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(maxBytes, ' once it is decompressed');
    throw new SurfError('request_broken', `The reply could not be decompressed as ${encoding}.`, { cause: error });
  });
}

/** A reply's whole body, decompressed. The limit applies both before and after that. */
export async function readBody(response: IncomingMessage, maxBytes: number): Promise<Buffer> {
  if (Number(response.headers['content-length']) > maxBytes) throw tooLarge(maxBytes);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  let body: Buffer = Buffer.concat(chunks);
  // Browsers ignore words that name no compression, such as `none` or `utf-8`.
  const encodings = response.headers['content-encoding']?.toLowerCase().match(/\b(gzip|deflate|br|zstd)\b/g) ?? [];
  if (encodings.length > 2) throw new SurfError('request_broken', 'The reply is compressed more than twice.');
  for (const encoding of bytes > 0 ? encodings.toReversed() : []) body = await decompress(body, encoding, maxBytes);
  return body;
}
