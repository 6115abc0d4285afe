import type { RoundRequest } from '../../../machines/round/record.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { siteText } from '../../contract/rounds/text.ts';
import { findDuplicate } from '../../store/create.ts';
import { latestOf } from '../../store/latest.ts';
import { findRound } from '../../store/records.ts';
import type { Call } from '../services.ts';
import { callerKeyOf } from './references.ts';
import type { AskInput } from '../rounds/plan.ts';

type Destination = Pick<RoundRequest, 'provider' | 'choice'>;

function differsByDefault({ provider, model, effort, reasoning }: AskInput, one: Destination, other: Destination) {
  if (one.provider !== other.provider) return !provider;
  return (
    (!model && one.choice.model !== other.choice.model) ||
    (!(effort ?? reasoning) && one.choice.effort !== other.choice.effort)
  );
}

/** Warns if a new round repeats the caller's last one, to which it would have attached but for a changed default. */
export async function warnOfChangedDefault(
  call: Call,
  asked: AskInput,
  request: Destination & Pick<RoundRequest, 'promptHash'>,
): Promise<void> {
  const { store } = call;
  const caller = !asked.again && !asked.key && callerKeyOf(call);
  const id = caller && (await latestOf(store, caller, 'round'));
  const earlier = id && (await findRound(store, id))?.round.request;
  if (!earlier || earlier.promptHash !== request.promptHash || !differsByDefault(asked, earlier, request)) return;
  if (!(await findDuplicate(store, mintRoundId(), earlier, false))) return;
  const [before, now] = [earlier, request].map(({ provider, choice }) => siteText({ provider, ...choice }));
  call.warn(`Round ${id} has this prompt for ${before}. It is asked anew, since the defaults now give ${now}.`);
}
