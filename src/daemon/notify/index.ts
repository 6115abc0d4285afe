import { hasEnded } from '../../../machines/round/state.ts';
import type { Services } from '../../commands/context.ts';
import { viewRounds } from '../../commands/rounds/view.ts';
import { crashWindow } from '../../home/crash-window.ts';
import { Bell } from '../../home/time.ts';
import type { Store } from '../../store/connection.ts';
import { isParkedAgain, readOutbox, removeFromOutbox, type OutboxEntry } from '../../store/notices.ts';
import { findRounds } from '../../store/records.ts';
import { desktopOutlet } from './desktop.ts';
import type { Notice, Outlet } from './notice.ts';
import { webhookOutlet } from './webhook.ts';

const PAGE = 200;
/** News is pushed; this is for an attempt that failed. */
const SAFETY_POLL_MS = 30_000;

async function noticesOf(store: Store, posted: OutboxEntry[]): Promise<Notice[]> {
  const repeats = await Promise.all(posted.map(({ change }) => isParkedAgain(store, change)));
  const entries = posted.filter((_, index) => !repeats[index]);
  const found = await findRounds(
    store,
    entries.map(({ change }) => change.id),
  );
  const views = await viewRounds(
    store,
    found.map(({ round }) => round),
  );
  return entries.map(({ change }) => ({ change, round: views.find(({ id }) => id === change.id) ?? null }));
}

async function emptyOutbox({ store, machine }: Services, outlets: Outlet[]): Promise<void> {
  for (;;) {
    const entries = await readOutbox(store, machine, PAGE);
    if (entries.length === 0) return;
    const notices = outlets.length > 0 ? await noticesOf(store, entries) : [];
    crashWindow('before', 'notify');
    for (const outlet of notices.length > 0 ? outlets : []) await outlet(notices);
    crashWindow('after', 'notify');
    await removeFromOutbox(store, machine, entries);
  }
}

/** Tells of the rounds that this machine submitted, wherever they ran. */
export async function notifyForever(services: Services): Promise<never> {
  const outlets = [webhookOutlet(services), desktopOutlet(services)].filter((outlet) => outlet !== undefined);
  const posted = new Bell();
  services.news.listen((item) => {
    const state = item.kind === 'change' ? item.change.state : undefined;
    if (item.kind === 'resync' || (state && (state === 'needs_human' || hasEnded(state)))) posted.ring();
  });
  for (; ; await posted.wait(SAFETY_POLL_MS)) {
    await emptyOutbox(services, outlets).catch((err: unknown) => services.log.error({ err }, 'Notifying failed.'));
  }
}
