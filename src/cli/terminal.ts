import { writeSync } from 'node:fs';
import { errors, exitCodes } from '../base/error-codes.ts';
import { errnoOf, messageOf, type Failure } from '../base/errors.ts';
import { CONTROLS, inert, oneLine } from '../contract/text.ts';

/** Handles a closed stdout. A reader that stops early, such as `head`, is no failure, but a full disk is. */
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
/** Whether a part of an answer has been printed, and its line has not been ended. */
let isInAnswer = false;

/** Shows a status line on a terminal, which the next output replaces. It does not wrap, however wide its characters are. */
export function showStatus(text: string): void {
  if (isInAnswer) return;
  const line = oneLine(text).slice(0, (process.stderr.columns || 80) - 1);
  write(2, `\r\x1B[K${/[^ -ÿ]/.test(line) ? `\x1B[?7l${line}\x1B[?7h` : line}`);
  hasStatusLine = text !== '';
}

export function print(text: string): void {
  if (hasStatusLine) showStatus('');
  write(1, `${text}\n`);
  isInAnswer = false;
}

/** Prints the next part of a growing answer on a terminal. */
export function printPart(text: string): void {
  if (hasStatusLine) showStatus('');
  write(1, inert(text));
  isInAnswer = true;
}

/** Prints an answer byte for byte, except that a terminal gets no control codes. */
export function printExact(text: string): void {
  print(isTerminal(1) ? inert(text) : text);
}

let isSilent = false;

/** Turns `say` off or on, for a caller that parses stderr. */
export function setSilence(silent: boolean): void {
  isSilent = silent;
}

/** Prints a note to stderr, since stdout is for the answer alone. */
export function say(text: string): void {
  if (isSilent) return;
  if (isInAnswer) print('');
  if (hasStatusLine) showStatus('');
  write(2, `${inert(text)}\n`);
}

/** Prints JSON with every control code escaped. `JSON.stringify` escapes only the low ones. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value).replaceAll(CONTROLS, (code) => `\\u00${code.charCodeAt(0).toString(16)}`));
}

/** Prints `value` if JSON was asked for, and `text` if not. Returns the exit code for success. */
export function printResult(json: boolean, value: unknown, text: string): number {
  if (json) printJson(value);
  else if (text) print(inert(text));
  return exitCodes.ok;
}

/** The exit code for a failure. A newer engine may know error codes that this command does not. */
export const exitCodeOf = ({ code }: Failure): number => exitCodes[errors[code]?.exit ?? 'failure'];

let reported: Failure | undefined;

/** The failure that was printed last. */
export const lastFailure = (): Failure | undefined => reported;

/** Prints a failure, beside the fields of whatever it concerns, and returns the exit code. */
export function reportFailure(error: Failure, json: boolean, beside: object = {}): number {
  reported = error;
  if (json) printJson({ ...beside, error });
  if (!json || error.code === 'interrupted') say(`[${error.code}] ${error.message}\n${error.hint}`);
  return exitCodeOf(error);
}
