import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ErrorCode } from '../../src/base/error-codes.ts';
import { SurfError } from '../../src/base/errors.ts';
import { act, MAX_ACT_CALLS } from '../../src/semantic/act.ts';
import { isWrite, type Action } from '../../src/semantic/menu.ts';
import { modelJudge } from '../../src/semantic/model-judge.ts';
import type { DecisionModel } from '../../src/semantic/models/types.ts';
import { thresholdsOf } from '../../src/semantic/options.ts';
import type { SemanticPage } from '../../src/semantic/page.ts';
import { control, observation, ORIGIN } from './observations.ts';

const mostly = <Value>(usual: fc.Arbitrary<Value>, rare: fc.Arbitrary<Value>) =>
  fc.oneof({ arbitrary: usual, weight: 6 }, { arbitrary: rare, weight: 1 });
const probability = mostly(fc.constant(0.99), fc.constantFrom(0.6, 0.68, 0.8, 0.94));
const many = <Value>(one: fc.Arbitrary<Value>) => fc.array(one, { minLength: 40, maxLength: 40 });

/** A model that says anything, a page that changes under it, and commands that fail. */
const scenario = fc.record({
  mayWrite: mostly(fc.constant(true), fc.constant(false)),
  refs: fc.oneof(fc.constant([]), fc.subarray(['e1', 'e2', 'e3', 'e5', 'e6'])),
  maxSteps: fc.integer({ min: 1, max: 8 }),
  isReal: mostly(fc.constant(true), fc.constant(false)),
  temper: mostly(fc.constant('usual'), fc.constantFrom('inert', 'restless')),
  replies: many(
    fc.record({
      error: mostly(
        fc.constant(undefined),
        fc.constantFrom<ErrorCode | undefined>('provider_invalid_response', 'provider_timeout', undefined),
      ),
      pick: fc.nat(),
      probability,
      verdict: mostly(fc.constant('not_satisfied'), fc.constant('satisfied')),
      prerequisites: mostly(fc.constant('supported'), fc.constantFrom('blocked', 'uncertain')),
      sureness: probability,
    }),
  ),
  beforeLooks: many(mostly(fc.constant('nothing'), fc.constantFrom('redraw', 'redraw', 'redraw', 'leave', 'timeUp'))),
  failures: many(
    mostly(fc.constant(undefined), fc.constantFrom<ErrorCode>('outcome_unknown', 'element_covered', 'internal')),
  ),
});
type Scenario = typeof scenario extends fc.Arbitrary<infer Value> ? Value : never;

async function play({ mayWrite, refs, maxSteps, isReal, temper, replies, beforeLooks, failures }: Scenario) {
  const time = new AbortController();
  const origins: string[] = [];
  const done: {
    action: Action;
    reply: Scenario['replies'][number];
    isFresh: boolean;
    isLate: boolean;
    failure?: string;
    nextCall: number;
  }[] = [];
  let [base, looks, origin] = [0, 0, ORIGIN];
  const controls = () => [
    control(`e${base + 1}`, 'button', 'Buy'),
    control(`e${base + 2}`, 'button', 'Send'),
    control(`e${base + 3}`, 'textbox', 'Email', { isField: true }),
    control(`e${base + 4}`, 'link', 'Help', { href: `${ORIGIN}/help` }),
    control(`e${base + 5}`, 'link', 'Prize', { href: 'https://other.example/' }),
    control(`e${base + 6}`, 'link', 'Next', { href: `${ORIGIN}/account/delete` }),
  ];
  const page: SemanticPage = {
    async observe({ query }) {
      const event = looks++ > 0 && beforeLooks[looks];
      if (event === 'redraw' || (event && temper === 'restless')) base += 10;
      if (event === 'leave') origin = 'https://other.example';
      if (event === 'timeUp') time.abort();
      return observation(query, [temper === 'inert' ? '' : `${done.length} done`], {
        controls: controls(),
        origin,
        url: `${origin}/`,
      });
    },
    async perform(action) {
      const failure = failures[done.length];
      const isFresh =
        !('control' in action) || (origin === ORIGIN && controls().some(({ ref }) => ref === action.control.ref));
      done.push({
        action,
        reply: replies[origins.length - 1]!,
        isFresh,
        isLate: time.signal.aborted,
        failure,
        nextCall: origins.length,
      });
      if (failure) throw new SurfError(failure, 'Failed.');
    },
    test: () => Promise.reject(new Error('act tests no element')),
  };
  const model: DecisionModel = {
    provider: 'test',
    model: 'test',
    takesImages: false,
    async decide({ state, questions }) {
      const reply = replies[origins.push((state as { origin: string }).origin) - 1]!;
      if (reply.error) throw new SurfError(reply.error, 'Failed.');
      const decisions = Object.entries<{ choices: object }>(questions).map(([key, { choices }]) => {
        const labels = Object.keys(choices);
        const label = reply[key as 'verdict'] ?? labels[reply.pick % labels.length];
        const sure = key === 'action' ? reply.probability : reply.sureness;
        return [key, { label, probability: sure, probabilities: { [label]: sure }, confidence: 1 }];
      });
      const usage = { inputTokens: 1, outputTokens: 0 };
      return { decisions: Object.fromEntries(decisions), usage, hasRealProbabilities: isReal };
    },
  };
  const judge = modelJudge(model, { maxCalls: MAX_ACT_CALLS, signal: time.signal });
  const options = { goal: 'Buy', maxSteps, leave: { mayWrite, refs }, slots: ['email'], vision: false };
  const result = await act(page, judge, { ...options, thresholds: thresholdsOf('test'), deadline: time.signal });
  return { result, done, origins };
}

test('whatever the model says and the page does, a run keeps its rules', async () => {
  const reasons = new Set<string>();
  let writeCount = 0;
  const keepsRules = async (given: Scenario) => {
    const { result, done, origins } = await play(given);
    const { mayWrite, refs, isReal, replies } = given;
    reasons.add(result.stopReason);
    expect(origins.length).toBeLessThanOrEqual(17);
    expect(origins.filter((origin) => origin !== ORIGIN)).toEqual([]);
    expect(done.length).toBeLessThanOrEqual(given.maxSteps);
    expect(result.trace.filter((row) => row.result !== 'stale')).toHaveLength(done.length);
    if (result.status === 'complete')
      expect(replies[origins.length - 1]).toMatchObject({
        verdict: 'satisfied',
        sureness: expect.toBeOneOf([0.94, 0.99]),
      });

    const names: string[] = [];
    for (const [index, { action, reply, isFresh, isLate, failure, nextCall }] of done.entries()) {
      const isLast = index === done.length - 1;
      expect([isFresh, isLate, !failure || isLast]).toEqual([true, false, true]);
      if (action.kind === 'nav') expect(action.url).toBe(`${ORIGIN}/help`);
      if (!isWrite(action)) {
        expect(reply.probability).toBeGreaterThanOrEqual(0.7);
        continue;
      }
      writeCount++;
      expect([mayWrite, refs.length === 0 ? isReal : refs.includes(action.control.ref)]).toEqual([true, true]);
      expect(reply.probability).toBeGreaterThanOrEqual(refs.length === 1 ? 0.65 : 0.95);
      expect([reply.prerequisites, reply.sureness >= 0.75]).toEqual(['supported', true]);
      expect(['Prize', ...names]).not.toContain(action.control.name);
      names.push(action.control.name);
      if (failure) expect(result.stopReason).toBe(failure === 'element_covered' ? 'action_failed' : 'outcome_unknown');
      const verdict = replies.slice(nextCall).find(({ error }) => !error)!;
      if (verdict.sureness < 0.85) expect(isLast).toBe(true);
    }
  };
  await fc.assert(fc.asyncProperty(scenario, keepsRules), { seed: 22, numRuns: 800 });
  // The scenarios do reach writes, and each of the eleven ways to stop.
  expect(writeCount).toBeGreaterThan(100);
  expect([...reasons]).toHaveLength(11);
});
