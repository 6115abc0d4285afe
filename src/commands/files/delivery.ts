import { join } from 'node:path';
import { failureOf, messageOf } from '../../contract/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { crashWindow } from '../../home/crash-window.ts';
import { writeOutput } from '../../home/files.ts';
import { findRound, readText } from '../../store/records.ts';
import { isDelivered, markDelivered, undeliveredRounds } from '../../store/retention.ts';
import { saveArtifacts } from './artifacts.ts';
import type { Call, Services } from '../context.ts';
import { writeFormatted } from './formatted-files.ts';
import { settlePanel } from '../panels/settle.ts';
import { queueSequel } from '../asking/sequels.ts';
import { keepBindingTrue } from '../tabs/tab-choice.ts';
import { writeReceipt } from './receipt.ts';

/** Only the daemon delivers, so this is the whole guard: a second writing could land on the caller's changes. */
const underWay = new Map<string, Promise<boolean>>();

async function deliverNow(services: Services, id: string): Promise<boolean> {
  const { store, machine, paths } = services;
  const loaded = await findRound(store, id);
  if (!loaded || loaded.round.endedAt === null || (await isDelivered(store, machine, id))) return false;
  const { round } = loaded;
  const folder = join(paths.receipts, id);
  const output = round.step === 'captured' ? round.request.output : null;
  crashWindow('before', 'deliver');
  // A binding that has been damaged since is reported by the next round that needs it.
  await keepBindingTrue(round).catch((error: unknown) => services.log.warn({ round: id }, messageOf(error)));
  await Promise.all([
    round.request.files && writeFormatted(services, id),
    output !== null && readText(store, id, 'answer').then((answer) => writeOutput(output, id, answer)),
    writeReceipt(services, round, folder),
    saveArtifacts(services, round, round.request.modes?.saves),
    queueSequel(store, round),
    settlePanel(store, round).then((owed) => owed && writeOutput(owed.file, round.request.panel!.id, owed.text)),
  ]);
  crashWindow('after', 'deliver');
  await markDelivered(store, loaded);
  return true;
}

/** Writes an ended round's output file and receipt, once. False if there was nothing to do. */
export function deliver(services: Services, id: string): Promise<boolean> {
  const delivery = underWay.get(id) ?? deliverNow(services, id).finally(() => underWay.delete(id));
  underWay.set(id, delivery);
  return delivery;
}

/** Delivers each ended round that is still owed, and counts them. */
export async function deliverOwed(services: Services): Promise<number> {
  let delivered = 0;
  // Whoever waits for a round is told why its file cannot be written; here it is only tried again.
  for (const id of await undeliveredRounds(services.store, services.machine))
    delivered += await deliver(services, id).then(Number, () => 0);
  return delivered;
}

/** A file that cannot be written fails a wait, unless the caller has named another place. */
export async function awaitDelivery(call: Call, id: string, asked: ParsedInputOf<'result'>): Promise<void> {
  // A delivery that was already under way may have begun before the round ended.
  await deliver(call, id)
    .then((delivered) => delivered || deliver(call, id))
    .catch((error: unknown) => {
      if (asked.wait && !asked.output && !asked.output_dir) throw error;
      call.warn(failureOf(error).message);
    });
}
