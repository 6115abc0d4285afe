/** A multiple-choice question. A model can only pick one of the labels, so a page's text cannot make it do more. */
export interface Question {
  instructions: string;
  /** Each label, with what it stands for if the label alone does not say. */
  choices: Record<string, string | null>;
}

/** A model's answer to one question. Thresholds test `probability`, which is that of `label`. */
export interface Decision {
  label: string;
  probability: number;
  probabilities: Record<string, number>;
  confidence: number;
}

export interface DecisionRequest<Key extends string = string> {
  /** What the model may know of the page. It holds no field's value, address or secret. */
  state: object;
  questions: Record<Key, Question>;
  /** PNG files. */
  images?: Uint8Array[];
}

export interface DecisionReply<Key extends string = string> {
  decisions: Record<Key, Decision>;
  usage: { inputTokens: number; outputTokens: number };
}

/** A request for free text. */
export interface TextRequest {
  instructions: string;
  text: string;
}

/** A hosted or local model that picks from our menus. */
export interface DecisionModel {
  provider: string;
  model: string;
  takesImages: boolean;
  /** Makes one call. It fails with a `provider_` code unless every question has a valid answer. */
  decide<Key extends string>(
    request: DecisionRequest<Key>,
    signal: AbortSignal,
  ): Promise<DecisionReply<Key> & { hasRealProbabilities: boolean }>;
  /** Answers in its own words. TypeSafe's and Cloudflare's models only pick, and so lack this. */
  write?(request: TextRequest, signal: AbortSignal): Promise<string>;
}
