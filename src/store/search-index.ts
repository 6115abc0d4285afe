import { existsSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { errorOf, type Failure } from '../base/errors.ts';
import type { Excerpt } from '../contract/views/excerpt.ts';
import { distPath, type Paths } from '../home/paths.ts';

/** The thread ends this long after its last use, which frees its heap and the cache of SQLite. */
const IDLE_MS = 120_000;

/** One page of the rounds that meet the criteria, or of the threads that have such a round. */
export interface Query {
  criteria: Partial<Record<'state' | 'provider' | 'profile' | 'label' | 'code' | 'panel', string>>;
  since: number;
  limit: number;
  /** The `next` of the page before. */
  cursor?: string | undefined;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** A round that a search has found. */
export interface Found {
  id: string;
  excerpt: Excerpt;
}

/** A thread in short. */
export interface Outline {
  firstId: string;
  /** The newest unfinished round, or else the newest. */
  lastId: string;
  providers: string[];
  turns: number;
}

/** What can be asked of the index. Whatever reads it first brings it up to date. */
export interface Operations {
  rounds: (search: string, query: Query) => Promise<Page<Found>>;
  /** The id of every round that has the words. */
  ids: (search: string) => Promise<string[]>;
  /** With no search, the latest threads. */
  threads: (search: string | undefined, query: Query) => Promise<Page<Outline & { found?: Found | undefined }>>;
  update: () => Promise<void>;
  /** Erases these rounds' words from the disk. `total` counts those that are still to come too. */
  forget: (ids: string[], total: number) => Promise<void>;
  close: () => Promise<void>;
}

export interface IndexSetup {
  redisUrl: string | null;
  paths: Paths;
}
export type IndexRequest = { number: number; name: keyof Operations; args: unknown[] };
export type IndexReply = { number: number } & ({ result: unknown } | { error: Failure });

/**
 * The index of rounds' words and threads. It is derived from the store, and may be removed at any time. SQLite blocks
 * while it works, so it runs in a thread of its own (`search/`), which starts on demand. Only the daemon may use it.
 */
export class SearchIndex {
  private worker: Worker | undefined;
  private readonly pending = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  private count = 0;
  private idleTimer: NodeJS.Timeout | undefined;
  private closed: Promise<unknown> = Promise.resolve();

  constructor(private readonly setup: IndexSetup) {}

  get exists(): boolean {
    return existsSync(this.setup.paths.search);
  }

  async call<Name extends Exclude<keyof Operations, 'close'>>(
    name: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<Awaited<ReturnType<Operations[Name]>>> {
    clearTimeout(this.idleTimer);
    await this.closed;
    try {
      return (await this.send((this.worker ??= this.start()), name, args)) as never;
    } finally {
      clearTimeout(this.idleTimer);
      if (this.pending.size === 0) this.idleTimer = setTimeout(() => void this.close(), IDLE_MS).unref();
    }
  }

  /** Ends the thread. */
  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    if (worker)
      await (this.closed = Promise.allSettled([this.send(worker, 'close', []).finally(() => worker.terminate())]));
  }

  private send(worker: Worker, name: keyof Operations, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.pending.set(++this.count, { resolve, reject });
      worker.postMessage({ number: this.count, name, args } satisfies IndexRequest, []);
    });
  }

  private start(): Worker {
    const worker = new Worker(distPath('search.cjs'), { workerData: this.setup });
    worker.on('message', (reply: IndexReply) => {
      const caller = this.pending.get(reply.number);
      this.pending.delete(reply.number);
      if ('error' in reply) caller?.reject(errorOf(reply.error));
      else caller?.resolve(reply.result);
    });
    worker.on('error', (error) => {
      this.worker = undefined;
      for (const caller of this.pending.values()) caller.reject(error);
      this.pending.clear();
    });
    return worker;
  }
}
