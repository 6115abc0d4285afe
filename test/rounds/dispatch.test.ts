import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { keys } from '../../src/store/keys.ts';
import { gate, MARKED, say, test } from '../support/fixtures.ts';

test('a key returns its round, before and after the end, and refuses another prompt (F11)', async ({
  world,
  prompt,
}) => {
  const stall = gate();
  world.site.script(prompt, { steps: [stall.pause, say('Keyed.'), MARKED] });
  const submit = (text: string) => world.surf(['ask', text, '--key', 'review-7', '--detach', '--json']);

  const [first, repeat] = await Promise.all([submit(prompt), submit(prompt)]);
  stall.open();
  expect((await world.surf(['result', first.json.id, '--wait'])).stdout).toBe('Keyed.\n');
  const [late, other] = await Promise.all([submit(prompt), submit('Something else.')]);

  expect([repeat.json.id, late.json.id]).toEqual([first.json.id, first.json.id]);
  expect(other.json.error.code).toBe('key_conflict');
  expect(world.sends(prompt)).toHaveLength(1);
  expect(world.sends('Something else.')).toEqual([]);
});

test('a request id is refused for anything but what it first asked', async ({ world, prompt }) => {
  const [request_id, attaching] = ['requestone', 'requesttwo'];
  const id = await world.ask(prompt, { request_id });
  expect(await world.ask(prompt, { request_id: attaching })).toBe(id);
  await world.ended(id);

  for (const used of [request_id, attaching]) {
    const again = (input: object, command = 'ask') => world.call(command, { prompt, request_id: used, ...input });
    const others = [{ prompt: 'Edited.' }, { key: 'new' }, { provider: 'chatgpt,claude' }, { follow_up: ['Edited.'] }];
    for (const other of others) await expect(again(other)).rejects.toThrow('key_conflict');
    await expect(again({ id }, 'follow')).rejects.toThrow('key_conflict');
    expect(await again({})).toMatchObject({ id });
  }
  expect([world.sends(prompt).length, world.sends('Edited.')]).toEqual([1, []]);
});

test('the same command again attaches until the answer has been collected; --again never does', async ({
  world,
  prompt,
}) => {
  const output = join(world.folder, 'reused.md');
  const ask = (...flags: string[]) => world.surf(['ask', prompt, '--output', output, ...flags]);
  const id = (await ask('--detach')).stdout.trim();
  await world.ended(id);
  writeFileSync(output, "Another round's answer.");

  await ask('--detach');
  expect(readFileSync(output, 'utf8')).toBe(`You said: ${prompt}\n`);

  const rerun = await ask();
  expect([rerun.stdout, rerun.stderr]).toEqual([
    `You said: ${prompt}\n`,
    expect.stringContaining(`Attached to round ${id}`),
  ]);
  expect(world.sends(prompt)).toHaveLength(1);

  const next = (await ask('--detach')).stdout.trim();
  const forced = (await ask('--detach', '--again')).stdout.trim();
  await Promise.all([world.ended(next), world.ended(forced)]);
  expect(world.sends(prompt)).toHaveLength(3);
});

test("a wait that attaches to another machine's round writes the file here", async ({ world, prompt }) => {
  const output = join(world.folder, 'here.md');
  await world.call('account', { action: 'pause' });
  const key = keys.round(await world.ask(prompt, { output }));
  const round = JSON.parse((await world.redis().hget(key, 'record'))!);
  round.request.machine = 'laptop';
  await world.redis().hset(key, 'record', JSON.stringify(round));

  const waiting = world.start(['ask', prompt, '--output', output]);
  await waiting.printed('stderr', /Attached/);
  await world.call('account', { action: 'resume' });

  expect((await waiting.done).code).toBe(0);
  expect(readFileSync(output, 'utf8')).toBe(`You said: ${prompt}\n`);
});

test('a killed wait and a wait that runs out leave the round going, and a later wait gets it (F34)', async ({
  world,
  prompt,
}) => {
  const stall = gate();
  const output = join(world.folder, 'deep/er/answer.md');
  world.site.script(prompt, { steps: [say('A long '), stall.pause, say('answer.'), MARKED] });
  const waiting = world.start(['ask', prompt, '--output', output]);
  const id = (await waiting.printed('stderr', /Round (\w+)/))[1]!;
  waiting.child.kill('SIGKILL');

  const impatient = await world.surf(['result', id, '--wait', '--timeout', '0.5']);
  expect(impatient).toMatchObject({ code: 3, stdout: '', stderr: expect.stringContaining(`surf result ${id} --wait`) });

  const patient = world.surf(['result', id, '--wait']);
  stall.open();
  expect(await patient).toMatchObject({ code: 0, stdout: 'A long answer.\n' });
  expect(readFileSync(output, 'utf8')).toBe('A long answer.\n');
  expect(world.sends(prompt)).toHaveLength(1);
});

test('ten rounds under a limit of three each get their answer, follow-ups in order, and only our tabs close (F26)', async ({
  ownWorld,
}) => {
  const world = await ownWorld();
  const theirs = await world.person.open('https://chatgpt.com/', true);
  const threeRunning = gate();
  world.site.events.on('send', () => world.site.ledger.length === 3 && threeRunning.open());
  const prompts = Array.from({ length: 10 }, (_, n) => `Job ${n}.`);
  for (const prompt of prompts)
    world.site.script(prompt, {
      steps: [threeRunning.pause, { kind: 'pause', until: 300 }, say(`For ${prompt}`), MARKED],
    });

  const ids = [await world.ask(prompts[0]!)];
  for (const prompt of prompts.slice(1, 3)) ids.push((await world.call('follow', { id: ids[0], prompt })).id);
  ids.push(...(await Promise.all(prompts.slice(3).map((prompt) => world.ask(prompt)))));
  const rounds = await Promise.all(ids.map(world.settled));

  expect(rounds.map(({ response }) => response)).toEqual(prompts.map((prompt) => `For ${prompt}`));
  expect([world.site.ledger.length, world.site.peakGenerating]).toEqual([10, 3]);
  const thread = world.site.ledger.filter(({ conversationId }) =>
    rounds[0]!.conversation_url!.endsWith(conversationId),
  );
  expect(thread.map(({ text }) => text.split('\n')[0])).toEqual(prompts.slice(0, 3));
  expect(thread[2]!.receivedAt).toBeGreaterThanOrEqual(thread[1]!.endedAt!);
  await expect.poll(async () => (await world.person.busyTabs()).map(({ targetId }) => targetId)).toEqual([theirs]);
  await expect.poll(() => world.redis().keys('*tab[:-]*')).toEqual([]);
});

test('sends of one account keep their spacing', async ({ ownWorld }) => {
  const world = await ownWorld({ env: { SURF_ACCOUNT_SPACING_SECONDS: '1' } });

  await Promise.all(['One.', 'Two.', 'Three.'].map(async (prompt) => world.ended(await world.ask(prompt))));

  const times = world.site.ledger.map(({ receivedAt }) => receivedAt);
  expect(Math.min(times[1]! - times[0]!, times[2]! - times[1]!)).toBeGreaterThanOrEqual(1000);
});

test('a follow-up fails, unsent, with its parent', async ({ world, prompt }) => {
  const stall = gate();
  world.site.script(prompt, { steps: [stall.pause, { kind: 'error', text: 'Something went wrong.' }] });
  const parent = await world.ask(prompt);
  const child = (await world.surf(['follow', parent, `After ${prompt}`, '--detach'])).stdout.trim();
  stall.open();

  expect(await world.ended(child)).toMatchObject({
    state: 'failed',
    sent: 'no',
    parent_id: parent,
    error: { code: 'parent_failed' },
  });
  expect(world.sends(`After ${prompt}`)).toEqual([]);
});

test.for(['nothing', "a dead supervisor's lock"])(
  'two commands that start together on %s share one engine and browser (F27)',
  async (leftover, { ownWorld }) => {
    const world = await ownWorld({ managed: true, cold: leftover === 'nothing' });
    for (const role of ['SIGSTOP', 'SIGKILL'] as const)
      for (const part of ['supervisor', 'daemon', 'worker', 'redis'] as const) world.signal(part, role);

    const answers = await Promise.all(['Left.', 'Right.'].map((prompt) => world.surf(['ask', prompt])));

    expect(answers.map(({ stdout }) => stdout)).toEqual(['You said: Left.\n', 'You said: Right.\n']);
    expect(world.site.ledger).toHaveLength(2);
    const starts = (log: string, words: string) =>
      readFileSync(join(world.paths.logs, log), 'utf8').split(words).length - 1;
    const expected = leftover === 'nothing' ? 1 : 2;
    expect([starts('supervisor.log', 'Supervising'), starts('daemon.log', 'Started.')]).toEqual([expected, expected]);
    expect(readFileSync(join(world.folder, 'launches'), 'utf8')).toBe('\n');
  },
);

test("fifty of the user's tabs, one of them hung, are neither attached nor reloaded (F30)", async ({
  ownWorld,
  prompt,
}) => {
  const world = await ownWorld();
  const stall = gate();
  const theirs: string[] = [];
  for (let n = 0; n < 49; n++) theirs.push(await world.person.open(`about:blank#${n}`, true));
  const hung = await world.person.open('https://auth.openai.com/theirs', true);
  await expect.poll(() => world.person.evaluate({ targetId: hung }, 'document.title')).toContain('Log in');
  // A synchronous request that is never answered blocks the page without burning a core.
  world.site.script('Never', { beforeAccepting: new Promise(() => {}) });
  await world.person.evaluate(
    { targetId: hung },
    `setTimeout(() => { const x = new XMLHttpRequest(); x.open('POST', '/backend-api/v9/threads/say', false); x.send('{"say":"Never"}') })`,
  );
  world.site.script(prompt, { steps: [stall.pause, say('Done.'), MARKED] });

  const id = await world.ask(prompt);
  await expect.poll(async () => (await world.status(id)).state).toBe('awaiting');
  const attached = (await world.person.tabs()).filter((tab) => tab.attached).map(({ url }) => new URL(url).host);
  stall.open();

  expect(attached).toEqual(['chatgpt.com']);
  expect(await world.settled(id)).toMatchObject({ response: 'Done.' });
  expect(world.site.pageLoads).toEqual(['/theirs', '/']);
  await expect
    .poll(async () => (await world.person.busyTabs()).map(({ targetId }) => targetId).toSorted())
    .toEqual([...theirs, hung].toSorted());
});

test('the command line queues a round and reports on it with no code but its bundle', async ({ world, prompt }) => {
  const [preload, list] = [join(world.folder, 'list-modules.cjs'), join(world.folder, 'modules.json')];
  const script = `process.on('exit', () => fs.writeFileSync(${JSON.stringify(list)}, JSON.stringify(Object.keys(require.cache))));`;
  writeFileSync(preload, `const fs = require('node:fs'); ${script}`);
  await world.surf(['up']);
  async function loadedBy(...args: string[]) {
    const { stdout } = await world.surf(args, { env: { NODE_OPTIONS: `--require ${preload}` } });
    return { stdout, files: JSON.parse(readFileSync(list, 'utf8')).map((file: string) => basename(file)) };
  }

  const asked = await loadedBy('ask', prompt, '--detach');
  const shown = await loadedBy('status', asked.stdout.trim());

  const config = join(world.env.SURF_HOME!, 'config.json');
  writeFileSync(config, '// No settings yet.\n{}');
  const configured = await loadedBy('status', asked.stdout.trim()).finally(() => rmSync(config));

  const bundle = ['list-modules.cjs', 'cli.cjs', 'cli-main.cjs', 'rolldown-runtime.cjs', 'shared.cjs'];
  expect([asked.files, shown.files, configured.files]).toEqual([bundle, bundle, [...bundle, 'text-files.cjs']]);
  expect(shown.stdout).toContain(asked.stdout.trim());
});
