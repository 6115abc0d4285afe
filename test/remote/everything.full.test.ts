import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import glob from 'fast-glob';
import { expect, onTestFinished } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { openTab } from '../browser/support.ts';
import { startWeb } from '../browser/web.ts';
import { DIST } from '../support/cli.ts';
import { gate, MARKED, say, testWith } from '../support/fixtures.ts';
import { authorizedClient, listening, type RemoteClient } from '../support/remote.ts';
import type { World } from '../support/world.ts';

const test = testWith({ env: listening });

const read = ({ folder }: RemoteClient, path: string) => readFileSync(join(folder, path), 'utf8');

function write({ folder }: RemoteClient, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(join(folder, path, '..'), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

async function succeeds(client: RemoteClient, ...args: string[]) {
  const result = await client.surf([...args, '--json']);
  expect(result.code, result.stdout + result.stderr).toBe(0);
  return result;
}

async function pageIn(world: World, html: string) {
  const web = await startWeb();
  onTestFinished(() => web.close());
  const tab = await openTab(world, web.page(html));
  return { web, tab, onTab: ['--tab-id', String(tab.id)] };
}

test("a detached round's files wait on the host, come with `result`, and replace no later edit", async ({
  world,
  prompt,
}) => {
  using client = await authorizedClient(world, 'rounds');
  const ask = (text: string, file: string) =>
    succeeds(client, 'ask', text, '--detach', '--key', text, '--output', file);
  const [first, second] = [await ask(prompt, 'a.md'), await ask(`${prompt} Too.`, 'b.md')];
  expect(first.stderr).toContain(`surf result ${first.json.id}`);
  for (const { json } of [first, second]) await world.ended(json.id);
  expect(existsSync(join(client.folder, 'a.md'))).toBe(false);
  write(client, { 'b.md': 'Mine.' });

  await succeeds(client, 'result', first.json.id, '--output-dir', 'receipt');
  expect((await succeeds(client, 'result', second.json.id)).stderr).toContain('b.md was left as it is');

  expect([read(client, 'a.md'), read(client, 'b.md')]).toEqual([`You said: ${prompt}\n`, 'Mine.']);
  expect(JSON.parse(read(client, 'receipt/receipt.json')).round.output).toBe(join(client.folder, 'a.md'));
  await succeeds(client, 'verify', 'receipt');
  expect(glob.sync('**', { cwd: client.staging })).toEqual([]);
  expect((await ask(prompt, 'a.md')).json).toMatchObject({ id: first.json.id, attached: true });
  expect(world.sends(prompt)).toHaveLength(1);
});

test("a batch, a panel, packed context and WebGPT's files work from a client", async ({ world, prompt }) => {
  using client = await authorizedClient(world);
  const lines = [{ prompt: `${prompt} A`, key: `${prompt}-a`, output: 'a.md' }, { prompt: `${prompt} B` }];
  write(client, {
    'batch.jsonl': lines.map((line) => JSON.stringify(line)).join('\n'),
    'request.md': `${prompt} C`,
    'src/a.ts': 'const packed = 1;',
  });

  for (const _ of ['first', 'repeated']) await succeeds(client, 'ask', '--batch', 'batch.jsonl', '--output-dir', 'all');
  await succeeds(client, 'ask', `${prompt} P`, '--provider', 'chatgpt,claude', '--files', 'src', '--output', 'p.md');
  await succeeds(client, 'webgpt.submit', '--input', 'request.md', '--output', 'w/answer.md', '--create-tab');

  expect(world.sends(`${prompt} A`)).toHaveLength(1);
  expect(read(client, 'a.md')).toContain(`${prompt} A`);
  expect(glob.sync('all/*', { cwd: client.folder })).toHaveLength(3);
  expect(read(client, 'p.md')).toContain(`${prompt} P`);
  expect(world.sends(`${prompt} P`).map(({ text }) => text.includes('const packed'))).toEqual([true, true]);
  expect(read(client, 'w/answer.md')).toContain(`${prompt} C`);
  expect(JSON.parse(read(client, 'w/answer.md.meta.json'))).toMatchObject({
    status: 'completed',
    output: join(client.folder, 'w/answer.md'),
  });
});

test("a workflow reads and writes the client's files, also those that it names only as it runs", async ({
  world,
  prompt,
}) => {
  using client = await authorizedClient(world);
  const ask = { prompt: `${prompt} %{doc|name}`, file: '%{doc}', files: 'src/*.ts', output: 'out/%{doc|name}.md' };
  const steps = [{ each: '%{docs}', as: 'doc', steps: [{ tool: 'ask', args: ask }] }];
  write(client, {
    'flow.json': JSON.stringify({ args: { docs: { type: 'files' } }, steps }),
    'docs/a.txt': 'A',
    'docs/b.txt': 'B',
    'src/a.ts': 'const packed = 1;',
    'unnamed.txt': 'It stays here.',
  });

  const { json } = await succeeds(client, 'do', 'flow.json', '--docs', 'docs/*.txt', '--detach');
  expect(glob.sync('**/unnamed.txt', { cwd: client.staging })).toEqual([]);
  await succeeds(client, 'result', json.id, '--wait');

  for (const name of ['a.txt', 'b.txt']) {
    expect(world.sends(`${prompt} ${name}`)).toMatchObject([
      { text: expect.stringContaining('const packed'), files: [{ name }] },
    ]);
    expect(read(client, `out/${name}.md`)).toContain(name);
  }
  expect(glob.sync('**', { cwd: client.staging })).toEqual([]);
  const scheduled = await client.surf(['do', 'flow.json', '--docs', 'docs/*', '--cron', '0 0 1 1 *', '--label', 'x']);
  expect(scheduled.stderr).toContain('remote:/PATH');
});

test("batches, evidence, projects and the host's own commands work from a client", async ({ world, prompt }) => {
  using client = await authorizedClient(world);
  const { tab, onTab } = await pageIn(world, '<h1>Here</h1>');
  write(client, { 'script.js': 'log("from a file")' });
  const actions = [
    { type: 'js', file: join(client.folder, 'script.js') },
    { type: 'page.save', output: join(client.folder, 'page.html') },
  ];

  await succeeds(client, 'batch', '--actions', JSON.stringify(actions), ...onTab);
  await succeeds(client, 'page.save', '--output', `remote:${world.folder}/there.html`, ...onTab);
  const { json } = await client.surf(['click', '#none', '--timeout', '300', '--auto-capture', '--json', ...onTab]);

  expect(await tab.record()).toEqual(['from a file']);
  expect(read(client, 'page.html')).toBe(readFileSync(join(world.folder, 'there.html'), 'utf8'));
  expect(glob.sync('*.png', { cwd: client.env.TMPDIR, absolute: true })).toEqual([json.error.details.screenshot]);

  await succeeds(client, 'bind', 'far', '--create-tab', '--dir', '.');
  expect(read(client, '.ask/browser-oracles.yaml')).toContain('far');
  const { id } = (await succeeds(client, 'ask', prompt, '--project-from', '.', '--output', 'a.md')).json;
  await succeeds(client, 'verify', id);
  expect((await succeeds(client, 'logs')).stdout).toContain('Listening for remote clients');
  const { checks } = (await succeeds(client, 'doctor')).json;
  expect(checks.map(({ name }: any) => name)).toEqual(expect.arrayContaining(['remote', 'redis', 'browser']));
  await succeeds(client, 'backup', 'rounds.jsonl');
  // The round's record names a staged file, and has a digest.
  expect((await succeeds(client, 'restore', 'rounds.jsonl')).json.already_stored).toBeGreaterThan(0);
});

test('MCP and the typed client work from a client', async ({ world, prompt }) => {
  using client = await authorizedClient(world);
  const { tab } = await pageIn(world, '<input type="file">');
  write(client, { 'notes.txt': 'Notes' });
  const mcp = await connectMcp({ ...client, surf: (args: string[]) => client.surf(args) } as never);
  const surf = await createRequire(import.meta.url)(join(DIST, 'client.cjs')).connect({ env: client.env });

  const asked = await mcp.call('surf_ask', { prompt, file: ['notes.txt'], output: 'mcp.md' });
  const typed = await surf.ask(`${prompt} Typed.`, { output: join(client.folder, 'typed.md') });
  const workflow = 'upload input notes.txt | page.save --output page.html';
  const run = await surf.call('do', { workflow, tab_id: tab.id, folder: client.folder });
  await surf.call('result', { id: run.id, wait: true });

  expect(read(client, 'mcp.md')).toBe(`${asked.response}\n`);
  expect(world.sends(prompt)).toMatchObject([{ files: [{ name: 'notes.txt' }] }]);
  expect(read(client, 'typed.md')).toBe(`${typed.response}\n`);
  expect(await tab.evaluate(`document.querySelector('input').files[0].text()`)).toBe('Notes');
  expect(read(client, 'page.html')).toContain('<input');
  await expect(surf.down()).rejects.toMatchObject({ code: 'host_only' });
});

test('a write goes on through a silent link, and is never repeated when the daemon dies', async ({ world, prompt }) => {
  using client = await authorizedClient(world);
  const { tab, onTab } = await pageIn(world, '');
  const script = (name: string) => `log("${name}"); await new Promise((go) => (window.go = go)); return "went"`;
  const resumed = client.start(['js', script('one'), '--timeout', '60000', '--json', ...onTab]);
  await expect.poll(tab.record).toEqual(['one']);
  client.cable.silence();
  await tab.evaluate('go()');
  expect((await resumed.done).json.value).toBe('went');

  const { open, pause } = gate();
  world.site.script(prompt, { steps: [say('Late.'), pause, MARKED] });
  const asking = client.start(['ask', prompt, '--output', 'late.md']);
  await expect.poll(() => world.sends(prompt)).toHaveLength(1);
  const lost = client.start(['js', script('two'), '--timeout', '60000', '--json', ...onTab]);
  await expect.poll(tab.record).toEqual(['one', 'two']);
  world.signal('daemon', 'SIGKILL');
  open();

  expect((await lost.done).json.error.code).toBe('outcome_unknown');
  expect(await asking.done).toMatchObject({ code: 0, stdout: 'Late.\n' });
  expect([await tab.record(), read(client, 'late.md')]).toEqual([['one', 'two'], 'Late.\n']);
  expect(world.sends(prompt)).toHaveLength(1);
});

test('`install --listen` lasts, and a port that is taken is reported, and used once it is free', async ({
  ownWorld,
}) => {
  const world = await ownWorld({ cold: true });
  const other = createServer().listen(0, '127.0.0.1');
  await once(other, 'listening');
  const address = `127.0.0.1:${(other.address() as AddressInfo).port}`;
  const install = (listen: string) => world.surf(['install', '--user-data-dir', 'unused', '--listen', listen]);
  const listener = async () => (await world.surf(['remote', 'list', '--json'])).json.listener;

  expect((await install('4321')).stderr).toContain('HOST:PORT');
  expect((await install(address)).stdout).toContain(address);
  expect((await world.surf(['doctor'])).stdout).toContain('another program has that port');
  other.close();
  await expect.poll(listener).toEqual({ address, trouble: null });

  for (const step of [() => install('off'), () => world.surf(['down']), () => world.surf(['up'])]) await step();
  expect(await listener()).toEqual({ address: null, trouble: null });
});

test('a folder goes to a page whole, and a download takes a free name on the client', async ({ world }) => {
  using client = await authorizedClient(world);
  const html = '<input type="file" webkitdirectory><a href="data:text/plain,new" download="a.txt">Get</a>';
  const { tab, onTab } = await pageIn(world, html);
  write(client, { 'site/index.html': 'Home', 'site/deep/b.txt': '', 'got/a.txt': 'old' });

  await succeeds(client, 'do', 'upload input site', ...onTab);
  const first = await succeeds(client, 'click', 'a', '--output-dir', 'got', ...onTab);
  const second = await succeeds(client, 'click', 'a', '--output', 'got', ...onTab);

  const chosen = `[...document.querySelector('input').files].map((file) => file.webkitRelativePath).sort()`;
  expect(await tab.evaluate(chosen)).toEqual(['site/deep/b.txt', 'site/index.html']);
  expect([first, second].map(({ json }) => json.downloads[0].path)).toEqual(
    ['got/a (1).txt', 'got/a (2).txt'].map((path) => join(client.folder, path)),
  );
  expect(['a.txt', 'a (1).txt', 'a (2).txt'].map((name) => read(client, `got/${name}`))).toEqual(['old', 'new', 'new']);
  expect(glob.sync('**', { cwd: client.staging })).toEqual([]);
});

test('a client saves what it has recorded, and gets its trace and its program', async ({ world }) => {
  using client = await authorizedClient(world);
  const { web, onTab } = await pageIn(world, '');
  const url = web.page('<h1>Prices</h1>');

  await succeeds(client, 'pb', 'record', 'start', 'shop', '--op', 'prices', '--network', ...onTab);
  await succeeds(client, 'go', url, ...onTab);
  await succeeds(client, 'read', ...onTab);
  const { id, requests } = (await succeeds(client, 'pb', 'record', 'stop', ...onTab)).json.record;
  const saved = await succeeds(client, 'pb', 'save', '--from-record', id);
  await succeeds(client, 'pb', 'trace', 'export', '--from-record', id, '--har', 'trace.har');
  const request = ['--request-id', requests.find((one: { url: string }) => one.url === url).id];
  await succeeds(client, 'pb', 'client', 'derive', 'shop', '--op', 'prices', '--out', 'program', ...request);

  expect(saved.json.directory).toContain(client.env.SURF_HOME);
  expect((await succeeds(client, 'use', 'shop', 'prices', ...onTab)).stdout).toContain('Prices');
  expect(read(client, 'trace.har')).toContain(url);
  expect((await succeeds(client, 'pb', 'client', 'verify', 'program')).json.manifest.endpoint.url).toBe(url);
});

test("a step's files come without being named, also beside an output that is elsewhere", async ({ world, prompt }) => {
  using client = await authorizedClient(world);
  write(client, { 'work/request.md': prompt });
  const steps = 'webgpt.submit --input request.md --output ../out/answer.md --create-tab';

  const { code, stderr } = await client.surf(['do', steps], { cwd: join(client.folder, 'work') });

  expect(code, stderr).toBe(0);
  expect(stderr).not.toContain('path_escapes');
  expect(JSON.parse(read(client, 'out/answer.md.meta.json')).status).toBe('completed');
});
