import type { Readable } from 'node:stream';

const HEAD_BYTES = 4;
/** The limit on a frame. Each holds one piece of a message, which is smaller. */
const MAX_FRAME_BYTES = 1024 * 1024;

/** Encodes a frame of Chrome's native messaging: a length, then that many bytes of JSON. */
export function frame(message: object): Buffer {
  const body = Buffer.from(JSON.stringify(message));
  const head = Buffer.alloc(HEAD_BYTES);
  head.writeUInt32LE(body.length);
  return Buffer.concat([head, body]);
}

/** Reads frames from a stream. A peer that sends anything else is disconnected. */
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
