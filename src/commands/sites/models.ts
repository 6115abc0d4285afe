import { setTimeout as sleep } from 'node:timers/promises';
import { problems, type ProblemCode } from '../../../machines/round/problems.ts';
import { accountOf } from '../../../machines/round/state.ts';
import type { ChatScriptCaller } from '../../browser/hub/chat-script.ts';
import { PickerError, remotePicker, type Picker } from '../../browser/model-picker.ts';
import { SurfError } from '../../base/errors.ts';
import type { OutputOf } from '../../contract/index.ts';
import { onlyProfile } from '../../engine/profile-choice.ts';
import { providerNamed } from '../../providers/index.ts';
import { displacedChoice, noteDisplaced } from '../../store/model-choices.ts';
import { storeTime } from '../../store/connection.ts';
import { assertAble } from '../../engine/sites/abilities.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { pollPage, withBackgroundTab, SAVING_MS, type SiteVisit } from '../../engine/sites/background-tab.ts';

async function awaitPicker({ call, provider }: SiteVisit, script: ChatScriptCaller): Promise<void> {
  async function hasPicker(): Promise<boolean> {
    const { url, notice, pickerLabel } = await script('look');
    const code = (provider.isLoginPage(new URL(url)) ? 'signed_out' : notice?.code) as ProblemCode;
    if (url.startsWith('chrome-error:'))
      throw new SurfError('engine_unavailable', `${provider.title} cannot be reached.`, { hint: 'Check the network.' });
    if (!(code in problems)) return pickerLabel !== null;
    const hint = problems[code] === 'signIn' ? `Run: surf login ${provider.name}` : 'Wait, then run the command again.';
    throw new SurfError(code, `${provider.title}'s page cannot be used now.`, { hint });
  }
  await pollPage(call, 1, hasPicker, Boolean);
}

/** Lists the picker's entries. A slider names only its current stop, so it is moved along and then put back. */
async function readPicker({ store }: Call, picker: Picker, account: string, loadedAt: number) {
  await picker.arrive(0);
  const shown = await picker.read();
  const usual = (await displacedChoice(store, account, loadedAt))?.usual ?? shown;
  const offered = await picker.models();
  await noteDisplaced(store, account, usual, false);
  if (usual.model && usual.model !== shown.model) await picker.setModel(usual.model);
  await picker.close();
  const efforts = usual.effort ? await picker.efforts() : [];
  if (usual.effort) await picker.setEffort(usual.effort);
  await sleep(SAVING_MS);
  await noteDisplaced(store, account, usual, true);
  return {
    models: offered.map(({ label, isLocked }) => ({
      name: label,
      selected: label === usual.model,
      available: !isLocked,
    })),
    efforts: efforts.map(({ effort, label, isLocked }) => ({
      name: effort,
      label,
      selected: effort === usual.effort,
      available: !isLocked,
    })),
  } satisfies Partial<OutputOf<'models'>>;
}

const models: Handler<'models'> = async (input, call) => {
  const { provider: name = call.settings.provider, profile: named } = input;
  const provider = providerNamed(name);
  assertAble(provider, 'model');
  const profile = await onlyProfile(call, named);
  const pageMs = call.settings.pageSeconds * 1000;
  const loadedAt = await storeTime(call.store);
  const visit = { call, provider, profile };
  return withBackgroundTab(visit, provider.newChatUrl, 'none', async (script) => {
    await awaitPicker(visit, script);
    const picker = remotePicker((step, args) => script('pick', pageMs / 6, step, args));
    const found = await readPicker(call, picker, accountOf({ request: { profile, provider: name } }), loadedAt);
    if (found.models.length + found.efforts.length === 0) throw new PickerError('the picker has no readable entry');
    return { provider: name, profile, ...found };
  }).catch((error: unknown) => {
    if (!(error instanceof PickerError)) throw error;
    const hint = "Look at the site's picker. A round that names no model does not need it.";
    throw new SurfError('layout_changed', `The models cannot be listed: ${error.message}.`, { cause: error, hint });
  });
};

export const modelHandlers = { models };
