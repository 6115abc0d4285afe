import { parseDuration } from '../contract/duration.ts';
import { Wakeup } from '../base/time.ts';
import type { EngineEvent } from '../store/event-bus.ts';
import type { Call } from './services.ts';

/** News is pushed; this catches what has none, such as the end of a cooldown. */
export const SAFETY_POLL_MS = 5000;

export const waitMsOf = ({ wait, timeout }: { wait: boolean; timeout?: string | number }): number =>
  timeout === undefined ? (wait ? Infinity : 0) : parseDuration(timeout);

/** The moments to look at the store: now, at each piece of news that matters, and last of all when the time is up. */
export async function* wakeups(
  { eventBus, signal }: Pick<Call, 'eventBus' | 'signal'>,
  ms: number,
  matters: (event: EngineEvent) => boolean,
): AsyncGenerator<{ isLast: boolean }> {
  const changed = new Wakeup();
  using _ = eventBus.listen((event) => (event.kind === 'resync' || matters(event)) && changed.ring());
  for (const until = Date.now() + ms; Date.now() < until;) {
    yield { isLast: false };
    await changed.wait(Math.max(0, Math.min(SAFETY_POLL_MS, until - Date.now())), signal);
  }
  yield { isLast: true };
}
