import { assertEnabled, assertUncovered } from './hit-test.ts';
import { isVisible } from './aria.ts';
import { describe, findOne, type Query } from './find.ts';
import { focused, isWithin, shortened, squeezed } from './flat-tree.ts';
import { refOf } from './refs.ts';
import { Refusal } from './refusal.ts';

const LISTED_OPTIONS = 30;
const FIELDS = 'input,textarea,select';
const CHECKS = '[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]';

/** A label stands for its field, and a custom element for the one field that it holds. */
function fieldFor(query: Query): HTMLElement {
  const element = findOne(query) as HTMLElement;
  if (element.matches(`${FIELDS},${CHECKS},a,button`) || element.isContentEditable) return element;
  const [inner, other] = element.shadowRoot?.querySelectorAll<HTMLElement>(FIELDS) ?? [];
  return element.closest('label')?.control ?? (other ? undefined : inner) ?? element;
}

export interface Field {
  ref: string;
  what: string;
  kind: 'text' | 'select' | 'check' | 'radio' | 'file' | 'other';
  isChecked: boolean;
}

function kindNamed(field: HTMLElement): Field['kind'] {
  if (field.matches('select')) return 'select';
  if (field.matches('input[type=file]')) return 'file';
  if (field.matches(CHECKS)) return field.matches('[type=radio],[role=radio]') ? 'radio' : 'check';
  const isButton = field.matches('[type=submit],[type=button],[type=reset],[type=image]');
  return (field.matches(FIELDS) && !isButton) || field.isContentEditable ? 'text' : 'other';
}

export function kindOf(query: Query): Field {
  const field = fieldFor(query);
  assertEnabled(field);
  const isChecked = field.matches(':checked,[aria-checked=true]');
  return { ref: refOf(field), what: describe(field), kind: kindNamed(field), isChecked };
}

const isPressed = (element: Element): boolean =>
  !element.matches(':read-write') &&
  element.matches(
    `${CHECKS},a[href],button,summary,[role=button],input:is([type=submit],[type=button],[type=reset],[type=image],[type=file])`,
  );

/** Gives the keyboard to an element, and returns its description. `caret` is for one that is to be typed in. */
export async function focusOn(query: Query | null, caret: 'end' | 'all' | null): Promise<string> {
  const field = query ? fieldFor(query) : (focused() as HTMLElement | null);
  if (!field) throw new Refusal('element_not_found', 'No element has the focus, and none was named.');
  const what = describe(field);
  assertEnabled(field);
  if (caret && field.matches('[readonly]')) throw new Refusal('element_unusable', `${what} is read-only.`);
  const hadFocus = focused() === field;
  if (query) assertUncovered(field);
  let host = field;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  if (window !== top) focus();
  host.focus({ preventScroll: true });
  // A page may answer by drawing the field anew or moving the focus on, and the text would go where that is.
  if (!hadFocus) await new Promise((resolve) => setTimeout(resolve));
  if (!isWithin(focused(), host))
    throw new Refusal('element_unusable', `${what} ${isVisible(field) ? 'cannot take the focus' : 'is not visible'}.`);
  if (caret && isPressed(focused()!))
    throw new Refusal('element_unusable', `${what} takes no text, and a space would press it. For one key: surf key`);
  if (caret === 'all' || (caret === 'end' && !hadFocus)) {
    if (field.isContentEditable) getSelection()!.selectAllChildren(field);
    else (field as HTMLInputElement).select?.();
    // `setSelectionRange` refuses an e-mail or number field.
    if (caret === 'end') getSelection()!.modify('move', 'forward', 'character');
  }
  return what;
}

/** A field for a date or a number would drop a value of another form, and with it the one that it has. */
export function assertTakes(query: Query, value: string): void {
  const field = findOne(query);
  if (!(field instanceof HTMLInputElement) || !/date|time|month|week|number/.test(field.type) || value === '') return;
  if (Object.assign(document.createElement('input'), { type: field.type }, { value: value.trim() }).value === '')
    throw new Refusal(
      'element_unusable',
      `${describe(field)} is for a ${field.type}, and takes no value of that form.`,
    );
}

/** The places of the wanted options in a list. */
export function choicesFor(query: Query, wanted: string[], by?: 'value' | 'label' | 'index'): number[] {
  const list = findOne(query);
  if (!(list instanceof HTMLSelectElement))
    throw new Refusal('element_unusable', `${describe(list)} is not a <select>. Click it, and then the option.`);
  if (wanted.length > 1 && !list.multiple) throw new Refusal('element_unusable', `${describe(list)} takes one option.`);
  if (isVisible(list)) assertUncovered(list);
  const options = [...list.options];
  return wanted.map((name) => {
    const ways = {
      value: options.filter(({ value }) => value === name),
      label: options.filter(({ label }) => squeezed(label) === squeezed(name)),
      index: options.filter(({ index }) => String(index) === name),
    };
    const [option, other] = by ? ways[by] : ways.value.length > 0 ? ways.value : ways.label;
    if (option?.matches(':disabled')) throw new Refusal('element_unusable', `The option "${name}" is disabled.`);
    if (option && other && other.value !== option.value)
      throw new Refusal('ambiguous_element', `Several options read "${name}". Choose one by its value, or --by index.`);
    if (option) return option.index;
    const offered = options
      .slice(0, LISTED_OPTIONS)
      .map(({ label, value }) => `"${shortened(label)}"${value === label ? '' : ` (${shortened(value)})`}`);
    const more = options.length > LISTED_OPTIONS ? `, and ${options.length - LISTED_OPTIONS} more` : '';
    throw new Refusal(
      'option_not_found',
      `${describe(list)} has no option "${name}". It has: ${offered.join(', ')}${more}.`,
    );
  });
}

/** Offers a paste to the element that has the focus and, if its page does not take it, inserts it as the browser would. */
export function paste(text: string, isHtml: boolean): void {
  const field = focused() as HTMLElement;
  const plain = isHtml ? (new DOMParser().parseFromString(text, 'text/html').body.textContent ?? '') : text;
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', plain);
  if (isHtml) clipboardData.setData('text/html', text);
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  if (!field.dispatchEvent(event)) return;
  const asMarkup = isHtml && field.isContentEditable;
  if (!document.execCommand(asMarkup ? 'insertHTML' : 'insertText', false, asMarkup ? text : plain))
    throw new Refusal('element_unusable', `${describe(field)} takes no text.`);
}
