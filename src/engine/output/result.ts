import type { Round } from '../../../machines/round/record.ts';
import { failureOf } from '../../base/errors.ts';
import { writeOutput } from '../../base/files.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { resultTextOf } from '../../contract/rounds/text.ts';
import type { Call } from '../services.ts';
import { writeOwedFiles } from './owed-files.ts';
import type { RoundView } from '../../contract/rounds/views.ts';

/** Waits for a round's owed files. A failure fails a `--wait`, unless the caller has named another output. */
async function awaitOwedFiles(call: Call, id: string, asked: ParsedInputOf<'result'>): Promise<void> {
  // An attempt that was already under way may have begun before the round ended.
  await writeOwedFiles(call, id)
    .then((wrote) => wrote || writeOwedFiles(call, id))
    .catch((error: unknown) => {
      if (asked.wait && !asked.output && !asked.output_dir) throw error;
      call.warn(failureOf(error).message);
    });
}

/**
 * Finishes `result` for an ended round or panel: runs `writeFolders`, writes `--output` and waits for the files that its
 * rounds owe. A failure becomes the view's error, so that the caller still gets the answer.
 */
export async function withFilesWritten<View extends Pick<RoundView, 'id' | 'response' | 'value_text' | 'error'>>(
  call: Call,
  input: ParsedInputOf<'result'>,
  view: View,
  rounds: Round[],
  writeFolders: () => Promise<void>,
): Promise<View> {
  try {
    await writeFolders();
    if (input.output && view.response !== undefined) await writeOutput(input.output, view.id, resultTextOf(view)!);
    await Promise.all(rounds.map(({ id }) => awaitOwedFiles(call, id, input)));
    return view;
  } catch (error) {
    return { ...view, error: view.error ?? failureOf(error) };
  }
}
