import { shown } from '../dom.ts';
import { closest, contains, follows, parent, textIn } from '../tree.ts';
import { controlsIn, isDisabled, isUnseen, marksOf, named, nameOf, sole, SURROUNDINGS } from './roles.ts';

const EDITABLE = 'textarea:not(:disabled, [readonly]), [contenteditable]:read-write:not(:read-write *)';
const ONE_LINE = 'input:is([type="text"], :not([type])):read-write';
const PROMPT_WORDS = /message|\bask\b|chat|prompt|question/i;
const NOT_PROMPT_WORDS = /search|your name|username|e-?mail|phone|login|\bcode\b|\bkey\b|token/i;
/** What a page may make of its composer while it answers. */
export const LOCKED = 'textarea:disabled, [role="textbox"]:is([contenteditable="false"], [aria-disabled="true"])';
const OTHER_PURPOSE = /feedback|comment|rename|report|search (?:chats|history|conversations)/i;
/** What is never the send control, though it may come to life with the first letter. */
const NOT_SEND = /stop|cancel|clear|delete|remove|close|voice|dictat|record|attach|upload|expand|improve|enhance/i;
const NOT_SEND_MARK = /\b(mic|microphone|voice|record|attach|attachment|upload|paperclip|plus|clear|trash|emoji)\b/;
/** No name, a sign such as an arrow, or a word that means Send only on the one control beside the composer. */
const MAY_SEND = /^(?:[➤➢➔➜→↑⬆▶►>]?\p{Variation_Selector}?|ask(?: \S+)?|go|chat|generate|enter|reply)$/iu;
/** A placeholder, the model's name, a disclaimer. More than that is the conversation. */
const MAX_BOX_CHARS = 400;
const MAX_ROWS_OF_CONTROLS = 3;

const charsIn = (element: Element): number => textIn(element).replaceAll(/\s+/g, '').length;
const sentinelsIn = (element: Element): number => textIn(element).split('<<<').length;

/** What holds a composer and its controls, and nothing of the conversation. */
export function boxOf(composer: HTMLElement): HTMLElement | undefined {
  const form = closest(composer, 'form, fieldset');
  if (form && sentinelsIn(form) === sentinelsIn(composer) && controlsIn(form).length > 0) return form;
  let box: HTMLElement | undefined;
  let [controls, rows] = [0, 0];
  for (let wider = parent(composer); wider && rows < MAX_ROWS_OF_CONTROLS; wider = parent(wider)) {
    const holdsMore = charsIn(wider) - charsIn(composer) > MAX_BOX_CHARS;
    if (holdsMore || wider === document.body || sentinelsIn(wider) > sentinelsIn(composer)) break;
    const count = controlsIn(wider).length;
    if (count > controls) [box, controls, rows] = [wider, count, rows + 1];
  }
  return box;
}

function takesPrompts(field: HTMLElement, mayStandAlone = false): boolean {
  if (closest(field, SURROUNDINGS) || isUnseen(field)) return false;
  if (OTHER_PURPOSE.test(`${field.ariaLabel} ${field.getAttribute('placeholder')} ${field.ariaPlaceholder}`))
    return false;
  const box = boxOf(field);
  return box ? !box.querySelector('input:is([type="password"], [type="email"])') : mayStandAlone;
}

/** A one-line field is as often for a search or a login, so it or the control beside it must speak of messages. */
function takesOneLinePrompts(field: HTMLElement): boolean {
  const words = [
    field.ariaLabel,
    ...['placeholder', 'name', 'autocomplete'].map((name) => field.getAttribute(name)),
    ...marksOf(field),
  ].join(' ');
  const hasSend = controlsBeside(field).some((control) => /^send\b/i.test(nameOf(control)));
  return (hasSend || PROMPT_WORDS.test(words)) && !NOT_PROMPT_WORDS.test(words) && takesPrompts(field, true);
}

/**
 * The page's one field for long text that has controls beside it. On a site that `isUnknown`, failing that, its only such
 * field, or its one-line field for messages.
 */
export function findComposer(isUnknown = false): HTMLElement | undefined {
  const editable = shown(EDITABLE);
  if (isUnknown && editable.length === 0) return sole(shown(ONE_LINE).filter(takesOneLinePrompts));
  const fields = editable.filter((field) => takesPrompts(field, isUnknown && editable.length === 1));
  // An editor may keep a second editable box, with no role, for the clipboard.
  return sole(fields) ?? sole(fields.filter((field) => field.matches('textarea, [role="textbox"]')));
}

/** A composer that takes no text just now. */
export const findLockedComposer = (): HTMLElement | undefined =>
  sole(shown(LOCKED).filter((field) => takesPrompts(field)));

function controlsBeside(composer: HTMLElement): HTMLElement[] {
  const box = boxOf(composer);
  return box ? controlsIn(box).filter((control) => !contains(composer, control)) : [];
}

/** Whether a control that has no name is called so in its markup, or in that of its icon. */
const isMarked = (control: HTMLElement, words: RegExp): boolean =>
  !nameOf(control) && [control, ...control.querySelectorAll('*')].flatMap(marksOf).some((mark) => words.test(mark));

const isStop = (control: HTMLElement): boolean => named.stop.test(nameOf(control)) || isMarked(control, /\bstop\b/);

const stateOf = (control: HTMLElement): string => `${isDisabled(control)} ${nameOf(control)}`;

/** The controls as they are while the composer is empty. */
export type AtRest = Map<HTMLElement, string>;

export function controlsAtRest(composer: HTMLElement): AtRest {
  return new Map(controlsBeside(composer).map((control) => [control, stateOf(control)]));
}

/** The one control that our text has enabled or brought, if it stands where a Send does. */
function findWoken(controls: HTMLElement[], atRest: AtRest): HTMLElement | undefined {
  // A page may draw a control anew, which is then known by its name.
  const wasSo = (control: HTMLElement): boolean =>
    (nameOf(control) ? [...atRest.values()] : [atRest.get(control)]).includes(stateOf(control));
  const woken = controls.filter((control) => !isDisabled(control) && !wasSo(control));
  const found = sole(woken.filter((control) => control.getAttribute('type') === 'submit')) ?? sole(woken);
  return found?.getAttribute('type') === 'submit' || found === controls.at(-1) ? found : undefined;
}

/** The one control in the composer's own row, after it, unless its name says that it does something else. */
function findLone(composer: HTMLElement, controls: HTMLElement[]): HTMLElement | undefined {
  let row = parent(composer);
  while (row && !controls.some((control) => contains(row!, control))) row = parent(row);
  const lone = sole(controls.filter((control) => contains(row!, control) && follows(control, composer)));
  return lone && MAY_SEND.test(nameOf(lone)) ? lone : undefined;
}

/**
 * The one that is named Send; else the one that our text brought to life; else one with no name, if its markup calls it
 * Send; else, once the page `hasSettled` after the typing, the only one there.
 */
export function findSend(
  composer: HTMLElement,
  atRest: AtRest | undefined,
  hasSettled: boolean,
): HTMLElement | undefined {
  const controls = controlsBeside(composer);
  const byName = controls.filter((control) => named.send.test(nameOf(control)));
  if (byName.length > 0) return sole(byName.filter((control) => !isDisabled(control)));
  const isSubmit = (control: HTMLElement): boolean => !nameOf(control) && control.getAttribute('type') === 'submit';
  const found =
    (atRest && findWoken(controls, atRest)) ??
    sole(controls.filter((control) => isSubmit(control) || isMarked(control, /\b(send|submit)\b/))) ??
    (hasSettled ? findLone(composer, controls) : undefined);
  if (!found || isDisabled(found) || isStop(found) || found.matches('[aria-haspopup]:not([aria-haspopup="false"])'))
    return undefined;
  return NOT_SEND.test(nameOf(found)) || isMarked(found, NOT_SEND_MARK) ? undefined : found;
}

/** Whether every control beside the composer is plainly neither Send nor Stop, so that only Enter is left. */
export function hasNoSend(composer: HTMLElement): boolean {
  // An icon above the composer is more often a label's than a control.
  const controls = controlsBeside(composer).filter((control) => nameOf(control) || follows(control, composer));
  const maySend = (control: HTMLElement): boolean => [named.send, MAY_SEND].some((name) => name.test(nameOf(control)));
  return !controls.some((control) => isDisabled(control) || isStop(control) || maySend(control));
}

export function findStop(composer: HTMLElement): HTMLElement | undefined {
  return sole(controlsBeside(composer).filter((control) => isStop(control) && !isDisabled(control)));
}

/** A Stop in the page's own header or status line. One in a list belongs to another conversation. */
export function stopsInHeader(): HTMLElement[] {
  return shown('header, [role="banner"], [role="status"]')
    .flatMap(controlsIn)
    .filter((control) => named.stop.test(nameOf(control)) && !isDisabled(control) && !closest(control, 'li'));
}
