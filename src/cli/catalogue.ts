import { existsSync, readFileSync } from 'node:fs';
import type { ManifestEntry } from '../contract/describe.ts';
import { distPath } from '../home/paths.ts';

export interface CatalogueEntry extends ManifestEntry {
  /** False for a compat command. */
  isOurs: boolean;
}

export const CATALOGUE = 'commands';
const EVERYTHING = '_all';
const WORD = /^[a-z][\w.-]{0,60}$/;

const firstWords = ({ name, aliases = [] }: ManifestEntry): string[] =>
  [name, ...aliases].map((words) => words.split(' ')[0]!);

/** The catalogue's files, for the build. Each first word has one, so that a call reads only its own. */
export function catalogueOf(entries: CatalogueEntry[]): [file: string, text: string][] {
  const words = [EVERYTHING, ...new Set(entries.flatMap(firstWords))];
  return words.map((word) => [
    `${word}.json`,
    JSON.stringify(entries.filter((entry) => word === EVERYTHING || firstWords(entry).includes(word))),
  ]);
}

const known = new Map<string, CatalogueEntry[]>();

function read(word: string): CatalogueEntry[] {
  const file = distPath(`${CATALOGUE}/${word}.json`);
  if (!known.has(word))
    known.set(word, existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as CatalogueEntry[]) : []);
  return known.get(word)!;
}

/** The commands whose name, or an alias of it, starts with this word. Ours come first. */
export const entriesCalled = (word = ''): CatalogueEntry[] =>
  WORD.test(word) ? read(word).filter((entry) => firstWords(entry).includes(word)) : [];

export const allEntries = (): CatalogueEntry[] => read(EVERYTHING);

/** The command that these arguments start with. surf's own win over compat commands. */
export const entryNamed = (args: string[]): CatalogueEntry | undefined =>
  entriesCalled(args[0]).find(({ name }) => name.split(' ').every((word, index) => word === args[index]));
