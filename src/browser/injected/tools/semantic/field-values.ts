import { allRoots, pageRoot } from '../../dom/flat-tree.ts';
import { isVisible } from '../../dom/visibility.ts';
import { accessibleName, CONTROLS, FIELDS, roleOf, statesOf, valueOf } from '../aria.ts';
import { fieldFor } from '../fields.ts';
import { elementOf } from '../refs.ts';
import { renderedLine } from '../rendered-text.ts';
import { isSecret } from '../secrets.ts';

/** A shorter value, such as a quantity, is found in too many texts that have nothing to do with it. */
const MIN_ECHO_CHARS = 4;
const FIELD_SELECTOR = 'input, textarea, select, [contenteditable], [role]';

/** Whether `fill` can give an element its value. */
export const takesValue = (element: Element): boolean =>
  element.matches(':read-write, select, input[type=range]') && !element.matches(':disabled');

/** Whether a field's value is part of another control's name, as in a checkbox named "Remind me in 3 days". */
function isInAnotherName(field: Element, labelIds: Set<string>): boolean {
  for (let up: Element | null = field; up; up = up.parentElement) {
    if (labelIds.has(up.id)) return true;
    if (up instanceof HTMLLabelElement && up.control && up.control !== field) return true;
    if (up !== field && (CONTROLS.has(roleOf(up)) || roleOf(up) === 'heading')) return true;
  }
  return false;
}

/** The values of fields that may show in the page's text or in names. Only the worker gets them, to hide them. */
export function valuesToHide(): string[] {
  const all = (selector: string): Element[] => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const labelIds = new Set(
    all('[aria-labelledby]').flatMap((one) => one.getAttribute('aria-labelledby')!.match(/\S+/g) ?? []),
  );
  return all(FIELD_SELECTOR).flatMap((field) => {
    const role = roleOf(field);
    const { type } = field as HTMLInputElement;
    if (!FIELDS.has(role) && type !== 'file') return [];
    const value = valueOf(field, role) ?? '';
    const isEntered = field.localName !== 'select' && type !== 'hidden';
    const mayEcho = value.length >= MIN_ECHO_CHARS && (isEntered || isSecret(field));
    return value && (mayEcho || isInAnotherName(field, labelIds)) ? value : [];
  });
}

/** The ways to write a field's value: for a list, both the chosen option's label and its value. */
export function valuesOf(field: Element): string[] {
  const shown = valueOf(field, roleOf(field));
  return shown === undefined ? [] : field instanceof HTMLSelectElement ? [shown, field.value] : [shown];
}

/** What an expectation can test of an element or, with no ref, of the page. */
export function elementFacts(ref: string | null) {
  const element = ref ? elementOf(ref) : pageRoot();
  const field = ref ? fieldFor({ ref }) : element;
  const states = statesOf(field, roleOf(field));
  const isToggle = field.matches('[type=checkbox], [type=radio], [aria-checked]');
  return {
    isVisible: isVisible(element),
    isChecked: isToggle && !states.includes('mixed') ? states.includes('checked') : null,
    values: valuesOf(field),
    text: renderedLine(element) || accessibleName(element),
  };
}
