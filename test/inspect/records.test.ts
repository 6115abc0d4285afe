import { execFile } from 'node:child_process';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { findProgram } from '../../src/home/programs.ts';
import { test, type Web } from '../browser/support.ts';
import { isFullRun } from '../support/fixtures.ts';
import { storedFiles } from '../support/stored-files.ts';
import { said } from './support.ts';

/** An API that keeps what it was sent. */
function api(web: Web, path: string, reply: string | Buffer = '{"items":[1]}', headers = {}) {
  const heard: { url: string; headers: IncomingHttpHeaders; body: string }[] = [];
  web.route(path, (request, response) => {
    void text(request).then((body) => {
      heard.push({ url: request.url!, headers: request.headers, body });
      response.writeHead(200, { 'content-type': 'application/json', ...headers }).end(reply);
    });
  });
  return heard;
}

describe('the console', () => {
  test('has what was said before the first command, and what is said after', async ({ open }) => {
    const tab = await open(`<script>console.log('early', { n: 1 }); console.warn('careful'); null.oops</script>`);

    expect(await said(tab, 'console')).toMatch(/^\[log] early .*\n\[warn] careful.*\n\[error] Uncaught TypeError/);
    expect(await said(tab, 'console --clear --reload --duration 100')).toMatch(/^\[log] early {n: 1}/);
    expect(
      (await tab.call('console', { clear: true })).messages.filter(({ level }: any) => level === 'warn'),
    ).toHaveLength(1);
    await tab.evaluate(`console.log('late')`);
    await expect.poll(() => tab.call('console')).toMatchObject({ messages: [{ text: 'late' }] });
  });

  test('streams errors alone', async ({ open, world }) => {
    const tab = await open('<p>Quiet');
    const { child, output, done } = world.start(['console', '--stream', '--level', 'error', '--tab-id', `${tab.id}`]);

    await expect.poll(() => output.stderr).toContain('Streaming');
    await tab.evaluate(`console.log('chatter'); console.error('broken')`);
    await expect.poll(() => output.stdout).toContain('broken');
    child.kill('SIGINT');

    expect(await done).toMatchObject({ code: 130, stdout: '[error] broken\n' });
  });

  test('a flood is cut, says how to get the rest, and is bounded', async ({ open }) => {
    const tab = await open('<p>Loud');
    await tab.call('console');
    await tab.evaluate(`for (let n = 1; n <= 1100; n++) console.log('line ' + n); console.log('x'.repeat(1e6))`);
    await expect
      .poll(async () => (await tab.call('console', { limit: 1 })).messages[0].text)
      .toContain('1000000 characters');

    const first = await said(tab, 'console');
    const rest = await tab.call('console', { skip: 100, limit: 5000 });

    expect(first).toMatch(/^\[10\d older .+\n\[Cut: 900 earlier .+ --skip 100]\n\[log] line 1002\n/);
    expect(first.length).toBeLessThan(10_000);
    expect(rest.messages.at(-1).text).toBe('line 1001');
    expect(JSON.stringify(rest.messages).length).toBeLessThan(51_000);
  });

  test('and the traffic can be read while a dialog holds the page', async ({ open }) => {
    const tab = await open(`<button onclick="console.log('asking'); confirm('Sure?')">Ask</button>`);

    expect((await tab.call('click', { target: 'button' })).dialog.message).toBe('Sure?');

    expect((await tab.call('console')).messages.at(-1).text).toBe('asking');
    expect(await tab.call('network')).toHaveProperty('requests');
    await expect(tab.call('perf.metrics')).rejects.toThrow('[dialog_open]');
  });
});

describe('the traffic', () => {
  test("is the server's own record, by every command of the manuals", async ({ open, web, world }) => {
    const heard = api(web, '/api/items', '{"items":["é"]}');
    web.route('/api/old', (_, response) => response.writeHead(302, { location: '/missing' }).end());
    const tab = await open(`<script>
      fetch('/api/items?page=2', { method: 'POST', body: "it's $5" }).then((reply) => reply.text())
        .then(() => fetch('/api/old')).then((reply) => reply.text()).then(() => log('done'))</script>`);
    await expect.poll(tab.record).toEqual(['done']);

    const lines = await said(tab, 'network --reload --duration 200 --filter api');
    await expect
      .poll(async () => (await tab.call('network', { status: '404', type: 'fetch' })).requests)
      .toHaveLength(1);
    const { id } = (await tab.call('network', { method: 'post' })).requests[0];

    expect(lines).toMatch(/^req-\d+ POST \S+ \S+\/api\/items\?page=2 .* ⟵ /);
    expect(await said(tab, `network.get --id ${id}`)).toContain(`> user-agent: ${heard[1]!.headers['user-agent']}`);
    expect(await said(tab, `network.body --id ${id}`)).toBe('{"items":["é"]}\n');
    expect(await said(tab, 'network -vv --body-mode text --per-body-bytes 65536')).toContain("> it's $5");
    expect(await said(tab, 'network.origins')).toMatch(new RegExp(`^${web.origin} \\d requests, [12] failed`));
    expect(await said(tab, 'network.stats')).toContain('per_body_bytes: 65536');
    await said(tab, 'network.export --har --output ./trace.har');
    const file = join(world.folder, 'trace.har');
    const { log } = JSON.parse(readFileSync(file, 'utf8'));
    expect([log.version, statSync(file).mode & 0o777]).toEqual(['1.2', 0o600]);
    expect(log.entries.filter((entry: any) => entry._resourceType === 'fetch')).toMatchObject([
      {
        request: { postData: { text: heard[1]!.body }, queryString: [{ name: 'page', value: '2' }] },
        response: { status: 200, content: { text: '{"items":["é"]}', _complete: true } },
      },
      { response: { status: 302, redirectURL: '/missing' } },
      { response: { status: 404 } },
    ]);
    expect(heard).toHaveLength(2);
    const curl = await said(tab, `network.curl --id ${id}`);
    if (findProgram('curl')) {
      await promisify(execFile)('sh', ['-c', curl], { env: { PATH: process.env.PATH } });
      expect(heard[2]).toMatchObject({ url: heard[1]!.url, body: heard[1]!.body });
    }
    await said(tab, 'network.clear');
    await expect(tab.call('network.get', { id })).rejects.toThrow('[unknown_request]');
  });

  test.runIf(isFullRun)('keeps bodies within their limits, and says what became of each', async ({ open, web }) => {
    api(web, '/long', 'a'.repeat(5000));
    api(web, '/binary', Buffer.from([0, 255]), { 'content-type': 'application/octet-stream' });
    const tab = await open('<p>Bodies');
    const load = async (path: string, policy: object) => {
      await tab.call('network', policy);
      await tab.call('js', { code: `await (await fetch('${path}')).arrayBuffer()` });
      const last = async () => (await tab.call('network', { filter: path })).requests.at(-1);
      await expect.poll(async () => (await last()).duration_ms).not.toBeNull();
      return { id: (await last()).id };
    };

    const cut = await load('/long', { per_body_bytes: 1000, total_body_bytes: 1500 });
    expect(await tab.call('network.body', cut)).toMatchObject({ total_bytes: 1000, body_state: 'truncated' });
    await expect(tab.call('network.body', await load('/binary', {}))).rejects.toThrow('[body_not_kept]');
    expect((await tab.call('network.body', await load('/binary', { body_mode: 'all' }))).text).toBe('AP8=');
    await tab.call('network.body', await load('/long', {}));
    await expect(tab.call('network.body', cut)).rejects.toThrow('made way');
  });

  test.runIf(isFullRun)("net and --stream see another site's frame, and a socket", async ({ open, web, world }) => {
    api(web, '/framed', '"from the frame"');
    const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    sockets.on('connection', (socket) => socket.on('message', () => socket.send('pong')));
    onTestFinished(() => sockets.close());
    const frame = web.page(`<script>setInterval(() => fetch('/framed').then((reply) => reply.text()), 100)</script>`);
    const tab = await open(`<iframe src="${web.elsewhere(frame)}"></iframe>`);
    const { port } = sockets.address() as { port: number };
    await tab.evaluate(
      `{ const socket = new WebSocket('ws://127.0.0.1:${port}'); setInterval(() => socket.readyState && socket.send('ping'), 100) }`,
    );
    const stream = world.start(['network', '--stream', '--json', '--tab-id', `${tab.id}`]);

    await expect
      .poll(() => said(tab, 'net --dur 500 --body /framed --ws --har net.har'))
      .toMatch(/< "from the frame"[^]+→ ping\n← pong/);
    await expect.poll(() => stream.output.stdout).toMatch(/^{"id":"req-\d+".+\n/);
    expect(readFileSync(join(world.folder, 'net.har'), 'utf8')).toContain('from the frame');
    stream.child.kill();
  });
});

test('a password and a token stay out of output, files, logs and Redis, until --reveal', async ({
  open,
  web,
  world,
}) => {
  const [password, token] = ['pass word#4711', 'tok4711MARKED'];
  const heard = api(web, '/login', JSON.stringify({ echo: token }), { 'set-cookie': `fresh=${token}2; HttpOnly` });
  const tab = await open(`<input type="password" value="${password}"><button>Go</button><script>
    document.cookie = 'a=${token}; path=/';
    document.querySelector('button').onclick = async () => {
      const p = document.querySelector('input').value;
      await (await fetch('/login?t=${token}', { method: 'POST', headers: { 'x-odd': '${token}' }, body: new URLSearchParams({ p }) })).text();
      console.error('Sent', p, document.cookie);
    }</script>`);
  await tab.call('perf.start');
  const clicked = await tab.call('click', { target: 'button' });
  await expect.poll(async () => (await tab.call('console')).messages.at(-1)?.text).toContain('Sent');
  await tab.call('cookie.set', { name: 'b', value: token });
  await tab.call('js', { code: `'${password}'.length` });
  const { id } = (await tab.call('network', { filter: 'login' })).requests[0];
  const [har, trace, script] = ['a.har', 'trace.json', 'script.txt'].map((name) => join(world.folder, name));

  const failed = await tab.surf('click #missing --auto-capture --timeout 1000 --json');
  const outputs = [
    clicked,
    failed.json,
    await tab.call('console'),
    await tab.call('network', { verbose: true, har }),
    await tab.call('perf.stop', { output: trace }),
    await world.call('activity', { batch: script }),
    ...(await Promise.all(['get', 'body', 'curl'].map((verb) => tab.call(`network.${verb}`, { id })))),
  ];

  const stored = storedFiles(world.paths.logs, world.paths.redisData);
  for (const file of [har!, trace!, script!]) stored.set(file, readFileSync(file));
  for (const [file, bytes] of stored)
    expect([file, /.{0,80}(word.{1,3}4711|4711MARKED)/.exec(bytes.toString('latin1'))?.[0]]).toEqual([file, undefined]);
  expect(JSON.stringify(outputs)).not.toMatch(/word.{1,3}4711|4711MARKED/);
  expect(readFileSync(trace!, 'utf8')).toContain('/login?t=[redacted]');
  expect(await tab.call('network.get', { id, reveal: true })).toMatchObject({
    request_headers: { cookie: heard[0]!.headers.cookie, 'x-odd': token },
    request_body: heard[0]!.body,
  });
  const { screenshot, console: messages } = failed.json.error.details;
  expect([failed.code, messages.at(-1)]).toEqual([1, expect.stringContaining('Sent [redacted]')]);
  expect(existsSync(screenshot) && readFileSync(screenshot, 'latin1').slice(1, 4)).toBe('PNG');
  rmSync(screenshot);
});

test('cookies are those that the server is sent, and other sites keep theirs', async ({ open, web }) => {
  const heard = api(web, '/who');
  const [tab, other] = [await open('<p>Ours'), await open(web.elsewhere(web.page('<p>Theirs')))];
  const sent = async () => (await tab.call('js', { code: `await fetch('/who')` }), heard.at(-1)!.headers.cookie);
  await other.evaluate(`document.cookie = 'theirs=1; path=/'`);
  await said(tab, 'cookie clear --all');

  await said(tab, 'cookie set --name "token" --value "abc123"');
  await tab.call('cookie.set', { name: 'hidden', value: 'x', http_only: true });

  expect([await sent(), await tab.evaluate('document.cookie')]).toEqual(['token=abc123; hidden=x', 'token=abc123']);
  expect(await said(tab, 'cookie get "token"')).toBe('abc123\n');
  expect(await said(tab, 'cookie list')).toContain('hidden=x\t127.0.0.1/');
  expect(await said(tab, 'cookie list --domain .elsewhere.test')).toBe('theirs=1\telsewhere.test/\n');
  await said(tab, 'cookie delete "token"');
  expect(await sent()).toBe('hidden=x');
  await expect(tab.call('cookie.get', { name: 'token' })).rejects.toThrow('[unknown_cookie]');
  await expect(tab.call('cookie.set', { name: 'a', value: 'b;c' })).rejects.toThrow('refused');
  await expect(tab.call('cookie.clear')).rejects.toThrow('[bad_usage]');
  await tab.call('cookie.clear', { all: true });
  expect([await sent(), await other.evaluate('document.cookie')]).toEqual([undefined, 'theirs=1']);
});
