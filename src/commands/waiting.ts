import { parseDuration } from '../contract/duration.ts';
import { Bell } from '../home/time.ts';
import type { Item } from '../store/news.ts';
import type { Call } from './context.ts';

/** News is pushed; this catches what has none, such as the end of a cooldown. */
export const SAFETY_POLL_MS = 5000;

export const waitMsOf = ({ wait, timeout }: { wait: boolean; timeout?: string | number }): number =>
  timeout === undefined ? (wait ? Infinity : 0) : parseDuration(timeout);

/** The moments to look at the store: now, at each piece of news that matters, and last of all when the time is up. */
export async function* looks(
  { news, signal }: Pick<Call, 'news' | 'signal'>,
  ms: number,
  matters: (item: Item) => boolean,
): AsyncGenerator<{ isLast: boolean }> {
  const changed = new Bell();
  using _ = news.listen((item) => (item.kind === 'resync' || matters(item)) && changed.ring());
  for (const until = Date.now() + ms; Date.now() < until;) {
    yield { isLast: false };
    await changed.wait(Math.max(0, Math.min(SAFETY_POLL_MS, until - Date.now())), signal);
  }
  yield { isLast: true };
}
