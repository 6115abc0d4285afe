import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { keys } from '../../src/store/keys.ts';
import { gate, MARKED, say, testWith } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { nameOf } from './support.ts';

const HOUR_MS = 3_600_000;
const [HOURLY, DAILY] = [30, 40];

// These follow one home, in order: it gets a second profile at the end.
const test = testWith({
  managed: true,
  env: { SURF_ACCOUNT_HOURLY_BUDGET: String(HOURLY), SURF_ACCOUNT_DAILY_BUDGET: String(DAILY) },
});

function batch(world: World, name: string, lines: (string | object)[], ...flags: string[]) {
  writeFileSync(join(world.folder, name), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  return world.surf(['ask', '--batch', name, ...flags]);
}

function exported(world: World, folder: string): (string | null)[] {
  const read = (file: string) => readFileSync(join(world.folder, folder, file), 'utf8');
  return JSON.parse(read('index.json')).rounds.map(({ file }: { file: string | null }) => file && read(file));
}

const stored = async (world: World) => (await world.call('rounds', { summary: true })).total;

describe('a batch', () => {
  test('that is run again adds only what is missing, and its index follows the file', async ({ world }) => {
    const first = await batch(world, 'grown.jsonl', ['Second.', 'Third.'], '--detach');
    const again = await batch(world, 'grown.jsonl', ['First.', 'Second.', 'Third.'], '--output-dir', 'out', '--json');

    expect([again.code, again.stderr]).toEqual([0, expect.stringContaining('1 rounds queued; 2 were there already.')]);
    expect(first.stdout).toBe(`${again.json.rounds[1].id}\n${again.json.rounds[2].id}\n`);
    expect(['First.', 'Second.', 'Third.'].map((prompt) => world.sends(prompt).length)).toEqual([1, 1, 1]);
    const answers = ['You said: First.\n', 'You said: Second.\n', 'You said: Third.\n'];
    expect(exported(world, 'out')).toEqual(answers);

    await world.surf(['rounds', '--label', 'grown.jsonl', '--output-dir', 'later']);
    expect(exported(world, 'later')).toEqual(answers);
  });

  test('with a failure exits 1, keeps its place in the index, and is counted by code', async ({ world }) => {
    world.site.script('Doomed.', { steps: [{ kind: 'error', text: 'Something went wrong.' }] });
    const lines = ['Doomed.', { prompt: 'Lucky.', output: 'lucky.md' }];

    const { code, json } = await batch(world, 'mixed.jsonl', lines, '--output-dir', 'mixed', '--json');

    const counts = { total: 2, states: { captured: 1, failed: 1 }, codes: { [json.rounds[0].error.code]: 1 } };
    expect([code, json]).toMatchObject([1, { ...counts, error: { code: 'batch_failed' } }]);
    expect(exported(world, 'mixed')).toEqual([null, 'You said: Lucky.\n']);
    expect(readFileSync(join(world.folder, 'lucky.md'), 'utf8')).toBe('You said: Lucky.\n');
    expect((await world.surf(['rounds', '--summary', '--label', 'mixed.jsonl', '--json'])).json).toEqual(counts);
    expect((await world.surf(['rounds', '--summary'])).stdout).toMatch(/^rounds +5\nstates +4 captured, 1 failed\n/);
  });

  test('that outlasts --timeout exits 3, and queues nothing if a later line is refused', async ({ world }) => {
    await world.call('account', { action: 'pause' });
    const slow = await batch(world, 'slow.jsonl', [{ prompt: 'Keyed.', key: 'mine' }, 'Other.'], '--timeout', '0.1');
    await world.call('cancel', { state: 'queued' });
    await world.call('account', { action: 'resume' });
    const before = await stored(world);

    const [changed, stranger] = await Promise.all([
      batch(world, 'changed.jsonl', ['New.', { prompt: 'Changed.', key: 'mine' }]),
      batch(world, 'stranger.jsonl', ['New.', { prompt: 'Hi.', profile: 'nobody' }]),
    ]);

    expect([slow.code, slow.stderr]).toEqual([3, expect.stringContaining('2 of 2 rounds are not finished')]);
    expect(changed.stderr).toContain('line 2: its key belongs to round');
    expect(stranger.stderr).toContain('line 2: there is no profile "nobody"');
    expect(await stored(world)).toBe(before);
  });
});

test('a budget holds the account at its limit, says until when, and lets go as sends age', async ({ world }) => {
  const account = `${nameOf(world)}/chatgpt`;
  const view = async () => (await world.call('account')).accounts[0];
  /** Sends from before the test, at one time. */
  const spend = async (name: string, count: number, at: number) => {
    const members = Array.from({ length: count }, (_, index) => [at, `${name}-${index}`]);
    await world.redis().zadd(keys.spent(account), ...members.flat());
    await world.redis().publish(keys.eventBus, JSON.stringify({ kind: 'account', account }));
  };
  const room = HOURLY - (await view()).budgets[0].used;
  const earlier = Date.now() - HOUR_MS / 2;
  await spend('recent', room - 1, earlier);

  const ids = [await world.ask('Within.'), await world.ask('Beyond.'), await world.ask('Far beyond.')] as const;
  await world.ended(ids[0]);
  const until = new Date(earlier + HOUR_MS).toISOString();
  expect(await world.status(ids[1])).toMatchObject({ state: 'queued', waiting: { code: 'budget_spent', until } });
  expect((await world.surf(['account'])).stdout).toContain(
    `${HOURLY}/${HOURLY} this hour, ${HOURLY}/${DAILY} this day`,
  );

  await spend('old', DAILY - HOURLY - 1, earlier - HOUR_MS);
  await spend('recent', room - 1, earlier - HOUR_MS);
  expect((await world.ended(ids[1])).state).toBe('captured');
  expect((await world.status(ids[2])).waiting?.message).toContain(`${DAILY} prompts for the day`);
  expect(world.sends('Far beyond.')).toEqual([]);

  await world.call('cancel', { id: ids[2] });
  await world.redis().del(keys.spent(account));
});

test('drain lets a running round finish, and starts no other until `up`', async ({ world, prompt }) => {
  const rest = gate();
  world.site.script(prompt, { steps: [rest.pause, say('Done.'), MARKED] });
  const running = await world.ask(prompt);
  await expect.poll(() => world.sends(prompt)).toHaveLength(1);

  const impatient = await world.surf(['drain', '--timeout', '0.1']);
  const [drain, held] = [world.start(['drain', '--json']), await world.ask('After the drain.')];
  rest.open();

  expect([impatient.code, impatient.stderr]).toEqual([3, expect.stringContaining('1 rounds or runs are')]);
  expect((await drain.done).json).toEqual({ machine: nameOf(world), running: 0 });
  expect((await world.status(running)).state).toBe('captured');
  await world.surf(['doctor']);
  expect(await world.status(held)).toMatchObject({ state: 'queued', waiting: { code: 'draining' } });

  await world.surf(['up']);
  expect((await world.ended(held)).state).toBe('captured');
});

describe('a second profile', () => {
  test('is added by login, with a browser of its own', async ({ world }) => {
    const refused = await world.surf(['login', 'chatgpt', '--profile', '../Work']);
    const { json } = await world.surf(['login', 'chatgpt', '--profile', 'work', '--json']);

    expect([refused.code, json.profile]).toEqual([2, 'work']);
    expect((await world.surf(['profiles', '--json'])).json.profiles).toMatchObject([
      { name: nameOf(world), local: true, trouble: null },
      { name: 'work', local: true, trouble: null },
    ]);
    expect(readFileSync(join(world.folder, 'launches'), 'utf8')).toBe('\n\n');
  });

  test('must then be chosen, before anything is queued', async ({ world }) => {
    const before = await stored(world);

    const replies = await Promise.all([
      world.surf(['ask', 'Where?', '--json']),
      batch(world, 'partly.jsonl', [{ prompt: 'Here.', profile: 'work' }, 'Where?'], '--json'),
      world.surf(['ask', 'Where?', '--profile', 'play', '--json']),
    ]);

    expect(replies.map(({ json }) => json.error.code)).toEqual([
      'ambiguous_profile',
      'ambiguous_profile',
      'unknown_profile',
    ]);
    expect(await stored(world)).toBe(before);
  });

  test('takes a round that names it after a paused one, and keeps its follow-up', async ({ world, prompt }) => {
    const first = nameOf(world);
    await world.call('account', { action: 'pause', profile: first });
    const { json } = await world.surf(['ask', prompt, '--json'], { env: { SURF_PROFILE: `${first},work` } });
    await world.call('account', { action: 'resume', profile: first });

    const moved = await world.surf(['follow', json.id, 'Elsewhere?', '--profile', first]);
    const followUp = await world.surf(['follow', json.id, 'And then?', '--json']);

    expect([json.profile, moved.code]).toEqual(['work', 2]);
    expect(followUp.json).toMatchObject({
      state: 'captured',
      profile: 'work',
      conversation_url: json.conversation_url,
    });
  });
});
