import { randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import type { Round } from '../../machines/round/record.ts';
import { openStore } from '../../src/store/connection.ts';
import { indexesOf } from '../../src/store/indexes.ts';
import { dumpRecord, recordIn, rowOf } from '../../src/store/record-dumps.ts';
import type { World } from '../support/world.ts';
import { benchWorld, bounded, inTurns, ms, ratio, timed, timeSurf, type Figure } from './measure.ts';

const [ROUNDS, AT_ONCE, LONG_THREAD] = [100_000, 500, 200];
const [PROMPT_WORDS, ANSWER_WORDS, VOCABULARY] = [20, 180, 100_000];
const EVERY_MS = 5 * 60_000;
const SYLLABLES = 'ka to mi ra su no lo vi da pu cho an or ek ti'.split(' ');

/** The word of this rank, from 0. */
const wordAt = (rank: number): string =>
  (rank + SYLLABLES.length)
    .toString(SYLLABLES.length)
    .replaceAll(/./g, (digit) => SYLLABLES[Number.parseInt(digit, SYLLABLES.length)]!);

let seed = 1;
const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** Words by Zipf's law, as in any language: the first is in every round, and one near the last is in about 20. */
const textOf = (words: number): string =>
  Array.from({ length: words }, () => wordAt(Math.floor(VOCABULARY ** random()) - 1)).join(' ');

/** Archives a year of rounds, each with its own text. Every fourth is a follow-up, and the last 200 are one thread. */
async function archiveYear(world: World, model: string): Promise<string> {
  const store = openStore({ redisUrl: null }, world.paths, pino({ enabled: false }));
  const dump = (await dumpRecord(store, model))!;
  const original = recordIn(dump) as Round;
  let previous = original;
  const next = (number: number) => {
    const at = original.createdAt - (ROUNDS - number) * EVERY_MS;
    const [own, prompt] = [randomUUID(), textOf(PROMPT_WORDS)];
    const parent = number % 4 === 3 || number > ROUNDS - LONG_THREAD ? previous : undefined;
    const round: Round = {
      ...original,
      id: `r${at.toString(36)}${own.slice(0, 8)}`,
      createdAt: at,
      updatedAt: at,
      acceptedAt: at,
      endedAt: at,
      conversation: parent?.conversation ?? { id: own, url: `https://chatgpt.com/c/${own}` },
      request: { ...original.request, sentinel: own, title: prompt.slice(0, 120), parentId: parent?.id ?? null },
    };
    const record = { record: JSON.stringify(round), places: JSON.stringify(indexesOf(round)) };
    const copy = { ...dump, id: round.id, fields: { ...dump.fields, ...record, prompt, answer: textOf(ANSWER_WORDS) } };
    previous = round;
    return { dump: copy, row: rowOf(copy, round) };
  };
  for (let from = 0; from < ROUNDS; from += AT_ONCE)
    await store.home.archive.add(Array.from({ length: AT_ONCE }, (_, offset) => next(from + offset)));
  store.disconnect();
  return previous.id;
}

const stated = (measure: string, value: string): Figure => ({ measure, value, target: 'none', holds: undefined });

export async function search(): Promise<Figure[]> {
  await using world = await benchWorld();
  const { id } = await world.ended(await world.ask('Name a prime.'));
  const longThread = await archiveYear(world, id);

  // The longest that the daemon keeps a caller waiting while it builds the index.
  let [isBuilt, stallMs] = [false, 0];
  const building = timed(() => world.call('threads')).finally(() => (isBuilt = true));
  for (; !isBuilt; await new Promise((resolve) => setTimeout(resolve, 100)))
    stallMs = Math.max(stallMs, await timed(() => world.call('status', { id })));
  const buildMs = await building;

  await world.surf(['down']);
  await world.surf(['up']);
  const firstMs = await timeSurf(world, ['threads', wordAt(5000)]);

  const searches = {
    'a rare word': [wordAt(90_000)],
    'a word in 1 round of 60': [wordAt(1000)],
    'a word in every round': [wordAt(0)],
    'three common words': [0, 10, 50].map(wordAt),
    'a rare and a common word': [0, 20_000].map(wordAt),
  };
  const commands = {
    ...Object.fromEntries(Object.entries(searches).map(([name, words]) => [`threads, ${name}`, ['threads', ...words]])),
    'rounds --search, a word in every round': ['rounds', '--search', wordAt(0)],
    'threads, with no search': ['threads'],
    'thread, of 200 turns': ['thread', longThread],
    'status by a prefix': ['status', longThread.slice(0, -4)],
  };
  const figures: Figure[] = [];
  for (const [name, args] of Object.entries(commands)) {
    const times = await inTurns(15, {
      own: () => timeSurf(world, args),
      status: () => timeSurf(world, ['status', id]),
    });
    figures.push(ratio(`${name}, 100,000 rounds`, times.own, times.status, 'status', args[0] === 'thread' ? 5 : 3));
  }
  const status = readFileSync(`/proc/${world.processOf('daemon')!.pid}/status`, 'utf8');
  return [
    ...figures,
    stated('the first search after a start', ms(firstMs)),
    stated('building the index', `${(buildMs / 1000).toFixed(0)} s`),
    bounded('the slowest status meanwhile', stallMs, 'ms', 250),
    stated('the index on disk', `${(statSync(join(world.paths.search, 'index.sqlite')).size / 2 ** 20).toFixed(0)} MB`),
    stated('the daemon while it searches', `${(Number(/VmRSS:\s*(\d+)/.exec(status)![1]) / 1024).toFixed(0)} MB`),
  ];
}
