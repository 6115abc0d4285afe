import type { Observation, SeenControl } from '../contract/page/observation.ts';
import { leadsElsewhere, plainAddressOf } from './links.ts';
import { mayWriteTo, type Leave } from './options.ts';

const MAX_ACTIONS = 70;

export type Write =
  { kind: 'click'; control: SeenControl; slot?: undefined } | { kind: 'fill'; control: SeenControl; slot: string };

/** One thing that can be done to a page. */
export type Action =
  | Write
  | { kind: 'nav'; control: SeenControl; url: string }
  | { kind: 'scroll'; way: 'down' | 'up' | 'top' | 'bottom'; pixels?: number }
  | { kind: 'wait'; ms: number };

export const isWrite = (action: Action): action is Write => action.kind === 'click' || action.kind === 'fill';

export function labelOf(action: Action): string {
  if (action.kind === 'scroll') return `scroll:${action.way}${action.pixels ? `_${action.pixels}` : ''}`;
  if (action.kind === 'wait') return `wait:${action.ms}`;
  return `${action.kind}:${action.control.ref}${action.kind === 'fill' ? `:${action.slot}` : ''}`;
}

/** A write's identity, which outlasts its ref: the page may draw the control again, or count in its name. */
const keyOf = ({ kind, control: { role, name }, slot }: Write): string =>
  JSON.stringify([kind, role, name.replaceAll(/[^\p{L}]+/gu, ''), slot]);

/** The writes that a run has begun, so that none is offered again. */
export class WriteLog {
  private readonly labels = new Set<string>();
  /** For each write, the controls that stood beside its own under the same name, and so are other controls. */
  private readonly twins = new Map<string, string[]>();

  add(write: Write, { controls }: Observation): void {
    const key = keyOf(write);
    const twins = controls.filter((control) => keyOf({ ...write, control }) === key).map(({ ref }) => ref);
    this.twins.set(key, this.twins.get(key) ?? twins);
    this.labels.add(labelOf(write));
  }

  has(write: Write): boolean {
    return this.labels.has(labelOf(write)) || this.twins.get(keyOf(write))?.includes(write.control.ref) === false;
  }
}

export interface MenuOptions {
  leave: Leave;
  slots: string[];
  written: WriteLog;
}

/** What may be done with one control. */
export function actionsOn(control: SeenControl, seen: Observation, { leave, slots, written }: MenuOptions): Action[] {
  if (control.states.includes('disabled') || leadsElsewhere(control, seen)) return [];
  const url = plainAddressOf(control, seen);
  const isNamed = leave.refs.includes(control.ref);
  if (url !== undefined && !isNamed) return url === seen.url ? [] : [{ kind: 'nav', control, url }];
  if (!mayWriteTo(leave, control.ref)) return [];
  const writes: Write[] = control.isField
    ? slots.filter((slot) => slot !== control.heldInput).map((slot) => ({ kind: 'fill', control, slot }))
    : [{ kind: 'click', control }];
  return writes.filter((write) => !written.has(write));
}

export const isAtEnd = ({ scroll }: Observation): boolean => scroll.y >= scroll.maxY - 1;

function movesOn(seen: Observation): Action[] {
  const down: Action[] = [
    { kind: 'scroll', way: 'down', pixels: 600 },
    { kind: 'scroll', way: 'bottom' },
  ];
  const up: Action[] = [
    { kind: 'scroll', way: 'up', pixels: 600 },
    { kind: 'scroll', way: 'top' },
  ];
  return [
    ...(isAtEnd(seen) ? [] : down),
    ...(seen.scroll.y > 0 ? up : []),
    { kind: 'wait', ms: 500 },
    { kind: 'wait', ms: 1500 },
  ];
}

/** The actions that a model may choose from, by label. `controls` come likeliest first, since the menu is cut. */
export function menuOf(controls: SeenControl[], seen: Observation, options: MenuOptions): Map<string, Action> {
  const addresses = new Set<string>();
  const isNew = (action: Action): boolean =>
    action.kind !== 'nav' || (!addresses.has(action.url) && !!addresses.add(action.url));
  const actions = [...movesOn(seen), ...controls.flatMap((one) => actionsOn(one, seen, options)).filter(isNew)];
  return new Map(actions.slice(0, MAX_ACTIONS).map((action) => [labelOf(action), action]));
}
