import { statesOf, valueOf } from '../aria.ts';
import { shortened } from '../flat-tree.ts';
import { lineOf, titleOf, type Manner } from './lines.ts';
import { lastRefOf } from '../refs.ts';
import type { Redactor } from '../secrets.ts';
import { flatten, type Item } from './tree.ts';

/** An item as it was at one moment. */
export interface Seen {
  item: Item;
  states: string;
  value: string;
  /** Equal for two items that look the same. */
  look: string;
}

export type Sight = Seen[];

/** What is `redrawn` looks the same, but is another element, with another ref. */
export type Change =
  | { kind: 'added'; now: Seen; was?: undefined }
  | { kind: 'removed'; now?: undefined; was: Seen }
  | { kind: 'changed' | 'redrawn'; now: Seen; was: Seen };

const EARLIER_CHARS = 80;

export function sightOf(items: Item[]): Sight {
  return flatten(items)
    .filter(({ kind, isHidden }) => kind !== 'structure' && !isHidden)
    .map((item) => {
      const isText = item.kind === 'text';
      const states = isText ? '' : statesOf(item.element, item.role).join(' ');
      const value = isText ? '' : (valueOf(item.element, item.role) ?? '');
      return { item, states, value, look: `${item.role}\n${item.name}\n${states}\n${value}` };
    });
}

/** Pairs each of `after` with the first free one of `before` that agrees with it, and removes both. */
function pair(
  before: Set<Seen>,
  after: Set<Seen>,
  keyOf: (seen: Seen) => unknown,
  agree: (was: Seen, now: Seen) => boolean = () => true,
) {
  const waiting = Map.groupBy([...before].toReversed(), keyOf);
  const pairs = new Map<Seen, Seen>();
  for (const now of after) {
    const candidates = waiting.get(keyOf(now)) ?? [];
    const index = candidates.findLastIndex((was) => agree(was, now));
    if (index < 0) continue;
    const [was] = candidates.splice(index, 1);
    pairs.set(now, was!);
    before.delete(was!);
    after.delete(now);
  }
  return pairs;
}

/** What is there first, in the order of the page; then what has gone. */
export function compare(earlier: Sight, later: Sight): Change[] {
  const [before, after] = [new Set(earlier), new Set(later)];
  const elementOf = ({ item }: Seen): Element => item.element;
  const isText = ({ item }: Seen): boolean => item.kind === 'text';
  pair(before, after, elementOf, (was, now) => was.look === now.look);
  const moved = pair(before, after, ({ look }) => look);
  const altered = pair(before, after, elementOf, (was, now) => isText(was) === isText(now));
  return [
    ...later.flatMap((now): Change[] => {
      const was = altered.get(now);
      return was ? [{ kind: 'changed', was, now }] : after.has(now) ? [{ kind: 'added', now }] : [];
    }),
    ...[...before].map((was): Change => ({ kind: 'removed', was })),
    ...[...moved]
      .filter(([, was]) => !isText(was) && lastRefOf(was.item.element))
      .map(([now, was]): Change => ({ kind: 'redrawn', was, now })),
  ];
}

/** What `seen` has that `other` has not. */
export function difference(seen: Seen, other: Seen, hide: Redactor): string {
  const { item, states, value } = seen;
  const quoted = (text: string): string => JSON.stringify(shortened(text, EARLIER_CHARS));
  const parts = [
    item.role !== other.item.role && item.role,
    item.name !== other.item.name && quoted(hide(item.name)),
    states !== other.states && (states || `not ${other.states}`),
    value !== other.value && (value ? quoted(hide.value(item.element, value)) : 'empty'),
  ];
  return parts.filter(Boolean).join(', ');
}

export function lineOfChange(change: Change, manner: Manner): string {
  if (change.kind === 'added') return `+ ${lineOf(change.now.item, manner)}`;
  const { item } = change.was;
  const ref = item.kind === 'text' ? undefined : lastRefOf(item.element);
  if (change.kind === 'removed') return `- ${titleOf(item, manner.hide)}${ref ? ` [${ref}]` : ''}`;
  const earlier = change.kind === 'redrawn' ? ref : difference(change.was, change.now, manner.hide);
  return `~ ${lineOf(change.now.item, manner)} (was ${earlier})`;
}
