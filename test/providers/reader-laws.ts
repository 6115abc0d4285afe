import { resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_STREAM_BYTES } from '../../src/providers/wire/framings.ts';
import { Reader } from '../../src/providers/wire/reader.ts';
import type { Parser, Reading, Source } from '../../src/providers/wire/types.ts';

/** Real recordings of the sites' traffic. They are not a part of the repository. */
export const RECORDINGS = resolve(import.meta.dirname, '../../../shared/captures/wires');

/** One source and all that came on it: an HTTP reply's chunks, or a socket's frames. */
export interface Stream {
  source: Source;
  chunks: (Buffer | string)[];
  /** The source has not ended. */
  isOpen?: boolean;
}

/** The reply to the send itself. */
export const sendReply = (url: string, ...chunks: Stream['chunks']): Stream => ({
  source: { via: 'http', isSend: true, method: 'POST', url },
  chunks,
});

/** The reply to any other request. */
export const otherReply = (method: string, url: string, ...chunks: Stream['chunks']): Stream => ({
  source: { via: 'http', isSend: false, method, url },
  chunks,
});

export const socketFrames = (chunks: Stream['chunks'], { isSend = true } = {}): Stream => ({
  source: { via: 'socket', isSend },
  chunks,
  isOpen: true,
});

/** What a parser, inside the guard, makes of these streams, one after the other. */
export function readStreams(createParser: () => Parser, ...streams: Stream[]): Reading {
  const reader = new Reader(createParser);
  for (const { source, chunks, isOpen } of streams) {
    const sink = reader.open(source);
    for (const chunk of chunks) sink?.write(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
    if (!isOpen) sink?.end();
  }
  return reader.reading;
}

/** A stream's bytes in the pieces that it must come in: a socket's frames, or an HTTP reply as one. */
function piecesOf({ source, chunks }: Stream): Buffer[] {
  const pieces = chunks.map((chunk) => Buffer.from(chunk));
  return source.via === 'socket' ? pieces : [Buffer.concat(pieces)];
}

function splitAt(stream: Stream, placesIn: (length: number) => number[]): Stream {
  if (stream.source.via === 'socket') return stream;
  const bytes = piecesOf(stream)[0]!;
  const cuts = [0, ...placesIn(bytes.length).toSorted((one, other) => one - other)];
  return { ...stream, chunks: cuts.map((cut, index) => bytes.subarray(cut, cuts[index + 1])) };
}

/** The streams with one piece changed at one byte. With `dropsRest`, nothing comes after that piece. */
function changedAt(streams: Stream[], place: number, change: (piece: Buffer, at: number) => Buffer, dropsRest = false) {
  let at = place % streams.flatMap(piecesOf).reduce((sum, { length }) => sum + length, 0);
  return streams.flatMap((stream) => {
    const chunks = piecesOf(stream).flatMap((piece) => {
      const here = at;
      at -= piece.length;
      if (here < 0) return dropsRest ? [] : [piece];
      return [here < piece.length ? change(piece, here) : piece];
    });
    return chunks.length > 0 ? [{ ...stream, chunks }] : [];
  });
}

const overwrite = (bytes: Uint8Array) => (piece: Buffer, at: number) =>
  Buffer.concat([piece.subarray(0, at), bytes, piece.subarray(at + bytes.length)]);

/** Declares the tests that every parser must pass, given streams that hold one whole answer. */
export function testReaderLaws(name: string, createParser: () => Parser, ...streams: Stream[]): void {
  const read = (given: Stream[]): Reading => readStreams(createParser, ...given);
  const options = { seed: Number(process.env.SURF_TEST_SEED ?? 20_270_102), numRuns: 100 };
  const places = fc.noBias(fc.nat());
  const isWrong = ({ status, text }: Reading): boolean => status === 'finished' && text !== read(streams).text;

  test(`${name}: any split of the bytes gives the same reading`, () => {
    const whole = read(streams);
    const everyByte = (length: number): number[] => Array.from({ length }, (_, at) => at);

    expect(whole.status).toMatch(/^(finished|closed)$/);
    expect(read(streams.map((stream) => splitAt(stream, everyByte)))).toEqual(whole);
    fc.assert(
      fc.property(fc.array(places), (cuts) => {
        const split = streams.map((stream) => splitAt(stream, (length) => cuts.map((cut) => cut % (length + 1))));
        expect(read(split)).toEqual(whole);
      }),
      options,
    );
  });

  test(`${name}: a stream that is cut before the answer's end is never finished`, () => {
    const cutAt = (place: number): Stream[] => changedAt(streams, place, (piece, at) => piece.subarray(0, at), true);
    fc.assert(
      fc.property(places, (place) => {
        expect(isWrong(read(cutAt(place)))).toBe(false);
      }),
      options,
    );
  });

  test(`${name}: a damaged stream never gives another answer, and nothing throws`, () => {
    // No text has this byte. A change of one letter to another is damage that no format here could show.
    const notText = overwrite(Uint8Array.of(0xff));
    fc.assert(
      fc.property(places, fc.uint8Array({ minLength: 1 }), (place, junk) => {
        expect(isWrong(read(changedAt(streams, place, notText)))).toBe(false);
        expect(read(changedAt(streams, place, overwrite(junk))).text).toBeTypeOf('string');
      }),
      options,
    );
  });

  test(`${name}: an oversized stream is not recognised`, () => {
    const padding = Buffer.allocUnsafe(MAX_STREAM_BYTES);
    const padded = streams.map((stream) => ({ ...stream, chunks: [...stream.chunks, padding] }));

    expect(read(padded)).toMatchObject({ status: 'unrecognised', text: '' });
  });
}
