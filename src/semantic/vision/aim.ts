import { SurfError } from '../../base/errors.ts';
import type { Box } from '../../contract/page/read-views.ts';
import type { Bundle, Glance } from '../../contract/page/vision.ts';
import { assertBundleIsOf, assertInPlace, assertUnchanged, controlAt, stale } from './checks.ts';
import { closeUpOf, locate, notFound, verify, type Point, type Search } from './locate.ts';

/** A less confident search needs `--verify-before-click`. */
const CONFIDENT = 0.75;
/** How sure the check of the close-up must be. */
const VERIFIED = 0.85;

export interface AimOptions {
  /** The part of the viewport to look in, given the viewport's size. */
  areaIn: (viewport: Glance['viewport']) => Box;
  bundle?: Bundle;
  /** If there are any, the click must be within one of them. */
  allowedRefs: string[];
  mayBeUnsure: boolean;
}

export interface Aim {
  point: Point;
  ref: string | null;
  confidence: number | null;
}

const unsure = (message: string, hint: string, point: Point): SurfError =>
  new SurfError('low_confidence', `${message} Nothing was clicked.`, { hint, details: { point } });

/** Finds where to click, and throws unless the model is sure of it and the page is still as the model saw it. */
export async function aimBySight(
  search: Search,
  { areaIn, bundle, allowedRefs, mayBeUnsure }: AimOptions,
): Promise<Aim> {
  const { model } = search.model;
  const start = await search.glance({ refs: allowedRefs });
  if (bundle) assertBundleIsOf(bundle, start);
  const gone = allowedRefs.find((ref) => !start.elements.some((element) => element.ref === ref));
  if (gone) throw stale(`${gone} is not an element of the page that the tab now shows.`);
  const bounds = areaIn(start.viewport);

  const located = await locate(search, bounds);
  const { point, confidence } = located;
  const where = `${point.x}, ${point.y}`;
  if (confidence < CONFIDENT && !mayBeUnsure)
    throw unsure(
      `${model} is only ${Math.round(confidence * 100)}% sure that it is at ${where}.`,
      'Describe it more closely or, to let a close-up decide, add --verify-before-click.',
      point,
    );
  const look = { area: closeUpOf(point, bounds), point };
  const closeUp = await search.glance(look);
  assertUnchanged(start, closeUp);
  const control = bundle && controlAt(bundle, point, !!closeUp.hit?.isDrawing);
  const check = await verify(search, closeUp);
  if (check.probability < VERIFIED) throw notFound(`In a close-up of ${where}, ${model} did not confirm it.`);

  const now = await search.glance({ ...look, refs: [...allowedRefs, ...(control ? [control.ref] : [])] });
  assertUnchanged(closeUp, now);
  if (control) assertInPlace(control, now);
  const isMeasured = located.hasRealProbabilities && check.hasRealProbabilities;
  if (!isMeasured && allowedRefs.length === 0)
    throw unsure(
      `${model} points at ${where}, but gives no real probabilities.`,
      `To let it click within that element, add --allow-ref ${control?.ref ?? now.hit?.ref}`,
      point,
    );
  const holders = now.elements.filter(({ holdsPoint }) => holdsPoint).map(({ ref }) => ref);
  // A control that is only near the point is clicked in its own place, so it must be allowed by name.
  const receivers = control && !holders.includes(control.ref) ? [control.ref] : holders;
  if (allowedRefs.length > 0 && !receivers.some((ref) => allowedRefs.includes(ref)))
    throw notFound(`${model} points at ${where}, which is outside ${allowedRefs.join(' and ')}.`);
  return { point, ref: control?.ref ?? null, confidence: isMeasured ? Math.min(confidence, check.probability) : null };
}
