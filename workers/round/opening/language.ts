import type { Problem, ProblemCode } from '../../../machines/round/problems.ts';
import type { EffectContext } from '../effect-context.ts';

/** The problems that can come from a control not being found. */
const byLabels: ProblemCode[] = [
  'layout_changed',
  'prompt_not_entered',
  'model_verification_failed',
  'mode_unavailable',
];
const FOREIGN = /^(?!en\b)[a-z]{2,3}\b/i;

/** Adds a hint to a problem if the page is not in English, since some controls are known only by English labels. */
export async function addLanguageHint({ tab, round }: EffectContext, problem: Problem): Promise<Problem> {
  if (round.sent !== 'no' || !byLabels.includes(problem.code)) return problem;
  const tag = FOREIGN.exec((await tab.script('look')).language)?.[0];
  if (!tag) return problem;
  const name = new Intl.DisplayNames('en', { type: 'language' }).of(tag);
  return { ...problem, message: `${problem.message} The page is in ${name}: try with the site set to English.` };
}
