import type { OutputOf } from '../contract/index.ts';
import type { Invocation } from './invocation.ts';
import { lateInput } from './streams.ts';

/**
 * Cancels a round that has not been sent if stdin gets input after all, so that it can be asked again with it.
 * `wasCancelled` says whether that was done, and the site has nothing.
 */
export function cancelOnLateInput({ id }: OutputOf<'ask'>, { client, signal }: Invocation) {
  const isUnsent = (round: object): boolean => 'sent' in round && round.sent === 'no';
  const cancelIfUnsent = async (): Promise<boolean> => {
    if (!isUnsent(await client.call('status', { id }, { signal }))) return false;
    const round = await client.call('cancel', { id }, { signal });
    return isUnsent(round) && 'state' in round && round.state === 'cancelled';
  };
  let outcome = Promise.resolve(false);
  const onInput = (): void => void (outcome = cancelIfUnsent().catch(() => false));
  if (lateInput.aborted) onInput();
  else lateInput.addEventListener('abort', onInput);
  return { wasCancelled: (): Promise<boolean> => outcome };
}
