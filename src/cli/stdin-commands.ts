import { exitCodes } from '../base/error-codes.ts';
import { failureOf, misuse, SurfError } from '../base/errors.ts';
import { withTabResolved, actionInput } from '../contract/page/batch-input.ts';
import type { Invocation } from './invocation.ts';
import { parseArguments, type Parsed } from './parse-arguments.ts';
import { readText } from './piped-input.ts';
import { isTerminal } from './terminal.ts';

type Run = (parsed: Parsed, invocation: Invocation) => Promise<number>;

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s"'])+|["']/g;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'/g;
/** An `eval` line. After the flags that name a tab, its quotes are JavaScript's. */
const VERBATIM = /^(eval(?:\s+--(?:tab|tab-id|session)\s+(?:"[^"]*"|'[^']*'|\S+))*)\s+(.+)$/s;

export function wordsIn(line: string): string[] {
  const [, command, code] = VERBATIM.exec(line) ?? [];
  const words: string[] = (command ?? line).match(WORD) ?? [];
  if (words.includes('"') || words.includes("'")) throw new SurfError('bad_usage', 'A quote is not closed.');
  const unquote = (_: string, double?: string, single?: string): string =>
    single ?? double!.replaceAll(/\\(["\\])/g, '$1');
  return [...words.map((word) => word.replaceAll(QUOTED, unquote)), ...(code ? ['--', code] : [])];
}

async function atLine<Result>(number: number, work: () => Promise<Result>): Promise<Result> {
  return work().catch((error: unknown) => {
    const { code, message, hint, details } = failureOf(error);
    throw new SurfError(code, `Line ${number}: ${message}`, { hint, details: { ...details, line: number } });
  });
}

/** The batch's shared flags, for a line that asks. With `--with-page`, the batch's tab is the page to read. */
function forRound({ session, tab_id, ...shared }: Parsed['input'], own: Parsed['input']): Parsed['input'] {
  if (!own.with_page) return { ...shared, tab_id };
  return own.page_tab || own.session ? shared : { ...shared, session, page_tab: tab_id };
}

/** `surf batch`: a command from each line of stdin. None is run unless all can be read. */
export async function runStdinCommands(flags: Parsed['input'], invocation: Invocation, run: Run): Promise<number> {
  const lines = isTerminal(0) ? [] : (await readText()).split(/\r\n?|\n/).map((line) => line.trim());
  const steps: [number, Parsed][] = [];
  for (const [index, line] of lines.entries()) {
    if (line === '' || line.startsWith('#')) continue;
    const parsed = await atLine(index + 1, async () => parseArguments(wordsIn(line)));
    if (parsed) steps.push([index + 1, parsed]);
  }
  if (steps.length === 0) throw misuse('batch', 'Give commands on stdin, or --actions.');
  const { client, signal } = invocation;
  const shared = await withTabResolved(flags, (target) => client.call('tab.current', target, { signal }));
  for (const [index, [number, { entry, input }]] of steps.entries()) {
    const fields = entry.flags.map(({ field }) => field);
    const step = {
      entry,
      input: actionInput(fields, input, fields.includes('with_page') ? forRound(shared, input) : shared, index === 0),
    };
    const exit = await atLine(number, () => run(step, invocation));
    if (exit !== exitCodes.ok) return exit;
  }
  return exitCodes.ok;
}
