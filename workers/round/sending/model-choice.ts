import type { Problem } from '../../../machines/round/problems.ts';
import type { Choice, Selection } from '../../../machines/round/record.ts';
import { accountOf } from '../../../machines/round/state.ts';
import { PickerError, pickingBy, type Picking } from '../../../src/browser/model-picker.ts';
import { messageOf } from '../../../src/base/errors.ts';
import { POWER_STOPS } from '../../../src/contract/rounds/modes.ts';
import { displacedChoice, noteDisplaced, type DisplacedChoice } from '../../../src/store/model-choices.ts';
import type { EffectContext } from '../effect-context.ts';

export const nameOf = ({ model, effort }: Choice): string =>
  [model, effort && `effort ${effort}`].filter(Boolean).join(' at ') || 'nothing that can be read';

const satisfies = (shown: Choice, wanted: Choice): boolean =>
  (wanted.model ?? shown.model) === shown.model && (wanted.effort ?? shown.effort) === shown.effort;

function pickingIn({ tab, pageMs }: EffectContext): Picking {
  return pickingBy((step, args) => tab.agent('pick', pageMs / 6, step, args));
}

const readDisplaced = ({ services, round }: EffectContext): Promise<DisplacedChoice | null> =>
  displacedChoice(services.store, accountOf(round), round.leasedAt ?? 0);

/** The person's own choice. Long after we moved the picker, only the scarce effort is still taken for our doing. */
export function usualChoice(
  { provider }: Pick<EffectContext, 'provider'>,
  displaced: DisplacedChoice | null,
  shown: Choice,
): Choice {
  const isScarce = shown.effort !== null && shown.effort === provider.models.scarceEffort;
  return displaced && (!displaced.isOverdue || isScarce) ? displaced.usual : shown;
}

/** The site's word that it answers with another model than its picker shows. */
export async function limitOn({ tab, provider }: EffectContext, selection: Selection | null): Promise<string | null> {
  return provider.page.picker.limits.length > 0 && selection?.label ? tab.agent('limitOn', selection.label) : null;
}

async function resolve(
  picking: Picking,
  { provider }: EffectContext,
  name: string,
): Promise<{ label: string; version?: string }> {
  const offered = (await picking.models()).map(({ label }) => label);
  const { labels, version } = provider.models.match(name, offered);
  if (labels.length === 1) return { label: labels[0]!, version };
  throw new PickerError(
    labels.length > 1
      ? `it could mean any of: ${labels.join(', ')}`
      : `the account's models are: ${offered.join(', ') || 'none that can be read'}`,
  );
}

/** The model first: each has its own efforts. */
async function move(picking: Picking, shown: Selection, wanted: Choice): Promise<Selection> {
  const changesModel = wanted.model !== null && wanted.model !== shown.model;
  if (changesModel) await picking.setModel(wanted.model!);
  if (wanted.effort && (changesModel || wanted.effort !== shown.effort)) await picking.setEffort(wanted.effort);
  return picking.read();
}

async function select(context: EffectContext, picking: Picking, displaced: DisplacedChoice | null): Promise<Selection> {
  const { round, provider, services } = context;
  const { scarceEffort, versionIn } = provider.models;
  const { choice } = round.request;
  await picking.arrive(context.pageMs / 2);
  let shown = await picking.read();
  const usual = usualChoice(context, displaced, shown);
  if (displaced && !displaced.isPutBack) context.usualChoice = usual;
  if (!choice.effort && !satisfies(shown, usual)) shown = await move(picking, shown, usual);

  const named = choice.model === null ? undefined : await resolve(picking, context, choice.model);
  const wanted = { model: named?.label ?? usual.model, effort: choice.effort };
  if (!satisfies(usual, wanted)) {
    context.usualChoice = usual;
    await noteDisplaced(services.store, accountOf(round), usual, false);
  }
  if (!satisfies(shown, wanted)) shown = await move(picking, shown, wanted);
  // A model may come up at the effort that it last had.
  if (scarceEffort && shown.effort === scarceEffort && !choice.effort && usual.effort !== scarceEffort) {
    if (!usual.effort) throw new PickerError(`the picker went to ${scarceEffort}, which was not asked for`);
    wanted.effort = usual.effort;
    shown = await move(picking, shown, wanted);
  }
  await picking.close();
  if (!satisfies(shown, wanted)) throw new PickerError(`the picker shows ${nameOf(shown)}`);
  if (named?.version && versionIn(shown.label) !== named.version)
    throw new PickerError(
      `the picker offers it only as ${named.label}, and shows no version ${named.version} for that`,
    );
  return shown;
}

/** Work has a picker of its own, which leaves Chat's as it is. */
async function choosePower(
  context: EffectContext,
  power: number,
): Promise<{ selection: Selection } | { problem: Problem }> {
  const picking = pickingIn(context);
  try {
    await picking.arrive(context.pageMs / 2);
    return { selection: { model: null, effort: null, label: await picking.setStop(power, POWER_STOPS) } };
  } catch (error) {
    if (!(error instanceof PickerError)) throw error;
    await picking.close().catch(() => {});
    return { problem: { code: 'mode_unavailable', message: `Power ${power} could not be chosen: ${error.message}.` } };
  }
}

/** Sets the picker as the round asks, and reads it back. If it asks for nothing, only a choice of ours is undone. */
export async function chooseModel(
  context: EffectContext,
): Promise<{ selection: Selection | null } | { problem: Problem }> {
  const { choice, modes } = context.round.request;
  if (modes?.work) return modes.power ? choosePower(context, modes.power) : { selection: null };
  const isPlain = !choice.model && !choice.effort;
  const displaced = await readDisplaced(context);
  if (isPlain && !displaced) return { selection: null };
  const picking = pickingIn(context);
  try {
    const selection = await select(context, picking, displaced);
    const limit = isPlain ? null : await limitOn(context, selection);
    if (limit) throw new PickerError('the site would answer with another model', limit);
    return { selection };
  } catch (error) {
    if (!(error instanceof PickerError)) throw error;
    await picking.close().catch(() => {});
    const { effortIn, scarceEffort } = context.provider.models;
    const words = (await context.tab.agent('look')).pickerLabel?.split(' ') ?? [];
    if (isPlain && !(scarceEffort && words.map(effortIn).includes(scarceEffort))) {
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

/** Once the prompt has gone, or will not: otherwise the person's next chat, and our next round, would spend our choice. */
export async function putChoiceBack(context: EffectContext, wasInterrupted: boolean): Promise<void> {
  const { services, round, tab } = context;
  const asked = round.request.choice;
  const displaced = wasInterrupted && (asked.model ?? asked.effort) ? await readDisplaced(context) : null;
  const known = context.usualChoice;
  context.usualChoice = undefined;
  if (!(known ?? displaced?.isPutBack === false) || !tab.page.url().startsWith('http')) return;
  const picking = pickingIn(context);
  try {
    await picking.arrive(0);
    const found = await picking.read();
    const usual = known ?? usualChoice(context, displaced, found);
    const shown = await move(picking, found, usual);
    if (satisfies(shown, usual)) await noteDisplaced(services.store, accountOf(round), usual, true);
  } catch (error) {
    // No reason to lose what has been learnt of the send: the next round finds the loan open, and puts it back.
    services.log.warn({ round: round.id }, `Cannot put the model picker back: ${messageOf(error)}`);
    if (error instanceof PickerError) await picking.close().catch(() => {});
  }
}
