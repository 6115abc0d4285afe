import { z } from 'zod';
import { defineLocalCommand, presets } from '../define.ts';
import { choice, duration, plainText, positiveNumber, text, toggle } from '../fields.ts';
import { progressNote } from './progress.ts';
import { browsePlanText, enrichmentText, planText, resultsText, searchText } from './search-text.ts';
import { browsePlanView, enrichmentView, planView, resultsView, searchView, verifyView } from './search-views.ts';
import { sourceCheckFields } from './source-check.ts';

const traits = presets({ topic: 'web', step: 'caller' });

const MAX_QUERY_CHARS = 2000;
const MAX_RESULTS = 50;

const query = (description: string) =>
  plainText('TEXT', description).max(MAX_QUERY_CHARS).regex(/\S/, 'expected a value');

/** A JSON file, or `-` for stdin. A tool or a step may give the value itself. */
const jsonFile = (description: string) =>
  z
    .union([z.string().min(1), z.looseObject({}), z.array(z.looseObject({}))], 'expected a file, or its JSON value')
    .meta({ value: 'FILE', description, path: 'in', isRead: true });

const planFile = jsonFile('What `research plan` gave');

const fetchFields = {
  max_results: positiveNumber('N', 'Fetch at most this many results').max(MAX_RESULTS).default(5),
  browser: choice(
    ['auto', 'never', 'required'],
    'Whether a browser may read a page; by default, only for --verify',
  ).optional(),
  timeout_ms: positiveNumber('MS', 'How long one page may take').max(600_000).optional(),
  allow_private: toggle('Let the results be private, loopback or link-local addresses').meta({ reaches: 'host' }),
  /** When an MCP call's time is up, in Unix milliseconds. */
  deadline: z.number().meta({ internal: true }).optional(),
};

const progress = { update: progressNote };

export const searchCommands = {
  'web.search': defineLocalCommand({
    summary: 'Fetch the results of a web search, and say which pages bear the query out.',
    example: 'surf web.search "Next.js 15 app router migration" --results results.json',
    positionals: ['query'],
    ...traits.idempotent,
    reaches: 'web',
    printsContent: true,
    mayQueueRound: true,
    input: z.strictObject({
      query: query('What to find').optional(),
      verify: plainText('URL', 'Search for nothing, but say whether this address can be read').optional(),
      stdin_results: toggle("Take the results from stdin, as a search service's JSON").meta({ isTerminalOnly: true }),
      results: jsonFile("Take the results from a search service's JSON, and not from SearXNG").optional(),
      ...fetchFields,
      deep: toggle('If the evidence falls short, send one prompt to a chat site, and fetch the pages that it cites'),
      vendor: text('NAME', 'The site that --deep asks; by default grok').optional(),
      profile: text('NAME', 'The browser profile that --deep uses').optional(),
      timeout: duration("Stop waiting for --deep's round after this long; the same command then finds it").optional(),
      allow_private_sources: sourceCheckFields.allow_private_sources,
      key: z.string().meta({ internal: true }).optional(),
    }),
    output: z.union([searchView, verifyView]),
    ...progress,
    text: searchText,
  }),
  'research.plan': defineLocalCommand({
    summary: 'Break a query into the constraints that a page must meet, and the queries to search for.',
    example: 'surf research plan --query "Next.js 15 app router migration" --json',
    ...traits.reads,
    reaches: 'web',
    input: z.strictObject({ query: query('What to find') }),
    output: planView,
    text: planText,
  }),
  'research.normalize-results': defineLocalCommand({
    summary: "Turn any search service's reply into one list of distinct addresses.",
    example: 'surf research normalize-results --file results.json --backend exa --json',
    ...traits.reads,
    reaches: 'web',
    input: z.strictObject({
      file: jsonFile("The search service's reply"),
      backend: plainText('NAME', "The service's name, which is only recorded").optional(),
      query: query('The query, which is only recorded').optional(),
    }),
    output: resultsView,
    text: resultsText,
  }),
  'research.enrich-fetch': defineLocalCommand({
    summary: "Fetch the results, and say which of a plan's constraints their pages bear out.",
    example: 'surf research enrich-fetch --plan plan.json --results results.json --json',
    ...traits.reads,
    reaches: 'web',
    input: z.strictObject({ plan: planFile, results: jsonFile('The results, normalized or not'), ...fetchFields }),
    output: enrichmentView,
    ...progress,
    text: enrichmentText,
  }),
  'research.browse-plan': defineLocalCommand({
    summary: 'List the commands that would read more of the results in a browser, and run none.',
    example: 'surf research browse-plan --plan plan.json --enrichment enrichment.json --json',
    ...traits.reads,
    reaches: 'web',
    input: z.strictObject({
      plan: planFile,
      enrichment: jsonFile('What `research enrich-fetch` gave'),
      max_actions: positiveNumber('N', 'List at most this many pages').default(5),
    }),
    output: browsePlanView,
    text: browsePlanText,
  }),
};
