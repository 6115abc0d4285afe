import { ancestors } from '../../dom/flat-tree.ts';
import { contains } from '../query.ts';
import { controlName, isDisabled, NAMES } from './heuristics.ts';
import { isProse, type Segment } from './segments.ts';

/** The row of controls under an answer. */
export interface ActionBar {
  first: HTMLElement;
  /** The copy button, if one of the controls is clearly that. */
  copy: HTMLElement | undefined;
  /** At least half of the controls are disabled, as while the answer is being written. */
  isDisabled: boolean;
}

const MIN_BAR_CONTROLS = 2;
/** A thinking block or a notice may have two controls, so it takes more to show that a turn is over. */
const MIN_FINISHED_BAR_CONTROLS = 3;

/** The icon, one-word or labelled controls before the first prose. This excludes suggested follow-up prompts. */
export function controlsAtStart(segments: Segment[], paragraph?: Element): HTMLElement[] {
  const end = segments.findIndex((segment) => isProse(segment, paragraph));
  return segments
    .slice(0, end < 0 ? undefined : end)
    .filter(({ text, element }) => text === null && (!!element.ariaLabel || !/\S\s+\S/.test(element.textContent)))
    .map(({ element }) => element);
}

export const isFinishedBar = (controls: HTMLElement[]): boolean =>
  controls.length >= MIN_FINISHED_BAR_CONTROLS && controls.some((control) => NAMES.copy.test(controlName(control)));

/** The segments after `body` in the conversation, which excludes the composer's own controls. */
function segmentsBelow(segments: Segment[], body: HTMLElement, box: Element | undefined): Segment[] {
  const thread = ancestors(body).findLast((outer) => !contains(outer, box)) ?? body;
  const below = segments.slice(segments.findLastIndex(({ element }) => contains(body, element)) + 1);
  return below.filter(({ element }) => contains(thread, element));
}

export function findActionBar(segments: Segment[], body: HTMLElement, box: Element | undefined): ActionBar | undefined {
  const controls = controlsAtStart(segmentsBelow(segments, body, box));
  const copy = controls.find((control) => NAMES.copy.test(controlName(control)));
  const isBar =
    controls.length >= MIN_BAR_CONTROLS || controls.some((control) => NAMES.actions.test(controlName(control)));
  if (!copy && !isBar) return undefined;
  return { first: controls[0]!, copy, isDisabled: 2 * controls.filter(isDisabled).length >= controls.length };
}

export function isLastText(segments: Segment[], body: HTMLElement, box: Element | undefined): boolean {
  return !segmentsBelow(segments, body, box).some((segment) => isProse(segment));
}
