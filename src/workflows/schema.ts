import { z } from 'zod';
import { MAX_BRANCHES, MAX_ITERATIONS, MAX_RETRIES } from '../../machines/workflow/limits.ts';
import type { Json } from '../../machines/workflow/plan.ts';
import type { Path } from '../base/jsonc.ts';
import { DURATION_FORMS, parseDuration } from '../contract/duration.ts';
import { budgets, operation as semanticOperation } from '../contract/page/semantic-step.ts';
import { errorAt, suggestion, type Member, type Source } from './source.ts';

const value = z.unknown() as z.ZodType<Json>;
const fields = z.record(z.string(), value);
const name = z.string().regex(/^[A-Za-z_][\w-]*$/, 'expected a name of letters, digits, _ and -');
const placeholder = z.string().regex(/^%\{.*\}$/);
const expecting = (what: string) => ({ error: `expected ${what}` });
const time = z
  .union([z.string(), z.number()], expecting(DURATION_FORMS))
  .refine((given) => parseDuration(given) >= 0, `expected ${DURATION_FORMS}`);
const limit = z.int().min(1).max(MAX_BRANCHES).describe('How many may run at once');
const retries = z.int().min(0).max(MAX_RETRIES);

const as = name.optional().describe('Keep its value under this name');
const onError = z.enum(['stop', 'continue']).optional().describe('Whether its failure stops the run');
const collect = name.optional().describe('Keep the last value of each iteration or branch, as a list, under this name');
const timeout = time.optional().describe('Fail if nobody has answered after this long');

export const comparison = z.strictObject({
  value,
  exists: z.boolean().optional().describe('Whether the value is there, and not null'),
  equals: value.optional(),
  contains: value.optional(),
  matches: z.string().optional().describe('A regular expression'),
  above: value.optional(),
  below: value.optional(),
});

export const probe = z.strictObject({
  tool: z.string().describe('A command, as the command line names it'),
  args: fields.optional().describe('Its arguments and flags, by name'),
  repeatable: z.boolean().optional().describe('Your word that running it twice does no harm'),
});

/** The schema of each kind of step, by the member that marks the kind. The compiler checks `step` and `test` itself. */
function stepKinds(step: z.ZodType, test: z.ZodType) {
  const steps = z.array(step).min(1, 'expected at least one step');
  const kind = <Shape extends z.ZodRawShape>(shape: Shape) =>
    z.strictObject({
      name: z.string().optional().describe('What to call it'),
      description: z.string().optional(),
      if: test.optional().describe('Take the step only if this holds'),
      ...shape,
    });
  const loop = {
    steps,
    until: test.optional().describe('Checked after each iteration'),
    limit: limit.optional(),
    collect,
  };
  return {
    tool: kind({
      ...probe.shape,
      as,
      onError,
      retry: z
        .union(
          [retries, z.strictObject({ times: retries, delay: time.optional(), factor: z.number().min(1).optional() })],
          expecting(`an unquoted number up to ${MAX_RETRIES}, or { "times", "delay", "factor" }`),
        )
        .optional()
        .describe('Further attempts, for a step that is safe to repeat'),
    }),
    repeat: kind({
      repeat: z.union(
        [z.int().min(0).max(MAX_ITERATIONS), z.string().regex(/^\d{1,5}$/), placeholder],
        expecting(`0 to ${MAX_ITERATIONS}`),
      ),
      ...loop,
    }),
    each: kind({
      each: z.union([z.array(value).max(MAX_ITERATIONS), placeholder], expecting('a list, or "%{name}"')),
      as: name.optional().describe('The name of each item; by default, item'),
      ...loop,
    }),
    parallel: kind({ parallel: z.array(z.union([steps, step])).min(1), limit: limit.optional(), collect }),
    workflow: kind({ workflow: z.string().min(1).describe('A name, or a file'), args: fields.optional(), as }),
    sleep: kind({ sleep: z.union([time, z.string().regex(/%\{/)], expecting(DURATION_FORMS)) }),
    approve: kind({ approve: z.string().min(1).describe('The question'), timeout, as, onError }),
    input: kind({ input: z.string().min(1).describe('What is wanted'), timeout, as, onError }),
    set: kind({ set: z.record(name, value) }),
    yield: kind({
      yield: value.describe('The value of this iteration, branch or workflow, unless another step follows'),
    }),
    fail: kind({ fail: z.string().min(1).describe('Why') }),
    try: kind({ try: steps, catch: z.array(step) }),
    // oxlint-disable-next-line unicorn/no-thenable -- The word that people write. No step is ever awaited.
    then: kind({ if: test, then: steps, else: steps.optional() }),
  };
}

const argument = z
  .strictObject({
    description: z.string().optional(),
    required: z.boolean().optional(),
    default: value.optional(),
    type: z.enum(['string', 'number', 'boolean', 'list', 'files', 'json']).optional(),
    secret: z
      .boolean()
      .optional()
      .describe('Keep it out of Redis, the logs and the dashboard; so by default is a password or token'),
  })
  .refine(({ type, default: initial = false }) => type !== 'boolean' || typeof initial === 'boolean', {
    path: ['default'],
    error: 'expected true or false',
  });
export type Argument = z.infer<typeof argument>;

const workflowOf = (step: z.ZodType) =>
  z.strictObject({
    $schema: z.string().optional(),
    name: z.string().min(1).max(200).optional(),
    description: z.string().optional(),
    version: z.union([z.string(), z.number()]).optional(),
    args: z.record(name, argument).optional(),
    steps: z.array(step).min(1, 'expected at least one step'),
    output: value.optional().describe("The run's result; by default, the value of its last step"),
  });

const MAX_SEMANTIC_STEPS = 32;

const semanticMember = z
  .strictObject({ version: z.literal(1), ...budgets })
  .describe('Makes it a semantic workflow, all of whose steps are semantic.step');

const semanticStepOf = (args: z.ZodType) =>
  z.strictObject({
    id: z.string().min(1).max(100),
    tool: z.literal('semantic.step'),
    description: z.string().optional(),
    as: name.optional().describe('Keep its value, and the control that it finds, under this name'),
    args,
  });

export const stepSchemas = stepKinds(z.unknown(), z.unknown());
export const workflow = workflowOf(z.unknown());
export type Definition = z.infer<typeof workflow>;

export const semanticWorkflow = workflow.extend({
  semantic: semanticMember,
  steps: z.array(semanticStepOf(z.unknown())).min(1, 'expected at least one step').max(MAX_SEMANTIC_STEPS),
});

export const operation = workflow.partial({ steps: true }).extend({
  effect: z.enum(['read', 'write']),
  request: fields.optional(),
  /** Each step waits for its `target`. In a read, one that has moved is found again. */
  findTargets: z.boolean().optional(),
  /** The recording from which it was made. */
  record: z.string().optional(),
});

export const playbook = workflow.pick({ $schema: true, name: true, description: true, version: true }).extend({
  origin: z.string().optional(),
  ops: z.record(name, z.unknown()),
});

/** The JSON Schema of a workflow file, which is published for editors. */
export function jsonSchema(): object {
  const plain: z.ZodType = z
    .lazy(() =>
      z.union([
        z.string(),
        z.boolean(),
        comparison,
        z.strictObject({ not: plain }),
        z.strictObject({ all: z.array(plain) }),
        z.strictObject({ any: z.array(plain) }),
      ]),
    )
    .meta({ id: 'comparison' });
  const test = z.union([plain, probe, z.strictObject({ not: probe })]).meta({ id: 'condition' });
  const step: z.ZodType = z.lazy(() => z.union(Object.values(stepKinds(step, test)))).meta({ id: 'step' });
  const anyStep = z.union([step, semanticStepOf(semanticOperation)]);
  const whole = workflowOf(anyStep).extend({ semantic: semanticMember.optional() });
  return z.toJSONSchema(whole.meta({ title: 'surf workflow' }), { io: 'input', target: 'draft-7' });
}

const typeWords: Record<string, string> = {
  array: 'a list',
  object: 'an object',
  record: 'an object',
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return `expected one of: ${issue.values.join(', ')}`;
  if (issue.code === 'invalid_key') return issue.issues[0]?.message;
  if (issue.code === 'too_big' && issue.origin !== 'string') return `expected at most ${issue.maximum}`;
  if (issue.code === 'too_small' && issue.origin === 'number') return `expected at least ${issue.minimum}`;
  return issue.code === 'invalid_type' ? `expected ${typeWords[issue.expected] ?? issue.expected}` : undefined;
}

const SEE_DOCS = 'See docs/workflows.md, or let your editor check it against workflows/workflow.schema.json.';

/** Parses a part of a definition, or throws an error that points at the wrong member. */
export function parsePart<Schema extends z.ZodType>(schema: Schema, given: unknown, { source, path }: Member) {
  const parsed = schema.safeParse(given, { error: expectation, reportInput: true });
  if (parsed.success) return parsed.data;
  // An unknown member is reported first, since a misspelt one also shows as a missing one.
  const issue = parsed.error.issues.find(({ code }) => code === 'unrecognized_keys') ?? parsed.error.issues[0]!;
  const at = [...path, ...(issue.path as Path)];
  if (issue.code === 'unrecognized_keys') {
    const { shape } = issue.path[0] === 'args' ? argument : (schema as unknown as z.ZodObject);
    const known = issue.path.length === 0 || issue.path[0] === 'args' ? Object.keys(shape) : [];
    const hint = suggestion(
      issue.keys[0]!,
      known,
      known.length > 0 ? `The members here are: ${known.join(', ')}.` : SEE_DOCS,
    );
    throw errorAt({ source, path: [...at, issue.keys[0]!] }, `There is no "${issue.keys[0]}" here.`, hint);
  }
  const member = at.findLast((part) => typeof part === 'string');
  const what = issue.input === undefined ? 'is missing' : `is wrong: ${issue.message}`;
  throw errorAt({ source, path: at }, `${member === undefined ? 'The definition' : `"${member}"`} ${what}.`, SEE_DOCS);
}

export const parseWhole = <Schema extends z.ZodType>(schema: Schema, source: Source) =>
  parsePart(schema, source.value, { source, path: [] });
