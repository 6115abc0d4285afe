import { expect } from 'vitest';
import { askChrome } from '../support/extension.ts';
import { isFullRun, MARKED, say, testWith } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { ask, captured, draftIn, follow, isOpen, NEW_CHAT, tabAt, typeIn, warmUp } from './warm.ts';

// Each test begins a burst of work of its own, which takes a new daemon. A warm tab has a tenth of the page's time.
const test = testWith({ warm: true, env: { SURF_PAGE_TIMEOUT_SECONDS: '40' } }).extend<{ fresh: void }>({
  fresh: [
    async ({ world }, use) => {
      await use();
      world.signal('daemon', 'SIGKILL');
      for (const tab of await world.person.busyTabs()) await world.person.close(tab).catch(() => {});
      await expect.poll(() => world.person.busyTabs()).toEqual([]);
      world.site.pageLoads.length = 0;
    },
    { auto: true },
  ],
});
const slowTest = test.runIf(isFullRun);

const pathOf = (url: string | null): string => new URL(url!).pathname;
const submitLogin = async (world: World) =>
  world.person.evaluate(await world.person.siteTab(), 'document.forms[0].submit()');

test('a follow-up and a later round load nothing, and the burst costs one extra load', async ({ world, prompt }) => {
  const focus = await world.call('focus.state');
  const { first } = await warmUp(world, prompt);
  expect(await world.call('tab.list')).toMatchObject([{ url: 'about:blank' }]);
  world.site.script(prompt, { answer: 'The second answer.' });

  const second = await follow(world, first, prompt);
  const third = await follow(world, second, `More ${prompt}`);
  expect(world.site.pageLoads).toEqual(['/', '/']);
  const other = await ask(world, `Other ${prompt}`);
  await tabAt(world, NEW_CHAT);

  expect([second, third, other]).toMatchObject([
    { page: 'kept', response: 'The second answer.', capture: 'stream', conversation_url: first.conversation_url },
    { page: 'kept', response: `You said: More ${prompt}`, capture: 'stream', warnings: [] },
    { page: 'preloaded', response: `You said: Other ${prompt}`, capture: 'stream', warnings: [] },
  ]);
  expect(other.conversation_url).not.toBe(first.conversation_url);
  expect(world.site.pageLoads).toEqual(['/', '/', '/']);
  expect(await world.call('focus.state')).toEqual(focus);
});

test('a conversation that went on elsewhere is loaded again', async ({ world, prompt }) => {
  const { first } = await warmUp(world, prompt);
  const { conversationId } = world.site.ledger.at(-1)!;
  await world.site.receive({ id: crypto.randomUUID(), text: 'From my phone.', conversationId }, () => false);

  expect(await follow(world, first, prompt)).toMatchObject({ page: null, response: `You said: ${prompt}` });
  expect(world.sends(prompt)).toMatchObject([{ conversationId, isFork: false }]);
  expect(world.site.pageLoads).toEqual(['/', '/', pathOf(first.conversation_url)]);
});

test('tabs that the user has typed in or moved are left to them', async ({ world, prompt }) => {
  const { person } = world;
  const { first, kept, spare } = await warmUp(world, prompt);
  await typeIn(world, kept, 'My own words');
  await person.send(spare, 'Page.navigate', { url: 'https://claude.ai/new' });

  expect([await follow(world, first, prompt), await ask(world, `Other ${prompt}`)]).toMatchObject([
    { page: null },
    { page: null },
  ]);
  expect(await draftIn(world, kept)).toBe('My own words');
  expect(await person.evaluate(spare, 'location.href')).toBe('https://claude.ai/new');
});

test('a login that has lapsed is found before the send, and nothing is preloaded meanwhile', async ({
  world,
  prompt,
}) => {
  await warmUp(world, prompt);
  world.site.set({ access: 'login' });
  const id = await world.ask(prompt);

  expect(await world.settled(id)).toMatchObject({ state: 'needs_human', sent: 'no', error: { code: 'signed_out' } });
  await expect.poll(() => world.person.busyTabs()).toMatchObject([{ url: 'https://auth.openai.com/log-in' }]);
  expect(world.site.rejected.filter(({ text }) => text.startsWith(prompt))).toEqual([]);
  await submitLogin(world);
  await captured(world, id);
  expect(world.sends(prompt)).toHaveLength(1);
});

slowTest('a tab that the user is looking at is neither used nor closed', async ({ world, prompt }) => {
  const { first, kept } = await warmUp(world, prompt);
  await (await world.person.cdp()).call('Target.activateTarget', { targetId: kept.targetId });

  expect(await follow(world, first, prompt)).toMatchObject({ page: null });
  expect(await world.person.evaluate(kept, `document.body.textContent.includes('You said: ${prompt}')`)).toBe(false);
  expect((await world.call('focus.state')).activeTabs).toMatchObject([{ targetId: kept.targetId }]);
});

slowTest.for(['closed', 'frozen', 'reloaded', 'crashed', 'hung', 'discarded'] as const)(
  'tabs that were %s are not used',
  async (fate, { world, prompt, skip }) => {
    skip(fate === 'discarded' && world.link !== 'extension', 'Only an extension can discard a tab.');
    const { person } = world;
    const { first, kept, spare } = await warmUp(world, prompt);
    if (fate === 'discarded')
      expect(await askChrome(person, 'chrome.tabs.query({ autoDiscardable: false })')).toHaveLength(2);
    for (const tab of [kept, spare]) {
      if (fate === 'closed') await person.close(tab);
      if (fate === 'frozen') await person.send(tab, 'Page.setWebLifecycleState', { state: 'frozen' });
      if (fate === 'reloaded') await person.send(tab, 'Page.navigate', { url: tab.url });
      if (fate === 'crashed') void person.send(tab, 'Page.crash').catch(() => {});
      if (fate === 'hung') void person.evaluate(tab, 'for (;;);').catch(() => {});
      if (fate === 'discarded')
        await askChrome(person, `chrome.tabs.query({ url: '${tab.url}' }).then(([{ id }]) => chrome.tabs.discard(id))`);
    }

    const rounds = [await follow(world, first, prompt), await ask(world, `Other ${prompt}`)];

    expect(rounds).toMatchObject([{ page: null, conversation_url: first.conversation_url }, { page: null }]);
    expect(world.sends(prompt)).toHaveLength(1);
    await expect.poll(async () => [await isOpen(world, kept), await isOpen(world, spare)]).toEqual([false, false]);
  },
);

slowTest("rounds in a queue go on in each other's tabs, each in a chat of its own", async ({ world, prompt }) => {
  const prompts = Array.from({ length: 9 }, (_, at) => `${at} ${prompt}`);
  const rounds = await Promise.all(prompts.map((one) => ask(world, one)));

  expect(rounds.map(({ response }) => response)).toEqual(prompts.map((one) => `You said: ${one}`));
  expect(new Set(rounds.map(({ conversation_url }) => conversation_url)).size).toBe(prompts.length);
  expect(world.site.pageLoads.length).toBeLessThanOrEqual(prompts.length + 1);
  await expect.poll(async () => (await world.person.busyTabs()).length).toBeLessThanOrEqual(4);
});

slowTest.for([`document.cookie = 'oai-last-model-config=other'`, `localStorage['sticky-model-selector'] = 'other'`])(
  'a page that has missed a choice of model is not used: %s',
  async (choose, { world, prompt }) => {
    const { kept, spare } = await warmUp(world, prompt);
    await world.person.evaluate(kept, choose);
    await expect.poll(() => world.person.evaluate(spare, choose.split(' = ')[0]!)).toContain('other');

    expect(await ask(world, prompt)).toMatchObject({ page: null });
  },
);

slowTest(
  'while the user has the site in front, a new chat loads the picker as they have left it',
  async ({ world, prompt }) => {
    const { first } = await warmUp(world, prompt);
    const theirs = { targetId: await world.person.open(`${NEW_CHAT}?theirs`) };
    await tabAt(world, `${NEW_CHAT}?theirs`);

    const rounds = [await ask(world, prompt), await follow(world, first, `More ${prompt}`)];

    expect(rounds).toMatchObject([{ page: null }, { page: 'kept' }]);
    await world.person.close(theirs);
  },
);

slowTest('a page that was loaded for another user is not used', async ({ world, prompt }) => {
  await warmUp(world, prompt);
  world.site.userId = 'somebody-else';

  expect(await ask(world, prompt)).toMatchObject({ page: null });
});

slowTest(
  'a new chat that shows the scarce effort is loaded again, and no other is preloaded',
  async ({ world, prompt }) => {
    const usual = world.site.conditions.selected;
    world.site.set({ selected: { ...usual, tier: 4 } });
    await warmUp(world, prompt);
    world.site.set({ selected: usual });

    const rounds = [await ask(world, prompt), await ask(world, `Other ${prompt}`)];

    expect(rounds).toMatchObject([{ page: null }, { page: null }]);
    expect(world.sends(prompt)[0]!.model).not.toContain('pro');
    expect(world.site.pageLoads).toHaveLength(4);
  },
);

slowTest("a round's choice of model does not stay for the next in its tab", async ({ world, prompt }) => {
  const plain = await ask(world, `Plain ${prompt}`);
  await tabAt(world, NEW_CHAT);
  await ask(world, `Pro ${prompt}`, { effort: 'pro' });
  await Promise.all([follow(world, plain, prompt), ask(world, `Other ${prompt}`)]);

  const models = ['Plain ', 'Pro ', '', 'Other '].map((start) => world.sends(start + prompt)[0]!.model);
  expect(models).toEqual([models[0], expect.stringContaining('pro'), models[0], models[0]]);
});

slowTest('a choice of model that was made since the page loaded is not undone', async ({ world, prompt }) => {
  const usual = world.site.conditions.selected;
  world.site.set({ selected: { ...usual, tier: 4 } });
  await warmUp(world, prompt);
  world.site.set({ selected: usual });

  await ask(world, prompt, { effort: 'high' });

  await expect.poll(() => world.site.conditions.selected).toMatchObject(usual);
});

slowTest('a round that names what the picker shows uses the waiting page', async ({ world, prompt }) => {
  const { model } = world.site.conditions.selected;
  await warmUp(world, prompt);

  expect(await ask(world, prompt, { model, effort: 'medium' })).toMatchObject({ page: 'preloaded' });
});

slowTest('a draft that was begun in another tab meanwhile is saved', async ({ world, prompt }) => {
  const { kept } = await warmUp(world, prompt);
  await typeIn(world, kept, 'My own words');
  await expect.poll(() => world.person.evaluate(kept, 'JSON.stringify(localStorage)')).toContain('My own words');
  await world.person.close(kept);

  expect(await ask(world, prompt)).toMatchObject({ page: null, warnings: [expect.stringContaining('draft.txt')] });
});

slowTest('a page is loaded again if ChatGPT does not say who is signed in', async ({ world, prompt }) => {
  await warmUp(world, prompt);
  world.site.set({ accountApi: 'challenged' });

  expect(await ask(world, prompt)).toMatchObject({ page: null });
});

slowTest('pausing an account closes its tabs, and a round that ends then loads none', async ({ world, prompt }) => {
  await warmUp(world, prompt);
  const pause = () => world.call('account', { action: 'pause' });
  world.site.script(prompt, {
    beforeAccepting: new Promise((resolve) => world.site.events.once('request', () => resolve(pause()))),
    steps: [
      { kind: 'pause', until: 500 },
      { kind: 'text', text: 'Done.\n\nMARKER' },
    ],
  });

  const last = await ask(world, prompt);

  await expect.poll(() => world.person.busyTabs()).toMatchObject([{ url: last.conversation_url }]);
  expect(world.site.pageLoads).toEqual(['/', '/']);
  await world.call('account', { action: 'resume' });
});

slowTest.for(['claude', 'deepseek', 'aistudio'])(
  "%s: a preloaded chat's answer is read from its traffic, and a follow-up loads its conversation",
  async (provider, { world, prompt }) => {
    await ask(world, `Before ${prompt}`, { provider });
    await expect.poll(() => world.site.pageLoads).toHaveLength(2);

    const second = await ask(world, prompt, { provider });
    expect(second).toMatchObject({ page: 'preloaded', capture: 'stream', response: `You said: ${prompt}` });
    if (second.conversation_url) expect(await follow(world, second, `More ${prompt}`)).toMatchObject({ page: null });
  },
);

slowTest('a lapsed login is also found on a site that only redirects to its login page', async ({ world, prompt }) => {
  await ask(world, `Before ${prompt}`, { provider: 'claude' });
  await tabAt(world, 'https://claude.ai/new');
  world.site.set({ access: 'login' });
  const id = await world.ask(prompt, { provider: 'claude' });

  expect(await world.settled(id)).toMatchObject({ state: 'needs_human', sent: 'no', error: { code: 'signed_out' } });
  world.site.set({ access: 'open' });
  await captured(world, id);
  expect(world.sends(prompt)).toHaveLength(1);
});

slowTest('nothing is preloaded on a site that would answer a signed-out page as a guest', async ({ world, prompt }) => {
  const steps = [{ kind: 'pause', until: 1000 } as const, say('Done.'), MARKED];
  world.site.script(prompt, { steps });
  await ask(world, prompt, { provider: 'gemini' });

  await expect.poll(() => world.person.busyTabs()).toEqual([]);
  expect(world.site.pageLoads).toHaveLength(1);
});
