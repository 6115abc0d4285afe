import { setTimeout as sleep } from 'node:timers/promises';
import type { Round } from '../../machines/round/record.ts';
import { nonceOf } from '../../machines/round/sentinel.ts';
import { LeasedTab } from '../../src/browser/leased-tab.ts';
import type { Services } from '../../src/engine/services.ts';
import { failureOf, messageOf } from '../../src/base/errors.ts';
import { crashWindow } from '../../src/base/crash-window.ts';
import { TimeoutError } from '../../src/base/time.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { advance } from '../../src/store/advance.ts';
import { writeHeartbeat } from '../../src/store/progress.ts';
import { claimLease, type JobLock, type Lease } from '../../src/store/leases.ts';
import { findRound } from '../../src/store/records.ts';
import { isUsableAgain } from './opening/recheck.ts';
import { isolateIfSuspect } from './crash-isolation.ts';
import { RoundRunner } from './runner.ts';

const MAX_ATTACH_PAUSE_MS = 2000;
/** A daemon that is restarting is back within this many attempts. */
const TRANSIENT_FAILURES = 8;
/** The errors that a retry will not cure: the browser is away, or the site's file is damaged or gone. */
const PERSISTENT_ERROR = /^(browser_|file_damaged|unknown_provider)/;
/** A parked round's page that nobody uses is reloaded once in this many of the reaper's intervals. */
const STALE_PAGE_CHECKS = 10;

async function leaseTab({ paths, settings }: Services, { tabId, epoch }: Lease, { request, step }: Round) {
  const config = { page: providerNamed(request.provider).page, nonce: nonceOf(request.sentinel) };
  const pageMs = settings.pageSeconds * 1000;
  return LeasedTab.open({ hubSocket: paths.hubSocket, tabId, epoch, acting: step !== 'needsHuman', pageMs, config });
}

/** Reports that a round is waiting for its tab. It can still be cancelled, though without reading the page. */
async function reportMissingTab(
  { store, log }: Services,
  lease: Lease,
  round: Round,
  error: unknown,
  failures: number,
): Promise<void> {
  log.warn({ round: round.id }, `Cannot reach tab ${lease.tabId}: ${messageOf(error)}`);
  const cause = failureOf(error);
  const lasting = PERSISTENT_ERROR.test(cause.code) ? cause.code : undefined;
  if (!lasting && failures < TRANSIENT_FAILURES) return;
  const waitingFor = { code: lasting ?? 'tab_unavailable', message: messageOf(error) };
  await writeHeartbeat(store, round.id, { chars: 0, waitingFor });
  if (!round.cancelRequested) return;
  await advance(store, round.id, { type: 'interrupted' }, { lease });
  await advance(store, round.id, { type: 'withdrawn', sent: round.sent }, { lease });
}

/**
 * Runs an admitted round, or checks a parked one's page. Whatever goes wrong, it does what the next worker would do
 * after a crash: it takes a new lease, and the machine decides from the record where to go on.
 */
export async function runRoundJob(services: Services, lock: JobLock, lockLost: AbortSignal): Promise<void> {
  const { store, log, settings } = services;
  let pageHung = false;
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

    using tab = await leaseTab(services, lease, round).catch((error: unknown) =>
      reportMissingTab(services, lease, round, error, failures).then(() => undefined),
    );
    if (tab) {
      if (failures > 0) await writeHeartbeat(store, round.id, { chars: 0 });
      const letGo = (): void => tab[Symbol.dispose]();
      lockLost.addEventListener('abort', letGo);
      try {
        using runner = new RoundRunner(services, lease, tab, round);
        if (!isParked) return await runner.run({ type: 'leased', pageHung });
        if (await isUsableAgain(runner, STALE_PAGE_CHECKS * settings.reapSeconds * 1000))
          await runner.run({ type: 'page.usable' });
      } catch (error) {
        pageHung = error instanceof TimeoutError;
        log.warn({ round: round.id, epoch: lease.epoch }, `Lost the tab: ${messageOf(error).split('\n')[0]}`);
      } finally {
        lockLost.removeEventListener('abort', letGo);
      }
    }
    if (isParked) return;
  }
}
