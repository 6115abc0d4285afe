import { shown } from '../dom.ts';
import { controlsIn, isDisabled, isUnseen, named, nameOf, sole, SURROUNDINGS } from './roles.ts';

const EDITABLE = 'textarea:not(:disabled, [readonly]), [contenteditable]:read-write:not(:read-write *)';
const OTHER_PURPOSE = /feedback|comment|rename|report|search (?:chats|history|conversations)/i;
/** What is never the send control, though it may come to life with the first letter. */
const NOT_SEND = /stop|cancel|clear|delete|remove|close|voice|dictat|record|attach|upload|expand|improve|enhance/i;
/** A placeholder, the model's name, a disclaimer. More than that is the conversation. */
const MAX_BOX_CHARS = 400;
const MAX_ROWS_OF_CONTROLS = 3;

const charsIn = ({ textContent }: Element): number => textContent.replaceAll(/\s+/g, '').length;
const marksIn = ({ textContent }: Element): number => textContent.split('<<<').length;

/** What holds a composer and its controls, and nothing of the conversation. */
export function boxOf(composer: HTMLElement): HTMLElement | undefined {
  const form = composer.closest<HTMLElement>('form, fieldset');
  if (form && marksIn(form) === marksIn(composer) && controlsIn(form).length > 0) return form;
  let box: HTMLElement | undefined;
  let [controls, rows] = [0, 0];
  for (let wider = composer.parentElement; wider && rows < MAX_ROWS_OF_CONTROLS; wider = wider.parentElement) {
    const holdsMore = charsIn(wider) - charsIn(composer) > MAX_BOX_CHARS;
    if (holdsMore || wider === document.body || marksIn(wider) > marksIn(composer)) break;
    const count = controlsIn(wider).length;
    if (count > controls) [box, controls, rows] = [wider, count, rows + 1];
  }
  return box;
}

function takesPrompts(field: HTMLElement): boolean {
  if (field.closest(SURROUNDINGS) || isUnseen(field)) return false;
  if (OTHER_PURPOSE.test(`${field.ariaLabel} ${field.getAttribute('placeholder')} ${field.ariaPlaceholder}`))
    return false;
  const box = boxOf(field);
  return !!box && !box.querySelector('input:is([type="password"], [type="email"])');
}

/** The page's one field for long text that has controls beside it. */
export function findComposer(): HTMLElement | undefined {
  const fields = shown(EDITABLE).filter(takesPrompts);
  // An editor may keep a second editable box, with no role, for the clipboard.
  return sole(fields) ?? sole(fields.filter((field) => field.matches('textarea, [role="textbox"]')));
}

function controlsBeside(composer: HTMLElement): HTMLElement[] {
  const box = boxOf(composer);
  return box ? controlsIn(box).filter((control) => !composer.contains(control)) : [];
}

const stateOf = (control: HTMLElement): string => `${isDisabled(control)} ${nameOf(control)}`;

/** The controls as they are while the composer is empty. */
export type AtRest = Map<HTMLElement, string>;

export function controlsAtRest(composer: HTMLElement): AtRest {
  return new Map(controlsBeside(composer).map((control) => [control, stateOf(control)]));
}

/** The one that is named Send or, in a language that we do not know, the one that our text brought to life. */
export function findSend(composer: HTMLElement, atRest: AtRest | undefined): HTMLElement | undefined {
  const controls = controlsBeside(composer);
  const byName = controls.filter((control) => named.send.test(nameOf(control)));
  if (byName.length > 0 || !atRest) return sole(byName.filter((control) => !isDisabled(control)));
  // A page may draw a control anew, which is then known by its name.
  const wasSo = (control: HTMLElement): boolean =>
    (nameOf(control) ? [...atRest.values()] : [atRest.get(control)]).includes(stateOf(control));
  const woken = controls.filter((control) => !isDisabled(control) && !wasSo(control));
  const found = sole(woken.filter((control) => control.getAttribute('type') === 'submit')) ?? sole(woken);
  if (!found || NOT_SEND.test(nameOf(found)) || named.stop.test(nameOf(found))) return undefined;
  const isInItsPlace = found.getAttribute('type') === 'submit' || found === controls.at(-1);
  return isInItsPlace && !found.hasAttribute('aria-haspopup') ? found : undefined;
}

export function findStop(composer: HTMLElement): HTMLElement | undefined {
  return sole(controlsBeside(composer).filter((control) => named.stop.test(nameOf(control))));
}
