import { countedIn, endOf, stepOf } from '../../../machines/round/panel.ts';
import { resultTextOf } from '../../contract/rounds/text.ts';
import { writeOutput } from '../../base/files.ts';
import { storeTime, type Store } from '../../store/connection.ts';
import { ATTACH_WINDOW_MS, latestWithFingerprint, type PanelDuplicate } from '../../store/create.ts';
import { findPanel, loadPanel } from '../../store/panels.ts';
import { findRound, isCollected } from '../../store/records.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertNoChangedDefault } from '../../engine/rounds/changed-default.ts';
import { queueable, queuePrompt, type Queueable } from '../../engine/rounds/create.ts';
import type { RoundPlan } from '../../engine/rounds/plan.ts';
import { planPanel } from '../../engine/panels/plan.ts';
import { viewPanel } from '../../engine/panels/view.ts';
import { findRepeated, planPanelFollowUp } from '../../engine/threads/follow.ts';

/** Finds the latest identical panel, and applies a round's rule for attaching to the whole of it. */
async function findPanelDuplicate(store: Store, fingerprint: string): Promise<PanelDuplicate | undefined> {
  const id = await latestWithFingerprint(store, fingerprint);
  const terms = id === null ? undefined : (await findRound(store, id))?.round.request.panel;
  if (id === null || !terms) return undefined;
  const panel = await findPanel(store, terms.id);
  const end = panel && endOf(panel);
  if (!panel || !end) return { id, attaches: !!panel };
  const isRecent = stepOf(panel) === 'captured' && (await storeTime(store)) - end < ATTACH_WINDOW_MS;
  const collected = await Promise.all(countedIn(panel).map((round) => isCollected(store, round.id)));
  return { id, attaches: isRecent && collected.includes(false) };
}

/** Queues a panel. One commit stores every member, so that there is never half a panel. */
async function queuePanel(asked: Queueable, [first, ...panelMembers]: [string, RoundPlan][], call: Call) {
  const { store } = call;
  const [id, plan] = first!;
  const panelDuplicate = await findPanelDuplicate(store, plan.request.fingerprint);
  const { round, attached } = await queuePrompt(call, id, plan, asked, { panelMembers, panelDuplicate });
  const view = await viewPanel(store, await loadPanel(store, round.request.panel!.id));
  // The output is written again, since it may have been removed.
  if (asked.output && !asked.taken_output && view.state === 'captured')
    await writeOutput(asked.output, view.id, resultTextOf(view)!);
  return { ...view, attached };
}

const askPanel: Handler<'panel.ask'> = async (given, call) => {
  const asked = await queueable(given, call);
  const plans = planPanel(asked.request_id, asked, call.settings);
  await assertNoChangedDefault(call, asked, async (settings) => {
    const [, { request }] = planPanel(asked.request_id, asked, settings)[0]!;
    const duplicate = await findPanelDuplicate(call.store, request.fingerprint);
    return duplicate?.attaches ? (await findRound(call.store, duplicate.id))?.round.request.panel?.id : undefined;
  });
  return queuePanel(asked, plans, call);
};

const followPanel: Handler<'panel.follow'> = async (given, call) => {
  const asked = await queueable(given, call);
  const repeated = await findRepeated(call, asked, async (parent, { id, request: { key, fingerprint } }) => {
    const plans = await planPanelFollowUp(call, { ...asked, id: parent.id });
    if (plans[0]![1].request.fingerprint !== fingerprint) return false;
    const isNamed = id === asked.request_id || key === asked.key;
    return (
      (isNamed || (!asked.again && !asked.key && (await findPanelDuplicate(call.store, fingerprint))?.attaches)) &&
      plans
    );
  });
  return queuePanel(asked, repeated ?? (await planPanelFollowUp(call, asked)), call);
};

export const askHandlers = { 'panel.ask': askPanel, 'panel.follow': followPanel };
