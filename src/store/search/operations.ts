import pLimit from 'p-limit';
import type { Excerpt } from '../../contract/views/excerpt.ts';
import type { Store } from '../connection.ts';
import type { Outline } from '../threads.ts';
import { Database, isDatabaseError } from './database.ts';
import { excerptOf } from './excerpt.ts';
import { Indexer, readDocument } from './indexer.ts';
import { listThreads, outlineIn, searchRounds, searchThreads, termsFor, type Page, type Query } from './query.ts';
import type { Term } from './words.ts';

/** A round that a search has found. */
export interface Found {
  id: string;
  excerpt: Excerpt;
}

/** What can be asked of the index. */
export function operationsOn(store: Store) {
  const db = new Database(store.home.paths.search);
  const indexer = new Indexer(db, store);
  const oneAtATime = pLimit(1);

  /** Reads the index once it is up to date. A damaged one is built anew. */
  function read<Result>(reader: () => Result): Promise<Result> {
    const attempt = (): Promise<Result> => indexer.update().then(reader);
    return oneAtATime(() => attempt().catch((error: unknown) => (discardAfter(error), attempt().catch(giveUp))));
  }

  function discardAfter(error: unknown): void {
    if (!isDatabaseError(error)) throw error;
    indexer.discard();
  }

  function giveUp(error: unknown): never {
    discardAfter(error);
    throw error;
  }

  async function withExcerpt(id: string, terms: Term[]): Promise<Found> {
    return { id, excerpt: excerptOf((await readDocument(store, id)) ?? { prompt: '', answer: '' }, terms) };
  }

  return {
    async rounds(search: string, query: Query): Promise<Page<Found>> {
      const { terms, items, next } = await read(() => {
        const wanted = termsFor(db, search);
        return { terms: wanted, ...searchRounds(db, wanted, query) };
      });
      return { items: await Promise.all(items.map(({ id }) => withExcerpt(id, terms))), next };
    },

    async threads(search: string | undefined, query: Query): Promise<Page<Outline & { found?: Found }>> {
      const { terms, items, next } = await read(() => {
        const wanted = search === undefined ? undefined : termsFor(db, search);
        const page = wanted ? searchThreads(db, wanted, query) : listThreads(db, query);
        return {
          terms: wanted,
          ...page,
          items: page.items.map(({ id, thread }) => ({ id, ...outlineIn(db, thread) })),
        };
      });
      const outlines = items.map(async ({ id, ...outline }) => ({
        ...outline,
        found: terms && (await withExcerpt(id, terms)),
      }));
      return { items: await Promise.all(outlines), next };
    },

    update: (): Promise<void> => read(() => {}),
    forget: (ids: string[], total: number): Promise<void> => indexer.forget(ids, total).catch(discardAfter),
    close: async (): Promise<void> => db.close(),
  };
}

export type Operations = ReturnType<typeof operationsOn>;
