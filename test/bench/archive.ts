import { randomUUID } from 'node:crypto';
import type { Round } from '../../machines/round/record.ts';
import { MAX_ENDED_IN_REDIS } from '../../src/store/archive-write.ts';
import { keys } from '../../src/store/keys.ts';
import { benchWorld, bounded, eventually, inTurns, ratio, timeSurf, type Figure } from './measure.ts';
import { info, storeCopies, untilSaved } from './scale.ts';

const [OLD, AT_ONCE] = [100_000, 10_000];
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

/** Old rounds, with the default settings: the engine moves them to the home by itself. */
export async function archive(): Promise<Figure[]> {
  await using world = await benchWorld();
  const { id: newest } = await world.ended(await world.ask('Name a prime.'));
  const ids: string[] = [];
  for (let from = 0; from < OLD; from += AT_ONCE) {
    // One every five minutes, from two days ago back to a year ago.
    const aged = ({ request, createdAt }: Round, number: number): Partial<Round> => {
      const at = createdAt - 2 * DAY_MS - (from + number) * 5 * MINUTE_MS;
      const [id, own] = [`r${at.toString(36)}old`, randomUUID()];
      ids.push(id);
      return {
        id,
        createdAt: at,
        updatedAt: at,
        acceptedAt: at,
        endedAt: at,
        conversation: { id: own, url: `https://chatgpt.com/c/${own}` },
        request: { ...request, key: own, sentinel: own, fingerprint: own, label: `batch-${from}` },
      };
    };
    await storeCopies(world, newest, AT_ONCE, aged);
    await eventually(async () => (await world.redis().zcard(keys.all)) <= MAX_ENDED_IN_REDIS);
  }
  await untilSaved(world);
  const { total } = await world.call('rounds', { summary: true });
  if (total !== OLD + 1) throw new Error(`${total} rounds are stored, not ${OLD + 1}.`);

  let turn = 0;
  const times = await inTurns(41, {
    fresh: () => timeSurf(world, ['result', newest]),
    // Another each time, from all over the year.
    old: () => timeSurf(world, ['result', ids[OLD - 1 - 2200 * turn++]!]),
  });
  return [
    bounded('Redis with 100,000 old rounds', (await info(world, 'used_memory')) / 2 ** 20, 'MB', 50),
    ratio('result of an old round', times.old, times.fresh, 'a new one', 1.5),
  ];
}
