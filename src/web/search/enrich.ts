import type { Enrichment, PlanInput, Results, Verification } from '../../contract/web/search-views.ts';
import type { Fetched } from '../fetch/index.ts';
import { findEvidence, type IndexedPage } from './evidence.ts';
import { indexFetched } from './fetched-page.ts';
import { termsOf } from './terms.ts';
import { languageOf } from './words.ts';

type Ledger = Enrichment['ledger'];
type Row = Omit<Results['results'][number], 'raw'>;

const EXCERPT_CHARS = { candidate: 800, verified: 1200 };
/** A page supports a constraint if it has this share of its words, and weakly unless one passage has them all. */
const SUPPORTING_SHARE = 0.75;

/** A search result with its page. */
export interface FetchedResult {
  row: Row;
  page: Fetched;
}

const excerptOf = (text: string, chars: number): string => text.slice(0, chars).toWellFormed();

function outcomeOf(page: Fetched, excerptChars: number): Enrichment['candidates'][number]['fetch'] {
  const { ok, verdict, source, finalUrl, title, text, warnings, chromeUsed, status, error } = page;
  return {
    ok,
    verdict,
    source,
    finalUrl,
    title,
    textExcerpt: excerptOf(text, excerptChars),
    warnings: error ? [error.message, ...warnings] : warnings,
    chromeUsed,
    status,
    errorCode: error?.code ?? null,
  };
}

export const verificationOf = (page: Fetched): Verification => ({
  schemaVersion: 'agbrowse-search-verify-v1',
  url: page.url,
  ...outcomeOf(page, EXCERPT_CHARS.verified),
});

/** The passage with which a page supports a constraint: it needs each quotation and figure, and most words. */
function supportIn(
  page: IndexedPage,
  constraint: string,
  language: string,
): { weak: boolean; passage: string } | undefined {
  // A query may be too short to show its language, so the page's stop words are left out as well.
  const [terms, inPageLanguage] = [termsOf(constraint, language), termsOf(constraint, page.language)];
  const words = [...terms.words].filter(([stem]) => inPageLanguage.words.has(stem));
  if (words.length > 0) terms.words = new Map(words);
  if (terms.words.size + terms.figures.length + terms.quotations.length === 0) return undefined;
  const found = findEvidence(page, terms);
  const lacksExact = found.missingQuotations.length + found.missingFigures.length + found.distantFigures.length > 0;
  if (lacksExact || found.pageShare < SUPPORTING_SHARE || found.passageShare < 0.5) return undefined;
  return { weak: found.passageShare < 1, passage: excerptOf(found.passage, EXCERPT_CHARS.candidate) };
}

/** Which constraints the fetched pages bear out. A result's own title and snippet are never looked at. */
export function enrich(plan: PlanInput, results: FetchedResult[], fetchPolicy: Enrichment['fetchPolicy']): Enrichment {
  const language = languageOf(plan.problem);
  const constraints: Ledger['constraints'] = plan.constraints.map(({ id, text, mandatory }) => ({
    id,
    text,
    mandatory,
    status: 'pending',
    evidence: [],
  }));
  const candidates = results.map(({ row: { rank, url, title, snippet, date }, page }) => {
    const indexed = page.ok && indexFetched(page);
    const constraintIds = constraints.flatMap((constraint) => {
      const support = indexed && supportIn(indexed, constraint.text, language);
      if (!support) return [];
      constraint.status = 'supported';
      constraint.evidence.push({ url: page.finalUrl, title: page.title, source: page.source, ...support });
      return constraint.id;
    });
    return { rank, url, title, snippet, date, constraintIds, fetch: outcomeOf(page, EXCERPT_CHARS.candidate) };
  });

  const held = constraints.filter(({ status }) => status === 'supported');
  const supported = held.map(({ id }) => id);
  const pending = constraints.filter(({ status, mandatory }) => mandatory && status === 'pending').map(({ id }) => id);
  const ready = pending.length === 0;
  return {
    schemaVersion: 'research-fetch-enrichment-v1',
    query: plan.problem,
    fetchPolicy,
    candidates,
    ledger: { constraints, supported, pending, ready },
    summary: {
      ready,
      supported,
      pending,
      status: ready ? 'complete' : 'insufficient-evidence',
      weak: held.some(({ evidence }) => evidence.every(({ weak }) => weak)),
    },
    nextStep: ready
      ? { type: 'finalize-ready', reason: 'A fetched page supports each constraint.' }
      : { type: 'browse-candidates', reason: `No fetched page supports ${pending.join(', ')}.` },
  };
}
