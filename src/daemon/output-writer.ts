import { hasEnded } from '../../machines/round/state.ts';
import type { Services } from '../engine/services.ts';
import { ensureStoreIsWhole } from '../engine/store/repair.ts';
import { writeOwedFiles, writeAllOwedFiles } from '../engine/output/owed-files.ts';
import { writeFormatted } from '../engine/output/formatted-files.ts';
import { messageOf } from '../base/errors.ts';
import { findRound } from '../store/records.ts';

/** Writes this machine's files as its rounds go, whether or not anybody is waiting. */
export function keepFilesWritten(services: Services): void {
  const { store, eventBus, machine, settings, log } = services;
  /** The rounds that are being written, and whether more has happened since. */
  const isBehind = new Map<string, boolean>();

  async function keepUp(id: string): Promise<void> {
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

  /** Makes up for lost news, a daemon's death and files that could not be written. */
  async function catchUpForever(): Promise<void> {
    await ensureStoreIsWhole(services)
      .then(() => writeAllOwedFiles(services))
      .catch((error: unknown) => log.warn(messageOf(error)));
    setTimeout(() => void catchUpForever(), settings.reapSeconds * 1000);
  }

  void catchUpForever();
  eventBus.listen((item) => {
    if (item.kind !== 'change' && item.kind !== 'glimpse') return;
    const work =
      item.kind === 'change' && hasEnded(item.change.state) ? writeOwedFiles(services, item.id) : keepUp(item.id);
    work.catch((error: unknown) => log.warn({ round: item.id }, messageOf(error)));
  });
}
