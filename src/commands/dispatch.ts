import { statfs } from 'node:fs/promises';
import { newRound } from '../../machines/round/record.ts';
import { hasEnded } from '../../machines/round/state.ts';
import { SurfError } from '../contract/errors.ts';
import type { OutputOf } from '../contract/index.ts';
import { mintRoundId } from '../contract/prompt.ts';
import { localProfileNames } from '../home/profiles.ts';
import { findBrowser, findDisplay, HEADLESS_WARNING } from '../home/programs.ts';
import { within } from '../home/time.ts';
import { assertDurable, storeTime } from '../store/connection.ts';
import { createRound } from '../store/create.ts';
import { loadRound } from '../store/records.ts';
import type { Call, Handler } from './context.ts';
import { writeOutput } from './files.ts';
import { profilesForRound } from './profile-choice.ts';
import { planRound, type Asked } from './request.ts';
import { viewRound } from './view.ts';

const CONFIRM_TIMEOUT_MS = 5000;

/** Redis exits when it cannot write, so new rounds stop while the running ones still have room to finish. */
export async function assertStoreIsSafe({ settings, paths, store }: Call): Promise<void> {
  if (settings.redisUrl && !settings.allowUnsafeRedis) await assertDurable(store);
  const { bavail, bsize } = await statfs(paths.home);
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

async function dispatch(asked: Asked, call: Call, inherited?: string[]): Promise<OutputOf<'ask'>> {
  const { store, machine, settings } = call;
  if (asked.dry_run || asked.input || asked.batch || asked.output_dir)
    throw new SurfError(
      'bad_usage',
      'The engine takes a prompt to queue: --dry-run, --input and --batch are for the command line.',
    );
  const { prompt, conversation, request } = planRound(asked, settings);
  const profiles = inherited ?? (await profilesForRound(call, request.profiles));
  assertBrowserCanStart(call, profiles);
  await assertStoreIsSafe(call);

  const now = await storeTime(store);
  const round = newRound(
    asked.request_id ?? mintRoundId(),
    { ...request, machine, profiles, profile: profiles[0]! },
    conversation,
    now,
  );
  const expiresAt = now + Math.min(CONFIRM_TIMEOUT_MS, (asked.expires_at ?? Infinity) - Date.now());
  call.signal.throwIfAborted();
  const { creation, id } = await within(
    CONFIRM_TIMEOUT_MS,
    'Redis',
    createRound(store, round, { prompt, expiresAt, again: asked.again }),
  ).catch((error: unknown) => {
    if (error instanceof Error && error.name === 'ReplyError')
      throw new SurfError('redis_unavailable', `Redis refused the round: ${error.message}`);
    throw new SurfError('dispatch_unconfirmed', `Redis did not confirm round ${round.id}.`, {
      details: { id: round.id },
    });
  });
  if (creation === 'expired')
    throw new SurfError('redis_unavailable', 'The request reached Redis too late, and was not queued.');
  if (creation === 'conflict') {
    throw new SurfError(
      'key_conflict',
      `The key "${asked.key}" belongs to round ${id}, whose prompt or options differ.`,
      { details: { id } },
    );
  }
  const stored = creation === 'created' ? round : (await loadRound(store, id)).round;
  const view = await viewRound(store, stored);
  // The file was written once, and may since have been removed, or have been given another round's answer.
  if (request.output !== null && view.response !== undefined) await writeOutput(request.output, id, view.response);
  return { ...view, attached: creation === 'attached' };
}

export const ask: Handler<'ask'> = (input, call) => dispatch(input, call);

export const follow: Handler<'follow'> = async (input, call) => {
  const { round: parent } = await loadRound(call.store, input.id);
  const { provider } = parent.request;
  if ((input.provider ?? provider) !== provider)
    throw new SurfError('bad_usage', `A follow-up stays with its parent's provider, ${provider}.`);
  if (parent.step === 'failed' || parent.step === 'cancelled') {
    const hint = `Ask afresh with: surf ask ${parent.conversation ? `--url ${parent.conversation.url} ` : ''}PROMPT`;
    throw new SurfError('parent_failed', `Round ${parent.id} has no answer to follow: it is ${parent.step}.`, { hint });
  }
  const profiles = hasEnded(parent.step) || parent.pinned ? [parent.request.profile] : parent.request.profiles;
  if (input.profile !== undefined && !input.profile.split(',').includes(parent.request.profile)) {
    throw new SurfError('bad_usage', `A follow-up stays with its parent's profile, ${parent.request.profile}.`);
  }
  return dispatch({ ...input, provider }, call, profiles);
};
