import { z } from 'zod';
import type { Failure } from '../../base/errors.ts';
import * as limits from '../../base/limits.ts';
import { defineLocalCommand, presets } from '../define.ts';
import { choice, ms, plainText, positiveNumber, text, toggle, wholeNumber } from '../fields.ts';
import { fetchText } from './fetch-text.ts';
import { progressNote } from './progress.ts';

const traits = presets({ topic: 'web', step: 'caller' });
const { inMegabytes } = limits;

/** How to fetch. Each default is applied in `src/web/fetch`, so that a caller there may leave any field out. */
export const fetchFields = {
  format: choice(['markdown', 'text', 'html'], 'The form of the content').default('markdown'),
  query: text('TEXT', 'Keep only the passages that match this best').optional(),
  selector: plainText('CSS', 'Take what this matches, instead of the main content').optional(),
  browser: choice(['auto', 'never', 'required'], 'When to use a browser').default('auto'),
  no_browser: toggle('The same as --browser never'),
  browser_session: choice(
    ['none', 'isolated', 'existing', 'user', 'interactive'],
    'Which browser may follow the isolated one: `user` (or `existing`) has your logins, and `interactive` waits for you',
  ).optional(),
  identity: choice(
    ['auto', 'minimal', 'chrome'],
    '`chrome` uses a real browser at once; the others ask as surf',
  ).default('auto'),
  profile: text('NAME', 'The profile whose browser is yours, if there are several').optional(),
  public_endpoints: z.boolean().default(true).describe("Read the page itself, and not its site's API or Markdown"),
  allow_third_party_reader: toggle('Let r.jina.ai read a public page that a direct request cannot'),
  allow_archive: toggle("Take the Internet Archive's copy of a public page that cannot be read"),
  allow_private: toggle('Allow private, loopback and link-local addresses').meta({ reaches: 'host' }),
  max_bytes: positiveNumber(
    'N',
    `The most to read of one reply (default: ${inMegabytes(limits.MAX_PAGE_BYTES)}, and ${inMegabytes(limits.MAX_DOCUMENT_BYTES)} for a PDF)`,
  ).optional(),
  timeout_ms: ms(`The time for each rung (default: ${limits.DEFAULT_FETCH_TIMEOUT_MS})`).min(1).optional(),
  trace: toggle('Show each rung that was tried, and why it went on'),
};
export type FetchFields = Partial<z.output<z.ZodObject<typeof fetchFields>>>;

const source = z.enum([
  'public_endpoint',
  'fetch',
  'third_party_reader',
  'archive',
  'browser',
  'network_api',
  'browser_user',
  'human_resolved',
  'validation',
]);
const verdict = z.enum([
  'strong_ok',
  'weak_ok',
  'auth_required',
  'paywall',
  'challenge',
  'blocked',
  'browser_required',
]);
const strings = z.array(z.string());
const judged = {
  verdict,
  source,
  url: z.string(),
  status: z.number().nullable(),
  score: z.number(),
  evidence: strings,
  waf: z.string().optional(),
};
const attempt = z.object({ ...judged, reason: z.string(), at: z.string() });
const failure: z.ZodType<Failure> = z.object({
  code: z.string() as z.ZodType<Failure['code']>,
  message: z.string(),
  hint: z.string(),
  details: z.record(z.string(), z.unknown()),
});

const fetched = z.object({
  ok: z.boolean(),
  ...judged,
  finalUrl: z.string(),
  browserMode: z.string(),
  browserSession: z.string(),
  identity: z.string(),
  chromeUsed: z.boolean(),
  chromeRequired: z.boolean(),
  kind: z.string().nullable(),
  title: z.string(),
  content: z.string(),
  summary: z.string(),
  attempts: z.array(attempt),
  safetyFlags: z.array(z.enum(['user_session_used', 'human_action_taken'])),
  warnings: strings,
  metadata: z.object({
    canonicalUrl: z.string().nullable(),
    description: z.string().nullable(),
    feedUrls: strings,
    oEmbedUrls: strings,
    openGraph: z.record(z.string(), z.string()),
    jsonLd: z.array(z.unknown()),
    markdownUrl: z.string().nullable(),
  }),
  headings: z.array(z.object({ level: z.number(), text: z.string() })),
  tables: z.array(
    z.object({ caption: z.string().nullable(), columns: strings, rows: z.array(z.record(z.string(), z.string())) }),
  ),
  links: z.array(z.object({ url: z.string(), text: z.string() })),
  contentBytes: z.number(),
  contentLimitBytes: z.number().nullable(),
  contentTruncated: z.boolean(),
  error: failure.optional(),
});

export type Source = z.infer<typeof source>;
export type Verdict = z.infer<typeof verdict>;
export type Attempt = z.infer<typeof attempt>;
export type Fetched = z.infer<typeof fetched>;

export const fetchCommands = {
  fetch: defineLocalCommand({
    summary: 'Read web addresses as clean Markdown, by the cheapest way that works.',
    example: 'surf fetch https://example.com/article',
    positionals: ['url'],
    printsContent: true,
    ...traits.reads,
    reaches: 'web',
    input: z.strictObject({
      url: z.array(z.string().min(1)).min(1).meta({ value: 'URL', description: 'One address, or several' }),
      ...fetchFields,
      content_limit: wholeNumber(
        'BYTES',
        `Where --json cuts the content, or 0 for nowhere (default: ${limits.DEFAULT_JSON_CONTENT_BYTES})`,
      ).optional(),
    }),
    output: z.union([fetched, z.object({ ok: z.boolean(), results: z.array(fetched) })]),
    /** A line of progress. */
    update: progressNote,
    text: fetchText,
  }),
};
