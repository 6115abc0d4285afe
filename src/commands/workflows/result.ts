import type { Json } from '../../../machines/workflow/plan.ts';
import type { Mark, Run } from '../../../machines/workflow/record.ts';
import { maskSecrets } from '../../../machines/workflow/secrets.ts';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import { failure } from '../../base/errors.ts';
import type { NodeView, RunResult, RunView, StepView } from '../../contract/workflows/views.ts';
import { writeOutput } from '../../base/files.ts';
import { iso } from '../../base/time.ts';
import type { EngineEvent } from '../../store/event-bus.ts';
import { hasStepEnded, loadRun, readRunJournal, readRunNodes } from '../../store/runs.ts';
import type { LoadedRun, RunEntry } from '../../store/runs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { waitMsOf } from '../../contract/duration.ts';
import { notFinished, wakeups } from '../../engine/waiting.ts';
import { RunReader, viewRun } from '../../engine/workflows/view.ts';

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

/** The latest entries before a revision in which `LISTED_STEPS` steps ended, and whether there are earlier ones. */
async function entriesBefore({ store }: Call<never>, id: string, before: number) {
  const entries: RunEntry[] = [];
  let ended = 0;
  // Most steps have one entry for their start, or for a pause before it, and one for their end.
  for (let upTo = before - 1; upTo > 0; upTo -= 2 * LISTED_STEPS + 1)
    for (const entry of (
      await readRunJournal(store, id, Math.max(0, upTo - 2 * LISTED_STEPS - 1), upTo - 1)
    ).toReversed()) {
      const count = entry.marks.filter(hasStepEnded).length;
      if (ended >= LISTED_STEPS && count > 0) return { entries, earlier: entry.revision + 1 };
      ended += count;
      entries.unshift(entry);
    }
  return { entries, earlier: null };
}

const marksIn = (entries: RunEntry[]) =>
  entries.flatMap(({ marks, at, revision }) => marks.map((mark) => ({ mark, at, revision })));

/** Views of the steps that ended in these entries, or of the `latest` of them. */
function endedSteps(entries: RunEntry[], reader: RunReader, latest = Infinity, maxChars = 0): StepView[] {
  const ended = marksIn(entries).filter(({ mark }) => hasStepEnded(mark));
  return ended.slice(-latest).map(({ mark, at, revision }) => ({ ...reader.step(mark, at, maxChars), revision }));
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

const status: Handler<'workflow.status'> = async ({ id }, call) => viewRun(call, (await loadRun(call.store, id)).run);

const result: Handler<'workflow.result'> = async ({ id, wait, timeout, output, patient, tell_from }, call) => {
  let [run, reader, reported] = [undefined as unknown as Run, undefined as RunReader | undefined, tell_from];
  let [standing, revision] = [undefined as unknown as RunView, 0];
  for await (const loaded of follow(call, id, waitMsOf({ wait, timeout }))) {
    if (!reader || run.correction !== loaded.run.correction) reader = await RunReader.of(call, loaded.run);
    ({ run, revision } = loaded);
    standing = await viewRun(call, run, reader);
    const ended: StepView[] = [];
    for await (const entry of entriesOf(call, id, reported ?? Infinity, loaded.revision))
      ended.push(...endedSteps([entry], reader));
    reported = reported === undefined ? reported : loaded.revision;
    const trouble = runHasEnded(run.state) ? undefined : standing.error;
    call.update({ ...standing, error: trouble, ended });
    if (trouble && !patient) break;
  }
  const view = {
    ...standing,
    ...outputOf(run, reader!),
    variables: variablesOf(run, reader!),
    steps: endedSteps((await entriesBefore(call, id, revision + 1)).entries, reader!, LISTED_STEPS, LISTED_CHARS),
  };
  if (!runHasEnded(run.state)) {
    const hint = `The run goes on. Collect it with: surf result ${id} --wait`;
    return { ...view, error: view.error ?? notFinished(view, `Run ${id} is ${run.state}`, hint) };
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

const show: Handler<'workflow.show'> = async ({ id, node, number, before = Infinity, ...asked }, call) => {
  const { run, revision: latestRevision } = await loadRun(call.store, id);
  const [reader, latestOf, { entries, earlier }] = await Promise.all([
    RunReader.of(call, run),
    readRunNodes(call.store, id),
    entriesBefore(call, id, Math.min(before, latestRevision + 1)),
  ]);
  const frames = runHasEnded(run.state) ? [] : run.strands.flatMap((strand) => strand.frames);
  const nodes = (reader.plan?.nodes ?? []).map(({ title, kind, blocks, as }, index): NodeView => {
    const { status: latest, times } = latestOf(index);
    const frame = frames.find((one) => one.node === index && one.count !== undefined);
    const turn = frame && ([frame.turn + Number(!frame.fansOut), frame.count!] as [number, number]);
    return { title, kind, blocks, as: as?.startsWith('$') ? undefined : as, times, status: latest, turn };
  });
  const revision = asked.revision ?? (node === undefined ? 0 : latestOf(node).revision);
  const marks = marksIn(revision > 0 ? await readRunJournal(call.store, id, revision - 1, revision - 1) : entries);
  const isMeant = ({ mark }: { mark: Mark }): boolean =>
    number === undefined ? mark.node === node : mark.number === number;
  // Another branch may have taken the node since, so a step that is under way is looked for among those listed too.
  const found = marks.findLast(isMeant) ?? marksIn(entries).findLast(isMeant);
  return {
    ...(await viewRun(call, run, reader)),
    ...outputOf(run, reader),
    args: maskSecrets(Object.fromEntries(Object.entries(reader.plan?.args ?? {}).filter(isOwnName))),
    nodes,
    steps: endedSteps(entries, reader),
    earlier,
    chosen: found && reader.step(found.mark, found.at, CHOSEN_CHARS),
  };
};

export const resultHandlers = {
  'workflow.status': status,
  'workflow.result': result,
  'workflow.watch': watch,
  'workflow.show': show,
};
