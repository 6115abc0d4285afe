import { createHmac } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect } from 'vitest';
import { keys } from '../../src/store/keys.ts';
import { isFullRun, testWith } from '../support/fixtures.ts';
import { storedText } from '../support/stored-files.ts';
import type { World } from '../support/world.ts';
import { crash, serve } from './support.ts';

const SECRET = 'key-of-the-signature';
const URL_KEY = 'key-in-the-address';

const received: { headers: IncomingHttpHeaders; body: string; status: number | null }[] = [];
/** What the receiver answers. Null leaves the request open. */
let status: number | null = 200;
const receiver = await serve((request, response) => {
  void text(request).then((body) => {
    received.push({ headers: request.headers, body, status });
    if (status) response.writeHead(status).end();
  });
});
const attempts = (id: string) => received.filter(({ body }) => JSON.parse(body).change.id === id);
const taken = (id: string) => attempts(id).filter((attempt) => attempt.status === 200);

const bin = mkdtempSync(join(tmpdir(), 'surf-test-'));
const shownFile = join(bin, 'shown');
const standIn = `#!${process.execPath}\nfs = require('fs');\nfs.appendFileSync('${shownFile}', JSON.stringify(process.argv.slice(-2)) + '\\n');`;
for (const name of ['notify-send', 'osascript']) writeFileSync(join(bin, name), standIn, { mode: 0o755 });
/** The title and body of each notification. */
const shown = (): string[][] =>
  existsSync(shownFile)
    ? readFileSync(shownFile, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];

afterAll(async () => {
  await receiver.close();
  rmSync(bin, { recursive: true });
});

const hook = { SURF_WEBHOOK_URL: `http://127.0.0.1:${receiver.port}/${URL_KEY}`, SURF_WEBHOOK_SECRET: SECRET };
const test = testWith({
  env: {
    ...hook,
    SURF_DESKTOP_NOTIFICATIONS: '1',
    SURF_LOCK_SECONDS: '3',
    DISPLAY: 'stand-in',
    PATH: `${bin}:${process.env.PATH}`,
  },
});

const outboxLength = (world: World) =>
  world.redis().xlen(keys.outbox(readFileSync(world.paths.machineName, 'utf8').trim()));

/** The quickest way to end rounds. */
async function cancelled(world: World, ...prompts: string[]): Promise<string[]> {
  await world.call('account', { action: 'pause' });
  const ids = await Promise.all(prompts.map((prompt) => world.ask(prompt)));
  await world.call('cancel', { state: 'queued' });
  await world.call('account', { action: 'resume' });
  return ids;
}

test('the desktop is told once of an account hold, in inert text, and never of cancelled rounds', async ({ world }) => {
  const ids = await cancelled(world, ...Array.from({ length: 20 }, (_, index) => `Unwanted ${index}.`));
  await expect.poll(() => ids.flatMap(taken)).toHaveLength(20);

  world.site.set({ access: 'login' });
  const label = '--icon <b>$(reboot)</b>';
  await Promise.all(['One.', 'Two.', 'Three.'].map((prompt) => world.ask(prompt, { label })));

  const inert = process.platform === 'darwin' ? label : '--icon &lt;b&gt;$(reboot)&lt;/b&gt;';
  await expect.poll(shown).not.toEqual([]);
  expect(shown()).toEqual([['surf: a round is waiting for you', expect.stringContaining(`${inert}\n`)]]);
  await expect.poll(() => received.map(({ body }) => JSON.parse(body).type)).toContain('round.needs_human');
});

describe('the webhook', () => {
  test('tells of a run once when it needs a person, and once when it ends', async ({ world }) => {
    const { id } = await world.call('do', { workflow: 'sleep 0 | approve Go? | sleep 0' });
    const told = () => taken(id).map(({ body }) => JSON.parse(body));
    await expect.poll(told).toMatchObject([{ type: 'run.needs_human', run: { error: { message: 'Go?' } } }]);
    // It waits its turn behind the last notification.
    if (isFullRun) await expect.poll(() => shown().at(-1)?.join()).toMatch(/a run is waiting for you|and runs/);

    await world.call('resume', { id });

    await expect.poll(told).toMatchObject([{}, { type: 'run.completed', change: { id } }]);
  });

  test('tells of a question once, however many steps another branch takes meanwhile', async ({ world }) => {
    const busy = { repeat: 3, steps: [{ sleep: '10ms' }, { tool: 'runs' }] };
    const { id } = await world.call('do', { definition: { steps: [{ parallel: [{ approve: 'Go?' }, busy] }] } });
    await expect.poll(() => world.call('status', { id })).toMatchObject({ steps_done: 6, state: 'needs_human' });

    await world.call('resume', { id });

    const told = () => taken(id).map(({ body }) => JSON.parse(body).type as string);
    await expect.poll(() => told().toSorted()).toEqual(['run.completed', 'run.needs_human']);
  });

  test('tells of an answer, signed over its timestamp and body', async ({ world, prompt }) => {
    const id = await world.ask(prompt);
    await expect.poll(() => taken(id)).toHaveLength(1);

    const [{ headers, body }] = taken(id) as [(typeof received)[0]];
    const signature = createHmac('sha256', SECRET)
      .update(`${String(headers['surf-timestamp'])}.${body}`)
      .digest('hex');
    expect(headers['surf-signature']).toBe(`sha256=${signature}`);
    expect(JSON.parse(body)).toMatchObject({ id: headers['surf-delivery'], type: 'round.captured', round: { id } });
    await expect.poll(() => outboxLength(world)).toBe(0);
  });

  test.runIf(isFullRun)('tells once of a round that keeps being parked for one reason', async ({ ownWorld }) => {
    const world = await ownWorld({ env: { ...hook, SURF_PAGE_TIMEOUT_SECONDS: '6' } });
    const parent = await world.ended(await world.ask('Readable.'));
    const breakPage = () => {
      world.site.set({ newestTurnMs: 600_000 });
      return world.redis().set(keys.layoutFailures(`${parent.profile}/chatgpt`), 10);
    };
    await breakPage();

    const { id } = await world.call('follow', { id: parent.id, prompt: 'Unreadable.' });
    const parkings = async () => (await world.timeline(id)).filter(({ step }) => step === 'needsHuman').length;
    await expect.poll(parkings).toBe(1);
    // A look finds the page readable and resumes the round, which then finds it broken again.
    await world.call('account', { action: 'pause' });
    world.site.set({ newestTurnMs: 0 });
    await expect.poll(async () => (await world.status(id)).step).toBe('queued');
    await breakPage();
    await world.call('account', { action: 'resume' });
    await expect.poll(parkings).toBe(2);
    await world.call('cancel', { id });

    const types = () => taken(id).map(({ body }) => JSON.parse(body).type);
    await expect.poll(types).toContain('round.cancelled');
    expect(types()).toEqual(['round.needs_human', 'round.cancelled']);
  });

  test('is repeated unchanged until it is taken, through the death of Redis', async ({ world, prompt }) => {
    status = 500;
    const [id] = (await cancelled(world, prompt)) as [string];
    await expect.poll(() => world.logTail()).toContain('The receiver answered 500.');

    await crash(world, 'redis');
    status = 200;

    await expect.poll(() => taken(id)).not.toEqual([]);
    expect(new Set(attempts(id).map(({ body }) => body)).size).toBe(1);
  });

  test('is sent again if the daemon dies while it waits for the receiver', async ({ world, prompt }) => {
    status = null;
    const [id] = (await cancelled(world, prompt)) as [string];
    await expect.poll(() => attempts(id)).not.toEqual([]);

    status = 200;
    await crash(world, 'daemon');

    await expect.poll(() => taken(id)).not.toEqual([]);
  });

  test.for(['before:notify', 'after:notify'])('survives a daemon that dies %s', async (window, { world, prompt }) => {
    await expect.poll(() => outboxLength(world)).toBe(0);
    const hasDied = world.sabotage(window);

    const [id] = (await cancelled(world, prompt)) as [string];

    await expect.poll(hasDied).toBe(true);
    await expect.poll(() => taken(id)).not.toEqual([]);
    await expect.poll(() => outboxLength(world)).toBe(0);
  });

  test('keeps its secret and address out of settings, messages, logs and Redis', async ({ world, prompt }) => {
    status = 500;
    const [id] = (await cancelled(world, prompt)) as [string];
    await expect.poll(() => attempts(id).length).toBeGreaterThan(1);
    status = 200;
    await expect.poll(() => taken(id)).not.toEqual([]);

    const [config, warned, refused] = await Promise.all([
      world.surf(['config', '--json']),
      world.surf(['rounds'], { env: { SURF_WEBHOOK_SECRET: `another-${SECRET}` } }),
      world.surf(['rounds'], { env: { SURF_WEBHOOK_URL: `ftp://127.0.0.1:${receiver.port}/${URL_KEY}` } }),
    ]);
    const stored = storedText(world.paths.redisData);
    const places = [config.stdout, warned.stderr, refused.stderr, world.logTail(1000), stored];

    for (const place of places) {
      expect(/webhook/i.test(place)).toBe(true);
      expect([SECRET, URL_KEY].filter((secret) => place.includes(secret))).toEqual([]);
    }
  });

  test('is refused without a secret', async ({ world }) => {
    const { json } = await world.surf(['up', '--json'], { env: { SURF_WEBHOOK_SECRET: undefined } });
    expect(json.error).toMatchObject({ code: 'bad_setting', message: expect.stringContaining('SURF_WEBHOOK_SECRET') });
  });
});

test('an engine without the settings keeps its events for the next one, for a week', async ({ world, prompt }) => {
  const restart = async (env = {}) => {
    await world.surf(['down']);
    await world.surf(['up'], { env });
  };
  const endRound = async (text: string) => {
    const [id] = (await cancelled(world, text)) as [string];
    await expect.poll(() => outboxLength(world)).toBe(0);
    return id;
  };
  const without = { SURF_WEBHOOK_URL: undefined, SURF_DESKTOP_NOTIFICATIONS: '0' };

  await restart(without);
  const held = await endRound(prompt);
  expect(attempts(held)).toEqual([]);
  await restart();
  await expect.poll(() => taken(held)).toHaveLength(1);

  await restart(without);
  const stale = await endRound(`${prompt} Stale.`);
  writeFileSync(join(world.paths.store, 'webhook'), String(Date.now() - 8 * 86_400_000));
  const unwanted = await endRound(`${prompt} Unwanted.`);
  await restart();
  const wanted = await endRound(`${prompt} Wanted.`);
  await expect.poll(() => taken(wanted)).toHaveLength(1);
  expect([stale, unwanted].flatMap(attempts)).toEqual([]);
});
