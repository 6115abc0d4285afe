import { createParser } from 'eventsource-parser';
import { parseJson } from '../../base/json-lines.ts';
import { envelopes, jsonScanner, wholeBody } from '../wire/framings.ts';
import type { Sink } from '../wire/types.ts';

/** One message of a stream: parsed JSON, plain text or bytes. `label` is what its framing calls it, such as an event's name. */
export interface Message {
  label: string;
  value: unknown;
}

type Emit = (message: Message) => void;

const BINARY_TYPE = /proto|grpc|connect|msgpack/;
/** The first byte of a Connect or gRPC-Web stream. */
const ENVELOPE_FLAGS = [0x00, 0x01, 0x02, 0x80];
/** A one-letter tag before a line's JSON, as in `0:"text"`. */
const LINE_TAG = /(?:^|\n)(\w):$/;
/** Hides spaces from the event parser, which drops one after `data:`. Unicode sets it aside for a program's own use. */
const MASKED_SPACE = '\uFDD0';

/** Finds the JSON objects, arrays and strings in a text, whatever stands between them: line breaks, lengths or prefixes. */
function embeddedJson(emit: Emit): (text: string) => void {
  let before = '';
  return jsonScanner(
    (source) => {
      const value = parseJson(source);
      if (value !== undefined) emit({ label: LINE_TAG.exec(before)?.[1] ?? '', value });
      before = '';
    },
    (char) => (before = before.slice(-2) + char),
  );
}

/**
 * Reads server-sent events. An event's data is JSON, or else the text itself. A number is both, so it is always text. Some servers write no space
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

/** Reads a reply of any other type both as JSON and as text, since it may hold JSON or be the answer itself. */
function plainStream(emit: Emit): (text: string) => void {
  const scan = embeddedJson(emit);
  return (text) => {
    scan(text);
    emit({ label: 'text', value: text });
  };
}

function textFramer(mimeType: string, firstByte: number, emit: Emit): Sink {
  const decoder = new TextDecoder();
  const read =
    mimeType === 'text/event-stream'
      ? eventStream(emit)
      : mimeType.includes('json') && '{["'.includes(String.fromCharCode(firstByte))
        ? embeddedJson(emit)
        : plainStream(emit);
  return { write: (bytes) => read(decoder.decode(bytes, { stream: true })) };
}

/** The framer for an HTTP reply, by its type and its first byte. */
export function framerFor(mimeType: string, firstByte: number, emit: Emit): Sink {
  const emitBytes = (value: Buffer): void => emit({ label: '', value });
  if (ENVELOPE_FLAGS.includes(firstByte) && !mimeType.includes('msgpack')) return envelopes(emitBytes);
  return BINARY_TYPE.test(mimeType) ? wholeBody(emitBytes) : textFramer(mimeType, firstByte, emit);
}

/** Reads a socket's text frame, which is plain text, or JSON after any prefix, such as Socket.IO's or STOMP's. */
export function readTextFrame(text: string, emit: Emit): void {
  embeddedJson(emit)(text);
  if (!/^\d*(\{"|\[["{])/.test(text)) emit({ label: 'text', value: text });
}
