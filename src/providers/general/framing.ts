import { createParser } from 'eventsource-parser';
import { parseJson } from '../../base/json-lines.ts';

/** One message of a stream: parsed JSON, plain text or bytes. `label` is what its framing calls it, such as an event's name. */
export interface Message {
  label: string;
  value: unknown;
}

/** Cuts a reply into messages as its bytes come, however they are split. */
export interface Framer {
  feed(bytes: Buffer): void;
  end(): void;
}

type Emit = (message: Message) => void;

const BINARY_TYPE = /proto|grpc|connect|msgpack/;
/** Connect and gRPC-Web put a byte of flags and four of length before each message. */
const ENVELOPE_BYTES = 5;
const ENVELOPE_FLAGS = [0x00, 0x01, 0x02, 0x80];
/** A one-letter tag before a line's JSON, as in `0:"text"`. */
const LINE_TAG = /(?:^|\n)(\w):$/;
/** Hides spaces from the event parser, which drops one after `data:`. Unicode sets it aside for a program's own use. */
const MASKED_SPACE = '\uFDD0';

/** Finds the JSON objects, arrays and strings in a text, whatever stands between them: line breaks, lengths or prefixes. */
function jsonScanner(emit: Emit): (text: string) => void {
  let [pending, before, depth, inString, isEscaped] = ['', '', 0, false, false];
  return (text) => {
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const char = text[at];
      if (depth === 0 && !inString) {
        if (char !== '{' && char !== '[' && char !== '"') {
          before = before.slice(-2) + char;
          continue;
        }
        start = at;
      }
      if (isEscaped) isEscaped = false;
      else if (char === '"') inString = !inString;
      else if (inString) isEscaped = char === '\\';
      else if (char === '{' || char === '[') depth++;
      else if (char === '}' || char === ']') depth--;
      if (depth > 0 || inString) continue;
      const value = parseJson(pending + text.slice(start, at + 1));
      if (value !== undefined) emit({ label: LINE_TAG.exec(before)?.[1] ?? '', value });
      [pending, before] = ['', ''];
    }
    if (depth > 0 || inString) pending += text.slice(start);
  };
}

/**
 * An event's data is JSON, or else the text itself. A number is both, so it is always text. Some servers write no space
 * after `data:`, so that a space there is the text's own, and some give this type to a reply that has no events at all.
 */
function eventStream(emit: Emit): (text: string) => void {
  let [hasEvents, keepsSpaces] = [false, false];
  const readUnframed = plainStream(({ label, value }) => emit({ label: `unframed ${label}`, value }));
  const parser = createParser({
    onEvent({ event: maskedName = '', data: masked }) {
      const [event, written] = [maskedName.replaceAll(MASKED_SPACE, ' ').trim(), masked.replaceAll(MASKED_SPACE, ' ')];
      const value = /^\s*["[{]/.test(written) ? parseJson(written) : undefined;
      hasEvents = true;
      if (value !== undefined) emit({ label: event, value });
      if (value !== undefined && /^ ?\{/.test(written)) return;
      keepsSpaces ||= /^\S/.test(written);
      emit({ label: `${event} text`, value: keepsSpaces ? written : written.replaceAll(/(?<=^|\n) /g, '') });
    },
  });
  return (text) => {
    parser.feed(text.replaceAll(' ', MASKED_SPACE));
    hasEvents ||= /^data:/m.test(text);
    if (!hasEvents) readUnframed(text);
  };
}

/** A reply of any other type may hold JSON, or be the answer itself. */
function plainStream(emit: Emit): (text: string) => void {
  const scan = jsonScanner(emit);
  return (text) => {
    scan(text);
    emit({ label: 'text', value: text });
  };
}

function textFramer(mimeType: string, firstByte: number, emit: Emit): Framer {
  const decoder = new TextDecoder();
  const read =
    mimeType === 'text/event-stream'
      ? eventStream(emit)
      : mimeType.includes('json') && '{["'.includes(String.fromCharCode(firstByte))
        ? jsonScanner(emit)
        : plainStream(emit);
  return { feed: (bytes) => read(decoder.decode(bytes, { stream: true })), end() {} };
}

function envelopeFramer(emit: Emit): Framer {
  let [chunks, size, needed] = [[] as Buffer[], 0, ENVELOPE_BYTES];
  return {
    feed(bytes) {
      chunks.push(bytes);
      size += bytes.length;
      if (size < needed) return;
      let rest = Buffer.concat(chunks);
      for (;;) {
        needed = ENVELOPE_BYTES + (rest.length < ENVELOPE_BYTES ? 0 : rest.readUInt32BE(1));
        if (rest.length < needed) break;
        emit({ label: '', value: rest.subarray(ENVELOPE_BYTES, needed) });
        rest = rest.subarray(needed);
      }
      [chunks, size] = [[rest], rest.length];
    },
    end() {},
  };
}

function wholeFramer(emit: Emit): Framer {
  const chunks: Buffer[] = [];
  return { feed: (bytes) => void chunks.push(bytes), end: () => emit({ label: '', value: Buffer.concat(chunks) }) };
}

/** The framer for an HTTP reply, by its type and its first byte. */
export function framerFor(mimeType: string, firstByte: number, emit: Emit): Framer {
  if (ENVELOPE_FLAGS.includes(firstByte) && !mimeType.includes('msgpack')) return envelopeFramer(emit);
  return BINARY_TYPE.test(mimeType) ? wholeFramer(emit) : textFramer(mimeType, firstByte, emit);
}

/** A socket's text frame is whole in itself. It is plain text, or JSON after any prefix, such as Socket.IO's or STOMP's. */
export function readTextFrame(text: string, emit: Emit): void {
  jsonScanner(emit)(text);
  if (!/^\d*(\{"|\[["{])/.test(text)) emit({ label: 'text', value: text });
}
