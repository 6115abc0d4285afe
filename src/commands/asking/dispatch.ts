import { statfs } from 'node:fs/promises';
import { newRound } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { SurfError } from '../../contract/errors.ts';
import type { OutputOf } from '../../contract/index.ts';
import { contextFlagsIn, mintRoundId } from '../../contract/prompt.ts';
import { localProfileNames } from '../../home/profiles.ts';
import { findBrowser, findDisplay, HEADLESS_WARNING } from '../../home/programs.ts';
import { within } from '../../home/time.ts';
import { providerNamed } from '../../providers/index.ts';
import { assertDurable, assertHadRoom, assertRecent, storeTime } from '../../store/connection.ts';
import { createRound, findTwin, type Creation, type Twin } from '../../store/create.ts';
import { loadRound, roundsWithSentinel } from '../../store/records.ts';
import { saveArtifacts } from '../files/artifacts.ts';
import { provideFiles, withFilesCopied } from './attachments.ts';
import type { Call, Handler } from '../context.ts';
import { writeOutput } from '../files/files.ts';
import { formatOf } from '../files/formatted-files.ts';
import { profilesForRound } from './profile-choice.ts';
import { choiceOf, inTab, particularsOf, planRound, type Asked, type Plan } from './request.ts';
import { withFollowUps } from './sequels.ts';
import { chooseTab } from '../tabs/tab-choice.ts';
import { viewRound } from '../rounds/view.ts';

const CONFIRM_TIMEOUT_MS = 5000;

/** Redis exits when it cannot write, so new rounds stop while the running ones still have room to finish. */
export async function assertStoreIsSafe({ settings, paths, store }: Call): Promise<void> {
  if (settings.redisUrl && !settings.allowUnsafeRedis) await assertDurable(store);
  const [{ bavail, bsize }] = await Promise.all([statfs(paths.home), assertRecent(store)]);
  const freeMegabytes = Math.floor((bavail * bsize) / 1024 / 1024);
  if (freeMegabytes >= settings.minFreeMegabytes) return;
  throw new SurfError(
    'disk_full',
    `Only ${freeMegabytes} MB are free in ${paths.home}; new rounds need ${settings.minFreeMegabytes} MB (SURF_MIN_FREE_MB).`,
  );
}

function assertBrowserCanStart(call: Call, profiles: string[]): void {
  const isDormant = (name: string): boolean =>
    localProfileNames(call).includes(name) && !call.hub.browserOf(name).isRunning;
  if (!profiles.every(isDormant)) return;
  findBrowser(call.settings.chrome);
  if (findDisplay() === 'headless') call.warn(HEADLESS_WARNING);
}

async function assertSentinelIsNew({ store }: Call, sentinel: string): Promise<void> {
  const rounds = await roundsWithSentinel(store, sentinel);
  const user = rounds.find(({ sent, step }) => sent !== 'no' || !hasEnded(step));
  if (!user) return;
  throw new SurfError('sentinel_reused', `Round ${user.id} has this sentinel already.`, {
    hint: `Use a new one, or collect that answer: surf result ${user.id}`,
  });
}

interface Company {
  /** The profiles of the round that it follows. */
  inherited?: string[];
  /** The other members of its panel, by their ids. */
  fellows?: [string, Plan][];
  twin?: Twin;
}

export async function create(id: string, planned: Plan, asked: Asked, call: Call, company: Company) {
  const { inherited, fellows, twin } = company;
  const { store, machine } = call;
  if (asked.sentinel) await assertSentinelIsNew(call, asked.sentinel);
  await assertStoreIsSafe(call);
  const chosen = await chooseTab(call, providerNamed(planned.request.provider), asked);
  const { prompt, conversation, request } = chosen ? inTab(planned, chosen) : planned;
  const profiles = inherited ?? (await profilesForRound(call, request.profiles));
  assertBrowserCanStart(call, profiles);
  await provideFiles(call, asked, request.attachments, profiles);

  const now = await storeTime(store);
  const placed = { machine, profiles, profile: profiles[0]! };
  const round = newRound(id, { ...request, ...placed }, conversation, now);
  const expiresAt = now + Math.min(CONFIRM_TIMEOUT_MS, (asked.expires_at ?? Infinity) - Date.now());
  call.signal.throwIfAborted();
  const outcome = await within(
    CONFIRM_TIMEOUT_MS,
    'Redis',
    createRound(store, round, {
      prompt,
      context: asked.context && JSON.stringify(asked.context),
      expiresAt,
      again: asked.again,
      fellows: fellows?.map(([fellow, plan]) => ({
        round: newRound(fellow, { ...plan.request, ...placed }, null, now),
        prompt: plan.prompt,
      })),
      twin,
    }),
  ).catch((error: unknown) => {
    assertHadRoom(error);
    if (error instanceof Error && error.name === 'ReplyError')
      throw new SurfError('redis_unavailable', `Redis refused the round: ${error.message}`);
    throw new SurfError('dispatch_unconfirmed', `Redis did not confirm round ${id}.`, { details: { id } });
  });
  return { ...outcome, round: outcome.creation === 'created' ? round : undefined };
}

export function assertDispatchable(asked: Asked, call: Call): void {
  if (asked.dry_run || asked.input || asked.batch || asked.output_dir)
    throw new SurfError(
      'bad_usage',
      'The engine takes a prompt to queue: --dry-run, --input and --batch are for the command line.',
    );
  const [packing] = contextFlagsIn(asked);
  if (packing)
    throw new SurfError('bad_usage', `The engine packs no context: "${packing}" is for the command line and MCP.`);
  if (asked.file_set) formatOf(call, asked.file_set);
}

export function assertQueued({ creation, id }: { creation: Creation; id: string }, asked: Asked): void {
  if (creation === 'expired')
    throw new SurfError('redis_unavailable', 'The request reached Redis too late, and was not queued.');
  if (creation === 'conflict') {
    throw new SurfError(
      'key_conflict',
      `The key "${asked.key}" belongs to round ${id}, whose prompt or options differ.`,
      { details: { id } },
    );
  }
}

async function dispatch(given: Asked, call: Call, inherited?: string[]): Promise<OutputOf<'ask'>> {
  const { store, settings } = call;
  const asked = await withFilesCopied(call, given);
  assertDispatchable(asked, call);
  const plan = planRound(asked, settings);
  const requestId = asked.request_id ?? mintRoundId();
  // A command that is run again must find its round before it opens another tab, or objects that its tab has moved on.
  const twin =
    Object.keys(particularsOf(asked)).length > 0 && (await findTwin(store, requestId, plan.request, asked.again));
  const { creation, id, round } = twin
    ? { ...twin, round: undefined }
    : await create(requestId, plan, asked, call, { inherited });
  assertQueued({ creation, id }, asked);
  const stored = round ?? (await loadRound(store, id)).round;
  const view = await viewRound(store, stored);
  // The file was written once, and may since have been removed, or have been given another round's answer.
  if (asked.output && view.response !== undefined) await writeOutput(asked.output, id, view.response);
  await saveArtifacts(call, stored, plan.request.modes?.saves);
  return { ...view, attached: creation === 'attached' };
}

const followOne: Handler<'follow'> = async (input, call) => {
  const { round: parent } = await loadRound(call.store, input.id);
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
  if (input.profile !== undefined && !input.profile.split(',').includes(parent.request.profile)) {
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
