import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Round } from '../../../machines/round/record.ts';
import { candidateAccountsOf, hasEnded } from '../../../machines/round/state.ts';
import { awaitsAdmission } from '../../../machines/round/tags.ts';
import type { ContextManifest } from '../../contract/rounds/context.ts';
import { misuse } from '../../base/errors.ts';
import type { UpdateOf } from '../../contract/index.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { withFilesWritten } from '../../engine/output/result.ts';
import { viewEngine } from '../../engine/status.ts';
import { listRounds } from '../../store/listing.ts';
import { concerns, type EngineEvent } from '../../store/event-bus.ts';
import { readPartialWrite } from '../../store/owed-files.ts';
import { loadRound, markCollected } from '../../store/records.ts';
import { assertNoneGone, saveArtifacts } from '../../engine/output/artifacts.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { savesOf } from '../../engine/rounds/modes.ts';
import { ensureContinuation } from '../../engine/rounds/continuations.ts';
import { withExtracted } from '../../engine/rounds/extracted.ts';
import { readEvidence, receiptOf, writeReceipt } from '../../engine/output/receipt.ts';
import { waitMsOf } from '../../contract/duration.ts';
import { journalSender, notFinished, wakeups } from '../../engine/waiting.ts';
import { personNeeded, viewRound, viewRounds } from '../../engine/rounds/view.ts';

const MAX_FOLLOW_UPS = 100;

async function waitFor(call: Call<UpdateOf<'result'>>, id: string, ms: number, patient: boolean) {
  let queuedIn: string[] = [];
  let growing: Pick<UpdateOf<'result'>, 'draft' | 'draft_start'> | undefined;
  const matters = (event: EngineEvent): boolean => {
    if (event.kind === 'heartbeat' && event.id === id) growing = { draft: event.draft, draft_start: event.draftStart };
    const mayHold = event.kind === 'account' || (event.kind === 'change' && event.change.detail !== null);
    return concerns(event, id) || (mayHold && queuedIn.includes(event.account));
  };
  let latest!: { round: Round; view: RoundView };
  for await (const { isLast } of wakeups(call, ms, matters)) {
    const { round } = await loadRound(call.store, id);
    latest = { round, view: await viewRound(call.store, round) };
    queuedIn = awaitsAdmission(round) ? candidateAccountsOf(round) : [];
    if (hasEnded(round.step) || isLast || (!patient && personNeeded(latest.view))) break;
    call.update({ ...latest.view, ...growing });
  }
  return latest;
}

const result: Handler<'result'> = async (input, call) => {
  const { id, timeout, patient = false, output_dir, match } = input;
  const saves = savesOf(input);
  if (match && !saves) throw misuse('result', '--match goes with --download-dir.');
  if (input.block && !input.extract) throw misuse('result', '--block goes with --extract.');
  const startedAt = Date.now();
  const waitMs = waitMsOf(input);
  const { round, view } = await waitFor(call, id, waitMs, patient);
  if (!hasEnded(round.step))
    return { ...view, error: personNeeded(view) ?? notFinished(view, `Round ${id} is ${view.state}`) };
  // The daemon of the machine that submitted the round queues this too, but that machine may be switched off.
  const continuationId = await ensureContinuation(call.store, round);
  if (continuationId) {
    const left = timeout === undefined ? undefined : `${Math.max(0, startedAt + waitMs - Date.now())}ms`;
    return result({ ...input, id: continuationId, timeout: left }, call);
  }
  return withFilesWritten(call, input, withExtracted(round, view, input), [round], async () => {
    if (output_dir) assertNoneGone(round, await writeReceipt(call, round, output_dir));
    await saveArtifacts(call, round, saves && { ...saves, matching: match });
  });
};

const collected: Handler<'collected'> = async ({ id }, { store }) => {
  const loaded = await loadRound(store, id);
  const firstId = loaded.round.request.modes?.firstId;
  await markCollected(store, loaded);
  if (firstId) await markCollected(store, await loadRound(store, firstId));
  return {};
};

const show: Handler<'show'> = async ({ id }, call) => {
  const { round } = await loadRound(call.store, id);
  const { receipt, prompt, files } = await receiptOf(call, round);
  const context = JSON.parse(String(files['context.json'] ?? null)) as ContextManifest | null;
  const folder = join(call.paths.receipts, id);
  const followUps = await viewRounds(
    call.store,
    (await listRounds(call.store, { parent: id }, 0, MAX_FOLLOW_UPS)).toReversed(),
  );
  const { schema, extract } = round.request.modes ?? {};
  return {
    ...receipt,
    prompt,
    transcript_chars: round.request.transcript?.chars || undefined,
    schema: schema && JSON.parse(schema),
    extract,
    context,
    folder: existsSync(folder) ? folder : null,
    follow_ups: followUps,
  };
};

const evidence: Handler<'evidence'> = async ({ id }, call) => {
  const { round } = await loadRound(call.store, id);
  const [picture, text] = await Promise.all([
    readEvidence(call, round.id, 'screenshot.png'),
    readEvidence(call, round.id, 'page.txt'),
  ]);
  return { screenshot_png_base64: picture?.toString('base64') ?? null, page_text: text?.toString() ?? null };
};

const status: Handler<'status'> = async ({ id }, call) => {
  if (id === undefined) return viewEngine(call);
  const view = await viewRound(call.store, (await loadRound(call.store, id)).round);
  const reasons = view.ended_at ? (await readPartialWrite(call.store, id))?.reasons : undefined;
  return { ...view, warnings: [...view.warnings, ...(reasons ?? []).map((reason) => `A file is owed: ${reason}`)] };
};

const watch: Handler<'watch'> = async ({ id }, call) => {
  if (id === undefined) {
    using _ = call.eventBus.listen((event) => 'change' in event && event.change && call.update(event.change));
    // This ends only when the caller goes.
    for await (const __ of wakeups(call, Infinity, () => false));
    return {};
  }
  const sendJournals = journalSender(call);
  for await (const _ of wakeups(call, Infinity, (event) => concerns(event, id))) {
    const { round } = await loadRound(call.store, id);
    await sendJournals([id]);
    if (hasEnded(round.step)) break;
  }
  return {};
};

export const resultHandlers = { result, collected, show, evidence, status, watch };
