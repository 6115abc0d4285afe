import { oneLine } from '../contract/text.ts';
import type { ProgressNote } from '../contract/web/progress.ts';
import { isTerminal, say, showStatus } from './terminal.ts';

/** Shows the progress of a fetch or a search on stderr. The count of pages is only for a terminal. */
export function showNote(update: unknown): void {
  const { note, isCount } = update as ProgressNote;
  if (!isCount) say(oneLine(note));
  else if (isTerminal(2)) showStatus(note);
}
