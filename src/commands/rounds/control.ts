import { roundsOf } from '../../../machines/round/panel.ts';
import type { Round } from '../../../machines/round/record.ts';
import { takes } from '../../../machines/round/reduce.ts';
import { stateOf } from '../../../machines/round/state.ts';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import { SurfError, wrongState } from '../../base/errors.ts';
import { isPanelId } from '../../contract/ids.ts';
import type { OutputOf, ParsedInputOf } from '../../contract/index.ts';
import type { Filter } from '../../contract/rounds/fields.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { applyDecision, assertIdOrFilter, type Decision } from '../../engine/rounds/control.ts';
import { viewRun } from '../../engine/workflows/view.ts';
import { loadPanel } from '../../store/panels.ts';
import { loadRound } from '../../store/records.ts';
import { ensureLastPart, lastPartOf, seriesEndingAt } from '../../engine/rounds/continuations.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { selectRounds, selectRuns } from '../../engine/rounds/select.ts';
import { viewRound, viewRounds } from '../../engine/rounds/view.ts';
import { controlRun } from '../../store/runs.ts';

const rules: Record<Decision, string> = {
  cancel: 'an unfinished round',
  retry: 'a failed or parked round that was never sent',
  recover: 'a failed, cancelled or parked round that may have been sent',
  resend: 'a parked or failed round whose delivery is unknown',
};

function refusal(type: Decision, round: Round): SurfError {
  const { id, sent } = round;
  const instead = (['retry', 'recover'] as const).find((other) => takes(round, other));
  const hint = instead && type !== 'cancel' ? `Instead, run: surf ${instead} ${id}` : undefined;
  return wrongState(
    id,
    `\`${type}\` is for ${rules[type]}. Round ${id} is ${stateOf(round)}, with sent: ${sent}.`,
    hint,
  );
}

async function decideOne(type: Decision, id: string, dryRun: boolean, call: Call): Promise<RoundView> {
  const { round } = await loadRound(call.store, id);
  const lastPart = (one: Round): Promise<Round> => (dryRun ? lastPartOf : ensureLastPart)(call.store, one);
  const meant =
    type === 'cancel' ? await Promise.all((await seriesEndingAt(call.store, round)).map(lastPart)) : [round];
  const chosen = meant.filter((one) => takes(one, type));
  if (type === 'cancel' && chosen.length === 0 && meant[0]!.step === 'cancelled')
    return viewRound(call.store, meant[0]!);
  if (chosen.length === 0) throw refusal(type, round);
  const decided = dryRun ? chosen : await applyDecision(type, chosen, call);
  if (decided.length === 0) throw refusal(type, (await loadRound(call.store, id)).round);
  return viewRound(call.store, decided.find((one) => one.id === chosen[0]!.id) ?? decided[0]!);
}

async function cancelRuns(call: Call, filter: Filter, dryRun: boolean, only?: Set<string>): Promise<RunView[]> {
  const views: RunView[] = [];
  for (const { run } of await selectRuns(call.store, filter)) {
    if (runHasEnded(run.state) || only?.has(run.id) === false) continue;
    const decided = dryRun ? run : (await controlRun(call.store, run.id, () => ({ type: 'cancel' }))).run;
    views.push(await viewRun(call, decided));
  }
  return views;
}

const decide =
  (type: Exclude<Decision, 'resend'>) =>
  async ({ id, dry_run, only: ids, ...filter }: ParsedInputOf<'cancel'>, call: Call): Promise<OutputOf<'cancel'>> => {
    assertIdOrFilter(type, id, filter);
    if (id !== undefined && !isPanelId(id)) return decideOne(type, id, dry_run, call);
    const only = ids && new Set(ids);
    // Runs are cancelled first, or each would take its cancelled round for a failed step.
    const runs = type === 'cancel' && !id ? await cancelRuns(call, filter, dry_run, only) : undefined;
    const found = id ? roundsOf(await loadPanel(call.store, id)) : (await selectRounds(call.store, filter)).rounds;
    const chosen = found.filter((round) => takes(round, type) && only?.has(round.id) !== false);
    return {
      rounds: await viewRounds(call.store, dry_run ? chosen : await applyDecision(type, chosen, call)),
      runs,
      dry_run,
    };
  };

const resend: Handler<'resend'> = ({ id }, call) => decideOne('resend', id, false, call);

export const controlHandlers = { cancel: decide('cancel'), retry: decide('retry'), recover: decide('recover'), resend };
