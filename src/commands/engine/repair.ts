import { writeWhole } from '../../home/files.ts';
import { localProfileNames } from '../../home/profiles.ts';
import { damagedCopies } from '../../home/redis-troubles.ts';
import { openStore } from '../../store/connection.ts';
import { publish } from '../../store/news.ts';
import { missedCount, repairLoss } from '../../store/repair.ts';
import type { Services } from '../context.ts';

let underWay: Promise<void> | undefined;
/** What the next command is to be told. */
let untold: string | undefined;

async function repair(services: Services): Promise<void> {
  const { settings, paths, log, store } = services;
  const count = await missedCount(store);
  if (count === undefined) return;
  const repairer = openStore(settings, paths, log);
  const { reinstated, waiting } = await repairLoss(repairer, count, localProfileNames(services)).finally(() =>
    repairer.disconnect(),
  );
  const copy = settings.redisUrl ? undefined : damagedCopies(paths).at(-1);
  untold = [
    "Redis's data were damaged or cut short, and have been repaired.",
    copy && `The last damaged append-only file is kept in ${copy}.`,
    reinstated > 0 && `Put back from the home's copies: ${reinstated}.`,
    waiting > 0 &&
      `Unfinished, and not sent again without your word: ${waiting}. See \`surf rounds --state needs_human\` and \`surf runs\`.`,
  ]
    .filter(Boolean)
    .join(' ');
  log.warn(untold);
  await writeWhole(paths.lastRepair, `${new Date().toISOString()}: ${untold}`);
  await publish(store, { kind: 'resync' });
}

/** Repairs the store if Redis has lost writes that it had confirmed. `warn` is told of a repair, once. */
export async function ensureStoreIsWhole(services: Services, warn?: (warning: string) => void): Promise<void> {
  if (underWay ?? (await missedCount(services.store)) !== undefined)
    await (underWay ??= repair(services).finally(() => (underWay = undefined)));
  if (!warn || !untold) return;
  warn(untold);
  untold = undefined;
}
