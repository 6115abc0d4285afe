import { pino } from 'pino';
import type { Round } from '../../machines/round/record.ts';
import { mintRoundId } from '../../src/contract/ids.ts';
import { openStore, runScript } from '../../src/store/connection.ts';
import { recordWrite } from '../../src/store/journal.ts';
import { keys } from '../../src/store/keys.ts';
import { indexesOf } from '../../src/store/indexes.ts';
import { loadRound } from '../../src/store/records.ts';
import type { World } from '../support/world.ts';
import { benchWorld, bounded, eventually, inTurns, ratio, timeSurf, type Figure } from './measure.ts';

const [STORED, QUEUED, BATCH] = [100_000, 10_000, 100];
const PROMPT = 'Queued.';

async function inBatches(count: number, make: (number: number) => Promise<unknown>) {
  for (let from = 0; from < count; from += BATCH)
    await Promise.all(Array.from({ length: Math.min(BATCH, count - from) }, (_, offset) => make(from + offset)));
}

export const info = async (world: World, field: string) =>
  Number(new RegExp(`${field}:(\\d+)`).exec(await world.redis().info())![1]);

export const untilSaved = (world: World) =>
  eventually(async () => (await info(world, 'aof_rewrite_in_progress')) === 0);

const older = ({ createdAt }: Round, number: number): Partial<Round> => ({ createdAt: createdAt - number });

const primes: (number: number) => [prompt: string, answer: string] = () => ['Name a prime.', 'Seven.'];

/** Copies of a round that really ran, journal and all: running this many would take a day. */
export async function storeCopies(world: World, id: string, count = STORED, vary = older, texts = primes) {
  const store = openStore({ redisUrl: null }, world.paths, pino({ enabled: false }));
  const [{ round, revision }, journal] = await Promise.all([
    loadRound(store, id),
    store.lrange(keys.journal(id), 0, -1),
  ]);
  await inBatches(count, (number) => {
    const copy: Round = { ...round, id: mintRoundId(), ...vary(round, number) };
    const writes = [recordWrite(copy, revision), ['RPUSH', keys.journal(copy.id), ...journal]];
    if (copy.request.key !== round.request.key) writes.push(['SET', keys.byKey(copy.request.key!), copy.id]);
    return runScript(
      store,
      'create',
      copy.id,
      { indexes: indexesOf(copy), writes, byRequest: keys.byRequest(copy.id), expiresAt: Number.MAX_SAFE_INTEGER },
      ...texts(number),
    );
  });
  store.disconnect();
}

export async function scale(): Promise<Figure[]> {
  await using empty = await benchWorld();
  await using full = await benchWorld();
  const ids = new Map<World, string>();
  for (const world of [empty, full]) {
    ids.set(world, (await world.ended(await world.ask('Name a prime.'))).id);
    await world.call('account', { action: 'pause' });
  }
  await storeCopies(full, ids.get(full)!);
  const before = await info(full, 'used_memory');
  await inBatches(QUEUED, (number) => full.ask(`${PROMPT} ${number}`));
  const bytesEach = ((await info(full, 'used_memory')) - before) / QUEUED - PROMPT.length;
  await untilSaved(full);

  const figures: Figure[] = [];
  const commands = {
    'a page of rounds': () => ['rounds'],
    'status ID': (world: World) => ['status', ids.get(world)!],
    dispatch: () => ['ask', 'More.', '--detach', '--again'],
  };
  for (const [name, args] of Object.entries(commands)) {
    const times = await inTurns(31, {
      empty: () => timeSurf(empty, args(empty)),
      full: () => timeSurf(full, args(full)),
    });
    figures.push(ratio(`${name}, 10,000 queued and 100,000 stored`, times.full, times.empty, 'empty', 1.2));
  }
  return [...figures, bounded('a queued round in Redis, beyond its prompt', bytesEach / 1024, 'KB', 8)];
}
