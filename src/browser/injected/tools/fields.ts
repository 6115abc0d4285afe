import { focusedElement } from '../dom/flat-tree.ts';
import { collapseSpaces, truncate } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { PageToolError, unusable } from './error.ts';
import { describe, findOne, type Query } from './find.ts';
import { assertEnabled, assertUncovered } from './pointer.ts';
import { refOf } from './refs.ts';

const MAX_LISTED_OPTIONS = 30;
const FIELD_TAGS = 'input,textarea,select';
export const CHECKABLE = '[type=checkbox],[type=radio],[role$=checkbox],[role$=radio],[role=switch]';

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
