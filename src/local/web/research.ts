import type { ParsedInputOf } from '../../contract/index.ts';
import type { ProgressNote } from '../../contract/web/progress.ts';
import { enrichmentInput, planInput, type Results } from '../../contract/web/search-views.ts';
import { browsePlanFor } from '../../web/search/browse-plan.ts';
import type { FetchedResult } from '../../web/search/enrich.ts';
import { normalizeResults } from '../../web/search/results.ts';
import type { LocalCall, LocalHandler } from '../handler.ts';
import { readJsonInput, readOutputOf } from './json-input.ts';

export type SearchCall = LocalCall<ProgressNote>;
type FetchFlags = Pick<ParsedInputOf<'research.enrich-fetch'>, 'browser' | 'timeout_ms' | 'allow_private' | 'deadline'>;

/** Pages get this long even past a deadline, since a round before them may have used up the time. */
const LEAST_FETCH_MS = 10_000;

export async function readResults(field: string, given: unknown, labels = {}): Promise<Results> {
  const { value, name } = await readJsonInput(field, given);
  return normalizeResults(value, name, labels);
}

export async function fetchResults(
  rows: FetchedResult['row'][],
  { browser = 'never', timeout_ms, allow_private, deadline }: FetchFlags,
  call: SearchCall,
): Promise<FetchedResult[]> {
  const { fetcherFor } = await import('../../client/web.ts');
  const pages = await fetcherFor(call).fetchPages(
    rows.map(({ url }) => url),
    { browser, timeout_ms, allow_private, deadline: deadline && Math.max(deadline, Date.now() + LEAST_FETCH_MS) },
    ({ done, total, page }) =>
      call.update({ note: `${done}/${total} ${page.error?.code ?? page.verdict} ${page.url}`, isCount: true }),
  );
  return rows.map((row, index) => ({ row, page: pages[index]! }));
}

export const plan: LocalHandler<'research.plan'> = async ({ query }) =>
  (await import('../../web/search/plan.ts')).planFor(query);

export const normalize: LocalHandler<'research.normalize-results'> = ({ file, backend, query }) =>
  readResults('file', file, { backend, query });

export const enrichFetch: LocalHandler<'research.enrich-fetch'> = async (input, call) => {
  const { browser = 'never', max_results: maxResults } = input;
  const planned = await readOutputOf('research plan', planInput, 'plan', input.plan);
  const { results } = await readResults('results', input.results);
  const fetched = await fetchResults(results.slice(0, maxResults), input, call);
  return (await import('../../web/search/enrich.ts')).enrich(planned, fetched, { browser, maxResults });
};

export const browsePlan: LocalHandler<'research.browse-plan'> = async (input) =>
  browsePlanFor(
    await readOutputOf('research plan', planInput, 'plan', input.plan),
    await readOutputOf('research enrich-fetch', enrichmentInput, 'enrichment', input.enrichment),
    input.max_actions,
  );
