import { SurfError } from '../../base/errors.ts';
import { localProfileNames } from '../../home/profiles.ts';
import { findRound, loadRound } from '../../store/records.ts';
import { findTab, type TabEntry } from '../../store/tabs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { openTabs, tabWithId } from '../../engine/tabs/open-tabs.ts';

async function localTab(call: Call, tabId: number): Promise<TabEntry> {
  const tab = await findTab(call.store, tabId);
  if (!tab) throw new SurfError('tab_unavailable', `Tab ${tabId} is not open.`);
  if (localProfileNames(call).includes(tab.profile)) return tab;
  throw new SurfError('tab_unavailable', `Tab ${tabId} is in the profile ${tab.profile}, on another machine.`, {
    hint: "Use that machine's dashboard or command line. See: surf profiles",
  });
}

/** Refuses input to a tab whose round is not parked, since a person's input beside a round's could send twice. */
async function assertTakesInput(call: Call, tabId: number): Promise<void> {
  const { roundId } = await localTab(call, tabId);
  const round = roundId === null ? undefined : (await findRound(call.store, roundId))?.round;
  if (roundId === null || round?.step === 'needsHuman') return;
  throw new SurfError('tab_unavailable', `Tab ${tabId} is not waiting for a person: round ${roundId} has it.`, {
    hint: `See: surf status ${roundId}`,
  });
}

const showTab: Handler<'tab.show'> = async ({ id }, call) => {
  const round = /^\d{1,15}$/.test(id) ? undefined : (await loadRound(call.store, id)).round;
  if (round && !round.holdsTab)
    throw new SurfError('tab_unavailable', `Round ${id} has no tab open.`, { hint: `See: surf status ${id}` });
  if (!round && !(await findTab(call.store, Number(id)))) {
    const tab = tabWithId(await openTabs(call, undefined), Number(id));
    await tab?.link.cdp.call('Target.activateTarget', { targetId: tab.targetId });
    if (tab) return { tab_id: tab.id };
  }
  const { tabId } = await localTab(call, round?.tabId ?? Number(id));
  await call.hub.operator.show(tabId);
  return { tab_id: tabId };
};

const viewTab: Handler<'tab.view'> = async ({ tab_id }, call) => {
  await assertTakesInput(call as Call, tab_id);
  await call.hub.operator.view(tab_id, call.update, call.signal);
  return {};
};

const tabInput: Handler<'tab.input'> = async ({ tab_id, events }, call) => {
  await assertTakesInput(call, tab_id);
  await call.hub.operator.act(tab_id, events);
  return {};
};

export const liveViewHandlers = { 'tab.show': showTab, 'tab.view': viewTab, 'tab.input': tabInput };
