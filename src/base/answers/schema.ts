import { createRequire } from 'node:module';
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import { closest, distance } from 'fastest-levenshtein';
import { isObject, type Fields } from '../../../machines/workflow/plan.ts';
import { errnoOf, messageOf, SurfError } from '../errors.ts';
import { runInterruptibly } from '../interruptible.ts';
import { MAX_SCHEMA_BYTES } from '../limits.ts';

// Ajv is slow to load, and few rounds have a schema.
const require = createRequire(import.meta.url);

const MAX_CHECK_MS = 2000;
const LISTED_ERRORS = 10;
const MAX_ERROR_CHARS = 300;
const TOO_SLOW = `Its JSON could not be checked in ${MAX_CHECK_MS / 1000} s: a "pattern" of the schema is too slow on it.`;

/** The keywords that say what a value is. An object with none is an example or a wrapper, and would accept anything. */
const SHAPES = 'type properties items prefixItems additionalProperties enum const $ref anyOf oneOf allOf'.split(' ');
/** Where the requests and tools of OpenAI and Anthropic keep a schema. */
const WRAPPERS = ['response_format', 'format', 'json_schema', 'function', 'schema', 'parameters', 'input_schema'];
/** Annotations of OpenAPI and zod, which only look like misspelt keywords. */
const ANNOTATIONS = ['example', 'id'];

/** A JSON Schema that is known to be usable. */
export interface Schema {
  json: Fields;
  /** For each value, how it fails to match, or undefined if it matches. */
  check(values: unknown[]): (string | undefined)[];
}

const badSchema = (flaw: string, hint?: string): SurfError =>
  new SurfError('bad_schema', `The schema cannot be used: ${flaw.replace(/\.?$/, '.')}`, { hint });

/** The schema itself, out of whatever wraps it. */
export function unwrapSchema(given: object): Fields {
  const schema = given as Fields;
  const isWrapper = schema.type === 'json_schema' || schema.type === 'function';
  if (!isWrapper && (Object.keys(schema).length === 0 || SHAPES.some((keyword) => keyword in schema))) return schema;
  const inner = WRAPPERS.map((name) => schema[name]).find(isObject);
  if (inner) return unwrapSchema(inner);
  throw badSchema(
    'it has no "type", "properties" or the like, so it is no JSON Schema',
    'Write it as: {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}',
  );
}

/** Unicode mode refuses escapes that are usual elsewhere, such as `\-` and `\_`. */
function regExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}
regExp.code = 'regExp';

/** The validators that may read a schema, likeliest first. One that names no draft may still have draft-07's tuples. */
function draftsFor(address: string): (new (options: Options) => Ajv)[] {
  if (address.includes('draft-04')) return [require('ajv-draft-04')];
  if (/draft-0[67]/.test(address)) return [require('ajv')];
  if (address.includes('2020-12')) return [require('ajv/dist/2020')];
  return [...(address.includes('2019-09') ? [] : [require('ajv/dist/2020')]), require('ajv/dist/2019')];
}

/** An unknown keyword is an annotation, unless it is so near a real one that a rule would silently go unchecked. */
function assertNotMisspelt(ajv: Ajv, keyword: string): void {
  const meant = closest(keyword, Object.keys(ajv.RULES.all));
  const isTypo = distance(keyword.toLowerCase().replaceAll('_', ''), meant.toLowerCase()) <= (meant.length > 6 ? 2 : 1);
  if (isTypo && !ANNOTATIONS.includes(keyword)) throw new Error(`"${keyword}" is no keyword. Is "${meant}" meant?`);
}

function compileWith(Draft: new (options: Options) => Ajv, schema: Fields): ValidateFunction {
  const unknown: string[] = [];
  const warn = (message: unknown): number =>
    unknown.push(...(/(?<=unknown keyword: ").*(?=")/.exec(String(message)) ?? []));
  // A format that ajv-formats does not replace below, such as pydantic's `path`, is an annotation.
  const formats = JSON.stringify(schema).match(/(?<="format":")[^"]*/g) ?? [];
  const ajv = new Draft({
    formats: Object.fromEntries(formats.map((name) => [name, true as const])),
    allErrors: true,
    inlineRefs: false,
    ownProperties: true,
    multipleOfPrecision: 9,
    strict: false,
    strictSchema: 'log',
    logger: { log: warn, warn, error: warn },
    code: { regExp },
  });
  (require('ajv-formats') as (ajv: Ajv) => void)(ajv);
  if (ajv.opts.schemaId !== 'id') ajv.removeKeyword('id');
  if (!ajv.validateSchema(schema)) throw new Error(errorText(ajv.errors![0]!));
  const validate = ajv.compile(schema);
  for (const keyword of unknown) assertNotMisspelt(ajv, keyword);
  return validate;
}

function compile(json: Fields): ValidateFunction {
  // With `$async`, Ajv would return a promise, which passes for a match.
  const { $schema: address, $async: _, ...schema } = json;
  const errors: unknown[] = [];
  for (const Draft of draftsFor(typeof address === 'string' ? address : '')) {
    try {
      return compileWith(Draft, schema);
    } catch (error) {
      errors.push(error);
    }
  }
  const flaw = messageOf(errors[0]);
  const hint = 'surf follows no "$ref" to another file or address. Put what it names under "$defs".';
  throw badSchema(flaw.replace(/\?$/, ''), flaw.startsWith("can't resolve reference") ? hint : undefined);
}

function errorText({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
  const text = `${instancePath || 'the value'} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
  return text.slice(0, MAX_ERROR_CHARS).toWellFormed();
}

function mismatchOf(validate: ValidateFunction, value: unknown): string | undefined {
  if (validate(value)) return undefined;
  const errors = [...new Set(validate.errors!.map(errorText))];
  const rest = errors.length > LISTED_ERRORS ? `; and ${errors.length - LISTED_ERRORS} more` : '';
  return `Its JSON does not match the schema: ${errors.slice(0, LISTED_ERRORS).join('; ')}${rest}.`;
}

/** The schema that was compiled last, since all the rounds of a batch have the same. */
let latest: { text: string; schema: Schema } | undefined;

/** Compiles a schema from its JSON text, or throws `bad_schema`. */
export function compileSchema(text: string): Schema {
  if (latest?.text === text) return latest.schema;
  if (Buffer.byteLength(text) > MAX_SCHEMA_BYTES) throw badSchema(`it has more than ${MAX_SCHEMA_BYTES} bytes`);
  const json = JSON.parse(text) as Fields;
  const validate = compile(json);
  function check(values: unknown[]): (string | undefined)[] {
    try {
      return runInterruptibly(() => values.map((value) => mismatchOf(validate, value)), MAX_CHECK_MS);
    } catch (error) {
      const isSlow = errnoOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      return values.map(() => (isSlow ? TOO_SLOW : `Its JSON could not be checked: ${messageOf(error)}.`));
    }
  }
  latest = { text, schema: { json, check } };
  return latest.schema;
}
