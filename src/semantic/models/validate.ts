import { SurfError } from '../../base/errors.ts';
import type { DecisionModel, DecisionRequest } from './types.ts';

export const MAX_QUESTIONS = 64;
export const MAX_LABELS = 255;
const MAX_IMAGES = 4;

/** Refuses a request that is beyond the models' limits, before anything is sent. */
export function assertWithinLimits({ questions, images = [] }: DecisionRequest, model: DecisionModel): void {
  const refuse = (message: string, hint?: string): never => {
    throw new SurfError('semantic_invalid_request', message, { hint });
  };
  const counts = Object.values(questions).map(({ choices }) => Object.keys(choices).length);
  if (counts.length < 1 || counts.length > MAX_QUESTIONS) refuse(`A call has 1 to ${MAX_QUESTIONS} questions.`);
  if (counts.some((count) => count < 2 || count > MAX_LABELS)) refuse(`A question has 2 to ${MAX_LABELS} choices.`);
  if (images.length > MAX_IMAGES) refuse(`A call has at most ${MAX_IMAGES} images.`);
  if (images.length > 0 && !model.takesImages)
    refuse(`${model.model} takes no images.`, 'Choose a model that sees, such as: --model clef');
}

/** Whether two objects have the same keys, in any order. */
export const hasSameKeys = (one: object, other: object): boolean =>
  Object.keys(one).length === Object.keys(other).length && Object.keys(one).every((key) => Object.hasOwn(other, key));

/** Like `Array.map`, for an object's values. */
export const mapValues = <Key extends string, From, To>(
  values: Record<Key, From>,
  change: (value: From, key: Key) => To,
): Record<Key, To> =>
  Object.fromEntries(Object.entries<From>(values).map(([key, value]) => [key, change(value, key as Key)])) as never;
