import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import type { RoundEvent } from '../../machines/round/events.ts';
import { advance } from '../../src/store/advance.ts';
import { archiveOld } from '../../src/store/archive-write.ts';
import type { Store } from '../../src/store/connection.ts';
import { deleteRound } from '../../src/store/deletion.ts';
import { markFilesWritten } from '../../src/store/owed-files.ts';
import { loadRound, markCollected } from '../../src/store/records.ts';
import type { Query } from '../../src/store/search-index.ts';
import { Database } from '../../src/store/search/database.ts';
import { operationsOn } from '../../src/store/search/operations.ts';
import { COMMON, searchRounds, searchThreads, termsFor } from '../../src/store/search/query.ts';
import { put } from '../../src/store/search/write.ts';
import { threadOf } from '../../src/store/threads.ts';
import { conversationNamed } from '../machine/requests.ts';
import { answer, finished, roundIn, toSending } from '../machine/rounds.ts';
import { test, type Given, type Rounds } from '../store/fixtures.ts';
import { isFullRun } from '../support/fixtures.ts';
import { filesWith } from './support.ts';

const ALL: Query = { criteria: {}, since: 0, limit: 100 };

function indexOn(store: Store) {
  const index = operationsOn(store);
  onTestFinished(() => index.close());
  const found = async (search: string) => (await index.rounds(search, ALL)).items.map(({ id }) => id);
  return { ...index, found };
}

/** A round that has been answered in a conversation, by default its own. */
async function answered(rounds: Rounds, store: Store, id: string, text: string, given: Given = {}, chat = id) {
  const proven: RoundEvent = { type: 'delivery.proven', conversation: conversationNamed(chat) };
  await rounds.add(id, [...toSending, proven, finished], { spacingMs: 0, ...given });
  await advance(store, id, { type: 'answer.captured', answer }, { text });
  await markFilesWritten(store, await loadRound(store, id));
  await markCollected(store, await loadRound(store, id));
}

test('the index follows the store into the archive, and is built again if it is lost or damaged', async ({
  rounds,
  store,
}) => {
  const { found, close } = indexOn(store);
  await answered(rounds, store, 'r1', 'Otters hold hands. Otters float. Otters!');
  expect(await found('otter')).toEqual(['r1']);
  await answered(rounds, store, 'r2', `An otter. ${'And much else besides. '.repeat(20)}`);
  expect(await archiveOld(store, 0)).toBe(2);
  await answered(rounds, store, 'r3', 'Beavers.');
  expect(await found('otter')).toEqual(['r1', 'r2']);

  rmSync(store.home.paths.search, { recursive: true });
  expect(await found('otter')).toEqual(['r1', 'r2']);
  await close();
  writeFileSync(join(store.home.paths.search, 'index.sqlite'), 'Not a database. '.repeat(1000));
  expect(await found('prime beaver')).toEqual(['r3']);
});

test("a deleted round's words leave the disk, and the others stay indexed", async ({ rounds, store }) => {
  const { found } = indexOn(store);
  await Promise.all(Array.from({ length: 40 }, (_, at) => rounds.dispatch(`queued${at}`)));
  await answered(rounds, store, 'r1', 'The password is xylophonic.', { label: 'zanzibar' });
  expect(await found('xylophonic')).toEqual(['r1']);

  await deleteRound(store, await loadRound(store, 'r1'));

  expect(await found('prime')).toHaveLength(40);
  expect(['lophon', 'anzibar'].flatMap((text) => filesWith(store.home.paths.search, text))).toEqual([]);
});

test('a thread is found by words that only its rounds together have, after those that one round has', async ({
  rounds,
  store,
}) => {
  const { threads } = indexOn(store);
  await answered(rounds, store, 'r1', 'Salt and pepper.');
  await answered(rounds, store, 'r2', 'Salt.');
  await answered(rounds, store, 'r3', 'Pepper.', { parentId: 'r2' }, 'r2');
  await answered(rounds, store, 'r4', 'Pepper.');

  expect((await threads('pepper salt', ALL)).items).toMatchObject([{ firstId: 'r1' }, { firstId: 'r2', turns: 2 }]);
});

test('the index groups rounds as `thread` does, whatever is linked or deleted', async ({ rounds, store }) => {
  const { threads } = indexOn(store);
  const link = fc.option(fc.nat(7), { freq: 2 });
  const round = fc.record({ parent: link, chat: link, isDeleted: fc.boolean() });
  const property = fc.asyncProperty(fc.array(round, { minLength: 4, maxLength: 8 }), async (planned) => {
    await store.flushall();
    await threads(undefined, ALL);
    for (const [at, { parent, chat }] of planned.entries()) {
      const given = { parentId: parent !== null && parent < at ? `r${parent}` : null, createdAt: at + 1 };
      await answered(rounds, store, `r${at}`, 'Yes.', given, `chat${chat ?? 10 + at}`);
    }
    // With these, the index is large enough for a deletion to erase rounds rather than start it anew.
    await Promise.all(Array.from({ length: 160 }, (_, at) => rounds.dispatch(`other${at}`, { provider: 'other' })));
    await threads(undefined, ALL);
    const walked = new Map<string, number>();
    for (const [at, { isDeleted }] of planned.entries())
      if (isDeleted) await deleteRound(store, await loadRound(store, `r${at}`));
    for (const [at, { isDeleted }] of planned.entries()) {
      const thread = isDeleted ? [] : await threadOf(store, await rounds.read(`r${at}`));
      if (thread[0]) walked.set(thread[0].id, thread.length);
    }
    const { items } = await threads(undefined, { ...ALL, criteria: { provider: 'chatgpt' } });
    expect(new Map(items.map(({ firstId, turns }) => [firstId, turns]))).toEqual(walked);
  });
  await fc.assert(property, { seed: 24, numRuns: isFullRun ? 40 : 4 });
});

test.for(isFullRun ? [2300, COMMON + 300] : [2300])(
  '%i matches are ranked, with each thread once',
  (count, { store }) => {
    const db = new Database(store.home.paths.search);
    onTestFinished(() => db.close());
    const model = roundIn('captured');
    db.transaction(() => {
      for (let at = 0; at < count; at++) {
        // The oldest rounds are in the threads of the newest.
        const round = {
          ...model,
          id: `r${at}`,
          createdAt: at + 1,
          conversation: conversationNamed(`chat${at % (count - 100)}`),
        };
        const answer = `common ${'word '.repeat(at % 7)}${'often '.repeat(at === 0 ? 9 : count < COMMON || at % 3 === 0 ? 1 : 0)}`;
        put(db, { round, revision: 1, prompt: '', answer }, null);
      }
    });
    for (const search of [searchRounds, searchThreads])
      expect(search(db, termsFor(db, 'often'), ALL).items[0]).toMatchObject({ id: 'r0' });
    const threads: number[] = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page = searchThreads(db, termsFor(db, 'common'), { ...ALL, limit: 700, cursor });
      threads.push(...page.items.map(({ thread }) => thread));
      cursor = page.next;
    }
    expect([threads.length, new Set(threads).size]).toEqual([count - 100, count - 100]);
  },
);
