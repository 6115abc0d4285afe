import type { Modes } from '../../../machines/round/modes.ts';
import { newRound } from '../../../machines/round/record.ts';
import { misuse, SurfError } from '../../base/errors.ts';
import { mintRoundId } from '../../contract/rounds/prompt.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { sha256 } from '../../base/files.ts';
import { providerNamed } from '../../providers/index.ts';
import { storeTime } from '../../store/connection.ts';
import { createRound } from '../../store/create.ts';
import { assertAble } from '../../engine/sites/abilities.ts';
import { provideFiles, withFilesCopied } from '../../engine/rounds/attachments.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertStoreIsSafe } from '../../engine/rounds/create.ts';
import { profilesForRound } from '../../engine/profile-choice.ts';
import { movedToTab, planSources, planPromptless, type AskInput, type RoundPlan } from '../../engine/rounds/plan.ts';
import { chooseTab } from '../../engine/tabs/choose.ts';
import { viewRound } from '../../engine/rounds/view.ts';

/** As a round, it waits its turn, survives a crash and leaves a receipt. */
async function queueErrand(
  call: Call,
  { request: planned, conversation }: RoundPlan,
  modes: Modes,
): Promise<RoundView> {
  const { store, machine } = call;
  await assertStoreIsSafe(call);
  const profiles = (await profilesForRound(call, planned.profiles)).slice(0, 1);
  await provideFiles(call, {} as AskInput, planned.attachments, profiles);
  const id = mintRoundId();
  const request = { ...planned, fingerprint: sha256(id), modes, machine, profiles, profile: profiles[0]! };
  const round = newRound(id, request, conversation, await storeTime(store));
  await createRound(store, round, { prompt: '', again: true });
  return viewRound(store, round);
}

export const download: Handler<'download'> = async ({ match, output, output_dir, ...place }, call) => {
  const patterns = match?.length ? match : ['*'];
  if (output && patterns.length > 1)
    throw misuse('download', '--output takes one file: for several patterns, use --output-dir.');
  const planned = planPromptless(`The files that match ${patterns.join(', ')}`, place, call.settings);
  const provider = providerNamed(planned.request.provider);
  assertAble(provider, 'downloads');
  const chosen = await chooseTab(call, provider, place);
  const plan = chosen ? movedToTab(planned, chosen) : planned;
  if (!plan.conversation)
    throw misuse('download', 'Name a conversation with --url, or a tab that shows one with --tab-id.');
  const saves = { file: output, folder: output_dir, matching: patterns };
  return queueErrand(call, plan, { errand: 'download', needsFiles: patterns, saves });
};

export const sources: Handler<'sources'> = async (input, call) => {
  if (input.dry_run) throw new SurfError('bad_usage', '--dry-run is for the command line.');
  const plan = planSources(await withFilesCopied(call, input as AskInput), call.settings);
  return queueErrand(call, plan, { errand: 'sources' });
};
