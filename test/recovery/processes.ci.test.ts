import { spawn } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { engineEnvironment } from '../../src/home/engine-environment.ts';
import { isAlive } from '../../src/home/processes.ts';
import { loadConfiguration } from '../../src/home/settings.ts';
import { DIST } from '../support/cli.ts';
import { gate, isFullRun, MARKED, say, test, testWith } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import { usualLink, type World } from '../support/world.ts';

const roles = ['worker', 'daemon', 'redis', 'supervisor'] as const;
const isReplaced = (world: World, role: (typeof roles)[number], old?: { pid: number }) =>
  expect.poll(() => [undefined, old!.pid].includes(world.processOf(role)?.pid)).toBe(false);

test.for(roles.flatMap((role) => (['SIGKILL', 'SIGSTOP'] as const).map((signal) => [role, signal] as const)))(
  'a waiting command rides through the %s getting %s mid-answer',
  async ([role, signal], { world, prompt }) => {
    const { id, goOn } = await stalledRound(world, prompt);
    const waiting = world.surf(['result', id, '--wait']);
    const others = roles.filter((other) => other !== role).map((other) => world.processOf(other)!);

    const old = world.signal(role, signal);
    await isReplaced(world, role, old);
    goOn();

    expect(await waiting).toMatchObject({ code: 0, stdout: `You said: ${prompt}\n` });
    expect(world.sends(prompt)).toHaveLength(1);
    expect([isAlive(old!), ...others.map(isAlive)]).toEqual([false, true, true, true]);
  },
);

test("the stream outlives a killed worker, and another round's long thinking is left alone (F35)", async ({
  world,
  prompt,
}) => {
  const thinking = gate();
  world.site.script(`Deep ${prompt}`, {
    steps: [{ kind: 'think', note: 'Hmm' }, thinking.pause, say('At last.'), MARKED],
  });
  const deep = await world.ask(`Deep ${prompt}`);
  const { id, goOn, whole } = await stalledRound(world, prompt);

  world.signal('worker', 'SIGKILL');
  goOn();
  expect(await world.settled(id)).toMatchObject({ ...whole, capture: 'stream' });

  // A later heartbeat comes well after the grace time.
  const since = Date.now() + 3000;
  await expect.poll(async () => Date.parse((await world.status(deep)).heartbeat_at ?? '')).toBeGreaterThan(since);
  thinking.open();
  expect(await world.settled(deep)).toMatchObject({ state: 'captured', response: 'At last.' });
  expect([world.sends(prompt).length, world.sends(`Deep ${prompt}`).length]).toEqual([1, 1]);
});

const testWithShortLocks = testWith({ env: { SURF_LOCK_SECONDS: '2', SURF_FREEZE_SECONDS: '600' } });

testWithShortLocks.for(['before:latch.armed', 'before:click', 'after:mouse'])(
  'a worker frozen at %s wakes to find that it can no longer act (F12)',
  async (window, { world, prompt }) => {
    const stall = gate();
    world.site.script(prompt, { steps: [stall.pause, say('Once.'), MARKED] });
    const isFrozen = world.sabotage(window, 'SIGSTOP');
    const id = await world.ask(prompt);
    await expect.poll(isFrozen).toBe(true);

    // The second worker is held just before its own click, so that the first wakes to an armed latch and a full composer.
    const secondIsFrozen = window === 'after:mouse' ? undefined : world.sabotage('after:latch.armed', 'SIGSTOP');
    const env = { ...engineEnvironment(await loadConfiguration(world.env)), ...world.env };
    const second = spawn(process.execPath, [join(DIST, 'worker.cjs')], { env, stdio: 'ignore' });
    onTestFinished(() => void second.kill('SIGKILL'));
    await expect.poll(secondIsFrozen ?? (async () => (await world.status(id)).state === 'awaiting')).toBe(true);
    const first = world.signal('worker', 'SIGCONT');
    await expect.poll(() => world.logTail()).toMatch(new RegExp(`"pid":${first!.pid},.*"round":"${id}".*Lost the tab`));
    second.kill('SIGCONT');
    stall.open();

    expect(await world.settled(id)).toMatchObject({ state: 'captured', response: 'Once.' });
    expect(world.sends(prompt)).toMatchObject([{ ending: 'stop' }]);
  },
);

// These two mostly wait for the clock, so they wait together.
test.concurrent(
  'after the machine sleeps, nothing is taken for frozen and no grace has run out',
  async ({ expect, ownWorld, prompt }) => {
    const world = await ownWorld({ env: { SURF_LOCK_SECONDS: '3' } });
    const { id, goOn, whole } = await stalledRound(world, prompt);
    const everything = [...roles, 'browser'] as const;

    const before = everything.map((role) => world.signal(role, 'SIGSTOP')!);
    await sleep(13_000); // The sleep itself: longer than the lock, freeze, grace and page times.
    for (const role of everything) world.signal(role, 'SIGCONT');
    await expect.poll(async () => (await world.timeline(id)).at(-1)?.event).toBe('conversation.reopened');
    goOn();

    expect(await world.settled(id)).toMatchObject({ ...whole, capture: 'stream' });
    expect(before.map(isAlive)).toEqual(before.map(() => true));
  },
);

test.concurrent(
  'deadlines are clock times that outlast the engine, and an answer finished meanwhile is kept (F37)',
  async ({ expect, ownWorld }) => {
    const world = await ownWorld();
    const finishes = await stalledRound(world, 'Finishes.', { deadline: '6s' });
    const overdue = await stalledRound(world, 'Overdue.', { deadline: '4s' });
    const later = await stalledRound(world, 'Later.', { deadline: '12s' });
    const deadlineOf = async (id: string, seconds: number) =>
      Date.parse((await world.status(id)).accepted_at!) + seconds * 1000;
    const [passed, yetToCome] = [
      Math.max(await deadlineOf(finishes.id, 6), await deadlineOf(overdue.id, 4)),
      await deadlineOf(later.id, 12),
    ];

    for (const signal of ['SIGSTOP', 'SIGKILL'] as const) for (const role of roles) world.signal(role, signal);
    finishes.goOn();
    await expect.poll(() => Date.now()).toBeGreaterThan(passed);
    await world.surf(['up']);

    expect(await world.ended(finishes.id)).toMatchObject(finishes.whole);
    for (const { id } of [overdue, later]) {
      expect(await world.ended(id)).toMatchObject({
        error: { code: 'deadline_exceeded' },
        partial_response: 'You said:',
      });
      expect((await world.timeline(id)).filter(({ step }) => step === 'failed')).toHaveLength(1);
    }
    expect(Date.parse((await world.status(later.id)).ended_at!)).toBeGreaterThanOrEqual(yetToCome);
    expect(world.site.ledger).toHaveLength(3);
  },
);

test('down ends everything even with Redis frozen; a waiting command and its round go on at the next start', async ({
  ownWorld,
  prompt,
}) => {
  const world = await ownWorld({ env: { SURF_FREEZE_SECONDS: '600' } });
  const { id, goOn } = await stalledRound(world, prompt);
  const waiting = world.start(['watch', id]);
  await waiting.printed('stdout', /awaiting/);
  const processes = roles.map((role) => world.processOf(role)!);
  world.signal('redis', 'SIGSTOP');

  expect((await world.surf(['down'])).code).toBe(0);
  await waiting.printed('stderr', /has been stopped/);
  expect([...processes.map(isAlive), world.processOf('supervisor')]).toEqual([false, false, false, false, undefined]);

  goOn();
  expect((await world.surf(['result', id, '--wait'])).stdout).toBe(`You said: ${prompt}\n`);
  expect((await waiting.done).stdout.match(/dispatched|answer\.captured/g)).toEqual(['dispatched', 'answer.captured']);
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a newer command restarts the engine with its settings and its drain, and an older one does not', async ({
  ownWorld,
  prompt,
}) => {
  const world = await ownWorld();
  const { id, goOn, whole } = await stalledRound(world, prompt);
  const newer = join(DIST, '../node_modules/.cache', `newer-${process.pid}`);
  cpSync(DIST, newer, { recursive: true });
  onTestFinished(() => rmSync(newer, { recursive: true }));
  for (const stamped of ['shared', 'cli-full', 'daemon', 'worker'].map((name) => join(newer, `${name}.cjs`)))
    writeFileSync(stamped, readFileSync(stamped, 'utf8').replace(/[\d.]+(?=",\s+"builtAt": )/, '99.0.0'));

  await world.call('drain', { detach: true });

  const upgraded = await world.surf(['status', '--json'], { dist: newer, env: { SURF_CDP_URL: undefined } });
  const older = await world.surf(['status', '--json']);
  goOn();

  expect(upgraded.json).toMatchObject({ version: '99.0.0', browser: { kind: usualLink } });
  expect(older.json.daemon).toEqual(upgraded.json.daemon);
  expect((await world.call('profiles')).machines).toMatchObject([{ version: '99.0.0', draining: true }]);
  expect(await world.settled(id)).toMatchObject(whole);
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a waiting command rides through a restart although an upgrade has removed its files', async ({
  world,
  prompt,
}) => {
  const { id, goOn } = await stalledRound(world, prompt);
  const dist = join(DIST, '../node_modules/.cache', `replaced-${process.pid}`);
  cpSync(DIST, dist, { recursive: true });
  onTestFinished(() => rmSync(dist, { recursive: true }));
  const [preload, loaded] = [join(dist, 'preload.cjs'), join(dist, 'loaded')];
  const isLoaded = `Object.keys(require.cache).some((file) => file.endsWith('client/lifecycle.cjs'))`;
  const note = `require('node:fs').writeFileSync(${JSON.stringify(loaded)}, '')`;
  writeFileSync(
    preload,
    `const timer = setInterval(() => ${isLoaded} && (${note}, clearInterval(timer)), 50).unref();`,
  );
  const waiting = world.surf(['result', id, '--wait'], { dist, env: { NODE_OPTIONS: `--require ${preload}` } });
  await expect.poll(() => existsSync(loaded)).toBe(true);

  rmSync(join(dist, 'src'), { recursive: true });
  const daemon = world.processOf('daemon');
  world.signal('daemon', 'SIGKILL');
  await isReplaced(world, 'daemon', daemon);
  goOn();

  const { code, stderr } = await waiting;
  expect(code, stderr).toBe(0);
  expect(world.sends(prompt)).toHaveLength(1);
});

test.runIf(isFullRun)(
  'a command that dies while it restarts the engine does not leave it down',
  async ({ ownWorld, prompt }) => {
    const world = await ownWorld();
    const { id, goOn, whole } = await stalledRound(world, prompt);
    writeFileSync(world.paths.stopped, JSON.stringify({ pid: process.pid, started: 'in an earlier life' }));
    for (const role of ['supervisor', 'worker'] as const) world.signal(role, 'SIGKILL');
    goOn();
    expect(await world.settled(id)).toMatchObject(whole);
  },
);

test('a round that kills every worker fails alone', async ({ world, prompt }) => {
  const { id, goOn, whole } = await stalledRound(world, prompt);
  let hasDied = world.sabotage('before:compose');
  const poison = await world.ask('Poison.');

  await expect
    .poll(
      async () => {
        if (hasDied()) hasDied = world.sabotage('before:compose');
        // Once they resume singly, the innocent round need not run alone for the whole time.
        if ((await world.timeline(poison)).filter(({ event }) => event === 'leased').length > 3) goOn();
        return (await world.status(poison)).state;
      },
      { timeout: 90_000 },
    )
    .toBe('failed');

  expect(await world.status(poison)).toMatchObject({ sent: 'no', error: { code: 'crash_loop' } });
  expect(await world.settled(id)).toMatchObject(whole);
});
