import { isDeepStrictEqual } from 'node:util';
import { isObject, type Json } from '../../../machines/workflow/plan.ts';
import { messageOf } from '../errors.ts';
import { readJsonc } from '../jsonc.ts';
import { jsonSpansIn, type JsonSpan } from './json-spans.ts';
import type { Schema } from './schema.ts';
import { inexactNumberIn, valueTextOf, type Finding } from './value.ts';

/** More than this many values are a list of examples, and comparing them all would take long. */
const MAX_CANDIDATES = 200;

interface Candidate extends JsonSpan {
  text: string;
  value?: Json;
  /** Why it has no value. */
  flaw?: string;
}

/** Parses strictly: a comment often stands for what the model has left out, and a repeated name has two values. */
function candidateAt(answer: string, span: JsonSpan): Candidate {
  const text = valueTextOf(answer, { ...span, kind: 'json' });
  try {
    const value = JSON.parse(text) as Json;
    readJsonc(text, (_, what) => new Error(what));
    return { ...span, text, value };
  } catch (error) {
    return { ...span, text, flaw: `Its JSON is malformed or cut off: ${messageOf(error).replace(/\.?$/, '.')}` };
  }
}

const keysOf = (value: Json | undefined): string[] => (isObject(value) ? Object.keys(value).toSorted() : []);

/** Whether two values may be versions of one: both lists, or objects with a name in common. */
const areAlike = ({ value: one }: Candidate, { value: other }: Candidate): boolean =>
  (Array.isArray(one) && Array.isArray(other)) ||
  keysOf(one).some((key) => isObject(other) && Object.hasOwn(other, key));

/** Whether a value is the schema itself, whole or abridged. A lenient schema would accept that. */
function isEcho({ value }: Candidate, { json }: Schema): boolean {
  if (!isObject(value) || keysOf(json).length === 0) return false;
  const fields = keysOf(json.properties);
  const hasItsFields = fields.length > 0 && isDeepStrictEqual(keysOf(value.properties), fields);
  return isDeepStrictEqual(value, json) || (hasItsFields && value.type === json.type);
}

function candidatesIn(answer: string, schema: Schema | undefined): Candidate[] {
  const whole = candidateAt(answer, { start: 0, end: answer.length, indent: 0, standsAlone: true });
  const found = whole.flaw ? jsonSpansIn(answer).map((span) => candidateAt(answer, span)) : [whole];
  const all = found.filter((one) => !(one.isDoubtful && one.flaw) && !(schema && isEcho(one, schema)));
  const blocks = all.filter(({ standsAlone }) => standsAlone).slice(0, MAX_CANDIDATES);
  // Beside a block, what a sentence quotes is a remark, unless it could take the block's place.
  return all.filter((one) => one.standsAlone || blocks.length === 0 || blocks.some((block) => areAlike(one, block)));
}

function warningsFor({ text }: Candidate, others: number): string[] {
  const number = inexactNumberIn(text);
  return [
    ...(others > 0 ? ['The answer also has JSON that does not match the schema, which was passed over.'] : []),
    ...(number ? [`${number} has more digits than a double holds, so \`value\` has it as a string.`] : []),
  ];
}

/** Finds an answer's one JSON value, which must match the schema if there is one. It never guesses between two. */
export function findJson(answer: string, schema?: Schema): Finding {
  const all = candidatesIn(answer, schema);
  const several = { flaw: 'It has several different JSON values, and it is not clear which is meant.' };
  if (all.length === 0) return { flaw: `It has no JSON${schema ? ' value' : ''}.` };
  if (all.length > MAX_CANDIDATES) return several;
  // What is broken may be the real value, and what is whole only an example.
  const flaw = all.findLast((one) => one.flaw)?.flaw;
  if (flaw) return { flaw };

  const mismatches = schema?.check(all.map(({ value }) => value)) ?? [];
  const valid = all.filter((_, at) => !mismatches[at]);
  const chosen = valid.at(-1);
  const correction = all.findLastIndex(
    (one, at) => mismatches[at] && (!chosen || (one.start > chosen.start && areAlike(one, chosen))),
  );
  if (!chosen || correction >= 0) return { flaw: mismatches[correction]! };
  const exactly = ({ value, text }: Candidate): unknown => [value, inexactNumberIn(text) && text];
  if (valid.some((one) => !isDeepStrictEqual(exactly(one), exactly(chosen)))) return several;
  const { start, end, indent } = chosen;
  return { excerpt: { kind: 'json', start, end, indent }, warnings: warningsFor(chosen, all.length - valid.length) };
}
