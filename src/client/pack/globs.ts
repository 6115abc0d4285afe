import { existsSync, statSync } from 'node:fs';
import { isAbsolute, join, normalize, relative, resolve } from 'node:path';
import picomatch from 'picomatch';

const escapeGlob = (name: string): string => name.replaceAll(/[\\*?()[\]{}!+@|^$]/g, String.raw`\$&`);
const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** The deepest existing folder that a glob starts with, and the rest of the glob. */
export function splitGlob(root: string, given: string): [folder: string, rest: string] {
  const parts = given.split('/').filter(Boolean);
  let folder = isAbsolute(given) ? '/' : root;
  while (parts.length > 0 && isFolder(join(folder, parts[0]!))) folder = resolve(folder, parts.shift()!);
  return [folder, parts.join('/')];
}

/** The names of these files and of their folders that could be read as globs. */
export const globLikeNames = (paths: string[]): Set<string> =>
  new Set(
    paths
      .filter((path) => /[()[\]{}]/.test(path))
      .flatMap((path) => path.split('/').filter((name) => /[()[\]{}]/.test(name))),
  );

/** Escapes each part that is one of `names`, so that `[id]` is that folder where there is one. `(shop)` always is. */
export function withLiteralNames(pattern: string, names: Set<string>): string {
  const inBraces = (piece: string): string =>
    names.has(piece) || /^\([^|]*\)[^*?]*$/.test(piece) ? escapeGlob(piece) : piece;
  return pattern
    .split('/')
    .map((part) => (names.has(part) ? escapeGlob(part) : part.replaceAll(/[^{},]+/g, inBraces)))
    .join('/');
}

/** Tests paths from the root. An exclusion with no slash applies at any depth, and a folder's takes in all under it. */
export function excluder(root: string, exclusions: string[], names: Set<string>): (path: string) => boolean {
  if (exclusions.length === 0) return () => false;
  const patterns = exclusions.map((given) => {
    const path = (isAbsolute(given) ? relative(root, given) : normalize(given)).replace(/\/$/, '') || '.';
    const existing = globLikeNames([existsSync(resolve(root, path)) ? path : splitGlob(root, path)[0]]);
    const pattern = withLiteralNames(path, new Set([...names, ...existing]));
    return path.includes('/') ? pattern : `**/${pattern}`;
  });
  const isMatch = picomatch([...patterns, ...patterns.map((pattern) => `${pattern}/**`)], { dot: true });
  return (path) => isMatch(path) || (path.startsWith('../') && isMatch(path.replace(/^(\.\.\/)+/, '')));
}
