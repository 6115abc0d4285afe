import { describe, expect } from 'vitest';
import { gate, isFullRun, MARKED, say, test, variants } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';

const pose = (finished: boolean) => ({ kind: 'pose', finished }) as const;
const pause = (until: number) => ({ kind: 'pause', until }) as const;
const TRICKY = [
  '# Title with `code` and snake_case_name',
  'Inline \\(e^{i\\pi} = -1\\), a path C:\\temp\\_x, 日本語 and 🙂🙂🙂🙂🙂.',
  '\\[\n\\sum_{i=1}^{n} i\n\\]',
  '| a | b |\n|:--|--:|\n| 1 | `x \\| y` |',
  '````md\n```js\nconst tab = "\t";  \n\n```\n````',
  '* one\n    * two',
].join('\n\n');

describe.for(variants)('$skin, $wire wire', (variant) => {
  // A slow case runs on the front end and wire that try it hardest. Only the full run repeats it on the others.
  const on = (wire: typeof variant.wire) => test.runIf(isFullRun || variant.wire === wire);

  test('the prompt arrives once and its answer comes back exactly (F05)', async ({ world, prompt }) => {
    world.site.set(variant);
    world.site.script(prompt, { answer: TRICKY });

    const { json, code } = await world.surf(['ask', prompt, '--json']);

    expect(json).toMatchObject({
      state: 'captured',
      response: TRICKY,
      capture: 'stream',
      proof: 'sentinel',
      proof_status: 'response_proven',
      sent: 'yes',
    });
    expect(code).toBe(0);
    const [send, ...others] = world.sends(prompt);
    expect(others).toEqual([]);
    expect(send!.text).toMatch(/^Question \d+\.\n\n[^\n]+<<<WEBGPT_DONE:\d{8}T\d{6}Z:[\da-f]{8}>>>$/);
    expect(json.conversation_url).toBe(`https://chatgpt.com/c/${send!.conversationId}`);
  });

  test('a 200 KB prompt and a 500 KB answer arrive exactly', async ({ world, prompt }) => {
    const lines = (count: number) =>
      Array.from(
        { length: count },
        (_, n) => `  ${n}\t<b>&amp; 🙂 *é*  x_y \\ "${'word '.repeat(n % 9)}"${n % 5 ? '' : ' \n\n'}`,
      ).join('\n');
    const long = `${prompt}\n${lines(3700)}\nend`;
    const answer = `\`\`\`\n${lines(9200)}\n\`\`\``;
    expect([Buffer.byteLength(long) > 200_000, Buffer.byteLength(answer) > 500_000]).toEqual([true, true]);
    world.site.set(variant);
    world.site.script(prompt, { answer });

    const { stdout, code } = await world.surf(['ask'], { stdin: long });

    expect(world.sends(long)).toHaveLength(1);
    expect(code).toBe(0);
    expect(stdout === `${answer}\n`).toBe(true);
  });

  test('a stall mid-word, with the page looking finished for longer than the grace, is not the end (F01)', async ({
    world,
    prompt,
  }) => {
    const [head, rest] = [`${'lorem ipsum '.repeat(420)}consect`, `etur ${'dolor sit '.repeat(500)}amet.`];
    world.site.set(variant);
    world.site.script(prompt, { steps: [say(head), pose(true), pause(3500), pose(false), say(rest), MARKED] });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({ state: 'captured', response: head + rest });
  });

  on('novel')(
    'a deadline inside the stall keeps the text as partial, and recover finishes it later (F01)',
    async ({ world, prompt }) => {
      const stall = gate();
      world.site.set(variant);
      world.site.script(prompt, { steps: [say('Half an ans'), pose(true), stall.pause, say('wer.'), MARKED] });

      const { json, code } = await world.surf(['ask', prompt, '--deadline', '3s', '--json']);

      expect(json).toMatchObject({
        state: 'failed',
        error: { code: 'deadline_exceeded' },
        partial_response: 'Half an ans',
        proof: null,
        sent: 'yes',
      });
      expect([code, json.response]).toEqual([1, undefined]);
      stall.open();
      await world.call('recover', { id: json.id });
      expect(await world.settled(json.id)).toMatchObject({ state: 'captured', response: 'Half an answer.' });
      expect(world.sends(prompt)).toHaveLength(1);
    },
  );

  test('a settled preamble and a quoted marker are not the answer that replaces them (F02)', async ({
    world,
    prompt,
  }) => {
    const thinking = { kind: 'think', note: 'I must end with MARKER' } as const;
    world.site.set(variant);
    world.site.script(prompt, {
      steps: [
        say('Let me look into that, at some length.'),
        MARKED,
        pose(true),
        pause(800),
        pose(false),
        { kind: 'rewrite' },
        thinking,
        pause(500),
        say('Yes.'),
        MARKED,
      ],
    });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({ state: 'captured', response: 'Yes.' });
  });

  on('novel')(
    'of two identical prompts, a reload that shows the older first still gives the newer answer (F03)',
    async ({ world, prompt }) => {
      world.site.set(variant);
      world.site.script(prompt, { answer: 'The older answer.' });
      const first = await world.settled(await world.ask(prompt));
      const stall = gate();
      world.site.script(prompt, { steps: [stall.pause, say('The newer answer.'), MARKED] });
      const id = await world.ask(prompt, { url: first.conversation_url });
      await expect.poll(async () => (await world.status(id)).state).toBe('awaiting');

      world.site.set({ newestTurnMs: 5000 });
      await world.person.send(await world.person.siteTab(), 'Page.reload');
      stall.open();

      expect(await world.settled(id)).toMatchObject({ state: 'captured', response: 'The newer answer.' });
      expect(world.sends(prompt)).toHaveLength(2);
    },
  );

  test('a reply that turns into an error fails with the address, and Retry is not pressed (F04)', async ({
    world,
    prompt,
  }) => {
    world.site.set(variant);
    world.site.script(prompt, { steps: [say('So far'), { kind: 'error', text: 'Something went wrong.' }] });

    const round = await world.settled(await world.ask(prompt));

    expect(round).toMatchObject({
      state: 'failed',
      sent: 'yes',
      error: { code: 'provider_error', message: expect.stringContaining('Something went wrong') },
    });
    expect(world.sends(prompt)).toHaveLength(1);
    expect(round.conversation_url).toContain(world.sends(prompt)[0]!.conversationId);
  });

  test('an old failed turn, and an answer that quotes notices, do not fail a healthy round (F04)', async ({
    world,
    prompt,
  }) => {
    const answer =
      "Too many requests\n\n[Log in](https://example.com)\n\nYou've reached the maximum length for this conversation";
    const { id } = world.site.seed([
      { prompt: 'Earlier', updates: [{ kind: 'error', text: 'Something went wrong.' }] },
    ]);
    world.site.set(variant);
    world.site.script(prompt, { answer });

    const round = await world.settled(await world.ask(prompt, { url: `https://chatgpt.com/c/${id}` }));

    expect(round).toMatchObject({ state: 'captured', response: answer });
    expect(world.sends(prompt)).toMatchObject([{ conversationId: id }]);
  });

  test('a stream that is cut while the server goes on is finished from a reload', async ({ world, prompt }) => {
    const cut = gate();
    world.site.set({ ...variant, enciphersReply: true });
    world.site.script(prompt, { steps: [say('Before, '), cut.pause, { kind: 'drop' }, say('and after.'), MARKED] });
    const id = await world.ask(prompt);
    await expect.poll(async () => (await world.status(id)).chars).toBeGreaterThan(0);
    cut.open();

    expect(await world.settled(id)).toMatchObject({
      state: 'captured',
      response: 'Before, and after.',
      capture: 'copy',
    });
  });

  test('an answer without the marker succeeds only on the end of a stream that we can read', async ({
    world,
    prompt,
  }) => {
    world.site.set(variant);
    world.site.script(prompt, { steps: [say('No marker here.')] });

    expect(await world.settled(await world.ask(prompt))).toMatchObject(
      variant.wire === 'novel'
        ? { state: 'failed', error: { code: 'submitted_no_response_proof' }, partial_response: 'No marker here.' }
        : { state: 'captured', proof: 'stream_end', response: 'No marker here.' },
    );
  });

  test('an answer that the site cuts off is no success', async ({ world, prompt }) => {
    world.site.set(variant);
    world.site.script(prompt, { steps: [say('The first part'), { kind: 'end', how: 'max_tokens' }] });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({
      state: 'failed',
      partial_response: 'The first part',
    });
  });

  on('novel')('only the lasting address is ever stored (F13)', async ({ world, prompt }) => {
    const stall = gate();
    world.site.set({ ...variant, provisionalMs: 3000 });
    world.site.script(prompt, { steps: [say('Wait'), stall.pause, MARKED] });
    const id = await world.ask(prompt);
    await expect.poll(async () => (await world.person.busyTabs())[0]?.url).toMatch(/\/c\/(WEB:|local-chatgpt)/);
    const address = `https://chatgpt.com/c/${(await expect.poll(() => world.sends(prompt)).toHaveLength(1), world.sends(prompt)[0]!.conversationId)}`;
    expect([null, address]).toContain((await world.status(id)).conversation_url);

    await expect.poll(async () => (await world.person.siteTab()).url).toBe(address);
    stall.open();

    expect(await world.settled(id)).toMatchObject({ state: 'captured', conversation_url: address });
    expect((await world.timeline(id)).map(({ step }) => step)).not.toContain('recovering');
  });
});

const skins = (['shell', 'classic'] as const).slice(0, isFullRun ? undefined : 1);

describe.for(skins)('%s, with the page as the only witness', (skin) => {
  test('a copy button that alters the text is reported as unconfirmed (F05)', async ({ world, prompt }) => {
    world.site.set({ skin, wire: 'novel', enciphersReply: true, copy: 'lossy' });
    world.site.script(prompt, { answer: TRICKY });

    const round = await world.settled(await world.ask(prompt));

    expect(round).toMatchObject({
      state: 'captured',
      capture: 'copy',
      warnings: [expect.stringContaining('format may have changed'), expect.stringContaining('unconfirmed')],
    });
  });

  test('a copy button that uses clipboard.write is read too', async ({ world, prompt }) => {
    world.site.set({ skin, wire: 'novel', enciphersReply: true, copy: 'write' });
    world.site.script(prompt, { answer: TRICKY });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({ response: TRICKY, capture: 'copy' });
  });

  test('with no working copy button, Markdown is rebuilt from the page and says so', async ({ world, prompt }) => {
    const answer = '## Plan\n\nUse `map` and **care**.\n\n```python\nif x:\n\n    y()\n```';
    world.site.set({ skin, wire: 'novel', enciphersReply: true, copy: 'broken' });
    world.site.script(prompt, { answer });

    expect(await world.settled(await world.ask(prompt))).toMatchObject({
      response: answer,
      capture: 'dom',
      warnings: [expect.stringContaining('format may have changed'), expect.stringContaining('rebuilt')],
    });
  });
});

test('a marker inside the code of an answer is taken out, and a marker alone is pointed out', async ({
  world,
  prompt,
}) => {
  world.site.script(prompt, { steps: [say('```js\nrun();'), MARKED, say('\n```')] });
  world.site.script(`Only ${prompt}`, { steps: [MARKED] });

  const [code, bare] = await Promise.all([prompt, `Only ${prompt}`].map((text) => world.ask(text).then(world.settled)));

  expect(code).toMatchObject({ response: '```js\nrun();\n```', proof: 'stream_end', warnings: [] });
  expect(bare).toMatchObject({ response: '', warnings: [expect.stringContaining('no text')] });
});

test('witnesses that disagree about the message give no success', async ({ world, prompt }) => {
  const stall = gate();
  world.site.set({ misreportsMessage: true });
  world.site.script(prompt, { steps: [say('An answer'), stall.pause, MARKED] });

  expect(await world.settled(await world.ask(prompt))).toMatchObject({
    state: 'failed',
    proof_status: 'wrong_tab',
    error: { code: 'witness_mismatch' },
  });
  stall.open();
});

test.runIf(isFullRun)("a page's dialog is declined, and its round goes on", async ({ world, prompt }) => {
  const { id, goOn, whole } = await stalledRound(world, prompt);
  const { conversation_url } = await world.status(id);
  const tab = (await world.person.busyTabs()).find(({ url }) => url === conversation_url)!;

  expect(await world.person.evaluate(tab, `confirm('Delete this chat?')`)).toBe(false);
  goOn();

  expect(await world.settled(id)).toMatchObject(whole);
});
