import type { Problem } from '../../../machines/round/problems.ts';
import type { Choice, Selection } from '../../../machines/round/record.ts';
import { accountOf } from '../../../machines/round/state.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { PickerError, remotePicker, type Picker } from '../../../src/browser/model-picker.ts';
import { messageOf } from '../../../src/base/errors.ts';
import { POWER_STOPS } from '../../../src/contract/rounds/modes.ts';
import { displacedChoice, noteDisplaced, type DisplacedChoice } from '../../../src/store/model-choices.ts';
import type { EffectContext } from '../effect-context.ts';

type Chosen = { selection: Selection | null } | { problem: Problem };

export const nameOf = ({ model, effort }: Choice): string =>
  [model, effort && `effort ${effort}`].filter(Boolean).join(' at ') || 'nothing that can be read';

const satisfies = (shown: Choice, wanted: Choice): boolean =>
  (wanted.model ?? shown.model) === shown.model && (wanted.effort ?? shown.effort) === shown.effort;

function pickerIn({ tab, pageMs }: EffectContext): Picker {
  return remotePicker((step, args) => tab.script('pick', pageMs / 6, step, args));
}

const readDisplaced = ({ services, round, warmPage }: EffectContext): Promise<DisplacedChoice | null> =>
  displacedChoice(services.store, accountOf(round), warmPage?.loadedAt ?? round.leasedAt ?? 0);

/** Whether the picker's button names the effort that has a small allowance. */
function showsScarceEffort({ provider }: EffectContext, { pickerLabel }: PageSnapshot): boolean {
  const { effortIn, scarceEffort } = provider.models;
  return !!scarceEffort && !!pickerLabel?.split(' ').map(effortIn).includes(scarceEffort);
}

/** The user's own choice. Long after we changed the picker, only the scarce effort is still assumed to be ours. */
export function usualChoice(
  { provider }: Pick<EffectContext, 'provider'>,
  displaced: DisplacedChoice | null,
  shown: Choice,
): Choice {
  const isScarce = shown.effort !== null && shown.effort === provider.models.scarceEffort;
  return displaced && (!displaced.isOverdue || isScarce) ? displaced.usual : shown;
}

/** The site's notice, if any, that it will answer with another model than its picker shows. */
export async function limitOn({ tab, provider }: EffectContext, selection: Selection | null): Promise<string | null> {
  return provider.page.picker.limits.length > 0 && selection?.label ? tab.script('limitOn', selection.label) : null;
}

/** Finds the picker's label for a model's name, and the version that the name asks for. */
async function matchModel(picker: Picker, { provider }: EffectContext, name: string) {
  const offered = (await picker.models()).map(({ label }) => label);
  const { labels, version } = provider.models.match(name, offered);
  if (labels.length === 1) return { label: labels[0]!, version };
  if (labels.length > 1) throw new PickerError(`it could mean any of: ${labels.join(', ')}`);
  throw new PickerError(`the account's models are: ${offered.join(', ') || 'none that can be read'}`);
}

/**
 * Whether a page that was loaded earlier can send with its picker as it stands. The person may have made another choice
 * since, in a tab of their own: putting back what this page shows would undo that, and a scarce effort may be off by now.
 */
export async function canKeepPicker(context: EffectContext, snapshot: PageSnapshot): Promise<boolean> {
  const { model, effort } = context.round.request.choice;
  if (!effort && showsScarceEffort(context, snapshot)) return false;
  if (!model && !effort) return true;
  if (await readDisplaced(context)) return false;
  const picker = pickerIn(context);
  try {
    await picker.arrive(context.pageMs / 10);
    const label = model && (await matchModel(picker, context, model)).label;
    return satisfies(await picker.read(), { model: label, effort });
  } catch (error) {
    if (error instanceof PickerError) return false;
    throw error;
  }
}

/** Changes the picker: the model first, since each model has its own efforts. */
async function move(picker: Picker, shown: Selection, wanted: Choice): Promise<Selection> {
  const changesModel = wanted.model !== null && wanted.model !== shown.model;
  if (changesModel) await picker.setModel(wanted.model!);
  if (wanted.effort && (changesModel || wanted.effort !== shown.effort)) await picker.setEffort(wanted.effort);
  return picker.read();
}

async function select(context: EffectContext, picker: Picker, displaced: DisplacedChoice | null): Promise<Selection> {
  const { round, provider, services } = context;
  const { scarceEffort, versionIn } = provider.models;
  const { choice } = round.request;
  await picker.arrive(context.pageMs / 2);
  let shown = await picker.read();
  const usual = usualChoice(context, displaced, shown);
  if (displaced && !displaced.isPutBack) context.usualChoice = usual;
  if (!choice.effort && !satisfies(shown, usual)) shown = await move(picker, shown, usual);

  const match = choice.model === null ? undefined : await matchModel(picker, context, choice.model);
  const wanted = { model: match?.label ?? usual.model, effort: choice.effort };
  if (!satisfies(usual, wanted)) {
    context.usualChoice = usual;
    await noteDisplaced(services.store, accountOf(round), usual, false);
  }
  if (!satisfies(shown, wanted)) shown = await move(picker, shown, wanted);
  // A model may come up at the effort that it last had.
  if (scarceEffort && shown.effort === scarceEffort && !choice.effort && usual.effort !== scarceEffort) {
    if (!usual.effort) throw new PickerError(`the picker went to ${scarceEffort}, which was not asked for`);
    wanted.effort = usual.effort;
    shown = await move(picker, shown, wanted);
  }
  await picker.close();
  if (!satisfies(shown, wanted)) throw new PickerError(`the picker shows ${nameOf(shown)}`);
  if (match?.version && versionIn(shown.label) !== match.version)
    throw new PickerError(
      `the picker offers it only as ${match.label}, and shows no version ${match.version} for that`,
    );
  return shown;
}

/** Sets Work's power. Work has a picker of its own, which leaves Chat's as it is. */
async function choosePower(context: EffectContext, power: number): Promise<Chosen> {
  const picker = pickerIn(context);
  try {
    await picker.arrive(context.pageMs / 2);
    return { selection: { model: null, effort: null, label: await picker.setStop(power, POWER_STOPS) } };
  } catch (error) {
    if (!(error instanceof PickerError)) throw error;
    await picker.close().catch(() => {});
    return { problem: { code: 'mode_unavailable', message: `Power ${power} could not be chosen: ${error.message}.` } };
  }
}

/** Sets the picker as the round asks, and reads it back. If it asks for nothing, only a choice of ours is undone. */
export async function chooseModel(context: EffectContext): Promise<Chosen> {
  const { choice, modes } = context.round.request;
  if (modes?.work) return modes.power ? choosePower(context, modes.power) : { selection: null };
  const isPlain = !choice.model && !choice.effort;
  const displaced = await readDisplaced(context);
  if (isPlain && !displaced) return { selection: null };
  const picker = pickerIn(context);
  try {
    const selection = await select(context, picker, displaced);
    const limit = isPlain ? null : await limitOn(context, selection);
    if (limit) throw new PickerError('the site would answer with another model', limit);
    return { selection };
  } catch (error) {
    if (!(error instanceof PickerError)) throw error;
    await picker.close().catch(() => {});
    if (isPlain && !showsScarceEffort(context, await context.tab.script('look'))) {
      if (displaced!.isOverdue)
        await noteDisplaced(context.services.store, accountOf(context.round), displaced!.usual, true);
      return { selection: null };
    }
    const wanted = isPlain ? `the account's own ${nameOf(displaced!.usual)}` : nameOf(choice);
    const message = `Nothing was sent, since ${wanted} could not be chosen: ${error.message}. ${error.note ?? ''}`;
    const code = error.note === undefined ? 'model_verification_failed' : 'quota_exhausted';
    return { problem: { code, message: message.trim() } };
  }
}

/** Restores the user's choice once the send is settled, or their next chat and our next round would use ours. */
export async function putChoiceBack(context: EffectContext, wasInterrupted: boolean): Promise<void> {
  const { services, round, tab } = context;
  const asked = round.request.choice;
  const displaced = wasInterrupted && (asked.model ?? asked.effort) ? await readDisplaced(context) : null;
  const known = context.usualChoice;
  context.usualChoice = undefined;
  if (!(known ?? displaced?.isPutBack === false) || !tab.showsSite) return;
  const picker = pickerIn(context);
  try {
    await picker.arrive(0);
    const found = await picker.read();
    const usual = known ?? usualChoice(context, displaced, found);
    const shown = await move(picker, found, usual);
    if (satisfies(shown, usual)) await noteDisplaced(services.store, accountOf(round), usual, true);
  } catch (error) {
    // This must not lose what is known of the send. The next round finds the choice still displaced, and restores it.
    services.log.warn({ round: round.id }, `Cannot put the model picker back: ${messageOf(error)}`);
    if (error instanceof PickerError) await picker.close().catch(() => {});
  }
}
