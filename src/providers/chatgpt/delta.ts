type Tree = Record<string, unknown>;

export interface Delta {
  p?: string;
  o?: string;
  v?: unknown;
  c?: number;
}

function applyAt(root: Tree, { p = '', o, v }: Delta): void {
  if (o === 'patch') {
    for (const part of v as Delta[]) applyAt(root, { ...part, p: p + (part.p ?? '') });
    return;
  }
  const path = ['value', ...p.split('/').slice(1)].map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  if (path.includes('__proto__')) throw new Error(`Forbidden path ${p}`);
  const key = path.pop()!;
  const parent = path.reduce(
    (node, step) => (Object.hasOwn(node, step) ? node[step] : (node[step] = {})) as Tree,
    root,
  );
  const old = parent[key];
  if (o === 'add' && Array.isArray(parent)) parent.splice(Number(key), 0, v);
  else if (o === 'add' || o === 'replace' || (o === 'append' && old === undefined)) parent[key] = v;
  else if (o === 'remove' && Array.isArray(parent)) parent.splice(Number(key), 1);
  else if (o === 'remove') delete parent[key];
  else if (o === 'truncate') parent[key] = (old as string).slice(0, v as number);
  else if (o === 'append' && typeof old === 'string') parent[key] = old + (v as string);
  else if (o === 'append') parent[key] = Array.isArray(old) ? old.concat(v) : { ...(old as Tree), ...(v as Tree) };
  else throw new Error(`Unknown operation ${o}`);
}

/** The "v1" delta encoding: numbered documents, each built up by edits. Throws on an edit that it cannot follow. */
export class DeltaDecoder {
  private readonly roots = new Map<number, Tree>();
  private last = { p: '', o: 'add', c: 0 };

  get documents(): unknown[] {
    return [...this.roots.values()].map(({ value }) => value);
  }

  /** What a frame leaves out, it inherits from the one before. */
  apply({ p = this.last.p, o = this.last.o, c = this.last.c, v }: Delta): void {
    this.last = { p, o, c };
    const root = this.roots.get(c) ?? {};
    this.roots.set(c, root);
    applyAt(root, { p, o, v });
  }
}
