import { setTimeout as sleep } from 'node:timers/promises';
import type { FailedAttempt, RoundEvent } from '../../machines/round/events.ts';
import type { Round } from '../../machines/round/record.ts';
import { nonceOf } from '../../machines/round/sentinel.ts';
import { isLasting, isWaitedOut } from '../../machines/round/stalls.ts';
import { LeasedTab } from '../../src/browser/leased-tab.ts';
import type { Services } from '../../src/engine/services.ts';
import { errnoOf, failureOf } from '../../src/base/errors.ts';
import { crashWindow } from '../../src/base/crash-window.ts';
import { TimeoutError } from '../../src/base/time.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { advance } from '../../src/store/advance.ts';
import { writeHeartbeat } from '../../src/store/progress.ts';
import { claimLease, type JobLock, type Lease } from '../../src/store/leases.ts';
import { findRound } from '../../src/store/records.ts';
import { isCheckDue, isUsableAgain } from './opening/recheck.ts';
import { isolateIfSuspect } from './crash-isolation.ts';
import { RoundRunner } from './runner.ts';

const MAX_ATTACH_PAUSE_MS = 2000;
/** A daemon that is restarting is back within this many attempts. */
const TRANSIENT_FAILURES = 8;

/** Leases the round's tab and does `work` in it. The tab is let go at once if the job loses its lock. */
async function inTab(
  services: Services,
  lease: Lease,
  round: Round,
  lockLost: AbortSignal,
  work: (runner: RoundRunner) => Promise<void>,
): Promise<void> {
  const { request, step } = round;
  using tab = await LeasedTab.open({
    hubSocket: services.paths.hubSocket,
    tabId: lease.tabId,
    epoch: lease.epoch,
    acting: step !== 'needsHuman',
    pageMs: services.settings.pageSeconds * 1000,
    config: { page: providerNamed(request.provider).page, nonce: nonceOf(request.sentinel) },
  });
  // The round's own tab has been closed, and only the site can say what became of its prompt.
  if (tab.isUnopened && step !== 'needsHuman' && round.sent !== 'no')
    await tab.page.goto(round.conversation?.url ?? providerNamed(request.provider).newChatUrl);
  const letGo = (): void => tab[Symbol.dispose]();
  lockLost.addEventListener('abort', letGo);
  using runner = new RoundRunner(services, lease, tab, round);
  await work(runner).finally(() => lockLost.removeEventListener('abort', letGo));
}

/** Counts an error. One that is waited out, such as a closed browser, does not add to the count of the others. */
function attemptAfter(last: FailedAttempt | undefined, error: unknown): FailedAttempt {
  const { code: given, message } = failureOf(error);
  const code = ['ECONNREFUSED', 'ENOENT'].includes(errnoOf(error) ?? '') ? 'engine_unavailable' : given;
  const earlier = last && isWaitedOut(last.code) === isWaitedOut(code) ? last.attempts : 0;
  return { code, message: message.split('\n')[0]!, attempts: earlier + 1 };
}

/** Says what a round is waiting for, and lets the machine decide. It can be cancelled, though without reading the page. */
async function reportFailure({ store }: Services, lease: Lease, round: Round, failed: FailedAttempt): Promise<void> {
  const { code, message, attempts } = failed;
  const isKnown = isWaitedOut(code) && code !== 'engine_unavailable';
  if (!isKnown && !isLasting(failed) && attempts <= TRANSIENT_FAILURES) return;
  const waitingFor = { code: isKnown ? code : 'tab_unavailable', message };
  // A round that is about to be parked has its reason in its record, and must not resume with a stale one here.
  const isParking = isLasting(failed) && !isWaitedOut(code);
  await writeHeartbeat(store, round.id, { chars: 0, ...(!isParking && { waitingFor }) });
  const events: RoundEvent[] = round.cancelRequested
    ? [{ type: 'interrupted' }, { type: 'withdrawn', sent: round.sent }]
    : [{ type: 'attempt.failed', ...failed }];
  for (const event of events) await advance(store, round.id, event, { lease });
}

/** Resumes a parked round if its obstacle has gone. The reaper queues the next check. */
async function checkParked(services: Services, lease: Lease, round: Round, lockLost: AbortSignal): Promise<void> {
  try {
    if (!(await isCheckDue(services, round))) return;
    await inTab(services, lease, round, lockLost, async (runner) => {
      if (await isUsableAgain(runner)) await runner.run({ type: 'page.usable' });
    });
  } catch (error) {
    services.log.debug({ round: round.id }, `Cannot check tab ${lease.tabId}: ${failureOf(error).message}`);
  }
}

/**
 * Runs an admitted round, or checks a parked one's page. Whatever goes wrong, it does what the next worker would do
 * after a crash: it takes a new lease, and the machine decides from the record where to go on.
 */
export async function runRoundJob(services: Services, lock: JobLock, lockLost: AbortSignal): Promise<void> {
  const { store, log } = services;
  let pageHung = false;
  let failed: FailedAttempt | undefined;
  for (let failures = 0; !lockLost.aborted; failures++) {
    if (failures > 0) await sleep(Math.min(25 * 2 ** failures, MAX_ATTACH_PAUSE_MS));
    const round = (await findRound(store, lock.roundId))?.round;
    if (!round) return;
    const isParked = round.step === 'needsHuman';
    using _isolation = isParked ? undefined : await isolateIfSuspect(round);
    crashWindow('before', 'claim');
    const lease = await claimLease(store, lock);
    if (!lease) return;
    crashWindow('after', 'claim');
    if (isParked) return checkParked(services, lease, round, lockLost);

    let runner: RoundRunner | undefined;
    try {
      return await inTab(services, lease, round, lockLost, async (started) => {
        runner = started;
        if (failures > 0) await writeHeartbeat(store, round.id, { chars: 0 });
        await runner.run({ type: 'leased', pageHung, wasEvicted: runner.tab.wasEvicted, lastError: failed?.message });
      });
    } catch (error) {
      if (runner) pageHung = error instanceof TimeoutError;
      // Once a lease has been committed, the machine counts its loss.
      const wasCommitted = !!runner && runner.round.leasedAt !== round.leasedAt;
      failed = attemptAfter(wasCommitted ? undefined : failed, error);
      const what = runner ? 'Lost the tab' : `Cannot reach tab ${lease.tabId}`;
      log.warn({ round: round.id, epoch: lease.epoch }, `${what}: ${failed.message}`);
      if (!wasCommitted) await reportFailure(services, lease, round, failed);
    }
  }
}
