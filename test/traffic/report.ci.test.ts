import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Check } from '../../src/contract/views/checks.ts';
import type { Conditions } from '../../src/simulator/conditions.ts';
import { everythingIn } from '../providers/decoded.ts';
import { isFullRun, test } from '../support/fixtures.ts';

const SAMPLE = '{"file": "src/__init__.py"}\n\n|left|right|\n|-|-|\n|one|two|';
/** The other conversation, and the simulated account's address, town and tokens. */
const PRIVATE = /marmalade|someone|example\.com|Simulated Town|secret-|a-closing-token/i;

const cases: [site: string, conditions: Partial<Conditions>][] = [
  ['gemini', {}],
  ['chatgpt', {}],
  ['chatgpt', { wire: 'handoff' }],
  ['claude', {}],
  ['claude', { transport: 'older' }],
  ['gemini', { transport: 'older' }],
  ['gemini', { transport: 'oldest' }],
  ['grok', {}],
  ['grok', { transport: 'older' }],
  ['grok-x', {}],
  ['perplexity', {}],
  ['perplexity', { transport: 'older' }],
  ['kimi', {}],
  ['aistudio', {}],
  ['deepseek', {}],
];

const outcomeOf = (checks: Check[]) =>
  Object.fromEntries(checks.map(({ name, ok, detail }) => [name, `${ok} ${detail}`]));

test.for(cases.slice(0, isFullRun ? undefined : 1))(
  'a report of %s (%j) is one send, has nothing private, and replays with no engine',
  async ([provider, conditions], { world }) => {
    world.site.set(conditions);
    const earlier = `Marmalade ${crypto.randomUUID()}`;
    world.site.script(earlier, { answer: 'Marmalade needs oranges.' });
    expect((await world.settled(await world.ask(earlier, { provider }))).state).toBe('captured');
    world.site.script('Repeat the following', { answer: SAMPLE });
    const sent = world.site.ledger.length;

    const recorded = await world.surf(['doctor', '--provider', provider, '--send', '--json']);
    const home = join(world.folder, 'no-engine');
    const replayed = await world.surf(['doctor', '--replay', recorded.json.report, '--json'], {
      env: { SURF_HOME: home },
    });

    expect(world.site.ledger.length).toBe(sent + 1);
    expect(everythingIn(readFileSync(recorded.json.report)).match(PRIVATE)?.[0]).toBeUndefined();
    expect(outcomeOf(replayed.json.checks)).toMatchObject({
      stream: expect.stringContaining(JSON.stringify(SAMPLE)),
      page: expect.stringMatching(/^true .*left/),
      agreement: expect.stringMatching(/^true These agree: stream, .*page, round/),
    });
    expect([recorded.code, replayed.code, existsSync(join(home, 'run'))]).toEqual([0, 0, false]);
  },
);

test.runIf(isFullRun)(
  'a report shows a format that has drifted, and its page still gives the answer',
  async ({ world }) => {
    world.site.set({ drifts: true });
    const { json } = await world.surf(['doctor', '--provider', 'kimi', '--send', '--json']);
    const replayed = await world.surf(['doctor', '--replay', json.report, '--json']);

    expect(outcomeOf(replayed.json.checks)).toMatchObject({
      stream: 'false It gives no whole answer: the reply is unrecognised.',
      agreement: expect.stringMatching(/^true These agree: .*page, round/),
    });
    expect(readFileSync(json.report, 'utf8')).not.toMatch(PRIVATE);
    expect(everythingIn(readFileSync(json.report))).toContain('block.prose.content');
  },
);

test.runIf(isFullRun)('signed out, the doctor sends nothing, now or later', async ({ world }) => {
  world.site.set({ access: 'guest' });
  const { json } = await world.surf(['doctor', '--provider', 'perplexity', '--send', '--json']);
  const { rounds } = await world.call('rounds', {});

  expect([json.error.code, rounds[0].state]).toEqual(['signed_out', 'cancelled']);
});

test('flags that do not go together, and a file that is no report, are refused', async ({ world }) => {
  const file = join(world.folder, 'other.json');
  writeFileSync(file, '{"log": {}}');
  const runs = [['--send'], ['--replay', file, '--provider', 'kimi'], ['--replay', file], ['--replay', world.folder]];
  const results = await Promise.all(runs.map((flags) => world.surf(['doctor', ...flags, '--json'])));

  expect(results.map(({ json }) => json.error.code)).toEqual(['bad_usage', 'bad_usage', 'file_damaged', 'bad_usage']);
});
