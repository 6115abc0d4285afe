import type { Observation } from '../../contract/page/observation.ts';
import { fold, isContentWord, languageOf, stemOf, wordsIn } from '../../web/search/words.ts';
import { certain, noUse, type Choice, type Judge } from '../judge.ts';
import { actionsOn, labelOf, type Action, type MenuOptions } from '../menu.ts';
import { statedClaim } from './claims.ts';
import { rankControls } from './rank.ts';

const stemsOf = (words: string[]): Set<string> => new Set(words.map((word) => stemOf(fold(word))));

/** For each chunk, the share of the query's words that it has. A word counts for more if few chunks have it. */
function rateByWords({ query, chunks }: Observation): Map<string, number> {
  const words = wordsIn(query);
  const language = languageOf(query);
  const telling = words.filter((word) => isContentWord(word, language) || /^\d/.test(word));
  const stemsByChunk = chunks.map(({ text }) => stemsOf(wordsIn(text)));
  const terms = [...stemsOf(telling.length > 0 ? telling : words)].map((stem) => {
    const count = stemsByChunk.filter((stems) => stems.has(stem)).length;
    // A word that the page lacks tells no chunk from another, and so counts for little.
    return { stem, weight: count === 0 ? 0.3 : Math.log(1 + chunks.length / count) };
  });
  const total = (some: typeof terms): number => some.reduce((sum, { weight }) => sum + weight, 0);
  return new Map(
    chunks.map(({ id }, at) => [
      id,
      total(terms.filter(({ stem }) => stemsByChunk[at]!.has(stem))) / (total(terms) || 1),
    ]),
  );
}

/** Of the fills that a field allows, the only one, or else the one whose input is named like the field. */
function onlyAction(actions: Action[]): Action | undefined {
  const isNamedAlike = (action: Action): boolean =>
    action.kind === 'fill' &&
    [...stemsOf(action.slot.split(/[_-]/))].every((stem) => stemsOf(wordsIn(action.control.name)).has(stem));
  const [first, other] = actions.length > 1 ? actions.filter(isNamedAlike) : actions;
  return other ? undefined : first;
}

/** The description of a control in a goal: "Fill email" is about the "email field". */
const controlNamedBy = (goal: string): string =>
  goal
    .replace(/^(?:fill(?: in| out)?|enter) (.+?)(?: field)?$/i, '$1 field')
    .replace(/^(?:(?:un)?check(?! out)|turn (?:on|off)) (.+?)(?: checkbox)?$/i, '$1 checkbox');

/** Acts on the control that the goal names. Words cannot plan, so there is only ever one such action. */
function chooseByWords(seen: Observation, options: MenuOptions, history: string[]): Choice {
  const stop = { decision: certain('stop'), hasRealProbabilities: false, writeCount: 0 };
  if (history.length > 0 || statedClaim(seen)?.holds) return stop;
  const ranked = rankControls(controlNamedBy(seen.query), seen.controls);
  const control = seen.controls.find(({ ref }) => ref === ranked.label);
  const action = control && onlyAction(actionsOn(control, seen, options));
  if (!action) return stop;
  const label = labelOf(action);
  const decision = { ...ranked, label, probabilities: { [label]: ranked.probability } };
  return { decision, action, hasRealProbabilities: false, writeCount: 1 };
}

/** The judge for a user who has chosen no model. It sends nothing anywhere. */
export const keylessJudge = (): Judge => ({
  isModel: false,
  use: noUse('local', 'keyless'),
  pickControl: async ({ query, controls }) => ({
    decision: rankControls(query, controls),
    hasRealProbabilities: false,
  }),
  async judgeClaim(seen) {
    const stated = statedClaim(seen);
    if (!stated) return { decision: null, evidence: null };
    return { decision: certain(stated.holds ? 'satisfied' : 'not_satisfied'), evidence: stated.evidence };
  },
  rateChunks: async (seen) => rateByWords(seen),
  chooseAction: async (seen, options, history) => chooseByWords(seen, options, history),
});
