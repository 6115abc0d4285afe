import { newRound, type Round } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { alreadyExists, SurfError } from '../../base/errors.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { askerOf } from '../../contract/protocol.ts';
import { assertNoBatchFlags } from '../../contract/rounds/batch-fields.ts';
import { contextFlagsIn } from '../../contract/rounds/prompt.ts';
import { siteText } from '../../contract/rounds/text.ts';
import { isCursorProfile } from '../../home/cursor.ts';
import { localProfileNames } from '../../home/profiles.ts';
import { programFor } from '../../home/profile-program.ts';
import { findDisplay, HEADLESS_WARNING } from '../../home/programs.ts';
import { withTimeout } from '../../base/time.ts';
import { providerNamed } from '../../providers/index.ts';
import { assertNotOutOfMemory, storeTime } from '../../store/connection.ts';
import { createRound, findDuplicate, type Creation, type PanelDuplicate } from '../../store/create.ts';
import { loadRound, roundsWithSentinel } from '../../store/records.ts';
import { allowsUploads, assertMaySend } from '../access.ts';
import { formatOf } from '../file-formats.ts';
import { assertStoreIsSafe } from '../store/safety.ts';
import { provideFiles, withFilesCopied } from './attachments.ts';
import type { Call } from '../services.ts';
import { profilesForRound } from '../profile-choice.ts';
import type { AskInput, RoundPlan } from './plan.ts';
import { chooseTab, type TabRequest } from '../tabs/choose.ts';

const CONFIRM_TIMEOUT_MS = 5000;

function assertBrowserCanStart(call: Call, profiles: string[]): void {
  const isDormant = (name: string): boolean =>
    localProfileNames(call).includes(name) && !call.hub.browserOf(name).isRunning;
  if (!profiles.every(isDormant)) return;
  for (const name of profiles) programFor(call.hub.browserOf(name).profile.folder, call.settings.chrome);
  if (findDisplay() === 'headless') call.warn(HEADLESS_WARNING);
}

/** Cursor's bridge can close no tab and sees no traffic, so a round there borrows a tab and sends only text. */
function assertCursorCanRun(profiles: string[], { tab, attachments, modes }: RoundPlan['request']): void {
  if (profiles.some(isCursorProfile) && (!tab || attachments.length > 0 || modes))
    throw new SurfError('unsupported', "Cursor's browser takes only a text prompt, in a tab that is open.", {
      hint: 'Use: surf cursor-browser.submit --view-id VIEW --input FILE --output FILE',
    });
}

async function assertSentinelIsNew({ store }: Call, sentinel: string): Promise<void> {
  const rounds = await roundsWithSentinel(store, sentinel);
  const user = rounds.find(({ sent, step }) => sent !== 'no' || !hasEnded(step));
  if (!user) return;
  throw new SurfError('sentinel_reused', `Round ${user.id} has this sentinel already.`, {
    hint: `Use a new one, or collect that answer: surf result ${user.id}`,
  });
}

export function assertQueueable(asked: AskInput, call: Call): void {
  assertNoBatchFlags(asked);
  if (asked.dry_run || asked.input || asked.output_dir)
    throw new SurfError(
      'bad_usage',
      'The engine takes a prompt to queue: --dry-run, --input and --output-dir are for the command line.',
    );
  const [packing] = contextFlagsIn(asked);
  if (packing)
    throw new SurfError('bad_usage', `The engine packs no context: "${packing}" is for the command line and MCP.`);
  if (asked.file_set) formatOf(call, asked.file_set);
}

export type Queueable = AskInput & { request_id: string };

/** A request as the engine takes it: checked, with its files in the home, and with an id. */
export async function queueable(given: AskInput, call: Call): Promise<Queueable> {
  const asked = await withFilesCopied(call, given);
  assertQueueable(asked, call);
  return { ...asked, request_id: asked.request_id ?? mintRoundId() };
}

/** The error for a request id that was first used for the different round or run `id`. */
export const reusedRequestId = (id: string): SurfError =>
  new SurfError('key_conflict', `This request id was used for ${id}, which asked something else. Nothing was queued.`, {
    details: { id },
    hint: `Use a new request id, or see what the first has become: surf status ${id}`,
  });

interface Queued {
  round: Round;
  /** Whether the request was given an earlier, identical request's round. */
  attached: boolean;
}

/** Loads the round that a request has led to, or throws the reason why it has led to none. */
export async function loadQueued(
  { store }: Call,
  { creation, id }: { creation: Creation; id: string },
  key: string | null,
): Promise<Queued> {
  if (creation === 'expired')
    throw new SurfError('redis_unavailable', 'The request reached Redis too late, and was not queued.');
  if (creation === 'reused') throw reusedRequestId(id);
  if (creation === 'conflict') {
    // The caller may have typed the same command, under another default.
    const { provider, choice } = (await loadRound(store, id)).round.request;
    const message = `The key "${key}" belongs to round ${id}, whose prompt or options differ. It is for ${siteText({ provider, ...choice })}.`;
    throw new SurfError('key_conflict', message, { details: { id } });
  }
  return { round: (await loadRound(store, id)).round, attached: creation === 'attached' };
}

/** Moves a plan to the tab that the caller names, if any. That can open a tab, so the store is checked first. */
export async function withChosenTab(call: Call, plan: RoundPlan, choice: TabRequest): Promise<RoundPlan> {
  await assertStoreIsSafe(call);
  const provider = providerNamed(plan.request.provider);
  const chosen = await chooseTab(call, provider, choice);
  if (!chosen) return plan;
  const request = { ...plan.request, url: chosen.url, tab: chosen.named, profiles: [chosen.tab.profile] };
  return { ...plan, request, conversation: provider.conversationAt(new URL(chosen.url)) };
}

interface QueueOptions {
  /** The other members of the round's panel, by id. */
  panelMembers?: [string, RoundPlan][];
  panelDuplicate?: PanelDuplicate;
}

/** Stores a plan from `withChosenTab` as a queued round. Every command that creates a round ends here. */
export async function queueRound(
  call: Call,
  id: string,
  { prompt, conversation, request, profiles: planned }: RoundPlan,
  asked: Partial<AskInput>,
  options: QueueOptions = {},
): Promise<Queued> {
  const { store, machine } = call;
  for (const one of [request, ...(options.panelMembers ?? []).map(([, plan]) => plan.request)])
    await assertMaySend(call, one);
  // A move to a new chat uploads the old one's transcript.
  const mayUpload = await allowsUploads(call);
  const profiles = planned ?? (await profilesForRound(call, request.profiles));
  assertBrowserCanStart(call, profiles);
  assertCursorCanRun(profiles, request);
  await provideFiles(call, asked, request.attachments, profiles);

  const now = await storeTime(store);
  const where = {
    machine,
    profiles,
    profile: profiles[0]!,
    askedBy: askerOf(call.caller),
    ...(!mayUpload && { mayRollOver: false }),
  };
  const round = newRound(id, { ...request, ...where }, conversation, now);
  const heldAt = performance.now();
  await call.beforeStoring?.();
  const sentAt = now + Math.floor(performance.now() - heldAt);
  call.signal.throwIfAborted();
  const creating = createRound(store, round, {
    prompt,
    context: asked.context && JSON.stringify(asked.context),
    expiresAt: sentAt + Math.min(CONFIRM_TIMEOUT_MS, (asked.expires_at ?? Infinity) - Date.now()),
    again: !!asked.again,
    panelMembers: options.panelMembers?.map(([member, plan]) => ({
      round: newRound(
        member,
        { ...plan.request, ...where, ...(plan.profiles && { profiles: plan.profiles, profile: plan.profiles[0]! }) },
        null,
        now,
      ),
      prompt: plan.prompt,
    })),
    panelDuplicate: options.panelDuplicate,
  });
  const outcome = await withTimeout(CONFIRM_TIMEOUT_MS, 'Redis', creating).catch((error: unknown) => {
    if (error instanceof SurfError) throw error;
    assertNotOutOfMemory(error);
    if (error instanceof Error && error.name === 'ReplyError')
      throw new SurfError('redis_unavailable', `Redis refused the round: ${error.message}`);
    throw new SurfError('dispatch_unconfirmed', `Redis did not confirm round ${id}.`, { details: { id } });
  });
  return outcome.creation === 'created' ? { round, attached: false } : loadQueued(call, outcome, request.key);
}

/** Queues a round that sends a prompt, unless that would replace a file or reuse a sentinel. */
export async function queuePrompt(
  call: Call,
  id: string,
  plan: RoundPlan,
  asked: AskInput,
  options: QueueOptions = {},
) {
  const { again, sentinel, taken_output } = asked;
  const panelAttaches = options.panelDuplicate?.attaches && !again;
  if (taken_output && !panelAttaches && !(await findDuplicate(call.store, id, plan.request, again)))
    throw alreadyExists(taken_output);
  if (sentinel) await assertSentinelIsNew(call, sentinel);
  return queueRound(call, id, await withChosenTab(call, plan, asked), asked, options);
}
