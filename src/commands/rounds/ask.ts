import { hasEnded } from '../../../machines/round/state.ts';
import { SurfError } from '../../base/errors.ts';
import { sha256, writeOutput } from '../../base/files.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { commands, type OutputOf } from '../../contract/index.ts';
import { parseInput } from '../../contract/parse-input.ts';
import { auditFields, saveFields, valueFields } from '../../contract/rounds/modes.ts';
import { resultTextOf } from '../../contract/rounds/text.ts';
import { saveArtifacts } from '../../engine/output/artifacts.ts';
import { profileNamesIn } from '../../home/profiles.ts';
import { withFilesCopied } from '../../engine/rounds/attachments.ts';
import { ensureLastPart, followUpId } from '../../engine/rounds/continuations.ts';
import { assertQueueable, loadQueued, queuePrompt } from '../../engine/rounds/create.ts';
import { modesOf } from '../../engine/rounds/modes.ts';
import { choiceOf, extraIdentityOf, planRound, providerNameOf, type AskInput } from '../../engine/rounds/plan.ts';
import { viewRound } from '../../engine/rounds/view.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertSupported } from '../../engine/sites/abilities.ts';
import { providerNamed } from '../../providers/index.ts';
import { findDuplicate, redirectDuplicates } from '../../store/create.ts';
import { loadRound } from '../../store/records.ts';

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
  if (asked.output && view.response !== undefined) await writeOutput(asked.output, round.id, resultTextOf(view)!);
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

/** The flags that concern a series' result, and so go to its last round. */
const lastRoundFields = [
  'output',
  'require_attachment',
  'archive',
  'aspect_ratio',
  ...Object.keys({ ...saveFields, ...auditFields, ...valueFields }),
];

/**
 * Queues a round and each of its `--follow-up` rounds, under ids derived from the first, and returns the last. A repeat
 * of the command attaches for as long as the last round allows, since the first may have ended hours before it.
 */
async function withFollowUps<Input extends AskInput>(
  call: Call,
  asked: Input,
  queueFirst: (input: Input, call: Call) => Promise<OutputOf<'ask'>>,
): Promise<OutputOf<'ask'>> {
  const { store } = call;
  const { follow_up: prompts = [], label, deadline, rollover, web_search, github } = asked;
  if (prompts.length === 0) return queueFirst(asked, call);
  // All the flags are checked now, so that the first round is not sent if the last would be refused.
  const parent = asked.id === undefined ? undefined : (await loadRound(store, asked.id)).round;
  const provider = providerNamed(parent?.request.provider ?? providerNameOf(asked));
  assertSupported(provider, asked);
  modesOf(asked, provider);
  const forLastRound = Object.fromEntries(Object.entries(asked).filter(([field]) => lastRoundFields.includes(field)));
  const unset = Object.fromEntries(lastRoundFields.map((field) => [field, undefined]));
  const series = sha256(JSON.stringify([prompts, forLastRound]));
  const head = await queueFirst({ ...asked, ...unset, follow_up: undefined, series }, call);
  const { round } = await loadRound(store, head.id);
  const first_id = round.request.modes?.firstId ?? head.id;
  const shared = { label, deadline, rollover, web_search, github, first_id, again: true };
  const earlier: string[] = [];
  let last = { ...head, id: first_id };
  for (const [index, prompt] of prompts.entries()) {
    earlier.push(last.id);
    const request_id = followUpId(first_id, index + 1);
    const next = { ...shared, ...(index === prompts.length - 1 && forLastRound), id: last.id, prompt, request_id };
    last = await followOne(parseInput(commands.follow, next), call);
  }
  if (first_id === head.id) await redirectDuplicates(store, round, last.id);
  return { ...last, attached: head.attached, earlier_ids: earlier };
}

const ask: Handler<'ask'> = (input, call) => withFollowUps(call, input, askOne);
const follow: Handler<'follow'> = (input, call) => withFollowUps(call, input, followOne);

export const askHandlers = { ask, follow };
