import type { Control } from '../../contract/page/controls.ts';
import type { Decision } from '../models/types.ts';
import { destinationOf, matchControls, type Match } from './match.ts';
import { stemsOf } from './phrase.ts';
import { parseQuery, type Query } from './query.ts';
import { WARNING_WORDS } from './vocabulary.ts';

/** What each sign adds to a control's score, where finding every term in its name adds 1. */
const POINTS = {
  precision: 0.3,
  optionalTerm: 0.12,
  relatedKind: -0.12,
  otherKind: -0.55,
  fieldUnasked: -0.06,
  onlyNearby: -0.15,
  skipLink: -0.2,
  inDialog: 0.05,
  inFooter: -0.03,
  inView: 0.03,
  disabled: -0.05,
};
/** A lead of this much makes a control e times as likely as its rival. */
const TEMPERATURE = 0.11;
/** The certainty of a control that fits only in part. It is below every threshold's default. */
const DOUBTFUL = 0.55;
const MIN_SURE_COVERAGE = 0.6;
const MAX_LISTED = 8;
const TEXT_FIELDS = new Set(['textbox', 'searchbox']);
const warningStems = new Set(WARNING_WORDS.flatMap(stemsOf));

interface Scored extends Match {
  score: number;
  /** The weighted share of the required terms that it has. */
  coverage: number;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function kindPoints({ kind }: Query, { role }: Control): number {
  if (!kind) return TEXT_FIELDS.has(role) ? POINTS.fieldUnasked : 0;
  return kind.roles.includes(role) ? 0 : kind.alsoRoles.includes(role) ? POINTS.relatedKind : POINTS.otherKind;
}

/** Whether a control is a field of the kind asked for. Its label is often only the text beside it. */
const isFieldAsked = ({ kind }: Query, { role }: Control): boolean =>
  !!kind?.roles.includes(role) && role !== 'link' && role !== 'button';

function scoreAll(query: Query, matches: Match[]): Scored[] {
  // A term that few controls have says more. The root keeps a common word, such as "Delete" in a table, from vanishing.
  const weights = query.terms.map(({ isOptional, weight }, at) => {
    const holders = matches.filter(({ ownStrengths }) => ownStrengths[at]! > 0).length;
    return isOptional ? 0 : weight * Math.sqrt(Math.log(2 + matches.length / (1 + holders)));
  });
  const totalWeight = sum(weights);
  // A word that the page lacks casts doubt on every control alike, and so has no part in their order.
  const presentWeight = sum(weights.filter((_, at) => matches.some(({ strengths }) => strengths[at]! > 0)));
  return matches.map((match) => {
    const { control, strengths, ownStrengths, precision } = match;
    const coverage = totalWeight > 0 ? sum(strengths.map((strength, at) => strength * weights[at]!)) / totalWeight : 1;
    const hasOwnTerm = totalWeight === 0 || ownStrengths.some((strength, at) => strength > 0 && weights[at]! > 0);
    const score =
      (presentWeight > 0 ? (coverage * totalWeight) / presentWeight : coverage) +
      (/^skip /i.test(control.name) ? POINTS.skipLink : 0) +
      POINTS.precision * precision +
      POINTS.optionalTerm * sum(strengths.filter((_, at) => weights[at] === 0)) +
      kindPoints(query, control) +
      (hasOwnTerm || isFieldAsked(query, control) ? 0 : POINTS.onlyNearby) +
      (control.landmarks.some((landmark) => /^(alert)?dialog/.test(landmark)) ? POINTS.inDialog : 0) +
      (control.landmarks.includes('contentinfo') ? POINTS.inFooter : 0) +
      (control.isInView ? POINTS.inView : 0) +
      (control.states.includes('disabled') ? POINTS.disabled : 0);
    return { ...match, coverage, score };
  });
}

/** For "the second Delete": keeps only that one of the best control's namesakes. Nothing, if there are too few. */
function applyOrdinal({ terms }: Query, scored: Scored[], best: Scored): Scored[] {
  const ordinal = terms.find((term, at) => term.ordinal !== undefined && best.ownStrengths[at] === 0)?.ordinal;
  if (ordinal === undefined) return scored;
  const namesakes = scored.filter(
    ({ control, coverage }) =>
      control.role === best.control.role &&
      (control.name === best.control.name || best.precision < 1 / 2) &&
      coverage >= best.coverage - 0.02,
  );
  const chosen = namesakes.at(ordinal);
  // "The first" of one is more likely the first of a list that was not recognised.
  const coverage = namesakes.length > 1 ? best.coverage : best.coverage / 2;
  return chosen
    ? [{ ...chosen, coverage, score: best.score }, ...scored.filter((one) => !namesakes.includes(one))]
    : [];
}

/** Whether a control has too little of the query in what it says of itself, or too much else in its name. */
function fitsLoosely({ control, ownStrengths, precision }: Scored, required: number[], { kind }: Query): boolean {
  const strongest = Math.max(0, ...required.map((at) => ownStrengths[at]!));
  if (strongest === 0) return true;
  if (control.name === '') return required.some((at) => ownStrengths[at] === 0);
  // One word in a link's longer name is as often part of a headline: "Search for Life" is no search.
  if (control.role === 'link' && required.length === 1 && precision <= 1 / 2) return true;
  return strongest < 1
    ? precision < 1
    : required.length === 1 && precision < 1 / 3 && !kind?.roles.includes(control.role);
}

/** How sure it is that a control is what the query means, whatever its rivals. */
function certaintyOf(query: Query, best: Scored): number {
  const { control, coverage, strengths, ownStrengths, extraWords } = best;
  const required = query.terms.flatMap(({ isOptional }, at) => (isOptional ? [] : [at]));
  const isDoubtful =
    coverage < MIN_SURE_COVERAGE ||
    (required.length === 1 && strengths.filter((strength) => strength === 0).length > (query.kind ? 2 : 1)) ||
    required.some((at) => (query.terms[at]!.isVerb ? ownStrengths : strengths)[at] === 0) ||
    kindPoints(query, control) === POINTS.otherKind ||
    extraWords.some((word) => warningStems.has(word)) ||
    (!isFieldAsked(query, control) && fitsLoosely(best, required, query));
  return isDoubtful ? DOUBTFUL * Math.sqrt(coverage) : Math.min(0.99, 0.5 + 0.55 * coverage);
}

/**
 * Picks the control that a query means, by its words alone. The probabilities are estimates: a control is likely if it
 * has every word of the query and no close rival. The label is `none` only if no control has any of the words.
 */
export function rankControls(text: string, controls: Control[]): Decision {
  const query = parseQuery(text);
  const byScore = (one: Scored, other: Scored): number => other.score - one.score;
  const matching = scoreAll(query, matchControls(query.terms, controls)).filter(({ coverage }) => coverage > 0);
  const leader = query.terms.length > 0 ? matching.toSorted(byScore)[0] : undefined;
  const ranked = leader ? applyOrdinal(query, matching, leader).toSorted(byScore) : [];
  const [best] = ranked;
  if (!best) return { label: 'none', probability: 1, probabilities: { none: 1 }, confidence: 1 };

  const candidates = new Map<string, { ref: string; odds: number }>();
  for (const { control, score } of ranked)
    if (!candidates.has(destinationOf(control)))
      candidates.set(destinationOf(control), { ref: control.ref, odds: Math.exp((score - best.score) / TEMPERATURE) });
  const certainty = certaintyOf(query, best);
  const totalOdds = sum([...candidates.values()].map(({ odds }) => odds));
  const round = (value: number): number => Number(value.toFixed(3));
  const listed = [...candidates.values()]
    .slice(0, MAX_LISTED)
    .map(({ ref, odds }) => [ref, round((certainty * odds) / totalOdds)] as const)
    .filter(([ref, probability]) => probability > 0 || ref === best.control.ref);
  const probability = listed[0]![1];
  const probabilities = { ...Object.fromEntries(listed), none: round(1 - certainty) };
  return { label: best.control.ref, probability, probabilities, confidence: probability };
}
