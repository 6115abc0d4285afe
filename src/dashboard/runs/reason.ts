import type { RunView } from '../../contract/workflows/views.ts';
import { withoutMarkup } from '../format.ts';

/** Why a run is where it is, in one line. A question may be pages of Markdown, and its step's title then stands for it. */
export function reasonOf({ state, error, waiting, current }: RunView): string | undefined {
  if (state === 'cancelled') return undefined;
  const asking = current.find(({ number, status }) => status === 'asking' && number === error?.details.step);
  if (error && asking) return error.message.includes('\n') ? asking.title : withoutMarkup(error.message);
  const wait = waiting?.code === 'round' && waiting.message.replace(/^It waits for [^.]*\. ?/, '');
  return error?.message ?? [current[0]?.title, wait].filter(Boolean).join(': ');
}
