/** A level of effort: 0 is Instant and 4 is Pro. */
export type Tier = 0 | 1 | 2 | 3 | 4;

export interface Offer {
  label: string;
  /** What the picker's button calls the model at the Pro tier. */
  version: string;
  slug: string;
  tiers: Tier[];
  subtitle?: string;
}

export interface Selected {
  model: string;
  tier: Tier;
}

/** The account's models, and how the page lets them be chosen. */
export interface PickerConditions {
  /** Which version of the picker is drawn. Null is the skin's usual one. */
  picker: 'P3' | 'P4' | 'P5' | 'P6' | null;
  /** `deaf` opens and takes no choice; `blank` has no readable label anywhere. */
  pickerFault: 'none' | 'deaf' | 'blank' | 'absent';
  /** The delay from the editor to the picker's button. */
  pickerMs: number;
  locale: 'en' | 'de';
  offers: Offer[];
  /** The account's choice. One made in a tab is what the next tab loads with. */
  selected: Selected;
  usedUp: Tier | null;
  /** Whatever the picker shows, the page asks for a lesser model, or the server answers with one. */
  downgrade: 'none' | 'request' | 'answer';
}

export const RESET_NOTE = 'You have used up this allowance. It resets on March 3 at 9:00 AM.';
const LESSER_MODEL = 'gpt-5-5-mini';

export const defaultPicker: PickerConditions = {
  picker: null,
  pickerFault: 'none',
  pickerMs: 0,
  locale: 'en',
  offers: [
    { label: 'Latest', version: '6', slug: 'gpt-6', tiers: [0, 1, 2, 3, 4] },
    { label: 'GPT-5.6 Sol', version: '5.6', slug: 'gpt-5-6', tiers: [0, 1, 2, 3, 4], subtitle: 'Leaving soon' },
    { label: 'GPT-5.5', version: '5.5', slug: 'gpt-5-5', tiers: [0, 1, 2] },
  ],
  selected: { model: 'GPT-5.6 Sol', tier: 1 },
  usedUp: null,
  downgrade: 'none',
};

export const tierLabels = {
  en: ['Instant', 'Medium', 'High', 'Extra High', 'Pro'],
  de: ['Sofort', 'Mittel', 'Hoch', 'Sehr hoch', 'Pro'],
};

export const offerOf = ({ offers }: PickerConditions, { model }: Selected): Offer =>
  offers.find(({ label }) => label === model) ?? offers[0]!;

/** A choice as the send request names it. */
export function requestFor(conditions: PickerConditions, selected: Selected): { model: string; effort?: string } {
  if (conditions.downgrade === 'request') return { model: LESSER_MODEL };
  const ending = ['', '-thinking', '-thinking', '-thinking', '-pro'][selected.tier];
  const effort = [undefined, 'standard', 'extended', 'max'][selected.tier];
  return { model: offerOf(conditions, selected).slug + ending, effort };
}

export const answeredBy = ({ downgrade }: PickerConditions, model: string | undefined): string | undefined =>
  downgrade === 'answer' ? LESSER_MODEL : model;
