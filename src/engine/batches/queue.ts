import type { QueuedBatch } from '../../contract/batches/views.ts';
import { mintRoundId } from '../../contract/ids.ts';
import type { Call } from '../services.ts';
import type { PlannedRow } from './requests.ts';
import { forgetRow } from './standing.ts';

/** Redis has only a few seconds to confirm a round, so this bounds the prompts that it is given at once. */
const CHARS_TOGETHER = 1_000_000;

/**
 * Queues the first of these rows, and as many after it as fit. They are checked one by one, and then stored at once, so
 * that they share Redis's sync to the disk. If a row is refused, those before it are stored all the same.
 */
export async function queueTogether(call: Pick<Call, 'run'>, rows: PlannedRow[]): Promise<QueuedBatch['rounds']> {
  // Rounds of the same millisecond run in the order of their ids.
  const ids = rows.map(mintRoundId).toSorted();
  const rounds: Promise<QueuedBatch['rounds'][number]>[] = [];
  const held: (() => void)[] = [];
  let chars = 0;
  try {
    for (const [at, { line, key, request }] of rows.entries()) {
      const asked = { ...request(), request_id: ids[at]! };
      await new Promise((checked, refused) => {
        const beforeStoring = (): Promise<void> => new Promise((store) => checked(held.push(store)));
        const round = call.run('ask', asked, { beforeStoring }).then(({ id, attached }) => {
          forgetRow(key);
          return { line, id, key, attached };
        });
        rounds.push(round);
        round.then(checked, refused);
      });
      if ((chars += asked.prompt!.length) > CHARS_TOGETHER) break;
    }
  } finally {
    for (const store of held) store();
    await Promise.allSettled(rounds);
  }
  return Promise.all(rounds);
}
