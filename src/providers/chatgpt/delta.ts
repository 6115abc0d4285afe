import { isTree, type Tree } from '../wire/values.ts';

export interface Delta {
  p?: string;
  o?: string;
  v?: unknown;
  c?: number;
}

/** The key for a step of a path. In a list it must name an item or the end, or the answer would have a hole. */
function keyIn(node: Tree, step: string): string {
  if (!Array.isArray(node)) return step;
  if (step === '-') return String(node.length);
  if (/^(0|[1-9]\d*)$/.test(step) && Number(step) <= node.length) return step;
  throw new Error(`A list of ${node.length} has no place ${step}`);
}

/** Appends a value of the same type. Coercion would write "undefined" or "[object Object]" into an answer. */
function appended(old: unknown, more: unknown): unknown {
  if (old === undefined || old === null) return more;
  if (typeof old === 'string' && typeof more === 'string') return old + more;
  if (Array.isArray(old)) return old.concat(more);
  if (isTree(old) && isTree(more)) return { ...old, ...more };
  throw new Error(`Cannot append ${typeof more} to ${typeof old}`);
}

function truncated(old: unknown, length: unknown): unknown {
  const isLength = typeof length === 'number' && Number.isInteger(length) && length >= 0;
  if (isLength && (typeof old === 'string' || Array.isArray(old))) return old.slice(0, length);
  throw new Error(`Cannot truncate ${typeof old} to ${typeof length}`);
}

function applyAt(root: Tree, { p = '', o, v }: Delta): void {
  if (v === undefined && o !== 'remove') throw new Error(`No value for ${o}`);
  if (o === 'patch') {
    for (const part of v as Delta[]) applyAt(root, { ...part, p: p + (part.p ?? '') });
    return;
  }
  const path = ['value', ...p.split('/').slice(1)].map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  if (path.includes('__proto__')) throw new Error(`Forbidden path ${p}`);
  const last = path.pop()!;
  const parent = path.reduce((node, step) => {
    const key = keyIn(node, step);
    return (Object.hasOwn(node, key) ? node[key] : (node[key] = {})) as Tree;
  }, root);
  const key = keyIn(parent, last);
  if (o === 'add' && Array.isArray(parent)) parent.splice(Number(key), 0, v);
  else if (o === 'add' || o === 'replace') parent[key] = v;
  else if (o === 'remove' && Array.isArray(parent)) parent.splice(Number(key), 1);
  else if (o === 'remove') delete parent[key];
  else if (o === 'truncate') parent[key] = truncated(parent[key], v);
  else if (o === 'append') parent[key] = appended(parent[key], v);
  else throw new Error(`Unknown operation ${o}`);
}

/** The "v1" delta encoding: numbered documents, each built up by edits. Throws on an edit that it cannot follow. */
export class DeltaDecoder {
  private readonly roots = new Map<number, Tree>();
  private last = { p: '', o: 'add', c: 0 };

  get documents(): unknown[] {
    return [...this.roots.values()].map(({ value }) => value);
  }

  /** Applies one edit, which inherits whatever it leaves out from the edit before. */
  apply({ p = this.last.p, o = this.last.o, c = this.last.c, v }: Delta): void {
    this.last = { p, o, c };
    const root = this.roots.get(c) ?? {};
    this.roots.set(c, root);
    applyAt(root, { p, o, v });
  }
}
