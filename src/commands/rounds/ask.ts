import { hasEnded } from '../../../machines/round/state.ts';
import { SurfError } from '../../base/errors.ts';
import type { OutputOf } from '../../contract/index.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { writeOutput } from '../../base/files.ts';
import { profileNamesIn } from '../../engine/profile-choice.ts';
import { findDuplicate } from '../../store/create.ts';
import { loadRound } from '../../store/records.ts';
import { saveArtifacts } from '../../engine/output/artifacts.ts';
import { withFilesCopied } from '../../engine/rounds/attachments.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertQueueable, loadQueued, queuePrompt } from '../../engine/rounds/create.ts';
import { choiceOf, extraIdentityOf, planRound, type AskInput } from '../../engine/rounds/plan.ts';
import { ensureLastPart, withFollowUps } from '../../engine/rounds/continuations.ts';
import { viewRound } from '../../engine/rounds/view.ts';

async function askOne(given: AskInput, call: Call, profiles?: string[]): Promise<OutputOf<'ask'>> {
  const { store, settings } = call;
  const asked = await withFilesCopied(call, given);
  assertQueueable(asked, call);
  const plan = planRound(asked, settings);
  const id = asked.request_id ?? mintRoundId();
  // A repeated command must find its round before it opens another tab, or fails because its tab has moved on.
  const duplicate =
    Object.keys(extraIdentityOf(asked)).length > 0 && (await findDuplicate(store, id, plan.request, asked.again));
  const { round, attached } = await (duplicate
    ? loadQueued(call, duplicate, plan.request.key)
    : queuePrompt(call, id, plan, asked, { profiles }));
  const view = await viewRound(store, round);
  if (asked.taken_output) return { ...view, attached: true };
  // The output is written again, since it may have been removed or given another round's answer.
  if (asked.output && view.response !== undefined) await writeOutput(asked.output, round.id, view.response);
  await saveArtifacts(call, round, plan.request.modes?.saves);
  return { ...view, attached };
}

const followOne: Handler<'follow'> = async (input, call) => {
  const parent = await ensureLastPart(call.store, (await loadRound(call.store, input.id)).round);
  const { provider } = parent.request;
  if ((input.provider ?? provider) !== provider)
    throw new SurfError('bad_usage', `A follow-up stays with its parent's provider, ${provider}.`);
  if (parent.step === 'failed' || parent.step === 'cancelled') {
    const hint = `Ask afresh with: surf ask ${parent.conversation ? `--url ${parent.conversation.url} ` : ''}PROMPT`;
    throw new SurfError('parent_failed', `Round ${parent.id} has no answer to follow: it is ${parent.step}.`, { hint });
  }
  const { temporary, archive } = parent.request.modes ?? {};
  if (temporary ?? archive) {
    const message = `Round ${parent.id} cannot be followed: its chat is ${temporary ? 'temporary' : 'archived'}.`;
    throw new SurfError('bad_usage', message, { hint: 'Ask afresh with: surf ask PROMPT' });
  }
  const profiles = hasEnded(parent.step) || parent.pinned ? [parent.request.profile] : parent.request.profiles;
  if (input.profile !== undefined && !profileNamesIn(input.profile).includes(parent.request.profile)) {
    throw new SurfError('bad_usage', `A follow-up stays with its parent's profile, ${parent.request.profile}.`);
  }
  const [own, kept] = [choiceOf(provider, input), parent.request.choice];
  const choice = { model: own.model ?? kept.model ?? undefined, effort: own.effort ?? kept.effort ?? undefined };
  return askOne({ ...input, ...choice, reasoning: undefined, provider }, call, profiles);
};

const ask: Handler<'ask'> = (input, call) =>
  withFollowUps(
    call.store,
    input,
    (first) => askOne(first, call),
    (next) => followOne(next, call),
  );

const follow: Handler<'follow'> = (input, call) =>
  withFollowUps(
    call.store,
    input,
    (first) => followOne(first, call),
    (next) => followOne(next, call),
  );

export const askHandlers = { ask, follow };
