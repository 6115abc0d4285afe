import { failure } from '../base/errors.ts';
import { Wakeup } from '../base/time.ts';
import type { ChangeView } from '../contract/rounds/views.ts';
import type { EngineEvent } from '../store/event-bus.ts';
import { readJournal } from '../store/journal.ts';
import type { Call } from './services.ts';

/** Most changes are published. This poll catches the others, such as the end of a cooldown. */
const SAFETY_POLL_MS = 5000;

/** Yields whenever the store should be read: now, at each event that `matters`, at each poll, and when `ms` is up. */
export async function* wakeups(
  { eventBus, signal }: Pick<Call, 'eventBus' | 'signal'>,
  ms: number,
  matters: (event: EngineEvent) => boolean,
  pollMs?: () => number | undefined,
): AsyncGenerator<{ isLast: boolean }> {
  const changed = new Wakeup();
  using _ = eventBus.listen((event) => (event.kind === 'resync' || matters(event)) && changed.ring());
  for (const until = Date.now() + ms; Date.now() < until;) {
    yield { isLast: false };
    await changed.wait(Math.max(0, Math.min(pollMs?.() ?? SAFETY_POLL_MS, until - Date.now())), signal);
  }
  yield { isLast: true };
}

/** The error that `result` gives for a round, panel or run that has not ended. */
export function notFinished(view: { id: string; waiting: { message: string } | null }, status: string, hint?: string) {
  const message = `${status}.${view.waiting ? ` ${view.waiting.message}` : ''}`;
  return failure('not_finished', message, { details: { id: view.id }, hint });
}

/** For `watch`: returns a function that sends the caller the journal entries of these rounds that it has yet to see. */
export function journalSender({ store, update }: Call<ChangeView>): (ids: string[]) => Promise<void> {
  const seen = new Map<string, number>();
  return async (ids) => {
    const journals = await Promise.all(ids.map((id) => readJournal(store, id, seen.get(id))));
    ids.forEach((id, at) => seen.set(id, (seen.get(id) ?? 0) + journals[at]!.length));
    const changes = journals.flat();
    // One round's journal is in order already, even if the clock has been set back.
    if (ids.length > 1) changes.sort((one, other) => one.at.localeCompare(other.at));
    for (const change of changes) update(change);
  };
}
