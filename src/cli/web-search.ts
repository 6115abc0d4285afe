import { exitCodes } from '../base/error-codes.ts';
import { misuse } from '../base/errors.ts';
import { STANDARD_STREAM } from '../client/paths.ts';
import type { InputOf, OutputOf } from '../contract/index.ts';
import { oneLine } from '../contract/text.ts';
import type { ProgressNote } from '../contract/web/progress.ts';
import { enrichmentText, searchText } from '../contract/web/search-text.ts';
import { entryNamed } from './catalogue.ts';
import type { Invocation } from './invocation.ts';
import { withStreamsSaved } from './stream-files.ts';
import { isTerminal, printResult, reportFailure, say, showStatus } from './terminal.ts';

/** Progress goes to stderr, so that stdout is one JSON value. The count of pages is only for a terminal. */
function showNote(update: unknown): void {
  const { note, isCount } = update as ProgressNote;
  if (!isCount) say(oneLine(note));
  else if (isTerminal(2)) showStatus(note);
}

async function withPipedResults({ stdin_results, ...input }: InputOf<'web.search'>): Promise<InputOf<'web.search'>> {
  if (!stdin_results) return input;
  if (input.results) throw misuse('web.search', 'Give --stdin-results or --results, not both.');
  return withStreamsSaved({ entry: entryNamed(['web.search'])!, input: { ...input, results: STANDARD_STREAM } });
}

export async function webSearch(given: InputOf<'web.search'>, { client, local, json }: Invocation): Promise<number> {
  const { error, ...output } = await local.run('web.search', await withPipedResults(given), showNote);
  const found = output as OutputOf<'web.search'>;
  if (!error || !json) printResult(json, found, searchText(found));
  if (error) return reportFailure(error, json, found);
  // Until now, the same search would have found this round again.
  if ('deep' in found && found.deep?.roundId) await client.markCollected(found.deep.roundId);
  return exitCodes.ok;
}

export async function enrichFetch(
  input: InputOf<'research.enrich-fetch'>,
  { local, json }: Invocation,
): Promise<number> {
  const output = await local.run('research.enrich-fetch', input, showNote);
  return printResult(json, output, enrichmentText(output));
}
