import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decodeLoosely } from '../../home/text.ts';

/** The rules that hold in a folder, the nearest first. Each takes a path from its own folder on. */
type Rules = { from: number; matcher: Ignore }[];

export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}

function rulesIn(folder: string, name: string): Rules {
  const file = join(folder, name);
  if (!existsSync(file) || !statSync(file).isFile()) return [];
  const matcher = ignore({ allowRelativePaths: true }).add(decodeLoosely(readFileSync(file)));
  return [{ from: join(folder, '/').length, matcher }];
}

function matches(rules: Rules, path: string): boolean {
  for (const { from, matcher } of rules) {
    const { ignored, unignored } = matcher.test(path.slice(from));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Whether git would ignore an absolute path, by the rules of its own repository or, with none, of those from `top` down. */
export function gitignoreFrom(top: string): (path: string, isFolder?: boolean) => boolean {
  const known = new Map<string, Rules | 'ignored'>();

  function read(folder: string): Rules | 'ignored' {
    const own = rulesIn(folder, '.gitignore');
    const isTop = folder === top || `${top}/`.startsWith(join(folder, '/'));
    const above = isTop ? [] : rulesOf(dirname(folder));
    if (above === 'ignored' || matches(above, `${folder}/`)) return 'ignored';
    return existsSync(join(folder, '.git')) ? [...own, ...rulesIn(folder, '.git/info/exclude')] : [...own, ...above];
  }

  function rulesOf(folder: string): Rules | 'ignored' {
    if (!known.has(folder)) known.set(folder, read(folder));
    return known.get(folder)!;
  }

  return (path, isFolder) => {
    const rules = rulesOf(dirname(path));
    return rules === 'ignored' || matches(rules, isFolder ? `${path}/` : path);
  };
}
