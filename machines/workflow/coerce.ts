import { isTruthy } from './conditions.ts';
import { textOf } from './escape.ts';
import type { FieldKind, Json } from './plan.ts';

/** Converts a value to the type that its field takes: a number becomes text, and one file a list of files. */
export function coerceField(value: Json, kind: FieldKind | undefined): Json {
  switch (kind) {
    case 'text':
      return textOf(value);
    case 'list':
      return [value].flat().map((item) => (typeof item === 'number' ? String(item) : item));
    case 'toggle':
    case 'negated':
      // YAML reads these words as text, and whoever writes one has not asked for the flag.
      return isTruthy(value) && !/^(false|no?|off)$/i.test(textOf(value));
    default:
      return value;
  }
}
