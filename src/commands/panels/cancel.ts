import { endOf, isOpen, roundsOf, stepOf } from '../../../machines/round/panel.ts';
import { wrongState } from '../../base/errors.ts';
import { applyDecision, assertIdOrFilter } from '../../engine/rounds/control.ts';
import { loadPanel } from '../../store/panels.ts';
import type { Handler } from '../../engine/services.ts';
import { storeJudge } from '../../engine/panels/judge.ts';
import { viewPanel } from '../../engine/panels/view.ts';

/** Cancels a panel. If it has its quorum already, this stops the members that are still running. */
const cancelPanel: Handler<'panel.cancel'> = async ({ id = '', dry_run, ...filter }, call) => {
  const { store } = call;
  assertIdOrFilter('cancel', id, filter);
  const panel = await loadPanel(store, id);
  const isOver = endOf(panel) !== null;
  if (isOver && stepOf(panel) !== 'cancelled' && !roundsOf(panel).some(isOpen))
    throw wrongState(id, `\`cancel\` is for an unfinished panel. Panel ${id} is ${stepOf(panel)}.`);
  if (dry_run) return viewPanel(store, panel);
  if (!isOver && panel.terms.judge && !panel.judge) await storeJudge(store, panel, 'cancelled');
  await applyDecision('cancel', roundsOf(await loadPanel(store, id)).filter(isOpen), call);
  return viewPanel(store, await loadPanel(store, id));
};

export const cancelHandlers = { 'panel.cancel': cancelPanel };
