import { countedIn, stepOf } from '../../../machines/round/panel.ts';
import type { Round } from '../../../machines/round/record.ts';
import { resultTextOf } from '../../contract/rounds/text.ts';
import type { Store } from '../../store/connection.ts';
import { findPanel } from '../../store/panels.ts';
import { ensureJudge } from './judge.ts';
import { viewPanel } from './view.ts';

/**
 * Acts on the end of a panel's round: queues the judge if that is due, and returns the output file to write, if any. It
 * runs with the round's owed files, and so again after a crash. An answer after the quorum changes no file.
 */
export async function settlePanel(store: Store, round: Round): Promise<{ file: string; text: string } | undefined> {
  const terms = round.request.panel;
  const panel = terms && (await findPanel(store, terms.id));
  if (!panel) return undefined;
  await ensureJudge(store, panel);
  const hasResult = stepOf(panel) === 'captured' || stepOf(panel) === 'failed';
  if (!hasResult || terms.output === null || !countedIn(panel).some(({ id }) => id === round.id)) return undefined;
  const text = resultTextOf(await viewPanel(store, panel));
  return text === undefined ? undefined : { file: terms.output, text };
}
