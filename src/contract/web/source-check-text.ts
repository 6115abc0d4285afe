import { counts, oneLine } from '../text.ts';
import type { CheckedClaim, CheckedSource, SourceCheck } from './source-check.ts';

const CLAIM_CHARS = 200;

const claimLines = ({ text, reason, missing }: CheckedClaim): string[] => [
  `  Cited for: ${oneLine(text).slice(0, CLAIM_CHARS)}`,
  `  ${reason?.replaceAll('_', ' ')}${missing.length > 0 ? `: ${oneLine(missing.join(', '))}` : ''}`,
];

const sourceLines = ({ url, status, message, claims }: CheckedSource): string[] => [
  `${status}: ${url}`,
  ...(message ? [`  ${oneLine(message)}`] : claims.filter((one) => one.status !== 'supported').flatMap(claimLines)),
];

/** The counts, and each source that is not in order. */
export function sourceCheckText(check: SourceCheck): string {
  if (check.sources.length === 0) return 'Sources: the answer cites no address.';
  const found = Object.fromEntries(Object.entries(check.counts).filter(([, count]) => count > 0));
  const faulty = check.sources.filter(({ status }) => status !== 'supported' && status !== 'live');
  return [`Sources: ${counts(found)}.`, ...faulty.flatMap(sourceLines)].join('\n');
}
