import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { saveSettings } from '../../src/home/config-file.ts';
import { connectMcp } from '../agents/client.ts';
import { httpOf } from '../http/support.ts';
import { gate, isFullRun, MARKED, say, test } from '../support/fixtures.ts';
import { onTerminal, start, SURF } from './shell.ts';

test('defaults hold on a running engine, but not for another site or a follow-up', async ({ world, prompt }) => {
  await world.call('account', { action: 'pause' });
  onTestFinished(() => world.call('account', { action: 'resume' }));
  const earlier = await world.ask(prompt, { provider: 'claude' });
  await saveSettings(world.paths.home, { SURF_PROVIDER: 'claude', SURF_MODEL: 'opus' });
  const { post } = await httpOf(world);
  const asked = async (command: string, input: object) => {
    const { provider, model } = (await post(command, { prompt, again: true, ...input })).json;
    return [provider, model.requested];
  };

  expect(await asked('ask', {})).toEqual(['claude', 'opus']);
  expect(await asked('ask', { provider: 'Gemini' })).toEqual(['gemini', null]);
  expect(await asked('follow', { id: earlier })).toEqual(['claude', null]);
  await saveSettings(world.paths.home, { SURF_PROVIDER: '', SURF_MODEL: '' });
  expect(await asked('ask', {})).toEqual(['chatgpt', null]);
  await world.call('cancel', { state: 'Queued', since: 'yesterday' });
});

test.runIf(isFullRun)('a changed default sends nothing again', async ({ world, prompt }) => {
  const setSite = (site: string) => saveSettings(world.paths.home, { SURF_PROVIDER: site });
  await world.call('account', { action: 'pause' });
  onTestFinished(async () => {
    await setSite('');
    await world.call('cancel', { state: 'queued' });
    await world.call('account', { action: 'resume' });
  });
  await setSite('claude');
  const mcp = await connectMcp(world);
  const ask = (...flags: string[]) => world.surf(['ask', prompt, '--detach', ...flags]);
  const run = async () => (await world.surf(['do', 'ask Why', '--detach', '--json'])).json.id;
  const [started] = await Promise.all([run(), ask('--key', prompt, '--label', 'keyed')]);
  const first = (await ask()).stdout.trim();
  writeFileSync(join(world.folder, 'lines.txt'), 'One\nTwo\n');
  const others = () => Promise.all([ask('--provider', 'claude,grok'), ask('--label', 'x'), batch()]);
  const batch = () => world.surf(['ask', '--batch', 'lines.txt', '--output', 'lines.csv', '--detach']);
  await others();

  await saveSettings(world.paths.home, { SURF_MODEL: 'claude=opus' });
  for (const { stderr } of await others()) expect(stderr).toContain('under another default');
  await saveSettings(world.paths.home, { SURF_MODEL: '' });
  await setSite('gemini');

  expect((await ask()).stderr).toMatch(new RegExp(`key_conflict.*${first} is the same request`));
  expect((await world.call('rounds', { provider: 'gemini', state: 'queued' })).rounds).toEqual([]);
  expect(await world.surf(['ask', prompt, '--detach'], { env: { SURF_PROVIDER: 'kimi' } })).toMatchObject({ code: 0 });
  expect(await ask('--again')).toMatchObject({ code: 0 });
  const [keyed, again, rehearsed] = await Promise.all([
    ask('--key', prompt, '--label', 'keyed'),
    run(),
    mcp.call('surf_ask', { prompt, dry_run: true }),
  ]);
  expect(keyed.stderr).toMatch(/key_conflict.* is for claude/);
  expect(again).toBe(started);
  expect(rehearsed.texts.join()).toContain('gemini');
  await world.call('cancel', { id: started });
});

test("a follow-up's dry run checks its parent, and a wrong model's hint is its site's", async ({ world, prompt }) => {
  const dryRun = (id: string) => world.surf(['follow', id, 'And?', '--dry-run']);
  const { open, pause } = gate();
  world.site.script(prompt, { steps: [pause, MARKED] });
  const [running, failed] = await Promise.all([
    world.ask(prompt, { provider: 'claude', effort: 'low' }),
    world.ask('Which?', { provider: 'claude', model: 'gpt-5' }),
  ]);
  const { error } = await world.ended(failed);
  expect(error).toMatchObject({
    message: expect.stringContaining('Opus'),
    hint: expect.stringMatching(/--provider claude$/),
  });

  const runs = await Promise.all([running, failed, 'rnosuchround00000'].map(dryRun));
  open();

  expect(runs.map(({ stderr }) => stderr)).toEqual([
    expect.stringContaining(`claude (the account's model, effort low), after round ${running}.`),
    expect.stringContaining('[parent_failed]'),
    expect.stringContaining('[unknown_round]'),
  ]);
  expect((await world.call('show', { id: running })).follow_ups).toEqual([]);
});

test('a terminal shows an answer as it grows, once and with no escape code, and times are local', async ({
  world,
  prompt,
}) => {
  const [preamble, half] = [gate(), gate()];
  const steps = [
    say('Let me look.'),
    preamble.pause,
    { kind: 'rewrite' } as const,
    say('One \x1B]0;title\x07two.'),
    half.pause,
  ];
  world.site.script(prompt, { steps: [...steps, say(' Three.'), MARKED] });
  const surf = (...args: string[]) =>
    start(onTerminal([...SURF, ...args]), { env: { ...world.env, TZ: 'Asia/Kolkata' }, cwd: world.folder });

  const { output, done } = surf('ask', prompt);
  const shows = (text: string) => vi.waitFor(() => expect(output.stdout).toContain(text), { timeout: 60_000 });
  await shows('\x1B[KLet me look.');
  preamble.open();
  await shows('two.');
  half.open();

  const { code, stdout } = await done;
  expect(code).toBe(0);
  expect(stdout.split('Its answer:')[1]!.trim()).toBe('One \uFFFD]0;title\uFFFDtwo. Three.');
  expect(stdout).not.toContain('\x1B]');

  const [{ created_at }] = (await world.call('rounds', { limit: 1 })).rounds;
  const local = new Date(Date.parse(created_at) + 5.5 * 3_600_000).toISOString().slice(0, 19).replace('T', ' ');
  expect((await surf('rounds', '--since', 'yesterday').done).stdout).toContain(local);
});
