import { expect, test } from 'vitest';
import { z } from 'zod';
import { currentContract, currentRecords } from './contract.ts';
import { breaches, type Contract } from './honours.ts';
import { pinnedVersions, readPin } from './pins.ts';
import { missingStates } from './shown.ts';

/** Changes made on purpose, by the version that they break. The changelog gives each one's upgrade step. */
const INTENDED: Record<string, string[]> = {
  // `surf mcp` also offers the web's tools by default.
  '0.1.0': ['input of mcp.tools has changed its default'],
};

test.for(pinnedVersions())('a program that was written against %s still works', (version) => {
  expect(breaches(readPin(version, 'contract'), currentContract())).toEqual(INTENDED[version] ?? []);
});

test('a stored record changes only with its version', () => {
  const pinned = Object.assign(
    {},
    ...pinnedVersions()
      .toReversed()
      .map((version) => readPin(version, 'records')),
  );
  const released = Object.entries(currentRecords()).filter(([name]) => name in pinned);

  for (const [name, schema] of released)
    expect(schema, "Raise the record's version, and add a migration.").toEqual(pinned[name]);
});

test('the newest pin has a round and a run in each state', () => {
  const hint = 'Leave one in that state in test/release/stock.ts, raise the version, and run: npm run pin';

  expect(missingStates(readPin(pinnedVersions().at(-1)!, 'shown')), hint).toEqual([]);
});

const tree = (leaf: z.ZodType): z.ZodType => {
  const node: z.ZodType = z.lazy(() => z.object({ leaf, nodes: z.array(node) }));
  return node;
};
const input = z.object({
  name: z.string().max(9),
  mode: z.enum(['a', 'b']).default('a'),
  time: z.union([z.string(), z.number()]).optional(),
  tree: tree(z.number()),
});
const output = z.object({ id: z.string(), state: z.enum(['on', 'off']), rows: z.array(z.object({ n: z.number() })) });

const contract = ({ takes = input as z.ZodType, gives = output as z.ZodType, exit = 2 } = {}): Contract => ({
  in: { takes: z.toJSONSchema(takes, { io: 'input' }) },
  out: { gives: z.toJSONSchema(gives) },
  exit: { is: exit },
});
const taking = (shape: z.ZodRawShape) => contract({ takes: input.extend(shape) });
const giving = (shape: z.ZodRawShape) => contract({ gives: output.extend(shape) });

test.for<[string, Contract]>([
  ['a new term', { ...contract(), more: { is: true } }],
  ['an optional input', taking({ more: z.string().optional() })],
  ['a wider input', taking({ name: z.string().nullish(), mode: z.enum(['a', 'b', 'c']).default('a') })],
  ['a new output', giving({ more: z.string(), state: z.enum(['on', 'off', 'idle']) })],
])('%s is no breach', ([, changed]) => {
  expect(breaches(contract(), changed)).toEqual([]);
});

test.for<[string, Contract]>([
  ['exit is gone', { in: contract().in!, out: contract().out! }],
  ['exit was 2, and is 1', contract({ exit: 1 })],
  ['in.time is gone', contract({ takes: input.omit({ time: true }) })],
  ['in.more is now required', taking({ more: z.string() })],
  ['in.name is narrower in its maxLength', taking({ name: z.string().max(8) })],
  ['in.name is narrower in its pattern', taking({ name: z.string().regex(/a/) })],
  ['in.mode is narrower in its choices', taking({ mode: z.enum(['a']).default('a') })],
  ['in.mode has changed its default', taking({ mode: z.enum(['a', 'b']).default('b') })],
  ['in.time has changed its type', taking({ time: z.string().optional() })],
  ['in.tree.leaf has changed its type', taking({ tree: tree(z.int()) })],
  ['out.id is gone', contract({ gives: output.omit({ id: true }) })],
  ['out.id may now be absent', giving({ id: z.string().optional() })],
  ['out.id has changed its type', giving({ id: z.string().nullable() })],
  ['out.state has lost a value', giving({ state: z.enum(['on', 'idle']) })],
  ['out.rows[].n has changed its type', giving({ rows: z.array(z.object({ n: z.string() })) })],
])('it is a breach that %s', ([breach, changed]) => {
  expect(breaches(contract(), changed)).toContain(breach);
});
