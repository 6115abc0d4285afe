import { z } from 'zod';
import { isTree, type Tree } from '../wire/values.ts';

const editSchema = z.object({
  p: z.string().optional(),
  o: z.enum(['SET', 'APPEND', 'BATCH']).optional(),
  v: z.unknown().refine((value) => value !== undefined),
});

const isBatch = (value: unknown): boolean => Array.isArray(value) && value.some((item) => isTree(item) && 'v' in item);

/** In a list, a negative index counts from the end. An index outside the list would leave a hole in the answer. */
function keyIn(node: unknown, step: string): string {
  if (!isTree(node) || step === '__proto__') throw new Error('No such place');
  if (!Array.isArray(node)) return step;
  const index = Number(step) + (step.startsWith('-') ? node.length : 0);
  if (!Number.isInteger(index) || index < 0 || index >= node.length) throw new Error('No such item');
  return String(index);
}

function apply(root: Tree, path: string[], isAppend: boolean, value: unknown): void {
  let parent = root;
  for (const step of path.slice(0, -1)) {
    const key = keyIn(parent, step);
    parent = (Object.hasOwn(parent, key) ? parent[key] : undefined) as Tree;
  }
  const key = keyIn(parent, path.at(-1)!);
  const old = parent[key];
  if (!isAppend || old === undefined || old === null) parent[key] = value;
  else if (typeof old === 'string' && typeof value === 'string') parent[key] = old + value;
  else if (Array.isArray(old)) for (const item of [value].flat()) old.push(item);
  else throw new Error('Cannot append');
}

/**
 * Applies a series of `{p, o, v}` edits to `root.document`. An edit inherits the path and the operation that it leaves
 * out from the one before, and a batch is a series of its own, under its path. `onAppend` hears of each appended text.
 */
export function editor(
  root: Tree,
  onAppend: (text: string, field: string) => void,
  base = ['document'],
): (edit: unknown) => void {
  let [lastPath, lastOperation] = ['', 'SET'];
  return (edit) => {
    const { p = lastPath, o: named, v } = editSchema.parse(edit);
    // A plain value has been recorded straight after a batch, with no operation of its own.
    const o = named ?? (lastOperation === 'BATCH' && !isBatch(v) ? 'SET' : lastOperation);
    [lastPath, lastOperation] = [p, o];
    const path = [...base, ...p.split('/').filter(Boolean)];
    if (o === 'BATCH')
      return z
        .array(z.unknown())
        .parse(v)
        .forEach(editor(root, onAppend, path));
    apply(root, path, o === 'APPEND', v);
    if (o === 'APPEND' && typeof v === 'string') onAppend(v, path.at(-1)!);
  };
}
