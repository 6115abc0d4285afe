import fc from 'fast-check';
import { expect, test } from 'vitest';
import { models } from '../../src/providers/chatgpt/models.ts';

test.for([
  ['pro', null, null, 'pro'],
  ['pro', 'extended', null, 'pro'],
  ['thinking', null, null, 'medium'],
  ['think', 'extra-high', null, 'xhigh'],
  ['gpt-5.3', null, null, 'instant'],
  ['constructor', null, 'constructor', null],
  [' gpt-5.5 ', 'Heavy Reasoning', 'gpt-5.5', 'xhigh'],
  [null, '高い', null, 'high'],
  [null, '非常に高い', null, 'xhigh'],
])('--model %s --effort %s is %s at %s', ([model = null, effort = null, ...meant]) => {
  expect(Object.values(models.choiceOf({ model, effort }))).toEqual(meant);
});

test.for([
  [null, 'highest', 'instant, medium, high, xhigh, pro'],
  ['instant', 'pro', 'is an effort itself'],
  ['thinking', 'pro', 'is an effort itself'],
  ['--', null, 'names no model'],
])('--model %s --effort %s is refused', ([model = null, effort = null, says]) => {
  expect(() => models.choiceOf({ model, effort })).toThrow(says!);
});

test.for([
  ['gpt-6-astra', ['6']],
  ['gpt-5-6', ['GPT-5.6 Sol']],
  ['latest', ['最新']],
  ['o3', ['o3']],
  ['5', []],
  ['gpt-5.4', []],
  ['5.4 pro', ['GPT-5.4 Pro']],
] as const)('%s means %j', ([name, labels]) => {
  expect(models.match(name, ['最新', '6.2', '6', 'GPT-5.6 Sol', 'GPT-5.4 Pro', 'o3']).labels).toEqual(labels);
});

test('a version is never taken for another, however it is spelt', () => {
  const version = fc
    .tuple(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 12 }))
    .map((parts) => parts.join('.'));
  const property = fc.property(
    fc.uniqueArray(version, { minLength: 2 }),
    fc.boolean(),
    ([wanted, ...others], dashed) => {
      const name = `gpt-${dashed ? wanted!.replace('.', '-') : wanted}`;
      const labels = others.map((other) => `GPT-${other}`);
      expect(models.match(name, labels).labels).toEqual([]);
      expect(models.match(name, [...labels, `GPT-${wanted} Sol`]).labels).toEqual([`GPT-${wanted} Sol`]);
    },
  );
  fc.assert(property, { seed: 6 });
});

test.for([
  ['pro', 'gpt-5-6-thinking', null, true],
  ['high', 'gpt-5-6-pro', null, true],
  ['high', 'gpt-5-6-thinking', 'standard', true],
  ['high', 'gpt-5-6', null, true],
  ['high', 'gpt-5-5-thinking', 'extended', true],
  ['high', 'gpt-5-6-thinking', 'extended', false],
  ['instant', 'gpt-5-6-thinking', null, false],
  ['pro', 'auto', null, false],
] as const)('GPT-5.6 at %s against %s, %s: contradicted is %s', ([effort, model, served, expected]) => {
  expect(models.contradicts({ model: 'GPT-5.6 Sol', effort }, { model, effort: served })).toBe(expected);
});
