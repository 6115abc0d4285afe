import { statfs } from 'node:fs/promises';
import { newRound, type RoundRequest } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { alreadyExists, SurfError } from '../../base/errors.ts';
import type { FileFormat } from '../../contract/rounds/file-formats.ts';
import { contextFlagsIn } from '../../contract/rounds/prompt.ts';
import { localProfileNames } from '../../home/profiles.ts';
import { findBrowser, findDisplay, HEADLESS_WARNING } from '../../home/programs.ts';
import { within } from '../../base/time.ts';
import { providerNamed } from '../../providers/index.ts';
import { assertDurable, assertNotOutOfMemory, assertSupportedVersion, storeTime } from '../../store/connection.ts';
import { createRound, findDuplicate, type Creation, type PanelDuplicate } from '../../store/create.ts';
import { roundsWithSentinel } from '../../store/records.ts';
import { provideFiles } from './attachments.ts';
import type { Call, Services } from '../services.ts';
import { profilesForRound } from '../profile-choice.ts';
import { movedToTab, type AskInput, type RoundPlan } from './plan.ts';
import { chooseTab } from '../tabs/choose.ts';

const CONFIRM_TIMEOUT_MS = 5000;

/** Redis exits when it cannot write, so new rounds stop while the running ones still have room to finish. */
export async function assertStoreIsSafe({ settings, paths, store }: Call): Promise<void> {
  if (settings.redisUrl && !settings.allowUnsafeRedis) await assertDurable(store);
  const [{ bavail, bsize }] = await Promise.all([statfs(paths.home), assertSupportedVersion(store)]);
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
  panelMembers?: [string, RoundPlan][];
  panelDuplicate?: PanelDuplicate;
}

export async function create(id: string, planned: RoundPlan, asked: AskInput, call: Call, company: Company) {
  const { inherited, panelMembers, panelDuplicate } = company;
  const { store, machine } = call;
  if (
    asked.taken_output &&
    !((panelDuplicate?.attaches && !asked.again) || (await findDuplicate(store, id, planned.request, asked.again)))
  )
    throw alreadyExists(asked.taken_output);
  if (asked.sentinel) await assertSentinelIsNew(call, asked.sentinel);
  await assertStoreIsSafe(call);
  const chosen = await chooseTab(call, providerNamed(planned.request.provider), asked);
  const { prompt, conversation, request } = chosen ? movedToTab(planned, chosen) : planned;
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
      panelMembers: panelMembers?.map(([member, plan]) => ({
        round: newRound(member, { ...plan.request, ...placed }, null, now),
        prompt: plan.prompt,
      })),
      panelDuplicate,
    }),
  ).catch((error: unknown) => {
    if (error instanceof SurfError) throw error;
    assertNotOutOfMemory(error);
    if (error instanceof Error && error.name === 'ReplyError')
      throw new SurfError('redis_unavailable', `Redis refused the round: ${error.message}`);
    throw new SurfError('dispatch_unconfirmed', `Redis did not confirm round ${id}.`, { details: { id } });
  });
  return { ...outcome, round: outcome.creation === 'created' ? round : undefined };
}

export function assertQueueable(asked: AskInput, call: Call): void {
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

/** `id` is the round or run that the request id was first used for. */
export const reusedRequestId = (id: string): SurfError =>
  new SurfError('key_conflict', `This request id was used for ${id}, which asked something else. Nothing was queued.`, {
    details: { id },
    hint: `Use a new request id, or see what the first has become: surf status ${id}`,
  });

export function assertQueued({ creation, id }: { creation: Creation; id: string }, asked: AskInput): void {
  if (creation === 'expired')
    throw new SurfError('redis_unavailable', 'The request reached Redis too late, and was not queued.');
  if (creation === 'reused') throw reusedRequestId(id);
  if (creation === 'conflict') {
    throw new SurfError(
      'key_conflict',
      `The key "${asked.key}" belongs to round ${id}, whose prompt or options differ.`,
      { details: { id } },
    );
  }
}

export function formatOf(
  { formats }: Services,
  { format, options }: NonNullable<RoundRequest['files']>,
): ReturnType<FileFormat> {
  if (!Object.hasOwn(formats, format)) throw new SurfError('bad_usage', `There is no file format "${format}".`);
  return formats[format]!(options);
}
