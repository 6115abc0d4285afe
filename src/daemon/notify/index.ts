import { hasEnded } from '../../../machines/round/state.ts';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import type { Services } from '../../engine/services.ts';
import { viewRounds } from '../../engine/rounds/view.ts';
import { viewRun } from '../../engine/workflows/view.ts';
import { crashWindow } from '../../base/crash-window.ts';
import { Wakeup } from '../../base/time.ts';
import { isAskingAgain, isParkedAgain, readOutbox, removeFromOutbox, type OutboxEntry } from '../../store/notices.ts';
import { findRounds } from '../../store/records.ts';
import { findRuns } from '../../store/runs.ts';
import { desktopNotifier } from './desktop.ts';
import type { Notice, Notifier } from './notice.ts';
import { webhookNotifier } from './webhook.ts';

const PAGE = 200;
/** Events wake the loop. This poll only retries an attempt that failed. */
const SAFETY_POLL_MS = 30_000;

async function noticeOf(services: Services, { change }: OutboxEntry): Promise<Notice[]> {
  const { store } = services;
  if (!('step' in change)) {
    if (await isAskingAgain(store, change)) return [];
    const [found] = await findRuns(store, [change.id]);
    return [{ change, run: found ? await viewRun(services, found.run) : null }];
  }
  if (await isParkedAgain(store, change)) return [];
  const found = await findRounds(store, [change.id]);
  const [round = null] = await viewRounds(
    store,
    found.map((one) => one.round),
  );
  return [{ change, round }];
}

async function emptyOutbox(services: Services, notifiers: Notifier[]): Promise<void> {
  const { store, machine } = services;
  for (;;) {
    const entries = await readOutbox(store, machine, PAGE);
    if (entries.length === 0) return;
    const notices =
      notifiers.length > 0 ? (await Promise.all(entries.map((entry) => noticeOf(services, entry)))).flat() : [];
    crashWindow('before', 'notify');
    for (const notifier of notices.length > 0 ? notifiers : []) await notifier(notices);
    crashWindow('after', 'notify');
    await removeFromOutbox(store, machine, entries);
  }
}

/** Sends notifications for the rounds and runs that this machine submitted, wherever they ran. */
export async function notifyForever(services: Services): Promise<never> {
  const notifiers = [await webhookNotifier(services), desktopNotifier(services)].filter((one) => one !== undefined);
  const posted = new Wakeup();
  services.eventBus.listen((event) => {
    // A round that is parked, or whose wait is announced, has its reason as the detail.
    const hasRoundStopped = event.kind === 'change' && (hasEnded(event.change.state) || event.change.detail !== null);
    const hasRunStopped =
      event.kind === 'run' &&
      event.change !== undefined &&
      (event.change.state === 'needs_human' || runHasEnded(event.change.state));
    if (event.kind === 'resync' || hasRunStopped || hasRoundStopped) posted.ring();
  });
  for (; ; await posted.wait(SAFETY_POLL_MS)) {
    await emptyOutbox(services, notifiers).catch((err: unknown) => services.log.error({ err }, 'Notifying failed.'));
  }
}
