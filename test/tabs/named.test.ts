import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, isFullRun, MARKED, say, variants } from '../support/fixtures.ts';
import { answered, COMPOSER, deskIn, NEW_CHAT, testAtDesk } from './desk.ts';

const test = testAtDesk();
const SENTINEL = '<<<WEBGPT_DONE:20260512T132258Z:0badcafe>>>';

test('tabs are opened, listed and closed without being attached to or brought forward', async ({ world, desk }) => {
  const front = (await desk.run('surf focus.state --json')).json;

  const id = Number(/^Created tab (\d+): /.exec((await desk.run(`surf tab.new "${NEW_CHAT}"`)).stdout)![1]);

  await expect
    .poll(desk.list)
    .toContainEqual(expect.objectContaining({ id, title: 'ChatGPT', active: false, round: null }));
  expect((await desk.run('surf tab.list')).stdout).toContain(`${id}\tChatGPT\t${NEW_CHAT}\n`);
  expect(await world.person.siteTab()).toMatchObject({ attached: false });
  expect(front).toMatchObject({ activeTabId: expect.any(Number), activeTabUrl: 'about:blank' });
  expect(await world.call('focus.state')).toEqual(front);

  expect(await desk.run(`surf tab.close ${id} --expect-url https://example.test/`)).toMatchObject({ code: 10 });
  expect(await desk.run(`surf tab.close ${id}`)).toMatchObject({ code: 0 });
  await expect.poll(() => world.person.busyTabs()).toEqual([]);
});

describe.for(variants)('$skin over $wire', (variant) => {
  test("a round runs in the person's tab, saves their draft, and leaves the tab to them", async ({
    world,
    desk,
    prompt,
  }) => {
    world.site.set(variant);
    const tab = await desk.openChat();
    // The site forgets this draft on a load, so it must be saved before there is one.
    await world.person.evaluate(
      tab,
      `Storage.prototype.setItem = () => {}; ${COMPOSER}.focus(); document.execCommand('insertText', false, 'Dear Sam, ')`,
    );
    await expect.poll(() => world.person.evaluate(tab, `${COMPOSER}.textContent`)).toMatch(/^Dear Sam/);

    const { json } = await desk.run(`surf ask "${prompt}" --tab-id ${tab.id} --expect-url "${tab.url}/" --json`);

    expect(json).toMatchObject({ state: 'captured', tab_id: tab.id, conversation_url: tab.url, focus_changed: false });
    expect(world.sends(prompt)).toMatchObject([{ conversationId: tab.conversationId }]);
    const saved = join(world.paths.receipts, json.id, 'draft.txt');
    expect([desk.read(saved).trim(), json.warnings[0]]).toEqual(['Dear Sam,', expect.stringContaining(saved)]);
    await expect
      .poll(() => world.person.siteTab())
      .toMatchObject({ targetId: tab.targetId, url: tab.url, attached: false });
  });
});

test('a closed, foreign, mismatched or doubled tab is refused, by name, before anything is queued', async ({
  world,
  desk,
  prompt,
}) => {
  const [tab, foreign] = [await desk.openChat(), await desk.open('about:blank#access_token=0123456789abcdef')];
  const twin = await desk.open(tab.url);
  const refusals: [object, string][] = [
    [{ tab_id: 4242 }, '[tab_gone] Tab 4242 is not open.'],
    [{ tab_url: `${NEW_CHAT}c/${crypto.randomUUID()}` }, '[tab_gone] No open tab'],
    [{ tab_id: foreign.id }, `[tab_foreign] Tab ${foreign.id} is at about:blank#access_token=[redacted]`],
    [{ tab_id: tab.id, expect_url: NEW_CHAT }, `[url_mismatch] Tab ${tab.id} is at ${tab.url}`],
    [{ tab_id: tab.id, expect_title: 'review' }, '[tab_mismatch]'],
    [{ tab_url: tab.url.replace('//', '//www.') }, '[ambiguous_url] 2 tabs'],
    [{ tab_id: twin.id, distrust_id: true }, '[ambiguous_tab]'],
    [{ tab_id: tab.id, create_tab: true }, '[bad_usage]'],
    [{ expect_title: 'ChatGPT' }, '[bad_usage]'],
  ];

  for (const [choice, refusal] of refusals) await expect(world.ask(prompt, choice)).rejects.toThrow(refusal);

  expect((await world.call('rounds', { text: prompt })).rounds).toEqual([]);
  expect((await world.person.busyTabs()).map(({ attached }) => attached)).toEqual([false, false, false]);
});

test('a tab that is closed or moved while its round is queued gets nothing', async ({ world, desk, prompt }) => {
  const [closed, moved] = [await desk.openChat(), await desk.openChat()];
  const elsewhere = `${NEW_CHAT}c/${world.site.seed([{ prompt: 'Private.', updates: answered('Yes.') }]).id}`;
  await world.call('account', { action: 'pause' });
  const ids = [await world.ask(prompt, { tab_id: closed.id }), await world.ask(prompt, { tab_id: moved.id })];

  await world.person.close(closed);
  await desk.go(moved, elsewhere);
  await world.call('account', { action: 'resume' });

  expect(await Promise.all(ids.map(world.settled))).toMatchObject([
    { sent: 'no', error: { code: 'tab_gone', message: expect.stringContaining(String(closed.id)) } },
    { sent: 'no', error: { code: 'tab_mismatch', message: expect.stringContaining(elsewhere) } },
  ]);
  expect(world.sends(prompt)).toEqual([]);
  await expect.poll(() => world.person.busyTabs()).toMatchObject([{ url: elsewhere }]);
});

test('a tab that is moved just before the typing gets nothing, and no picture is taken of it', async ({
  world,
  desk,
  prompt,
}) => {
  const [tab, project] = [await desk.open(NEW_CHAT), `${NEW_CHAT}g/g-p-0123456789abcdef0123456789abcdef/project`];
  const hasStruck = world.sabotage('before:compose', 'SIGSTOP');
  const id = await world.ask(prompt, { tab_id: tab.id });
  await expect.poll(hasStruck).toBe(true);

  await desk.go(tab, project);
  world.signal('worker', 'SIGCONT');

  expect(await world.settled(id)).toMatchObject({ sent: 'no', error: { code: 'tab_mismatch' } });
  expect([await desk.urlOf(tab), world.sends(prompt)]).toEqual([project, []]);
  expect(existsSync(join(world.paths.receipts, id, 'screenshot.png'))).toBe(false);
});

test('rounds in one tab take turns, and the tab cannot be closed under them', async ({ world, desk, prompt }) => {
  const [tab, slow] = [await desk.openChat(), gate()];
  world.site.script(prompt, { steps: [say('One.'), slow.pause, MARKED] });
  const first = await world.ask(prompt, { tab_id: tab.id });
  const second = await world.ask(`After ${prompt}`, { tab_url: tab.url });
  await expect.poll(() => world.sends(prompt)).toHaveLength(1);

  await expect(world.call('tab.close', { id: tab.id })).rejects.toThrow(`[tab_busy] Round ${first}`);
  expect(await world.status(second)).toMatchObject({ state: 'queued' });
  slow.open();

  expect(await Promise.all([first, second].map(world.settled))).toMatchObject([
    { response: 'One.' },
    { response: `You said: After ${prompt}` },
  ]);
  expect(world.site.conversations.get(tab.conversationId)!.turns).toHaveLength(3);
});

test('a person who takes the tab elsewhere mid-answer keeps it, and the answer is read in another', async ({
  world,
  desk,
  prompt,
}) => {
  const [tab, slow] = [await desk.openChat(), gate()];
  world.site.script(prompt, { steps: [say('Half, '), slow.pause, say('whole.'), MARKED] });
  const id = await world.ask(prompt, { tab_id: tab.id });
  await expect.poll(() => world.status(id)).toMatchObject({ sent: 'yes' });

  await desk.go(tab, NEW_CHAT);
  slow.open();

  expect(await world.settled(id)).toMatchObject({
    response: 'Half, whole.',
    warnings: expect.arrayContaining([expect.stringContaining(`Tab ${tab.id} was closed or moved`)]),
  });
  await expect.poll(() => world.person.busyTabs()).toMatchObject([{ targetId: tab.targetId, url: NEW_CHAT }]);
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a command that is run again finds its round, and opens no second tab', async ({ world, desk, prompt }) => {
  const id = await world.ask(prompt, { create_tab: true });
  const round = await world.settled(id);

  expect(await world.ask(prompt, { create_tab: true })).toBe(id);
  await world.call('reap');
  await expect
    .poll(desk.list)
    .toContainEqual(expect.objectContaining({ id: round.tab_id, url: round.conversation_url, active: false }));
  expect(await world.person.busyTabs()).toHaveLength(1);
});

test("extract collects the answer to a message that is not ours, and never another's", async ({ world, desk }) => {
  const tab = await desk.openChat([
    { prompt: `Review it. End with ${SENTINEL}`, updates: answered(`It is **sound**.\n\n${SENTINEL}`) },
    { prompt: 'Thanks.', updates: answered('Welcome.') },
  ]);
  const sends = world.site.ledger.length;

  const found = await desk.run(`surf extract '${SENTINEL}' --tab-id ${tab.id}`);
  const { id } = await world.call('extract', { sentinel: SENTINEL.replace('0bad', '1bad'), tab_id: tab.id });

  expect(found).toMatchObject({ code: 0, stdout: 'It is **sound**.\n' });
  expect(await world.settled(id)).toMatchObject({ state: 'failed', error: { code: 'sentinel_not_found' } });
  await expect(world.call('resend', { id })).rejects.toThrow('[wrong_state]');
  expect(world.site.ledger).toHaveLength(sends);
});

test('a draft is also saved before a load that comes after the send', async ({ world, desk }) => {
  const sentinel = '<<<WEBGPT_DONE:unfinished>>>';
  const tab = await desk.openChat([{ prompt: `End with ${sentinel}`, updates: answered('Half') }]);
  const draft = `You left out ${sentinel} just now.`;
  await world.person.evaluate(
    tab,
    `Storage.prototype.setItem = () => {}; ${COMPOSER}.focus(); document.execCommand('insertText', false, '${draft}')`,
  );
  await expect.poll(() => world.person.evaluate(tab, `${COMPOSER}.textContent`)).toBe(draft);

  // The last look of an overdue round loads the page.
  const { id } = await world.call('extract', { sentinel, tab_id: tab.id, deadline: '1ms' });

  const saved = join(world.paths.receipts, id, 'draft.txt');
  expect(await world.settled(id)).toMatchObject({ state: 'failed', warnings: [expect.stringContaining(saved)] });
  expect(desk.read(saved)).toBe(draft);
});

test('a sentinel that the conversation already has is not sent again, nor its old answer returned', async ({
  world,
  desk,
  prompt,
}) => {
  const sentinel = '<<<WEBGPT_DONE:secondtime>>>';
  const tab = await desk.openChat([{ prompt: `Old. ${sentinel}`, updates: answered(`Stale.\n\n${sentinel}`) }]);

  const round = await world.settled(await world.ask(prompt, { tab_id: tab.id, sentinel }));

  expect(round).toMatchObject({ state: 'failed', sent: 'no', error: { code: 'sentinel_reused' } });
  expect(world.sends(prompt)).toEqual([]);
});

describe.runIf(isFullRun)('in the full run', () => {
  test.for(['after:latch.armed', 'after:mouse', 'after:delivery.proven'])(
    'a worker killed %s in a named tab sends once',
    async (window, { world, desk, prompt }) => {
      const tab = await desk.openChat();
      const hasStruck = world.sabotage(window);

      const round = await world.settled(await world.ask(prompt, { tab_id: tab.id }));

      expect([round.state, hasStruck()]).toEqual(['captured', true]);
      expect(world.sends(prompt)).toMatchObject([{ conversationId: tab.conversationId }]);
      expect(await desk.urlOf(tab)).toBe(tab.url);
    },
  );

  test("a created tab is closed once idle, unless it has become the person's", async ({ ownWorld, prompt }) => {
    const world = await ownWorld({ env: { SURF_TAB_IDLE_HOURS: '0.002' } });
    const desk = deskIn(world);
    await world.settled(await world.ask(prompt, { create_tab: true }));
    const taken = await world.person.siteTab();
    await desk.bringForward(taken);

    await world.settled(await world.ask(`Another ${prompt}`, { create_tab: true }));

    await expect.poll(() => world.person.busyTabs()).toMatchObject([{ targetId: taken.targetId }]);
  });
});
