import type { Json } from '../../../machines/workflow/plan.ts';
import type { Run } from '../../../machines/workflow/record.ts';
import { maskSecrets } from '../../../machines/workflow/secrets.ts';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import { tasksOf } from '../../../machines/workflow/tasks.ts';
import { errors, failure, type Failure } from '../../base/errors.ts';
import type { NodeView, RunResult, StepView } from '../../contract/workflows/views.ts';
import { writeOutput } from '../../base/files.ts';
import { iso } from '../../base/time.ts';
import type { EngineEvent } from '../../store/event-bus.ts';
import { parseCursor, formatCursor } from '../../store/listing.ts';
import { countRuns, hasStepEnded, listRuns, loadRun, readRunJournal, readRunNodes } from '../../store/runs.ts';
import type { LoadedRun, RunEntry } from '../../store/runs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { notFinished, waitMsOf, wakeups } from '../../engine/waiting.ts';
import { RunReader, viewRun, toRunView } from '../../engine/workflows/view.ts';

/**
 * How often a running run is reported, since steps may come by the hundred a second. A new state is reported at once.
 */
const BUSY_POLL_MS = 200;
const JOURNAL_PAGE = 1000;
const LISTED_STEPS = 100;
const LISTED_CHARS = 100_000;
const CHOSEN_CHARS = 1_000_000;

/** The run now, and again whenever it may have changed, until it has ended or the time is up. */
async function* follow(call: Call<never>, id: string, ms = Infinity): AsyncGenerator<LoadedRun> {
  let isBusy = false;
  const matters = (event: EngineEvent): boolean =>
    event.kind === 'run' && event.run === id && !(isBusy && event.state === 'running');
  for await (const _ of wakeups(call, ms, matters, () => (isBusy ? BUSY_POLL_MS : undefined))) {
    isBusy = false;
    const loaded = await loadRun(call.store, id);
    isBusy = loaded.run.state === 'running';
    yield loaded;
    if (runHasEnded(loaded.run.state)) return;
  }
}

async function* entriesOf({ store }: Call<never>, id: string, after: number, upTo: number): AsyncGenerator<RunEntry> {
  for (let from = after; from < upTo; from += JOURNAL_PAGE)
    yield* await readRunJournal(store, id, from, Math.min(from + JOURNAL_PAGE, upTo) - 1);
}

/**
 * The journal entries of the latest steps. Each step has one for its start, or for a pause before it, and one for its
 * end.
 */
const latestEntries = ({ store }: Call<never>, { id }: Run) => readRunJournal(store, id, -2 * LISTED_STEPS - 1, -1);

const marksIn = (entries: RunEntry[]) => entries.flatMap(({ marks, at }) => marks.map((mark) => ({ mark, at })));

/** Views of the steps that ended in these entries, or of the `latest` of them. */
function endedSteps(entries: RunEntry[], reader: RunReader, latest = Infinity, maxChars = 0): StepView[] {
  const ended = marksIn(entries).filter(({ mark }) => hasStepEnded(mark));
  return ended.slice(-latest).map(({ mark, at }) => reader.step(mark, at, maxChars));
}

function outputOf(run: Run, reader: RunReader): Pick<RunResult, 'output' | 'response'> {
  if (run.state !== 'completed' || !reader.plan) return {};
  const { value = null, text } = reader.bound(run.output) ?? {};
  const plain = typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value, null, 2);
  return { output: value, response: text ?? plain };
}

/** Whether a variable or an argument is the workflow's own. The compiler's have a `$`. */
const isOwnName = ([name]: [string, unknown]): boolean => !name.startsWith('$');

function variablesOf(run: Run, reader: RunReader): Record<string, Json | undefined> {
  const named = Object.entries(run.strands[0]!.frames[0]?.vars ?? run.variables).filter(isOwnName);
  return Object.fromEntries(named.map(([name, ref]) => [name, reader.clipped(ref, LISTED_CHARS)]));
}

/** The problem of a round that the run waits for, if that round needs a person. */
async function roundsTrouble(call: Call<never>, run: Run): Promise<Failure | undefined> {
  for (const { child } of run.state === 'waiting' ? tasksOf(run, 'awaiting') : []) {
    const { error, ended_at } = await call
      .run('result', { id: child! })
      .catch(() => ({}) as { error?: Failure; ended_at?: null });
    if (error && !ended_at && errors[error.code]?.exit === 'needsPerson') return error;
  }
  return undefined;
}

const status: Handler<'workflow.status'> = async ({ id }, call) => viewRun(call, (await loadRun(call.store, id)).run);

const result: Handler<'workflow.result'> = async ({ id, wait, timeout, output, patient, tell_from }, call) => {
  let [run, reader, reported] = [undefined as unknown as Run, undefined as RunReader | undefined, tell_from];
  let trouble: Failure | undefined;
  for await (const loaded of follow(call, id, waitMsOf({ wait, timeout }))) {
    run = loaded.run;
    reader ??= await RunReader.of(call, run);
    const view = toRunView(run, reader);
    const ended: StepView[] = [];
    for await (const entry of entriesOf(call, id, reported ?? Infinity, loaded.revision))
      ended.push(...endedSteps([entry], reader));
    reported = reported === undefined ? reported : loaded.revision;
    trouble = run.state === 'needs_human' ? view.error : await roundsTrouble(call, run);
    call.update({ ...view, error: trouble, ended });
    if (trouble && !patient) break;
  }
  const view = {
    ...toRunView(run, reader!),
    ...outputOf(run, reader!),
    variables: variablesOf(run, reader!),
    steps: endedSteps(await latestEntries(call, run), reader!, LISTED_STEPS, LISTED_CHARS),
  };
  if (!runHasEnded(run.state)) {
    const hint = `The run goes on. Collect it with: surf result ${id} --wait`;
    return { ...view, error: trouble ?? notFinished(view, `Run ${id} is ${run.state}`, hint) };
  }
  if (run.state === 'completed' && !reader!.plan) {
    const hint = `On that machine, run: surf result ${id}`;
    return { ...view, error: failure('input_unreadable', `Its values are on ${run.machine}.`, { hint }) };
  }
  if (output && view.response !== undefined) await writeOutput(output, id, view.response);
  return view;
};

const watch: Handler<'workflow.watch'> = async ({ id }, call) => {
  let seen = 0;
  for await (const { run, revision } of follow(call, id)) {
    const reader = await RunReader.of(call, run);
    for await (const { revision: number, at, event, state, marks } of entriesOf(call, id, seen, revision)) {
      const steps = marks.map((mark) => reader.step(mark, at));
      call.update({ id, revision: number, at: iso(at), event, state, steps });
    }
    seen = revision;
  }
  return {};
};

const show: Handler<'workflow.show'> = async ({ id, node, number }, call) => {
  const { run } = await loadRun(call.store, id);
  const [reader, latestOf, entries] = await Promise.all([
    RunReader.of(call, run),
    readRunNodes(call.store, id),
    latestEntries(call, run),
  ]);
  const frames = runHasEnded(run.state) ? [] : run.strands.flatMap((strand) => strand.frames);
  const nodes = (reader.plan?.nodes ?? []).map(({ title, kind, blocks, as }, index): NodeView => {
    const { status: latest, times } = latestOf(index);
    const frame = frames.find((one) => one.node === index && one.count !== undefined);
    const turn = frame && ([frame.turn + Number(!frame.fansOut), frame.count!] as [number, number]);
    return { title, kind, blocks, as: as?.startsWith('$') ? undefined : as, times, status: latest, turn };
  });
  const revision = node === undefined ? 0 : latestOf(node).revision;
  const among =
    number === undefined && revision > 0 ? await readRunJournal(call.store, id, revision - 1, revision - 1) : entries;
  const marks = marksIn(among);
  const found = marks.findLast(({ mark }) => (number === undefined ? mark.node === node : mark.number === number));
  return {
    ...toRunView(run, reader),
    ...outputOf(run, reader),
    args: maskSecrets(Object.fromEntries(Object.entries(reader.plan?.args ?? {}).filter(isOwnName))),
    nodes,
    steps: endedSteps(entries, reader, LISTED_STEPS),
    chosen: found && reader.step(found.mark, found.at, CHOSEN_CHARS),
  };
};

const runs: Handler<'runs'> = async ({ limit, before, ...filter }, call) => {
  const [found, counts] = await Promise.all([
    listRuns(call.store, filter, limit + 1, parseCursor(before)),
    countRuns(call.store),
  ]);
  const views = [];
  for (const { run } of found.slice(0, limit)) views.push(await viewRun(call, run));
  const more = found.length > limit;
  return { runs: views, more, next: more ? formatCursor(found[limit - 1]!.run) : null, counts };
};

export const resultHandlers = {
  'workflow.status': status,
  'workflow.result': result,
  'workflow.watch': watch,
  'workflow.show': show,
  runs,
};
