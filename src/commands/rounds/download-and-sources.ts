import type { Modes } from '../../../machines/round/modes.ts';
import { misuse, SurfError } from '../../base/errors.ts';
import { mintRoundId } from '../../contract/ids.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { sha256 } from '../../base/files.ts';
import { queueRound, withChosenTab } from '../../engine/rounds/create.ts';
import { providerNamed } from '../../providers/index.ts';
import { assertAble } from '../../engine/sites/abilities.ts';
import { withFilesCopied } from '../../engine/rounds/attachments.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { profilesForRound } from '../../engine/profile-choice.ts';
import { planSources, planPromptless, type AskInput, type RoundPlan } from '../../engine/rounds/plan.ts';
import { viewRound } from '../../engine/rounds/view.ts';

/** Queues a file task: a round that sends no prompt. As a round, the work waits its turn, survives a crash and leaves a receipt. */
async function queueFileTask(call: Call, plan: RoundPlan, modes: Modes): Promise<RoundView> {
  const id = mintRoundId();
  const request = { ...plan.request, fingerprint: sha256(id), modes };
  const profiles = (await profilesForRound(call, request.profiles)).slice(0, 1);
  return viewRound(call.store, (await queueRound(call, id, { ...plan, request, profiles }, {})).round);
}

const download: Handler<'download'> = async ({ match, output, output_dir, ...source }, call) => {
  const patterns = match?.length ? match : ['*'];
  if (output && patterns.length > 1)
    throw misuse('download', '--output takes one file: for several patterns, use --output-dir.');
  const planned = planPromptless(`The files that match ${patterns.join(', ')}`, source, call.settings);
  assertAble(providerNamed(planned.request.provider), 'downloads');
  const plan = await withChosenTab(call, planned, source);
  if (!plan.conversation)
    throw misuse('download', 'Name a conversation with --url, or a tab that shows one with --tab-id.');
  const saves = { file: output, folder: output_dir, matching: patterns };
  return queueFileTask(call, plan, { errand: 'download', needsFiles: patterns, saves });
};

const sources: Handler<'sources'> = async (input, call) => {
  if (input.dry_run) throw new SurfError('bad_usage', '--dry-run is for the command line.');
  const plan = planSources(await withFilesCopied(call, input as AskInput), call.settings);
  return queueFileTask(call, await withChosenTab(call, plan, {}), { errand: 'sources' });
};

export const downloadHandlers = { download, sources };
