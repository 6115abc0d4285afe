import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { exchange } from '../../src/client/exchange.ts';
import { build } from '../../src/contract/protocol.ts';
import { connectMcp } from '../agents/client.ts';
import { button, pausing, test, textOf } from '../dashboard/fixtures.ts';
import type { World } from '../support/world.ts';

async function tokenWith(world: World, scope: string) {
  const url = new URL((await world.call('dashboard', { scope })).url);
  const token = url.searchParams.get('token')!;
  async function post(command: string, input: object = {}): Promise<any> {
    const reply = await fetch(`${url.origin}/api/${command}${url.search}`, {
      method: 'POST',
      body: JSON.stringify(input),
    });
    return { status: reply.status, body: await reply.json() };
  }
  return { url, token, post };
}

const REFUSED = { status: 403, body: { error: { code: 'out_of_scope' } } };

test('a read token looks, changes nothing, and is never shown the full one', async ({ world, prompt }) => {
  const [read, full] = [await tokenWith(world, 'read'), await tokenWith(world, 'full')];
  const notes = join(world.folder, 'notes.txt');
  writeFileSync(notes, 'Private notes');
  const { id: tab_id } = await world.call('tab.new', { url: `file://${notes}` });
  await world.call('wait.text', { tab_id, text: 'Private notes' });
  const board = await world.call('tab.new', { url: `${full.url.origin}/queues/${full.token}/` });
  await world.call('wait.url', { tab_id: board.id, pattern: 'queues' });

  expect(await read.post('rounds')).toMatchObject({ status: 200 });
  for (const [command, input] of Object.entries({
    ask: { prompt },
    dashboard: {},
    'page.text': { tab_id },
    'tab.text': { tab_id },
    'page.html': { tab: 'queues' },
    read: { tab_id: board.id },
    backup: { file: join(world.folder, 'backup') },
  })) {
    const reply = await read.post(command, input);
    expect(reply.body.error?.code, command).toBe(command === 'page.html' ? 'tab_gone' : 'out_of_scope');
  }
  const pages = ['/', '/queues'].map(async (path) => (await fetch(read.url.origin + path + read.url.search)).text());
  const seen = [...(await Promise.all(pages)), JSON.stringify(await read.post('tab.list'))].join();
  expect(seen).toContain(`/queues/${read.token}`);
  expect(seen).not.toMatch(new RegExp(`${full.token}|notes.txt`));
  expect((await world.call('activity')).steps).toContainEqual(
    expect.objectContaining({ line: 'page.text', asked_by: 'read token (http)', outcome: 'out_of_scope' }),
  );
  for (const id of [tab_id, board.id]) await world.call('tab.close', { tab_id: id });
});

test('a rounds token asks, and its workflows reach no more of the host than it does', async ({ world, prompt }) => {
  const { post } = await tokenWith(world, 'rounds');
  const [secret, output] = [join(world.folder, 'plans.txt'), join(world.folder, 'out.md')];
  writeFileSync(secret, 'Our plans');
  const run = async (...steps: object[]) =>
    (await post('result', { id: (await post('do', { definition: { steps } })).body.id, wait: true })).body;

  const asked = await run({ tool: 'ask', args: { prompt } });
  expect(asked).toMatchObject({ state: 'completed', asked_by: 'rounds token (http)' });
  expect((await world.status(asked.steps[0].round_id)).asked_by).toBe('rounds token (workflow)');

  for (const args of [{ file: [secret] }, { files: [secret] }, { output }])
    expect((await run({ tool: 'ask', args: { prompt: 'Refused', ...args } })).error.code).toBe('out_of_scope');
  for (const input of [{ workflow: 'js "1"' }, { workflow: 'cookie.list', cron: '0 9 * * *' }, { workflow: 'config' }])
    expect(await post('do', input)).toMatchObject(REFUSED);
  expect(await post('batch', { actions: [{ type: 'js', code: '1' }] })).toMatchObject(REFUSED);
  const owners = await world.call('do', { workflow: 'approve "Go on?" | js "1"' });
  await world.settled(owners.id);
  expect(await post('resume', { id: owners.id })).toMatchObject(REFUSED);
  expect([world.sends('Refused'), existsSync(output)]).toEqual([[], false]);
});

test("a credential's own folder serves its files both ways", async ({ world, prompt }) => {
  const folder = join(world.folder, 'staging');
  mkdirSync(folder);
  writeFileSync(join(folder, 'in.txt'), 'From the laptop');
  const caller = { build, settings: {}, actsFor: { label: 'laptop', scope: 'rounds', folder } };
  const call = (command: string, input: object): Promise<any> =>
    exchange(world.paths.socket, { command, input, caller }, () => {});

  const { result } = await call('ask', { prompt, file: [join(folder, 'in.txt')] });
  const ended = await call('result', { id: result.id, wait: true, output: join(folder, 'out.md') });

  expect(ended.result).toMatchObject({ asked_by: 'laptop (client)', attachments: [{ name: 'in.txt' }] });
  expect(readFileSync(join(folder, 'out.md'), 'utf8')).toContain(ended.result.response);
});

test('MCP over HTTP has the scope of its token', async ({ world, prompt }) => {
  const { call } = await connectMcp(world, '--http', '--scope', 'rounds', '--tools', 'rounds,browser');

  const replies = [
    await call('surf_ask', { prompt, files: ['.'], files_root: world.folder, dry_run: true }),
    await call('surf_browser', { command: 'cookie.list' }),
    await call('surf_workflows', { workflow: join(world.folder, 'flow.json') }),
  ];

  expect(replies.map(({ error }) => error.code)).toEqual(Array.from(replies, () => 'out_of_scope'));
  const { id } = await call('surf_ask', { prompt, detach: true });
  expect(await world.ended(id)).toMatchObject({ state: 'captured', asked_by: 'rounds token (mcp)' });
});

test('a dashboard offers only what its token allows', async ({ world, operator, prompt }) => {
  await using _ = await pausing(world);
  const id = await world.ask(prompt);
  const offered: Record<string, number[]> = {};
  for (const scope of ['read', 'rounds', 'full']) {
    const page = await operator.newPage();
    await page.goto(`${(await tokenWith(world, scope)).url.href}#/rounds/${id}`);
    await textOf(page.locator('h1')).toBe(prompt);
    offered[scope] = [await button(page, 'New round').count(), await button(page, 'Cancel…').count()];
    await page.getByRole('link', { name: 'Overview' }).click();
    await textOf(page.locator('main')).toContain('slots');
    offered[scope].push(Math.min(1, await button(page, 'Resume').count()));
    await page.context().close();
  }

  expect(offered).toEqual({ read: [0, 0, 0], rounds: [1, 1, 0], full: [1, 1, 1] });
});
