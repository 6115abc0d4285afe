import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLOSING_MS, DOUBT_MS, finishedAfterMs, type FinishEvidence } from '../../workers/round/answer/finish-rule.ts';

const NEVER = Infinity;
const settings = { seed: 16, numRuns: 2000 };

/** A page that looks finished, and traffic that says nothing. */
const page: FinishEvidence = {
  sentinel: 'whole',
  isGenerating: false,
  isLoading: false,
  isLocked: false,
  hasActions: true,
  flow: 'unseen',
  comparison: 'none',
};

test.for<[string, Partial<FinishEvidence>, number]>([
  ['the page alone', {}, 0],
  ['no sentinel', { sentinel: 'none', flow: 'over' }, NEVER],
  ['a Stop', { isGenerating: true, flow: 'over', comparison: 'agrees' }, NEVER],
  ['a reply that is still open', { flow: 'running', comparison: 'agrees' }, NEVER],
  ['text that the traffic marks as thinking', { flow: 'over', comparison: 'thinking' }, NEVER],
  ['a placeholder', { isLoading: true, flow: 'over', comparison: 'ahead' }, NEVER],
  ['a placeholder that stands for nothing', { isLoading: true, flow: 'over', comparison: 'agrees' }, 0],
  ['half a sentinel', { sentinel: 'start', flow: 'over' }, NEVER],
  ['half a sentinel, of which the traffic has the rest', { sentinel: 'start', flow: 'over', comparison: 'agrees' }, 0],
  ['no action bar', { hasActions: false }, NEVER],
  ['no action bar, and an ended reply', { hasActions: false, flow: 'over' }, 0],
  ['no action bar, and a socket that has said it is done', { hasActions: false, flow: 'closing' }, CLOSING_MS],
  [
    'no action bar, and a quiet socket with the same text',
    { hasActions: false, flow: 'unsure', comparison: 'agrees' },
    DOUBT_MS,
  ],
  ['no action bar, and a quiet socket that cannot be read', { hasActions: false, flow: 'unsure' }, NEVER],
  ['a quiet socket', { flow: 'unsure' }, DOUBT_MS],
  ['traffic that is ahead of the page', { flow: 'over', comparison: 'ahead' }, DOUBT_MS],
  ['disabled controls', { isLocked: true, hasActions: false, flow: 'over' }, DOUBT_MS],
])('%s', ([, evidence, ms]) => {
  expect(finishedAfterMs({ ...page, ...evidence })).toBe(ms);
});

const anyEvidence = fc.record<FinishEvidence>({
  sentinel: fc.constantFrom('whole', 'start', 'none'),
  isGenerating: fc.boolean(),
  isLoading: fc.boolean(),
  isLocked: fc.boolean(),
  hasActions: fc.boolean(),
  flow: fc.constantFrom('running', 'unsure', 'closing', 'over', 'unseen'),
  comparison: fc.constantFrom('agrees', 'ahead', 'thinking', 'none'),
});

test.for<Partial<FinishEvidence>>([
  { flow: 'running' },
  { comparison: 'thinking' },
  { isGenerating: true },
  { sentinel: 'none' },
])('nothing outweighs %o', (veto) =>
  fc.assert(
    fc.property(anyEvidence, (evidence) => {
      expect(finishedAfterMs({ ...evidence, ...veto })).toBe(NEVER);
    }),
    settings,
  ),
);

test.for<Partial<FinishEvidence>>([
  { isLoading: true },
  { isLocked: true },
  { hasActions: false },
  { comparison: 'ahead' },
])('the doubt %o never makes an answer count sooner', (doubt) =>
  fc.assert(
    fc.property(anyEvidence, (evidence) => {
      fc.pre(evidence.comparison !== 'thinking');
      expect(finishedAfterMs({ ...evidence, ...doubt })).toBeGreaterThanOrEqual(finishedAfterMs(evidence));
    }),
    settings,
  ),
);
