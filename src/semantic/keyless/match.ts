import { literally } from '../../../machines/pattern.ts';
import type { Control } from '../../contract/page/controls.ts';
import { phraseOf, spelledOut, splitIdentifiers, stemsOf } from './phrase.ts';
import { isFiller, type Term } from './query.ts';
import { LANDMARK_WORDS } from './vocabulary.ts';

/** How much a word counts in each place, against one in the control's name. */
const WORTH = { hints: 0.7, host: 0.7, path: 0.55, text: 0.35, place: 0.45 };
/** With no name, the markup and the text beside it are all that there is to go by. */
const UNNAMED_WORTH = { hints: 0.85, host: 0.85, text: 0.75 };
/** Where each row has a Delete, the row's text is the rest of that button's name. */
const NAMESAKE_WORTH = { text: 0.95 };
const SYNONYM_WORTH = 0.8;
const PART_OF_WORD_WORTH = 0.7;
const MIN_PREFIX_LETTERS = 4;
/** The input types that say what a field is for. */
const TELLING_TYPES = new Set(['search', 'email', 'password', 'tel', 'url', 'date', 'time', 'file', 'submit']);

/** How well a control answers each term of a query. */
export interface Match {
  control: Control;
  /** From 0 to 1 for each term, by the best place in which it is found. */
  strengths: number[];
  /** The same, for what the control says of itself, without its surroundings. */
  ownStrengths: number[];
  /** The stems of its name that the query does not account for. */
  extraWords: string[];
  /** The share of its name that the query accounts for. */
  precision: number;
}

interface Found {
  strength: number;
  phrase: string;
}

const NOT_FOUND: Found = { strength: 0, phrase: '' };

/** Whether one stem starts the other, as in "math" and "mathematics", or a German compound. */
const sharesStart = (one: string, other: string): boolean =>
  Math.min(one.length, other.length) >= MIN_PREFIX_LETTERS &&
  (one.startsWith(other) || other.startsWith(one)) &&
  !/\d/.test(one + other);

function find({ phrase, synonyms }: Term, text: string): Found {
  if (text.includes(phrase)) return { strength: 1, phrase };
  const synonym = synonyms.find((other) => text.includes(other));
  return synonym ? { strength: SYNONYM_WORTH, phrase: synonym } : NOT_FOUND;
}

/** As `find`, and also where the name has the word in two parts ("site map"), or as part of a longer one. */
function findInName(term: Term, words: string[], name: string): Found {
  const found = find(term, phraseOf(words));
  if (found.strength > 0) return found;
  if (words.length === 2 && phraseOf(stemsOf(name.replace(/[ -]/, ''))) === term.phrase)
    return { strength: 1, phrase: phraseOf(words) };
  const relative = words.find((word) => sharesStart(word, term.phrase.trim()));
  return relative ? { strength: PART_OF_WORD_WORTH, phrase: ` ${relative} ` } : NOT_FOUND;
}

/** An address's words. Every link within a site has `ownHost`, so that says nothing. */
function addressOf(href: string, ownHost: string): { host: string; path: string } {
  const [, scheme = '', host = '', path = ''] = /^(\w+):(?:\/\/([^/?#]*))?([^?]*)/.exec(href) ?? [];
  if (!host) return { host: scheme, path: '' };
  if (host === ownHost && path === '/') return { host: 'home', path: '' };
  return { host: host === ownHost ? '' : splitIdentifiers(host), path: splitIdentifiers(path.slice(0, 120)) };
}

function countsOf(keys: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

function commonestHost(controls: Control[]): string {
  const counts = countsOf(controls.flatMap(({ href }) => href?.split('/', 3)[2] ?? []));
  return [...counts].toSorted((one, other) => other[1] - one[1])[0]?.[0] ?? '';
}

const placeOf = ({ heading, landmarks }: Control): string =>
  [heading, ...landmarks.map((landmark) => landmark.replace(/^\w+/, (role) => LANDMARK_WORDS[role] ?? role))].join(' ');

/** Makes a function that gives each term's strength in a text. Most texts have none, and are not cut into words. */
function strengthFinder(terms: Term[]): (text: string) => number[] {
  const starts = terms.flatMap(({ phrase, synonyms }) => [phrase, ...synonyms].map((one) => one.trim().split(' ')[0]!));
  // A stem is the start of its word, unless the word has accents or is in another script.
  const mayHaveTerm = new RegExp([...starts.map(literally), String.raw`[^\0-\x7f\p{P}]`].join('|'), 'iu');
  const none = terms.map(() => 0);
  const known = new Map<string, number[]>();
  return (text) => {
    if (!known.has(text)) {
      const phrase = mayHaveTerm.test(text) && phraseOf(stemsOf(text));
      known.set(text, phrase ? terms.map((term) => find(term, phrase).strength) : none);
    }
    return known.get(text)!;
  };
}

export function matchControls(terms: Term[], controls: Control[]): Match[] {
  const ownHost = commonestHost(controls);
  const names = countsOf(controls.map(({ role, name }) => `${role} ${name}`));
  const strengthsIn = strengthFinder(terms);

  return controls.map((control) => {
    const { role, type, href } = control;
    const name = spelledOut(control.name);
    const words = stemsOf(name);
    const inName = terms.map((term) => findInName(term, words, name));
    const purpose = role === 'searchbox' ? 'search' : TELLING_TYPES.has(type) ? type : '';
    const inHints = strengthsIn(`${purpose} ${splitIdentifiers(control.hints)}`);
    const { host, path } = addressOf(href ?? '', ownHost);
    const [inHost, inPath] = [strengthsIn(host), strengthsIn(path)];
    const [inText, inPlace] = [strengthsIn(control.text), strengthsIn(placeOf(control))];
    const worth = {
      ...WORTH,
      ...(words.length === 0 && UNNAMED_WORTH),
      ...(names.get(`${role} ${control.name}`)! > 1 && NAMESAKE_WORTH),
    };
    const ownStrengths = inName.map(({ strength }, at) =>
      Math.max(strength, inHints[at]! * worth.hints, inHost[at]! * worth.host, inPath[at]! * worth.path),
    );
    const telling = words.filter((word) => !isFiller(word));
    const extraWords = telling.filter((word) => !inName.some(({ phrase }) => phrase.includes(` ${word} `)));
    return {
      control,
      ownStrengths,
      strengths: ownStrengths.map((own, at) => Math.max(own, inText[at]! * worth.text, inPlace[at]! * worth.place)),
      extraWords,
      precision: telling.length > 0 ? 1 - extraWords.length / telling.length : Math.max(0, ...ownStrengths) / 2,
    };
  });
}
