import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { sha256 } from '../../src/base/files.ts';
import { allProviders } from '../../src/providers/index.ts';
import { gate, isFullRun, MARKED, say, test } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';
import { cases } from './cases.ts';

const SOURCE = ' [Almanac](https://almanac.example/tides)';

/** Long enough for a virtual list to drop the message above it. */
const ANSWER = [
  `Tides follow the **moon**.${SOURCE} Call \`tide()\` where \\(h > 0\\).`,
  '## Details',
  '```python\ndef tide(hour):\n\n    return "<high>" if hour % 12 else None\n```',
  '| Port | Height |\n| --- | --- |\n| Brest | 7.5 |',
  '\\[\nh = \\frac{a}{2}\n\\]',
  Array.from({ length: 50 }, (_, index) => `${index + 1}. Reading ${index}`).join('\n'),
].join('\n\n');

/** All that an editor is apt to lose or to format, and more than any takes in one paste. */
const AWKWARD = `\n\n# **Bold** and \`code\`, <b>&amp;</b> 😀 https://example.com/a_b\n\n\n- item\n    indented  twice \n\ttab\n\`\`\`\n${'A line of a long prompt.\n'.repeat(200)}End.`;

const sendsOf = (world: World, prompt: string) => world.sends(prompt).map(({ site }) => site);

describe.for(allProviders())('$name', (site) => {
  const { name: provider, abilities, hasAddresses } = site;
  const { citation = SOURCE, model, effort, showsGuests } = cases[provider]!;
  // ChatGPT goes through all of this, and more, in the round and recovery tests.
  const always = test.runIf(isFullRun || provider !== 'chatgpt');
  const inFull = test.runIf(isFullRun);

  always('an exact prompt gets its exact answer, and a follow-up its own', async ({ world, prompt }) => {
    world.site.script(prompt, { steps: [{ kind: 'think', note: 'I must end with\n\nMARKER' }, say(ANSWER), MARKED] });

    const round = await world.settled(await world.ask(prompt + AWKWARD, { provider }));

    expect(round).toMatchObject({ state: 'captured', provider, response: ANSWER.replace(SOURCE, citation) });
    expect(world.sends(prompt)).toMatchObject([{ site: provider, files: [] }]);
    const [sent] = world.sends(prompt);
    expect(sent!.text.slice(0, sent!.text.lastIndexOf('\n\n'))).toBe(prompt + AWKWARD);

    const following = world.call('follow', { id: round.id, prompt: `After ${prompt}` });
    if (!abilities.includes('follow')) return expect(following).rejects.toThrow('[unsupported]');
    expect(await world.settled((await following).id)).toMatchObject({
      response: `You said: After ${prompt}`,
      conversation_url: round.conversation_url,
    });
    expect(world.sends(`After ${prompt}`)).toMatchObject([{ conversationId: sent!.conversationId }]);
  });

  inFull('a stall that looks finished is not taken for the end', async ({ world, prompt }) => {
    const pose = (finished: boolean) => ({ kind: 'pose', finished }) as const;
    // Longer than the grace that a page which looks finished is given.
    const stall = { kind: 'pause', until: 2500 } as const;
    world.site.script(prompt, {
      steps: [say('One half, '), pose(true), stall, pose(false), say('and the other.'), MARKED],
    });

    const round = await world.settled(await world.ask(prompt, { provider }));

    expect(round).toMatchObject({ state: 'captured', response: 'One half, and the other.' });
    expect(sendsOf(world, prompt)).toEqual([provider]);
  });

  inFull('a worker that is killed just after the click', async ({ world, prompt }) => {
    const hasDied = world.sabotage('after:mouse');

    const round = await world.settled(await world.ask(prompt, { provider }));

    expect([hasDied(), round.response]).toEqual([true, `You said: ${prompt}`]);
    expect(sendsOf(world, prompt)).toEqual([provider]);
  });

  inFull('a tab that is closed in the middle of the answer', async ({ world, prompt }) => {
    await expect.poll(() => world.person.busyTabs()).toEqual([]);
    const { id, goOn, whole } = await stalledRound(world, prompt, { provider, needsAddress: false });

    await world.person.close(await world.person.siteTab());
    goOn();

    const lost = { state: 'needs_human', error: { code: 'conversation_not_found' } };
    expect(await world.settled(id)).toMatchObject(hasAddresses ? whole : lost);
    expect(sendsOf(world, prompt)).toEqual([provider]);
  });

  inFull('a rate limit with the status 429 is waited out', async ({ world, prompt }) => {
    // Several real formats put their limits inside a 200 instead.
    world.site.set({ wire: 'novel' }, provider);
    world.site.script(prompt, { rejections: [{ status: 429, detail: 'Too many requests' }] });

    const id = await world.ask(prompt, { provider });

    expect(await world.settled(id)).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
    expect((await world.timeline(id)).map(({ step }) => step)).toContain('coolingDown');
    expect(sendsOf(world, prompt)).toEqual([provider]);
  });

  inFull.for(showsGuests ? (['login', 'guest'] as const) : (['login'] as const))(
    'signed out (%s), nothing is sent until the person signs in',
    async (access, { world, prompt }) => {
      world.site.set({ access }, provider);
      const id = await world.ask(prompt, { provider });
      expect(await world.settled(id)).toMatchObject({ state: 'needs_human', error: { code: 'signed_out' } });
      expect(sendsOf(world, prompt)).toEqual([]);

      world.site.set({ access: 'open' });

      expect(await world.ended(id)).toMatchObject({ state: 'captured', response: `You said: ${prompt}` });
      expect(sendsOf(world, prompt)).toEqual([provider]);
    },
  );

  test.runIf(isFullRun && abilities.includes('files'))('a file goes with the message', async ({ world, prompt }) => {
    const name = `notes-${provider}.md`;
    writeFileSync(join(world.folder, name), prompt);
    const processing = gate();
    world.site.uploads.scripts.set(name, { until: processing.opened });
    world.site.uploads.events.once('received', () => setTimeout(processing.open, 200));

    const { json } = await world.surf(['ask', prompt, '--provider', provider, '--file', name, '--json']);

    expect(json).toMatchObject({ state: 'captured' });
    expect(world.sends(prompt)).toMatchObject([{ site: provider, files: [{ name, sha256: sha256(prompt) }] }]);
  });

  test.runIf(isFullRun && abilities.includes('files'))(
    "nothing goes if another file's card takes the place of ours",
    async ({ world, prompt }) => {
      world.site.set({ swapsFile: 'uploaded' }, provider);
      writeFileSync(join(world.folder, 'ours.md'), prompt);

      const { json } = await world.surf(['ask', prompt, '--provider', provider, '--file', 'ours.md', '--json']);

      expect(json.error).toMatchObject({
        code: 'upload_failed',
        message: expect.stringContaining('shows holiday-budget'),
      });
      expect(world.sends(prompt)).toEqual([]);
    },
  );

  inFull('a code block whose highlighter loads late is waited for', async ({ world, prompt }) => {
    const answer = 'Run this.\n\n```python\nprint(1)\n```\n\nThat is all.';
    world.site.set({ highlighterMs: 1500, copy: 'broken', wire: 'novel', enciphersReply: true }, provider);
    world.site.script(prompt, { answer });

    expect(await world.settled(await world.ask(prompt, { provider }))).toMatchObject({
      response: answer,
      capture: 'dom',
    });
  });

  test.runIf(isFullRun && abilities.includes('model'))(
    'a choice holds for its round alone',
    async ({ world, prompt }) => {
      const choiceIn = async (text: string, choice: object) => {
        expect(await world.settled(await world.ask(text, { provider, ...choice }))).toMatchObject({
          state: 'captured',
        });
        return world.sends(text).map((sent) => [sent.model, sent.effort]);
      };
      const usual = await choiceIn(`Before ${prompt}`, {});

      expect(await choiceIn(prompt, { model: model![0], effort: effort?.[0] })).toEqual([
        [model![1], effort?.[1] ?? usual[0]![1]],
      ]);
      expect(await choiceIn(`After ${prompt}`, {})).toEqual(usual);
      expect(usual[0]![0]).not.toBe(model![1]);
    },
  );
});
