import { findOne, type Query } from './find.ts';

/** Whether a checkbox, a radio button or a switch is checked. */
export function checkedState(query: Query): boolean | 'mixed' {
  const box = findOne(query);
  if (box instanceof HTMLInputElement) return box.indeterminate ? 'mixed' : box.checked;
  return box.ariaChecked === 'mixed' ? 'mixed' : box.ariaChecked === 'true';
}
