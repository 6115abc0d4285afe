import { createReadStream, existsSync, fstatSync, readFileSync } from 'node:fs';
import { SurfError } from '../base/errors.ts';
import { readAll, type SizeLimit } from '../client/read-text.ts';
import { isTerminal, say } from './terminal.ts';

/** How long stdin may be silent, unless the caller has asked for it by name. */
export const STDIN_SILENCE_MS = 30_000;
const NOTICE_MS = 500;
/** A socket with no input after this long is idle, as an agent's is. Each of an agent's commands waits for this. */
const SOCKET_GRACE_MS = 50;
const STDIN_INFO = '/proc/self/fdinfo/0';

export const isStdin = (path: string): boolean => /^(-|\/dev\/stdin|\/(dev|proc\/self)\/fd\/0)$/.test(path);
/** Stdin, or what a shell makes of `<(…)`. Only this process can read it, and only once. */
export const isStream = (path: string): boolean => isStdin(path) || /^\/(dev|proc\/self)\/fd\/\d+$/.test(path);
export const nameOf = (path: string): string => (isStdin(path) ? 'stdin' : path);

export interface ReadOptions extends SizeLimit {
  /** Refuse stdin once it has been silent for this long. */
  silenceMs?: number;
  /** What to tell the user that stdin is awaited for, if it is slow to begin. */
  what?: string;
}

let isStdinTaken = false;

function takeStdin(): NodeJS.ReadStream {
  if (isStdinTaken)
    throw new SurfError('bad_usage', 'stdin is wanted twice, and can be read only once.', {
      hint: 'Give the prompt as an argument, and the others as files or as <(COMMAND).',
    });
  isStdinTaken = true;
  return process.stdin;
}

const silent = (ms: number): SurfError =>
  new SurfError('input_unreadable', `stdin has been open and silent for ${ms / 1000} s. Nothing was sent.`, {
    hint: 'To wait for it however long it takes, add --input - (or --context-text -). To leave it unread, add --no-stdin.',
  });

/** All of a file, of stdin or of a `<(…)`. */
export async function readBytes(path: string, { silenceMs, what, ...limit }: ReadOptions): Promise<Buffer> {
  const stream = isStdin(path) ? takeStdin() : createReadStream(path);
  const announce = (): void => say(`Waiting for ${what} on stdin${isTerminal(0) ? '; end it with Ctrl-D' : ''}.`);
  const notice = what && isStdin(path) ? setTimeout(announce, isTerminal(0) ? 0 : NOTICE_MS) : undefined;
  const silence = silenceMs ? setTimeout(() => stream.destroy(silent(silenceMs)), silenceMs) : undefined;
  try {
    return await readAll(stream, nameOf(path), limit, () => silence?.refresh());
  } finally {
    clearTimeout(notice);
    clearTimeout(silence);
  }
}

const lateInputController = new AbortController();
/** Aborts when a socket that was idle at the start gets input after all, which is still there to be read. */
export const lateInput: AbortSignal = lateInputController.signal;
export const isStdinRead = (): boolean => isStdinTaken;

/** Whether a socket has input within a moment. If not, it goes on being watched, for `lateInput`. */
function socketHasInput(): Promise<boolean> {
  return new Promise((resolve) => {
    let isLate = false;
    const giveUp = (): void => {
      isLate = true;
      resolve(false);
    };
    // On a busy machine a timer can fire before input that is already there has been polled.
    const timer = setTimeout(() => setImmediate(giveUp), SOCKET_GRACE_MS);
    process.stdin.on('error', giveUp).once('readable', () => {
      const hasInput = process.stdin.readableLength > 0;
      if (isLate && hasInput) lateInputController.abort();
      clearTimeout(timer);
      resolve(hasInput);
    });
  });
}

/** Whether another reader is part-way through the file, as `while read … done < FILE` is. Only Linux can tell. */
function isPartlyRead(size: number): boolean {
  if (!existsSync(STDIN_INFO)) return false;
  const position = Number(/^pos:\s*(\d+)/m.exec(readFileSync(STDIN_INFO, 'utf8'))?.[1]);
  return position > 0 && position < size;
}

/** Whether stdin is a pipe, a file, or a socket with input, that nothing has read yet. */
export async function isStdinPiped(): Promise<boolean> {
  if (isStdinTaken) return false;
  const stats = fstatSync(0);
  if (stats.isSocket()) return lateInput.aborted || socketHasInput();
  if (!stats.isFile() || !isPartlyRead(stats.size)) return stats.isFIFO() || stats.isFile();
  say('stdin is a file that another command is reading, so it is not context. To send the rest, add --input -');
  return false;
}
