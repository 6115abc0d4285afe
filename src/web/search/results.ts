import { isObject, type Fields, type Json } from '../../../machines/workflow/plan.ts';
import { SurfError } from '../../base/errors.ts';
import type { Results } from '../../contract/web/search-views.ts';
import { withoutCredentials } from '../http/guard.ts';

/** Where search services keep their rows, and a row its parts. The first that is there counts. */
const LISTS = [
  'results',
  'data',
  'items',
  'web',
  'organic',
  'organic_results',
  'search_results',
  'webPages',
  'value',
  'news',
  'citations',
];
const ADDRESSES = ['url', 'link', 'href', 'sourceUrl', 'uri'];
const TITLES = ['title', 'name'];
const SNIPPETS = ['snippet', 'text', 'content', 'description', 'summary', 'body', 'highlights'];
const DATES = ['date', 'publishedDate', 'published_date', 'publishedAt', 'page_age', 'age'];
const TRACKING = /^(utm_\w+|gclid|fbclid|msclkid|srsltid)$/;
const MAX_SNIPPET_CHARS = 800;
const MAX_DEPTH = 4;

/** A member by the first of these names that it has, in any case: PowerShell and spreadsheets write `URL`. */
function membersOf(row: Fields, names: string[]): Json[] {
  const byName = new Map(Object.entries(row).map(([name, value]) => [name.toLowerCase(), value]));
  return names.map((name) => byName.get(name.toLowerCase())).filter((value) => value !== undefined);
}

function textOf(row: Fields, names: string[]): string {
  const texts = membersOf(row, names).map((value) => [value].flat().filter((one) => typeof one === 'string'));
  return texts.map((parts) => parts.join(' ').replaceAll(/\s+/g, ' ').trim()).find(Boolean) ?? '';
}

/** The rows in a reply, in a list of rows or of replies, or in a single row. Undefined if it is none of these. */
function rowsIn(value: Json, depth = 0): Json[] | undefined {
  if (depth > MAX_DEPTH) return undefined;
  if (Array.isArray(value)) {
    const isRow = (item: Json): boolean => isObject(item) && textOf(item, ADDRESSES) !== '';
    return value.flatMap((item) => (isRow(item) ? [item] : (rowsIn(item, depth + 1) ?? [item])));
  }
  if (!isObject(value)) return undefined;
  const lists = membersOf(value, LISTS).flatMap((member) => [rowsIn(member, depth + 1)].filter((rows) => !!rows));
  return lists.find(({ length }) => length > 0) ?? lists[0] ?? (textOf(value, ADDRESSES) ? [value] : undefined);
}

/** What two addresses of one page have in common. */
function identityOf(url: URL): string {
  const query = [...url.searchParams].filter(([name]) => !TRACKING.test(name));
  return JSON.stringify([url.host, url.pathname.replace(/\/$/, ''), query, /^#[!/]/.test(url.hash) && url.hash]);
}

function noRows(given: Json, name: string): SurfError {
  const [said] = isObject(given) ? membersOf(given, ['error', 'detail', 'message']) : [];
  const why = said ? ` It says: ${JSON.stringify(said).slice(0, 200)}` : '';
  return new SurfError('bad_results', `${name} has no list of results.${why}`);
}

/** Any search service's reply as one list of distinct web addresses. `name` says where it came from, for errors. */
export function normalizeResults(given: unknown, name: string, labels: { backend?: string; query?: string }): Results {
  const rows = rowsIn(given as Json);
  if (!rows) throw noRows(given as Json, name);
  const reply = isObject(given as Json) ? (given as Fields) : {};
  const asked = membersOf(reply, ['query', 'searchParameters']).map((one) =>
    isObject(one) ? textOf(one, ['original', 'q']) : textOf({ one }, ['one']),
  );
  const output: Results = {
    schemaVersion: 'search-results-v1',
    backend: labels.backend ?? (textOf(reply, ['backend']) || 'unknown'),
    query: labels.query ?? asked[0] ?? '',
    results: [],
    dropped: [],
    resultRole: 'url-candidates',
    evidencePolicy: 'snippets-are-not-final-evidence',
  };
  const seen = new Set<string>();
  for (const [index, raw] of rows.entries()) {
    const row = isObject(raw) ? raw : { url: raw };
    const url = URL.parse(withoutCredentials(textOf(row, ADDRESSES)).replace(/^www\./, 'https://$&'));
    if (!url || !/^https?:$/.test(url.protocol))
      output.dropped.push({ rank: index + 1, reason: 'missing-or-invalid-url', raw });
    else if (seen.has(identityOf(url))) output.dropped.push({ rank: index + 1, reason: 'duplicate-url', raw });
    else {
      seen.add(identityOf(url));
      output.results.push({
        url: url.href,
        title: textOf(row, TITLES),
        snippet: textOf(row, SNIPPETS).slice(0, MAX_SNIPPET_CHARS).toWellFormed(),
        date: textOf(row, DATES) || null,
        rank: output.results.length + 1,
        raw: reply.schemaVersion === output.schemaVersion ? row.raw : raw,
      });
    }
  }
  return output;
}
