import { desktopOf, type DesktopText } from '../../engine/desktop.ts';
import { waitingFailure } from '../../engine/rounds/view.ts';
import type { Services } from '../../engine/services.ts';
import { kindOf, subjectOf, type Notice, type Notifier } from './notice.ts';

/** Notices that come within this time of the first are shown with it. */
const GATHER_MS = 1000;
/** The least time between two notifications, however many rounds end. */
const SPACING_MS = 10_000;
/** A run that ends sooner than this is not announced, since whoever started it is still looking. */
const UNWATCHED_MS = 30_000;

const outcomes = {
  needs_human: 'waiting for you',
  waiting: 'held up',
  failed: 'failed',
  captured: 'answered',
  completed: 'completed',
};

function isWorthShowing(notice: Notice): boolean {
  const [state, { at }] = [subjectOf(notice), notice.change];
  // A cancellation is not announced, since whoever cancelled it knows.
  if (!(state in outcomes)) return false;
  // A round that has a continuation or a repair has not failed yet.
  if ('round' in notice && notice.round?.continued_in) return false;
  if (!('run' in notice) || !notice.run || state === 'needs_human') return true;
  return notice.run.schedule === null
    ? Date.parse(at) - Date.parse(notice.run.created_at) >= UNWATCHED_MS
    : state === 'failed';
}

function describeOne(notice: Notice): DesktopText {
  const [state, { id }] = [subjectOf(notice), notice.change];
  const [view, title] = 'run' in notice ? [notice.run, notice.run?.name] : [notice.round, notice.round?.title];
  const reason = view?.error ?? ('round' in notice && notice.round ? waitingFailure(notice.round) : undefined);
  const lines = [view?.label ?? title ?? id, reason?.message, reason?.hint];
  return {
    title: `surf: a ${kindOf(notice)} ${state === 'failed' ? 'has' : 'is'} ${outcomes[state as keyof typeof outcomes]}`,
    body: lines.filter(Boolean).join('\n'),
  };
}

function describe(notices: Notice[]): DesktopText {
  if (notices.length === 1) return describeOne(notices[0]!);
  const counts = Object.entries(outcomes).flatMap(([state, words]) => {
    const count = notices.filter((notice) => subjectOf(notice) === state).length;
    return count > 0 ? `${count} ${words}` : [];
  });
  const kinds = [...new Set(notices.map((notice) => `${kindOf(notice)}s`))].toSorted().join(' and ');
  return { title: `surf: ${notices.length} ${kinds}`, body: `${counts.join(', ')}\nSee: surf dashboard` };
}

/** Shows notices on the desktop, if there is one. A crash may lose one. */
export function desktopNotifier(services: Services): Notifier | undefined {
  const notify = desktopOf(services);
  if (!notify) return undefined;
  const gathered: Notice[] = [];
  let timer: NodeJS.Timeout | undefined;
  let shownAt = -Infinity;

  const show = (): void => {
    timer = undefined;
    shownAt = performance.now();
    notify(describe(gathered.splice(0)));
  };
  return async (notices) => {
    gathered.push(...notices.filter(isWorthShowing));
    if (gathered.length > 0) timer ??= setTimeout(show, Math.max(GATHER_MS, shownAt + SPACING_MS - performance.now()));
  };
}
