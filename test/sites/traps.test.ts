import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, isFullRun, MARKED, say, test } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';

const inFull = test.runIf(isFullRun);
const hintsOf = (world: World, prompt: string) => world.sends(prompt).map(({ modes }) => modes?.hints);
const answerTo = async (world: World, prompt: string, input: object) => world.settled(await world.ask(prompt, input));

test('what a site has not declared is refused before dispatch', async ({ world, prompt }) => {
  const attachments = [{ name: 'code.ZIP', hash: 'a'.repeat(64), bytes: 1 }];

  for (const asked of [
    { provider: 'grok', research: 'deep' },
    { provider: 'kimi', effort: 'high' },
    { provider: 'kimi', attachments },
    { provider: 'perplexity', attachments },
    { provider: 'aistudio', web_search: true },
    { provider: 'aistudio-build', attachments },
  ])
    await expect(world.ask(prompt, asked), JSON.stringify(asked)).rejects.toThrow('[unsupported]');
});

describe('Perplexity', () => {
  const provider = 'perplexity';

  test('research gives its report; the mode and the model are put back, and the answer is not stopped', async ({
    world,
    prompt,
  }) => {
    const stall = gate();
    const report = {
      kind: 'research',
      status: 'completed',
      report: '# Tides\n\nHigh. [a](https://a.example/b)',
    } as const;
    world.site.script(prompt, { steps: [report, stall.pause, say('See above.'), MARKED] });

    const id = await world.ask(prompt, { provider, research: 'deep', model: 'sonar', effort: 'thinking' });
    await expect.poll(async () => (await world.status(id)).state).toBe('awaiting');
    stall.open();

    const round = await world.settled(id);
    expect(round).toMatchObject({ state: 'captured', response: `${report.report}\n\nSee above.` });
    expect(round.conversation_url).toMatch(/\/search\/[\da-f-]+$/);
    expect(world.sends(prompt)).toMatchObject([
      { model: 'Sonar 2', effort: 'Thinking', modes: { hints: ['Deep research'] }, ending: 'stop' },
    ]);
    await expect.poll(() => world.site.chosen.get(provider)).toEqual({ model: 'Best', effort: null, tool: null });
  });

  inFull('research that brings no report did not run', async ({ world, prompt }) => {
    world.site.script(prompt, { answer: 'Quickly.' });

    expect(await answerTo(world, prompt, { provider, research: 'deep' })).toMatchObject({
      error: { code: 'mode_not_run' },
      partial_response: 'Quickly.',
    });
  });

  inFull.for(['Deep research', 'Computer'])(
    '%s, left on, is not spent on a plain round',
    async (tool, { world, prompt }) => {
      world.site.chosen.set(provider, { model: 'Best', effort: null, tool });

      expect(await answerTo(world, prompt, { provider })).toMatchObject({ state: 'captured' });
      expect(hintsOf(world, prompt)).toEqual([[]]);
    },
  );

  inFull('a locked model is not swapped for another', async ({ world, prompt }) => {
    expect(await answerTo(world, prompt, { provider, model: 'opus' })).toMatchObject({ state: 'failed', sent: 'no' });
    expect(world.sends(prompt)).toEqual([]);
  });

  inFull('the refusal that comes as an answer is none, unless the model says it', async ({ world, prompt }) => {
    const refusal = 'Sign up and repeat your request.';
    world.site.script(`Quote ${prompt}`, { answer: refusal });
    world.site.script(prompt, { steps: [say(refusal)] });

    expect(await answerTo(world, `Quote ${prompt}`, { provider })).toMatchObject({ response: refusal });
    const round = await answerTo(world, prompt, { provider });

    expect(round).toMatchObject({ state: 'failed', sent: 'yes', error: { code: 'prompt_rejected' } });
    expect(round.error!.message).toContain('surf login perplexity');
    expect(round.response).toBeUndefined();
    expect(world.sends(prompt)).toHaveLength(1);
  });
});

describe('Grok on X', () => {
  const provider = 'grok-x';

  inFull('DeepSearch is on for its round alone, and the fallback is named', async ({ world, prompt }) => {
    const { json } = await world.surf(['grok', prompt, '--deep-search', '--json']);

    expect(json).toMatchObject({
      provider,
      response: `You said: ${prompt}`,
      fallback: expect.arrayContaining(['answer']),
    });
    expect(hintsOf(world, prompt)).toEqual([['DeepSearch']]);
    await expect.poll(() => world.site.chosen.get(provider)).toMatchObject({ tool: null });
  });

  inFull('--validate lists the models and sends nothing, and fails when signed out', async ({ world }) => {
    const sends = world.site.ledger.length;

    const sound = await world.surf(['grok', '--validate', '--save-models', '--json']);
    world.site.set({ access: 'login' }, provider);
    const signedOut = await world.surf(['grok', '--validate', '--json']);

    expect([sound.code, sound.json.ok]).toEqual([0, true]);
    expect(sound.json.models.map(({ name }: { name: string }) => name)).toEqual([
      'Auto',
      'Fast',
      'Expert',
      'Grok 4.20 Beta',
    ]);
    expect(signedOut.json).toMatchObject({ ok: false, error: { code: 'signed_out' } });
    expect(world.site.ledger).toHaveLength(sends);
  });
});

describe('Kimi', () => {
  const provider = 'kimi';

  inFull(
    'an answer comes from the copy button or, for its citations, from all its parts',
    async ({ world, prompt }) => {
      world.site.set({ enciphersReply: true });
      const plain = 'System is currently busy\n\n* a\\_b';
      const cited = 'Before. [Almanac](https://almanac.example/a)\n\n---\n\nAfter.';
      world.site.script(prompt, { answer: plain });
      world.site.script(`Cite ${prompt}`, { answer: cited });

      expect(await answerTo(world, prompt, { provider })).toMatchObject({ response: plain, capture: 'copy' });
      expect(await answerTo(world, `Cite ${prompt}`, { provider })).toMatchObject({
        response: cited.replace('---\n\n', ''),
        capture: 'dom',
      });
    },
  );

  inFull('a tab of the person is sent from, although the control takes no key', async ({ world, prompt }) => {
    const url = 'https://www.kimi.ai/';
    const targetId = await world.person.open(url);
    await expect.poll(async () => (await world.call('tab.list')).map((tab: { url: string }) => tab.url)).toContain(url);

    const round = await answerTo(world, prompt, { provider, tab_url: url });
    await world.person.close({ targetId });

    expect(round).toMatchObject({ state: 'captured', conversation_url: expect.stringContaining(url) });
    expect(world.sends(prompt)).toHaveLength(1);
  });
});

describe('AI Studio', () => {
  const provider = 'aistudio';

  test('the source is copied through the menu, and a model is found far down its list', async ({ world, prompt }) => {
    const answer = '* a\\_b\n\nSetext\n======';
    world.site.script(prompt, { steps: [{ kind: 'think', note: 'Hm.' }, say(answer), MARKED] });

    world.site.set({ enciphersReply: true });
    const round = await answerTo(world, prompt, { provider, model: 'gemma-7' });

    expect(round).toMatchObject({ response: answer, capture: 'copy' });
    expect(world.sends(prompt)).toMatchObject([{ model: 'Gemma 7', effort: 'High' }]);
  });

  inFull("an earlier turn's file does not stand for one that was left behind", async ({ world, prompt }) => {
    for (const name of ['first.md', 'second.md']) writeFileSync(join(world.folder, name), name);
    const first = await world.surf(['ask', prompt, '--provider', provider, '--file', 'first.md', '--json']);
    world.site.set({ dropsFile: true });

    const second = await world.surf(['follow', first.json.id, 'And this?', '--file', 'second.md', '--json']);

    expect([first.json.state, second.json.error?.code]).toEqual(['captured', 'attachment_not_proven']);
  });
});

inFull.for([
  ['grok', 'Your usage limit has been updated. You can keep going now.', 'provider_error'],
  ['grok', '3 hours before limit is gone', 'rate_limited'],
  ['kimi', 'Your conversation with Kimi is getting too long. Try starting a new session.', 'conversation_full'],
  ['aistudio', 'Failed to generate content: user has exceeded quota. Please try again later.', 'rate_limited'],
  ['aistudio', 'An internal error has occurred.', 'provider_error'],
  ['aistudio-build', 'It could not be built.', 'provider_error'],
] as const)('%s: "%s" in place of the answer is %s, and no reason to send again', async (story, { world, prompt }) => {
  const [provider, text, code] = story;
  // These are the page's notices. A stream that can be read says for itself what kind of failure it is.
  world.site.set({ wire: 'novel' });
  world.site.script(prompt, { steps: [{ kind: 'error', text }] });

  const id = await world.ask(prompt, { provider });

  await expect.poll(async () => (await world.timeline(id)).map(({ detail }) => detail)).toContain(code);
  expect(await world.status(id)).toMatchObject({ sent: 'yes' });
  expect(world.sends(prompt)).toHaveLength(1);
});

inFull('a limit that a page shows as it loads holds the round, unsent', async ({ world, prompt }) => {
  const stories = ['grok', 'kimi', 'perplexity', 'aistudio'].map(async (provider) => {
    const text = `${provider} ${prompt}`;
    world.site.set({ throttled: true }, provider);
    const id = await world.ask(text, { provider });
    await expect.poll(async () => (await world.timeline(id)).map(({ detail }) => detail)).toContain('rate_limited');
    expect(world.sends(text)).toEqual([]);
  });
  await Promise.all(stories);
});

describe('aistudio.build', () => {
  test('an app is proven by its zip, which is saved and extracted', async ({ world, prompt }) => {
    world.site.script(prompt, { steps: [say('Built, with no closing line.')] });

    const { json } = await world.surf(['aistudio.build', prompt, '--output', 'app', '--json']);

    expect(json).toEqual({
      id: expect.any(String),
      zipPath: join(world.folder, `aistudio-app-${json.id}.zip`),
      extractedPath: join(world.folder, 'app'),
      model: 'Gemini 3.6 Flash',
      buildDuration: expect.any(Number),
      tookMs: expect.any(Number),
    });
    expect([existsSync(json.zipPath), readFileSync(join(json.extractedPath, 'index.html'), 'utf8')]).toEqual([
      true,
      prompt,
    ]);
    expect(await world.status(json.id)).toMatchObject({ proof: 'artifact', response: 'Built, with no closing line.' });
    expect(world.sends(prompt)).toHaveLength(1);
  });

  inFull('nothing is extracted through a link, and --keep-open keeps the tab', async ({ world, prompt }) => {
    for (const name of ['linked', 'elsewhere']) mkdirSync(join(world.folder, name));
    symlinkSync('../elsewhere', join(world.folder, 'linked/src'));

    const { json } = await world.surf(['aistudio.build', prompt, '--output', 'linked', '--keep-open', '--json']);

    expect(json.error).toMatchObject({ code: 'output_unwritable', hint: expect.stringContaining('.zip') });
    expect(readdirSync(join(world.folder, 'elsewhere'))).toEqual([]);
    const address = `/apps/${world.sends(prompt)[0]!.conversationId}`;
    const kept = (await world.person.tabs()).filter(({ url }) => url.endsWith(address));
    expect(kept).toHaveLength(1);
    await world.person.close(kept[0]!);
  });

  inFull('a zip that is damaged is no app', async ({ world, prompt }) => {
    world.site.products.file('app.zip', { bytes: Buffer.from('<html>Not found</html>') });

    const { code, json } = await world.surf(['aistudio.build', prompt, '--json']);
    world.site.products.offered.delete('app.zip');

    expect([code, json.error.code]).toEqual([1, 'artifact_refused']);
    expect(existsSync(join(world.folder, `aistudio-app-${json.id}.zip`))).toBe(false);
  });
});
