import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RoundEvent } from '../../machines/round/events.ts';
import { newRound, type Round, type RoundRequest } from '../../machines/round/record.ts';
import { toView } from '../../src/engine/rounds/view.ts';
import { webgptFiles } from '../../src/compat/webgpt/files.ts';
import { localPathsIn } from '../../src/compat/webgpt/local-paths.ts';
import { pathsFor } from '../../src/compat/webgpt/options.ts';
import { everyEvent } from '../machine/laws.ts';
import { requestWith } from '../machine/requests.ts';
import * as given from '../machine/rounds.ts';

const { admitted, leased, toSending, proven, finished, captured, blocked } = given;
const paths = pathsFor({ output: '/round/out.md' });
const seeing = (tab: string): RoundEvent => ({ type: 'focus.seen', focus: { windowId: 1, tabId: null, shown: [tab] } });
const fresh = (request: Partial<RoundRequest> = {}) => newRound('r1', requestWith(request), null, given.START);

function filesOf(round: Round, replaces = true) {
  const text =
    round.endedAt && round.answer ? { [round.step === 'captured' ? 'response' : 'partial_response']: 'Seven' } : {};
  const dossier = {
    round,
    view: { ...toView(round, []), ...text },
    message: 'Name a prime.',
    timeline: [],
    samples: [],
  };
  return new Map(webgptFiles({ ...paths, replaces })(dossier));
}

test.for<[string, RoundEvent[], Partial<RoundRequest>?]>([
  ['response_proven', [...toSending, proven, finished, captured]],
  ['not_submitted', [admitted, leased, blocked('tab_mismatch')]],
  ['delivery_not_proven', [...toSending, blocked('delivery_not_proven')]],
  ['submitted_no_response_proof', [...toSending, proven, blocked('deadline_exceeded')]],
  ['wrong_tab', [...toSending, proven, blocked('witness_mismatch')]],
  ['degraded_focus', [...toSending, proven, seeing('mail'), seeing('news'), blocked('deadline_exceeded')]],
  ['rate_limited', [admitted, leased, blocked('rate_limited')], { rateLimitRetries: 0 }],
  [
    'project_session_unproven',
    [...toSending, { type: 'delivery.proven' }, finished, captured],
    { url: 'https://chatgpt.com/g/g-p-1/project' },
  ],
])('%s comes with a diagnosis and an action', ([proof_status, events, request]) => {
  const meta = JSON.parse(filesOf(given.play(fresh(request), ...events)).get(paths.meta)!);

  expect(meta).toMatchObject({
    proof_status,
    agent_diagnosis: expect.stringMatching(/\w\.$/),
    agent_action: expect.not.stringContaining('DIR'),
  });
});

test('wherever a round has got to, its files claim no more than its record', () => {
  const starts = fc.constantFrom(...Object.values(given.pathTo));
  fc.assert(
    fc.property(starts, fc.array(fc.constantFrom(...everyEvent), { maxLength: 6 }), (start, events) => {
      const round = [...start, ...events].reduce((last, event) => given.offer(last, event)?.round ?? last, fresh());
      const files = filesOf(round);
      const meta = JSON.parse(files.get(paths.meta) ?? 'null');

      expect(files.get(paths.output)).toBe(round.step === 'captured' ? 'Seven\n' : null);
      expect(meta?.proof_status === 'response_proven').toBe(round.step === 'captured');
      expect(meta !== null).toBe(round.endedAt !== null || round.step === 'needsHuman');
      expect(JSON.parse(files.get(paths.receipt)!).submitted_to_chatgpt).toBe(round.sent === 'yes');
      if (meta?.proof_status === 'not_submitted') expect(round.sent).toBe('no');
      expect(filesOf(round, false).get(paths.output)).not.toBeNull();
    }),
    { seed: 20_260_512, numRuns: 400 },
  );
});

test('local paths are told from addresses, fractions and markup', () => {
  const prose = 'See https://example.test/a/b, and/or 1/2/3, src/a/b.ts, </p>, /help and a // b.';

  expect(localPathsIn(prose)).toEqual([]);
  expect(localPathsIn(`${prose} Read /tmp/bundle.md. Then (~/plan.txt), file:///srv/x and C:\\work\\a.c`)).toEqual([
    '/tmp/bundle.md',
    '~/plan.txt',
    'file:///srv/x',
    'C:\\work\\a.c',
  ]);
});
