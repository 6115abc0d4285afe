import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { httpOf } from '../http/support.ts';
import { askedOf, briefsOn, stall } from '../panels/support.ts';
import { test } from '../support/fixtures.ts';
import { answered, callerIn, filesWith } from './support.ts';

test('a thread is listed, found, exported and deleted whole', async ({ world, prompt }) => {
  const next = `${prompt} And then?`;
  world.site.script(next, { answer: 'A quokka is a small marsupial.' });
  const first = await answered(world, prompt, { label: 'zoo' });
  const second = await answered(world, next, { id: first });
  const { conversation_url, label } = await world.status(second);
  expect(label).toBe('zoo');

  const { threads } = await world.call('threads', { label: 'zoo' });
  expect(threads).toMatchObject([{ id: first, last_id: second, title: prompt, turn_count: 2, state: 'captured' }]);
  expect((await world.surf(['threads', 'marsupials', 'QUOKKA'])).stdout).toMatch(
    new RegExp(`${first}.*\n  A quokka is a small marsupial`),
  );
  expect((await world.call('rounds', { search: 'small quokka' })).rounds).toMatchObject([{ id: second }]);
  expect((await world.call('delete', { search: 'small quokka', dry_run: true })).deleted).toEqual([second]);
  expect((await world.call('rounds', { search: 'quok' })).rounds).toMatchObject([{ id: second }]);
  expect((await world.call('delete', { search: 'quok' })).deleted).toEqual([]);
  expect(statSync(world.paths.search).mode & 0o077).toBe(0);

  const { stdout } = await world.surf(['thread', conversation_url!]);
  expect(stdout.match(/^#+ \w+/gm)).toEqual(['# Question', '## You', '## chatgpt', '## You', '## chatgpt']);
  await world.surf(['thread', first.slice(0, -2), '--output', 'zoo.json']);
  expect(JSON.parse(readFileSync(join(world.folder, 'zoo.json'), 'utf8')).turns).toMatchObject([
    { id: first, prompt },
    { id: second, prompt: next, answers: [{ response: 'A quokka is a small marsupial.' }] },
  ]);

  const ambiguous = await world.surf(['status', first.slice(0, 4), '--json']);
  expect(ambiguous).toMatchObject({ code: 2, json: { error: { code: 'ambiguous_id' } } });
  expect(ambiguous.json.error.details.candidates).toEqual([second, first]);

  expect(filesWith(world.paths.search, 'quokka')).not.toEqual([]);
  expect((await world.call('delete', { id: second, thread: true })).deleted).toEqual([first, second]);
  expect((await world.call('threads', { search: 'quokka' })).threads).toEqual([]);
  expect(filesWith(world.paths.search, 'quokka')).toEqual([]);
});

test('a reference never falls back to another round', async ({ world, prompt }) => {
  const { json } = callerIn(world, 'careful');
  await json('ask', prompt, '--detach');
  const run = await json('do', 'status last', '--detach');
  expect((await json('resend', 'last')).error.message).toContain(`run ${run.id}, which has no round`);

  await world.call('ask', { prompt: `${prompt} Tenth.`, request_id: 'question10' });
  expect((await json('cancel', 'question1')).error.code).toBe('unknown_round');
});

test("`last` is the caller's own, and a follow-up that is run again does not follow itself", async ({
  world,
  prompt,
}) => {
  const [ada, bob] = [callerIn(world, 'ada'), callerIn(world, 'bob')];
  const next = `${prompt} Go on.`;
  const own = await ada.json('ask', prompt);
  const folders = (await world.surf(['ask', `${prompt} Here.`, '--detach'])).stdout.trim();
  expect((await bob.json('status', 'last')).error.code).toBe('unknown_round');
  expect((await world.surf(['status', 'last', '--json'])).json.id).toBe(folders);

  const open = stall(world, next, 'chatgpt');
  const followUp = await ada.json('follow', 'last', next, '--detach');
  expect(followUp).toMatchObject({ parent_id: own.id, attached: false });
  expect(await ada.json('follow', 'last', next, '--detach')).toMatchObject({ id: followUp.id, attached: true });
  expect(await ada.json('follow', own.conversation_url, next, '--detach')).toMatchObject({ id: followUp.id });
  open();
  expect((await ada.surf('result', 'last', '--wait')).stdout).toBe('Slow and sure.\n');
  expect(world.sends(next)).toHaveLength(1);

  const http = await httpOf(world);
  const headers = { ...http.bearer, 'Surf-Session': 'ada' };
  expect((await http.send('/api/status', { method: 'POST', headers, body: '{"id":"last"}' })).json.id).toBe(
    followUp.id,
  );
  expect((await http.post('status', { id: 'last' })).json.error.code).toBe('bad_usage');
  const { call } = await connectMcp(world);
  expect(await call('surf_thread', { id: 'last' })).toMatchObject({ id: folders, turn_count: 1 });

  expect((await ada.json('follow', next)).error.hint).toContain('surf follow last PROMPT');
});

test('a thread goes to another site with its transcript, as a file or else in the prompt', async ({
  world,
  prompt,
}) => {
  const [second, third] = [`${prompt} Do you agree?`, `${prompt} And you?`];
  const open = stall(world, prompt, 'chatgpt');
  const first = await world.ask(prompt);
  const { id } = await world.call('follow', { id: first, prompt: second, provider: 'claude' });
  await expect(world.call('follow', { id, prompt: third, provider: 'deepseek' })).rejects.toThrow('has no answer yet');
  open();
  const { response } = await world.ended(id);
  const last = await answered(world, third, { id, provider: 'deepseek' });

  expect(world.sends(second)).toMatchObject([{ site: 'claude', files: [{ name: 'earlier-conversation.md' }] }]);
  const [sent] = world.site.ledger.filter(({ site }) => site === 'deepseek');
  const said = [prompt, '## Assistant (chatgpt)', 'Slow and sure.', second, response!, '# The next message', third];
  expect(said.map((text) => sent!.text.indexOf(text)).every((at, index, all) => at > (all[index - 1] ?? -1))).toBe(
    true,
  );
  expect(await world.call('thread', { id: last })).toMatchObject({
    id: first,
    providers: ['chatgpt', 'claude', 'deepseek'],
    turns: [{ prompt }, { prompt: second }, { prompt: third }],
  });
});

test("a panel's follow-up goes on in each member's conversation, and is judged again", async ({ world, prompt }) => {
  const ada = callerIn(world, 'panel');
  const next = `${prompt} Shorter.`;
  const first = await ada.json('ask', prompt, '--provider', 'chatgpt,claude', '--judge', 'chatgpt', '--label', 'both');
  const { id } = await ada.json('follow', 'last', next, '--detach');
  expect(await ada.json('follow', 'last', next)).toMatchObject({ id, state: 'captured', label: 'both' });

  expect(askedOf(world, next)).toEqual(['chatgpt', 'claude']);
  expect(briefsOn(world, next)).toMatchObject([{ text: expect.stringContaining(`\n${prompt}\n`) }]);
  const { turns, ...thread } = await world.call('thread', { id });
  expect(thread).toMatchObject({ id: first.id, last_id: id, turn_count: 2 });
  const [before, after] = turns.map(({ answers }: any) => answers.map((one: any) => one.conversation_url));
  expect(after.slice(0, 2)).toEqual(before.slice(0, 2));
  expect(turns[1].answers.map((one: any) => one.is_judge)).toEqual([undefined, undefined, true]);
  expect((await world.call('threads', { label: 'both' })).threads).toEqual([thread]);
});
