import { truncate } from '../../dom/text.ts';
import { statesOf, valueOf } from '../aria.ts';
import { lastRefOf } from '../refs.ts';
import type { Redactor } from '../secrets.ts';
import { lineOf, titleOf, type LineFormat } from './lines.ts';
import { flatten, type Item } from './tree.ts';

/** An item's state at one moment. */
export interface ItemState {
  item: Item;
  states: string;
  value: string;
  /** Equal for two items that look the same. */
  appearance: string;
}

export type Snapshot = ItemState[];

/** A difference between two snapshots. A `replaced` item looks the same, but is a new element with a new ref. */
export type Change =
  | { kind: 'added'; now: ItemState; was?: undefined }
  | { kind: 'removed'; now?: undefined; was: ItemState }
  | { kind: 'changed' | 'replaced'; now: ItemState; was: ItemState };

const EARLIER_CHARS = 80;

export function snapshotOf(items: Item[]): Snapshot {
  return flatten(items)
    .filter(({ kind, isHidden }) => kind !== 'structure' && !isHidden)
    .map((item) => {
      const isText = item.kind === 'text';
      const states = isText ? '' : statesOf(item.element, item.role).join(' ');
      const value = isText ? '' : (valueOf(item.element, item.role) ?? '');
      return { item, states, value, appearance: `${item.role}\n${item.name}\n${states}\n${value}` };
    });
}

/** Pairs each item of `after` with the first unpaired match in `before`, and removes both from their sets. */
function pair(
  before: Set<ItemState>,
  after: Set<ItemState>,
  keyOf: (state: ItemState) => unknown,
  agree: (was: ItemState, now: ItemState) => boolean = () => true,
) {
  const waiting = Map.groupBy([...before].toReversed(), keyOf);
  const pairs = new Map<ItemState, ItemState>();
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

/** The changes between two snapshots: additions and edits in document order, then removals and replacements. */
export function compare(earlier: Snapshot, later: Snapshot): Change[] {
  const [before, after] = [new Set(earlier), new Set(later)];
  const elementOf = ({ item }: ItemState): Element => item.element;
  const isText = ({ item }: ItemState): boolean => item.kind === 'text';
  pair(before, after, elementOf, (was, now) => was.appearance === now.appearance);
  const moved = pair(before, after, ({ appearance }) => appearance);
  const altered = pair(before, after, elementOf, (was, now) => isText(was) === isText(now));
  return [
    ...later.flatMap((now): Change[] => {
      const was = altered.get(now);
      return was ? [{ kind: 'changed', was, now }] : after.has(now) ? [{ kind: 'added', now }] : [];
    }),
    ...[...before].map((was): Change => ({ kind: 'removed', was })),
    ...[...moved]
      .filter(([, was]) => !isText(was) && lastRefOf(was.item.element))
      .map(([now, was]): Change => ({ kind: 'replaced', was, now })),
  ];
}

/** Describes how `state` differs from `other`. */
export function difference(state: ItemState, other: ItemState, redact: Redactor): string {
  const { item, states, value } = state;
  const quoted = (text: string): string => JSON.stringify(truncate(text, EARLIER_CHARS));
  const parts = [
    item.role !== other.item.role && item.role,
    item.name !== other.item.name && quoted(redact(item.name)),
    states !== other.states && (states || `not ${other.states}`),
    value !== other.value && (value ? quoted(redact.value(item.element, value)) : 'empty'),
  ];
  return parts.filter(Boolean).join(', ');
}

export function lineOfChange(change: Change, format: LineFormat): string {
  if (change.kind === 'added') return `+ ${lineOf(change.now.item, format)}`;
  const { item } = change.was;
  const ref = item.kind === 'text' ? undefined : lastRefOf(item.element);
  if (change.kind === 'removed') return `- ${titleOf(item, format.redact)}${ref ? ` [${ref}]` : ''}`;
  const earlier = change.kind === 'replaced' ? ref : difference(change.was, change.now, format.redact);
  return `~ ${lineOf(change.now.item, format)} (was ${earlier})`;
}
