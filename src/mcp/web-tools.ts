import { z } from 'zod';
import { parseDuration } from '../contract/duration.ts';
import { fetchText } from '../contract/web/fetch-text.ts';
import { fetchFields, type Fetched } from '../contract/web/fetch.ts';
import { toggle } from '../contract/fields.ts';
import { defineTool, type Fields, type Tool } from './tool.ts';

const READS = { readOnlyHint: true, openWorldHint: true };
const { format, query, selector, browser, browser_session, allow_archive, allow_third_party_reader } = fetchFields;

/** What an agent needs to know of a page beside its content. */
function factsOf(page: Fetched, wantsRecords: boolean): Fields {
  const { ok, finalUrl: url, title, source, status, warnings, attempts, error, links, headings, tables } = page;
  return {
    ok,
    url,
    ...(error ? { verdict: page.verdict, status, error } : { title, source }),
    ...(warnings.length > 0 && { warnings }),
    ...(attempts.length > 0 && { attempts }),
    ...(wantsRecords && ok && { metadata: page.metadata, headings, tables, links }),
  };
}

const fetchTool = defineTool({
  name: 'surf_fetch',
  description:
    'Read web pages, PDFs or feeds as Markdown, with no tab. Give `query` to keep only the best passages. ' +
    "Use `allow_private` and `browser_session` only on the user's word.",
  input: z.strictObject({
    url: z.union([z.string().min(1), z.array(z.string().min(1)).min(1)]).describe('One address, or a list'),
    format,
    query,
    selector,
    records: toggle('Add its metadata, headings, tables and links'),
    browser,
    browser_session,
    allow_archive,
    allow_third_party_reader,
    allow_private: fetchFields.allow_private,
    max_bytes: fetchFields.max_bytes,
    timeout_ms: fetchFields.timeout_ms,
    trace: fetchFields.trace,
  }),
  annotations: READS,
  async run({ url, records, ...fields }, { caller, timeLeft }) {
    const options = { ...fields, deadline: Date.now() + parseDuration(timeLeft()) };
    const pages = await caller.local.fetchPages([url].flat(), options);
    const facts = pages.map((page) => factsOf(page, records));
    const value =
      pages.length === 1
        ? { ...facts[0], content: pages[0]!.content }
        : { results: facts, content: fetchText({ results: pages }) };
    return { value, answerIn: 'content', isError: !pages.some(({ ok }) => ok) };
  },
});

/** The tools that read the web without a tab. */
export const webTools: Tool[] = [fetchTool];
