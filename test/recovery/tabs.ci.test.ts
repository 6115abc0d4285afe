import { once } from 'node:events';
import { describe, expect } from 'vitest';
import { gate, MARKED, say, test, variants } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';

const finished = (answer: string) => [
  { prompt: 'Another question', updates: [say(answer), { kind: 'end', how: 'stop' } as const] },
];

describe.for(variants)('$skin, $wire wire', (variant) => {
  test('a tab that is moved to another conversation is brought back, and nothing is read from the other (F14)', async ({
    world,
    prompt,
  }) => {
    world.site.set(variant);
    const { id, goOn, whole } = await stalledRound(world, prompt);
    const sentinel = /<<<.*/.exec(world.sends(prompt)[0]!.text)![0];
    const other = world.site.seed(finished(`The wrong answer.\n\n${sentinel}`));

    await world.person.send(await world.person.siteTab(), 'Page.navigate', {
      url: `https://chatgpt.com/c/${other.id}`,
    });
    goOn();

    expect(await world.settled(id)).toMatchObject(whole);
    expect(world.sends(prompt)).toHaveLength(1);
  });

  test('a closed tab is opened again at its conversation', async ({ world, prompt }) => {
    world.site.set(variant);
    const { id, goOn, whole } = await stalledRound(world, prompt);

    await world.person.close(await world.person.siteTab());
    await expect.poll(async () => (await world.timeline(id)).at(-1)?.event).toBe('conversation.reopened');
    goOn();

    expect(await world.settled(id)).toMatchObject(whole);
    expect(world.sends(prompt)).toHaveLength(1);
  });

  test.for(['ok', 'challenged'] as const)(
    'a tab lost before the site replied is found by a search, with the API %s (F33)',
    async (accountApi, { world, prompt }) => {
      world.site.set({ ...variant, accountApi });
      world.site.script(prompt, { beforeReplying: gate().opened });
      const id = await world.ask(prompt);
      await expect.poll(() => world.sends(prompt)).toHaveLength(1);
      world.site.seed(finished('A newer conversation.'));

      await world.person.close(await world.person.siteTab());

      expect(await world.settled(id)).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
      expect(world.sends(prompt)).toHaveLength(1);
    },
  );
});

test('a follow-up whose address redirects to a new chat types nothing there (F14)', async ({ world, prompt }) => {
  const parent = await world.settled(await world.ask(prompt));
  world.site.conversations.delete(world.sends(prompt)[0]!.conversationId);

  const { json } = await world.surf(['follow', parent.id, `After ${prompt}`, '--json']);

  expect(json).toMatchObject({
    state: 'failed',
    sent: 'no',
    proof_status: 'wrong_tab',
    error: { code: 'conversation_mismatch' },
  });
  expect(world.sends(`After ${prompt}`)).toEqual([]);
});

test('a send that can be neither proven nor ruled out waits for a person, who alone may resend it', async ({
  world,
  prompt,
}) => {
  const lost = gate();
  world.site.script(prompt, { beforeAccepting: lost.opened });
  const requested = once(world.site.events, 'request');
  const id = await world.ask(prompt);
  await requested;
  await world.person.close(await world.person.siteTab());

  const { json, code } = await world.surf(['result', id, '--wait', '--json']);
  lost.open();
  expect([code, json]).toMatchObject([
    4,
    {
      state: 'needs_human',
      sent: 'unknown',
      proof_status: 'delivery_not_proven',
      error: { hint: expect.stringContaining(`surf resend ${id}`) },
    },
  ]);
  expect((await world.surf(['retry', id, '--json'])).json.error.code).toBe('wrong_state');
  expect(await world.settled(await world.ask(`Beside ${prompt}`))).toMatchObject({ state: 'captured' });
  expect(world.sends(prompt)).toEqual([]);

  await world.surf(['resend', id]);
  expect(await world.ended(id)).toMatchObject({ state: 'captured' });
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a crashed page is replaced', async ({ world, prompt }) => {
  const { id, goOn, whole } = await stalledRound(world, prompt);

  void world.person.send(await world.person.siteTab(), 'Page.crash').catch(() => {});
  await expect.poll(async () => (await world.timeline(id)).at(-1)?.event).toBe('conversation.reopened');
  goOn();

  expect(await world.settled(id)).toMatchObject(whole);
  expect(world.logTail()).not.toContain('does not respond');
});

test('a page that hangs over several long answers holds up no other round, and its own still ends (F36)', async ({
  ownWorld,
  prompt,
}) => {
  const world = await ownWorld({ conditions: { wire: 'novel' }, env: { SURF_PAGE_TIMEOUT_SECONDS: '7' } });
  const paragraph = `${'Sixty kilobytes of prose. '.repeat(40)}\n\n`;
  const long = world.site.seed([1, 2, 3].flatMap(() => finished(paragraph.repeat(60))));
  const [hang, finish] = [gate(), gate()];
  world.site.script(prompt, {
    steps: [say('Before '), hang.pause, { kind: 'hang' }, finish.pause, say('after.'), MARKED],
  });
  const id = await world.ask(prompt, { url: `https://chatgpt.com/c/${long.id}`, deadline: '3s' });
  await expect.poll(async () => (await world.status(id)).state).toBe('awaiting');
  hang.open();

  expect(await world.settled(await world.ask('Meanwhile.'))).toMatchObject({ state: 'captured' });
  expect(await world.settled(id)).toMatchObject({ state: 'failed', sent: 'yes', error: { code: 'deadline_exceeded' } });

  finish.open();
  await world.surf(['recover', id]);
  expect(await world.settled(id)).toMatchObject({ state: 'captured', response: 'Before after.' });
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a cut connection to the browser is made again, and a browser that is away is waited for (F32)', async ({
  ownWorld,
  prompt,
}) => {
  const world = await ownWorld({ relayed: true });
  const { id, goOn, whole } = await stalledRound(world, prompt);

  world.cable!.unplug();
  await expect.poll(async () => (await world.status(id)).waiting?.code).toBe('browser_unreachable');
  goOn();
  world.cable!.plugIn();

  expect(await world.settled(id)).toMatchObject(whole);
  expect([world.sends(prompt).length, world.site.pageLoads.length]).toEqual([1, 1]);
});

test.for([
  ['SIGKILL', 0],
  ['SIGKILL', null],
  ['SIGSTOP', 0],
] as const)(
  'a managed browser that gets %s is started again, with the address after %s ms (F33)',
  async ([signal, provisionalMs], { ownWorld, prompt }) => {
    const world = await ownWorld({ managed: true, conditions: { wire: 'novel', provisionalMs } });
    const { id, goOn, whole } = await stalledRound(world, prompt, { needsAddress: provisionalMs !== null });

    const old = world.signal('browser', signal);
    goOn();

    expect(await world.settled(id)).toMatchObject(whole);
    expect(world.sends(prompt)).toHaveLength(1);
    expect(world.processOf('browser')?.pid).not.toBe(old!.pid);
  },
);
