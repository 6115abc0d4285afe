import { SurfError } from '../base/errors.ts';
import { SLOT_NAME } from '../contract/page/semantic-step.ts';

const MAX_INPUTS = 16;
const MAX_INPUT_BYTES = 16 * 1024;

/** The probability that each kind of decision needs. */
const DEFAULT_THRESHOLDS = {
  find: 0.7,
  filter: 0.65,
  'verify-positive': 0.85,
  'verify-negative': 0.85,
  'prerequisite-supported': 0.75,
  'prerequisite-blocked': 0.9,
  write: 0.95,
  'exact-ref-write': 0.65,
};
export type Thresholds = typeof DEFAULT_THRESHOLDS;

const MODEL_THRESHOLDS = new Map<string, Partial<Thresholds>>([
  ['clef', { 'exact-ref-write': 0.79 }],
  ['clef-flash', { 'verify-negative': 0.94 }],
]);

export const invalidRequest = (message: string, hint?: string): SurfError =>
  new SurfError('semantic_invalid_request', message, { hint });

/** Splits each `NAME=VALUE` of a flag. No message quotes a value. */
function pairsOf(given: string[], flag: string): [string, string][] {
  const pairs = given.map((pair): [string, string] => {
    const at = pair.indexOf('=');
    if (at < 1) throw invalidRequest(`${flag} takes NAME=VALUE.`);
    return [pair.slice(0, at), pair.slice(at + 1)];
  });
  if (new Map(pairs).size < pairs.length) throw invalidRequest(`${flag} gives one name twice.`);
  return pairs;
}

/** A model's thresholds, with those that `--threshold` gives in their place. */
export function thresholdsOf(model: string, given: string[] = []): Thresholds {
  const overrides = pairsOf(given, '--threshold').map(([name, written]) => {
    if (!Object.hasOwn(DEFAULT_THRESHOLDS, name))
      throw invalidRequest(
        `There is no threshold "${name}".`,
        `They are: ${Object.keys(DEFAULT_THRESHOLDS).join(', ')}.`,
      );
    const value = Number(written);
    if (!(value > 0 && value <= 1)) throw invalidRequest(`--threshold ${name} takes a number above 0, up to 1.`);
    return [name, value];
  });
  return { ...DEFAULT_THRESHOLDS, ...MODEL_THRESHOLDS.get(model), ...Object.fromEntries(overrides) };
}

/** Checks the values that may be filled in. A number or a boolean is taken as its text. */
export function checkInputs(given: unknown): Record<string, string> {
  if (typeof given !== 'object' || given === null || Array.isArray(given))
    throw invalidRequest('The inputs must be a JSON object, such as {"quantity":"2"}.');
  const entries = Object.entries(given);
  if (entries.length > MAX_INPUTS) throw invalidRequest(`There may be ${MAX_INPUTS} inputs at most.`);
  for (const [name, value] of entries) {
    if (!SLOT_NAME.test(name)) throw invalidRequest("An input's name has up to 64 letters, digits, _ and -.");
    if (typeof value === 'object') throw invalidRequest(`The input "${name}" must be text.`);
    if (Buffer.byteLength(String(value)) > MAX_INPUT_BYTES)
      throw invalidRequest(`The input "${name}" has more than ${MAX_INPUT_BYTES} bytes.`);
  }
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

export function inputsOf(given: string[]): Record<string, string> {
  const pairs = pairsOf(given, '--input');
  const inputs = checkInputs(Object.fromEntries(pairs));
  const [empty] = pairs.find(([, value]) => value === '') ?? [];
  if (empty) throw invalidRequest(`--input ${empty} is empty.`, 'Check the variable. To empty a field: surf clear REF');
  return inputs;
}

/** What the user has allowed. With no `refs`, a write may go to any control. */
export interface Leave {
  mayWrite: boolean;
  refs: string[];
}

export function leaveOf({ allow_write, allow_ref }: { allow_write: boolean; allow_ref: string[] }): Leave {
  if (allow_ref.length > 0 && !allow_write) throw invalidRequest('--allow-ref only narrows --allow-write. Give both.');
  return { mayWrite: allow_write, refs: [...new Set(allow_ref.map((ref) => ref.replace('@', '')))] };
}

export const mayWriteTo = ({ mayWrite, refs }: Leave, ref: string): boolean =>
  mayWrite && (refs.length === 0 || refs.includes(ref));

export const needsAllowRef = (ref: string): string =>
  `Only a model that gives real probabilities may choose what to write to. If ${ref} is right, add --allow-ref ${ref}`;
