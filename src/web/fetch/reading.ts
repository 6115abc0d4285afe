import type { ErrorCode } from '../../base/error-codes.ts';
import { failureOf, type Failure } from '../../base/errors.ts';
import type { Source, Verdict } from '../../contract/web/fetch.ts';
import type { Content } from '../extract/content.ts';

/**
 * What stands between a rung and the whole page, which decides the rungs that are worth trying next.
 * - `scripts`: the page is drawn by its scripts.
 * - `refusal`: the site turns away this client, with no check for a person to pass.
 * - `wall`: a bot check, a login or a paywall.
 * - `missing`: the site has no such page, at least for a visitor who is not signed in.
 * - `outage`: the site failed, or could not be reached.
 * - `limit`: a 429, the guard or one of our limits. No other rung may get round it.
 */
export type Obstacle = 'scripts' | 'refusal' | 'wall' | 'missing' | 'outage' | 'limit';

/** What one rung made of an address. */
export interface Reading {
  source: Source;
  url: string;
  status: number | null;
  verdict: Verdict;
  score: number;
  reason: string;
  evidence: string[];
  waf?: string;
  content?: Content;
  /** Absent if this is the whole page. */
  obstacle?: Obstacle;
  /** Absent if there is content worth giving, if only a part. */
  error?: Failure;
  humanActed?: boolean;
  /** The page's markup, in which a later rung may find its site's marks. */
  markup?: string;
}

const obstacles: Partial<Record<ErrorCode, Obstacle>> = {
  host_not_found: 'outage',
  request_broken: 'outage',
  fetch_timeout: 'outage',
  too_many_redirects: 'refusal',
};

/** The reading of a rung that threw. */
export function failedReading(source: Source, url: string, thrown: unknown): Reading {
  const error = failureOf(thrown);
  const status = typeof error.details.status === 'number' ? error.details.status : null;
  const obstacle = obstacles[error.code] ?? 'limit';
  return { source, url, status, verdict: 'blocked', score: 0, reason: error.message, evidence: [], obstacle, error };
}
