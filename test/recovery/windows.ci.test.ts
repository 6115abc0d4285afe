import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { effects } from '../../machines/round/events.ts';
import { roundMachine } from '../../machines/round/machine.ts';
import { keys } from '../../src/store/keys.ts';
import { gate, MARKED, say, test } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';
import { COMPOSER, deskIn } from '../tabs/desk.ts';

const around = (...names: string[]) => names.flatMap((name) => [`before:${name}`, `after:${name}`]);
const reaches = (world: World, id: string, step: string) =>
  expect.poll(async () => (await world.status(id)).step).toBe(step);
/** A decision whose reply was lost with the daemon is repeated, and may find that it has been applied. */
const decide = (world: World, command: string, id: string) =>
  world.call(command, { id }).catch((error) => expect(error.message).toContain('wrong_state'));

async function restoreAfresh(world: World): Promise<void> {
  const file = join(world.folder, 'backup.jsonl');
  await world.call('backup', { file });
  // Tab ids go on rising: the hub, which lives on, remembers the epochs of the old ones.
  await world
    .redis()
    .del((await world.redis().keys('*')).filter((key) => key !== keys.lastTabId && !key.startsWith(keys.queues)));
  await world.call('restore', { file });
}

interface Story {
  windows: string[];
  /** Takes a round through those windows, and returns its id. */
  play: (world: World, prompt: string) => Promise<string>;
  ending?: object;
  sends?: number;
}

const stories: Record<string, Story> = {
  'a plain round': {
    windows: [
      ...around('dispatched', 'admitted', 'claim', 'leased', 'open', 'page.ready', 'compose', 'latch.armed', 'click'),
      ...around('delivery.proven', 'watch', 'answer.finished', 'capture', 'answer.captured', 'writeFiles'),
      'after:enqueue',
      'after:mouse',
    ],
    async play(world, prompt) {
      const output = join(world.folder, `${prompt}md`);
      const { json } = await world.surf(['ask', prompt, '--output', output, '--json']);
      expect(readFileSync(output, 'utf8')).toBe(`You said: ${prompt}\n`);
      return json.id;
    },
  },
  "a person's tab": {
    windows: around('tab.verified', 'draft.saved', 'focus.seen'),
    async play(world, prompt) {
      const desk = deskIn(world);
      const tab = await desk.openChat();
      await world.person.evaluate(
        tab,
        `Storage.prototype.setItem = () => {}; ${COMPOSER}.focus(); document.execCommand('insertText', false, 'Dear Sam')`,
      );
      const { id } = await world.ended(await world.ask(prompt, { tab_id: tab.id }));
      expect(desk.read(join(world.paths.receipts, id, 'draft.txt')).trim()).toBe('Dear Sam');
      await world.person.close(tab);
      return id;
    },
  },
  'a rollover': {
    windows: around('files.carried'),
    async play(world, prompt) {
      const { id } = await world.ended(await world.ask(`Before ${prompt}`));
      world.site.conversations.get(world.sends(`Before ${prompt}`)[0]!.conversationId)!.isFull = true;
      const child = await world.ended((await world.call('follow', { id, prompt })).id);
      expect(world.sends(prompt).map(({ files }) => files.length)).toEqual([1]);
      return child.id;
    },
  },
  'a late address': {
    windows: around('conversation.seen'),
    async play(world, prompt) {
      world.site.set({ wire: 'novel', provisionalMs: 500 });
      const { id, goOn } = await stalledRound(world, prompt);
      goOn();
      return id;
    },
  },
  'a rate limit': {
    windows: [...around('delivery.ruledOut'), 'after:unload'],
    play(world, prompt) {
      world.site.script(prompt, { rejections: [{ status: 429, detail: 'Too many requests' }] });
      return world.ask(prompt);
    },
  },
  'a rate limit during the answer': {
    windows: around('limit.seen'),
    async play(world, prompt) {
      const { id, goOn } = await stalledRound(world, prompt);
      world.site.set({ throttled: true });
      await expect.poll(async () => (await world.timeline(id)).map(({ event }) => event)).toContain('limit.seen');
      goOn();
      return id;
    },
  },
  'a recovery of the send': {
    windows: around('settle'),
    play(world, prompt) {
      world.sabotage('after:mouse');
      return world.ask(prompt);
    },
  },
  'a tab that is moved away': {
    windows: around('page.lost', 'reopen', 'conversation.reopened'),
    async play(world, prompt) {
      const { id, goOn } = await stalledRound(world, prompt);
      await world.person.send(await world.person.siteTab(), 'Page.navigate', { url: 'https://chatgpt.com/' });
      goOn();
      return id;
    },
  },
  'an answer that is rewritten as it is captured': {
    windows: around('answer.changed'),
    async play(world, prompt) {
      const [rewrite, finish] = [gate(), gate()];
      const pose = (finished: boolean) => ({ kind: 'pose', finished }) as const;
      world.site.set({ wire: 'novel' });
      world.site.script(prompt, {
        steps: [
          say('Draft'),
          MARKED,
          pose(true),
          rewrite.pause,
          pose(false),
          { kind: 'rewrite' },
          say('You said: '),
          finish.pause,
          say(prompt),
          MARKED,
        ],
      });
      const isFrozen = world.sabotage('before:capture', 'SIGSTOP');
      const id = await world.ask(prompt);
      await expect.poll(isFrozen).toBe(true);
      rewrite.open();
      await expect
        .poll(async () =>
          world.person.evaluate(await world.person.siteTab(), '!!document.querySelector("[aria-label=Stop]")'),
        )
        .toBe(true);
      world.signal('worker', 'SIGCONT');
      await reaches(world, id, 'awaiting');
      finish.open();
      return id;
    },
  },
  'a sign-in': {
    windows: around('blocked', 'page.usable'),
    async play(world, prompt) {
      world.site.set({ access: 'login' });
      const id = await world.ask(prompt);
      await reaches(world, id, 'needsHuman');
      await world.person.evaluate(await world.person.siteTab(), 'document.forms[0].submit()');
      return id;
    },
  },
  'a pause': {
    windows: around('account.held'),
    async play(world, prompt) {
      const isFrozen = world.sabotage('before:open', 'SIGSTOP');
      const id = await world.ask(prompt);
      await expect.poll(isFrozen).toBe(true);
      await world.call('account', { action: 'pause' });
      world.signal('worker', 'SIGCONT');
      await reaches(world, id, 'queued');
      await world.call('account', { action: 'resume' });
      return id;
    },
  },
  'a cancellation': {
    windows: around('cancel', 'interrupted', 'withdraw', 'withdrawn'),
    ending: { state: 'cancelled', sent: 'yes' },
    async play(world, prompt) {
      const { id } = await stalledRound(world, prompt);
      await world.call('cancel', { id });
      await expect.poll(() => world.sends(prompt)[0]?.ending).toBe('interrupted');
      return id;
    },
  },
  'a failed parent': {
    windows: around('parent.failed'),
    ending: { state: 'failed', sent: 'no' },
    sends: 0,
    async play(world, prompt) {
      const parent = await stalledRound(world, `Before ${prompt}`);
      const { id } = await world.call('follow', { id: parent.id, prompt });
      await world.call('cancel', { id: parent.id });
      return id;
    },
  },
  'a retry': {
    windows: around('retry'),
    async play(world, prompt) {
      world.site.script(prompt, { rejections: [{ status: 422, detail: 'No.' }] });
      const { id } = await world.ended(await world.ask(prompt));
      await decide(world, 'retry', id);
      return id;
    },
  },
  'a recovery of the answer': {
    windows: around('recover'),
    async play(world, prompt) {
      const { id, goOn } = await stalledRound(world, prompt, { deadline: '1s' });
      await world.ended(id);
      goOn();
      await decide(world, 'recover', id);
      return id;
    },
  },
  'a resend': {
    windows: around('resend'),
    async play(world, prompt) {
      // The quickest way to a send in doubt: any other has to sit out a search.
      await world.call('account', { action: 'pause' });
      const id = await world.ask(prompt);
      await restoreAfresh(world);
      await decide(world, 'resend', id);
      return id;
    },
  },
  'a restore': {
    windows: around('restored'),
    async play(world, prompt) {
      const { id } = await world.ended(await world.ask(prompt));
      await restoreAfresh(world);
      return id;
    },
  },
};

test('every commit and every effect has its two windows in a story below', () => {
  // A failed attempt takes a browser of its own, and has its story in stalls.ci.test.ts.
  const tested = [...Object.values(stories).flatMap(({ windows }) => windows), ...around('attempt.failed')];

  expect(around(...roundMachine.events, ...effects).filter((window) => !tested.includes(window))).toEqual([]);
});

describe.for(Object.entries(stories))('%s', ([, { windows, play, ending, sends = 1 }]) => {
  test.for(windows)('survives a death at %s', async (window, { world, prompt }) => {
    await expect.poll(() => world.person.busyTabs()).toEqual([]);
    const hasDied = world.sabotage(window);

    const round = await world.ended(await play(world, prompt));

    expect(round).toMatchObject(ending ?? { state: 'captured', response: `You said: ${prompt}` });
    expect(world.sends(prompt)).toHaveLength(sends);
    expect(hasDied()).toBe(true);
  });
});
