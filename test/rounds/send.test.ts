import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, isFullRun, MARKED, say, test, variants } from '../support/fixtures.ts';
import { usualLink } from '../support/world.ts';

describe.for(variants)('$skin, $wire wire', (variant) => {
  test('a long prompt whose turn shows late, reformatted and folded, is sent once (F09)', async ({ world, prompt }) => {
    const markdown = `${prompt}\n${'## Part\n\n* a `point` in **bold**\n\n'.repeat(160)}End.`;
    world.site.set({ ...variant, sendDelayMs: 500, turnDelayMs: 2000 });

    expect(await world.settled(await world.ask(markdown))).toMatchObject({
      state: 'captured',
      response: `You said: ${prompt}`,
    });
    expect(world.sends(markdown)).toHaveLength(1);
  });

  test.for([0, 150])(
    'a draft restored %i ms after the load is not sent along (F10)',
    async (draftRestoreMs, { world, prompt }) => {
      world.site.set({ ...variant, draft: 'My private note. ', draftRestoreMs, sendButtonMs: 400 });

      const round = await world.settled(await world.ask(prompt));

      expect(round.state).toBe('captured');
      expect(world.site.ledger.filter(({ text }) => text.includes('private note'))).toEqual([]);
      expect(world.sends(prompt)).toHaveLength(1);
      expect(readFileSync(join(world.paths.receipts, round.id, 'draft.txt'), 'utf8')).toBe('My private note. ');
    },
  );

  test('a page that hydrates late, behind a decoy, gets the prompt', async ({ world, prompt }) => {
    world.site.set({ ...variant, hydrationMs: 700, sendButtonMs: 500 });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({ state: 'captured' });
    expect(world.sends(prompt)).toHaveLength(1);
  });

  test('a page that sends on the press sends once', async ({ world, prompt }) => {
    world.site.set({ ...variant, sendOn: 'pointerdown', tokenDelayMs: 20 });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({ state: 'captured' });
    expect(world.sends(prompt)).toMatchObject([{ ending: 'stop' }]);
  });

  test('refused account requests and a dormant challenge script do not stop a usable chat (F23)', async ({
    world,
    prompt,
  }) => {
    world.site.set({ ...variant, accountApi: variant.skin === 'shell' ? 'unauthorized' : 'challenged' });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({ state: 'captured' });
  });

  test.for(['guest', 'lapsed'] as const)(
    'a %s page needs a login although it has a composer (F23)',
    async (access, { world, prompt }) => {
      world.site.set({ ...variant, access });

      const { json, code } = await world.surf(['ask', prompt, '--json']);

      expect(json).toMatchObject({
        state: 'needs_human',
        sent: 'no',
        error: { code: 'signed_out', hint: expect.stringContaining('surf login chatgpt') },
      });
      expect(code).toBe(4);
      expect(world.sends(prompt)).toEqual([]);
    },
  );

  test('a hidden tab that swallows clicks and stops painting still gives the whole answer, unseen (F28, F29)', async ({
    world,
    prompt,
  }) => {
    const front = {
      targetId: await world.person.open(
        'data:text/html,<script>hid = 0; document.onvisibilitychange = () => hid += document.hidden</script>',
      ),
    };
    const answer = 'Many words, one frame at a time. '.repeat(10).trim();
    world.site.set({ ...variant, swallow: 'hidden', tokenDelayMs: 10 });
    world.site.script(prompt, { answer });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({ state: 'captured', response: answer });
    expect(world.sends(prompt)).toHaveLength(1);
    expect(await world.person.evaluate(front, '[hid, document.hidden]')).toEqual([0, false]);
    await world.person.close(front);
  });

  test('cancelling stops a streaming round, never sends a queued one, and frees the slot (F41)', async ({
    world,
    prompt,
  }) => {
    const never = gate();
    world.site.set(variant);
    world.site.script(prompt, { steps: [say('Started'), never.pause, MARKED] });
    const streaming = await world.ask(prompt);
    const queued = (await world.call('follow', { id: streaming, prompt: `After ${prompt}` })).id;
    await expect.poll(async () => (await world.status(streaming)).chars).toBeGreaterThan(0);

    expect((await world.surf(['cancel', queued, '--json'])).json).toMatchObject({ state: 'cancelled', sent: 'no' });
    expect((await world.surf(['cancel', streaming, '--json'])).json).toMatchObject({
      state: 'cancelled',
      sent: 'yes',
      partial_response: 'Started',
    });

    await expect.poll(() => world.sends(prompt)).toMatchObject([{ ending: 'interrupted' }]);
    expect(world.sends(`After ${prompt}`)).toEqual([]);
    expect((await world.call('account')).accounts).toMatchObject([{ running: 0, queued: 0 }]);
    await expect.poll(() => world.person.busyTabs()).toEqual([]);
  });
});

test('without our wake-up, a background tab of this browser really is hidden and draws nothing', async ({ world }) => {
  const tab = {
    targetId: await world.person.open(
      'data:text/html,<script>frames_ = 0; (function f() { frames_++; requestAnimationFrame(f) })()</script>',
      true,
    ),
  };
  await expect.poll(() => world.person.evaluate(tab, 'globalThis.frames_')).toBeGreaterThan(0);

  const [hidden, drawn] = await world.person.evaluate(
    tab,
    'new Promise((done) => { const before = frames_; setTimeout(() => done([document.hidden, frames_ - before]), 500) })',
  );

  expect([hidden, drawn]).toEqual([true, 0]);
  await world.person.close(tab);
});

// The link makes no difference to these seconds of waiting.
test.runIf(isFullRun || usualLink === 'cdp')(
  'a page that swallows every click ends as not sent, and leaves no draft behind (F28)',
  async ({ ownWorld, prompt }) => {
    const world = await ownWorld({ conditions: { swallow: 'all' }, env: { SURF_PAGE_TIMEOUT_SECONDS: '3' } });

    const round = await world.settled(await world.ask(prompt));

    expect(round).toMatchObject({
      state: 'failed',
      sent: 'no',
      proof_status: 'not_submitted',
      error: { code: 'send_not_accepted' },
    });
    expect(world.site.ledger).toEqual([]);
    const theirs = { targetId: await world.person.open('https://chatgpt.com/') };
    await expect
      .poll(() => world.person.evaluate(theirs, 'document.querySelector("[data-sim=editor]")?.textContent'))
      .toBe('');

    world.site.set({ swallow: 'none' });
    await world.surf(['retry', round.id]);
    expect(await world.settled(round.id)).toMatchObject({ state: 'captured' });
    expect(world.sends(prompt)).toHaveLength(1);
  },
);

test('an editor that silently drops text sends nothing', async ({ world, prompt }) => {
  world.site.set({ editorLimit: 5000 });

  expect(await world.settled(await world.ask(`${prompt} ${'x'.repeat(9000)}`))).toMatchObject({
    state: 'failed',
    sent: 'no',
    error: { code: 'prompt_not_entered' },
  });
  expect(world.site.ledger.filter(({ text }) => text.startsWith(prompt))).toEqual([]);
});

test('a site that escapes Markdown as it sends is recognised, and the change is reported', async ({
  world,
  prompt,
}) => {
  world.site.set({ escapesMarkdown: true });
  world.site.script(prompt, { answer: 'Fine.' });

  expect(await world.settled(await world.ask(`${prompt} *a_b*`))).toMatchObject({
    response: 'Fine.',
    proof: 'sentinel',
    warnings: [expect.stringContaining('escaping')],
  });
});

test('a prompt that the site refuses fails as not sent, and is not tried again', async ({ world, prompt }) => {
  world.site.script(prompt, {
    rejections: [{ status: 413, detail: 'The message you submitted was too long, please edit it and resubmit.' }],
  });

  expect(await world.settled(await world.ask(prompt))).toMatchObject({
    state: 'failed',
    sent: 'no',
    error: { code: 'prompt_rejected' },
  });
  expect(world.sends(prompt)).toEqual([]);
});

describe('the latch', () => {
  test.for([
    [
      'the text',
      'document.querySelector("[data-sim=editor]").focus(); document.execCommand("insertText", false, "TAMPERED")',
    ],
    ['the address', 'history.pushState(null, "", "/c/11111111-1111-4111-8111-111111111111")'],
  ])('blocks the click if %s has changed since it was armed', async ([, tampering], { world, prompt }) => {
    const isFrozen = world.sabotage('before:click', 'SIGSTOP');
    const id = await world.ask(prompt);
    await expect.poll(isFrozen).toBe(true);

    await world.person.evaluate(await world.person.siteTab(), tampering!);
    world.signal('worker', 'SIGCONT');

    expect(await world.settled(id)).toMatchObject({ state: 'captured' });
    expect(await world.timeline(id)).toContainEqual(
      expect.objectContaining({ event: 'delivery.ruledOut', detail: 'click_blocked' }),
    );
    expect(
      world.site.ledger.filter(({ text }) => text.includes(prompt)).map(({ text }) => text.includes('TAMPERED')),
    ).toEqual([false]);
  });

  test('lets the person send once in our place, and no more', async ({ world, prompt }) => {
    const stall = gate();
    world.site.script(prompt, { steps: [stall.pause, say('Once.'), MARKED] });
    const isFrozen = world.sabotage('before:click', 'SIGSTOP');
    const id = await world.ask(prompt);
    await expect.poll(isFrozen).toBe(true);

    await world.person.evaluate(await world.person.siteTab(), 'document.querySelector("[data-sim=primary]").click()');
    await expect.poll(() => world.sends(prompt)).toHaveLength(1);
    world.signal('worker', 'SIGCONT');
    await expect.poll(async () => (await world.status(id)).state).toBe('awaiting');
    stall.open();

    expect(await world.settled(id)).toMatchObject({ response: 'Once.' });
    expect(world.sends(prompt)).toMatchObject([{ ending: 'stop' }]);
  });
});
