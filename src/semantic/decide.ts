import type { Observation, SeenControl } from '../contract/page/observation.ts';
import type { Filtered, Found, Verification } from '../contract/page/semantic-views.ts';
import type { Judge } from './judge.ts';
import { destinationOf } from './links.ts';
import type { Decision } from './models/types.ts';
import type { Thresholds } from './options.ts';
import { candidateOf, pageOf } from './state.ts';

const MAX_ALTERNATIVES = 3;
const MIN_ALTERNATIVE = 0.05;

/** Groups the links that have one name and address, likeliest first. A choice among them is no doubt. */
function groupsOf({ probabilities }: Decision, controls: SeenControl[]) {
  const rated = controls.filter(({ ref }) => ref in probabilities);
  const groups = new Map<string, { control: SeenControl; refs: string[]; probability: number }>();
  for (const control of rated.toSorted((one, other) => probabilities[other.ref]! - probabilities[one.ref]!)) {
    const address = !control.hasSideEffect && destinationOf(control)?.href;
    const key = address ? `${address} ${control.name}` : control.ref;
    const group = groups.get(key) ?? { control, refs: [], probability: 0 };
    const probability = Math.min(1, group.probability + probabilities[control.ref]!);
    groups.set(key, { ...group, refs: [...group.refs, control.ref], probability });
  }
  return [...groups.values()].toSorted((one, other) => other.probability - one.probability);
}

/** What a judge's pick of a control comes to under a threshold. */
export function foundOf(concrete: Decision, { controls }: Observation, threshold: number): Found {
  const groups = groupsOf(concrete, controls);
  const none = concrete.probabilities.none ?? 0;
  const best = groups[0] && groups[0].probability > none ? groups[0] : undefined;
  const decision = {
    label: best?.control.ref ?? 'none',
    probability: best?.probability ?? none,
    probabilities: {
      ...Object.fromEntries(groups.map(({ control, probability }) => [control.ref, probability])),
      none,
    },
    confidence: concrete.confidence,
  };
  const found = best && best.probability >= threshold ? best : undefined;
  const likeliest = found ? [] : groups.filter(({ probability }) => probability >= MIN_ALTERNATIVE);
  return {
    status: found ? 'found' : 'uncertain',
    candidate: found ? candidateOf(found.control) : null,
    decision,
    logicalCandidate: found ? { id: found.control.ref, refs: found.refs } : null,
    concreteDecision: concrete,
    alternatives: likeliest
      .slice(0, MAX_ALTERNATIVES)
      .map(({ control, probability }) => ({ ...candidateOf(control), probability })),
    appliedThreshold: threshold,
  };
}

export async function verify(
  judge: Judge,
  seen: Observation,
  thresholds: Thresholds,
  history?: string[],
): Promise<Verification> {
  const { decision, evidence } = await judge.judgeClaim(seen, history);
  const label = decision?.label === 'not_satisfied' ? 'not_satisfied' : 'satisfied';
  const appliedThreshold = thresholds[label === 'satisfied' ? 'verify-positive' : 'verify-negative'];
  const status = decision && decision.probability >= appliedThreshold ? label : 'uncertain';
  return { status, decision, evidence, appliedThreshold };
}

export async function filter(judge: Judge, seen: Observation, threshold: number, top: number): Promise<Filtered> {
  const ratings = await judge.rateChunks(seen);
  const chunks = seen.chunks
    .map((chunk) => ({ ...chunk, relevance: ratings.get(chunk.id) ?? 0 }))
    .filter(({ relevance }) => relevance >= threshold)
    .toSorted((one, other) => other.relevance - one.relevance)
    .slice(0, top);
  const refs = new Set(chunks.flatMap((chunk) => chunk.refs));
  return {
    status: chunks.length > 0 ? 'filtered' : 'uncertain',
    chunks,
    omittedCount: seen.chunks.length - chunks.length,
    candidates: seen.controls.filter(({ ref }) => refs.has(ref)).map(candidateOf),
    page: pageOf(seen),
    appliedThreshold: threshold,
  };
}
