import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { nameOf, startFleet } from '../fleet/support.ts';
import { httpOf } from '../http/support.ts';
import { askedOf, stall } from '../panels/support.ts';
import { DIST } from '../support/cli.ts';
import { say, testWith } from '../support/fixtures.ts';
import { authorizedClient, listening } from '../support/remote.ts';
import { answered, callerIn, filesWith } from './support.ts';

const test = testWith({ env: listening });

test('a follow-up to `last` that is sent again after a crash is sent once', async ({ world, prompt }) => {
  const ada = callerIn(world, 'crash');
  const next = `${prompt} Again.`;
  const { id } = await ada.json('ask', prompt);
  const hasDied = world.sabotage('after:dispatched');

  expect(await ada.json('follow', 'last', next, '--key', 'turn-2')).toMatchObject({ parent_id: id, state: 'captured' });
  await ada.json('ask', `${prompt} Something else.`);
  expect(await ada.json('follow', 'last', next, '--key', 'turn-2')).toMatchObject({ parent_id: id, state: 'captured' });

  expect([hasDied(), world.sends(next).length]).toEqual([true, 1]);
});

test('over HTTP, a request id keeps `last` to the round that it first meant', async ({ world, prompt }) => {
  const http = await httpOf(world);
  const headers = { ...http.bearer, 'Surf-Session': 'web' };
  const post = async (command: string, input: object) =>
    (await http.send(`/api/${command}`, { method: 'POST', headers, body: JSON.stringify(input) })).json;
  const first = await post('ask', { prompt });
  const request = { id: 'last', prompt: `${prompt} More.`, request_id: 'sameasbefore' };
  await post('follow', request);
  await post('ask', { prompt: `${prompt} Other.` });

  expect(await post('follow', request)).toMatchObject({ id: 'sameasbefore', parent_id: first.id });
});

test('each remote client and each MCP session over HTTP has its own `last`', async ({ world, prompt }) => {
  using one = await authorizedClient(world, 'rounds');
  using other = await authorizedClient(world, 'rounds');
  const env = { SURF_SESSION: 'shared' };
  const { id } = (await one.surf(['ask', prompt, '--output', 'answer.md', '--detach', '--json'], { env })).json;
  expect((await other.surf(['status', 'last', '--json'], { env })).json.error.code).toBe('unknown_round');
  await one.surf(['result', 'last', '--wait'], { env });
  expect(existsSync(join(one.folder, 'answer.md'))).toBe(true);
  await other.surf(['thread', id.slice(0, -3), '--output-dir', 'export']);
  expect(readFileSync(join(other.folder, 'export/thread.md'), 'utf8')).toContain(prompt);

  const next = `${prompt} Remote.`;
  const open = stall(world, next, 'chatgpt');
  const follow = async () =>
    (await one.surf(['follow', 'last', next, '--output', 'next.md', '--detach'], { env })).stdout;
  expect(await follow()).toBe(await follow());
  open();

  const [agent, stranger] = [await connectMcp(world, '--http'), await connectMcp(world, '--http')];
  const asked = await agent.call('surf_ask', { prompt: `${prompt} By MCP.`, detach: true });
  expect(await stranger.call('surf_result', { id: 'last' })).toMatchObject({ error: { code: 'unknown_round' } });
  expect(await agent.call('surf_result', { id: 'last' })).toMatchObject({ id: asked.id });
  expect((await agent.call('surf_threads', { search: 'mcp' })).threads).toMatchObject([{ id: asked.id }]);
});

test("in a workflow, `last` is the run's own latest round, or else its caller's at the start", async ({
  world,
  prompt,
}) => {
  const ada = callerIn(world, 'runner');
  const [second, third] = [`${prompt} Second.`, `${prompt} Third.`];
  const first = await ada.json('ask', prompt);
  const open = stall(world, second, 'chatgpt');
  const run = await ada.json('do', `follow last "${second}" | follow last "${third}" | thread last`, '--detach');
  expect((await ada.json('status', 'last')).id).toBe(run.id);
  expect((await ada.json('status', run.id.slice(0, -2))).id).toBe(run.id);
  await ada.json('ask', `${prompt} Meanwhile.`, '--provider', 'claude');
  open();

  expect((await ada.json('result', run.id, '--wait')).output).toMatchObject({
    id: first.id,
    turns: [{ prompt }, { prompt: second }, { prompt: third }],
  });
});

test("the typed client and other tools' spellings take references", async ({ world, prompt }) => {
  const { connect } = createRequire(import.meta.url)(join(DIST, 'client.cjs'));
  const surf = await connect({ env: { ...world.env, SURF_SESSION: 'typed' } });
  const { id, conversation_url } = await surf.ask(prompt);
  expect((await surf.answer('last')).id).toBe(id);
  expect((await surf.call('thread', { id: conversation_url.replace('https://', '') })).id).toBe(id);

  const { json } = callerIn(world, 'typed');
  expect((await json('verify', 'last')).id).toBe(id);
  expect((await json('oracle', 'status', 'last')).id).toBe(id);
  expect((await json('web-ai', 'poll', '--session', 'last')).sessionId).toBe(id);
  expect((await json('follow', 'last', 'More.', '--dry-run')).parent_id).toBe(id);

  writeFileSync(join(world.folder, 'rows.jsonl'), `"${prompt} One."\n"${prompt} Two."\n`);
  await json('ask', '--batch', 'rows.jsonl');
  const batch = await json('status', 'last');
  expect([batch.id.slice(0, 2), (await json('status', batch.id.slice(0, 6))).id]).toEqual(['b_', batch.id]);
});

test('a panel is followed without a site that failed, on one site, or from one round', async ({ world, prompt }) => {
  const [all, one, spread] = ['All.', 'One.', 'Spread.'].map((text) => `${prompt} ${text}`) as [string, string, string];
  world.site.script(prompt, { steps: [say('So far'), { kind: 'error', text: 'Something went wrong.' }] }, 'chatgpt');
  const id = await answered(world, prompt, { provider: 'chatgpt,claude,gemini' });

  const { stderr, json } = await world.surf(['follow', id, all, '--json']);
  expect([json.state, askedOf(world, all)]).toEqual(['captured', ['claude', 'gemini']]);
  expect(stderr).toContain('chatgpt is left out');

  const single = await answered(world, one, { id: json.id, provider: 'gemini' });
  expect(world.sends(one)).toMatchObject([
    { conversationId: world.sends(all).find(({ site }) => site === 'gemini')!.conversationId },
  ]);

  await answered(world, spread, { id: single, provider: 'gemini,chatgpt' });
  const carried = world.sends(spread).find(({ site }) => site === 'chatgpt')!;
  expect(carried.files[0]!.text.match(/(?<=^Question \d+\.).*/gm)).toEqual(['', ' All.', ' One.']);
  expect(await world.call('thread', { id })).toMatchObject({ turn_count: 4 });
});

test("a thread's folder has its artifacts, to which its Markdown links", async ({ world, prompt }) => {
  mkdirSync(join(world.folder, 'images'));
  world.site.script(prompt, { steps: [world.site.products.image()] });
  const { id } = (await world.surf(['ask', prompt, '--output-image', 'images/cat.png', '--json'])).json;
  await world.surf(['thread', id, '--output-dir', 'cat']);

  const [, path] = /!\[.*\]\((.+?)\)/.exec(
    readFileSync(join(world.folder, 'cat/thread.md'), 'utf8').split('Files:')[1]!,
  )!;
  expect(readFileSync(join(world.folder, 'cat', decodeURIComponent(path!)))).toEqual(
    readFileSync(join(world.folder, 'images/cat.png')),
  );
});

test('the index outlives a killed daemon, and has what a backup restores', async ({ world, prompt }) => {
  const id = await answered(world, `${prompt} Wombat.`);
  const found = async () => (await world.call('threads', { search: 'wombat' })).threads.map((thread: any) => thread.id);
  expect(await found()).toEqual([id]);
  world.signal('daemon', 'SIGKILL');
  expect(await found()).toEqual([id]);

  await world.surf(['backup', 'all.jsonl']);
  await world.call('delete', { id });
  expect([filesWith(world.paths.search, 'wombat'), await found()]).toEqual([[], []]);
  await world.surf(['restore', 'all.jsonl']);
  expect(await found()).toEqual([id]);
});

test("machines on one Redis find each other's rounds, and forget what another deletes", async ({ prompt }) => {
  await using fleet = await startFleet();
  const { near, far } = fleet;
  const { id } = await callerIn(near, 'agent').json('ask', `${prompt} Numbat.`, '--profile', nameOf(near));
  expect((await far.call('threads', { search: 'numbat' })).threads).toMatchObject([{ id }]);
  expect((await callerIn(far, 'agent').json('status', 'last')).error.code).toBe('unknown_round');

  await near.call('delete', { id });

  await expect.poll(() => filesWith(far.paths.search, 'umbat')).toEqual([]);
});
