import type { Store } from './connection.ts';
import { keys } from './keys.ts';

/** The labels of the rounds in Redis and the archive, in alphabetical order. Each label has a list of its own. */
export async function storedLabels(store: Store): Promise<string[]> {
  const prefix = keys.index('label', '');
  const lists = store.home.archive.index.lists().filter((list) => list.startsWith(prefix));
  for await (const page of store.scanStream({ match: `${prefix}*`, count: 5000 })) lists.push(...(page as string[]));
  return [...new Set(lists)].map((list) => list.slice(prefix.length)).toSorted();
}
