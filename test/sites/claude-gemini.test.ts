import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import type { AccountView } from '../../src/contract/views/engine.ts';
import { PIXEL } from '../../src/simulator/products.ts';
import { isFullRun, MARKED, say, test } from '../support/fixtures.ts';

const inFull = test.runIf(isFullRun);

test('a pause holds at every site, and only the accounts in use are listed', async ({ world }) => {
  const listed = async (input: object) =>
    (await world.call('account', input)).accounts.map(({ provider, paused }: AccountView) => `${provider} ${paused}`);

  expect(await listed({ action: 'pause' })).toEqual(['chatgpt true']);
  expect(await listed({ provider: 'claude' })).toEqual(['claude true']);
  await listed({ action: 'resume' });
  await listed({ action: 'pause', provider: 'claude' });
  expect(await listed({})).toEqual(['chatgpt false', 'claude true']);
  expect(await listed({ action: 'resume' })).toEqual(['chatgpt false']);
});

describe('Gemini', () => {
  const provider = 'gemini';

  test('an image is made with its tool, in the shape asked for, and saved', async ({ world, prompt }) => {
    const flags = ['--provider', provider, '--output-image', 'made.png', '--aspect-ratio', '16:9', '--json'];

    const { json } = await world.surf(['ask', prompt, ...flags]);

    expect(json).toMatchObject({
      state: 'captured',
      warnings: expect.arrayContaining([expect.stringContaining('preview')]),
    });
    expect(readFileSync(join(world.folder, 'made.png'))).toEqual(PIXEL);
    expect(world.sends(prompt)).toMatchObject([
      { text: expect.stringContaining('16:9'), modes: { hints: ['Create image'] } },
    ]);
  });

  inFull('an image is edited, and the one that was sent is not taken for the result', async ({ world, prompt }) => {
    const edited = Buffer.concat([PIXEL, Buffer.from('edited')]);
    writeFileSync(join(world.folder, 'photo.png'), PIXEL);
    world.site.script(prompt, { steps: [world.site.products.image({ bytes: edited })] });

    await world.surf(['ask', prompt, '--provider', provider, '--file', 'photo.png', '--output-image', 'edited.png']);

    expect(readFileSync(join(world.folder, 'edited.png'))).toEqual(edited);
    expect(world.sends(prompt)).toMatchObject([{ files: [{ name: 'photo.png' }] }]);
  });

  inFull("Deep Think's holding message is waited out, and it does not stay chosen", async ({ world, prompt }) => {
    const pose = { kind: 'pose', finished: true } as const;
    const holding = say("I'm on it. Responses with Deep Think can take some time, so check back later.");
    // With its request over, for longer than a page that looks finished is given.
    const thinking = [{ kind: 'pause', until: 300 }, { kind: 'drop' }, { kind: 'pause', until: 5000 }] as const;
    world.site.script(prompt, { steps: [holding, pose, ...thinking, { kind: 'rewrite' }, say('Proved.'), MARKED] });

    const id = await world.ask(prompt, { provider, model: 'pro', effort: 'deep-think' });

    expect(await world.settled(id)).toMatchObject({ state: 'captured', response: 'Proved.' });
    expect(world.sends(prompt)).toMatchObject([{ model: '3.1 Pro', effort: 'Deep Think' }]);
    expect(world.site.chosen.get(provider)).toMatchObject({ model: '3.8 Flash', effort: null });
  });

  inFull('a model that is used up, or locked, is not silently replaced', async ({ world, prompt }) => {
    const ending = async (text: string, model: string) => {
      const { state, error } = await world.settled(await world.ask(text, { provider, model }));
      return [error?.code ?? state, world.sends(text).length];
    };
    world.site.events.once('send', () => world.site.set({ throttled: true }, provider));

    expect(await ending(`Last ${prompt}`, 'pro')).toEqual(['model_verification_failed', 1]);
    expect(await ending(`Next ${prompt}`, 'pro')).toEqual(['quota_exhausted', 0]);
    expect(await ending(`Other ${prompt}`, 'flash-lite')).toEqual(['captured', 1]);
    expect(await ending(`Locked ${prompt}`, 'carbon')).toEqual(['quota_exhausted', 0]);
  });

  inFull('a failure that comes as the answer is not one', async ({ world, prompt }) => {
    const words = 'I encountered an error doing what you asked. Could you try again?';
    world.site.script(prompt, { steps: [say(words)] });
    world.site.script(`Quote ${prompt}`, { answer: words });

    expect(await world.settled(await world.ask(prompt, { provider }))).toMatchObject({
      error: { code: 'provider_error' },
    });
    expect(await world.settled(await world.ask(`Quote ${prompt}`, { provider }))).toMatchObject({ response: words });
  });

  test('a video goes with the prompt, and a draft that comes back does not', async ({ world, prompt }) => {
    world.site.set({ draft: 'An old draft' });
    const youtube = 'https://youtu.be/abc123';

    await world.settled(await world.ask(prompt, { provider, youtube }));

    expect(world.sends(prompt).map(({ text }) => text.split('\n\n').slice(0, -1))).toEqual([
      [prompt, `YouTube video: ${youtube}`],
    ]);
  });
});

describe('Claude', () => {
  const provider = 'claude';

  inFull('its models are listed, with those behind the submenu', async ({ world }) => {
    const { models, efforts } = await world.call('models', { provider });

    expect(models.map(Object.values)).toEqual([
      ['Opus 5', false, true],
      ['Sonnet 5', true, true],
      ['Haiku 4.5', false, true],
      ['Opus 4.7', false, true],
      ['Fable 5', false, false],
    ]);
    expect(efforts.map(({ name }: { name: string }) => name)).toEqual(['low', 'medium', 'high', 'xhigh', 'max']);
  });

  inFull('a name alone means the model that the menu puts first', async ({ world, prompt }) => {
    await world.settled(await world.ask(prompt, { provider, model: 'opus' }));

    expect(world.sends(prompt)).toMatchObject([{ model: 'Opus 5' }]);
  });

  inFull('an answer that offers to continue is cut off, and its text is kept', async ({ world, prompt }) => {
    world.site.script(prompt, { steps: [say('So far'), { kind: 'end', how: 'max_tokens' }] });

    const round = await world.settled(await world.ask(prompt, { provider }));

    expect(round).toMatchObject({ state: 'failed', error: { code: 'answer_cut_off' }, partial_response: 'So far' });
  });

  inFull("a project is bound to the person's tab, and a round is run in it", async ({ world, prompt }) => {
    const tab = await world.call('tab.new', { url: 'https://claude.ai/new' });
    await world.call('bind', { name: 'notes', tab_id: tab.id });

    const round = await world.settled(await world.ask(prompt, { provider, project: 'notes' }));

    expect(round).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
    await world.call('tab.close', { id: tab.id });
  });

  inFull('an account that is out of messages sends nothing, and holds no other site', async ({ world, prompt }) => {
    world.site.set({ throttled: true }, provider);
    const id = await world.ask(prompt, { provider });
    await expect.poll(async () => (await world.timeline(id)).map(({ step }) => step)).toContain('coolingDown');

    expect(await world.settled(await world.ask(prompt, { provider: 'gemini' }))).toMatchObject({ state: 'captured' });
    expect(world.sends(prompt)).toMatchObject([{ site: 'gemini' }]);
  });
});
