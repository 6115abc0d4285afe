import { describe, expect } from 'vitest';
import { gate, isFullRun, MARKED, say, test, variants } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';

const TOO_MANY = { status: 429, detail: 'Too many requests' };
const account = async (world: World) => (await world.call('account')).accounts[0];
const passGate = async (world: World) =>
  world.person.evaluate(await world.person.siteTab(), 'document.forms[0].submit()');
const earlier = [{ prompt: 'Earlier', updates: [say('Yes.'), { kind: 'end', how: 'stop' } as const] }];

describe.for(variants)('$skin, $wire wire', (variant) => {
  test('a send that is rejected as too many waits out the cooldown, then goes once', async ({ world, prompt }) => {
    world.site.set(variant);
    world.site.script(prompt, { rejections: [TOO_MANY] });

    const round = await world.settled(await world.ask(prompt));

    expect(round.state).toBe('captured');
    expect(world.sends(prompt)).toHaveLength(1);
    expect(world.sends(prompt)[0]!.receivedAt - world.site.rejected.at(-1)!.at).toBeGreaterThanOrEqual(1000);
    expect(await world.timeline(round.id)).toContainEqual(
      expect.objectContaining({ step: 'coolingDown', detail: 'rejected, rate_limited' }),
    );
  });

  test('a full conversation rolls over to a new chat once, and its follow-up goes along', async ({ world, prompt }) => {
    world.site.set(variant);
    const from = `https://chatgpt.com/c/${world.site.seed(earlier, true).id}`;
    const id = await world.ask(prompt, { url: from });
    const child = await world.call('follow', { id, prompt: `After ${prompt}` });

    const [round, followUp] = await Promise.all([world.settled(id), world.settled(child.id)]);

    const to = `https://chatgpt.com/c/${world.sends(prompt)[0]!.conversationId}`;
    expect(to).not.toBe(from);
    expect(round).toMatchObject({
      state: 'captured',
      rollover: { from, to },
      warnings: expect.arrayContaining([expect.stringContaining('earlier context')]),
    });
    expect(followUp).toMatchObject({ state: 'captured', conversation_url: to });
    expect(world.sends(prompt)).toHaveLength(1);
  });

  test('--no-rollover fails a full conversation, unsent', async ({ world, prompt }) => {
    world.site.set(variant);

    const { json } = await world.surf([
      'ask',
      prompt,
      '--url',
      `https://chatgpt.com/c/${world.site.seed(earlier, true).id}`,
      '--no-rollover',
      '--json',
    ]);

    expect(json).toMatchObject({ state: 'failed', sent: 'no', error: { code: 'conversation_full' } });
    expect(world.sends(prompt)).toEqual([]);
  });

  test('a rate-limit dialog after a send that succeeded causes no second send', async ({ world, prompt }) => {
    const stall = gate();
    world.site.set(variant);
    world.site.script(prompt, { beforeReplying: stall.opened });
    const id = await world.ask(prompt);
    await expect.poll(() => world.sends(prompt)).toHaveLength(1);
    world.site.set({ throttled: true });
    await expect
      .poll(async () =>
        world.person.evaluate(await world.person.siteTab(), '!!document.querySelector("[role=dialog]")'),
      )
      .toBe(true);
    stall.open();

    expect(await world.settled(id)).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
    expect(world.sends(prompt)).toHaveLength(1);
  });

  test.for([
    ['login', 'signed_out'],
    ['challenge', 'human_check'],
  ] as const)(
    'a %s page during the wait goes to the person, and the round then goes on (F22)',
    async ([access, code], { world, prompt }) => {
      const stall = gate();
      world.site.set(variant);
      world.site.script(prompt, { steps: [say('Before and '), stall.pause, say('after.'), MARKED] });
      const id = await world.ask(prompt);
      await expect.poll(async () => (await world.status(id)).conversation_url).not.toBeNull();
      world.site.set({ access });
      await world.person.send(await world.person.siteTab(), 'Page.reload');

      expect(await world.settled(id)).toMatchObject({ state: 'needs_human', sent: 'yes', error: { code } });
      stall.open();
      await passGate(world);

      expect(await world.ended(id)).toMatchObject({ state: 'captured', response: 'Before and after.' });
      expect(world.sends(prompt)).toHaveLength(1);
    },
  );
});

test('a human check before the send is left alone until the person clears it (F22)', async ({ world, prompt }) => {
  world.site.set({ access: 'challenge' });
  const { json, code } = await world.surf(['ask', prompt, '--json']);
  expect([code, json.error.code, json.sent]).toEqual([4, 'human_check', 'no']);

  const loads = world.site.pageLoads.length;
  // Each look takes a new epoch, and the tenth would reload any other page.
  await expect
    .poll(async () => Number(await world.redis().hget(`{surf}:tab:${json.tab_id}`, 'epoch')))
    .toBeGreaterThan(12);
  expect([world.site.pageLoads.length, world.site.conditions.access]).toEqual([loads, 'challenge']);
  await passGate(world);

  expect(await world.ended(json.id)).toMatchObject({ state: 'captured', tab_id: json.tab_id });
  expect(world.sends(prompt)).toHaveLength(1);
});

test.runIf(isFullRun)("a person's dialog outlasts the looks at a parked round", async ({ world, prompt }) => {
  world.site.set({ access: 'challenge' });
  const { id, tab_id } = await world.settled(await world.ask(prompt));
  const epoch = async () => Number(await world.redis().hget(`{surf}:tab:${tab_id}`, 'epoch'));
  const cdp = await world.person.cdp();
  const { targetId } = await world.person.siteTab();
  const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
  await cdp.call('Page.enable', {}, sessionId);

  const answer = cdp.call('Runtime.evaluate', { expression: `prompt('Your code?')` }, sessionId, 600_000);
  const asked = await epoch();
  await expect.poll(epoch).toBeGreaterThan(asked + 1);
  await cdp.call('Page.handleJavaScriptDialog', { accept: true, promptText: '1234' }, sessionId);

  expect((await answer).result.value).toBe('1234');
  await passGate(world);
  expect(await world.ended(id)).toMatchObject({ state: 'captured', tab_id });
});

test('a sign-in in another tab is noticed', async ({ world, prompt }) => {
  world.site.set({ access: 'guest' });
  const { id } = await world.settled(await world.ask(prompt));

  world.site.set({ access: 'open' });

  expect(await world.ended(id)).toMatchObject({ state: 'captured' });
});

test('a sign-out with 300 rounds queued costs one tab and fails none', async ({ ownWorld }) => {
  const world = await ownWorld({ conditions: { access: 'login' }, env: { SURF_REAP_SECONDS: '3' } });
  const ids: string[] = [];
  for (let n = 0; n < 300; n++) ids.push(await world.ask(`Queued ${n}.`, { label: n < 6 ? 'early' : 'late' }));

  await expect
    .poll(async () => (await world.call('status')).rounds)
    .toMatchObject({ needs_human: 1, queued: 299, dispatching: 0, failed: 0 });
  await expect.poll(() => world.person.busyTabs()).toHaveLength(1);
  expect(await account(world)).toMatchObject({ running: 0, hold: { code: 'signed_out' } });
  expect(await world.surf(['result', ids.at(-1)!, '--wait'])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('surf login chatgpt'),
  });
  expect(world.site.pageLoads.filter((path) => path === '/')).toHaveLength(3);

  expect((await world.surf(['cancel', '--label', 'late', '--dry-run', '--json'])).json.rounds).toHaveLength(294);
  expect((await world.call('status')).rounds.cancelled).toBe(0);
  await world.surf(['cancel', '--label', 'late']);
  await passGate(world);
  expect((await Promise.all(ids.slice(0, 6).map(world.ended))).map(({ response }) => response)).toEqual(
    ids.slice(0, 6).map((_, n) => `You said: Queued ${n}.`),
  );
  expect(world.site.ledger).toHaveLength(6);
});

test('a too-many-requests dialog holds the whole account, without reloading in a loop (F25)', async ({ ownWorld }) => {
  const world = await ownWorld({ conditions: { throttled: true }, env: { SURF_RATE_LIMIT_WAIT_SECONDS: '6' } });
  const ids = await Promise.all([1, 2, 3, 4, 5].map((n) => world.ask(`Throttled ${n}.`)));

  await expect
    .poll(() => account(world))
    .toMatchObject({ running: 0, queued: 5, hold: { code: 'rate_limited', until: expect.any(String) } });
  const { until } = (await account(world)).hold;
  const loadTimes: number[] = [];
  world.site.events.on('load', () => loadTimes.push(Date.now()));
  expect((await world.status(ids[4]!)).waiting).toMatchObject({ code: 'rate_limited', until });
  world.site.set({ throttled: false });

  expect((await Promise.all(ids.map(world.ended))).map(({ state }) => state)).toEqual(ids.map(() => 'captured'));
  expect(Math.min(...loadTimes)).toBeGreaterThanOrEqual(Date.parse(until));
  expect([world.site.ledger.length, loadTimes.length]).toEqual([5, 5]);
});

test('a limit that outlasts the retries ends as rate_limited, and retry queues it again', async ({ world, prompt }) => {
  world.site.script(prompt, { rejections: [TOO_MANY, TOO_MANY] });

  const { json, code } = await world.surf(['ask', prompt, '--json']);
  expect([code, json]).toMatchObject([
    1,
    { state: 'failed', sent: 'no', proof_status: 'rate_limited', error: { code: 'rate_limited' } },
  ]);

  expect((await world.surf(['retry', '--code', 'rate_limited', '--json'])).json.rounds).toMatchObject([
    { id: json.id },
  ]);
  expect(await world.ended(json.id)).toMatchObject({ state: 'captured' });
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a site that is down is waited for', async ({ world, prompt }) => {
  world.site.set({ access: 'down' });
  const id = await world.ask(prompt);
  await expect.poll(async () => (await world.status(id)).waiting?.code).toBe('site_unreachable');

  world.site.set({ access: 'open' });

  expect(await world.ended(id)).toMatchObject({ state: 'captured' });
});

test('a paused account admits nothing until it is resumed', async ({ world, prompt }) => {
  await world.surf(['account', 'pause']);
  const id = await world.ask(prompt);
  expect(await world.call('result', { id, wait: true, timeout: 1 })).toMatchObject({
    state: 'queued',
    waiting: { code: 'paused' },
  });

  await world.surf(['account', 'resume']);

  expect(await world.ended(id)).toMatchObject({ state: 'captured' });
});

test('the third unreadable page in a row holds the account instead of failing the queue', async ({ ownWorld }) => {
  const world = await ownWorld({
    conditions: { redesigned: true },
    env: { SURF_PAGE_TIMEOUT_SECONDS: '2', SURF_ACCOUNT_CONCURRENCY: '1' },
  });
  const ids: string[] = [];
  for (let n = 0; n < 4; n++) ids.push(await world.ask(`Layout ${n}.`));

  const rounds = [];
  for (const id of ids) rounds.push(await world.settled(id));
  expect(rounds.map(({ state, error }) => [state, error?.code])).toEqual(
    ['failed', 'failed', 'needs_human', 'queued'].map((state) => [state, 'layout_changed']),
  );

  world.site.set({ redesigned: false });
  expect((await Promise.all(ids.slice(2).map(world.ended))).map(({ state }) => state)).toEqual([
    'captured',
    'captured',
  ]);
});
