import { findOne, type Query } from './find.ts';
import { replacementOf } from './refs.ts';

/** Whether a checkbox, a radio button or a switch is checked, even if the page has drawn it anew. */
export function checkedState(query: Query): boolean | 'mixed' {
  const box = ('ref' in query && replacementOf(query.ref)) || findOne(query);
  if (box instanceof HTMLInputElement) return box.indeterminate ? 'mixed' : box.checked;
  return box.ariaChecked === 'mixed' ? 'mixed' : box.ariaChecked === 'true';
}
