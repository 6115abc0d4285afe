import { z } from 'zod';
import { providerUse } from './semantic-views.ts';

export const SLOT_NAME = /^[A-Za-z_][\w-]{0,63}$/;
const name = z.string().regex(SLOT_NAME, 'expected a name of letters, digits, _ and -');
const words = z.string().min(1).max(4096);

const query = z.strictObject({
  query: words.describe('The control, in your own words'),
  role: z.string().min(1).optional(),
  type: z.string().min(1).optional().describe("An input's type, or else the element's tag"),
});
const target = z
  .union([query, z.strictObject({ binding: name.describe('The "as" of an earlier find') })], {
    error: 'expected { "query", "role", "type" } or { "binding" }',
  })
  .meta({ id: 'semanticTarget' });
export type StepTarget = z.infer<typeof target>;

const claim = z.strictObject({ mode: z.literal('semantic'), claim: words });

const test = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.strictObject({ mode: z.literal('local').optional(), kind: z.literal(kind), target: target.optional(), ...shape });
const texts = { equals: z.string().optional(), contains: words.optional(), input: name.optional() };
const oneText = [
  (given: object) => Object.keys(texts).filter((way) => way in given).length === 1,
  'expected just one of "equals", "contains" and "input"',
] as const;

const predicate = z
  .discriminatedUnion(
    'kind',
    [
      test('urlPath', texts)
        .omit({ target: true })
        .refine(...oneText),
      test('visible', { equals: z.boolean().optional() }),
      test('checkedEquals', { equals: z.boolean() }),
      test('valueEquals', texts)
        .omit({ contains: true })
        .refine(...oneText),
      test('textExact', texts)
        .omit({ contains: true })
        .refine(...oneText),
      test('textContains', texts).refine(...oneText),
    ],
    { error: 'expected a "kind": urlPath, visible, checkedEquals, valueEquals, textExact or textContains' },
  )
  .meta({ id: 'predicate' });
export type Predicate = z.infer<typeof predicate>;

const expectation = z
  .union([claim, predicate], {
    error:
      'expected { "mode": "semantic", "claim" }, or a "kind" (urlPath, visible, checkedEquals, valueEquals, textExact, textContains) with its "equals", "contains" or "input"',
  })
  .meta({ id: 'expectation' });
export type Expectation = z.infer<typeof expectation>;

const op = <Op extends string, Shape extends z.ZodRawShape>(word: Op, shape: Shape) =>
  z.strictObject({ op: z.literal(word), ...shape });
const search = z.strictObject({
  mode: z.literal('scroll').optional(),
  maxObservations: z.int().min(1).max(32).optional(),
});

/** The schema of each operation that a semantic step can be. */
export const operations = {
  find: op('find', { target: query, search: search.optional() }),
  open: op('open', { target, expect: expectation.optional() }),
  ensureChecked: op('ensureChecked', { target, checked: z.boolean(), expect: expectation.optional() }),
  fill: op('fill', { target, input: name.describe('The name of a value on stdin'), expect: expectation.optional() }),
  click: op('click', { target, expect: expectation }),
  assertClaim: op('assert', { ...claim.shape, bindings: z.array(name).max(16).optional() }),
  assertLocal: op('assert', { mode: z.literal('local'), predicate, target: target.optional() }),
};
export const operation = z.union(Object.values(operations));
export type Operation = z.infer<typeof operation>;

export const isWrite = ({ op: word }: Operation): boolean => ['ensureChecked', 'fill', 'click'].includes(word);

export const budgets = {
  deadlineMs: z.int().min(1).max(120_000).default(60_000).describe('The time that all steps may take together'),
  maxProviderCalls: z.int().min(1).max(64).default(32),
};

/** The control that a `find` step found. `handle` is its ref. */
const binding = z.object({ handle: z.string(), role: z.string(), name: z.string(), type: z.string() });
export type Binding = z.infer<typeof binding>;

const spent = z.object({ providerCalls: z.int(), ms: z.int() });

/** What the compiler gives a step: its operation, the run's leave and budgets, and the results of earlier steps. */
export const stepFields = {
  operation,
  /** The bindings that the operation names. One is missing if its step was skipped. */
  bindings: z.record(z.string(), z.object({ target: query, found: binding.optional() })).default({}),
  /** The run's inputs, as one JSON text, so that the run keeps them as one secret. */
  inputs: z.string().default('{}'),
  allow_write: z.boolean().default(false),
  allow_ref: z.array(z.string()).default([]),
  ...budgets,
  /** The origin on which the step before ended. */
  origin: z.string().optional(),
  spent: z.array(spent.nullable()).default([]),
};
export type StepInput = z.output<z.ZodObject<typeof stepFields>>;

const stepOutcome = z.object({
  status: z.enum(['completed', 'verified', 'skipped_already_satisfied']),
  binding: binding.optional(),
  coverage: z.object({ observations: z.int(), complete: z.boolean() }).optional(),
  probability: z.number().optional(),
  write: z
    .object({ state: z.enum(['not_dispatched', 'acknowledged_verified']), replayAllowed: z.literal(false) })
    .optional(),
});
export type StepOutcome = z.infer<typeof stepOutcome>;
export const stepView = stepOutcome.extend({ ...providerUse.shape, spent, origin: z.string(), tab_id: z.int() });
