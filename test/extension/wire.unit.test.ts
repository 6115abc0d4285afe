import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frame, readFrames } from '../../src/browser/links/extension/native-messaging.ts';
import { EXTENSION_ID, joinPieces, piecesOf } from '../../src/contract/extension-protocol.ts';

test("the extension's id follows from its key", () => {
  const { key } = JSON.parse(readFileSync('extension/manifest.json', 'utf8'));
  const hex = createHash('sha256').update(Buffer.from(key, 'base64')).digest('hex').slice(0, 32);

  expect(hex.replaceAll(/./g, (digit) => 'abcdefghijklmnop'[parseInt(digit, 16)]!)).toBe(EXTENSION_ID);
});

test('messages arrive whole and in order, wherever pieces and bytes are cut', async () => {
  const messages = fc.array(fc.record({ text: fc.string({ unit: 'binary' }), extra: fc.constant('\n🙂\uD800') }));
  const size = fc.integer({ min: 1, max: 40 });

  await fc.assert(
    fc.asyncProperty(messages, size, size, async (sent, chars, bytes) => {
      const pieces = sent.flatMap((message) => [...piecesOf(message, chars)]);
      const [stream, received] = [new PassThrough(), [] as unknown[]];
      readFrames(
        stream,
        joinPieces((message) => received.push(message)),
      );
      const wire = Buffer.concat(pieces.map(frame));
      for (let at = 0; at < wire.length; at += bytes) stream.write(wire.subarray(at, at + bytes));
      await once(stream.end(), 'end');

      expect(received).toEqual(sent);
      expect(pieces.filter(({ text }) => !text.isWellFormed())).toEqual([]);
    }),
    { seed: 5, numRuns: 100 },
  );
});

test.for(['\0', '"', '語', '🙂'])("no piece of a message made of %j passes Chrome's 1 MB", (character) => {
  const sizes = [...piecesOf({ text: character.repeat(700_000) })].map((piece) => frame(piece).length);

  expect(Math.max(...sizes)).toBeLessThan(1024 * 1024);
});

test.for([Buffer.from('\x03\0\0\0abc'), Buffer.alloc(4), Buffer.from('Welcome to my shell!\n')])(
  'a peer that sends %s is cut off',
  async (bytes) => {
    const stream = new PassThrough();
    readFrames(stream, () => expect.unreachable());

    stream.write(bytes);

    expect(await once(stream, 'error')).toEqual([expect.any(Error)]);
  },
);
