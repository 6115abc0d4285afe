import { exitCodes } from '../base/error-codes.ts';
import { DEFAULT_JSON_CONTENT_BYTES } from '../base/limits.ts';
import { inert, oneLine } from '../contract/text.ts';
import { fetchText, pagesOf } from '../contract/web/fetch-text.ts';
import type { Fetched } from '../contract/web/fetch.ts';
import type { ProgressNote } from '../contract/web/progress.ts';
import { fetchAddresses, type FetchInput } from '../local/web/fetch.ts';
import { entryNamed } from './catalogue.ts';
import type { Invocation } from './invocation.ts';
import { exitCodeOf, isTerminal, print, printJson, reportFailure, say, showStatus } from './terminal.ts';

/** Checks the input. Loading zod takes longer than reading a page, so it is skipped where the parser has done all. */
async function checked(typed: Record<string, unknown>): Promise<FetchInput> {
  // Commander takes `--no-browser` for the negation of `--browser`.
  const input: typeof typed = typed.browser === false ? { ...typed, browser: 'never' } : typed;
  const isChecked = entryNamed(['fetch'])!.flags.every(
    ({ field, syntax, choices }) =>
      input[field] === undefined || (choices?.includes(input[field] as string) ?? !/<(?!TEXT|CSS|NAME)/.test(syntax)),
  );
  if (isChecked) return input as unknown as FetchInput;
  const [{ parseInput }, { fetchCommands }] = await Promise.all([
    import('../contract/parse-input.ts'),
    import('../contract/web/fetch.ts'),
  ]);
  return parseInput({ ...fetchCommands.fetch, name: 'fetch' }, input);
}

function sayNotes({ attempts, warnings, error }: Fetched, prefix: string): void {
  for (const { source, verdict, status, score, url, reason } of attempts)
    say(oneLine(`${source} ${url}: ${verdict}${status ? `, status ${status}` : ''}, score ${score}. ${reason}`));
  for (const warning of warnings) say(oneLine(`Warning: ${prefix}${warning}`));
  if (error) reportFailure({ ...error, message: oneLine(prefix + error.message) }, false);
}

/** Prints the content alone on stdout, and all else on stderr. It fails if any address did. */
export async function fetchCommand(
  typed: Record<string, unknown>,
  { client, signal, json }: Invocation,
): Promise<number> {
  const input = await checked(typed);
  const isSeveral = input.url.length > 1;
  const update = ({ note, isCount }: ProgressNote): void =>
    isCount && isTerminal(2) ? showStatus(note) : say(oneLine(note));
  const content_limit = json ? (input.content_limit ?? DEFAULT_JSON_CONTENT_BYTES) : 0;
  const output = await fetchAddresses({ ...input, content_limit }, { client, signal, update });
  const text = json ? '' : fetchText(output);
  if (json) printJson(output);
  else if (text) print(inert(text.replace(/\n$/, '')));
  const exits = pagesOf<Fetched>(output).map((page) => {
    if (!json) sayNotes(page, isSeveral ? `${page.url}: ` : '');
    return page.error ? exitCodeOf(page.error) : exitCodes.ok;
  });
  const exit = exits.find(Boolean) ?? exitCodes.ok;
  return isSeveral && exit ? exitCodes.failure : exit;
}
