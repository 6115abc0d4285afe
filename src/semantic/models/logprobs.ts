import { z } from 'zod';
import { literally } from '../../../machines/pattern.ts';

/** A log-probability under this is a server's way to write zero. */
const LEAST_LOGPROB = -100;

const candidateSchema = z.object({ token: z.string(), logprob: z.number().max(1e-3).nullable() });
export const tokensSchema = z.array(candidateSchema.extend({ top_logprobs: z.array(candidateSchema) }));
export type Token = z.infer<typeof tokensSchema>[number];

const probabilityOf = ({ logprob }: Pick<Token, 'logprob'>): number =>
  logprob === null || logprob < LEAST_LOGPROB ? 0 : Math.min(1, Math.exp(logprob));

/** A label as the reply spells it, from after its opening quote to its closing one. */
const spelling = (label: string): string => JSON.stringify(label).slice(1);

/**
 * Each label's probability, from the tokens with which a model wrote `"key": "label"`. At each token of the label, the
 * other candidates' shares go to the labels that they would have begun. What is left says nothing, and is spread over
 * all labels: scaling it away would make a model that wanted to write something else look sure.
 *
 * Undefined if the tokens give no real probabilities, as from a server that reports only its sampler's certain pick.
 */
export function labelProbabilities(
  tokens: Token[],
  key: string,
  label: string,
  labels: string[],
): Record<string, number> | undefined {
  const text = tokens.map(({ token }) => token).join('');
  const member = new RegExp(`${literally(JSON.stringify(key))}\\s*:\\s*"(?=${literally(spelling(label))})`, 'g');
  const found = [...text.matchAll(member)].at(-1);
  if (!found) return undefined;
  const start = found.index + found[0].length;
  const end = start + spelling(label).length;

  const shares = new Map(labels.map((one) => [one, 0]));
  const give = (receivers: string[], share: number): void =>
    receivers.forEach((one) => shares.set(one, shares.get(one)! + share / receivers.length));
  let [offset, reached, hasAlternative] = [0, 1, false];
  for (const written of tokens) {
    const before = text.slice(0, offset);
    offset += written.token.length;
    if (offset <= start || before.length >= end) continue;
    for (const other of written.top_logprobs.filter(({ token }) => token !== written.token)) {
      hasAlternative ||= probabilityOf(other) > 0;
      const otherText = before + other.token;
      if (!otherText.startsWith(text.slice(0, start))) continue;
      const begun = otherText.slice(start);
      const fitting = labels.filter((one) => spelling(one).startsWith(begun) || begun.startsWith(spelling(one)));
      give(fitting, reached * probabilityOf(other));
    }
    reached *= probabilityOf(written);
  }
  give([label], reached);

  const total = [...shares.values()].reduce((sum, share) => sum + share);
  if (!hasAlternative || total > 1.01) return undefined;
  give(labels, Math.max(0, 1 - total));
  return Object.fromEntries([...shares].map(([one, share]) => [one, share / Math.max(1, total)]));
}
