import { hasEnded } from '../../../machines/round/state.ts';
import { SurfError } from '../../base/errors.ts';
import type { OutputOf } from '../../contract/index.ts';
import { mintRoundId } from '../../contract/rounds/prompt.ts';
import { writeOutput } from '../../base/files.ts';
import { profileNamesIn } from '../../engine/profile-choice.ts';
import { findDuplicate } from '../../store/create.ts';
import { loadRound } from '../../store/records.ts';
import { saveArtifacts } from '../../engine/output/artifacts.ts';
import { withFilesCopied } from '../../engine/rounds/attachments.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertQueueable, assertQueued, create } from '../../engine/rounds/create.ts';
import { choiceOf, extraIdentityOf, planRound, type AskInput } from '../../engine/rounds/plan.ts';
import { lastPartOf, withFollowUps } from '../../engine/rounds/continuations.ts';
import { viewRound } from '../../engine/rounds/view.ts';

async function dispatch(given: AskInput, call: Call, inherited?: string[]): Promise<OutputOf<'ask'>> {
  const { store, settings } = call;
  const asked = await withFilesCopied(call, given);
  assertQueueable(asked, call);
  const plan = planRound(asked, settings);
  const requestId = asked.request_id ?? mintRoundId();
  // A command that is run again must find its round before it opens another tab, or objects that its tab has moved on.
  const twin =
    Object.keys(extraIdentityOf(asked)).length > 0 &&
    (await findDuplicate(store, requestId, plan.request, asked.again));
  const { creation, id, round } = twin
    ? { ...twin, round: undefined }
    : await create(requestId, plan, asked, call, { inherited });
  assertQueued({ creation, id }, asked);
  const stored = round ?? (await loadRound(store, id)).round;
  const view = await viewRound(store, stored);
  if (asked.taken_output) return { ...view, attached: true };
  // The file was written once, and may since have been removed, or have been given another round's answer.
  if (asked.output && view.response !== undefined) await writeOutput(asked.output, id, view.response);
  await saveArtifacts(call, stored, plan.request.modes?.saves);
  return { ...view, attached: creation === 'attached' };
}

const followOne: Handler<'follow'> = async (input, call) => {
  const parent = await lastPartOf(call.store, (await loadRound(call.store, input.id)).round);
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
  return dispatch({ ...input, ...choice, reasoning: undefined, provider }, call, profiles);
};

export const ask: Handler<'ask'> = (input, call) =>
  withFollowUps(
    call.store,
    input,
    (first) => dispatch(first, call),
    (next) => followOne(next, call),
  );

export const follow: Handler<'follow'> = (input, call) =>
  withFollowUps(
    call.store,
    input,
    (first) => followOne(first, call),
    (next) => followOne(next, call),
  );
