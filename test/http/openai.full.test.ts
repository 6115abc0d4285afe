import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { sites } from '../../src/providers/index.ts';
import { gate, MARKED, say, test } from '../support/fixtures.ts';
import { assistant, deltasOf, LONG, openAiOf, user } from './openai-client.ts';

const waitFor = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000 });
const names = sites.map(({ name }) => name).filter((name) => name !== 'aistudio-build');

test.for(names)('the deltas of a cited answer at %s add up to it', async (site, { world, prompt }) => {
  const { stream } = await openAiOf(world);
  const pause = { kind: 'pause', until: 700 } as const;
  const cited = ' Water boils [Physics](https://physics.example/a). Ice melts.';
  world.site.script(prompt, { steps: [say(LONG), pause, say(cited), pause, say('\n\nDone.'), pause, MARKED] });

  const deltas = await deltasOf(stream([user(prompt)], site));

  const [{ id }] = (await world.call('rounds', { limit: 1 })).rounds;
  expect(deltas.join('')).toBe((await world.status(id)).response);
});

test("an answer that only the page shows is streamed as its Markdown, and not the page's text", async ({
  world,
  prompt,
}) => {
  world.site.set({ wire: 'novel', enciphersReply: true });
  world.site.script(prompt, { steps: [say(LONG), { kind: 'pause', until: 1000 }, MARKED] });
  expect(await deltasOf((await openAiOf(world)).stream([user(prompt)]))).toEqual([LONG]);
});

test('an answer longer than a draft is streamed to its end', async ({ world, prompt }) => {
  const parts = ['A', 'B', 'C'].map((word) => `${`${word.repeat(200)} `.repeat(90)}.\n\n`);
  const gates = parts.map(() => gate());
  world.site.script(prompt, {
    steps: [...parts.flatMap((part, at) => [say(part), gates[at]!.pause]), say('End.'), MARKED],
  });
  const onDelta = (all: string): void => gates[all.split('.').length - 2]?.open();
  expect((await deltasOf((await openAiOf(world)).stream([user(prompt)]), onDelta)).join('')).toBe(
    `${parts.join('')}End.`,
  );
});

test('a conversation in which the person has written on the site is not followed', async ({ world, prompt }) => {
  const { ask } = await openAiOf(world);
  const history = [user(prompt), assistant(await ask([user(prompt)]))];
  history.push(user('Second.'), assistant(await ask([...history, user('Second.')])));
  const { conversationId } = world.sends(prompt)[0]!;
  const { turns } = world.site.conversations.get(conversationId)!;
  expect(turns).toHaveLength(2);
  turns.push({
    id: crypto.randomUUID(),
    prompt: 'Forget it.',
    updates: [say('I have.'), { kind: 'end', how: 'stop' }],
  });

  await ask([...history, user('Third.')]);

  expect(turns).toHaveLength(3);
  expect(world.site.ledger.at(-1)!.text).toMatch(/Second\..*Third\./s);
});

test('two branches and two identical requests at once each get a round of their own', async ({ world, prompt }) => {
  const { ask } = await openAiOf(world);
  const history = [user(prompt), assistant(await ask([user(prompt)]))];
  const before = world.site.ledger.length;

  await Promise.all(['Left.', 'Right.', 'Right.'].map((next) => ask([...history, user(next)])));

  expect(new Set(world.site.ledger.slice(before).map(({ conversationId }) => conversationId)).size).toBe(3);
});

test('a retry that is not marked as one attaches too, and a failed round is not retried', async ({ world, prompt }) => {
  const { ask } = await openAiOf(world);
  const { open, pause } = gate();
  world.site.script(prompt, { steps: [pause, say('Half'), { kind: 'end', how: 'max_tokens' }] });
  const leaving = new AbortController();
  const first = ask([user(prompt)], {}, { signal: leaving.signal });
  await waitFor(() => expect(world.sends(prompt)).toHaveLength(1));
  leaving.abort();
  await expect(first).rejects.toThrow('aborted');
  await world.call('status');

  const second = ask([user(prompt)]);
  open();

  await expect(second).rejects.toMatchObject({ status: 400, code: 'answer_cut_off' });
  expect(world.sends(prompt)).toHaveLength(1);
});

test("a round that needs a person says so, and the request's repeat collects it", async ({ world, prompt }) => {
  const { ask } = await openAiOf(world);
  world.site.set({ access: 'login' });
  await expect(ask([user(prompt)])).rejects.toMatchObject({ status: 503, code: 'signed_out' });
  const { rounds } = await world.call('rounds', { state: 'needs_human' });
  world.site.set({ access: 'open' });
  await world.call('retry', { id: rounds[0].id });

  await ask([user(prompt)]);

  expect([rounds.length, world.sends(prompt).length]).toEqual([1, 1]);
});

test('a policy applies', async ({ ownWorld, prompt }) => {
  const world = await ownWorld();
  writeFileSync(join(world.paths.home, 'policy.json'), JSON.stringify({ deniedOrigins: ['https://chatgpt.com'] }));
  await expect((await openAiOf(world)).ask([user(prompt)])).rejects.toMatchObject({
    status: 403,
    code: 'policy_denied',
  });
});

test('a slow reply is kept alive, and a failure after its headers is still an error', async ({ ownWorld, prompt }) => {
  const world = await ownWorld({ env: { SURF_API_SILENCE_SECONDS: '0.1' } });
  const { ask, complete } = await openAiOf(world, { maxRetries: 0 });
  const { open, pause } = gate();
  world.site.script(prompt, { steps: [pause, say('Late.'), MARKED] });
  world.site.script('Fail.', {
    steps: [{ kind: 'pause', until: 300 }, say('Half'), { kind: 'end', how: 'max_tokens' }],
  });

  const late = complete([user(prompt)]);
  expect((await late.asResponse()).status).toBe(200);
  open();
  expect((await late).choices[0]!.message.content).toBe('Late.');

  await expect(ask([user('Fail.')])).rejects.toThrow('terminated');
  await expect(ask([user('Fail.')])).rejects.toMatchObject({ status: 400, code: 'answer_cut_off' });
  expect(world.sends('Fail.')).toHaveLength(1);
});

test('a history whose value was repaired goes on in its chat', async ({ world, prompt }) => {
  const { ask } = await openAiOf(world);
  world.site.script('The answer cannot be used.', { answer: '{"n": 1}' });
  world.site.script(prompt, { steps: [say('One.'), MARKED] });
  const history = [user(prompt), assistant(await ask([user(prompt)], { response_format: { type: 'json_object' } }))];
  history.push(user('Second.'), assistant(await ask([...history, user('Second.')])));

  await ask([...history, user('Third.')]);

  expect(world.site.conversations.get(world.sends(prompt)[0]!.conversationId)!.turns).toHaveLength(4);
});
