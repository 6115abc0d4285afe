import { writeSync } from 'node:fs';
import { errnoOf, exitCodes, messageOf } from '../base/errors.ts';
import { CONTROLS, inert, oneLine } from '../contract/text.ts';

/** A reader that has had enough, such as `head`, is no failure. A full disk is. */
let onStdoutClosed = (error: unknown): void => {
  if (errnoOf(error) === 'EPIPE') process.exit(exitCodes.ok);
  say(`[output_unwritable] stdout cannot be written: ${messageOf(error)}`);
  process.exit(exitCodes.failure);
};

export function whenStdoutCloses(instead: () => void): void {
  onStdoutClosed = instead;
}

/** Writes all of it before returning, however slow the pipe, and spares every command the set-up of Node's streams. */
function write(fd: 1 | 2, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if (errnoOf(error) === 'EAGAIN') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
      else return fd === 1 ? onStdoutClosed(error) : undefined;
    }
  }
}

export function isTerminal(fd: 0 | 1 | 2): boolean {
  return process.getBuiltinModule('node:tty').isatty(fd);
}

let hasStatusLine = false;

/** A line on a terminal that the next output replaces. */
export function showStatus(text: string): void {
  write(2, `\r\x1B[K${oneLine(text).slice(0, (process.stderr.columns || 80) - 1)}`);
  hasStatusLine = text !== '';
}

export function print(text: string): void {
  if (hasStatusLine) showStatus('');
  write(1, `${text}\n`);
}

/** Byte for byte, except to a terminal. */
export function printExact(text: string): void {
  print(isTerminal(1) ? inert(text) : text);
}

let isSilent = false;

/** For a caller that parses stderr. */
export function setSilence(silent: boolean): void {
  isSilent = silent;
}

/** To stderr: stdout is for the answer alone. */
export function say(text: string): void {
  if (isSilent) return;
  if (hasStatusLine) showStatus('');
  write(2, `${inert(text)}\n`);
}

/** JSON escapes the low control codes itself, but not the high ones. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value).replaceAll(CONTROLS, (code) => `\\u00${code.charCodeAt(0).toString(16)}`));
}
