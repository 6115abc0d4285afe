import { misuse, SurfError } from '../../base/errors.ts';
import { flagOf } from '../../base/shell-quote.ts';
import { fetcherFor } from '../../client/web.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import type { BrowsePlan, Enrichment, Plan, Results, Search } from '../../contract/web/search-views.ts';
import { browsePlanFor } from '../../web/search/browse-plan.ts';
import { enrich, verificationOf, type FetchedResult } from '../../web/search/enrich.ts';
import { planFor } from '../../web/search/plan.ts';
import { normalizeResults } from '../../web/search/results.ts';
import { searchSearxng } from '../../web/search/searxng.ts';
import type { LocalHandler } from '../handler.ts';
import { fetchResults, readResults, type SearchCall } from './research.ts';

type Input = ParsedInputOf<'web.search'>;

function assertFlagsAgree(input: Input): void {
  const refusal = (message: string): SurfError => misuse('web.search', message);
  if (input.stdin_results) throw refusal('Only the command line has stdin. Give the results as `results`.');
  const forSearch = (['query', 'results', 'deep'] as const).find((field) => input[field]);
  if (input.verify && forSearch) throw refusal('--verify reads one address, and takes no query, results or --deep.');
  if (!input.verify && !input.query) throw refusal('Give a query, or --verify URL.');
  const forDeep = (['vendor', 'profile', 'timeout', 'allow_private_sources'] as const).find((field) => input[field]);
  if (forDeep && !input.deep)
    throw refusal(`${flagOf(forDeep)} goes with --deep, which may send one prompt to a chat site.`);
}

async function findResults(
  plan: Plan,
  input: Input,
  { client, signal, update }: SearchCall,
): Promise<Results['results']> {
  const { searxngUrl } = client.configuration.settings;
  if (input.results) {
    const { results, dropped } = await readResults('results', input.results);
    const ranks = dropped.filter(({ reason }) => reason === 'missing-or-invalid-url').map(({ rank }) => rank);
    if (ranks.length > 0) update({ note: `Rows without a web address are left out: ${ranks.slice(0, 20).join(', ')}` });
    return results;
  }
  if (searxngUrl) return (await searchSearxng(searxngUrl, plan, input.max_results, signal)).results;
  if (input.deep) return [];
  throw new SurfError('no_search_source', 'surf has no search engine of its own, and was given no results.');
}

function statusOf({ summary }: Enrichment, { needsBrowse }: BrowsePlan): Search['evidenceStatus'] {
  if (summary.ready) return 'sufficient';
  if (summary.supported.length > 0) return 'partial';
  return needsBrowse ? 'browse-needed' : 'insufficient';
}

function searchOutput(plan: Plan, fetched: FetchedResult[], { browser = 'never', max_results }: Input): Search {
  const enrichment = enrich(plan, fetched, { browser, maxResults: max_results });
  const browse = browsePlanFor(plan, enrichment);
  return {
    schemaVersion: 'agbrowse-search-v1',
    query: plan.problem,
    plan,
    enrichment: { candidates: enrichment.candidates, ledger: enrichment.ledger },
    escalation: browse.needsBrowse ? { needed: true, actions: browse.actions } : { needed: false },
    deep: null,
    evidenceStatus: statusOf(enrichment, browse),
  };
}

export const search: LocalHandler<'web.search'> = async (input, call) => {
  assertFlagsAgree(input);
  const { verify, browser, timeout_ms, allow_private, max_results, deadline } = input;
  if (verify) {
    const page = await fetcherFor(call).fetchPage(verify, { browser, timeout_ms, allow_private, deadline });
    return { ...verificationOf(page), ...(page.error && { error: page.error }) };
  }

  const plan = planFor(input.query!);
  const deepSearch = input.deep ? await import('./deep-search.ts') : undefined;
  const vendor = deepSearch?.vendorNamed(input.vendor, call);
  const fetched = await fetchResults((await findResults(plan, input, call)).slice(0, max_results), input, call);
  const output = searchOutput(plan, fetched, input);
  if (!deepSearch) return output;
  if (output.evidenceStatus === 'sufficient') {
    call.update({ note: 'The evidence is sufficient, so no prompt is sent.' });
    return output;
  }

  const timeout = deadline ? `${Math.max(1, deadline - Date.now())}ms` : input.timeout;
  const { deep, rows, error } = await deepSearch.askVendor(vendor!, plan, { ...input, timeout }, call);
  if (error) return { ...output, deep, error };
  const { results } = normalizeResults([...fetched.map(({ row }) => row), ...rows], 'The answer', {});
  // `allow_private` is leave for the user's own results, and not for what an answer cites.
  const flags = { ...input, allow_private: input.allow_private_sources ?? false };
  const cited = await fetchResults(results.slice(fetched.length, fetched.length + max_results), flags, call);
  return { ...searchOutput(plan, [...fetched, ...cited], input), deep };
};
