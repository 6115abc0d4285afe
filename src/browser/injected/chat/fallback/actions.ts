import { ancestors, contains } from '../tree.ts';
import { isProse, type Piece } from './pieces.ts';
import { isDisabled, named, nameOf } from './roles.ts';

/** The row of controls under an answer. */
export interface ActionBar {
  first: HTMLElement;
  /** If one is plainly that. */
  copy: HTMLElement | undefined;
  /** No more of it is enabled than disabled, as while the turn is being written. */
  isDisabled: boolean;
}

const CONTROLS_OF_A_BAR = 2;
/** A thinking block or a notice may have two controls. It takes more to say that a turn is over. */
const CONTROLS_OF_A_WHOLE_BAR = 3;

/** The unworded or labelled controls at the start of `pieces`, before any more prose. Suggestions are neither. */
export function controlsAtStart(pieces: Piece[], paragraph?: Element): HTMLElement[] {
  const end = pieces.findIndex((piece) => isProse(piece, paragraph));
  return pieces
    .slice(0, end < 0 ? undefined : end)
    .filter(({ text, element }) => text === null && (!!element.ariaLabel || !/\S\s+\S/.test(element.textContent)))
    .map(({ element }) => element);
}

export const isWholeBar = (controls: HTMLElement[]): boolean =>
  controls.length >= CONTROLS_OF_A_WHOLE_BAR && controls.some((control) => named.copy.test(nameOf(control)));

/** What follows `body` in the conversation. The composer's own controls are outside that. */
function piecesBelow(pieces: Piece[], body: HTMLElement, box: Element | undefined): Piece[] {
  const thread = ancestors(body).findLast((outer) => !contains(outer, box)) ?? body;
  const below = pieces.slice(pieces.findLastIndex(({ element }) => contains(body, element)) + 1);
  return below.filter(({ element }) => contains(thread, element));
}

export function findActions(pieces: Piece[], body: HTMLElement, box: Element | undefined): ActionBar | undefined {
  const controls = controlsAtStart(piecesBelow(pieces, body, box));
  const copy = controls.find((control) => named.copy.test(nameOf(control)));
  const isBar = controls.length >= CONTROLS_OF_A_BAR || controls.some((control) => named.actions.test(nameOf(control)));
  if (!copy && !isBar) return undefined;
  return { first: controls[0]!, copy, isDisabled: 2 * controls.filter(isDisabled).length >= controls.length };
}

export function isLastText(pieces: Piece[], body: HTMLElement, box: Element | undefined): boolean {
  return !piecesBelow(pieces, body, box).some((piece) => isProse(piece));
}
