import type { Readable } from 'node:stream';

const HEAD_BYTES = 4;
/** Each frame holds one piece, which is smaller. */
const MAX_FRAME_BYTES = 1024 * 1024;

/** Chrome's native messaging: a length, then that many bytes of JSON. */
export function frame(message: object): Buffer {
  const body = Buffer.from(JSON.stringify(message));
  const head = Buffer.alloc(HEAD_BYTES);
  head.writeUInt32LE(body.length);
  return Buffer.concat([head, body]);
}

/** A peer that sends anything else is cut off. */
export function readFrames(stream: Readable, receive: (message: never) => void): void {
  let length: number | undefined;
  stream.on('readable', () => {
    try {
      for (let bytes: Buffer | null; (bytes = stream.read(length ?? HEAD_BYTES) as Buffer | null);) {
        if (length !== undefined) receive(JSON.parse(bytes.toString()) as never);
        length = length === undefined ? bytes.readUInt32LE() : undefined;
        if (length === 0 || (length ?? 0) > MAX_FRAME_BYTES) throw new Error(`No frame has ${length} bytes.`);
      }
    } catch (error) {
      stream.destroy(error as Error);
    }
  });
}
