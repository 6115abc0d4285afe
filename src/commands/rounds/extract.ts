import type { Round } from '../../../machines/round/record.ts';
import { SurfError } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { queueRound, withChosenTab } from '../../engine/rounds/create.ts';
import { providerNamed } from '../../providers/index.ts';
import { isSamePlace } from '../../providers/place.ts';
import { advance } from '../../store/advance.ts';
import { roundsWithSentinel } from '../../store/records.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { planPromptless } from '../../engine/rounds/plan.ts';
import { chooseTab } from '../../engine/tabs/choose.ts';
import { viewRound } from '../../engine/rounds/view.ts';

type ExtractInput = ParsedInputOf<'extract'>;

/** Refuses a tab that shows another conversation than the stored round's. The tab is otherwise not needed. */
async function assertItsTab(call: Call, { request, conversation, id }: Round, asked: ExtractInput): Promise<void> {
  const isItsOwn = asked.tab_id !== undefined && asked.tab_id === request.tab?.id;
  if (isItsOwn && !(asked.tab_url ?? asked.expect_url ?? asked.expect_title)) return;
  const provider = providerNamed(request.provider);
  const chosen = await chooseTab(call, provider, asked);
  if (!chosen || isItsOwn || !conversation || isSamePlace(provider, conversation.url, chosen.url)) return;
  const message = `The sentinel is that of round ${id}, in ${conversation.url}, but tab ${chosen.tab.id} is at ${chosen.url}.`;
  throw new SurfError('tab_mismatch', message, { hint: `Collect it without a tab: surf result ${id}` });
}

/** Queues a round that reads, from the named tab, the answer to a message that surf did not send. */
async function queueExtraction(call: Call, asked: ExtractInput): Promise<Round> {
  const { sentinel, provider, deadline, tab_id, tab_url } = asked;
  const title = `The answer that ends in ${sentinel}`;
  const planned = planPromptless(title, { provider, deadline, sentinel, tab_id, tab_url }, call.settings);
  const plan = await withChosenTab(call, planned, asked);
  if (plan.request.tab) return (await queueRound(call, mintRoundId(), plan, {})).round;
  const hint = 'Name the tab that shows its message, with --tab-id.';
  throw new SurfError('sentinel_not_found', `No stored round has ${sentinel}.`, { hint });
}

const extract: Handler<'extract'> = async (asked, call) => {
  const rounds = await roundsWithSentinel(call.store, asked.sentinel);
  // An earlier extraction that came to nothing says nothing about the tab that is named now.
  const stored = rounds.find(({ request, step }) => request.sentinelFrom !== 'page' || step === 'captured');
  if (!stored) return viewRound(call.store, await queueExtraction(call, asked));
  await assertItsTab(call, stored, asked);
  return viewRound(call.store, (await advance(call.store, stored.id, { type: 'recover' })).round);
};

export const extractHandlers = { extract };
