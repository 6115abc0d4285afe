import { SurfError } from '../../base/errors.ts';
import { MAX_CONSTRAINTS, type Plan } from '../../contract/web/search-views.ts';
import { splitFigures } from './figures.ts';
import { QUOTATION, termsOf } from './terms.ts';
import { bareWord, fold, isContentWord, languageOf, wordsIn } from './words.ts';

/** What tells a search engine where or how to look, and is not looked for in a page: `site:x.org`, `-word`, `!wp`. */
const OPERATOR = /(?<!\S)(?:(?:site|filetype|ext|inurl|lang|before|after):\S+|-\p{L}\S*|![\w!]+|https?:\/\/\S+)/giu;
/** Punctuation between two conditions. A comma inside a date or a number is none. */
const PUNCTUATION = String.raw`[;\n、，；。？！]|[?!](?:\s|$)|(?<!\d),|,(?!\d| ?\d{4}\b)|(?<=\p{L}{4})\.\s`;
const MAX_QUERIES = 3;

const sourceHints: Record<string, RegExp> = {
  official: /\b(official|offiziell\w*|officiel\w*|oficial)\b|официальн|공식|공고|公式|官方/iu,
  documentation: /\b(docs|documentation|manual|changelog|release notes)\b|문서|ドキュメント|文档/iu,
  news: /\b(news|nachrichten|actualités|noticias)\b|новост|뉴스|ニュース|新闻/iu,
  academic: /\b(papers?|study|studies|arxiv|doi)\b|논문|論文|论文/iu,
};

/** The language's word for "and", where it stands by itself. */
function conjunctionOf(language: string): string {
  if (language === 'kor') return '그리고|및';
  const joined = new Intl.ListFormat(language).format(['1', '2']);
  return /^1 (\p{L}+) 2$/u.exec(joined)?.[1] ?? 'and';
}

/** Splits at a pattern, but never inside a quotation. */
function splitOutsideQuotations(text: string, pattern: RegExp): string[] {
  const masked = text.replaceAll(QUOTATION, (quoted) => '_'.repeat(quoted.length));
  const gaps = [...masked.matchAll(pattern)];
  const starts = [0, ...gaps.map((gap) => gap.index + gap[0].length)];
  return starts.map((start, index) => text.slice(start, gaps[index]?.index).trim()).filter(Boolean);
}

/** The query's conditions. One of a single word would be met by any page, so it is joined to its neighbour. */
function conditionsIn(text: string, language: string): string[] {
  const gap = new RegExp(String.raw`${PUNCTUATION}|\s(?:${conjunctionOf(language)})\s`, 'giu');
  const sizeOf = (part: string): number => {
    const { words, quotations } = termsOf(part, language);
    return words.size + quotations.length;
  };
  const conditions: string[] = [];
  for (const part of splitOutsideQuotations(text, gap)) {
    const last = conditions.at(-1);
    const standsAlone = last === undefined || (sizeOf(last) > 1 && sizeOf(part) > 1);
    if (standsAlone && conditions.length < MAX_CONSTRAINTS) conditions.push(part);
    else conditions.push(`${conditions.pop()}, ${part}`);
  }
  return conditions;
}

function tagsOf(condition: string, language: string): string[] {
  const { figures, quotations } = termsOf(condition, language);
  return [...new Set([...quotations.map(() => 'phrase'), ...figures.map(({ kind }) => kind)])];
}

/** A condition without its stop words and particles. Quotations, numbers, versions and dates stay whole. */
function keywordsOf(condition: string, language: string): string {
  const inFigures = new Set(splitFigures(fold(condition), language).figures.flatMap(({ text }) => wordsIn(text)));
  const isKept = (word: string): boolean => isContentWord(word, language) || inFigures.has(fold(word));
  const kept = splitOutsideQuotations(condition, /\s+/g).flatMap((piece) => {
    if (piece.match(QUOTATION)) return piece;
    if (language === 'jpn' || language === 'zho')
      return piece.replaceAll(/\P{ASCII}+/gu, (run) =>
        wordsIn(run)
          .map((word) => (isKept(word) ? word : ' '))
          .join(''),
      );
    return /\d/.test(piece) || wordsIn(piece).some(isKept) ? bareWord(piece.replace(/,$/, '')) : [];
  });
  return kept.join(' ').replaceAll(/ +/g, ' ').trim();
}

/** Breaks a query into the conditions that a page must meet, and a few queries that may find such pages. */
export function planFor(query: string): Plan {
  const problem = query.trim();
  const masked = problem.replaceAll(QUOTATION, (quoted) => '_'.repeat(quoted.length));
  const operators: string[] = masked.match(OPERATOR) ?? [];
  const wanted = splitOutsideQuotations(problem, OPERATOR).join(' ');
  const language = languageOf(wanted);
  if (wordsIn(wanted).length === 0)
    throw new SurfError('bad_usage', 'The query has no word that a page could be checked for.', {
      hint: 'Add one. To read one address: surf web.search --verify URL',
    });
  const constraints = conditionsIn(wanted, language).map((text, index) => ({
    id: `c${index + 1}`,
    text,
    mandatory: true,
    tags: tagsOf(text, language),
  }));

  const queryFor = (purpose: string, some: typeof constraints, text?: string): Plan['atomicQueries'][number] => ({
    constraintIds: some.map(({ id }) => id),
    query: text ?? [...some.map((one) => keywordsOf(one.text, language)), ...operators].join(' '),
    route: 'web',
    purpose,
    url: null,
  });
  const queries = [
    queryFor('discovery', constraints, problem.replaceAll(/\s+/g, ' ')),
    queryFor('keywords', constraints),
    ...constraints.toSorted((a, b) => b.tags.length - a.tags.length).map((one) => queryFor('verification', [one])),
  ];
  const sites = operators.flatMap((operator) => /^(?:site:|https?:\/\/)([^/]+)/i.exec(operator)?.[1] ?? []);
  return {
    schemaVersion: 'research-plan-v1',
    problem,
    sourceHints: [...sites, ...Object.keys(sourceHints).filter((hint) => sourceHints[hint]!.test(wanted))],
    constraints,
    atomicQueries: queries
      .filter((one, index) => one.query && queries.findIndex((other) => other.query === one.query) === index)
      .slice(0, MAX_QUERIES),
    followUp: {
      searchResultRole: 'url-candidates',
      fetchOriginalPages: true,
      browseRequired: false,
      browseReasons: [],
    },
  };
}
