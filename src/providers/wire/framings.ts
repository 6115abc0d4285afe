import { gunzipSync } from 'node:zlib';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { Sink } from './types.ts';

// Each framing cuts one source into messages, however its bytes are split, in linear time. It throws at damage, and
// drops a last message that is incomplete, since a reply that broke off may be reopened.

/** The most that one turn's parser is given, and the most that one stream may inflate to. */
export const MAX_STREAM_BYTES = 64 * 1024 * 1024;

/** Connect and gRPC-Web put a byte of flags and four of length before each message. */
const ENVELOPE_BYTES = 5;
const [GZIPPED, LAST] = [0x01, 0x02];

/** UTF-8 text, in pieces. */
export function utf8Text(onText: (text: string) => void): Sink {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  return { write: (bytes) => onText(decoder.decode(bytes, { stream: true })) };
}

/** A whole reply, once it is over. */
export function wholeBody(onBody: (body: Buffer) => void): Required<Sink> {
  const chunks: Buffer[] = [];
  return { write: (bytes) => void chunks.push(bytes), end: () => onBody(Buffer.concat(chunks)) };
}

/** Server-sent events. */
export function serverSentEvents(onEvent: (event: EventSourceMessage) => void): Sink {
  const parser = createParser({
    onEvent,
    onError(error) {
      throw error;
    },
  });
  return utf8Text((text) => parser.feed(text));
}

/**
 * Finds the source of each JSON object, array and string in a text that comes in pieces. `onBetween` gets every other
 * character. With `skipDepth`, the values are those inside that many brackets, for one array that grows.
 */
export function jsonScanner(
  onValue: (source: string) => void,
  onBetween: (char: string) => void,
  skipDepth = 0,
): (text: string) => void {
  let [pending, depth, inString, isEscaped] = ['', 0, false, false];
  return (text) => {
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const char = text[at]!;
      if (depth <= skipDepth && !inString) {
        const opens = char === '{' || char === '[';
        if (!(opens && depth === skipDepth) && char !== '"') {
          if (opens) depth++;
          else if (depth > 0 && (char === '}' || char === ']')) depth--;
          onBetween(char);
          continue;
        }
        start = at;
      }
      if (isEscaped) isEscaped = false;
      else if (char === '"') inString = !inString;
      else if (inString) isEscaped = char === '\\';
      else if (char === '{' || char === '[') depth++;
      else if (char === '}' || char === ']') depth--;
      if (depth > skipDepth || inString) continue;
      const source = pending + text.slice(start, at + 1);
      pending = '';
      onValue(source);
    }
    if (depth > skipDepth || inString) pending += text.slice(start);
  };
}

/** JSON lines, or one JSON document. `between` matches each character that may stand between two values. */
export function jsonValues(onValue: (value: unknown) => void, { between = /\s/, skipDepth = 0 } = {}): Sink {
  const checkBetween = (char: string): void => {
    if (!between.test(char)) throw new Error('Unexpected text between JSON values');
  };
  return utf8Text(jsonScanner((source) => onValue(JSON.parse(source)), checkBetween, skipDepth));
}

/** Length-prefixed envelopes, as they are. */
export function envelopes(onEnvelope: (payload: Buffer, flags: number) => void): Sink {
  let [chunks, size, needed] = [[] as Buffer[], 0, ENVELOPE_BYTES];
  return {
    write(bytes) {
      chunks.push(bytes);
      size += bytes.length;
      if (size < needed) return;
      let rest = Buffer.concat(chunks);
      for (;;) {
        needed = ENVELOPE_BYTES + (rest.length < ENVELOPE_BYTES ? 0 : rest.readUInt32BE(1));
        if (rest.length < needed) break;
        onEnvelope(rest.subarray(ENVELOPE_BYTES, needed), rest[0]!);
        rest = rest.subarray(needed);
      }
      [chunks, size] = [[rest], rest.length];
    },
  };
}

/** The Connect protocol's frames, inflated. The last is JSON, with an `error` if the call failed. */
export function connectFrames(onFrame: (payload: Buffer, isLast: boolean) => void): Sink {
  let bytesLeft = MAX_STREAM_BYTES;
  return envelopes((packed, flags) => {
    if (flags > (GZIPPED | LAST)) throw new Error('Unknown flags on a Connect frame');
    const payload = flags & GZIPPED ? gunzipSync(packed, { maxOutputLength: bytesLeft }) : packed;
    bytesLeft -= payload.length;
    onFrame(payload, (flags & LAST) !== 0);
  });
}
