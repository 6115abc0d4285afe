import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { hasEnded } from '../../machines/round/state.ts';
import { runHasEnded } from '../../machines/workflow/state.ts';
import { sha256 } from '../../src/base/files.ts';
import { isFullRun, say, test } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { pinnedVersions, readPin } from './pins.ts';
import { showAll, type Shown } from './shown.ts';
import { jsonOf, postChat, session, type Features } from './stock-features.ts';
import type { Stock } from './stock.ts';
import { loadFiles, loadKeys } from './stored.ts';

async function open(world: World, version: string): Promise<void> {
  const { userId, conversations } = readPin(version, 'site');
  world.site.userId = userId;
  for (const { id, site, turns } of conversations) {
    const beaten = turns.map(({ prompt, answer }: any) => ({
      prompt,
      updates: [say(answer), { kind: 'end', how: 'stop' }],
    }));
    world.site.seed(beaten, false, site, id);
  }
  loadFiles(world, readPin(version, 'files'));
  for (const [name, text] of Object.entries<string>(readPin(version, 'shown').files))
    writeFileSync(join(world.folder, name), text);
  await loadKeys(world.paths, readPin(version, 'redis'));
  expect(await world.surf(['up'])).toMatchObject({ code: 0 });
}

/** Wording may change, and times that are counted from now do. */
const UNPROMISED = ['hint', 'message', 'detail', 'elapsed_ms'];
const promised = (value: unknown): any =>
  JSON.parse(JSON.stringify(value, (key, part) => (UNPROMISED.includes(key) ? undefined : part)));

/** What has ended is as it was. The rest is moving again, from the history that it had. */
function expectAsItWas(now: Record<string, any>, pinned: Record<string, any>): void {
  for (const [id, was] of Object.entries<any>(promised(pinned))) {
    if (hasEnded(was.state) || runHasEnded(was.state)) expect(now[id]).toMatchObject(was);
    else {
      expect(now[id]).toMatchObject({ id, created_at: was.created_at, label: was.label });
      for (const history of ['timeline', 'steps'].filter((field) => was[field]))
        expect(now[id][history].slice(0, was[history].length)).toMatchObject(was[history]);
    }
  }
}

async function expectWholeAnswers(world: World, rounds: any[], into: string): Promise<void> {
  for (const { id, response, artifacts } of rounds) {
    const folder = join(world.folder, into, id);
    expect(await world.call('result', { id, output_dir: folder })).toMatchObject({ response });
    for (const file of artifacts) expect(sha256(readFileSync(join(folder, 'artifacts', file.name)))).toBe(file.sha256);
  }
}

/** What a command line sent again would show in the site's ledger. */
async function expectFoundAgain(world: World, { repeats }: Stock): Promise<void> {
  for (const line of repeats.lines) expect(await world.surf(line), line.join(' ')).toMatchObject({ code: 0 });
  for (const call of repeats.calls) expect(await world.call(...call)).toMatchObject({ attached: true });
}

async function expectFeaturesGoOn(world: World, features: Features): Promise<void> {
  const { outputs, abandonedChat, continuedChat, afterwards } = features;
  for (const [name, text] of Object.entries(outputs))
    await expect.poll(() => readFileSync(join(world.folder, name), 'utf8')).toBe(text);
  const roundFor = async (body: object) => world.status((await postChat(world, body)).headers.get('x-request-id')!);
  expect(await roundFor(abandonedChat.body)).toMatchObject({ id: abandonedChat.id, state: 'captured' });
  expect(await roundFor(continuedChat.body)).toMatchObject({ parent_id: continuedChat.parentId, state: 'captured' });
  for (const line of afterwards) await jsonOf(world, line);
}

test.for(pinnedVersions())('a home of %s opens whole, and its work goes on', async (version, { ownWorld }) => {
  const world = await ownWorld({ cold: true, env: { SURF_ARCHIVE_AFTER_DAYS: '36500' } });
  const pinned: Shown & Stock = readPin(version, 'shown');
  const answered = Object.values(pinned.rounds).filter(({ state }) => state === 'captured');
  const withFiles = answered.find(({ artifacts }) => artifacts.length > 0);

  await open(world, version);

  const now = await showAll(world);
  expectAsItWas(now.rounds, pinned.rounds);
  expectAsItWas(now.runs, pinned.runs);
  // A schedule may have come due since it was pinned.
  expect(now.schedules).toMatchObject(pinned.schedules.map(({ last_run: _last, ...rest }: any) => rest));
  await expectWholeAnswers(world, answered, 'opened');
  expect(await world.surf(['verify', join(world.paths.receipts, withFiles.id)])).toMatchObject({ code: 0 });
  for (const { line, json } of pinned.features?.readings ?? [])
    expect(await jsonOf(world, line, session), line.join(' ')).toMatchObject(promised(json));
  await expectFoundAgain(world, pinned);
  const { threads } = await world.call('threads', { search: withFiles.title });
  expect(threads.map(({ match }: any) => match.round_id)).toContain(withFiles.id);
  expect(
    world.site.ledger.filter(({ site }) => site === 'gemini'),
    'The pause holds',
  ).toEqual([]);

  for (const provider of ['claude', 'gemini']) await world.call('account', { action: 'resume', provider });
  for (const { id, state } of Object.values(pinned.runs))
    if (state === 'needs_human') await world.call('resume', { id });
  for (const [id, { state, prompt = id }] of Object.entries(pinned.fates)) {
    await expect.poll(() => world.status(id), { message: prompt, interval: 250 }).toMatchObject({ state });
    if (state === 'captured' && id in pinned.rounds)
      expect((await world.settled(id)).response).toContain(`You said: ${prompt}`);
  }
  const sends = Object.values(pinned.fates).flatMap(({ prompt, sends }) => (sends ? prompt! : []));
  expect(world.site.ledger.map(({ text }) => sends.find((one) => text.includes(one)) ?? text).toSorted()).toEqual(
    sends.toSorted(),
  );
  if (pinned.features) await expectFeaturesGoOn(world, pinned.features);

  // With the home's copies, nothing would be left for the backup to restore.
  for (const folder of [world.paths.archive, world.paths.blobs]) rmSync(folder, { recursive: true, maxRetries: 3 });
  await world.redis().flushall();
  expect(await world.call('restore', { file: join(world.paths.home, 'backup.jsonl') })).toMatchObject({ set_aside: 0 });
  await expectWholeAnswers(world, answered, 'restored');
  const { runs } = await world.call('runs', { state: 'completed' });
  expect(runs.filter(({ id }: any) => id in pinned.runs)).toHaveLength(1);
});

test.runIf(isFullRun).for(pinnedVersions())(
  'a home of %s is whole in the archive too',
  async (version, { ownWorld }) => {
    const world = await ownWorld({ cold: true, env: { SURF_ARCHIVE_AFTER_DAYS: '0' } });
    const pinned: Shown & Stock = readPin(version, 'shown');
    const answered = Object.values(pinned.rounds).filter(({ state }) => state === 'captured');
    await open(world, version);

    for (const { id } of answered) await world.call('collected', { id });
    await expect.poll(() => world.redis().exists(answered.map(({ id }) => `{surf}:round:${id}`))).toBe(0);

    const now = await showAll(world);
    expectAsItWas(now.rounds, pinned.rounds);
    expectAsItWas(now.runs, pinned.runs);
    await expectWholeAnswers(world, answered, 'archived');
    await expectFoundAgain(world, pinned);
  },
);
