import { failureOf } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import type { Expectation, Predicate, StepTarget } from '../../contract/page/semantic-step.ts';
import { verify } from '../decide.ts';
import { fingerprintOf } from '../page.ts';
import { assertTimeLeft, blocked, type StepContext } from './context.ts';
import { locate } from './search.ts';

const PATIENCE_MS = 5000;
const POLL_MS = 150;

/** The control that an expectation is about unless it names another, and its ref if it has been found. */
export interface Subject {
  target?: StepTarget | undefined;
  ref?: string | undefined;
}

/** Wraps work that may call a model, so that it is done again only once the page has changed. */
function onceForEachState<Value>({ page }: StepContext, work: () => Promise<Value>): () => Promise<Value> {
  let last: { fingerprint: string; value: Value } | undefined;
  return async () => {
    const fingerprint = fingerprintOf(await page.observe({ query: '' }));
    if (last?.fingerprint !== fingerprint) last = { fingerprint, value: await work() };
    return last.value;
  };
}

/** Makes a check of a predicate that is about one control. A control that has been drawn again is found again. */
function elementCheck(
  context: StepContext,
  kind: Exclude<Predicate['kind'], 'urlPath'>,
  expected: string | boolean,
  subject: Subject,
) {
  let { ref } = subject;
  const find = onceForEachState(context, () =>
    locate(context, subject.target!).then(
      ({ control }) => control.ref,
      (error: unknown) => (failureOf(error).code === 'target_not_found' ? undefined : Promise.reject(error)),
    ),
  );
  return async (): Promise<boolean> => {
    ref ??= await find();
    if (ref === undefined) return kind === 'visible' && !expected;
    return context.page.test(kind, expected, ref).catch((error: unknown) => {
      if (failureOf(error).code !== 'stale_ref') throw error;
      ref = undefined;
      return false;
    });
  };
}

function checkOf(context: StepContext, predicate: Predicate, subject: Subject): () => Promise<boolean> {
  const { page, inputs } = context;
  const { equals, contains, input } = predicate as { equals?: string | boolean; contains?: string; input?: string };
  const expected = input === undefined ? (equals ?? contains ?? true) : inputs[input]!;
  if (predicate.kind === 'urlPath')
    return async () => {
      const { pathname } = new URL((await page.observe({ query: '' })).url);
      const wanted = String(expected);
      return [wanted, encodeURI(wanted)].some((form) => (contains ? pathname.includes(form) : pathname === form));
    };
  const { kind, target } = predicate;
  const about = target ? { target } : subject;
  return about.target ? elementCheck(context, kind, expected, about) : () => page.test(kind, expected);
}

const eventually = <Value>(context: StepContext, check: () => Promise<Value>, until?: (value: Value) => boolean) =>
  poll(
    () => {
      assertTimeLeft(context);
      return check();
    },
    { timeoutMs: PATIENCE_MS, intervalMs: POLL_MS, until },
  );

/** Waits a moment for a claim to be borne out. `bound` gives the refs of the bindings that it speaks of. */
export async function expectClaim(
  context: StepContext,
  claim: string,
  bound: Record<string, string> = {},
): Promise<void> {
  const { page, judge, thresholds } = context;
  const notes = Object.entries(bound).map(([name, ref]) => `found "${name}": ${ref}`);
  const ask = onceForEachState(context, async () =>
    verify(judge, await page.observe({ query: claim, refs: Object.values(bound) }), thresholds, notes),
  );
  const { status } = await eventually(context, ask, (verdict) => verdict.status === 'satisfied');
  if (status === 'not_satisfied') throw blocked('assertion_mismatch', `The page does not bear out "${claim}".`);
  if (status === 'uncertain') throw blocked('low_confidence', `It is not clear from the page that "${claim}".`);
}

/** Waits a moment for an expectation to hold, and fails the step if it does not. */
export async function expect(context: StepContext, expectation: Expectation, subject: Subject): Promise<void> {
  if ('claim' in expectation) return expectClaim(context, expectation.claim);
  if (await eventually(context, checkOf(context, expectation, subject))) return;
  throw blocked('assertion_mismatch', `This does not hold: ${JSON.stringify(expectation)}`);
}
