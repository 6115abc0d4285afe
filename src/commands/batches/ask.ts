import { createReadStream, existsSync } from 'node:fs';
import { misuse, SurfError } from '../../base/errors.ts';
import { batchLimit, readAll } from '../../client/read-text.ts';
import { rowCount } from '../../contract/batches/text.ts';
import type { QueuedBatch } from '../../contract/batches/views.ts';
import type { UpdateOf } from '../../contract/index.ts';
import { askerOf } from '../../contract/protocol.ts';
import { askAgain, cancelFormerRows } from '../../engine/batches/control.ts';
import { fileKeyOf, fileLanes, queueLanes } from '../../engine/batches/locks.ts';
import { writeSheet } from '../../engine/batches/output.ts';
import { changesIn, idOfOutput, planBatch, rehearsalOf, type BatchPlan } from '../../engine/batches/plan.ts';
import { queueTogether } from '../../engine/batches/queue.ts';
import type { BatchInput, OutputOfLine, PlannedRow } from '../../engine/batches/requests.ts';
import { attemptKey, mayAskAgain, withStandings, type Standing } from '../../engine/batches/standing.ts';
import { viewBatch } from '../../engine/batches/view.ts';
import { allProfileNames } from '../../engine/profile-choice.ts';
import { withFilesCopied } from '../../engine/rounds/attachments.ts';
import { assertNoChangedDefault } from '../../engine/rounds/changed-default.ts';
import { assertQueueable } from '../../engine/rounds/create.ts';
import { planRound } from '../../engine/rounds/plan.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { loadBatch, noteWritten, saveBatch } from '../../home/batch-files.ts';
import { blobPath } from '../../home/blobs.ts';
import { profileNamesIn } from '../../home/profiles.ts';
import { badLine } from '../../sheets/table.ts';
import { loadRound } from '../../store/records.ts';

type Asking = Call<UpdateOf<'batch.ask'>>;
type Found = PlannedRow & { standing: Standing | undefined };

const ROWS_TOGETHER = 50;

/** Gives each line the next of the outputs that the command line has declared, so that policies and transfers apply. */
function declaredOutputs({ line_outputs: paths = [], line_output_names: names = [] }: BatchInput): OutputOfLine {
  let next = 0;
  return () => {
    const [path, name] = [paths[next], names[next++]];
    if (path && name) return { path, name };
    throw new Error('its own "output" works only on the command line. Give the batch one output instead.');
  };
}

/** Whatever can be refused is refused before the first row is queued. */
async function checkRows(call: Asking, { rows, batch }: BatchPlan): Promise<Found[]> {
  const found = await withStandings(call.store, rows);
  const known = await allProfileNames(call);
  let needsDefaultProfile = false;
  for (const { line, request, standing, hasOwnKey } of found) {
    const asked = request();
    assertQueueable(asked, call);
    needsDefaultProfile ||= asked.profile === undefined;
    const stranger = profileNamesIn(asked.profile).find((name) => !known.includes(name));
    if (stranger !== undefined) throw badLine(batch.name, line, `there is no profile "${stranger}".`);
    if (!standing || !hasOwnKey) continue;
    const { id, request: stored } = (await loadRound(call.store, standing.firstId)).round;
    // A remote client's output has another path here at each change of the batch.
    const output = call.caller.credential && asked.output ? (stored.output ?? undefined) : asked.output;
    if (planRound({ ...asked, output }, call.settings).request.fingerprint !== stored.fingerprint)
      throw badLine(batch.name, line, `its key belongs to round ${id}, whose prompt or options differ.`);
  }
  await call.run('rounds.keyed', { keys: [], needs_default_profile: needsDefaultProfile });
  return found;
}

/** Queues the new rows, in the order of the file. Each has a key, so an interrupted run can be repeated. */
async function queueRows(call: Asking, rows: Found[]): Promise<QueuedBatch['rounds']> {
  const rounds: QueuedBatch['rounds'] = [];
  while (rounds.length < rows.length) {
    call.signal.throwIfAborted();
    const { line, key, request, standing } = rows[rounds.length]!;
    if (standing) {
      const [id, { output }] = [standing.firstId, request()];
      if (output && !existsSync(output)) await call.run('result', { id, output });
      rounds.push({ line, id, key, attached: true });
      continue;
    }
    call.update({ queued: rounds.length, total: rows.length });
    const next = rows.slice(rounds.length, rounds.length + ROWS_TOGETHER);
    const known = next.findIndex((row) => row.standing);
    rounds.push(...(await queueTogether(call, known === -1 ? next : next.slice(0, known))));
  }
  return rounds;
}

/** The rows to ask again: on request those that had failed by then, and those that a rerun dropped and has again. */
function rowsToRetry(rows: Found[], { batch, before }: BatchPlan, { retry_failed }: BatchInput): Found[] {
  const dropped = new Set(before?.formerKeys);
  return rows.filter(({ key, standing }) => {
    const wasDropped = dropped.has(key) && standing?.state === 'cancelled' && standing.sent === 'no';
    return mayAskAgain(standing) && (wasDropped || (retry_failed && standing!.endedAt! <= batch.askedAt));
  });
}

async function queuePlanned(call: Asking, plan: BatchPlan, rows: Found[], input: BatchInput) {
  const toAsk = rows.filter(({ standing }) => !standing);
  const warnings = [...plan.warnings, ...changesIn(plan, toAsk)];
  for (const warning of warnings) call.warn(warning);
  const again = rowsToRetry(rows, plan, input);
  await askAgain(call, again);
  const retried = new Map((await withStandings(call.store, again)).map((row) => [row.key, row]));
  const latest = rows.map((row) => retried.get(row.key) ?? row);
  const rounds = await queueRows(call, latest);
  const dropped = await cancelFormerRows(call, plan.batch, plan.formerKeys);
  if (dropped > 0) call.warn(`${rowCount(dropped)} of the last run had not been sent, and now will not be.`);
  const keys = latest.map(({ key, standing }) => attemptKey(key, standing?.attempt ?? 1));
  await call.run('rounds.keyed', { keys, reorder: true });
  const queued = rounds.filter(({ attached }) => !attached).length + again.length;
  return { warnings, rounds, queued, attached: toAsk.length < rows.length };
}

async function readRowsFile({ paths }: Call, { batch, batch_file }: BatchInput): Promise<Buffer> {
  const name = batch ?? batch_file?.name;
  if (name === undefined) throw misuse('ask', 'Give --batch.');
  return readAll(createReadStream(batch_file ? blobPath(paths, batch_file.hash) : name), name, batchLimit(name));
}

export const askBatch: Handler<'batch.ask'> = async (given, call) => {
  if (given.output_dir) throw new SurfError('bad_usage', 'The engine takes `output_dir` with `result`, and not here.');
  const { allow_file, allow_sensitive } = given;
  const input = {
    ...given,
    file: undefined,
    ...(await withFilesCopied(call, given)),
    allow_file,
    allow_sensitive,
  } as BatchInput;
  const bytes = await readRowsFile(call, input);
  const check = async () => {
    const plan = await planBatch(input, bytes, call, declaredOutputs(input));
    const jobUnder = async (settings: Call['settings']): Promise<string | undefined> => {
      const asked = new Set(plan.before?.rows.map(({ key }) => key));
      const repeats = ({ rows }: BatchPlan): boolean => rows.some(({ key }) => asked.has(key));
      if (asked.size === 0 || repeats(plan)) return undefined;
      const other = await planBatch(input, bytes, { ...call, settings }, declaredOutputs(input));
      return repeats(other) ? other.batch.id : undefined;
    };
    await assertNoChangedDefault(call, {}, jobUnder, 'name the site, model and effort, or give another --label');
    return { plan, rows: await checkRows(call, plan) };
  };
  if (input.dry_run) {
    const { plan, rows } = await check();
    const toAsk = [...rows.filter(({ standing }) => !standing), ...rowsToRetry(rows, plan, input)];
    return rehearsalOf(plan, toAsk);
  }

  // With an output, the plan depends on the earlier run and the file, so it is made while nothing changes those.
  const early = input.output ? undefined : await check();
  const id = early?.plan.batch.id ?? (await idOfOutput(call, input))!;
  const { batch, ...outcome } = await queueLanes.run(id, 'ask', call.signal, async () => {
    const { plan, rows } = await fileLanes.run(
      fileKeyOf({ id, output: input.output ?? null }),
      'ask',
      call.signal,
      async () => {
        const checked = early ?? (await check());
        await saveBatch(call.paths, { ...checked.plan.batch, askedBy: askerOf(call.caller) }, checked.plan.parts);
        await noteWritten(call.paths, checked.plan.batch.id, checked.plan.inherited);
        return checked;
      },
    );
    return { batch: plan.batch, ...(await queuePlanned(call, plan, rows, input)) };
  });
  await writeSheet(call, batch);
  const view = await viewBatch(call, await loadBatch(call.paths, batch.id));
  return { ...view, ...outcome, warnings: [...outcome.warnings, ...view.warnings] };
};
