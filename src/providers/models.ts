import type { Choice } from '../../machines/round/record.ts';
import { effortForLabel, normalizeLabel } from '../browser/injected/chat/effort-labels.ts';
import { SurfError } from '../base/errors.ts';
import type { Models } from './provider.ts';
import type { Site } from './site.ts';

const wordsOf = (name: string): string[] => name.toLowerCase().match(/\d+(?:\.\d+)*|\p{L}[\p{L}\p{N}]*/gu) ?? [];
const isNumber = (word: string): boolean => /^\d/.test(word);
/** Names that differ only in their numbers are one family. */
const familyOf = (words: string[]): string => words.filter((word) => !isNumber(word)).join();

export const badChoice = (site: string, message: string): SurfError =>
  new SurfError('bad_usage', message, { hint: `See: surf models --provider ${site}` });

/** A choice with its effort under the site's own name. It throws for an unknown effort or an empty model name. */
export function checkedChoice(
  site: string,
  efforts: Record<string, string[]>,
  { model, effort: named }: Choice,
  words = wordsOf,
): Choice {
  const effort = named === null ? null : effortForLabel(efforts, named);
  if (named !== null && !effort)
    throw badChoice(site, `There is no effort "${named}". The efforts are: ${Object.keys(efforts).join(', ')}.`);
  if (model !== null && words(model).length === 0) throw badChoice(site, `"${model}" names no model.`);
  return { model: model?.trim() ?? null, effort };
}

/** The default handling of model names: a name matches the picker's rows that have its words, and traffic is not checked. */
export function modelsFor({ name: site, models, page }: Site): Models {
  const efforts = page?.picker?.efforts ?? {};
  const { aliases = {}, ...own } = models ?? {};

  return {
    scarceEffort: null,
    effortIn: (label) => effortForLabel(efforts, label),
    versionIn: () => undefined,
    contradicts: () => false,

    choiceOf(asked) {
      const { model, effort } = checkedChoice(site, efforts, asked);
      if (model === null) return { model, effort };
      const alias = Object.entries(aliases).find(([other]) => normalizeLabel(other) === normalizeLabel(model))?.[1];
      return { model: alias ?? model, effort };
    },

    // From the strictest reading to the loosest: Flash is 3.5 Flash, although Flash-Lite has the word too.
    match(name, labels) {
      const given = wordsOf(name.replaceAll(/(?<=\d)-(?=\d)/g, '.'));
      const wanted = given.length > 1 && given[0] === site ? given.slice(1) : given;
      const hasAll = (words: string[]): boolean => wanted.every((word) => words.includes(word));
      const readings: ((words: string[]) => boolean)[] = [
        (words) => hasAll(words) && words.every((word) => given.includes(word)),
        (words) => hasAll(words) && words.every((word) => given.includes(word) || isNumber(word)),
        (words) => wanted.every((word, index) => words[index] === word),
        hasAll,
      ];
      // A version that has gone must not lead into another family, as 3.5 Flash would to 3.5 Flash-Lite.
      const kin = labels.filter((label) => familyOf(wordsOf(label)) === familyOf(wanted));
      const found = readings.map((fits) => (kin.length > 0 ? kin : labels).filter((label) => fits(wordsOf(label))));
      const fitting = found.find(({ length }) => length > 0) ?? [];
      // A site lists a family's current model first.
      const families = new Set(fitting.map((label) => familyOf(wordsOf(label))));
      return { labels: families.size === 1 ? fitting.slice(0, 1) : fitting };
    },
    ...own,
  };
}
