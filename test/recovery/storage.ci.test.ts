import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { isFullRun, test } from '../support/fixtures.ts';
import { spawnRedis, startRedis } from '../support/redis.ts';
import { stalledRound } from '../support/stories.ts';

// These two mostly wait for time limits, so they wait together.
test.concurrent(
  'rounds outlast a stopped Redis, health says so, and a round refused meanwhile never runs (F39, F40)',
  async ({ expect, onTestFinished, ownWorld }) => {
    const redis = await spawnRedis();
    onTestFinished(() => redis.stop());
    const world = await ownWorld({
      env: { SURF_REDIS_URL: redis.url, SURF_ACCOUNT_CONCURRENCY: '1', SURF_LOCK_SECONDS: '3' },
    });
    const running = await stalledRound(world, 'Running.');
    const queued = await world.ask('Queued.');
    const waiting = world.surf(['result', queued, '--wait']);
    expect((await world.surf(['status', '--json'])).json).toMatchObject({ healthy: true, redis: { pid: null } });

    await redis.kill();
    const outage = sleep(isFullRun ? 30_000 : 0);
    running.goOn();
    const [health, refused] = await Promise.all([
      world.surf(['status', '--json']),
      world.surf(['ask', 'Refused.', '--detach', '--json']),
      outage,
    ]);
    await redis.start();

    expect(health.json).toMatchObject({ healthy: false, redis: { connected: false } });
    expect(refused.json.error).toMatchObject({
      code: 'redis_unavailable',
      hint: expect.stringContaining('Start Redis'),
    });
    expect(await world.ended(running.id)).toMatchObject(running.whole);
    expect((await waiting).stdout).toBe('You said: Queued.\n');
    expect((await world.call('rounds')).rounds).toHaveLength(2);
    expect(world.site.ledger).toHaveLength(2);
  },
);

test.concurrent(
  'a dispatch that Redis takes and does not confirm is reported with its id, and expires rather than run late (F40)',
  async ({ expect, ownWorld, prompt }) => {
    const world = await ownWorld({ env: { SURF_FREEZE_SECONDS: '600' } });
    const isFrozen = world.sabotage('before:dispatched', 'SIGSTOP');
    const asking = world.surf(['ask', prompt, '--detach', '--json']);
    await expect.poll(isFrozen).toBe(true);
    world.signal('redis', 'SIGSTOP');
    world.signal('daemon', 'SIGCONT');

    const { json, code } = await asking;
    world.signal('redis', 'SIGCONT');

    expect([code, json.error.code]).toEqual([3, 'dispatch_unconfirmed']);
    expect((await world.surf(['status', json.error.details.id, '--json'])).json.error.code).toBe('unknown_round');
  },
);

test('health is false while Redis answers but no job is being taken (F39)', async ({ world }) => {
  world.signal('worker', 'SIGSTOP');
  expect(await world.call('status')).toMatchObject({ healthy: false, redis: { connected: true } });

  world.signal('worker', 'SIGCONT');
  await expect.poll(async () => (await world.call('status')).healthy).toBe(true);
});

test('a Redis that may lose writes is refused with the fix, unless that is overridden', async ({
  ownWorld,
  prompt,
}) => {
  const redis = await startRedis({ flags: ['--appendonly', 'no', '--maxmemory-policy', 'allkeys-lru'] });
  onTestFinished(() => redis.stop());
  const world = await ownWorld({ cold: true, env: { SURF_REDIS_URL: redis.url } });

  expect((await world.surf(['ask', prompt, '--json'])).json.error).toMatchObject({
    code: 'redis_unsafe',
    message: expect.stringMatching(/appendonly is no.*allkeys-lru/),
    hint: expect.stringContaining('SURF_ALLOW_UNSAFE_REDIS=1'),
  });

  await world.surf(['down']);
  expect((await world.surf(['ask', prompt], { env: { SURF_ALLOW_UNSAFE_REDIS: '1' } })).stdout).toBe(
    `You said: ${prompt}\n`,
  );
  expect(world.sends(prompt)).toHaveLength(1);
});

test('unreadable records are set aside with the reason, never sent, and the others run (F38)', async ({
  world,
  prompt,
}) => {
  await world.call('account', { action: 'pause' });
  const [corrupt, unknownStep, sound] = [
    await world.ask(`A ${prompt}`),
    await world.ask(`B ${prompt}`),
    await world.ask(prompt),
  ];
  const key = (id: string) => `{surf}:round:${id}`;
  await world.redis().hset(key(corrupt), 'record', '{"version":1,"ste');
  await world
    .redis()
    .hset(
      key(unknownStep),
      'record',
      (await world.redis().hget(key(unknownStep), 'record'))!.replace('"queued"', '"dreaming"'),
    );
  await world.call('account', { action: 'resume' });

  expect(await world.ended(sound)).toMatchObject({ state: 'captured' });
  expect((await world.surf(['status', unknownStep, '--json'])).json.error).toMatchObject({
    code: 'record_corrupt',
    message: expect.stringContaining('step'),
  });
  expect((await world.surf(['result', corrupt, '--wait', '--json'])).json.error.code).toBe('record_corrupt');
  expect((await world.call('status')).rounds.set_aside).toBe(2);
  expect([...world.sends(`A ${prompt}`), ...world.sends(`B ${prompt}`)]).toEqual([]);
});

test('a backup restores whole into another home, and an unfinished round there is sent only on resend', async ({
  ownWorld,
}) => {
  const world = await ownWorld({ managed: true, env: { SURF_ACCOUNT_CONCURRENCY: '1' } });
  const file = join(world.folder, 'rounds.jsonl');
  const done = await world.ended(await world.ask('Done: 日本語 🙂 \u2028.', { key: 'kept' }));
  const running = await stalledRound(world, 'Running.');
  const queued = await world.ask('Queued.');
  expect((await world.surf(['backup', 'rounds.jsonl', '--json'])).json.rounds).toBe(3);
  await world.surf(['down', '--browser']);
  rmSync(world.paths.home, { recursive: true, maxRetries: 10 });

  writeFileSync(`${file}.cut`, readFileSync(file, 'utf8').split('\n').slice(0, 3).join('\n'));
  expect((await world.surf(['restore', `${file}.cut`, '--json'])).json.error.message).toContain('cut short');
  writeFileSync(`${file}.newer`, readFileSync(file, 'utf8').replace('\\"version\\":', '$&99'));
  expect((await world.surf(['restore', `${file}.newer`, '--json'])).json.error.code).toBe('record_too_new');
  writeFileSync(`${file}.newer`, readFileSync(file, 'utf8').replace('"surf_backup":', '$&99'));
  await expect(world.call('restore', { file: `${file}.newer` })).rejects.toThrow('A newer surf wrote');
  expect((await world.call('rounds')).rounds).toEqual([]);
  writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}\r\n`);
  expect((await world.surf(['restore', file, '--json'])).json).toMatchObject({ restored: 2, need_resend: 1 });
  expect((await world.surf(['restore', file, '--json'])).json).toMatchObject({ restored: 0, already_stored: 3 });

  running.goOn();
  expect(await world.ended(running.id)).toMatchObject(running.whole);
  expect(await world.ended(done.id)).toMatchObject({
    response: done.response,
    conversation_url: done.conversation_url,
  });
  expect(await world.ask('Done: 日本語 🙂 \u2028.', { key: 'kept' })).toBe(done.id);
  expect((await world.surf(['verify', done.id])).code).toBe(0);
  expect(await world.settled(queued)).toMatchObject({ state: 'needs_human', sent: 'unknown' });
  expect(world.site.ledger).toHaveLength(2);
  await world.surf(['resend', queued]);
  expect(await world.ended(queued)).toMatchObject({ state: 'captured' });
  expect(world.site.ledger).toHaveLength(3);
});

test('a full disk refuses new rounds and loses no old ones', async ({ ownWorld, skip }) => {
  const disk = mkdtempSync(join(tmpdir(), 'surf-disk-'));
  onTestFinished(() => {
    spawnSync('umount', ['--lazy', disk]);
    rmSync(disk, { recursive: true });
  });
  skip(
    spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', disk]).status !== 0,
    'mounting a small disk needs root on Linux',
  );
  const world = await ownWorld({ env: { SURF_HOME: join(disk, 'home'), SURF_MIN_FREE_MB: '4' } });
  const done = await world.ended(await world.ask('Done.'));
  const running = await stalledRound(world, 'Running.');
  const filler = join(disk, 'filler');

  writeFileSync(filler, Buffer.alloc(5 * 1024 * 1024));
  expect((await world.surf(['ask', 'New.', '--json'])).json.error.code).toBe('disk_full');

  expect(() => appendFileSync(filler, Buffer.alloc(8 * 1024 * 1024))).toThrow('ENOSPC');
  running.goOn();
  await expect.poll(() => world.processOf('redis')).toBeUndefined();
  rmSync(filler);

  expect(await world.ended(running.id)).toMatchObject(running.whole);
  expect(await world.ended(done.id)).toMatchObject({ response: done.response });
  expect(world.site.ledger).toHaveLength(2);
});

test('the reaper queues an orphan, which finishes and writes its file with no command alive', async ({
  ownWorld,
  prompt,
}) => {
  const world = await ownWorld({ env: { SURF_REAP_SECONDS: '3600' } });
  const output = join(world.folder, 'orphan.md');
  const hasDied = world.sabotage('after:admitted');
  const id = await world.ask(prompt, { output });
  await expect.poll(hasDied).toBe(true);
  expect(await world.status(id)).toMatchObject({ step: 'leasing' });

  expect((await world.surf(['reap', '--json'])).json.queued).toBe(1);

  await expect.poll(() => existsSync(output) && readFileSync(output, 'utf8')).toBe(`You said: ${prompt}\n`);
  await expect.poll(() => world.person.busyTabs()).toEqual([]);
});

test('retention removes ended rounds and their receipts, but spares one whose file has yet to be written', async ({
  ownWorld,
}) => {
  const world = await ownWorld({ env: { SURF_RETENTION_DAYS: '0.00000001', SURF_REAP_SECONDS: '3600' } });
  const blocked = join(world.folder, 'blocked');
  const stuck = await stalledRound(world, 'Stuck.', { output: join(blocked, 'answer.md') });
  writeFileSync(blocked, 'a file where the folder should be');
  stuck.goOn();
  expect(await world.ended(stuck.id)).toMatchObject({ ...stuck.whole, error: { code: 'output_unwritable' } });
  const old = await world.ended(await world.ask('Old.', { key: 'old' }));

  expect((await world.surf(['reap', '--json'])).json).toMatchObject({ expired: 1, delivered: 0 });
  await expect(world.status(old.id)).rejects.toThrow('unknown_round');
  expect(existsSync(join(world.paths.receipts, old.id))).toBe(false);

  rmSync(blocked);
  mkdirSync(blocked);
  expect((await world.surf(['reap', '--json'])).json.delivered).toBe(1);
  expect(readFileSync(join(blocked, 'answer.md'), 'utf8')).toBe('You said: Stuck.\n');
});

test('a file that could not be written is tried again unasked, and by the daemon alone', async ({ ownWorld }) => {
  const world = await ownWorld();
  const blocked = join(world.folder, 'blocked');
  const output = join(blocked, 'answer.md');
  const stuck = await stalledRound(world, 'Stuck.', { output });
  writeFileSync(blocked, 'a file where the folder should be');
  stuck.goOn();
  expect(await world.ended(stuck.id)).toMatchObject({ error: { code: 'output_unwritable' } });

  const [daemon, worker] = [world.processOf('daemon')!.pid, world.processOf('worker')!.pid];
  await expect.poll(world.sabotage('before:writeFiles')).toBe(true);
  rmSync(blocked);

  await expect.poll(() => existsSync(output) && readFileSync(output, 'utf8')).toBe('You said: Stuck.\n');
  expect(world.processOf('daemon')!.pid).not.toBe(daemon);
  expect(world.processOf('worker')!.pid).toBe(worker);
});

test('a failed round keeps a screenshot and an extract, with no address or password in them', async ({
  ownWorld,
  prompt,
}) => {
  const world = await ownWorld({ conditions: { redesigned: true }, env: { SURF_PAGE_TIMEOUT_SECONDS: '3' } });

  const { id } = await world.ended(await world.ask(prompt));

  const file = (name: string) => readFileSync(join(world.paths.receipts, id, name));
  expect(file('page.txt').toString()).toBe('https://chatgpt.com/\n\n[hidden]\n\nSigned in as [redacted]\n');
  const picture = {
    targetId: await world.person.open(`data:image/png;base64,${file('screenshot.png').toString('base64')}`),
  };
  // Every word of that page is private, so a picture with any dark pixel has let some text through.
  const darkest =
    'const c = new OffscreenCanvas(1280, 900).getContext("2d"); c.fillStyle = "#fff"; c.fillRect(0, 0, 1280, 900); c.drawImage(document.images[0], 0, 0); c.getImageData(0, 0, 1280, 900).data.reduce((a, b) => Math.min(a, b))';
  await expect.poll(() => world.person.evaluate(picture, `{ ${darkest} }`)).toBe(0x88);
  expect((await world.surf(['verify', id])).code).toBe(0);
  const everything = execFileSync('find', [world.paths.home, '-type', 'f', '-exec', 'cat', '{}', '+'], {
    encoding: 'latin1',
  });
  expect(everything).not.toMatch(/someone@example|correct-horse|eyJzaW11bGF0ZWQ/);
});
