import { coerceField } from '../../machines/workflow/coerce.ts';
import type { Harm, StepEvent } from '../../machines/workflow/events.ts';
import { MAX_CRASHES } from '../../machines/workflow/limits.ts';
import {
  isObject,
  isOwnVerb,
  StepFault,
  type CommandStep,
  type Fields,
  type Json,
  type Node,
} from '../../machines/workflow/plan.ts';
import type { Branch, Run } from '../../machines/workflow/record.ts';
import { lookupIn } from '../../machines/workflow/scope.ts';
import {
  concealSecrets,
  hasStandIn,
  holdsSecret,
  maskSecrets,
  revealSecrets,
} from '../../machines/workflow/secrets.ts';
import { renderFields, type Bound, type Lookup } from '../../machines/workflow/template.ts';
import { crashWindow } from '../../src/base/crash-window.ts';
import { alreadyExists, failureOf, SurfError, type Failure } from '../../src/base/errors.ts';
import { MAX_OUTPUT_BYTES } from '../../src/base/limits.ts';
import { withSourcesChecked } from '../../src/client/check-sources.ts';
import { withAbsolutePaths } from '../../src/client/paths.ts';
import { compatCommandNamed } from '../../src/compat/index.ts';
import { batchOutputsOf, pathFieldsOf, textForPrograms } from '../../src/contract/browser-commands.ts';
import type { Command } from '../../src/contract/define.ts';
import { commands } from '../../src/contract/index.ts';
import type { TabBrief } from '../../src/contract/tabs/views.ts';
import { fileStepNamed } from '../../src/contract/workflows/file-steps.ts';
import { assertPermitted } from '../../src/home/access/index.ts';
import { wouldReplace } from '../../src/home/outputs.ts';
import { assertActionTaken } from './action-verdict.ts';
import { callEngine } from './call-engine.ts';
import { runCallerCommand } from './caller-commands.ts';
import { withHostPaths } from './client-paths.ts';
import { assertPathsConfined } from './confined-paths.ts';
import { takeFileStep } from './file-steps.ts';
import { callerOf, settingsOfRun, type StepContext } from './step-context.ts';
import { requestScriptFor, valueOfReply } from './page-request.ts';
import { checkRound, queueRound, sharedKeyOf, useResult } from './rounds.ts';
import { TAB_FIELDS } from '../../src/contract/page/batch-input.ts';

type Step = Node & CommandStep;

/** Errors that mean that the engine cut the command off, so its outcome is unknown. */
const OUTAGES = ['outcome_unknown', 'dispatch_unconfirmed', 'redis_unavailable', 'engine_unavailable', 'internal'];
const NOT_SENT = /^(request_failed|bad_\w+|tab_busy|unknown_\w+|ambiguous_\w+|\w+_mismatch)$/;

const commandOf = (tool: string) => (commands as Record<string, Command | undefined>)[tool];
const declarationOf = (tool: string) => commandOf(tool) ?? compatCommandNamed(tool) ?? fileStepNamed(tool);
const targetOf = (input: Fields): Fields =>
  Object.fromEntries(Object.entries(input).filter(([field]) => TAB_FIELDS.includes(field) || field === 'profile'));
const namesTab = (input: Fields): boolean => TAB_FIELDS.some((field) => field in input);

function argumentsOf({ sources, secrets }: StepContext, step: Step, run: Run, branch: Branch): Fields {
  const { signatures, folder, client } = sources.plan;
  const stored = lookupIn(run, branch, sources);
  const lookup: Lookup = (name) => {
    const bound = stored(name) as Json | undefined;
    const isPlain = !bound || Object.keys(secrets).length === 0;
    return (isPlain ? bound : step.route === 'page' ? revealSecrets(bound, secrets) : maskSecrets(bound)) as
      Bound | undefined;
  };
  const entries = Object.entries(renderFields(step.args, { lookup }, step.syntax)).flatMap(([field, given]) =>
    given === null ? [] : [[field, coerceField(given, signatures[step.tool]!.fields[field])]],
  );
  const declared = declarationOf(step.tool);
  const paths = declared ? pathFieldsOf(declared as Command) : [];
  const written = Object.fromEntries(entries) as Fields;
  const input = withAbsolutePaths(client ? withHostPaths(written, step, client) : written, paths, folder);
  if (hasStandIn(sources.plan.args) && hasStandIn(input))
    throw new SurfError('bad_value', 'It needs a secret, and a backup holds none. Start the workflow again.');
  return input;
}

/** The fields that a step takes from its run: the tab, the profile and some defaults. */
function defaultsOf({ sources: { plan } }: StepContext, step: Step, { tabId }: Branch, input: Fields): Fields {
  const { fields } = plan.signatures[step.tool]!;
  const { profile, ...named } = plan.target;
  const takesTarget =
    'session' in fields &&
    step.route !== 'round' &&
    !namesTab(input) &&
    !commandOf(step.tool)?.choosesTab &&
    !(step.tool.startsWith('tab.') && 'id' in input);
  const wanted: Record<string, Json | undefined> = {
    profile,
    ...(takesTarget && (tabId === null ? named : { tab_id: tabId })),
    diff: plan.autoWait || fields.diff !== 'negated' ? undefined : false,
    // The usual limit on output spares an agent's context, but a value that a later step reads must be whole.
    max_bytes: step.as !== undefined || step.tool === 'request' ? MAX_OUTPUT_BYTES : undefined,
  };
  return Object.fromEntries(
    Object.entries(wanted).filter(([field, value]) => value !== undefined && field in fields),
  ) as Fields;
}

/** Points a round's `with_page` at the run's tab, which browser steps use too. */
async function withPageTab(
  { services, sources: { plan } }: StepContext,
  { tabId }: Branch,
  input: Fields,
): Promise<Fields> {
  if (!input.with_page || input.page_tab || input.session) return input;
  const id = tabId ?? (await callEngine<TabBrief>(services, 'tab.current', plan.target, plan)).tab_id;
  return { ...input, page_tab: id };
}

/** Holds a step to what its run's caller may do, before this process reads any file for it. */
function assertStepPermitted({ services, sources: { plan } }: StepContext, { tool }: Step, input: Fields) {
  return assertPermitted({ ...plan, home: services.paths.home }, declarationOf(tool) ?? tool, input);
}

/** Refuses an output that is older than the run, which may replace only what it wrote itself, as in a loop. */
function assertReplacesNothing({ sources: { plan } }: StepContext, { tool }: Step, run: Run, input: Fields): void {
  const paths =
    tool === 'batch'
      ? batchOutputsOf(input.actions)
      : plan.signatures[tool]!.outputs?.flatMap((field) => (input[field] as string | undefined) ?? []);
  const taken = paths?.find((path) => wouldReplace(path, run.createdAt));
  if (taken) throw alreadyExists(taken);
}

/** Splits an output into the step's value (a script's result, a page's text or an answer) and its details. */
function stepValueOf(tool: string, output: Json, input: Fields): Bound {
  if (!isObject(output)) return { value: output };
  const command = commandOf(tool);
  const text = command && textForPrograms(command, output, input);
  const mainField = tool.endsWith('js') ? 'value' : ['value', 'text', 'response'].find((field) => field in output);
  const { [mainField ?? '']: value = mainField ? null : output, ...details } = output;
  return { value, details: mainField && details, text: text === value ? undefined : text };
}

async function perform(context: StepContext, step: Step, input: Fields, isBranch: boolean): Promise<Bound> {
  const { services, sources, signal } = context;
  const { tool, route, as, repeatable } = step;
  if (fileStepNamed(tool)) return { value: await takeFileStep(tool, input) };
  if (route === 'caller') return stepValueOf('', await runCallerCommand(tool, input, callerOf(context)), input);
  const [name, sent] = tool === 'request' ? ['js', requestScriptFor(input)] : [tool, input];
  // With no session, a new tab becomes everybody's current one. A branch's is its own.
  const session = tool === 'tab.new' && isBranch ? 'workflow' : sources.plan.session;
  const settings = settingsOfRun(context);
  const hasSecretInput = tool === 'semantic.step' ? 'inputs' in input : holdsSecret(input, context.secrets);
  const caller = {
    ...sources.plan,
    settings,
    session,
    origin: context.runId,
    hasSecretInput,
    awaitsWrites: step.stopsIfFailed,
  };
  const send = (command: string, given: Fields) => callEngine<Fields>(services, command, given, caller, signal);
  const output = await send(name, sent).catch(async (error: unknown) => {
    if (failureOf(error).code !== 'stale_ref' || !('ref' in sent || 'target' in sent)) throw error;
    // In `go URL | click e5` nothing has numbered the page yet. A ref that is really stale stays so: none is used again.
    await send('read', targetOf(input));
    return send(name, sent);
  });
  if (name === 'js' && typeof output.next_offset === 'number' && (as !== undefined || tool === 'request'))
    throw new SurfError(
      tool === 'request' && !repeatable ? 'outcome_unknown' : 'limit_exceeded',
      `Its value has ${output.total_bytes as number} bytes, which is too many.`,
    );
  if (step.stopsIfFailed && route === 'page') assertActionTaken(output);
  const { error } = output as { error?: Failure };
  if (tool === 'result' && error) throw new SurfError(error.code, error.message);
  if (tool === 'result')
    return stepValueOf(tool, (await withSourcesChecked(output, input, callerOf(context))) as Json, input);
  return tool === 'request' ? valueOfReply(input, output.value ?? null, repeatable) : stepValueOf(tool, output, input);
}

/**
 * The branch's tab after a step: undefined if unchanged, and null if none. A run stays in its tab, whatever becomes of
 * the session, until a step chooses another.
 */
function tabAfter(
  { tool }: Step,
  given: Fields,
  { value, details }: Bound,
  { tabId }: Branch,
): number | null | undefined {
  const { tab_id, id, closed } = { ...(isObject(details) ? details : isObject(value) && value) } as Fields;
  const reported = [tab_id, tool.startsWith('tab.') && id].find((one) => typeof one === 'number');
  if (commandOf(tool)?.choosesTab) return reported ?? null;
  if (tool === 'tab.close') return (closed as Json[]).includes(tabId) ? null : undefined;
  return namesTab(given) || typeof tab_id !== 'number' ? undefined : tab_id;
}

/** What a failure may have done. An unanswered read has simply failed, but a write may yet take effect. */
function harmOf({ code, details }: Failure, { tool, repeatable, route }: Step): Harm {
  // A playbook falls back on its steps after a failure, so a write fails only if it is known not to have been made.
  if (tool === 'request' && !repeatable && !NOT_SENT.test(code)) return 'unknown';
  if (OUTAGES.includes(code) || (!repeatable && (code === 'page_unresponsive' || details.may_have_acted)))
    return 'unknown';
  return route === 'round' ? 'harmless' : 'failed';
}

const reasonOf = (error: unknown): Failure =>
  failureOf(error instanceof StepFault ? new SurfError(error.code, error.message) : error);

/** The event that ends a round step, once its round has ended. A compat command first uses the result. */
export async function collectStep(
  context: StepContext,
  run: Run,
  branch: Branch,
  crashes = 0,
): Promise<StepEvent | undefined> {
  const task = branch.task!;
  const step = context.sources.plan.nodes[task.node] as Step;
  const event = await checkRound(context, task);
  if (event?.type !== 'step.finished' || (isOwnVerb(step.tool) && !('check_sources' in step.args))) return event;
  try {
    const given = argumentsOf(context, step, run, branch);
    const input = { ...defaultsOf(context, step, branch, given), ...given };
    if (isOwnVerb(step.tool)) {
      const round = { response: event.value as string, ...(event.details as Fields) };
      const { response: _, ...details } = await withSourcesChecked(round, input, callerOf(context));
      return { ...event, details: details as Json };
    }
    const output = await useResult(context, step.tool, input, task.child!);
    return { ...event, details: undefined, ...stepValueOf('', output, input) };
  } catch (error) {
    const { code, message } = reasonOf(error);
    if (OUTAGES.includes(code) && crashes < MAX_CRASHES) return collectStep(context, run, branch, crashes + 1);
    return { type: 'step.failed', number: task.number, of: task.child, problem: { code, message }, harm: 'failed' };
  }
}

/** Takes the branch's step, and returns the event that says how it went. It never throws. */
export async function takeStep(context: StepContext, run: Run, branch: Branch): Promise<StepEvent> {
  const task = branch.task!;
  const { number } = task;
  const step = context.sources.plan.nodes[task.node] as Step;
  // A semantic step hides each of its inputs itself. As one secret, they would take very long to look for.
  const secrets = step.tool === 'semantic.step' ? {} : context.secrets;
  try {
    const given = argumentsOf(context, step, run, branch);
    const input = { ...defaultsOf(context, step, branch, given), ...given };
    await assertStepPermitted(context, step, input);
    assertPathsConfined(context, step, input, (path) => argumentsOf(context, { ...step, args: path }, run, branch));
    if (context.sources.plan.keepsFiles) assertReplacesNothing(context, step, run, input);
    crashWindow('before', 'step');
    if (step.route === 'round') {
      const asked = await withPageTab(context, branch, input);
      return { type: 'step.queued', number, child: await queueRound(context, run, task, step.tool, asked) };
    }
    if (commandOf(step.tool)?.mayQueueRound) input.key = sharedKeyOf(run, task);
    const bound = await perform(context, step, input, branch.parent !== null);
    const tabId = tabAfter(step, given, bound, branch);
    const [value, details, text] = concealSecrets([bound.value, bound.details, bound.text] as Json[], secrets);
    return { type: 'step.finished', number, value: value!, details, text: text as string | undefined, tabId };
  } catch (error) {
    const failure = reasonOf(error);
    const problem = { code: failure.code, message: concealSecrets(failure.message, secrets) };
    return { type: 'step.failed', number, problem, harm: harmOf(failure, step) };
  }
}
