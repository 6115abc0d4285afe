import { parentOf } from '../../dom/flat-tree.ts';
import { closest, contains, follows, shown, textIn } from '../query.ts';
import {
  controlName,
  controlsIn,
  isDisabled,
  isHiddenOrClipped,
  markupWords,
  NAMES,
  PAGE_CHROME,
  sole,
} from './heuristics.ts';

const EDITABLE = 'textarea:not(:disabled, [readonly]), [contenteditable]:read-write:not(:read-write *)';
const ONE_LINE = 'input:is([type="text"], :not([type])):read-write';
const PROMPT_WORDS = /message|\bask\b|chat|prompt|question/i;
const NOT_PROMPT_WORDS = /search|your name|username|e-?mail|phone|login|\bcode\b|\bkey\b|token/i;
/** Matches a composer that the page has disabled while it answers. */
export const LOCKED = 'textarea:disabled, [role="textbox"]:is([contenteditable="false"], [aria-disabled="true"])';
const OTHER_PURPOSE = /feedback|comment|rename|report|search (?:chats|history|conversations)/i;
/** Names of controls that are never Send, although the first keystroke may enable them. */
const NOT_SEND = /stop|cancel|clear|delete|remove|close|voice|dictat|record|attach|upload|expand|improve|enhance/i;
const NOT_SEND_MARKUP = /\b(mic|microphone|voice|record|attach|attachment|upload|paperclip|plus|clear|trash|emoji)\b/;
/** No name, a symbol such as an arrow, or a word that means Send only on the composer's sole control. */
const MAY_SEND = /^(?:[➤➢➔➜→↑⬆▶►>]?\p{Variation_Selector}?|ask(?: \S+)?|go|chat|generate|enter|reply)$/iu;
/** Room for a placeholder, the model's name and a disclaimer. A box with more text includes the conversation. */
const MAX_BOX_CHARS = 400;
const MAX_ROWS_OF_CONTROLS = 3;

const charsIn = (element: Element): number => textIn(element).replaceAll(/\s+/g, '').length;
const sentinelsIn = (element: Element): number => textIn(element).split('<<<').length;

/** The box that holds a composer and its controls, and none of the conversation. */
export function composerBox(composer: HTMLElement): HTMLElement | undefined {
  const form = closest(composer, 'form, fieldset');
  if (form && sentinelsIn(form) === sentinelsIn(composer) && controlsIn(form).length > 0) return form;
  let box: HTMLElement | undefined;
  let [controls, rows] = [0, 0];
  for (let wider = parentOf(composer); wider && rows < MAX_ROWS_OF_CONTROLS; wider = parentOf(wider)) {
    const holdsMore = charsIn(wider) - charsIn(composer) > MAX_BOX_CHARS;
    if (holdsMore || wider === document.body || sentinelsIn(wider) > sentinelsIn(composer)) break;
    const count = controlsIn(wider).length;
    if (count > controls) [box, controls, rows] = [wider, count, rows + 1];
  }
  return box;
}

function isPromptField(field: HTMLElement, mayStandAlone = false): boolean {
  if (closest(field, PAGE_CHROME) || isHiddenOrClipped(field)) return false;
  if (OTHER_PURPOSE.test(`${field.ariaLabel} ${field.getAttribute('placeholder')} ${field.ariaPlaceholder}`))
    return false;
  const box = composerBox(field);
  return box ? !box.querySelector('input:is([type="password"], [type="email"])') : mayStandAlone;
}

/** A one-line field is often for a search or a login, so it or its button must mention messages. */
function isOneLinePromptField(field: HTMLElement): boolean {
  const words = [
    field.ariaLabel,
    ...['placeholder', 'name', 'autocomplete'].map((name) => field.getAttribute(name)),
    ...markupWords(field),
  ].join(' ');
  const hasSend = controlsBeside(field).some((control) => /^send\b/i.test(controlName(control)));
  return (hasSend || PROMPT_WORDS.test(words)) && !NOT_PROMPT_WORDS.test(words) && isPromptField(field, true);
}

/** Finds the only multi-line field with controls. On an unknown site it may lack controls, or be a one-line field. */
export function findComposer(isUnknown = false): HTMLElement | undefined {
  const editable = shown(EDITABLE);
  if (isUnknown && editable.length === 0) return sole(shown(ONE_LINE).filter(isOneLinePromptField));
  const fields = editable.filter((field) => isPromptField(field, isUnknown && editable.length === 1));
  // An editor may keep a second editable box, with no role, for the clipboard.
  return sole(fields) ?? sole(fields.filter((field) => field.matches('textarea, [role="textbox"]')));
}

/** Finds a composer that is currently disabled. */
export const findLockedComposer = (): HTMLElement | undefined =>
  sole(shown(LOCKED).filter((field) => isPromptField(field)));

function controlsBeside(composer: HTMLElement): HTMLElement[] {
  const box = composerBox(composer);
  return box ? controlsIn(box).filter((control) => !contains(composer, control)) : [];
}

/** Whether a nameless control, or its icon, has one of these words in its tag, id or classes. */
const hasMarkupWord = (control: HTMLElement, words: RegExp): boolean =>
  !controlName(control) &&
  [control, ...control.querySelectorAll('*')].flatMap(markupWords).some((mark) => words.test(mark));

const isStop = (control: HTMLElement): boolean =>
  NAMES.stop.test(controlName(control)) || hasMarkupWord(control, /\bstop\b/);

const stateOf = (control: HTMLElement): string => `${isDisabled(control)} ${controlName(control)}`;

/** The state of each control while the composer is empty. */
export type ControlStates = Map<HTMLElement, string>;

export function controlStates(composer: HTMLElement): ControlStates {
  return new Map(controlsBeside(composer).map((control) => [control, stateOf(control)]));
}

/** The only control that our text has enabled or added, if it is a submit button or the last control. */
function findNewlyEnabled(controls: HTMLElement[], whenEmpty: ControlStates): HTMLElement | undefined {
  // A page may re-render a control, so a named control is identified by its name.
  const isUnchanged = (control: HTMLElement): boolean =>
    (controlName(control) ? [...whenEmpty.values()] : [whenEmpty.get(control)]).includes(stateOf(control));
  const enabled = controls.filter((control) => !isDisabled(control) && !isUnchanged(control));
  const found = sole(enabled.filter((control) => control.getAttribute('type') === 'submit')) ?? sole(enabled);
  return found?.getAttribute('type') === 'submit' || found === controls.at(-1) ? found : undefined;
}

/** The only control after the composer in the same row, unless its name says that it does something else. */
function findOnlyInRow(composer: HTMLElement, controls: HTMLElement[]): HTMLElement | undefined {
  let row = parentOf(composer);
  while (row && !controls.some((control) => contains(row!, control))) row = parentOf(row);
  const lone = sole(controls.filter((control) => contains(row!, control) && follows(control, composer)));
  return lone && MAY_SEND.test(controlName(lone)) ? lone : undefined;
}

/**
 * Finds Send. In order of preference: the control named Send; the control that our text enabled; a nameless control
 * whose markup says Send; or, once the page `hasSettled` after typing, the only control.
 */
export function findSend(
  composer: HTMLElement,
  whenEmpty: ControlStates | undefined,
  hasSettled: boolean,
): HTMLElement | undefined {
  const controls = controlsBeside(composer);
  const byName = controls.filter((control) => NAMES.send.test(controlName(control)));
  if (byName.length > 0) return sole(byName.filter((control) => !isDisabled(control)));
  const isSubmit = (control: HTMLElement): boolean =>
    !controlName(control) && control.getAttribute('type') === 'submit';
  const found =
    (whenEmpty && findNewlyEnabled(controls, whenEmpty)) ??
    sole(controls.filter((control) => isSubmit(control) || hasMarkupWord(control, /\b(send|submit)\b/))) ??
    (hasSettled ? findOnlyInRow(composer, controls) : undefined);
  if (!found || isDisabled(found) || isStop(found) || found.matches('[aria-haspopup]:not([aria-haspopup="false"])'))
    return undefined;
  return NOT_SEND.test(controlName(found)) || hasMarkupWord(found, NOT_SEND_MARKUP) ? undefined : found;
}

/** Whether every control beside the composer is plainly neither Send nor Stop, so that only Enter is left. */
export function hasNoSend(composer: HTMLElement): boolean {
  // An icon above the composer usually belongs to a label, not a control.
  const controls = controlsBeside(composer).filter((control) => controlName(control) || follows(control, composer));
  const maySend = (control: HTMLElement): boolean =>
    [NAMES.send, MAY_SEND].some((name) => name.test(controlName(control)));
  return !controls.some((control) => isDisabled(control) || isStop(control) || maySend(control));
}

export function findStop(composer: HTMLElement): HTMLElement | undefined {
  return sole(controlsBeside(composer).filter((control) => isStop(control) && !isDisabled(control)));
}

/** Stop buttons in the page's header or status line. A Stop in a list belongs to another conversation. */
export function stopsInHeader(): HTMLElement[] {
  return shown('header, [role="banner"], [role="status"]')
    .flatMap(controlsIn)
    .filter((control) => NAMES.stop.test(controlName(control)) && !isDisabled(control) && !closest(control, 'li'));
}
