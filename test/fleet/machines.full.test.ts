import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, expect } from 'vitest';
import { MAX_SHARED_FILE_BYTES } from '../../src/base/limits.ts';
import { sha256 } from '../../src/base/files.ts';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { shortTimes, type World } from '../support/world.ts';
import { nameOf, startFleet, type Fleet } from './support.ts';

const ROUNDS = isFullRun ? 200 : 20;

const test = base.extend<{ fileFleet: Fleet; fleet: Fleet }>({
  fileFleet: [
    async ({}, use) => {
      await using fleet = await startFleet({ relayed: true, times: { ...shortTimes, SURF_LOCK_SECONDS: '3' } });
      await use(fleet);
    },
    { scope: 'file' },
  ],
  fleet: async ({ fileFleet: fleet, task }, use) => {
    await use(fleet);
    if (task.result?.state === 'fail') for (const world of [fleet.near, fleet.far]) console.log(world.logTail(20));
    for (const state of ['queued', 'needs_human', 'dispatching', 'awaiting'])
      await fleet.desk.call('cancel', { state });
  },
});

const askOn = ({ desk }: Fleet, world: World, prompt: string) => desk.ask(prompt, { profile: nameOf(world) });

test("every machine lists every profile, and cannot take another's name", async ({ fleet: { near, far, desk } }) => {
  const [listed, unnamed, taken, doctor] = await Promise.all([
    near.surf(['profiles', '--json']),
    desk.surf(['ask', 'Where?', '--json']),
    desk.surf(['login', 'chatgpt', '--profile', nameOf(far)]),
    desk.surf(['doctor']),
  ]);

  const places = listed.json.profiles.map(({ name, local }: { name: string; local: boolean }) => [name, local]);
  expect(Object.fromEntries(places)).toEqual({ [nameOf(near)]: true, [nameOf(far)]: false });
  expect(listed.json.machines).toHaveLength(3);
  expect(unnamed.json.error.code).toBe('ambiguous_profile');
  expect(taken.stderr).toContain(`belongs to ${nameOf(far)}`);
  expect([doctor.code, doctor.stdout]).toEqual([0, expect.stringContaining('this machine submits')]);
});

test("a machine with no browser gets its answer's file, and a failure's evidence", async ({ fleet: { far, desk } }) => {
  writeFileSync(join(desk.folder, 'prompt.md'), 'From a file.');
  far.site.script('Doomed.', { steps: [{ kind: 'error', text: 'Something went wrong.' }] });
  const ask = (...args: string[]) => desk.surf(['ask', ...args, '--profile', nameOf(far), '--json']);

  const [good, bad] = await Promise.all([ask('--input', 'prompt.md', '--output', 'answer.md'), ask('Doomed.')]);

  expect(readFileSync(join(desk.folder, 'answer.md'), 'utf8')).toBe('You said: From a file.\n');
  expect((await desk.surf(['verify', good.json.id])).code).toBe(0);
  expect(existsSync(join(far.paths.receipts, good.json.id))).toBe(false);
  const kept = (file: string) => readFileSync(join(desk.paths.receipts, bad.json.id, file), 'latin1');
  expect([kept('screenshot.png').slice(1, 4), kept('page.txt')]).toEqual(['PNG', expect.stringContaining('Doomed.')]);
});

test.runIf(isFullRun)('an attachment crosses to the machine with the browser, up to a limit', async ({ fleet }) => {
  const { far, desk } = fleet;
  const content = randomBytes(1_000_000);
  writeFileSync(join(desk.folder, 'small.bin'), content);
  writeFileSync(join(desk.folder, 'large.bin'), Buffer.alloc(MAX_SHARED_FILE_BYTES + 1));
  const ask = (file: string) => desk.surf(['ask', 'With a file.', '--file', file, '--profile', nameOf(far), '--json']);

  expect((await ask('large.bin')).json.error.code).toBe('file_too_large');
  expect((await ask('small.bin')).json.state).toBe('captured');

  expect(far.sends('With a file.')).toMatchObject([{ files: [{ sha256: sha256(content) }] }]);
});

test.runIf(isFullRun)("an answer's file crosses to the machine that asked", async ({ fleet: { far, desk } }) => {
  const bytes = Buffer.from(randomBytes(500_000).toString('hex'));
  far.site.script('Make one.', { answer: far.site.products.file('made.txt', { bytes }) });

  const { code } = await desk.surf(['ask', 'Make one.', '--profile', nameOf(far), '--download-dir', 'made']);

  expect([code, sha256(readFileSync(join(desk.folder, 'made/made.txt')))]).toEqual([0, sha256(bytes)]);
});

test("a round waits for its profile's absent browser, says why, and goes on when it is back", async ({ fleet }) => {
  const { near, far, desk, both } = fleet;
  await desk.call('account', { action: 'pause', profile: nameOf(far) });
  near.signal('browser', 'SIGKILL');
  await expect.poll(async () => (await near.call('status')).browser.connected).toBe(false);
  const pinned = await askOn(fleet, near, 'Pinned.');
  const free = await desk.ask('Either.', { profile: both });

  await expect.poll(async () => (await desk.status(pinned)).waiting?.code).toBe('browser_unreachable');
  await desk.call('account', { action: 'resume', profile: nameOf(far) });
  expect(await desk.ended(free)).toMatchObject({ state: 'captured', profile: nameOf(far) });
  const waited = await desk.surf(['result', pinned]);
  expect([waited.code, waited.stderr]).toEqual([3, expect.stringContaining('No browser answers at')]);

  await near.restartBrowser();
  expect(await desk.ended(pinned)).toMatchObject({ state: 'captured', profile: nameOf(near) });
});

test(
  `${ROUNDS} rounds are each sent once and collected, through a killed engine and one cut off from Redis`,
  { timeout: 90_000 + ROUNDS * 5000 },
  async ({ fleet }) => {
    const { near, far, desk, cable, both } = fleet;
    const prompts = Array.from({ length: ROUNDS }, (_, index) => `Fleet ${index + 1}.`);
    writeFileSync(join(desk.folder, 'all.jsonl'), prompts.map((prompt) => JSON.stringify(prompt)).join('\n'));
    /** Resolves as the site takes that many more prompts, which is when a fault is most likely to double one. */
    const sends = ({ site }: World, count: number) =>
      new Promise<void>((resolve) => site.events.on('send', () => --count === 0 && resolve()));

    async function killNear() {
      await sends(near, ROUNDS / 10);
      const pids = (['supervisor', 'worker', 'daemon'] as const).map((role) => near.signal(role, 'SIGKILL'));
      expect(pids).not.toContain(undefined);
      await expect.poll(() => near.processOf('supervisor')).toBeUndefined();
      expect((await near.surf(['up'])).code).toBe(0);
    }
    async function cutOffFar() {
      await sends(far, ROUNDS / 10);
      cable.unplug();
      const pinned = await askOn(fleet, far, 'While it is away.');
      // By then its locks have long lapsed.
      await expect.poll(async () => (await desk.status(pinned)).waiting?.code).toBe('profile_offline');
      cable.plugIn();
      return desk.ended(pinned);
    }
    const [, pinned, { code, json }] = await Promise.all([
      killNear(),
      cutOffFar(),
      desk.surf(['ask', '--batch', 'all.jsonl', '--profile', both, '--output-dir', 'all', '--json']),
    ]);

    expect(prompts.filter((prompt) => fleet.sends(prompt).length !== 1)).toEqual([]);
    expect([code, json.states, json.codes, pinned.state]).toEqual([0, { captured: ROUNDS }, {}, 'captured']);
    for (const [index, { id, profile }] of json.rounds.entries()) {
      expect(readFileSync(join(desk.folder, 'all', `${id}.md`), 'utf8')).toBe(`You said: ${prompts[index]}\n`);
      expect((profile === nameOf(near) ? near : far).sends(prompts[index]!)).toHaveLength(1);
    }
  },
);

// Last, since the two then stay one account.
test('profiles that turn out to have one login share its slots and its cooldown', async ({ fleet }) => {
  const { near, far, desk } = fleet;
  far.site.userId = near.site.userId;
  await Promise.all([near, far].map(async (world) => desk.ended(await askOn(fleet, world, 'Who am I?'))));

  const rest = gate();
  near.site.script('Slow', { steps: [rest.pause, say('Done.'), MARKED] });
  const slow = ['Slow 1.', 'Slow 2.', 'Slow 3.'];
  await Promise.all(slow.map((prompt) => askOn(fleet, near, prompt)));
  await expect.poll(async () => (await desk.call('status')).rounds.queued).toBe(0);
  const fourth = await askOn(fleet, far, 'Fourth.');
  await expect.poll(() => slow.flatMap(fleet.sends)).toHaveLength(3);
  expect(await desk.status(fourth)).toMatchObject({ state: 'queued', waiting: { code: 'turn' } });
  rest.open();
  expect((await desk.ended(fourth)).state).toBe('captured');

  near.site.script('Refused.', { rejections: [{ status: 429, detail: 'Too many requests' }] });
  const env = { SURF_RATE_LIMIT_WAIT_SECONDS: '600' };
  const refused = (await near.surf(['ask', 'Refused.', '--detach'], { env })).stdout.trim();
  await expect.poll(async () => (await desk.status(refused)).step).toBe('coolingDown');
  const behind = await askOn(fleet, far, 'Behind.');
  expect((await desk.status(behind)).waiting).toMatchObject({
    code: 'rate_limited',
    message: expect.stringContaining(`${nameOf(near)}, which has the same login`),
  });

  far.site.userId = 'somebody-else';
  const signedInAt = Date.now();
  await far.surf(['login', 'chatgpt']);
  expect((await desk.ended(behind)).state).toBe('captured');
  expect(far.sends('Behind.')[0]!.receivedAt).toBeGreaterThan(signedInAt);
});
