import { wholeBody } from './framings.ts';
import type { Parser, PartialReading, Source } from './types.ts';

/** A parser for a site that loads a conversation in one reply. `readBody` gives undefined if our turn is not in it. */
export function storedReplies(
  isConversation: (source: Source & { via: 'http' }) => boolean,
  readBody: (body: Buffer) => PartialReading | undefined,
): Parser {
  let reading: PartialReading = { status: 'waiting' };
  const take = (body: Buffer): void => {
    // A page may cancel a request and make it again.
    if (body.length > 0) reading = readBody(body) ?? reading;
  };
  return {
    open: (source) => (source.via === 'http' && isConversation(source) ? wholeBody(take) : null),
    read: () => reading,
  };
}

/** The messages that lead to `leafId`, oldest first. Edits and retries leave other branches in a conversation's tree. */
export function branchTo<Item>(
  leafId: unknown,
  items: Item[],
  idsOf: (item: Item) => [id: unknown, parentId: unknown],
): Item[] {
  const byId = new Map(items.map((item) => [idsOf(item)[0], item]));
  // A set is walked as it grows, and ends even if the parents form a ring.
  const ids = new Set([leafId]);
  for (const id of ids) if (byId.has(id)) ids.add(idsOf(byId.get(id)!)[1]);
  return [...ids].flatMap((id) => (byId.has(id) ? [byId.get(id)!] : [])).toReversed();
}
