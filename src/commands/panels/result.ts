import { join } from 'node:path';
import { endOf, roundsOf, type Panel } from '../../../machines/round/panel.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { misuse } from '../../base/errors.ts';
import { firstRoundIdOf } from '../../contract/ids.ts';
import type { PanelView } from '../../contract/panels/views.ts';
import { writeOutput } from '../../base/files.ts';
import { withFilesWritten } from '../../engine/output/result.ts';
import type { EngineEvent } from '../../store/event-bus.ts';
import { loadPanel, roundsInPanel } from '../../store/panels.ts';
import { findRounds, markCollected } from '../../store/records.ts';
import { assertNoneGone } from '../../engine/output/artifacts.ts';
import { writeReceipt } from '../../engine/output/receipt.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { savesOf } from '../../engine/rounds/modes.ts';
import { waitMsOf } from '../../contract/duration.ts';
import { journalSender, notFinished, wakeups } from '../../engine/waiting.ts';
import { ensureJudge } from '../../engine/panels/judge.ts';
import { viewPanel } from '../../engine/panels/view.ts';

/** Whether an event may change a panel: it is about one of its rounds, or about a problem that may hold one up. */
const concerns = (event: EngineEvent, id: string): boolean =>
  'id' in event
    ? event.id.startsWith(firstRoundIdOf(id)) || (event.kind === 'change' && event.change.detail !== null)
    : event.kind === 'account';

const panelStatus: Handler<'panel.status'> = async ({ id = '' }, { store }) =>
  viewPanel(store, await loadPanel(store, id));

async function writeFolder(call: Call<never>, panel: Panel, { id, response }: PanelView, folder: string) {
  for (const round of roundsOf(panel).filter(({ step }) => hasEnded(step))) {
    const name = round === panel.judge ? 'judge' : round.request.provider;
    assertNoneGone(round, await writeReceipt(call, round, join(folder, name)));
  }
  if (response !== undefined) await writeOutput(join(folder, 'answers.md'), id, response);
}

const panelResult: Handler<'panel.result'> = async (input, call) => {
  const { id, patient, output_dir, match } = input;
  if (savesOf(input) ?? match)
    throw misuse('result', "For the files that a panel's answers made, use --output-dir DIR.");
  if (input.extract ?? input.block)
    throw misuse('result', `--extract is for one round. See the panel's: surf status ${id}`);
  const drafts: Record<string, string> = {};
  using _ = call.eventBus.listen((event) => {
    if (event.kind === 'heartbeat' && event.draft && concerns(event, id)) drafts[event.id] = event.draft;
  });
  let panel!: Panel;
  for await (const __ of wakeups(call, waitMsOf(input), (event) => concerns(event, id))) {
    panel = await loadPanel(call.store, id);
    // The daemon of the machine that submitted the panel queues this too, but that machine may be switched off.
    await ensureJudge(call.store, panel);
    const latest = await viewPanel(call.store, panel, { withText: false });
    if (latest.ended_at ?? (latest.error && !patient)) break;
    call.update({ ...latest, drafts });
  }
  const view = await viewPanel(call.store, panel);
  if (!view.ended_at) {
    const { step, answered, members } = view;
    const status = step === 'judging' ? 'is with its judge' : `has ${answered} of ${members.length} answers`;
    return { ...view, error: view.error ?? notFinished(view, `Panel ${id} ${status}`) };
  }
  return withFilesWritten(call, input, view, roundsOf(panel), async () => {
    if (output_dir) await writeFolder(call, panel, view, output_dir);
  });
};

const panelCollected: Handler<'panel.collected'> = async ({ id }, { store }) => {
  const answered = roundsOf(await loadPanel(store, id)).flatMap((one) => (one.step === 'captured' ? one.id : []));
  await Promise.all((await findRounds(store, answered)).map((loaded) => markCollected(store, loaded)));
  return {};
};

const watchPanel: Handler<'panel.watch'> = async ({ id = '' }, call) => {
  const sendJournals = journalSender(call);
  for await (const _ of wakeups(call, Infinity, (event) => concerns(event, id))) {
    const panel = await loadPanel(call.store, id);
    await sendJournals((await roundsInPanel(call.store, id)).map((round) => round.id));
    if (endOf(panel) !== null) break;
  }
  return {};
};

export const resultHandlers = {
  'panel.status': panelStatus,
  'panel.result': panelResult,
  'panel.collected': panelCollected,
  'panel.watch': watchPanel,
};
