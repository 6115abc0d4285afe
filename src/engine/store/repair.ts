import { SurfError } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files.ts';
import { localProfileNames } from '../../home/profiles.ts';
import { damagedCopies } from '../../home/redis-errors.ts';
import { latestRoundIfNoAddress } from '../../home/store-address.ts';
import { isStored } from '../../store/archive-read.ts';
import { openStore } from '../../store/connection.ts';
import { publish } from '../../store/event-bus.ts';
import { missedCount, repairLoss } from '../../store/repair.ts';
import type { Services } from '../services.ts';

let underWay: Promise<void> | undefined;
/** The report of a repair, until a command has printed it. */
let unreportedRepair: string | undefined;

async function repair(services: Services): Promise<void> {
  const { settings, paths, log, store } = services;
  const count = await missedCount(store);
  if (count === undefined) return;
  const repairer = openStore(settings, paths, log);
  const { reinstated, waiting } = await repairLoss(repairer, count, localProfileNames(services)).finally(() =>
    repairer.disconnect(),
  );
  const copy = settings.redisUrl ? undefined : damagedCopies(paths).at(-1);
  unreportedRepair = [
    "Redis's data were damaged or cut short, and have been repaired.",
    copy && `The last damaged append-only file is kept in ${copy}.`,
    reinstated > 0 && `Put back from the home's copies: ${reinstated}.`,
    waiting > 0 &&
      `Unfinished, and not sent again without your word: ${waiting}. See \`surf rounds --state needs_human\` and \`surf runs\`.`,
  ]
    .filter(Boolean)
    .join(' ');
  log.warn(unreportedRepair);
  await writeAtomically(paths.lastRepair, `${new Date().toISOString()}: ${unreportedRepair}`);
  await publish(store, { kind: 'resync' });
}

/**
 * Refuses another home's Redis. With no note of its store and no write count, a home can tell only by its latest round.
 */
async function assertStoreIsOwn({ paths, store }: Services): Promise<void> {
  const id = latestRoundIfNoAddress(paths);
  if (id === undefined || store.home.writeCount?.read()) return;
  if (await isStored(store, id)) return store.home.remember();
  throw new SurfError('store_changed', `This home keeps its rounds in another Redis: this one lacks round ${id}.`, {
    hint: 'Run `surf down`, and put SURF_REDIS_URL back as it was. To change stores on purpose: surf down --forget-store',
  });
}

/** Refuses another store, and repairs one that has lost confirmed writes. `warn` is told of a repair, once. */
export async function ensureStoreIsWhole(services: Services, warn?: (warning: string) => void): Promise<void> {
  await assertStoreIsOwn(services);
  if (underWay ?? (await missedCount(services.store)) !== undefined)
    await (underWay ??= repair(services).finally(() => (underWay = undefined)));
  if (!warn || !unreportedRepair) return;
  warn(unreportedRepair);
  unreportedRepair = undefined;
}
