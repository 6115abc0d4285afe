import { describe, expect } from 'vitest';
import { gate, MARKED, say, test } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { EXACT_ANSWER, transports } from './streams.ts';

const SOURCE = 'https://almanac.example/tides';
const HALF = EXACT_ANSWER.indexOf('$$');
const [FIRST_HALF, SECOND_HALF] = [EXACT_ANSWER.slice(0, HALF), EXACT_ANSWER.slice(HALF)];
const LONG_PROSE = Array.from(
  { length: 30 },
  (_, index) => `Part ${'abcdefghijklmnopqrstuvwxyz'.slice(0, index + 3)}.`,
).join(' ');

const driftWarning = expect.stringContaining('format may have changed');
const exact = { state: 'captured', response: EXACT_ANSWER, capture: 'stream' };

/** The warnings but for that of the fallback, which x.com always has. */
const warningsOf = ({ warnings }: { warnings: string[] }) => warnings.filter((one) => !one.startsWith('The fallback'));

describe.for(transports)('$provider, $transport', ({ provider, transport }) => {
  const isOn = (...names: string[]) => names.some((name) => [provider, `${provider} ${transport}`].includes(name));
  const start = (world: World, prompt: string, conditions: object = {}) => {
    world.site.set({ transport, ...conditions });
    return world.ask(prompt, { provider });
  };
  const ask = async (world: World, prompt: string, conditions?: object) =>
    world.settled(await start(world, prompt, conditions));
  const isUnderWay = (world: World, id: string) =>
    expect
      .poll(() => world.status(id))
      .toMatchObject({ chars: expect.toSatisfy(Boolean), conversation_url: expect.any(String) });

  test('thinking and decoys stay out of the answer, in a follow-up too', async ({ world, prompt }) => {
    const steps = [{ kind: 'think', note: 'I must end with\n\nMARKER' } as const, say(EXACT_ANSWER), MARKED];
    for (const text of [prompt, `After ${prompt}`]) world.site.script(text, { steps });

    const round = await ask(world, prompt);
    const next = await world.settled((await world.call('follow', { id: round.id, prompt: `After ${prompt}` })).id);

    expect([round, next]).toMatchObject([exact, { ...exact, conversation_url: round.conversation_url }]);
    expect([round, next].flatMap(warningsOf)).toEqual([]);
    expect(world.sends(prompt)).toHaveLength(1);
  });

  // The place of Gemini's addresses is not known, and ChatGPT's citations have tests of their own.
  test.skipIf(isOn('gemini', 'chatgpt'))('a citation has its address', async ({ world, prompt }) => {
    world.site.script(prompt, { answer: `Tides follow the moon. [Almanac](${SOURCE}) They turn.` });

    expect(await ask(world, prompt)).toMatchObject({
      response: expect.stringMatching(
        /^Tides follow the moon\. ?\[.+]\(https:\/\/almanac\.example\/tides\) They turn\.$/,
      ),
      citations: [{ url: SOURCE }],
    });
  });

  test.skipIf(isOn('chatgpt'))('a reply that breaks off and goes on is one answer', async ({ world, prompt }) => {
    const cut = gate();
    world.site.script(prompt, { steps: [say(FIRST_HALF), cut.pause, { kind: 'drop' }, say(SECOND_HALF), MARKED] });
    const id = await start(world, prompt);
    await expect.poll(async () => (await world.status(id)).chars).toBeGreaterThan(0);

    cut.open();

    expect(await world.settled(id)).toMatchObject(exact);
    expect(world.sends(prompt)).toHaveLength(1);
  });

  // AI Studio gives a chat its address only once the answer is over.
  test.skipIf(isOn('aistudio'))(
    'after a lost tab, the stored conversation gives the exact text',
    async ({ world, prompt }) => {
      await expect.poll(() => world.person.busyTabs()).toEqual([]);
      const stall = gate();
      world.site.script(prompt, { steps: [say(FIRST_HALF), stall.pause, say(SECOND_HALF), MARKED] });
      const id = await start(world, prompt, { fetchesStored: true });
      await isUnderWay(world, id);

      await world.person.close(await world.person.siteTab());
      stall.open();

      const round = await world.settled(id);
      expect(round).toMatchObject(exact);
      expect(warningsOf(round)).toEqual([]);
      expect(world.sends(prompt)).toHaveLength(1);
    },
  );

  test.skipIf(isOn('chatgpt'))(
    'a format that drifts in mid-answer is not trusted in part',
    async ({ world, prompt }) => {
      world.site.script(prompt, { answer: LONG_PROSE });
      world.site.script(`Unmarked ${prompt}`, { steps: [say(LONG_PROSE)] });

      const round = await ask(world, prompt, { drifts: true });
      const unmarked = await world.settled(await world.ask(`Unmarked ${prompt}`, { provider, deadline: '6s' }));

      expect(round).toMatchObject({ response: LONG_PROSE, warnings: expect.arrayContaining([driftWarning]) });
      expect(unmarked.response ?? unmarked.partial_response).toBe(LONG_PROSE);
    },
  );

  // The other formats have no mark for it.
  test.runIf(isOn('chatgpt', 'claude', 'kimi', 'deepseek', 'aistudio'))(
    'a cut-off answer is kept as partial',
    async ({ world, prompt }) => {
      world.site.script(prompt, { steps: [say(FIRST_HALF.trim()), { kind: 'end', how: 'max_tokens' }] });

      expect(await ask(world, prompt)).toMatchObject({
        error: { code: 'answer_cut_off' },
        partial_response: FIRST_HALF.trim(),
      });
    },
  );

  test.runIf(isOn('claude', 'deepseek', 'aistudio'))('a refusal is no answer', async ({ world, prompt }) => {
    world.site.script(prompt, { steps: [say('So far'), MARKED, { kind: 'end', how: 'refused' }] });

    expect(await ask(world, prompt)).toMatchObject({ state: 'failed', error: { code: 'prompt_rejected' } });
  });

  test.skipIf(isOn('chatgpt'))(
    'a limit inside a success fails the round, which is not sent again',
    async ({ world, prompt }) => {
      world.site.script(prompt, {
        steps: [{ kind: 'error', text: 'You have reached your usage limit.', isLimit: true }],
      });

      expect(await ask(world, prompt)).toMatchObject({ state: 'failed', sent: 'yes', error: { code: 'rate_limited' } });
      expect(world.sends(prompt)).toHaveLength(1);
    },
  );

  test.runIf(isOn('claude', 'gemini'))(
    "a limit's reset time is the account's cooldown",
    async ({ ownWorld, prompt }) => {
      const world = await ownWorld({});
      const resetsAt = Math.ceil(Date.now() / 1000) * 1000 + 3_600_000;
      world.site.script(prompt, { steps: [{ kind: 'error', text: 'Limit reached.', isLimit: true, resetsAt }] });
      await ask(world, prompt);

      const { waiting } = await world.status(await start(world, `After ${prompt}`));

      expect(waiting).toMatchObject({ code: 'rate_limited', until: new Date(resetsAt).toISOString() });
    },
  );

  test.runIf(isOn('claude newest', 'grok', 'aistudio'))('a generated image is kept', async ({ world, prompt }) => {
    expect(await ask(world, `Create an image. ${prompt}`)).toMatchObject({
      state: 'captured',
      artifacts: [{ kind: 'image' }],
    });
  });
});
