import { newRound, type Round } from '../../../machines/round/record.ts';
import { SurfError } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { mintRoundId } from '../../contract/rounds/prompt.ts';
import { providerNamed } from '../../providers/index.ts';
import { isSamePlace } from '../../providers/place.ts';
import { advance } from '../../store/advance.ts';
import { storeTime } from '../../store/connection.ts';
import { createRound } from '../../store/create.ts';
import { loadRound, roundsWithSentinel } from '../../store/records.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertStoreIsSafe } from '../../engine/rounds/create.ts';
import { movedToTab, planPromptless } from '../../engine/rounds/plan.ts';
import { chooseTab } from '../../engine/tabs/choose.ts';
import { viewRound } from '../../engine/rounds/view.ts';

type Asked = ParsedInputOf<'extract'>;

/** The store knows the round better than any page does, but a caller who names another conversation's tab is told so. */
async function assertItsTab(call: Call, { request, conversation, id }: Round, asked: Asked): Promise<void> {
  const isItsOwn = asked.tab_id !== undefined && asked.tab_id === request.tab?.id;
  if (isItsOwn && !(asked.tab_url ?? asked.expect_url ?? asked.expect_title)) return;
  const provider = providerNamed(request.provider);
  const chosen = await chooseTab(call, provider, asked);
  if (!chosen || isItsOwn || !conversation || isSamePlace(provider, conversation.url, chosen.url)) return;
  const message = `The sentinel is that of round ${id}, in ${conversation.url}, but tab ${chosen.tab.id} is at ${chosen.url}.`;
  throw new SurfError('tab_mismatch', message, { hint: `Collect it without a tab: surf result ${id}` });
}

async function adopt(call: Call, asked: Asked): Promise<Round> {
  const { store, machine, settings } = call;
  const { sentinel, provider, deadline, tab_id, tab_url } = asked;
  const title = `The answer that ends in ${sentinel}`;
  const planned = planPromptless(title, { provider, deadline, sentinel, tab_id, tab_url }, settings);
  const chosen = await chooseTab(call, providerNamed(planned.request.provider), asked);
  if (!chosen) {
    const hint = 'Name the tab that shows its message, with --tab-id.';
    throw new SurfError('sentinel_not_found', `No stored round has ${asked.sentinel}.`, { hint });
  }
  await assertStoreIsSafe(call);
  const { request, conversation } = movedToTab(planned, chosen);
  const now = await storeTime(store);
  const round = newRound(mintRoundId(), { ...request, machine, profile: chosen.tab.profile }, conversation, now);
  const { id } = await createRound(store, round, { prompt: '', again: false });
  return (await loadRound(store, id)).round;
}

export const extract: Handler<'extract'> = async (asked, call) => {
  const rounds = await roundsWithSentinel(call.store, asked.sentinel);
  // An earlier extraction that came to nothing says nothing about the tab that is named now.
  const stored = rounds.find(({ request, step }) => request.sentinelFrom !== 'page' || step === 'captured');
  if (!stored) return viewRound(call.store, await adopt(call, asked));
  await assertItsTab(call, stored, asked);
  return viewRound(call.store, (await advance(call.store, stored.id, { type: 'recover' })).round);
};
