import { sentencesIn } from '../../base/sentences.ts';
import { bearsOut, isTime, splitFigures, type Figure } from './figures.ts';
import { namesIn, type Terms } from './terms.ts';
import { asPhrase, fold, isJoined, languageOf, scriptOf, stemOf, wordsIn } from './words.ts';

/** A passage is this many sentences in a row. */
const PASSAGE_SENTENCES = 3;
/** A sentence with this share of a claim's words is what the claim restates. */
const RESTATED_SHARE = 0.7;
const SENTENCE_PIECE = /\S[^]{0,599}(?!\S)|\S{1,600}/gu;
/** Where a quotation may have been cut or joined: at an ellipsis, an editor's brackets, or a speaker's pause. */
const QUOTATION_BREAK = /\[[^[\]]*\]|…|[.,;:!?](?=\s|$|\.)|[。，、—]/u;

interface Sentence {
  text: string;
  phrase: string;
  stems: Set<string>;
  figures: Figure[];
}

/** A fetched page, made ready to be searched for many claims. */
export interface IndexedPage {
  language: string;
  script: string;
  title: Sentence;
  sentences: Sentence[];
  phrase: string;
  /** Every figure of the page, with the dates of its metadata. */
  figures: Figure[];
}

/** How much of a claim a page holds. */
export interface Evidence {
  /** The share of the claim's words in the best passage with the title, and in the whole page. */
  passageShare: number;
  pageShare: number;
  passage: string;
  missingWords: string[];
  missingQuotations: string[];
  /** Figures that the page lacks, or in whose place it has another. */
  missingFigures: Figure[];
  /** Figures that the page has, but only away from the claim's words. */
  distantFigures: Figure[];
  /** The sentence that has most of the claim's words. */
  closest: string;
  /** Whether the closest sentence has a figure that the claim has not. */
  hasOtherFigure: boolean;
  /** Whether it has a name that the claim has not. */
  hasOtherName: boolean;
}

/** `dates` is text that is not the page's, but dates it, such as its time of publication. */
export function indexPage(title: string, text: string, dates = ''): IndexedPage {
  const language = languageOf(text);
  const known = new Map<string, string[]>();
  // A page's "Node.js" or "U.S.A" also holds each of its parts.
  const stemsOf = (word: string): string[] => {
    if (!known.has(word)) known.set(word, [word, ...word.split(/[._]/)].map(stemOf));
    return known.get(word)!;
  };
  const index = (sentence: string): Sentence => {
    const folded = fold(sentence);
    const stems = new Set(wordsIn(folded).flatMap(stemsOf));
    return { text: sentence, phrase: asPhrase(sentence), stems, figures: splitFigures(folded, language).figures };
  };
  const lines = text.split('\n').flatMap(sentencesIn);
  const sentences = lines.flatMap((line) => line.match(SENTENCE_PIECE) ?? []).map(index);
  const heading = index(title);
  return {
    language,
    script: scriptOf(text),
    title: heading,
    sentences,
    phrase: asPhrase(`${title}\n${text}`),
    figures: [heading, index(dates), ...sentences].flatMap(({ figures }) => figures),
  };
}

const holdsQuotation = ({ phrase }: IndexedPage, quotation: string): boolean =>
  quotation.split(QUOTATION_BREAK).every((piece) => phrase.includes(asPhrase(piece)) || !asPhrase(piece).trim());

const indexOfMost = (counts: number[]): number =>
  counts.reduce((best, count, index) => (count > counts[best]! ? index : best), 0);

export function findEvidence(page: IndexedPage, { words, figures, quotations }: Terms): Evidence {
  const { sentences, title } = page;
  const stems = [...words.keys()];
  const joined = new Set(stems.filter(isJoined));
  const stemsIn = (sentence: Sentence): string[] =>
    stems.filter((stem) => (joined.has(stem) ? sentence.phrase.includes(stem) : sentence.stems.has(stem)));
  const [inTitle, hits] = [stemsIn(title), sentences.map(stemsIn)];
  const around = (index: number): string[] => hits.slice(Math.max(0, index - 1), index + PASSAGE_SENTENCES - 1).flat();
  const has = (held: Figure[], wanted: Figure): boolean => held.some((one) => bearsOut(one, wanted));

  // Among passages with the same words, the one whose middle sentence has most of them wins.
  const passageCounts = hits.map((_, index) => new Set([...inTitle, ...around(index)]).size);
  const best = indexOfMost(passageCounts.map((count, index) => count + hits[index]!.length / (stems.length + 1)));
  const closest = indexOfMost(hits.map(({ length }) => length));
  const inPage = new Set([...inTitle, ...hits.flat()]);
  const shareOf = (count: number): number => (stems.length === 0 ? 1 : count / stems.length);

  const hasOtherFigure = !!sentences[closest]?.figures.some((held) => !figures.some((one) => bearsOut(held, one)));
  // The claim restates one sentence, which has another figure. Its own then counts only beside its other words.
  const isRestated = hasOtherFigure && shareOf(hits[closest]!.length) >= RESTATED_SHARE;
  const standsBy = (index: number): boolean => {
    if (!isRestated) return new Set(around(index)).size >= Math.ceil(stems.length / 4);
    return (
      hits[index]!.length >= hits[closest]!.length - 1 || hits[index]!.some((stem) => !hits[closest]!.includes(stem))
    );
  };
  const isBeside = (figure: Figure): boolean =>
    has(title.figures, figure) || sentences.some((sentence, index) => has(sentence.figures, figure) && standsBy(index));
  const absent = figures.filter((figure) => !has(page.figures, figure));
  const distant = figures.filter((figure) => !absent.includes(figure) && !isTime(figure) && !isBeside(figure));
  return {
    passageShare: shareOf(passageCounts[best] ?? inTitle.length),
    pageShare: shareOf(inPage.size),
    passage: sentences
      .slice(Math.max(0, best - 1), best + PASSAGE_SENTENCES - 1)
      .map(({ text }) => text)
      .join(' '),
    missingWords: stems.filter((stem) => !inPage.has(stem)).map((stem) => words.get(stem)!),
    missingQuotations: quotations.filter((quotation) => !holdsQuotation(page, quotation)),
    missingFigures: isRestated ? [...absent, ...distant] : absent,
    distantFigures: isRestated ? [] : distant,
    closest: sentences[closest]?.text ?? '',
    hasOtherFigure,
    hasOtherName: namesIn(sentences[closest]?.text ?? '', page.language).some((name) => !words.has(stemOf(fold(name)))),
  };
}
