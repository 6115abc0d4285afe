import type { Chunk, Observation } from '../contract/page/observation.ts';
import type { ProviderUse } from '../contract/page/semantic-views.ts';
import type { Action, MenuOptions } from './menu.ts';
import type { Decision } from './models/types.ts';

/** A decision, and whether its probabilities are measured rather than made up. */
interface Picked {
  decision: Decision;
  hasRealProbabilities: boolean;
}

export interface Choice extends Picked {
  /** Undefined if the choice is to stop. */
  action?: Action;
  /** Asked of a model whenever it is offered a write. */
  prerequisites?: Decision;
  /** How many writes it could have chosen. */
  writeCount: number;
}

/** What decides about a page: a model, or else a comparison of words. The question is the observation's `query`. */
export interface Judge {
  /** Whether it is sent observations, which must then be of the view alone, with fields' values hidden. */
  isModel: boolean;
  use: ProviderUse;
  /** Picks a ref, or `none`. */
  pickControl(seen: Observation): Promise<Picked>;
  /** Decides between `satisfied` and `not_satisfied`. `history` lists what has been done towards the claim. */
  judgeClaim(seen: Observation, history?: string[]): Promise<{ decision: Decision | null; evidence: Chunk | null }>;
  /** The probability that each chunk is relevant, by its id. */
  rateChunks(seen: Observation): Promise<Map<string, number>>;
  chooseAction(seen: Observation, options: MenuOptions, history: string[]): Promise<Choice>;
}

export const noUse = (provider: string, model: string): ProviderUse => ({
  provider,
  model,
  providerCalls: 0,
  providerLatencyMs: 0,
  usage: { input_tokens: 0, output_tokens: 0 },
});

/** A decision that is certain by construction, and is no estimate. */
export const certain = (label: string): Decision => ({
  label,
  probability: 1,
  probabilities: { [label]: 1 },
  confidence: 1,
});
