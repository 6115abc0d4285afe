import type { Socket } from 'node:net';
import { MAX_MESSAGE_CHARS } from './limits.ts';

export function writeLine(socket: Socket, message: unknown): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/**
 * Reads JSON Lines from a socket, and cuts off a peer that sends anything else. `readline` would not do: it has no size
 * limit and, in newer Nodes, also splits at U+2028 inside strings.
 */
export function readLines(
  socket: Socket,
  receive: (message: never) => void,
  { separator = '\n', maxChars = MAX_MESSAGE_CHARS, onTooLong = (): void => void socket.destroy() } = {},
): void {
  let pending = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split(separator);
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? '';
    if (pending.length > maxChars) onTooLong();
    for (const line of lines) {
      const message = parseJson(line);
      if (typeof message !== 'object' || message === null) return void socket.destroy();
      receive(message as never);
    }
  });
}

/** Parses JSON, and returns undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const MAX_UNREAD_BYTES = 16 * 2 ** 20;

/** Whether the reader has fallen far behind. A page can produce updates without end, which would pile up in memory. */
export const isFarBehind = (socket: Socket): boolean => socket.writableLength > MAX_UNREAD_BYTES;
