import type { Observation, SeenControl } from '../../contract/page/observation.ts';
import type { Binding, StepTarget } from '../../contract/page/semantic-step.ts';
import type { Found } from '../../contract/page/semantic-views.ts';
import { foundOf } from '../decide.ts';
import { isAtEnd } from '../menu.ts';
import { assertTimeLeft, blocked, type StepContext } from './context.ts';

const MAX_OBSERVATIONS = 12;
/** Each view overlaps the one before, so that no control is only ever seen in part. */
const SCROLL_SHARE = 0.75;

type Query = Extract<StepTarget, { query: string }>;

/** A control that a search has found. */
export interface Hit {
  control: SeenControl;
  seen: Observation;
  probability: number;
  hasRealProbabilities: boolean;
  observations: number;
}

/** Why a search of the whole page found nothing. */
function missOf({ query }: Query, doubt: Found | undefined) {
  if (!doubt) return blocked('target_not_found', `Nothing on the page is "${query}".`);
  const [first, second] = doubt.alternatives;
  const listed = doubt.alternatives.map(({ ref, name, probability }) => `${ref} "${name}" (${probability.toFixed(2)})`);
  return second && first!.probability + second.probability >= doubt.appliedThreshold
    ? blocked('ambiguous_target', `"${query}" could be any of: ${listed.join(', ')}.`)
    : blocked('low_confidence', `"${query}" may be ${listed[0]}, but that needs ${doubt.appliedThreshold}.`);
}

/** Looks for a control from the top of the page down, a view at a time. The first hit wins. */
export async function search(
  context: StepContext,
  target: Query,
  most = MAX_OBSERVATIONS,
  refs: string[] = [],
): Promise<Hit> {
  const { page, judge, thresholds, leave } = context;
  const { query, role, type } = target;
  const observe = () => page.observe({ query, role, refs: [...refs, ...leave.refs] });
  let seen = await observe();
  if (seen.scroll.y > 0) {
    await page.perform({ kind: 'scroll', way: 'top' });
    seen = await observe();
  }
  let doubt: Found | undefined;
  for (let observations = 1; ; observations++) {
    assertTimeLeft(context);
    const controls = seen.controls.filter((one) => one.role === (role ?? one.role) && one.type === (type ?? one.type));
    const { decision, hasRealProbabilities } = await judge.pickControl({ ...seen, controls });
    const found = foundOf(decision, seen, thresholds.find);
    const control = controls.find(({ ref }) => ref === found.candidate?.ref);
    if (control) return { control, seen, probability: found.decision.probability, hasRealProbabilities, observations };
    if (found.decision.label !== 'none' && found.alternatives.length > 0) doubt ??= found;
    if (isAtEnd(seen)) throw missOf(target, doubt);
    if (observations === most && doubt) throw missOf(target, doubt);
    if (observations === most)
      throw blocked('incomplete_search', `"${query}" is not in the first ${most} views, and the page goes on.`);
    const from = seen.scroll;
    await page.perform({ kind: 'scroll', way: 'down', pixels: Math.ceil(from.viewHeight * SCROLL_SHARE) });
    seen = await observe();
    if (seen.scroll.y <= from.y) throw blocked('no_progress', 'The page does not scroll any further.');
  }
}

export const bindingOf = ({ ref, role, name, type }: SeenControl): Binding => ({ handle: ref, role, name, type });

/** Finds a step's target. A binding is searched for again, and must turn out to be the control that it was. */
export async function locate(context: StepContext, target: StepTarget): Promise<Hit> {
  if ('query' in target) return search(context, target);
  const { target: query, found } = context.bindings[target.binding] ?? {};
  if (!query || !found) throw blocked('invalid_binding', `No step has found "${target.binding}".`);
  const hit = await search(context, query, undefined, [found.handle]);
  const { ref, role, name, type } = hit.control;
  const isSame = hit.seen.controls.some((one) => one.ref === found.handle)
    ? ref === found.handle
    : role === found.role && name === found.name && type === found.type;
  if (isSame) return hit;
  const message = `"${target.binding}" was ${found.handle} ${found.role} "${found.name}", and is now ${ref} ${role} "${name}".`;
  throw blocked('invalid_binding', message);
}
