import { sha256, writeOutput } from '../../base/files.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { commands, type OutputOf } from '../../contract/index.ts';
import { parseInput } from '../../contract/parse-input.ts';
import { auditFields, saveFields, valueFields } from '../../contract/rounds/modes.ts';
import { resultTextOf } from '../../contract/rounds/text.ts';
import { saveArtifacts } from '../../engine/output/artifacts.ts';
import { assertNoChangedDefault } from '../../engine/rounds/changed-default.ts';
import { followUpId } from '../../engine/rounds/continuations.ts';
import { loadQueued, queueable, queuePrompt, type Queueable } from '../../engine/rounds/create.ts';
import { modesOf } from '../../engine/rounds/modes.ts';
import { extraIdentityOf, planRound, providerNameOf, type AskInput, type RoundPlan } from '../../engine/rounds/plan.ts';
import { viewRound } from '../../engine/rounds/view.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertSupported } from '../../engine/sites/abilities.ts';
import { findRepeated, planFollowUp } from '../../engine/threads/follow.ts';
import { providerNamed } from '../../providers/index.ts';
import { findDuplicate, redirectDuplicates } from '../../store/create.ts';
import { loadRound } from '../../store/records.ts';

async function queueOne(asked: Queueable, plan: RoundPlan, call: Call): Promise<OutputOf<'ask'>> {
  const { store } = call;
  const id = asked.request_id;
  // A repeated command must find its round before it opens another tab, or fails because its tab has moved on.
  const duplicate =
    Object.keys(extraIdentityOf(asked)).length > 0 && (await findDuplicate(store, id, plan.request, asked.again));
  const { round, attached } = await (duplicate
    ? loadQueued(call, duplicate, plan.request.key)
    : queuePrompt(call, id, plan, asked));
  const view = await viewRound(store, round);
  if (asked.taken_output) return { ...view, attached: true };
  // The output is written again, since it may have been removed or given another round's answer.
  if (asked.output && view.response !== undefined) await writeOutput(asked.output, round.id, resultTextOf(view)!);
  await saveArtifacts(call, round, plan.request.modes?.saves);
  return { ...view, attached };
}

async function askOne(given: AskInput, call: Call): Promise<OutputOf<'ask'>> {
  const asked = await queueable(given, call);
  const plan = planRound(asked, call.settings);
  await assertNoChangedDefault(call, asked, async (settings) => {
    // A look-up ties the request's id to the round that it finds, which is right only under the present defaults.
    const id = settings === call.settings ? asked.request_id : mintRoundId();
    return (await findDuplicate(call.store, id, planRound(asked, settings).request, false))?.id;
  });
  return queueOne(asked, plan, call);
}

async function followOne(given: AskInput, call: Call): Promise<OutputOf<'ask'>> {
  const asked = await queueable(given, call);
  const repeated = await findRepeated(call, asked, async (parent, earlier) => {
    const plan = await planFollowUp(call, { ...asked, id: parent.id });
    const isSame = plan.request.fingerprint === earlier.request.fingerprint;
    return isSame && (await findDuplicate(call.store, asked.request_id, plan.request, asked.again)) && plan;
  });
  return queueOne(asked, repeated ?? (await planFollowUp(call, asked)), call);
}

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
  const parent = asked.id === undefined || asked.provider ? undefined : (await loadRound(store, asked.id)).round;
  const provider = providerNamed(parent?.request.provider ?? providerNameOf(asked, call.settings));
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
