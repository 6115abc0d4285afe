import { z } from 'zod';

// These shapes are agbrowse's, so their fields are in camelCase.

const ids = z.array(z.string());
const schemaVersion = <const Name extends string>(name: Name) => z.literal(name, `expected "${name}"`);

export const MAX_CONSTRAINTS = 8;

const constraint = z.object({
  id: z.string(),
  text: z.string().max(2000),
  mandatory: z.boolean().default(true),
  tags: z.array(z.string()).default([]),
});

export const planView = z.object({
  schemaVersion: schemaVersion('research-plan-v1'),
  problem: z.string(),
  sourceHints: z.array(z.string()),
  constraints: z.array(constraint).min(1).max(MAX_CONSTRAINTS),
  atomicQueries: z.array(
    z.object({
      constraintIds: ids,
      query: z.string(),
      route: z.string(),
      purpose: z.string(),
      url: z.string().nullable(),
    }),
  ),
  followUp: z.object({
    searchResultRole: z.string(),
    fetchOriginalPages: z.boolean(),
    browseRequired: z.boolean(),
    browseReasons: z.array(z.string()),
  }),
});

/** What the later steps need of a plan, which a person may have edited. */
export const planInput = planView.pick({ schemaVersion: true, problem: true, constraints: true });

const row = z.object({
  rank: z.int(),
  url: z.string(),
  title: z.string(),
  snippet: z.string(),
  date: z.string().nullable(),
});

export const resultsView = z.object({
  schemaVersion: schemaVersion('search-results-v1'),
  backend: z.string(),
  query: z.string(),
  results: z.array(row.extend({ raw: z.unknown() })),
  dropped: z.array(
    z.object({ rank: z.int(), reason: z.enum(['missing-or-invalid-url', 'duplicate-url']), raw: z.unknown() }),
  ),
  resultRole: z.string(),
  evidencePolicy: z.string(),
});

const fetchedPage = z.object({
  ok: z.boolean(),
  verdict: z.string(),
  source: z.string().nullable(),
  finalUrl: z.string().nullable(),
  title: z.string().nullable(),
  textExcerpt: z.string().nullable(),
  warnings: z.array(z.string()),
  chromeUsed: z.boolean(),
  status: z.int().nullable().default(null),
  /** The code of the error for which it could not be read. */
  errorCode: z.string().nullable().default(null),
});

const candidate = row.extend({ constraintIds: ids, fetch: fetchedPage });

const ledger = z.object({
  constraints: z.array(
    constraint.omit({ tags: true }).extend({
      status: z.enum(['supported', 'pending']),
      evidence: z.array(
        z.object({ url: z.string(), title: z.string(), source: z.string(), weak: z.boolean(), passage: z.string() }),
      ),
    }),
  ),
  supported: ids,
  pending: ids,
  ready: z.boolean(),
});

export const enrichmentView = z.object({
  schemaVersion: schemaVersion('research-fetch-enrichment-v1'),
  query: z.string(),
  fetchPolicy: z.object({ browser: z.string(), maxResults: z.int() }),
  candidates: z.array(candidate),
  ledger,
  summary: z.object({
    ready: z.boolean(),
    supported: ids,
    pending: ids,
    status: z.enum(['complete', 'insufficient-evidence']),
    weak: z.boolean(),
  }),
  nextStep: z.object({ type: z.enum(['finalize-ready', 'browse-candidates']), reason: z.string() }),
});

/** What a browse plan needs of an enrichment. */
export const enrichmentInput = z.object({
  schemaVersion: enrichmentView.shape.schemaVersion,
  candidates: z.array(
    candidate
      .pick({ rank: true, url: true, title: true })
      .extend({ fetch: fetchedPage.pick({ ok: true, verdict: true, status: true, errorCode: true }) }),
  ),
  summary: z.object({ pending: ids }),
});

const action = z.object({
  rank: z.int(),
  url: z.string(),
  title: z.string(),
  priority: z.enum(['high', 'medium', 'low']),
  reasons: z.array(z.string()),
  commands: z.array(z.string()),
  verify: z.object({ pendingConstraintIds: ids, lookFor: z.array(z.string()) }),
});

export const browsePlanView = z.object({
  schemaVersion: schemaVersion('research-browse-escalation-v1'),
  needsBrowse: z.boolean(),
  summary: z.object({ actionCount: z.int(), reasons: z.array(z.string()), pending: ids }),
  actions: z.array(action),
});

export const searchView = z.object({
  schemaVersion: schemaVersion('agbrowse-search-v1'),
  query: z.string(),
  plan: planView,
  enrichment: enrichmentView.pick({ candidates: true, ledger: true }),
  escalation: z.object({ needed: z.boolean(), actions: z.array(action).optional() }),
  /** The round of `--deep`, or null if none was asked. */
  deep: z
    .object({
      vendor: z.string(),
      text: z.string().nullable(),
      error: z.string().nullable(),
      roundId: z.string().nullable(),
    })
    .nullable(),
  evidenceStatus: z.enum(['sufficient', 'partial', 'browse-needed', 'insufficient']),
});

export const verifyView = fetchedPage.extend({
  schemaVersion: schemaVersion('agbrowse-search-verify-v1'),
  url: z.string(),
});

export type Plan = z.infer<typeof planView>;
export type PlanInput = z.infer<typeof planInput>;
export type Results = z.infer<typeof resultsView>;
export type Enrichment = z.infer<typeof enrichmentView>;
export type EnrichmentInput = z.infer<typeof enrichmentInput>;
export type BrowsePlan = z.infer<typeof browsePlanView>;
export type Search = z.infer<typeof searchView>;
export type Verification = z.infer<typeof verifyView>;
