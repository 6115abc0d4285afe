import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { test } from '../browser/support.ts';
import { jsonLines } from '../cli/shell.ts';

const COUNTER = `<button onclick="log('hit'); this.textContent = 'Hit ' + record.length">Go</button>`;

test("the socket answers surf-cli's requests in order, after the caller has closed its half", async ({
  open,
  world,
}) => {
  const tab = await open(COUNTER);
  const request = (tool: string, args = {}, more = {}) => ({ method: 'execute_tool', params: { tool, args }, ...more });
  const requests = [
    request('tab.list'),
    request('click', { selector: 'button', noDiff: true }, { tabId: tab.id }),
    request('js', { code: 'record.length', tabId: tab.id }),
    request('click', { selector: '#none', timeout: 100, tabId: tab.id }),
    request('network.export', { output: 'here.har', tabId: tab.id }),
    request('down'),
    {},
  ];

  const lines = requests.map((one, id) => `${JSON.stringify({ type: 'tool_request', id: `${id}`, ...one })}\n`);
  const replies = jsonLines(await text(connect(world.paths.socket).end(lines.join(''))));

  expect(replies.map(({ type, id }) => `${type} ${id}`)).toEqual(requests.map((_, id) => `tool_response ${id}`));
  expect(replies[0].result.content).toEqual([{ type: 'text', text: expect.stringContaining(tab.url) }]);
  expect([replies[2].result.content[0].text, await tab.record()]).toEqual(['1', ['hit']]);
  expect(replies.slice(3).map(({ error }) => /^\[(\w+)]/.exec(error.content[0].text)?.[1])).toEqual([
    'element_not_found',
    ...Array(3).fill('bad_usage'),
  ]);
});

test('MCP has a short list that reaches every browser command, and groups for more', async ({ open, world }) => {
  const tab = await open(COUNTER);
  const [usual, everything] = await Promise.all([connectMcp(world), connectMcp(world, '--tools', 'all')]);
  const tab_id = tab.id;

  const clicked = await usual.call('surf_click', { tab_id, target: 'button' });
  await usual.call('surf_browser', { command: 'cookie set', input: { tabId: tab_id, name: 'by', value: 'mcp' } });
  const listed = await everything.call('surf_cookie_list', { tab_id });

  expect([clicked.texts[0], await tab.record()]).toEqual([expect.stringMatching(/^succeeded: [^]+Hit 1/), ['hit']]);
  expect([listed.cookies, await tab.evaluate('document.cookie')]).toMatchObject([[{ name: 'by' }], 'by=mcp']);
  expect((await usual.call('surf_browser_help', {})).texts[0]).toContain('\nnetwork.export: ');
  expect((await usual.call('surf_browser_help', { command: 'zoom' })).inputSchema.properties).toHaveProperty('level');
  for (const refused of [{ command: 'resend' }, { command: 'console', input: { stream: true } }])
    expect(await usual.call('surf_browser', refused)).toMatchObject({ isError: true, error: { code: 'bad_usage' } });
  const [few, many] = await Promise.all(
    [usual, everything].map(async ({ client }) => (await client.listTools()).tools),
  );
  expect([few!.length <= 25, many!.length > 50]).toEqual([true, true]);
  expect(JSON.stringify(many).match(/.{0,40}(--\w|undefined).{0,20}/g)).toBeNull();
  const { content } = await usual.client.callTool({ name: 'surf_screenshot', arguments: { tab_id, save: false } });
  expect(content).toContainEqual({ type: 'image', mimeType: 'image/png', data: expect.stringMatching(/^iVBOR/) });
  expect((await world.surf(['mcp', '--tools', 'nothing'])).code).toBe(2);
});

test('surf.json says how long an action is given, however it was saved, and a flag beats it', async ({
  open,
  world,
}) => {
  const tab = await open(`<button onclick="setTimeout(() => (this.textContent += '!'), 700)">Late</button>`);
  const cwd = join(world.folder, 'project');
  mkdirSync(cwd);
  const click = (saved: string, flags = '') => {
    writeFileSync(join(cwd, 'surf.json'), Buffer.from(`\uFEFF${saved}\r\n`, 'utf16le'));
    return tab.surf(`click button --json ${flags}`, { cwd });
  };

  expect((await click('{"settleMs": 20000, "grok": {}}')).json.verdict).toBe('succeeded');
  expect(await click('{"settleMs": "2s"}')).toMatchObject({ code: 2, json: { error: { code: 'bad_setting' } } });
  expect((await click('{"settleMs": "2s"}', '--settle 0')).code).toBe(0);
});

test('activity lists what ran, and writes a script without its secrets', async ({ open, web, world }) => {
  const tab = await open(web.page(`${COUNTER}<input type=password>`, '/ledger'));
  await tab.call('click', { target: 'text=Go', diff: false });
  await tab.call('wait', { text: 'Hit' });
  await tab.call('fill', { selector: '[type=password]', value: 'hunter2' });
  await tab.call('cookie.set', { name: 'sid', value: 'hunter2' });
  await tab.call('network.get', { id: 'none' }).catch(() => {});

  const { stdout } = await world.surf(['activity', 'ledger', '-n', '2']);
  await world.surf(['activity', `id:${tab.id}`, '--batch', 'script.txt']);

  expect(stdout).toMatch(/^\S+ tab \d+ cookie.set .+ → ok .+\n.+ → unknown_request .+\n$/);
  const script = readFileSync(join(world.folder, 'script.txt'), 'utf8');
  await tab.call('tab.reload');
  expect([(await tab.surf('batch', { stdin: script })).code, await tab.record()]).toEqual([0, ['hit']]);
  expect(script.split('\n')).toEqual([
    'click --target text=Go --no-diff',
    'wait --text Hit',
    '# secret · fill --selector "[type=password]" --value [redacted]',
    '# secret · cookie.set --name sid --value [redacted]',
    '# failed · network.get --id none',
    '',
  ]);
});
