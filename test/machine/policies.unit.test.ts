import { describe, expect, test } from 'vitest';
import type { RoundEvent } from '../../machines/round/events.ts';
import * as policy from '../../machines/round/policy.ts';
import { newRound, type Step } from '../../machines/round/record.ts';
import { conversationNamed, requestWith } from './requests.ts';
import { admitted, armed, blocked, captured, chat, finished, freeAccount, LATCH, leased } from './rounds.ts';
import { offer, partial, play, problem, proven, ready, rejected, roundIn, START, toSending } from './rounds.ts';

const times = (count: number, ...events: RoundEvent[]): RoundEvent[] =>
  Array.from({ length: count }, () => events).flat();
const cancel = { type: 'cancel' } as const;
const reopened = { type: 'conversation.reopened' } as const;

describe('a rate limit', () => {
  test('holds the account for the cooldown, and then the prompt is sent', () => {
    const cooling = play(roundIn('sending', { cooldownMs: 5000 }), { ...rejected('rate_limited'), at: START + 100 });

    expect(cooling).toMatchObject({ step: 'coolingDown', sent: 'no', holdsAccount: true, coolUntil: START + 5100 });
    expect(play(cooling, ...toSending)).toMatchObject({ effect: 'click', holdsAccount: true });
    expect(play(cooling, ...toSending, proven)).toMatchObject({ holdsAccount: false });
  });

  test.for([0, 1, 4])('fails the round after %i retries', (rateLimitRetries) => {
    const attempt = [...toSending, rejected('rate_limited')];
    const last = play(roundIn('queued', { rateLimitRetries }), ...times(rateLimitRetries, ...attempt));

    expect(play(last, ...attempt)).toMatchObject({ step: 'failed', sent: 'no', problem: { code: 'rate_limited' } });
  });

  test.for([
    ['in an hour', 3_600_000, 3_600_000],
    ['sooner than the usual cooldown', 10, 10],
    ['that has passed', -1, 5000],
    ['years away', 1e12, 5000],
  ] as const)('with a reset time %s', ([, resetsInMs, cooldownMs]) => {
    const limit = { ...rejected('rate_limited'), at: START, resetsAt: START + resetsInMs };

    expect(play(roundIn('sending', { cooldownMs: 5000 }), limit).coolUntil).toBe(START + cooldownMs);
  });

  test('in place of the answer fails the round at once, and still cools the account down', () => {
    const limit = { ...blocked('rate_limited'), at: START, resetsAt: START + 9000, endedTurn: true };

    expect(play(roundIn('awaiting'), limit)).toMatchObject({ step: 'failed', sent: 'yes', coolUntil: START + 9000 });
  });

  test('is no proof that the prompt did not land', () => {
    const resumed = play(roundIn('sending'), blocked('rate_limited'), admitted, leased);
    expect(resumed).toMatchObject({ sent: 'unknown', effect: 'settle' });
  });

  test('that recovery finds leaves the site alone', () => {
    expect(play(roundIn('recovering'), rejected('rate_limited'))).toMatchObject({
      step: 'coolingDown',
      effect: undefined,
    });
  });

  test('costs no retry and no tab while another round holds the account', () => {
    const account = { ...freeAccount, heldByAnother: true };
    expect(play(roundIn('preflight'), { ...blocked('rate_limited'), account })).toMatchObject({
      step: 'queued',
      holdsTab: false,
      counts: { rateLimits: 0 },
    });
  });
});

describe('a full conversation', () => {
  test('rolls over to a new chat, and the round records both', () => {
    const next = conversationNamed('next');
    const rolled = play(roundIn('sending'), rejected('conversation_full'));
    const done = play(rolled, ready, armed, { type: 'delivery.proven', conversation: next }, finished, captured);

    expect(rolled).toMatchObject({ step: 'rollingOver', conversation: null, effect: 'open' });
    expect(done).toMatchObject({ conversation: next, rolledOverFrom: chat });
    expect(done.warnings).toEqual([expect.stringContaining('went to a new chat')]);
  });

  test.for([
    ['has rolled over before', { ...roundIn('preflight'), rolledOverFrom: conversationNamed('first') }],
    ['may not roll over', roundIn('preflight', { mayRollOver: false })],
    ['is in a new chat', play(newRound('r1', requestWith(), null, START), admitted, leased)],
    ['may have been sent', roundIn('sending')],
  ] as const)('fails a round that %s', ([, round]) => {
    expect(play(round, blocked('conversation_full'))).toMatchObject({
      step: 'failed',
      problem: { code: 'conversation_full' },
    });
  });
});

describe('crashes', () => {
  const crashedOften = (step: Step) => play(roundIn(step), ...times(policy.MAX_CRASHES, leased));

  test.for([
    ['preflight', { step: 'failed', sent: 'no', problem: { code: 'crash_loop' } }],
    ['sending', { step: 'needsHuman', sent: 'unknown', problem: { code: 'delivery_not_proven' } }],
    ['awaiting', { step: 'failed', sent: 'yes', problem: { code: 'crash_loop' } }],
  ] as const)('in %s are given up on at the limit', ([step, ending]) => {
    expect(play(crashedOften(step), leased)).toMatchObject(ending);
  });

  test('are forgotten once the round has run stably', () => {
    const watched = play(crashedOften('awaiting'), reopened);
    const at = watched.leasedAt! + policy.STABLE_AFTER_MS;

    expect(play(watched, { ...leased, at }).step).toBe('failed');
    expect(play(watched, { ...leased, at: at + 1 })).toMatchObject({ effect: 'reopen', counts: { crashes: 1 } });
  });

  test('are not pardoned past the deadline', () => {
    const watched = play(crashedOften('awaiting'), reopened);
    expect(play(watched, { ...leased, at: watched.deadlineAt! }).step).toBe('failed');
  });

  test('before the send do not count against the answer', () => {
    expect(play(crashedOften('sending'), proven).counts.crashes).toBe(0);
  });

  test('do not keep a round from being cancelled', () => {
    expect(play(crashedOften('sending'), cancel, leased)).toMatchObject({ step: 'cancelled', sent: 'unknown' });
  });

  test('of a page that hangs past the deadline get one last look', () => {
    const round = roundIn('awaiting');
    const hung = { type: 'leased', pageHung: true, at: round.deadlineAt! } as const;

    expect(play(round, hung).effect).toBe('reopen');
    expect(play(round, hung, hung)).toMatchObject({ step: 'failed', problem: { code: 'deadline_exceeded' } });
  });
});

describe('a send that provably did not land', () => {
  const attempt = (proof: 'click_blocked' | 'never_clicked'): RoundEvent[] => [
    ready,
    armed,
    { type: 'delivery.ruledOut', latchId: LATCH, proof },
  ];

  test('is made again, until the page has refused too often', () => {
    const last = play(roundIn('preflight'), ...times(policy.MAX_REFUSED_SENDS - 1, ...attempt('click_blocked')));

    expect(last).toMatchObject({ step: 'preflight', effect: 'open' });
    expect(play(last, ...attempt('click_blocked'))).toMatchObject({
      step: 'failed',
      sent: 'no',
      problem: { code: 'send_not_accepted' },
    });
  });

  test('is no refusal if it was never clicked', () => {
    const round = play(roundIn('preflight'), ...times(policy.MAX_REFUSED_SENDS, ...attempt('never_clicked')));
    expect(round).toMatchObject({ step: 'preflight', counts: { refusedSends: 0 } });
  });

  test('says nothing about a later latch', () => {
    const again = play(roundIn('preflight'), ...attempt('never_clicked'), ready, { ...armed, latchId: 'latch-2' });
    expect(offer(again, rejected('rate_limited'))).toBeNull();
  });
});

describe('a page that cannot be read', () => {
  const unreadable = (layoutFailures: number) =>
    play(roundIn('preflight'), { ...blocked('layout_changed'), account: { ...freeAccount, layoutFailures } });

  test('fails the first rounds alone', () => {
    expect(unreadable(policy.LAYOUT_FAILURES_BEFORE_HOLD - 1)).toMatchObject({ step: 'failed', holdsAccount: false });
  });

  test('holds the account the third time in a row', () => {
    expect(unreadable(2)).toMatchObject({ step: 'needsHuman', holdsAccount: true, holdsTab: true });
  });
});

describe('a parked round', () => {
  test('holds the account for a sign-in, and goes on by itself afterwards', () => {
    const parked = play(roundIn('preflight'), blocked('signed_out'));

    expect(parked).toMatchObject({ step: 'needsHuman', holdsAccount: true, holdsTab: true });
    expect(play(parked, { type: 'page.usable' })).toMatchObject({ step: 'queued', holdsAccount: false, problem: null });
  });

  test('whose delivery is unproven holds up no other, and is sent again only by `resend`', () => {
    const parked = roundIn('needsHuman');

    expect(parked.holdsAccount).toBe(false);
    expect(offer(parked, { type: 'retry' })).toBeNull();
    expect(play(parked, { type: 'recover' }, admitted, leased).effect).toBe('settle');
    expect(play(parked, { type: 'resend' }, ...toSending).effect).toBe('click');
  });
});

test('`recover` gives a failed round a new deadline, and can still capture it', () => {
  const failed = play(roundIn('awaiting'), { type: 'blocked', problem: problem('deadline_exceeded'), partial });
  const at = failed.deadlineAt! + 1;
  const recovered = play(failed, { type: 'recover', at });

  expect(recovered.deadlineAt).toBe(at + failed.request.deadlineMs);
  expect(play(recovered, admitted, leased, reopened, finished, captured).answer?.proof).toBe('sentinel');
});

describe('cancel', () => {
  test.for([
    ['queued', 'no'],
    ['leasing', 'no'],
    ['coolingDown', 'no'],
    ['needsHuman', 'unknown'],
  ] as const)('in %s ends the round at once', ([step, sent]) => {
    expect(play(roundIn(step), cancel)).toMatchObject({ step: 'cancelled', sent, effect: undefined });
  });

  test.for(['preflight', 'rollingOver', 'preparing', 'sending', 'recovering', 'awaiting', 'capturing'] as const)(
    'in %s is left to the holder of the tab, or to its successor',
    (step) => {
      const requested = play(roundIn(step), cancel);
      const { sent } = requested;

      expect(requested).toMatchObject({ step, cancelRequested: true, effect: undefined });
      for (const event of [{ type: 'interrupted' } as const, leased, blocked('signed_out')]) {
        expect(play(requested, event).effect).toBe('withdraw');
        expect(play(requested, event, { type: 'withdrawn', sent })).toMatchObject({ step: 'cancelled', sent });
      }
    },
  );

  test.for(['captured', 'failed', 'cancelled'] as const)('in %s changes nothing', (step) => {
    expect(offer(roundIn(step), cancel)).toBeNull();
  });

  test('just before the click prevents it', () => {
    expect(play(roundIn('preparing'), cancel, armed)).toMatchObject({ sent: 'no', effect: 'withdraw' });
  });

  test('does not throw away an answer that is already whole', () => {
    expect(play(roundIn('capturing'), cancel, captured).step).toBe('captured');
  });
});
