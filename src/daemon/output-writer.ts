import { hasEnded } from '../../machines/round/state.ts';
import type { Services } from '../engine/services.ts';
import { ensureStoreIsWhole } from '../engine/store/repair.ts';
import { writeOwedFiles, writeAllOwedFiles } from '../engine/output/owed-files.ts';
import { writeFormatted } from '../engine/output/formatted-files.ts';
import { messageOf } from '../base/errors.ts';
import { findRound } from '../store/records.ts';

/** Writes the output files of this machine's rounds as they progress, whether or not anybody is waiting. */
export function startOutputWriter(services: Services): void {
  const { store, eventBus, machine, settings, log } = services;
  /** For each round whose files are being written: whether it has changed since that write began. */
  const isBehind = new Map<string, boolean>();

  async function writeProgress(id: string): Promise<void> {
    if (isBehind.has(id)) return void isBehind.set(id, true);
    try {
      do {
        isBehind.set(id, false);
        const round = (await findRound(store, id))?.round;
        if (!round?.request.files || round.request.machine !== machine || hasEnded(round.step)) return;
        await writeFormatted(services, id);
      } while (isBehind.get(id));
    } finally {
      isBehind.delete(id);
    }
  }

  /** Writes the files that are still owed after a lost event, a daemon's crash or a failed write. */
  async function catchUpForever(): Promise<void> {
    await ensureStoreIsWhole(services)
      .then(() => writeAllOwedFiles(services))
      .catch((error: unknown) => log.warn(messageOf(error)));
    setTimeout(() => void catchUpForever(), settings.reapSeconds * 1000);
  }

  void catchUpForever();
  eventBus.listen((event) => {
    if (event.kind !== 'change' && event.kind !== 'glimpse') return;
    const work =
      event.kind === 'change' && hasEnded(event.change.state)
        ? writeOwedFiles(services, event.id)
        : writeProgress(event.id);
    work.catch((error: unknown) => log.warn({ round: event.id }, messageOf(error)));
  });
}
