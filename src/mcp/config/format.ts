import type { Fields } from '../tool.ts';

/** A format of settings file that can be edited in place. Each function throws an `Error` at text that does not parse. */
export interface ConfigFormat {
  read(text: string): Fields;
  /** Sets one value, or removes it if it is undefined. The rest of the text stays as it was. */
  set(text: string, path: string[], value: unknown): string;
}

export const isTable = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);

/** A copy of `root` with the value at `path` set, or removed if it is undefined. */
export function withValue(root: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const copy = { ...(root as Fields) };
  copy[key] = withValue(copy[key], rest, value);
  if (copy[key] === undefined) delete copy[key];
  return copy;
}

export const splice = (text: string, start: number, end: number, insert = ''): string =>
  text.slice(0, start) + insert + text.slice(end);

/** `lines` with the line ending that `text` uses. */
export const withEndingsOf = (text: string, lines: string): string =>
  text.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines;
