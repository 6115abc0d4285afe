import type { ErrorCode } from '../../base/error-codes.ts';
import { SurfError } from '../../base/errors.ts';
import { parseJson } from '../../base/json-lines.ts';
import type { Call, Handlers } from '../../engine/services.ts';
import { act, MAX_ACT_CALLS } from '../../semantic/act.ts';
import { filter, foundOf, verify } from '../../semantic/decide.ts';
import { keylessJudge } from '../../semantic/keyless/judge.ts';
import { modelJudge } from '../../semantic/model-judge.ts';
import { chooseModel } from '../../semantic/models/index.ts';
import { checkInputs, inputsOf, invalidRequest, leaveOf, thresholdsOf } from '../../semantic/options.ts';
import { assertTimeLeft } from '../../semantic/steps/context.ts';
import { takeStep } from '../../semantic/steps/step.ts';
import { SemanticTab } from './semantic-tab.ts';

/** One call, and one more if its reply is invalid. */
const CALLS_FOR_ONE_DECISION = 2;

interface ModelInput {
  model?: string | undefined;
  threshold?: string[];
  vision?: boolean;
}

/** The judge that the caller chose, with its thresholds, and how much of a page it is shown. */
async function judgeFor(call: Call, input: ModelInput, maxCalls: number, signal = call.signal) {
  const model = await chooseModel(call, input.model);
  if (input.vision && !model?.takesImages)
    throw invalidRequest('--vision needs a model that sees.', 'Add --model clef or --model clef-flash.');
  const judge = model ? modelJudge(model, { maxCalls, signal }) : keylessJudge();
  const extent = model ? ('view' as const) : ('page' as const);
  return { judge, extent, thresholds: thresholdsOf(judge.use.model, input.threshold) };
}

/** The same for a command that only asks. Its words are sent as they are, so they may not hold a workflow's secret. */
function askerFor(call: Call, input: ModelInput) {
  if (call.caller.hasSecretInput) throw invalidRequest('A secret cannot be put to a model.');
  return judgeFor(call, input, CALLS_FOR_ONE_DECISION);
}

/** Fails a workflow's step that has no sure result, so that the run does not go on as if it had one. */
function failAsStep({ caller }: Call, code: ErrorCode, message: string, mayHaveActed = false): void {
  if (caller.via === 'workflow') throw new SurfError(code, message, { details: { may_have_acted: mayHaveActed } });
}

export const semanticHandlers = {
  async 'semantic.find'(input, call) {
    const { judge, extent, thresholds } = await askerFor(call, input);
    const page = new SemanticTab(call, input, { extent: extent === 'page' ? 'controls' : extent });
    const seen = await page.observe({ query: input.query, icons: input.vision });
    const found = foundOf((await judge.pickControl(seen)).decision, seen, thresholds.find);
    if (!found.candidate) failAsStep(call, 'low_confidence', `No control is surely "${seen.query}".`);
    const vision = seen.icons && { tiles: seen.icons.tiles, skipped: seen.icons.skipped };
    return { ...found, vision, ...judge.use, tab_id: seen.tab_id };
  },

  async 'semantic.verify'(input, call) {
    const { judge, extent, thresholds } = await askerFor(call, input);
    const seen = await new SemanticTab(call, input, { extent }).observe({ query: input.claim });
    const verdict = await verify(judge, seen, thresholds);
    const code = verdict.status === 'uncertain' ? 'low_confidence' : 'assertion_mismatch';
    if (verdict.status !== 'satisfied') failAsStep(call, code, `"${seen.query}" is ${verdict.status}.`);
    return { ...verdict, ...judge.use, tab_id: seen.tab_id };
  },

  async 'semantic.filter'(input, call) {
    const { judge, extent, thresholds } = await askerFor(call, input);
    const seen = await new SemanticTab(call, input, { extent }).observe({ query: input.query });
    const filtered = await filter(judge, seen, thresholds.filter, input.top);
    if (filtered.status === 'uncertain') failAsStep(call, 'low_confidence', `No region is about "${seen.query}".`);
    return { ...filtered, ...judge.use, tab_id: seen.tab_id };
  },

  async 'semantic.act'({ timeout, ...input }, call) {
    const [inputs, leave] = [inputsOf(input.input), leaveOf(input)];
    const deadline = AbortSignal.any([call.signal, AbortSignal.timeout(timeout)]);
    const { judge, extent, thresholds } = await judgeFor(call, input, MAX_ACT_CALLS, deadline);
    using page = new SemanticTab(call, input, { extent, inputs, namedRefs: leave.refs });
    const { goal, max_steps: maxSteps, vision } = input;
    const slots = Object.keys(inputs);
    const acted = await act(page, judge, { goal, maxSteps, leave, slots, thresholds, vision, deadline });
    const { status, stopReason, message, trace } = acted;
    const hasWritten = trace.some(({ kind, result }) => ['click', 'fill'].includes(kind) && result !== 'stale');
    if (status === 'stopped')
      failAsStep(call, 'goal_not_reached', `It stopped (${stopReason}). ${message}`, hasWritten);
    return { ...acted, ...judge.use, tab_id: page.id };
  },

  async 'semantic.step'(input, call) {
    const started = Date.now();
    const used = (what: 'ms' | 'providerCalls'): number =>
      input.spent.reduce((sum, one) => sum + (one?.[what] ?? 0), 0);
    const leftMs = input.deadlineMs - used('ms');
    const deadline = AbortSignal.any([call.signal, leftMs > 0 ? AbortSignal.timeout(leftMs) : AbortSignal.abort()]);
    const [inputs, leave] = [checkInputs(parseJson(input.inputs)), leaveOf(input)];
    const { judge, extent, thresholds } = await judgeFor(
      call,
      {},
      input.maxProviderCalls - used('providerCalls'),
      deadline,
    );
    using page = new SemanticTab(call, input, { extent, inputs, origin: input.origin, namedRefs: leave.refs });
    const context = { page, judge, thresholds, leave, inputs, bindings: input.bindings, deadline };
    assertTimeLeft(context);
    // Not every step looks at the page by itself, and each must be on the origin of the one before.
    if (input.operation.op === 'assert') await page.observe({ query: '' });
    const outcome = await takeStep(context, input.operation).catch((error: unknown) => {
      if (error instanceof SurfError && error.code === 'provider_cancelled') assertTimeLeft(context);
      throw error;
    });
    const spent = { providerCalls: judge.use.providerCalls, ms: Date.now() - started };
    return { ...outcome, ...judge.use, spent, origin: page.origin, tab_id: page.id };
  },
} satisfies Handlers;
