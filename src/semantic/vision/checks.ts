import { isDeepStrictEqual } from 'node:util';
import { SurfError } from '../../base/errors.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import type { Box } from '../../contract/page/read-views.ts';
import type { Bundle, BundledRef, Glance } from '../../contract/page/vision.ts';
import { ambiguous, type Point } from './locate.ts';

/** The roles for which a click on the element is as good as one on any point of it. On a canvas or a slider it is not. */
const WHOLE_CONTROL = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|textbox|searchbox|combobox)$/;
/** A point that misses every box is taken for a control whose centre is this near, and nearest by this much. */
const SNAP = { within: 32, lead: 8 };
/** How far a box may have moved, in CSS pixels, since the bundle was made. */
const MAX_DRIFT = 2;
/** The mean change of a colour value, of 255, above which something else is at the point. */
const MAX_PATCH_CHANGE = 12;

export const stale = (why: string): SurfError =>
  new SurfError('stale_identity', `${why} Nothing was clicked (COMPUTER_OBSERVATION_STALE).`, {
    hint: 'Run the command again, with a new bundle if it has one: surf observe-bundle --boxes --json',
    details: { errorCode: 'COMPUTER_OBSERVATION_STALE' },
  });

export function assertBundleIsOf({ url, targetId }: Bundle, now: Glance): void {
  if (targetId !== now.targetId) throw stale('The bundle is of another tab.');
  if (redactUrl(url) !== redactUrl(now.url))
    throw stale(`The bundle is of ${redactUrl(url)}, and the tab is at ${now.url}.`);
}

/** Refuses if the page has been left, scrolled or resized between two glances, or now shows something else at the point. */
export function assertUnchanged(before: Glance, now: Glance): void {
  const placeOf = ({ url, scroll, viewport }: Glance): object => ({ url, scroll, viewport });
  if (!isDeepStrictEqual(placeOf(before), placeOf(now))) throw stale('The page moved while the model looked at it.');
  if (!before.patch || !now.patch) return;
  const change = before.patch.reduce((total, value, at) => total + Math.abs(value - now.patch![at]!), 0);
  if (before.hit?.ref !== now.hit?.ref || change / before.patch.length > MAX_PATCH_CHANGE)
    throw stale('What is at the point changed while the model looked at it.');
}

export type Boxed = BundledRef & { box: Box };

const holds = ({ x, y, width, height }: Box, point: Point): boolean =>
  point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;
const distance = ({ x, y, width, height }: Box, point: Point): number =>
  Math.hypot(x + width / 2 - point.x, y + height / 2 - point.y);

/** The bundle's control that a point means, if any. A point on a drawing means no control that is only near it. */
export function controlAt({ refs }: Bundle, point: Point, isOnDrawing: boolean): Boxed | undefined {
  const controls = refs.filter((one): one is Boxed => !!one.box && WHOLE_CONTROL.test(one.role));
  const around = controls.filter(({ box }) => holds(box, point));
  const near = isOnDrawing ? [] : controls.filter(({ box }) => distance(box, point) <= SNAP.within);
  const nearest = Math.min(...near.map(({ box }) => distance(box, point)));
  const found = around.length > 0 ? around : near.filter(({ box }) => distance(box, point) <= nearest + SNAP.lead);
  if (found.length > 1)
    throw ambiguous(
      `The point could mean ${found.map(({ ref, role, name }) => `${role} ${JSON.stringify(name)} [${ref}]`).join(' or ')}.`,
    );
  return found[0];
}

export function assertInPlace({ ref, box }: Boxed, { elements }: Glance): void {
  const now = elements.find((element) => element.ref === ref)?.box;
  const sides = ['x', 'y', 'width', 'height'] as const;
  if (!now || sides.some((side) => Math.abs(now[side] - box[side]) > MAX_DRIFT))
    throw stale(`${ref} has ${now ? 'moved' : 'gone'} since the bundle was made.`);
}
