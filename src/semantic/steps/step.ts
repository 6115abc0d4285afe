import { failureOf, SurfError } from '../../base/errors.ts';
import type { Operation, StepOutcome } from '../../contract/page/semantic-step.ts';
import { leadsElsewhere, plainAddressOf } from '../links.ts';
import { isAtEnd, type Write } from '../menu.ts';
import { mayWriteTo, needsAllowRef } from '../options.ts';
import { isUnchanged, mayHaveActed } from '../page.ts';
import { assertTimeLeft, blocked, type StepContext } from './context.ts';
import { expect, expectClaim } from './expect.ts';
import { bindingOf, locate, search, type Hit } from './search.ts';

type Op<Name extends Operation['op']> = Extract<Operation, { op: Name }>;

const describe = ({ control: { ref, role, name } }: Hit): string => `${ref} ${role} "${name}"`;
const pathOf = (url: string): string => new URL(url).pathname.replace(/\/$/, '');

async function assertUnchanged(context: StepContext, hit: Hit): Promise<void> {
  if (!(await isUnchanged(context.page, hit.seen, hit.control)))
    throw blocked('stale_identity', `${describe(hit)} changed after it was chosen. Nothing was done.`);
  assertTimeLeft(context);
}

async function open(context: StepContext, { target, expect: expectation }: Op<'open'>): Promise<StepOutcome> {
  const { page } = context;
  const hit = await locate(context, target);
  const url = plainAddressOf(hit.control, hit.seen);
  if (url === undefined)
    throw blocked('unsupported_control', `${describe(hit)} is not a link that only opens a page of this origin.`);
  await assertUnchanged(context, hit);
  await page.perform({ kind: 'nav', control: hit.control, url });
  const now = await page.observe({ query: '' });
  if (expectation) await expect(context, expectation, {});
  else if (pathOf(now.url) !== pathOf(url))
    throw blocked(
      'assertion_mismatch',
      `${describe(hit)} led to another page than its own. If it should, give "expect".`,
    );
  return { status: 'verified', probability: hit.probability };
}

/** Finds the control that a step writes to, which takes more certainty than to find it. */
async function locateToWrite(context: StepContext, { target }: Op<'click' | 'fill' | 'ensureChecked'>): Promise<Hit> {
  const { leave, thresholds } = context;
  const hit = await locate(context, target);
  const { control, seen, probability, hasRealProbabilities } = hit;
  if (!mayWriteTo(leave, control.ref))
    throw blocked('write_not_allowed', `${describe(hit)} is not among the controls that may be written to.`);
  if (!hasRealProbabilities && leave.refs.length === 0) throw blocked('write_not_allowed', needsAllowRef(control.ref));
  const needed = thresholds[leave.refs.length === 1 ? 'exact-ref-write' : 'write'];
  if (probability < needed)
    throw blocked('low_confidence', `${describe(hit)} has ${probability.toFixed(2)}, and a write needs ${needed}.`);
  if (leadsElsewhere(control, seen)) throw blocked('unsupported_control', `${describe(hit)} leads to another origin.`);
  return hit;
}

/** Makes a write once. Whatever fails after it says `may_have_acted`, so that the run waits for a person. */
async function write(
  context: StepContext,
  hit: Hit,
  action: Write,
  confirm: () => Promise<void>,
): Promise<StepOutcome> {
  await assertUnchanged(context, hit);
  let state = 'dispatch_unknown';
  try {
    await context.page.perform(action);
    state = 'acknowledged_unverified';
    await confirm();
  } catch (error) {
    if (state === 'dispatch_unknown' && !mayHaveActed(error)) throw error;
    const { code, message } = failureOf(error);
    const reason = state === 'dispatch_unknown' && code !== 'origin_changed' ? 'outcome_unknown' : code;
    const made = state === 'dispatch_unknown' ? 'may have been made' : 'was made';
    throw new SurfError(
      reason,
      `The ${action.kind} of ${describe(hit)} ${made}, and is not repeated (${state}). ${message}`,
      {
        details: { status: 'blocked', reason, write: { state, replayAllowed: false }, may_have_acted: true },
      },
    );
  }
  const { probability } = hit;
  return { status: 'verified', probability, write: { state: 'acknowledged_verified', replayAllowed: false } };
}

async function click(context: StepContext, operation: Op<'click'>): Promise<StepOutcome> {
  const hit = await locateToWrite(context, operation);
  const { target, expect: expectation } = operation;
  // Words that a click brings up are looked for in the whole page.
  const isAboutPage = 'kind' in expectation && expectation.kind === 'textContains';
  const subject = isAboutPage ? {} : { target, ref: hit.control.ref };
  return write(context, hit, { kind: 'click', control: hit.control }, () => expect(context, expectation, subject));
}

/** Gives a field or a checkbox a state, unless it has it, and reads it back. */
async function setState(context: StepContext, operation: Op<'fill' | 'ensureChecked'>): Promise<StepOutcome> {
  const { page, inputs } = context;
  const hit = await locateToWrite(context, operation);
  const { control, probability } = hit;
  const isFill = operation.op === 'fill';
  const subject = { target: operation.target, ref: control.ref };
  const confirm = async (): Promise<void> => {
    const wanted = isFill
      ? ({ kind: 'valueEquals', input: operation.input } as const)
      : ({ kind: 'checkedEquals', equals: operation.checked } as const);
    await expect(context, wanted, subject);
    if (operation.expect) await expect(context, operation.expect, subject);
  };
  const isSet = isFill
    ? await page.test('valueEquals', inputs[operation.input]!, control.ref)
    : await page.test('checkedEquals', operation.checked, control.ref);
  if (isSet) {
    await confirm();
    return {
      status: 'skipped_already_satisfied',
      probability,
      write: { state: 'not_dispatched', replayAllowed: false },
    };
  }
  const canBeSet = isFill
    ? control.isField
    : (operation.checked || !control.role.endsWith('radio')) &&
      (await page.test('checkedEquals', !operation.checked, control.ref));
  if (!canBeSet)
    throw blocked(
      'unsupported_control',
      `${describe(hit)} cannot be ${isFill ? 'filled' : operation.checked ? 'checked' : 'unchecked'}.`,
    );
  return write(
    context,
    hit,
    isFill ? { kind: 'fill', control, slot: operation.input } : { kind: 'click', control },
    confirm,
  );
}

async function assert(context: StepContext, operation: Op<'assert'>): Promise<StepOutcome> {
  if (operation.mode === 'local') await expect(context, operation.predicate, { target: operation.target });
  else {
    const bound: Record<string, string> = {};
    for (const binding of operation.bindings ?? []) bound[binding] = (await locate(context, { binding })).control.ref;
    await expectClaim(context, operation.claim, bound);
  }
  return { status: 'verified' };
}

/** Takes one step of a semantic workflow. It throws if the step is blocked. */
export async function takeStep(context: StepContext, operation: Operation): Promise<StepOutcome> {
  switch (operation.op) {
    case 'find': {
      const { control, seen, probability, observations } = await search(
        context,
        operation.target,
        operation.search?.maxObservations,
      );
      const coverage = { observations, complete: isAtEnd(seen) };
      return { status: 'completed', binding: bindingOf(control), coverage, probability };
    }
    case 'open':
      return open(context, operation);
    case 'click':
      return click(context, operation);
    case 'assert':
      return assert(context, operation);
    default:
      return setState(context, operation);
  }
}
