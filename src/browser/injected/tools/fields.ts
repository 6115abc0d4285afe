import { focusedElement, isWithin } from '../dom/flat-tree.ts';
import { sleep } from '../dom/sleep.ts';
import { collapseSpaces, truncate } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { PageToolError, unusable } from './error.ts';
import { describe, findOne, type Query } from './find.ts';
import { assertEnabled, assertUncovered } from './pointer.ts';
import { refOf } from './refs.ts';

const MAX_LISTED_OPTIONS = 30;
const FIELD_TAGS = 'input,textarea,select';
const CHECKABLE = '[type=checkbox],[type=radio],[role$=checkbox],[role$=radio],[role=switch]';

/** The field that a query means. A label means its field, and a custom element means the only field inside it. */
export function fieldFor(query: Query): HTMLElement {
  const element = findOne(query) as HTMLElement;
  if (element.matches(`${FIELD_TAGS},${CHECKABLE},a,button`) || element.isContentEditable) return element;
  const [inner, other] = element.shadowRoot?.querySelectorAll<HTMLElement>(FIELD_TAGS) ?? [];
  return element.closest('label')?.control ?? (other ? undefined : inner) ?? element;
}

export interface Field {
  ref: string;
  what: string;
  kind: 'text' | 'select' | 'check' | 'radio' | 'file' | 'other';
  isChecked: boolean;
}

function kindOfField(field: HTMLElement): Field['kind'] {
  if (field.matches('select')) return 'select';
  if (field.matches('input[type=file]')) return 'file';
  if (field.matches(CHECKABLE)) return field.matches('[type=radio],[role$=radio]') ? 'radio' : 'check';
  const isButton = field.matches('[type=submit],[type=button],[type=reset],[type=image]');
  return (field.matches(FIELD_TAGS) && !isButton) || field.isContentEditable ? 'text' : 'other';
}

export function describeField(query: Query): Field {
  const field = fieldFor(query);
  assertEnabled(field);
  const isChecked = field.matches(':checked,[aria-checked=true]');
  return { ref: refOf(field), what: describe(field), kind: kindOfField(field), isChecked };
}

const isActivatedBySpace = (element: Element): boolean =>
  !element.matches(':read-write') &&
  element.matches(
    `${CHECKABLE},a[href],button,summary,[role=button],input:is([type=submit],[type=button],[type=reset],[type=image],[type=file])`,
  );

/** Focuses an element and returns its description. `caret` is set if the element will be typed in. */
export async function focusOn(query: Query | null, caret: 'end' | 'all' | null): Promise<string> {
  const field = query ? fieldFor(query) : (focusedElement() as HTMLElement | null);
  if (!field) throw new PageToolError('element_not_found', 'No element has the focus, and none was named.');
  const what = describe(field);
  assertEnabled(field);
  if (caret && field.matches('[readonly]')) throw unusable(`${what} is read-only.`);
  const hadFocus = focusedElement() === field;
  if (query) assertUncovered(field);
  let host = field;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  if (window !== top) focus();
  host.focus({ preventScroll: true });
  // The page may react by re-rendering the field or moving the focus, which would misdirect the text.
  if (!hadFocus) await sleep();
  if (!isWithin(focusedElement(), host))
    throw unusable(`${what} ${isVisible(field) ? 'cannot take the focus' : 'is not visible'}.`);
  if (caret && isActivatedBySpace(focusedElement()!))
    throw unusable(`${what} takes no text, and a space would press it. For one key: surf key`);
  if (caret === 'all' || (caret === 'end' && !hadFocus)) {
    if (field.isContentEditable) getSelection()!.selectAllChildren(field);
    else (field as HTMLInputElement).select?.();
    // `setSelectionRange` refuses an e-mail or number field.
    if (caret === 'end') getSelection()!.modify('move', 'forward', 'character');
  }
  return what;
}

/** Refuses a value that a date or number field would discard, since the field would also lose its current value. */
export function assertValidValue(query: Query, value: string): void {
  const field = findOne(query);
  if (!(field instanceof HTMLInputElement) || !/date|time|month|week|number/.test(field.type) || value === '') return;
  if (Object.assign(document.createElement('input'), { type: field.type }, { value: value.trim() }).value === '')
    throw unusable(`${describe(field)} is for a ${field.type}, and takes no value of that form.`);
}

/** The indexes of the wanted options in a `select`. */
export function optionIndexes(query: Query, wanted: string[], by?: 'value' | 'label' | 'index'): number[] {
  const list = findOne(query);
  if (!(list instanceof HTMLSelectElement))
    throw unusable(`${describe(list)} is not a <select>. Click it, and then the option.`);
  if (wanted.length > 1 && !list.multiple) throw unusable(`${describe(list)} takes one option.`);
  if (isVisible(list)) assertUncovered(list);
  const options = [...list.options];
  return wanted.map((name) => {
    const ways = {
      value: options.filter(({ value }) => value === name),
      label: options.filter(({ label }) => collapseSpaces(label) === collapseSpaces(name)),
      index: options.filter(({ index }) => String(index) === name),
    };
    const [option, other] = by ? ways[by] : ways.value.length > 0 ? ways.value : ways.label;
    if (option?.matches(':disabled')) throw unusable(`The option "${name}" is disabled.`);
    if (option && other && other.value !== option.value)
      throw new PageToolError(
        'ambiguous_element',
        `Several options read "${name}". Choose one by its value, or --by index.`,
      );
    if (option) return option.index;
    const offered = options
      .slice(0, MAX_LISTED_OPTIONS)
      .map(({ label, value }) => `"${truncate(label)}"${value === label ? '' : ` (${truncate(value)})`}`);
    const more = options.length > MAX_LISTED_OPTIONS ? `, and ${options.length - MAX_LISTED_OPTIONS} more` : '';
    throw new PageToolError(
      'option_not_found',
      `${describe(list)} has no option "${name}". It has: ${offered.join(', ')}${more}.`,
    );
  });
}

/** Dispatches a paste to the focused element. If the page does not handle it, inserts the text as the browser would. */
export function paste(text: string, isHtml: boolean): void {
  const field = focusedElement() as HTMLElement;
  const plain = isHtml ? (new DOMParser().parseFromString(text, 'text/html').body.textContent ?? '') : text;
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', plain);
  if (isHtml) clipboardData.setData('text/html', text);
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  if (!field.dispatchEvent(event)) return;
  const asMarkup = isHtml && field.isContentEditable;
  if (!document.execCommand(asMarkup ? 'insertHTML' : 'insertText', false, asMarkup ? text : plain))
    throw unusable(`${describe(field)} takes no text.`);
}
