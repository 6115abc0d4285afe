import { createInterface } from 'node:readline';
import { SurfError } from '../base/errors.ts';
import { readText } from './piped-input.ts';
import { isTerminal, say } from './terminal.ts';

const MAX_BYTES = 64 * 1024;

/** Reads a line for each name: all of a piped stdin or, at a terminal, what is typed, which is not shown. */
export async function readSecrets(names: string[]): Promise<string> {
  const tooLarge = (): SurfError => new SurfError('semantic_invalid_request', 'stdin is too long to be a key.');
  if (!isTerminal(0)) return readText('-', { maxBytes: MAX_BYTES, tooLarge, what: 'the key' });
  // With no output, nothing is echoed.
  const terminal = createInterface({ input: process.stdin, terminal: true });
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  const typed = terminal[Symbol.asyncIterator]();
  const lines: string[] = [];
  for (const name of names) {
    say(`Paste the ${name}, and press Return. It is not shown.`);
    lines.push(((await typed.next()).value as string | undefined) ?? '');
  }
  terminal.close();
  return lines.join('\n');
}
