import { expect, test } from 'vitest';
import { owesJudge, panelOf, stepOf, type PanelTerms } from '../../machines/round/panel.ts';
import type { Round } from '../../machines/round/record.ts';

const judge = { provider: 'a', choice: { model: null, effort: null }, url: null };

/** Each letter is a member that is captured, failed, stopped by a cancel, or waiting. */
function panelWith(letters: string, given: Partial<PanelTerms>) {
  const steps: Record<string, string> = { c: 'captured', f: 'failed', s: 'cancelled', w: 'awaiting' };
  const panel = { id: 'p_r', sites: ['a', 'b', 'c'], quorum: null, judge: null, output: null, ...given };
  const rounds = panel.sites.map((provider, seat) => ({
    id: `r${seat}`,
    step: steps[letters[seat]!],
    request: { provider, panel },
  }));
  return panelOf(rounds as Round[])!;
}

test.for<[string, Partial<PanelTerms>, string]>([
  ['ccw', {}, 'asking'],
  ['ffw', { quorum: 2 }, 'asking'],
  ['ccw', { quorum: 2 }, 'captured'],
  ['ccf', {}, 'failed'],
  ['ccf', { judge }, 'judging'],
  ['cff', { judge }, 'failed'],
  ['ccf', { judge, quorum: 3 }, 'failed'],
  ['ccs', { judge }, 'cancelled'],
  ['ccs', { judge, quorum: 2 }, 'judging'],
  ['ccc', { judge, isRestored: true }, 'captured'],
])('members %s under %j are %s', ([letters, terms, step]) => {
  const panel = panelWith(letters, terms);

  expect([stepOf(panel), owesJudge(panel)]).toEqual([step, step === 'judging']);
});
