import type { CheckedClaim } from '../../contract/web/source-check.ts';
import { findEvidence, type Evidence, type IndexedPage } from './evidence.ts';
import type { Figure } from './figures.ts';
import { mayContradict } from './polarity.ts';
import { namesIn, termsOf } from './terms.ts';
import { fold, languageOf, scriptOf, stemOf, stopWordCount, wordsIn } from './words.ts';

/** A claim is held if a passage has this share of its words, and is not if the whole page has less than the other. */
const HELD_SHARE = 0.5;
const ABSENT_SHARE = 0.34;
/** Names alone may be shared with a page in another language, so more is asked of one. */
const FOREIGN_SHARE = 0.8;
/** With fewer words than this, a sentence only points at a page. */
const LEAST_WORDS = 3;
/** Fewer words in quotation marks are a name or a manner of speaking. */
const LEAST_QUOTED_WORDS = 3;
/** Words with which an answer points at a source. They say nothing of what it holds. */
const POINTING = 'according says see read source details information available official link page website visit learn'
  .split(' ')
  .map(stemOf);

/** Who is said to have reported it, which is often the cited site, and so not in its text. */
const ATTRIBUTION = /\b(?:[Aa]ccording to|[Pp]er|reported by) (?:the )?(?:\p{Lu}\S* ?)+/gu;

type Verdict = Omit<CheckedClaim, 'text'>;

/** Whether a claim is in another language than a page. A short one is taken to be in the answer's language. */
function isForeign(claim: string, answerLanguage: string, page: IndexedPage): boolean {
  if (scriptOf(claim) !== page.script) return true;
  const words = wordsIn(fold(claim));
  const countIn = (language: string): number => stopWordCount(words, language);
  if (countIn(languageOf(claim)) > countIn(page.language) + 1) return true;
  return (
    answerLanguage !== page.language &&
    (countIn(page.language) === 0 || countIn(answerLanguage) > countIn(page.language))
  );
}

/** Whether quoted words are somebody's own. Japanese brackets also mark names and examples, unless a verb of saying follows. */
function isSpeech(quotation: string, claim: string): boolean {
  const after = claim.slice(claim.indexOf(quotation) + quotation.length);
  return wordsIn(quotation).length >= LEAST_QUOTED_WORDS && !/^[」』](?!と[述語話発説書記])/.test(after);
}

/** Only English numbers are read from words, so another language's page may have a small one spelt out. */
const mayBeSpelt = (figure: Figure, page: IndexedPage, { hasOtherFigure }: Evidence): boolean =>
  page.language !== 'eng' && !hasOtherFigure && /^(\d|1[0-2])$/.test(figure.text);

/**
 * Judges a claim against each page that it cites; null stands for one that could not be read. A sentence that cites
 * several may rest on each for a part, so a page lacks a number or a quotation only if all of them do. Undefined if the
 * sentence says too little to be checked.
 */
export function judgeClaim(
  claim: string,
  answerLanguage: string,
  pages: (IndexedPage | null)[],
): (Verdict | null)[] | undefined {
  const findings = pages.map((page) => {
    if (!page) return null;
    const foreign = isForeign(claim, answerLanguage, page);
    const terms = termsOf(claim, foreign ? answerLanguage : page.language);
    for (const stem of POINTING) terms.words.delete(stem);
    terms.quotations = terms.quotations.filter((quotation) => isSpeech(quotation, claim));
    const evidence = findEvidence(page, terms);
    const figures = evidence.missingFigures.filter((figure) => !mayBeSpelt(figure, page, evidence));
    const size = terms.words.size + 2 * terms.figures.length + LEAST_WORDS * terms.quotations.length;
    const lacks = [...evidence.missingQuotations, ...figures.map(({ text }) => text.trim())];
    const names = namesIn(claim.replace(ATTRIBUTION, ''), page.language).filter((name) =>
      evidence.missingWords.includes(name),
    );
    return { ...evidence, foreign, size, lacks, names };
  });
  if (findings.some((one) => one && one.size < LEAST_WORDS)) return undefined;
  const readable = findings.filter((one) => one && !one.foreign).map((one) => one!);

  return findings.map((found) => {
    if (!found) return null;
    const verdict = (status: Verdict['status'], reason: string | null, missing: string[] = []): Verdict => ({
      status,
      reason,
      missing,
      passage: found.passageShare >= ABSENT_SHARE ? found.passage : null,
    });
    const lackedByAll = found.lacks.filter((item) => readable.every(({ lacks }) => lacks.includes(item)));
    const isHeld = found.passageShare >= HELD_SHARE && found.distantFigures.length === 0;
    if (found.foreign && (found.passageShare < FOREIGN_SHARE || found.lacks.length > 0))
      return verdict('unchecked', 'other_language');
    const names = found.names.filter((name) => readable.every((other) => other.names.includes(name)));
    if (isHeld && lackedByAll.length === 0) {
      if (names.length > 0) return verdict(found.hasOtherName ? 'unsupported' : 'unchecked', 'name_missing', names);
      return mayContradict(claim, found.closest) ? verdict('unchecked', 'may_contradict') : verdict('supported', null);
    }
    if (found.pageShare < ABSENT_SHARE / Math.min(pages.length, 2))
      return verdict('unsupported', 'words_missing', found.missingWords);
    if (lackedByAll.length === 0 || readable.length < pages.length)
      return verdict('unchecked', 'partly_found', [...lackedByAll, ...found.missingWords]);
    const isQuotation = found.missingQuotations.includes(lackedByAll[0]!);
    return verdict('unsupported', isQuotation ? 'quotation_missing' : 'number_missing', lackedByAll);
  });
}
