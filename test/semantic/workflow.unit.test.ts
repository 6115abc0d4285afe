import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parseAndPrepareRun } from '../../src/workflows/index.ts';

const home = mkdtempSync(join(tmpdir(), 'surf-test-'));
afterAll(() => rmSync(home, { recursive: true }));

const target = { query: 'Quantity' };
const fill = { op: 'fill', target, input: 'quantity' };
const find = { op: 'find', target };
const step = (args: object, more = {}) => ({ id: 'one', tool: 'semantic.step', args, ...more });
const flow = (steps: object[], more = {}) => ({ semantic: { version: 1 }, steps, ...more });
const prepare = (definition: object, flags = {}) => parseAndPrepareRun('do', { definition, ...flags }, { home });
const secretArgument = { args: { password: {} } };

test.for<[string, object]>([
  ['"version" is wrong', flow([step(find)], { semantic: { version: 2 } })],
  ['expected at most 120000', flow([step(find)], { semantic: { version: 1, deadlineMs: 120_001 } })],
  ['expected at most 32', flow(Array.from({ length: 33 }, (_, n) => step(find, { id: `s${n}` })))],
  ['"tool" is wrong', flow([step(find, { tool: 'click' })])],
  ['There is no "retry"', flow([step(find, { retry: 2 })])],
  ['Two steps have the id', flow([step(find), step(find)])],
  ['"a" is taken', flow([step(find, { as: 'a' }), step(find, { id: 'two', as: 'a' })])],
  ['"op" is wrong', flow([step({ op: 'hover', target })])],
  ['There is no "value"', flow([step({ ...fill, value: '2' })])],
  ['"expect" is missing', flow([step({ op: 'click', target })])],
  ['"expect" is wrong', flow([step({ op: 'click', target, expect: { kind: 'textContains' } })])],
  ['needs a "target"', flow([step({ op: 'assert', mode: 'local', predicate: { kind: 'visible' } })])],
  ['No earlier step finds "later"', flow([step({ op: 'open', target: { binding: 'later' } })])],
  ['No earlier step finds "a"', flow([step({ op: 'assert', mode: 'semantic', claim: 'So', bindings: ['a'] })])],
  ['a model would be sent it', flow([step({ op: 'find', target: { query: '%{password}' } })], secretArgument)],
  ['a model would be sent it', { steps: [{ tool: 'semantic.act', args: { goal: '%{password}' } }], ...secretArgument }],
  ['cannot be a step', { steps: [{ tool: 'semantic.step', args: find }] }],
])('a dry run finds: %s', ([message, definition]) =>
  expect(prepare(definition, { dry_run: true })).rejects.toThrow(message),
);

const allowed = { allow_semantic: true, allow_write: true };

test.for<[string, object]>([
  ['Add --allow-semantic', { allow_write: true }],
  ['clicks, fills or checks', { allow_semantic: true }],
  ['needs the input "quantity"', { ...allowed, inputs: { amount: '2' } }],
  ['must be text', { ...allowed, inputs: { quantity: null } }],
  ['stops at its first failure', { ...allowed, on_error: 'continue' }],
])('a run is refused before its first step: %s', ([message, flags]) =>
  expect(prepare(flow([step(fill)]), flags)).rejects.toThrow(message),
);

test('a dry run needs no leave, and a plan holds no input and repeats no write', async () => {
  const definition = flow([step(find, { as: 'field' }), step(fill, { id: 'two' })]);
  expect((await prepare(definition, { dry_run: true })).rehearsal.steps).toEqual(['one: find → field', 'two: fill']);
  const { plan, secrets } = await prepare(definition, { ...allowed, inputs: { quantity: 'seven' } });
  expect(JSON.stringify(plan)).not.toContain('seven');
  expect(Object.values(secrets)).toEqual(['{"quantity":"seven"}']);
  expect(plan.nodes.slice(1)).toMatchObject([{ repeatable: true }, { repeatable: false }]);
});
