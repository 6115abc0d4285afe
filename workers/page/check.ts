import { failureOf, SurfError } from '../../src/base/errors.ts';
import { poll } from '../../src/base/poll.ts';
import type { Field } from '../../src/browser/injected/tools/fields.ts';
import type { Located } from './element.ts';
import type { PageCall } from './page-call.ts';
import { clickOn } from './pointer.ts';
import { unlessNavigated, type ActionLog } from './run-action.ts';

/** How long a box may take to change, as when its page asks the server first. */
const CHANGE_MS = 2000;
const POLL_MS = 50;

/** Clicks a checkbox, a radio button or a switch if it is not as wanted, and sees that it has changed. */
export async function setChecked(
  call: PageCall,
  box: Field & Located,
  wanted: boolean,
  { noteChange }: ActionLog,
): Promise<void> {
  const { tab, signal, timeoutMs } = call;
  const refuse = (why: string): SurfError => new SurfError('element_unusable', `${box.what} ${why}.`);
  if (box.kind !== 'check' && box.kind !== 'radio') throw refuse('is not a checkbox, a radio button or a switch');
  const stateNow = () => tab.script(box.frame, 'checkedState', box.query);
  const word = wanted ? 'checked' : 'unchecked';

  async function clickFrom(before: boolean | 'mixed'): Promise<boolean | 'mixed' | undefined> {
    await clickOn(call, box, () => {});
    // A box that the page has removed or renamed has reacted, and the report says how.
    const unlessGone = () =>
      unlessNavigated(stateNow()).catch((error: unknown) =>
        failureOf(error).code === 'stale_ref' ? undefined : Promise.reject(error),
      );
    const until = (state: unknown): boolean => state !== before;
    return poll(unlessGone, { timeoutMs: Math.min(CHANGE_MS, timeoutMs), intervalMs: POLL_MS, until, signal });
  }

  const first = await stateNow();
  if (first === wanted) return noteChange(`~ ${box.what} was ${word} already`);
  if (!wanted && box.kind === 'radio') throw refuse('is unchecked only by checking another');
  let state = await clickFrom(first);
  if (first === 'mixed' && state === !wanted) state = await clickFrom(state);
  if (state !== undefined && state !== wanted) throw refuse(`was clicked, but the page has not ${word} it`);
}
