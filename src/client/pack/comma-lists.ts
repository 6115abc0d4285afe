import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { splitGlob } from './globs.ts';

const GLOB_MARKS = /[*?[{(]/;

/** The parts between the commas that are outside any braces, brackets and parentheses. */
function partsOf(list: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const char of list) {
    depth = Math.max(0, depth + Number('{[('.includes(char)) - Number('}])'.includes(char)));
    if (char === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += char;
  }
  return parts;
}

const withoutMark = (name: string): string => name.replace(/^!/, '');

/** Whether a name has no comma but those of a file or a folder that exists. */
function isOneName(root: string, name: string): boolean {
  const path = withoutMark(name);
  return existsSync(resolve(root, path)) || partsOf(splitGlob(root, path)[1]).length === 1;
}

/** The names or globs in `a.js,b.js`. A comma that belongs to a real file's name, or to a glob, parts nothing. */
export function namesIn(root: string, list: string): string[] {
  const parts = partsOf(list);
  if (parts.length === 1) return parts;
  const joined = (count: number): string => parts.slice(0, count).join();
  const count = parts.findLastIndex((_, at) => at === 0 || isOneName(root, joined(at + 1))) + 1;
  const [first, rest] = [joined(count), parts.slice(count).join().trimStart()];
  // As in `Report, part *.md`.
  const isFragment = !/^!|^$/.test(first) && !GLOB_MARKS.test(first) && !existsSync(resolve(root, first));
  if (isFragment && GLOB_MARKS.test(rest)) return [list];
  return [first, ...(rest ? namesIn(root, rest) : [])].filter(Boolean);
}
