import { chmodSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { startWeb } from '../browser/web.ts';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { testAtDesk } from '../tabs/desk.ts';
import { connectMcp, connectMcpAs } from './client.ts';

const test = testAtDesk();
const web = await startWeb();
afterAll(() => web.close());

const statusOf = (url: string, headers: Record<string, string>): Promise<number | undefined> =>
  new Promise((resolve, reject) => {
    const usual = { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' };
    request(url, { method: 'POST', headers: { ...usual, ...headers } }, (reply) => resolve(reply.resume().statusCode))
      .on('error', reject)
      .end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }));
  });

test('MCP over HTTP is behind the token, and takes its options from its address', async ({ world }) => {
  const { client, entry } = await connectMcp(world, '--http', '--tools', 'browser');
  const { url, headers } = entry;

  const statuses = await Promise.all([
    statusOf(url, headers),
    statusOf(url, {}),
    statusOf(url, { ...headers, Host: 'example.com' }),
    statusOf(url, { ...headers, Origin: 'https://example.com' }),
    statusOf(url.replace('=browser', '=nothing'), headers),
  ]);

  expect(statuses).toEqual([200, 401, 403, 403, 400]);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect([names.includes('surf_go'), names.includes('surf_ask')]).toEqual([true, false]);
});

test('a call that is dropped, or whose reply is lost, sends once when repeated', async ({ world, desk, prompt }) => {
  const answer = gate();
  world.site.script(prompt, { steps: [say('Half'), answer.pause, say(' and half.'), MARKED] });
  desk.write('src/a.ts', 'export const a = 1;\n');
  const asked = { prompt, files: ['src'], files_root: desk.folder, output: 'answer.md' };
  const first = await connectMcp(world, '--http');

  // A report that comes before the round exists says only this.
  const onprogress = ({ message }: { message?: string }) => void (message !== 'starting' && first.client.close());
  const dropped = first.call('surf_ask', asked, { onprogress });
  await expect(dropped).rejects.toThrow('closed');
  answer.open();
  const { call, faults } = await connectMcp(world, '--http');
  const replies = [await call('surf_ask', asked), await call('surf_ask', asked)];

  expect(replies).toMatchObject(Array(2).fill({ attached: true, response: 'Half and half.' }));
  expect(world.sends(prompt).map(({ text }) => text)).toEqual([expect.stringContaining('export const a = 1;')]);
  expect([desk.read('answer.md'), faults]).toEqual(['Half and half.\n', []]);
  await call('surf_result', { id: replies[0].id });
  expect((await call('surf_ask', { ...asked, output: null, detach: true })).attached).toBe(false);
});

test('a path needs a folder, and secrets stay hidden', async ({ world, desk, prompt }) => {
  const { call } = await connectMcpAs('claude-code', world, '--http');
  const session = 'remote';
  await call('surf_go', { url: 'https://chatgpt.com/', session });

  for (const [tool, input, words] of [
    ['surf_ask', { prompt, output: 'answer.md' }, 'must be a whole path'],
    ['surf_ask', { prompt, files: ['*'] }, 'needs `files_root`'],
    ['surf_ask', { prompt, files: ['*'], files_root: '.' }, 'must be a whole path'],
    ['surf_browser', { command: 'page.save', input: { output: 'a.html', session } }, 'must be a whole path'],
    ['surf_browser', { command: 'network', input: { reveal: true, session } }, 'shows no cookies'],
    ['surf_do', { workflow: 'net --reveal', session }, 'shows no cookies'],
  ] as const)
    expect(await call(tool, input)).toEqual({ isError: true, texts: [expect.stringContaining(words)] });
  await call('surf_browser', { command: 'page.save', input: { output: join(desk.folder, 'a.html'), session } });
  expect([desk.read('a.html'), world.sends(prompt)]).toEqual([expect.stringContaining('<'), []]);
});

test("a page is fetched, and the token goes only into a file that is the user's alone", async ({ world, desk }) => {
  const { call, entry } = await connectMcp(world, '--http');
  const url = web.page('<title>Otters</title><p>Otters hold hands.</p>');
  desk.write('.cursor/mcp.json', '{}');
  chmodSync(join(desk.folder, '.cursor/mcp.json'), 0o644);

  const fetched = await call('surf_fetch', { url, allow_private: true, browser: 'never' });
  await world.surf(['mcp', 'install', 'cursor', '--http'], { env: { HOME: desk.folder } });

  expect(fetched.content).toContain('Otters hold hands.');
  expect(desk.json('.cursor/mcp.json').mcpServers.surf).toEqual({ url: entry.url, headers: entry.headers });
  expect(statSync(join(desk.folder, '.cursor/mcp.json')).mode & 0o777).toBe(0o600);
});

test('cancelling a call ends it in the engine', async ({ world }) => {
  const { call } = await connectMcp(world, '--http');
  const [session, stop] = ['cancels', new AbortController()];
  await call('surf_go', { url: 'https://chatgpt.com/', session });
  const input = { session, code: 'document.title = "Started"; await new Promise(() => {})', timeout: 600_000 };
  const waiting = call('surf_browser', { command: 'js', input }, { signal: stop.signal, timeout: 600_000 });
  await expect.poll(async () => (await world.person.tabs()).map(({ title }) => title)).toContain('Started');

  stop.abort();

  await expect(waiting).rejects.toThrow('abort');
  await expect.poll(async () => JSON.stringify(await world.call('activity'))).toContain('"interrupted"');
});

test.runIf(isFullRun)('a client goes on after the daemon has been killed', async ({ world, prompt }) => {
  const { call } = await connectMcp(world, '--http');
  const { id } = await call('surf_ask', { prompt, detach: true });

  world.signal('daemon', 'SIGKILL');

  await expect.poll(() => call('surf_result', { id }), { timeout: 60_000 }).toMatchObject({ state: 'captured' });
  expect(world.sends(prompt)).toHaveLength(1);
});
