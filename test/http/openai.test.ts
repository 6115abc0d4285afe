import { zodResponseFormat } from 'openai/helpers/zod';
import { expect, vi } from 'vitest';
import { z } from 'zod';
import { gate, MARKED, say, test } from '../support/fixtures.ts';
import { assistant, deltasOf, LONG, openAiOf, user, type Message } from './openai-client.ts';
import { crash } from './support.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const waitFor = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000 });

test('what a site cannot do is refused by name, and nothing is queued', async ({ world, prompt }) => {
  const { client, complete } = await openAiOf(world);
  const refusals: [object, string][] = [
    [{ tools: [{ type: 'function', function: { name: 'f' } }] }, 'tools'],
    [{ n: 2 }, 'n'],
    [{ logprobs: true }, 'logprobs'],
    [{ stop: '\n' }, 'stop'],
    [{ modalities: ['text', 'audio'] }, 'modalities'],
    [{ messages: [user(prompt), assistant('It is')] }, 'messages[1]'],
    [{ messages: [{ role: 'tool', content: '1', tool_call_id: 'a' }] }, 'messages[0].role'],
    [
      { messages: [user([{ type: 'input_audio', input_audio: { data: 'AA', format: 'wav' } }])] },
      'messages[0].content[0]',
    ],
    [
      { messages: [user([{ type: 'image_url', image_url: { url: 'https://a.example/' } }])] },
      'messages[0].content[0].image_url',
    ],
  ];
  for (const [params, param] of refusals)
    await expect(complete([user(prompt)], params)).rejects.toMatchObject({ status: 400, code: 'unsupported', param });
  await expect(complete([])).rejects.toMatchObject({ status: 400, param: 'messages' });
  await expect(complete([user(' ')])).rejects.toMatchObject({ status: 400, code: 'empty_prompt' });
  await expect(complete([user(prompt)], { model: 'gpt-4o' })).rejects.toMatchObject({
    status: 404,
    code: 'model_not_found',
  });
  await expect(client.embeddings.create({ model: 'a', input: 'b' })).rejects.toThrow('/v1/embeddings is not supported');

  const reader = new URL((await world.call('dashboard', { scope: 'read' })).url).searchParams.get('token')!;
  await expect((await openAiOf(world, { apiKey: reader })).ask([user(prompt)])).rejects.toMatchObject({ status: 403 });
  const stranger = await openAiOf(world, { apiKey: 'wrong' });
  await expect(stranger.client.models.list()).rejects.toMatchObject({ status: 401, code: 'invalid_api_key' });

  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(expect.arrayContaining(['default', 'claude']));
  expect((await world.call('rounds')).rounds).toEqual([]);
});

test('instructions, parts, files and the effort reach the site', async ({ world, prompt }) => {
  const { complete } = await openAiOf(world);
  world.site.script(prompt, { answer: 'A *dot*.' });
  const parts = user([
    { type: 'text', text: prompt },
    { type: 'image_url', image_url: { url: `data:image/png;base64,${PIXEL}` } },
    { type: 'file', file: { filename: '../notes.txt', file_data: `data:text/plain;base64,${btoa('Notes')}` } },
  ]);
  const params = { reasoning_effort: 'high', temperature: 0, max_tokens: 5, tools: [], n: 1 } as const;

  const { data, response } = await complete([{ role: 'developer', content: 'Be brief.' }, parts], {
    ...params,
    tools: [],
  }).withResponse();

  expect(data.choices).toMatchObject([{ message: { role: 'assistant', content: 'A *dot*.' }, finish_reason: 'stop' }]);
  expect(response.headers.get('surf-warning')).toBe('A chat site ignores: temperature, max_tokens');
  const [sent] = world.sends(prompt);
  expect(sent).toMatchObject({ text: expect.stringContaining('Be brief.'), effort: 'extended' });
  expect(sent!.files.map(({ name }) => name)).toEqual([expect.stringMatching(/^image-\w{8}\.png$/), 'notes.txt']);
});

test('a history is a follow-up only while its conversation is exactly that history', async ({ world, prompt }) => {
  const { ask } = await openAiOf(world);
  const last = () => world.site.ledger.at(-1)!;
  world.site.script(prompt, { answer: `${prompt} Seven.` });
  const history: Message[] = [user(prompt), assistant((await world.settled(await world.ask(prompt))).response!)];
  const { conversationId } = last();

  await ask([{ role: 'system', content: 'Rhyme.' }, ...history, user('Edited?')]);
  expect(last().conversationId).not.toBe(conversationId);
  expect(last().text).toMatch(/Rhyme\..*Seven\..*Edited\?/s);

  await ask([...history, user('Larger?')]);
  expect(last()).toMatchObject({ conversationId, text: expect.stringMatching(/^Larger\?\n\nEnd your/) });

  await ask([...history, user('Smaller?')]);
  expect(last().conversationId).not.toBe(conversationId);
  expect(last().text).toMatch(/Seven\..*Smaller\?/s);
  expect(last().text).not.toContain('Larger?');
});

test('deltas come as the answer grows, and add up to it after a preamble', async ({ world, prompt }) => {
  const { stream } = await openAiOf(world);
  const [preamble, half] = [gate(), gate()];
  const steps = [say('Let me look.'), preamble.pause, { kind: 'rewrite' } as const, say(LONG), half.pause];
  world.site.script(prompt, { steps: [...steps, say('\n\nDone.'), MARKED] });

  const deltas = deltasOf(stream([user(prompt)]), half.open);
  await waitFor(async () =>
    expect((await world.call('rounds', { limit: 1 })).rounds[0]).toMatchObject({ title: prompt, chars: 12 }),
  );
  preamble.open();

  expect((await deltas).join('')).toBe(`${LONG}\n\nDone.`);
});

test('a stream whose text the site replaces ends in an error, and its repeat has the answer', async ({
  world,
  prompt,
}) => {
  const { stream } = await openAiOf(world);
  const { open, pause } = gate();
  world.site.script(prompt, { steps: [say(LONG), pause, { kind: 'rewrite' }, say('Something else.'), MARKED] });

  await expect(deltasOf(stream([user(prompt)]), open)).rejects.toMatchObject({ code: 'answer_rewritten' });

  expect(await deltasOf(stream([user(prompt)]))).toEqual(['Something else.']);
  expect(world.sends(prompt)).toHaveLength(1);
});

test('response_format gives only a value that matches, and can be followed', async ({ world, prompt }) => {
  const { client, ask } = await openAiOf(world);
  world.site.script(prompt, { answer: 'Here:\n\n```json\n{"prime": 7}\n```' });
  const response_format = zodResponseFormat(z.object({ prime: z.number() }), 'prime');

  const completion = await client.chat.completions
    .stream({ model: 'default', messages: [user(prompt)], response_format })
    .finalChatCompletion();

  expect(completion.choices[0]!.message.parsed).toEqual({ prime: 7 });
  await ask([user(prompt), assistant(completion.choices[0]!.message.content!), user('Why that?')]);
  expect(world.site.ledger.at(-1)!.conversationId).toBe(world.sends(prompt)[0]!.conversationId);
  expect(world.site.ledger.at(-1)!.text).toMatch(/^Why that\?/);
});

test('retries after a timeout and a crash get one round, and a second request gets another', async ({
  world,
  prompt,
}) => {
  let attempts = 0;
  const counting: typeof fetch = (...args) => (attempts++, fetch(...args));
  const { ask } = await openAiOf(world, { timeout: 500, maxRetries: 100, fetch: counting });
  const { open, pause } = gate();
  world.site.script(prompt, { steps: [pause, say('Once.'), MARKED] });

  const first = ask([user(prompt)]);
  await waitFor(() => expect([attempts > 1, world.sends(prompt).length]).toEqual([true, 1]));
  await crash(world, 'daemon');
  open();

  expect(await first).toBe('Once.');
  expect(world.sends(prompt)).toHaveLength(1);
  await (await openAiOf(world)).ask([user(prompt)]);
  expect(world.sends(prompt)).toHaveLength(2);
});
