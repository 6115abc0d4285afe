import { gunzipSync, gzipSync } from 'fflate';
import { wholeLines } from '../../page/read-lines.ts';
import type { Json } from './wire.ts';

export const SSE = 'text/event-stream; charset=utf-8';

export type SseEvent = [name: string | null, data: Json];

export const toJsonLine = (value: Json): string => `${JSON.stringify(value)}\n`;

export const toSse = ([name, data]: SseEvent, lineEnd = '\n'): string =>
  `${name ? `event: ${name}${lineEnd}` : ''}data: ${JSON.stringify(data)}${lineEnd}${lineEnd}`;

export async function* readLines(response: Response): AsyncGenerator<string> {
  for await (const lines of wholeLines(response)) yield* lines.split(/\r?\n/).filter(Boolean);
}

export async function* readSse(response: Response): AsyncGenerator<SseEvent> {
  let name: string | null = null;
  for await (const line of readLines(response)) {
    if (line.startsWith('data: ')) yield [name, JSON.parse(line.slice('data: '.length))];
    name = line.startsWith('event: ') ? line.slice('event: '.length) : null;
  }
}

const GZIPPED = 1;
export const LAST_FRAME = 2;
export const CONNECT_HEADER_BYTES = 5;

/** A frame of the Connect protocol: a flag, a length and the payload. */
export function toConnectFrame(payload: Uint8Array | string, flag = 0): Uint8Array {
  const bytes = typeof payload === 'string' ? new TextEncoder().encode(payload) : payload;
  const frame = new Uint8Array(CONNECT_HEADER_BYTES + bytes.length);
  frame[0] = flag;
  new DataView(frame.buffer).setUint32(1, bytes.length);
  frame.set(bytes, CONNECT_HEADER_BYTES);
  return frame;
}

export const toGzippedConnectFrame = (payload: Uint8Array): Uint8Array => toConnectFrame(gzipSync(payload), GZIPPED);

export async function* readConnectFrames(response: Response): AsyncGenerator<{ payload: Uint8Array; isLast: boolean }> {
  const reader = response.body!.getReader();
  let pending = new Uint8Array();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const joined = new Uint8Array(pending.length + part.value.length);
    joined.set(pending);
    joined.set(part.value, pending.length);
    for (pending = joined; pending.length >= CONNECT_HEADER_BYTES;) {
      const end = CONNECT_HEADER_BYTES + new DataView(pending.buffer, pending.byteOffset).getUint32(1);
      if (pending.length < end) break;
      const payload = pending.subarray(CONNECT_HEADER_BYTES, end);
      yield { payload: pending[0] === GZIPPED ? gunzipSync(payload) : payload, isLast: pending[0] === LAST_FRAME };
      pending = pending.subarray(end);
    }
  }
}

/** The text of a reply, as it arrives. */
export async function* readText(response: Response): AsyncGenerator<string> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) yield part.value;
}

export const toBase64 = (bytes: Uint8Array): string =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));

export const fromBase64 = (text: string): Uint8Array =>
  Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (letter) => letter.charCodeAt(0));
