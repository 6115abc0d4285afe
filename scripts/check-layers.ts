import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import glob from 'fast-glob';
import { layers } from './layers.ts';

/** One import. `to` is a path from the project's root, or a package's name. */
interface Import {
  from: string;
  to: string;
}

/** Layers and packages that only some layers may import. Any other package is free to all. */
const restricted = new Set([...Object.keys(layers), ...Object.values(layers).flat()]);

function importsOf(from: string): Import[] {
  const specifiers = readFileSync(from, 'utf8').matchAll(/(?:\bfrom |\bimport[ (])'([^']+)'/g);
  return [...specifiers].map(([, to = '']) => ({ from, to: to.startsWith('.') ? join(dirname(from), to) : to }));
}

const layerOf = (path: string): string => /^(?:src\/)?(node:|[^/]+)/.exec(path)![1]!;

function layerErrors({ from, to }: Import): string[] {
  const [layer, imported] = [layerOf(from), layerOf(to)];
  if (layer === imported || !restricted.has(imported) || layers[layer]?.includes(imported)) return [];
  return [`${from} imports ${to}, which scripts/layers.ts does not allow.`];
}

/** The same import, between the two entries of the deepest folder that holds both ends. */
function betweenSiblings({ from, to }: Import): Import {
  const [left, right] = [from.split('/'), to.split('/')];
  const depth = left.findIndex((name, index) => name !== right[index]) + 1;
  return { from: left.slice(0, depth).join('/'), to: right.slice(0, depth).join('/') };
}

/** Circles of imports among the files and subfolders of any one folder. Imports of types count too. */
function circleErrors(imports: Import[]): string[] {
  const graph = new Map<string, Map<string, Import>>();
  for (const example of imports) {
    const { from, to } = betweenSiblings(example);
    graph.set(from, (graph.get(from) ?? new Map<string, Import>()).set(to, example));
  }

  const errors: string[] = [];
  const visited = new Set<string>();
  function visit(entry: string, trail: string[], steps: Import[]): void {
    if (trail.includes(entry)) {
      const lines = steps.slice(trail.indexOf(entry)).map(({ from, to }) => `\n  ${from} imports ${to}`);
      errors.push(`A circle of imports leads back to ${entry}:${lines.join('')}`);
    } else if (!visited.has(entry)) {
      visited.add(entry);
      for (const [next, example] of graph.get(entry) ?? []) visit(next, [...trail, entry], [...steps, example]);
    }
  }
  for (const entry of graph.keys()) visit(entry, [], []);
  return errors;
}

const imports = glob.sync('{extension,machines,src,workers}/**/*.{ts,tsx}').toSorted().flatMap(importsOf);
const errors = [...imports.flatMap(layerErrors), ...circleErrors(imports.filter(({ to }) => /\.tsx?$/.test(to)))];
for (const error of errors) console.error(error);
if (errors.length > 0) process.exitCode = 1;
