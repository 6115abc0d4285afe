import type { Socket } from 'node:net';
import { readLines } from '../../base/json-lines.ts';
import type { Pipe } from './chrome.ts';

/** On Chrome's debugging pipe, each message is JSON that ends in a zero byte. */
const END = '\0';

export function writeToPipe(socket: Socket, message: object): void {
  if (socket.writable) socket.write(JSON.stringify(message) + END);
}

/** Reads a pipe's messages. They have no size limit, since closing the pipe would end the browser. */
export function readFromPipe(socket: Socket, receive: (message: never) => void): void {
  readLines(socket, receive, { separator: END, maxChars: Infinity });
}

export function closePipe({ toBrowser, fromBrowser }: Pipe): void {
  toBrowser.destroy();
  fromBrowser.destroy();
}
