import { roundsOf } from '../../../machines/round/panel.ts';
import type { Round } from '../../../machines/round/record.ts';
import { reduce } from '../../../machines/round/reduce.ts';
import { stateOf } from '../../../machines/round/state.ts';
import { SurfError } from '../../base/errors.ts';
import { isPanelId } from '../../contract/ids.ts';
import type { OutputOf, ParsedInputOf } from '../../contract/index.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { applyDecision, assertIdOrFilter, type Decision } from '../../engine/rounds/control.ts';
import { cancelRuns } from '../../engine/workflows/cancel.ts';
import { loadPanel } from '../../store/panels.ts';
import { loadRound } from '../../store/records.ts';
import { ensureLastPart, lastPartOf, seriesEndingAt } from '../../engine/rounds/continuations.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { selectRounds } from '../../engine/rounds/select.ts';
import { viewRound, viewRounds } from '../../engine/rounds/view.ts';

const rules: Record<Decision, string> = {
  cancel: 'an unfinished round',
  retry: 'a failed or parked round that was never sent',
  recover: 'a failed, cancelled or parked round that may have been sent',
  resend: 'a parked or failed round whose delivery is unknown',
};

function applies(type: Decision, round: Round): boolean {
  return reduce(round, { type, at: round.updatedAt, account: { heldByAnother: false, layoutFailures: 0 } }) !== null;
}

function refusal(type: Decision, round: Round): SurfError {
  const { id, sent } = round;
  const instead = (['retry', 'recover'] as const).find((other) => applies(other, round));
  return new SurfError(
    'wrong_state',
    `\`${type}\` is for ${rules[type]}. Round ${id} is ${stateOf(round)}, with sent: ${sent}.`,
    {
      details: { id },
      hint: instead && type !== 'cancel' ? `Instead, run: surf ${instead} ${id}` : undefined,
    },
  );
}

async function decideOne(type: Decision, id: string, dryRun: boolean, call: Call): Promise<RoundView> {
  const { round } = await loadRound(call.store, id);
  const lastPart = (one: Round): Promise<Round> => (dryRun ? lastPartOf : ensureLastPart)(call.store, one);
  const meant =
    type === 'cancel' ? await Promise.all((await seriesEndingAt(call.store, round)).map(lastPart)) : [round];
  const chosen = meant.filter((one) => applies(type, one));
  if (type === 'cancel' && chosen.length === 0 && meant[0]!.step === 'cancelled')
    return viewRound(call.store, meant[0]!);
  if (chosen.length === 0) throw refusal(type, round);
  const decided = dryRun ? chosen : await applyDecision(type, chosen, call);
  if (decided.length === 0) throw refusal(type, (await loadRound(call.store, id)).round);
  return viewRound(call.store, decided.find((one) => one.id === chosen[0]!.id) ?? decided[0]!);
}

const decide =
  (type: Exclude<Decision, 'resend'>) =>
  async ({ id, dry_run, ...filter }: ParsedInputOf<'cancel'>, call: Call): Promise<OutputOf<'cancel'>> => {
    assertIdOrFilter(type, id, filter);
    if (id !== undefined && !isPanelId(id)) return decideOne(type, id, dry_run, call);
    // Runs are cancelled first, or each would take its cancelled round for a failed step.
    const runs = type === 'cancel' && !id ? await cancelRuns(call, filter, dry_run) : undefined;
    const found = id ? roundsOf(await loadPanel(call.store, id)) : (await selectRounds(call.store, filter)).rounds;
    const chosen = found.filter((round) => applies(type, round));
    return {
      rounds: await viewRounds(call.store, dry_run ? chosen : await applyDecision(type, chosen, call)),
      runs,
      dry_run,
    };
  };

const cancel = decide('cancel');
const retry = decide('retry');
const recover = decide('recover');
const resend: Handler<'resend'> = ({ id }, call) => decideOne('resend', id, false, call);

export const controlHandlers = { cancel, retry, recover, resend };
