import { join } from 'node:path';
import { endOf, owesJudge, roundsOf, type Panel } from '../../../machines/round/panel.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { failure, failureOf, misuse } from '../../base/errors.ts';
import { firstRoundIdOf } from '../../contract/ids.ts';
import type { PanelView } from '../../contract/panels/index.ts';
import { writeOutput } from '../../base/files.ts';
import { readJournal } from '../../store/journal.ts';
import type { EngineEvent } from '../../store/event-bus.ts';
import { loadPanel, roundsInPanel } from '../../store/panels.ts';
import { findRounds, markCollected } from '../../store/records.ts';
import { assertNoneGone } from '../../engine/output/artifacts.ts';
import { awaitOwedFiles } from '../../engine/output/owed-files.ts';
import { writeReceipt } from '../../engine/output/receipt.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { savesOf } from '../../engine/rounds/modes.ts';
import { wakeups, waitMsOf } from '../../engine/waiting.ts';
import { storeJudge } from '../../engine/panels/judge.ts';
import { viewPanel } from '../../engine/panels/view.ts';

/** Any account's trouble may hold one of its rounds. */
const concerns = (event: EngineEvent, id: string): boolean =>
  'id' in event
    ? event.id.startsWith(firstRoundIdOf(id)) || (event.kind === 'change' && event.change.detail !== null)
    : event.kind === 'account';

/** The panel now, and again at each news of it, until it has ended or the time is up. */
async function* follow(call: Call<never>, id: string, ms = Infinity): AsyncGenerator<Panel> {
  const { store } = call;
  for await (const _ of wakeups(call, ms, (event) => concerns(event, id))) {
    const panel = await loadPanel(store, id);
    // The machine that would queue the judge may be switched off.
    if (owesJudge(panel)) await storeJudge(store, panel, 'queued');
    yield panel;
    if (endOf(panel) !== null) return;
  }
}

export const panelStatus: Handler<'panel.status'> = async ({ id = '' }, { store }) =>
  viewPanel(store, await loadPanel(store, id));

async function writeFolder(call: Call<never>, panel: Panel, { id, response }: PanelView, folder: string) {
  for (const round of roundsOf(panel).filter(({ step }) => hasEnded(step))) {
    const name = round === panel.judge ? 'judge' : round.request.provider;
    assertNoneGone(round, await writeReceipt(call, round, join(folder, name)));
  }
  if (response !== undefined) await writeOutput(join(folder, 'answers.md'), id, response);
}

export const panelResult: Handler<'panel.result'> = async (input, call) => {
  const { id, patient, output, output_dir, match } = input;
  if (savesOf(input) ?? match)
    throw misuse('result', "For the files that a panel's answers made, use --output-dir DIR.");
  const drafts: Record<string, string> = {};
  using _ = call.eventBus.listen((event) => {
    if (event.kind === 'heartbeat' && event.draft && concerns(event, id)) drafts[event.id] = event.draft;
  });
  let panel!: Panel;
  for await (panel of follow(call, id, waitMsOf(input))) {
    const latest = await viewPanel(call.store, panel, { withText: false });
    if (latest.ended_at ?? (latest.error && !patient)) break;
    call.update({ ...latest, drafts });
  }
  const view = await viewPanel(call.store, panel);
  if (!view.ended_at) {
    const { answered, members, waiting } = view;
    const standing = view.step === 'judging' ? 'is with its judge' : `has ${answered} of ${members.length} answers`;
    const message = `Panel ${id} ${standing}.${waiting ? ` ${waiting.message}` : ''}`;
    return { ...view, error: view.error ?? failure('not_finished', message, { details: { id } }) };
  }
  try {
    if (output_dir) await writeFolder(call, panel, view, output_dir);
    if (output && view.response !== undefined) await writeOutput(output, id, view.response);
    await Promise.all(roundsOf(panel).map((round) => awaitOwedFiles(call, round.id, input)));
    return view;
  } catch (error) {
    return { ...view, error: view.error ?? failureOf(error) };
  }
};

export const panelCollected: Handler<'panel.collected'> = async ({ id }, { store }) => {
  const answered = roundsOf(await loadPanel(store, id)).flatMap((one) => (one.step === 'captured' ? one.id : []));
  await Promise.all((await findRounds(store, answered)).map((loaded) => markCollected(store, loaded)));
  return {};
};

export const watchPanel: Handler<'panel.watch'> = async ({ id = '' }, call) => {
  const seen = new Map<string, number>();
  for await (const _ of follow(call, id)) {
    const journals = (await roundsInPanel(call.store, id)).map((one) =>
      readJournal(call.store, one.id, seen.get(one.id)),
    );
    for (const change of (await Promise.all(journals))
      .flat()
      .toSorted((one, other) => one.at.localeCompare(other.at))) {
      seen.set(change.id, change.revision);
      call.update(change);
    }
  }
  return {};
};
