import { focusedElement, isWithin } from '../dom/flat-tree.ts';
import { sleep } from '../dom/sleep.ts';
import { collapseSpaces } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { PageToolError, unusable } from './error.ts';
import { CHECKABLE, fieldFor } from './fields.ts';
import { describe, findOne, type Query } from './find.ts';
import { assertEnabled, assertUncovered } from './pointer.ts';
import { refOf } from './refs.ts';

/** The fields whose keys depend on the browser's language, or that take none, with an example of each one's value. */
const PICKERS: Partial<Record<string, string>> = {
  date: '2027-03-14',
  time: '15:30',
  'datetime-local': '2027-03-14T15:30',
  month: '2027-03',
  week: '2027-W10',
  color: '#ff8800',
  range: '50',
};
/** A number, or the start of one. A number field drops every other key, so that 1,5 would become 15. */
const NUMBER_SO_FAR = /^[-+]?\d*\.?\d*(e[-+]?\d*)?$/i;

export interface Focused {
  what: string;
  ref: string;
  /** A `picker` is a field of `PICKERS`. In a `frame`, the keys go to whatever has the focus there. */
  kind: 'text' | 'picker' | 'select' | 'frame';
}

const isInput = (element: Element): element is HTMLInputElement => element.localName === 'input';

const isActivatedBySpace = (element: Element): boolean =>
  !element.matches(':read-write') &&
  element.matches(
    `${CHECKABLE},a[href],button,summary,[role=button],input:is([type=submit],[type=button],[type=reset],[type=image],[type=file])`,
  );

function kindOf(element: Element): Focused['kind'] {
  if (element.matches('iframe,frame')) return 'frame';
  if (element.matches('select')) return 'select';
  return isInput(element) && PICKERS[element.type] ? 'picker' : 'text';
}

/** Whether a field has a caret, rather than a selection. An e-mail or number field does not tell. */
function hasCaret(field: HTMLElement): field is HTMLInputElement {
  const { selectionStart, selectionEnd } = field as HTMLInputElement;
  return typeof selectionStart === 'number' && selectionStart === selectionEnd;
}

function selectAll(field: HTMLElement): void {
  if (field.isContentEditable) getSelection()!.selectAllChildren(field);
  else (field as HTMLInputElement).select?.();
}

/** Focuses an element and describes it. `caret` is set if the element will be typed in. */
export async function focusOn(query: Query | null, caret: 'end' | 'all' | null): Promise<Focused> {
  const field = query ? fieldFor(query) : (focusedElement() as HTMLElement | null);
  if (!field) throw new PageToolError('element_not_found', 'No element has the focus, and none was named.');
  const what = describe(field);
  assertEnabled(field);
  if (caret && field.matches('[readonly],[aria-readonly=true]:not(:read-write)'))
    throw unusable(`${what} is read-only.`);
  const hadFocus = focusedElement() === field;
  if (query) assertUncovered(field);
  let host = field;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  // `autofocus` leaves the caret before the text.
  const isUntouched = hasCaret(field) && field.selectionStart === 0 && field.value === field.defaultValue;
  const goesToEnd = caret === 'end' && (!hadFocus || (!!query && isUntouched));
  // This comes before the focus, at which a mask moves the caret to its first gap.
  if (goesToEnd && typeof (field as HTMLInputElement).selectionStart === 'number')
    (field as HTMLInputElement).selectionStart = (field as HTMLInputElement).value.length;
  if (window !== top) focus();
  // Focusing a frame again would take the focus from the element in it.
  if (!hadFocus) host.focus({ preventScroll: true });
  // The page may react by re-rendering the field or moving the focus, which would misdirect the text.
  if (!hadFocus) await sleep();
  const focused = focusedElement()!;
  if (!isWithin(focused, host))
    throw unusable(`${what} ${isVisible(field) ? 'cannot take the focus' : 'is not visible'}.`);
  if (caret && isActivatedBySpace(focused))
    throw unusable(`${what} takes no text, and a space would press it. For one key: surf key`);
  const kind = kindOf(focused);
  // Text goes to the selection, which the focus alone leaves in the editor that had it.
  if (caret && !hadFocus && kind === 'text' && !focused.matches(':read-write')) getSelection()!.removeAllRanges();
  if (kind === 'text' && caret === 'all') selectAll(field);
  if (kind === 'text' && goesToEnd && !hasCaret(field)) {
    // `setSelectionRange` refuses an e-mail or number field.
    selectAll(field);
    getSelection()!.modify('move', 'forward', 'character');
  }
  return { what, kind, ref: kind === 'text' ? '' : refOf(focused) };
}

function wrongForm(field: HTMLInputElement): PageToolError {
  const { type, min, max, step } = field;
  const wanted =
    type === 'range'
      ? `a number from ${min || 0} to ${max || 100}${step === 'any' ? '' : `, in steps of ${step || 1}`}`
      : `it as ${PICKERS[type] ?? '1234.5'}, whatever the browser's language`;
  return unusable(`${describe(field)} is a ${type} field, and takes no value of that form. Give ${wanted}.`);
}

/** The most characters that a field takes. */
function limitOf(field: Element): number {
  const { maxLength = -1, type } = field as Partial<HTMLInputElement>;
  return maxLength < 0 || type === 'number' ? Infinity : maxLength;
}

/** A value as the field spells it. Refuses one that the field would discard, change or cut, before its own is lost. */
export function acceptedValue(query: Query, given: string): string {
  const field = findOne(query);
  if (!isInput(field) || !(PICKERS[field.type] || field.type === 'number')) {
    const { length } = given.replaceAll('\r\n', '\n');
    if (length <= limitOf(field)) return given;
    throw unusable(`${describe(field)} takes at most ${limitOf(field)} characters, not ${length}.`);
  }
  const { type, min, max, step } = field;
  const wanted = given.trim();
  const { value } = Object.assign(document.createElement('input'), { type, min, max, step }, { value: wanted });
  const isKept =
    type === 'range'
      ? wanted !== '' && Number(wanted) === Number(value)
      : type === 'color'
        ? wanted.toLowerCase() === value
        : value !== '' || given === '';
  if (!isKept) throw wrongForm(field);
  return value;
}

/** Focuses a field for typing, and refuses keys that would give it another number. `mayOverflow`: see `overflowNote`. */
export async function focusToType(
  query: Query | null,
  caret: 'end' | 'all',
  text: string,
): Promise<Focused & { mayOverflow: boolean }> {
  const focused = await focusOn(query, caret);
  const field = focusedElement()!;
  const kept = caret === 'all' || String(getSelection()) ? '' : ((field as Partial<HTMLInputElement>).value ?? '');
  const line = text.split('\n')[0]!;
  // With no field named, the caret may be anywhere in the number.
  if (isInput(field) && field.type === 'number' && !NUMBER_SO_FAR.test((query ? kept : '') + line))
    throw NUMBER_SO_FAR.test(line)
      ? unusable(`${focused.what} has a number that this cannot follow. To replace it, add --clear.`)
      : wrongForm(field);
  const mayOverflow = kept.length + (isInput(field) ? line : text).length > limitOf(field);
  limited = mayOverflow ? field : undefined;
  return { ...focused, mayOverflow };
}

/** The field that was last given more text than it has room for. */
let limited: Element | undefined;

/** Says that text was lost to a field's length limit. None was if the page moved on, as between the boxes of a code. */
export const overflowNote = (): string | null =>
  limited === focusedElement() && (limited as HTMLInputElement).value.length >= limitOf(limited)
    ? `${describe(limited)} is full at ${limitOf(limited)} characters, and took no more.`
    : null;

/** The label of the option at which typing stops: the one that reads so, or else the first that starts so. */
export function typedOption(query: Query, text: string): string | null {
  const typed = collapseSpaces(text).toLowerCase();
  const options = [...(findOne(query) as HTMLSelectElement).options].filter((option) => !option.matches(':disabled'));
  const labels = options.map(({ label }) => collapseSpaces(label));
  return (
    labels.find((label) => label.toLowerCase() === typed) ??
    labels.find((label) => label.toLowerCase().startsWith(typed)) ??
    null
  );
}
