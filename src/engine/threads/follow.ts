import { obstacleToFollowing } from '../../../machines/round/actions.ts';
import { answeredIn, endOf, type Panel } from '../../../machines/round/panel.ts';
import { newRound, type Choice, type Round } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { SurfError, wrongState } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { MAX_ATTACHMENTS } from '../../base/limits.ts';
import { firstRoundIdOf, isPanelId } from '../../contract/ids.ts';
import { normalizePrompt } from '../../contract/rounds/prompt.ts';
import { profileNamesIn } from '../../home/profiles.ts';
import { providerNamed } from '../../providers/index.ts';
import { followPointer } from '../../store/archive-read.ts';
import type { Store } from '../../store/connection.ts';
import { originRoundsOf } from '../../store/deletion.ts';
import { keys } from '../../store/keys.ts';
import { loadPanel } from '../../store/panels.ts';
import { findRound, loadRound, skipUnreadable } from '../../store/records.ts';
import { allowsUploads } from '../access.ts';
import { planPanel } from '../panels/plan.ts';
import { profilesForRound } from '../profile-choice.ts';
import { ensureLastPart } from '../rounds/continuations.ts';
import type { Queueable } from '../rounds/create.ts';
import { choiceOf, planRound, type RoundPlan } from '../rounds/plan.ts';
import type { Call } from '../services.ts';
import { BEGAN_ELSEWHERE, historyOf, TRANSCRIPT_NAME, transcriptOf } from '../rounds/transcript.ts';

/** Puts a planned round in its place in a thread. None of what it adds is in the fingerprint. */
type Placement = (plan: RoundPlan) => RoundPlan;

const profilesOf = ({ step, pinned, request }: Round): string[] =>
  hasEnded(step) || pinned ? [request.profile] : request.profiles;

const withKept = (own: Choice, kept: Choice): Choice => ({
  model: own.model ?? kept.model,
  effort: own.effort ?? kept.effort,
});

const waitHint = (id: string): string => `Wait for it first: surf result ${id} --wait`;

/** Why a round cannot be followed on a site, if it cannot. */
function refusalOf(round: Round, site: string): SurfError | undefined {
  const { id, step, conversation } = round;
  const obstacle = obstacleToFollowing(round, site);
  if (!obstacle) return undefined;
  if (obstacle === 'unanswered') {
    const hint = `Ask afresh with: surf ask ${conversation ? `--url ${conversation.url} ` : ''}PROMPT`;
    return new SurfError('parent_failed', `Round ${id} has no answer to follow: it is ${step}.`, { hint });
  }
  const message = `Round ${id} cannot be followed: its chat is ${obstacle}.`;
  return new SurfError('bad_usage', message, { hint: 'Ask afresh with: surf ask PROMPT' });
}

/** The round of a panel that a site follows: its own, or else one that has answered. */
async function parentIn(store: Store, panel: Panel, site: string): Promise<Round> {
  const own = panel.members.find(({ request }) => request.provider === site);
  const { id } = panel.terms;
  if (!own && endOf(panel) === null)
    throw wrongState(id, `Panel ${id} cannot go to ${site} before it has its answers.`, waitHint(id));
  return ensureLastPart(store, own ?? answeredIn(panel)[0] ?? panel.first);
}

function inSameConversation(parent: Round, { profile }: Queueable): Placement {
  const { profile: own, choice } = parent.request;
  if (profile !== undefined && !profileNamesIn(profile).includes(own))
    throw new SurfError('bad_usage', `A follow-up stays with its parent's profile, ${own}.`);
  return ({ request, ...plan }) => ({
    ...plan,
    profiles: profilesOf(parent),
    request: { ...request, choice: withKept(request.choice, choice) },
  });
}

/** The transcript as the start of a prompt, for a site to which it cannot be attached. */
async function inlineTranscriptOf(store: Store, parent: Round, site: string): Promise<string> {
  if (parent.step !== 'captured') {
    const message = `The conversation goes to ${site} in the prompt, and round ${parent.id} has no answer yet.`;
    throw wrongState(parent.id, message, waitHint(parent.id));
  }
  const next = newRound('', { ...parent.request, parentId: parent.id, transcript: { chars: 0 } }, null, Date.now());
  const text = await transcriptOf(
    store,
    await historyOf(store, next),
    `${BEGAN_ELSEWHERE} Its next message is at the end.`,
  );
  return `${text.replaceAll(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD').toWellFormed()}\n# The next message\n\n`;
}

/** A new chat on another site. Where the transcript can be a file, the worker attaches it once the parent has its answer. */
async function onAnotherSite(call: Call, parent: Round, site: string, asked: Queueable): Promise<Placement> {
  const { abilities, refusedFiles } = providerNamed(site);
  const takesFile =
    abilities.includes('files') &&
    !refusedFiles.some((ending) => TRANSCRIPT_NAME.endsWith(ending)) &&
    (asked.attachments ?? []).length < MAX_ATTACHMENTS &&
    (await allowsUploads(call));
  const transcript = takesFile ? '' : await inlineTranscriptOf(call.store, parent, site);
  const named = profileNamesIn(asked.profile ?? call.settings.profile);
  const profiles = named.length > 0 ? await profilesForRound(call, named) : profilesOf(parent);
  return ({ request, ...plan }) => {
    const prompt = normalizePrompt(transcript + plan.prompt);
    const whole = { promptHash: sha256(prompt), promptChars: prompt.length, transcript: { chars: transcript.length } };
    return { ...plan, prompt, profiles, request: { ...request, ...whole } };
  };
}

async function placementAfter(call: Call, parent: Round, site: string, asked: Queueable): Promise<Placement> {
  const isSameSite = site === parent.request.provider;
  const place = isSameSite ? inSameConversation(parent, asked) : await onAnotherSite(call, parent, site, asked);
  const parentId = isPanelId(asked.id!) ? parent.id : asked.id!;
  return ({ request, ...plan }) =>
    place({ ...plan, request: { ...request, parentId, label: request.label ?? parent.request.label } });
}

/** Plans one round that follows a round or, on the site that is named, a panel. */
export async function planFollowUp(call: Call, asked: Queueable): Promise<RoundPlan> {
  const { store, settings } = call;
  const named = asked.provider && providerNamed(asked.provider).name;
  const parent = isPanelId(asked.id!)
    ? await parentIn(store, await loadPanel(store, asked.id!), named!)
    : await ensureLastPart(store, (await loadRound(store, asked.id!)).round);
  const provider = named ?? parent.request.provider;
  const own = choiceOf(provider, asked);
  const { model, effort } = provider === parent.request.provider ? withKept(own, parent.request.choice) : own;
  const choice = { model: model ?? undefined, effort: effort ?? undefined };
  const id = isPanelId(asked.id!) ? parent.id : asked.id;
  const plan = planRound({ ...asked, ...choice, id, reasoning: undefined, provider }, settings);
  const refusal = refusalOf(parent, provider);
  if (refusal) throw refusal;
  return (await placementAfter(call, parent, provider, asked))(plan);
}

/** Plans a panel that follows a panel or a round. A site that has no answer to follow is left out. */
export async function planPanelFollowUp(call: Call, asked: Queueable): Promise<[string, RoundPlan][]> {
  const { store, settings } = call;
  const round = isPanelId(asked.id!) ? undefined : (await loadRound(store, asked.id!)).round;
  const id = round?.request.panel?.id ?? asked.id!;
  const panel = isPanelId(id) ? await loadPanel(store, id) : undefined;
  const sites = asked.provider?.split(',').map((name) => providerNamed(name.trim()).name) ?? panel!.terms.sites;
  const placements = new Map<string, Placement>();
  const refusals = new Map<string, SurfError>();
  for (const site of sites) {
    const parent = await (panel ? parentIn(store, panel, site) : ensureLastPart(store, round!));
    const refusal = refusalOf(parent, site);
    if (refusal) refusals.set(site, refusal);
    else placements.set(site, await placementAfter(call, parent, site, { ...asked, id }));
  }
  if (placements.size === 0) throw refusals.get(sites[0]!)!;
  for (const [site, { message }] of refusals) call.warn(`${site} is left out. ${message}`);
  const { quorum, judge } = panel?.terms ?? {};
  const terms = {
    provider: sites.join(),
    quorum: quorum ? Math.min(quorum, sites.length) : undefined,
    judge: judge?.provider,
  };
  const plans = planPanel(asked.request_id, { ...asked, ...terms, id }, settings, (plan) =>
    placements.get(plan.request.provider)?.(plan),
  );
  for (const [, { request }] of plans) {
    const own = request.panel!.judge;
    if (own) own.choice = withKept(own.choice, judge!.choice);
  }
  return plans;
}

/** The round with which the request for this job began: the first of its panel or its series. */
async function firstRoundOf(store: Store, id: string): Promise<Round | undefined> {
  const round = (await findRound(store, isPanelId(id) ? firstRoundIdOf(id) : id))?.round;
  if (round?.request.panel) return (await findRound(store, firstRoundIdOf(round.request.panel.id)))?.round;
  return round && ((await originRoundsOf(store, round)).at(-1) ?? round);
}

/**
 * The plan of an earlier follow-up that this request repeats. `last` and an address mean the newest round, which that
 * follow-up has become: a command that is run again after a crash would follow its own first try, and so be sent twice.
 */
export async function findRepeated<Plan>(
  { store }: Call,
  { named_as, id, request_id, key }: Queueable,
  planIfSame: (parent: Round, earlier: Round) => Promise<Plan | false | undefined>,
): Promise<Plan | undefined> {
  if (named_as === undefined) return undefined;
  for (const candidate of [request_id, key && (await followPointer(store, keys.byKey(key))), id]) {
    const earlier = candidate ? await firstRoundOf(store, candidate) : undefined;
    const parent = earlier?.request.parentId && (await findRound(store, earlier.request.parentId))?.round;
    const plan = parent && (await planIfSame(parent, earlier).catch(skipUnreadable));
    if (plan) return plan;
  }
  return undefined;
}
