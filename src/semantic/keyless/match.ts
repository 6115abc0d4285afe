import { literally } from '../../../machines/pattern.ts';
import type { Control } from '../../contract/page/controls.ts';
import { phraseOf, spelledOut, splitIdentifiers, stemsOf } from './phrase.ts';
import { isFiller, type Term } from './query.ts';
import { IMPLIED_BY_NAME, LANDMARK_WORDS } from './vocabulary.ts';

/** How much a word counts in each place, against one in the control's name. */
const WORTH = { purpose: 0.9, hints: 0.75, host: 0.7, path: 0.55, text: 0.5, place: 0.4 };
/** With no name, the markup and the text beside it are all that there is to go by. */
const UNNAMED_WORTH = { hints: 0.85, host: 0.85, text: 0.75 };
/** Where each row has a Delete, the row's text is the rest of that button's name. */
const ROW_WORTH = 0.95;
const SYNONYM_WORTH = 0.8;
const PART_OF_WORD_WORTH = 0.7;
const MIN_PREFIX_LETTERS = 3;
const MIN_INFIX_LETTERS = 5;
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
const sharesStart = (word: string, stem: string): boolean =>
  !/\d/.test(word + stem) &&
  ((stem.length >= MIN_PREFIX_LETTERS && word.startsWith(stem)) ||
    (word.length > MIN_PREFIX_LETTERS && stem.startsWith(word)));

/** Whether a word is another without some of its middle, as "Utd" is "United" and "pkg" is "package". */
const abbreviates = (short: string, long: string): boolean =>
  /^[a-z][^aeiou\W\d]{2,3}$/.test(short) &&
  new RegExp(`^${short.slice(0, -1).split('').join('.*')}`).test(long) &&
  long.length > short.length;

function find({ phrase, synonyms }: Term, text: string): Found {
  if (text.includes(phrase)) return { strength: 1, phrase };
  const synonym = synonyms.find((other) => text.includes(other));
  if (synonym) return { strength: SYNONYM_WORTH, phrase: synonym };
  // Ids and addresses run words together: `searchsubmit`.
  const stem = phrase.trim();
  return stem.length >= MIN_INFIX_LETTERS && text.includes(` ${stem}`)
    ? { strength: PART_OF_WORD_WORTH, phrase }
    : NOT_FOUND;
}

/** As `find`, and also where the name has the word in two parts ("site map"), or as part of a longer one. */
function findInName(term: Term, words: string[], name: string): Found {
  const found = find(term, phraseOf(words));
  if (found.strength > 0) return found;
  if (words.length === 2 && phraseOf(stemsOf(name.replace(/[ -]/, ''))) === term.phrase)
    return { strength: 1, phrase: phraseOf(words) };
  const stem = term.phrase.trim();
  const relative = words.find(
    (word) =>
      !isFiller(word) &&
      (sharesStart(word, stem) || abbreviates(word, stem) || (term.synonyms.length === 0 && abbreviates(stem, word))),
  );
  if (!relative || term.isOptional) return NOT_FOUND;
  const isShort = Math.min(relative.length, stem.length) <= MIN_PREFIX_LETTERS;
  return { strength: PART_OF_WORD_WORTH * (isShort ? 0.7 : 1), phrase: ` ${relative} ` };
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

/** What a control is for, where its type or the form of its name says so. */
function purposeOf({ role, type, name, text, hints }: Control): string {
  const isSearch = role === 'searchbox' || (role === 'textbox' && /^[sq]\b/.test(hints.trim()));
  return [
    isSearch ? 'search' : '',
    TELLING_TYPES.has(type) || type === 'textarea' ? type : '',
    role === 'link' && /^(\w+ )?by\b:?$|\bby:?$/i.test(text) ? 'author' : '',
    ...IMPLIED_BY_NAME.flatMap(([form, words]) => (form.test(name) ? words : [])),
  ].join(' ');
}

/** Adds up strengths as chances are added: several weak signs make a stronger one. */
const combined = (...strengths: number[]): number => 1 - strengths.reduce((rest, one) => rest * (1 - one), 1);

/** Links to one address are one candidate, since it does not matter which is followed. */
export const destinationOf = ({ href, ref }: Control): string => (href && !/^javascript:|#0?$/.test(href) ? href : ref);

export function matchControls(terms: Term[], controls: Control[]): Match[] {
  const ownHost = commonestHost(controls);
  const keyOf = ({ role, name }: Control): string => `${role} ${name}`;
  const distinct = new Map(controls.map((control) => [`${keyOf(control)} ${destinationOf(control)}`, keyOf(control)]));
  const namesakes = countsOf([...distinct.values()]);
  const strengthsIn = strengthFinder(terms);

  return controls.map((control) => {
    const name = spelledOut(control.name);
    const words = stemsOf(name);
    const inName = terms.map((term) => (term.isPlace || term.isBeside ? NOT_FOUND : findInName(term, words, name)));
    const { host, path } = addressOf(control.href ?? '', ownHost);
    const texts = { purpose: purposeOf(control), hints: splitIdentifiers(control.hints), host, path };
    const worth = {
      ...WORTH,
      ...(words.length === 0 && UNNAMED_WORTH),
      ...(control.role === 'link' && { text: WORTH.text }),
    };
    const inMarkup = Object.entries(texts).map(([where, text]) =>
      strengthsIn(text).map((strength) => strength * worth[where as keyof typeof texts]),
    );
    const ownStrengths = terms.map(({ isBeside }, at) =>
      isBeside ? 0 : combined(inName[at]!.strength, Math.max(...inMarkup.map((strengths) => strengths[at]!))),
    );
    const isToldByRow =
      namesakes.get(keyOf(control))! > 1 && (control.role !== 'link' || inName.some(({ strength }) => strength > 0));
    const [inText, inPlace] = [strengthsIn(control.text), strengthsIn(placeOf(control))];
    const strengths = terms.map(({ isPlace, isBeside }, at) => {
      if (isPlace) return Math.max(ownStrengths[at]! * worth.place, inPlace[at]!);
      if (isBeside) return ROW_WORTH * Math.max(inText[at]!, inPlace[at]!);
      return combined(
        ownStrengths[at]!,
        inText[at]! * (isToldByRow ? ROW_WORTH : worth.text),
        inPlace[at]! * worth.place,
      );
    });
    const telling = words.filter((word) => !isFiller(word));
    const extraWords = telling.filter((word) => !inName.some(({ phrase }) => phrase.includes(` ${word} `)));
    const precision = telling.length > 0 ? 1 - extraWords.length / telling.length : Math.max(0, ...ownStrengths) / 2;
    return { control, ownStrengths, strengths, extraWords, precision };
  });
}
