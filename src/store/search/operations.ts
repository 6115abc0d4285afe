import pLimit from 'p-limit';
import type { Store } from '../connection.ts';
import type { Found, Operations } from '../search-index.ts';
import { Database, isDatabaseError } from './database.ts';
import { excerptOf } from './excerpt.ts';
import { Indexer, readDocument } from './indexer.ts';
import { idsMatching, listThreads, outlineIn, searchRounds, searchThreads, termsFor } from './query.ts';
import type { Term } from './words.ts';

export function operationsOn(store: Store): Operations {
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
    async rounds(search, query) {
      const { terms, items, next } = await read(() => {
        const wanted = termsFor(db, search);
        return { terms: wanted, ...searchRounds(db, wanted, query) };
      });
      return { items: await Promise.all(items.map(({ id }) => withExcerpt(id, terms))), next };
    },

    async threads(search, query) {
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

    ids: (search) => read(() => idsMatching(db, search)),
    update: () => read(() => {}),
    forget: (ids, total) => indexer.forget(ids, total).catch(discardAfter),
    close: async () => db.close(),
  };
}
