import { existsSync, readFileSync } from 'node:fs';
import type { ManifestEntry } from '../contract/describe.ts';
import { bundled } from '../home/paths.ts';

export interface Listed extends ManifestEntry {
  /** False for another tool's spelling. */
  isOurs: boolean;
}

export const CATALOGUE = 'commands';
const EVERYTHING = '_all';
const WORD = /^[a-z][\w.-]{0,60}$/;

const firstWords = ({ name, aliases = [] }: ManifestEntry): string[] =>
  [name, ...aliases].map((words) => words.split(' ')[0]!);

/** What the build writes: a file for each first word, so that a call reads only its own however many there are. */
export function catalogueOf(entries: Listed[]): [file: string, text: string][] {
  const words = [EVERYTHING, ...new Set(entries.flatMap(firstWords))];
  return words.map((word) => [
    `${word}.json`,
    JSON.stringify(entries.filter((entry) => word === EVERYTHING || firstWords(entry).includes(word))),
  ]);
}

const known = new Map<string, Listed[]>();

function read(word: string): Listed[] {
  const file = bundled(`${CATALOGUE}/${word}.json`);
  if (!known.has(word)) known.set(word, existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as Listed[]) : []);
  return known.get(word)!;
}

/** The commands whose name, or an alias of it, starts with this word. Ours come first. */
export const entriesCalled = (word = ''): Listed[] =>
  WORD.test(word) ? read(word).filter((entry) => firstWords(entry).includes(word)) : [];

export const allEntries = (): Listed[] => read(EVERYTHING);

/** The command that these arguments start with. Our own win. */
export const entryNamed = (args: string[]): Listed | undefined =>
  entriesCalled(args[0]).find(({ name }) => name.split(' ').every((word, index) => word === args[index]));
