import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { allProviders } from '../../src/providers/index.ts';
import { isFullRun, MARKED, say, testWith } from '../support/fixtures.ts';
import { shortTimes } from '../support/world.ts';
import { cases } from './cases.ts';

/** Several of these wait for the page's whole time. ChatGPT is in a format that we do not know, as the others are. */
const test = testWith({
  conditions: { wire: 'novel', skin: 'classic' },
  times: { ...shortTimes, SURF_PAGE_TIMEOUT_SECONDS: '8' },
});
const inFull = test.runIf(isFullRun);

const sites = allProviders().filter(({ name }) => isFullRun || ['chatgpt', 'gemini'].includes(name));
/** Each site has an account of its own, so their rounds run side by side. */
const atEach = (story: (provider: string) => Promise<void>, among = sites) =>
  Promise.all(among.map(({ name }) => story(name)));
const ours = allProviders().filter(({ name }) => ['chatgpt', 'claude', 'gemini'].includes(name));

describe('a changed page', () => {
  test('turns whose wrappers have changed tag and lost a role are still read', async ({ world, prompt }) => {
    world.site.set({ turnMarkup: 'retagged' });

    await atEach(async (provider) => {
      const text = `${provider} ${prompt}`;
      const round = await world.settled(await world.ask(text, { provider }));

      expect(round).toMatchObject({ state: 'captured', response: `You said: ${text}` });
      expect(world.sends(text)).toHaveLength(1);
    });
  });

  inFull(
    'turns of which nothing can be read are a change of layout, with the send on record',
    async ({ world, prompt }) => {
      world.site.set({ turnMarkup: 'sealed' });

      await atEach(async (provider) => {
        const text = `${provider} ${prompt}`;
        const round = await world.settled(await world.ask(text, { provider }));

        expect(round).toMatchObject({ state: 'failed', sent: 'yes', error: { code: 'layout_changed' } });
        expect(existsSync(join(world.paths.receipts, round.id, 'page.txt'))).toBe(true);
        expect(world.sends(text)).toHaveLength(1);
      }, ours);
    },
  );
});

describe('a page in Japanese', () => {
  test('answers, or is refused with its language named; Stop is never pressed', async ({ world, prompt }) => {
    world.site.set({ language: 'ja', skin: 'shell' });

    await atEach(async (provider) => {
      const text = `${provider} ${prompt}`;
      world.site.script(text, { steps: [say('半分、'), { kind: 'pause', until: 300 }, say('残り。'), MARKED] });
      const round = await world.settled(await world.ask(text, { provider, model: cases[provider]!.model?.[0] }));
      const endings = world.sends(text).map(({ ending }) => ending);

      const works = round.state === 'captured' || ours.some(({ name }) => name === provider);
      expect([round.response ?? round.error?.message, endings]).toEqual(
        works ? ['半分、残り。', ['stop']] : [expect.stringContaining('Japanese'), []],
      );
    });
  });

  inFull('a control that is not found names the language', async ({ world, prompt }) => {
    world.site.set({ language: 'ja', pickerFault: 'blank' });

    const { error } = await world.settled(await world.ask(prompt, { effort: 'high' }));

    expect(error).toMatchObject({ code: 'model_verification_failed', message: expect.stringContaining('in Japanese') });
    expect(world.sends(prompt)).toEqual([]);
  });
});

describe('a site whose traffic cannot be read', () => {
  const provider = 'claude';

  inFull('a click that the page swallows is made again', async ({ world, prompt }) => {
    world.site.set({ swallow: 'all' });
    const id = await world.ask(prompt, { provider });
    await expect.poll(async () => (await world.status(id)).step).toBe('sending');

    world.site.set({ swallow: 'none' });

    expect(await world.settled(id)).toMatchObject({ state: 'captured' });
    expect(world.sends(prompt)).toHaveLength(1);
  });

  inFull('a prompt that left unseen is not sent again, although the page takes it back', async ({ world, prompt }) => {
    world.site.set({ hidesPrompt: true });
    world.site.script(prompt, { rejections: [{ status: 502, detail: 'Bad gateway' }] });

    const round = await world.settled(await world.ask(prompt, { provider: 'gemini' }));

    expect(round).toMatchObject({ state: 'needs_human', error: { code: 'delivery_not_proven' } });
    expect(world.sends(prompt)).toEqual([]);
  });

  inFull('a refused request for a title does not rule out a send that left unseen', async ({ world, prompt }) => {
    world.site.set({ echoesPrompt: true, hidesPrompt: true, movesSend: true });

    const round = await world.settled(await world.ask(prompt, { provider }));

    expect([world.sends(prompt).length, round.response]).toEqual([1, `You said: ${prompt}`]);
  });

  inFull('a request for a title is not taken for the send', async ({ world, prompt }) => {
    world.site.set({ echoesPrompt: true });
    world.site.script(prompt, { beforeAccepting: 1000 });

    const id = await world.ask(prompt, { provider });

    expect(await world.settled(id)).toMatchObject({ state: 'captured' });
    const proof = (await world.timeline(id)).find(({ event }) => event === 'delivery.proven');
    expect(Date.parse(proof!.at)).toBeGreaterThanOrEqual(world.sends(prompt)[0]!.receivedAt);
  });
});
