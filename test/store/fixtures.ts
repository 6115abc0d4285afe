import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { test as base, vi } from 'vitest';
import type { RoundEvent } from '../../machines/round/events.ts';
import { newRound, type Conversation, type Round, type RoundRequest } from '../../machines/round/record.ts';
import { pathsOf } from '../../src/home/paths.ts';
import { parseSettings } from '../../src/home/settings.ts';
import { advance, type Advance } from '../../src/store/advance.ts';
import { openStore, storeTime, type Store } from '../../src/store/connection.ts';
import { createRound } from '../../src/store/create.ts';
import { keys } from '../../src/store/keys.ts';
import { loadRound } from '../../src/store/records.ts';
import { requestWith } from '../machine/requests.ts';
import { startRedis, type ThrowawayRedis } from '../support/redis.ts';

export const PROMPT = 'Name a prime.';
export const ACCOUNT = 'desk/chatgpt';
export const MACHINE = 'desk';

/** With a home of its own, which goes with the connection. */
export function connect(redisUrl: string): Store & Disposable {
  const home = mkdtempSync(join(tmpdir(), 'surf-store-'));
  const paths = pathsOf({ home, settings: parseSettings({}), given: {}, sources: {} });
  writeFileSync(paths.machineName, MACHINE);
  const store = openStore({ redisUrl }, paths, pino({ enabled: false }));
  const dispose = (): void => {
    store.disconnect();
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  };
  return Object.assign(store, { [Symbol.dispose]: dispose });
}

export interface Given extends Partial<RoundRequest> {
  conversation?: Conversation;
  createdAt?: number;
}

/** Shorthand for the store's own operations. */
export class Rounds {
  slots = 3;

  constructor(private readonly store: Store) {}

  async dispatch(id: string, given: Given = {}, { again = false, expiresAt = Number.MAX_SAFE_INTEGER } = {}) {
    const { conversation = null, createdAt = await storeTime(this.store), ...request } = given;
    const round = newRound(id, requestWith({ fingerprint: id, ...request }), conversation, createdAt);
    return createRound(this.store, round, { prompt: PROMPT, again, expiresAt });
  }

  /** Dispatches a round and plays these events. */
  async add(id: string, events: RoundEvent[] = [], given: Given = {}): Promise<Round> {
    await this.dispatch(id, given);
    return this.play(id, ...events);
  }

  /** A refusal is a mistake in the test. */
  async play(id: string, ...events: RoundEvent[]): Promise<Round> {
    for (const event of events) {
      const outcome = await this.offer(id, event);
      if (outcome !== 'committed') throw new Error(`${event.type} for ${id}: ${outcome}.`);
    }
    return this.read(id);
  }

  async offer(id: string, event: RoundEvent): Promise<Advance['outcome']> {
    return (await advance(this.store, id, event, { slots: this.slots })).outcome;
  }

  async read(id: string): Promise<Round> {
    return (await loadRound(this.store, id)).round;
  }

  /** Rewrites a record behind the store's back. */
  async tamper(id: string, rewrite: (round: Round) => string): Promise<void> {
    await this.store.hset(keys.round(id), 'record', rewrite(await this.read(id)));
  }

  /** Every sorted set in Redis that has the round in it. */
  async setsWith(id: string): Promise<string[]> {
    const found: string[] = [];
    for (const key of await this.store.keys('*')) {
      if ((await this.store.type(key)) === 'zset' && (await this.store.zscore(key, id)) !== null) found.push(key);
    }
    return found.toSorted();
  }
}

type Command = (...args: unknown[]) => Promise<unknown>;

/** Stands between the store and Redis for the next call of one command, so that a race is run in a chosen order. */
export function interpose(store: Store, command: string, around: (send: () => Promise<unknown>) => Promise<unknown>) {
  const commands = store as unknown as Record<string, Command>;
  const original = commands[command]!.bind(store);
  vi.spyOn(commands, command).mockImplementationOnce((...args) => around(() => original(...args)));
}

export const test = base.extend<{ redis: ThrowawayRedis; store: Store; rounds: Rounds }>({
  redis: [
    async ({}, use) => {
      const redis = await startRedis();
      await use(redis);
      await redis.stop();
    },
    { scope: 'file' },
  ],
  store: async ({ redis }, use) => {
    using store = connect(redis.url);
    await store.flushall();
    await use(store);
  },
  rounds: ({ store }, use) => use(new Rounds(store)),
});
