import type { Choice } from '../../machines/round/record.ts';
import { SEND_TURN_MS } from '../../machines/round/policy.ts';
import { DAY_MS } from '../base/time.ts';
import { storeTime, type Store } from './connection.ts';
import { keys } from './keys.ts';

/** If the picker has not been put back after this long, the person may have made a choice of their own since. */
const LONGEST_DISPLACEMENT_MS = 5 * SEND_TURN_MS;
/** The site saves a choice a moment after it is made. */
const SAVING_MS = 1000;
const KEPT_MS = 30 * DAY_MS;

/** The person's own choice of model, which a round has replaced in the account's picker. */
export interface DisplacedChoice {
  usual: Choice;
  isPutBack: boolean;
  isOverdue: boolean;
}

/**
 * The person's own choice, if a page that began to load at `loadedAt` may show a round's instead. The picker belongs to
 * the account, so every page that loads while a round has changed it shows that change.
 */
export async function displacedChoice(
  store: Store,
  account: string,
  loadedAt: number,
): Promise<DisplacedChoice | null> {
  const stored = await store.get(keys.displacedChoice(account));
  if (stored === null) return null;
  const { usual, isPutBack, until } = JSON.parse(stored) as DisplacedChoice & { until: number };
  const isOverdue = loadedAt > until;
  return isOverdue && isPutBack ? null : { usual, isPutBack, isOverdue };
}

export async function noteDisplaced(store: Store, account: string, usual: Choice, isPutBack: boolean): Promise<void> {
  const until = (await storeTime(store)) + (isPutBack ? SAVING_MS : LONGEST_DISPLACEMENT_MS);
  const displaced = { usual: { model: usual.model, effort: usual.effort }, isPutBack, until };
  await store.set(keys.displacedChoice(account), JSON.stringify(displaced), 'PX', KEPT_MS);
}
