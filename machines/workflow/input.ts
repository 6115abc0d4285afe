import { isTruthy } from './conditions.ts';
import { textOf } from './escape.ts';
import type { FieldKind, Json } from './plan.ts';

/** A value as the type that its field takes: a number may be typed, and one file is a list of files. */
export function fitted(value: Json, kind: FieldKind | undefined): Json {
  switch (kind) {
    case 'text':
      return textOf(value);
    case 'list':
      return [value].flat().map((item) => (typeof item === 'number' ? String(item) : item));
    case 'toggle':
    case 'negated':
      return isTruthy(value);
    default:
      return value;
  }
}
