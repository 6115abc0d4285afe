import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { complete } from '../../src/cli/completion.ts';
import { wordsIn } from '../../src/cli/stdin-commands.ts';
import { parseArguments } from '../../src/cli/parse-arguments.ts';
import { allEntries } from '../../src/cli/catalogue.ts';
import { failureOf } from '../../src/base/errors.ts';
import { isFullRun } from '../support/fixtures.ts';

vi.mock('../../src/home/paths.ts', async (original) => ({
  ...(await original<object>()),
  distPath: (name: string) => join(import.meta.dirname, '../../dist', name),
  // Completion must not find a real home's engine.
  pathsOf: () => ({ socket: '/dev/null/none', home: '/dev/null' }),
}));
vi.mock('../../src/cli/terminal.ts', async (original) => ({ ...(await original<object>()), print: () => {} }));

const seeded = { seed: 10, numRuns: isFullRun ? 3000 : 400 };
const odd = ['', '-', '--', '=', '--=', '-h', '--json', 'e5', '5s', 'a b', 'a,b', '__proto__', '--constructor', '\n('];
const anyText = fc.oneof(fc.constantFrom(...odd), fc.string(), fc.string({ unit: 'grapheme' }));

/** A real command, then its own flags mixed with anything. */
const commandLine = fc.constantFrom(...allEntries()).chain(({ name, flags }) => {
  const flag = fc.constantFrom('--help', ...flags.flatMap(({ syntax }) => syntax.match(/--[\w-]+/) ?? []));
  const attached = fc.tuple(flag, anyText).map((pair) => pair.join('='));
  return fc.array(fc.oneof(flag, attached, anyText), { maxLength: 5 }).map((rest) => [...name.split(' '), ...rest]);
});

test('any arguments are read or refused as bad usage', () =>
  fc.assert(
    fc.asyncProperty(fc.oneof({ arbitrary: commandLine, weight: 9 }, fc.array(anyText)), async (args) => {
      const outcome = await parseArguments(args).then(() => undefined, failureOf);
      expect(outcome).toBeOneOf([undefined, expect.objectContaining({ code: 'bad_usage' })]);
    }),
    seeded,
  ));

test.for([
  [['ask'], 'prompt'],
  [['type', 'e5'], 'text'],
  [['fill', 'e5'], 'value'],
] as const)('after --, %s takes any text as it is', ([command, field]) =>
  fc.assert(
    fc.asyncProperty(anyText.filter(Boolean), async (text) => {
      expect((await parseArguments([...command, '--', text]))?.input[field]).toBe(text);
    }),
    seeded,
  ),
);

test("a workflow's own flags are gathered with their values", () =>
  fc.assert(
    fc.asyncProperty(fc.stringMatching(/^x[a-z]{1,8}$/), anyText, async (name, value) => {
      expect((await parseArguments(['do', 'flow', `--${name}=${value}`]))?.input.arg).toEqual([`${name}=${value}`]);
    }),
    seeded,
  ));

test('quoted words come back from a line as they were', () =>
  fc.assert(
    fc.property(fc.array(anyText), (words) => {
      const line = ['type', ...words.map((word) => `"${word.replaceAll(/["\\]/g, '\\$&')}"`)].join(' ');
      expect(wordsIn(line)).toEqual(['type', ...words]);
    }),
    seeded,
  ));

test('completion offers only words that a shell takes as they are', () =>
  fc.assert(
    fc.asyncProperty(commandLine, async (words) => {
      for (const line of await complete(words)) expect(line).toMatch(/^(:files|:folders|[\w.@=-]+(\t.+)?)$/);
    }),
    seeded,
  ));

test('a time in milliseconds may have a unit instead', async () => {
  const timeoutOf = async (time: string) => (await parseArguments(['read', '--timeout', time]))?.input.timeout;

  expect([await timeoutOf('1.5s'), await timeoutOf('90'), await timeoutOf('soon')]).toEqual([1500, '90', 'soon']);
});

test.for([
  ['ask Hi --follow-up one two', 'with the flag before every one'],
  ['ask --prompt Hi', 'The prompt needs no flag'],
  ['ask Hi --wait', 'It waits unless'],
  ['follow more_please', "The round's id comes first"],
  ['wait rmy3bskg2elho9gv3', 'surf result rmy3bskg2elho9gv3 --wait'],
  ['what_is_this', 'surf ask PROMPT'],
  ['list', 'surf rounds'],
  ['restart', 'surf down && surf up'],
] as const)('the wrong guess "%s" is told the right one', async ([line, advice]) => {
  const args = line.split(' ').map((word) => word.replaceAll('_', ' '));

  expect(JSON.stringify(await parseArguments(args).catch(failureOf))).toContain(advice);
});
