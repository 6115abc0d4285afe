import { on, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { describe, expect } from 'vitest';
import { z } from 'zod';
import { keys } from '../../src/store/keys.ts';
import { startBrowser } from '../support/browser.ts';
import { gate, MARKED, say, test as base } from '../support/fixtures.ts';
import { httpOf } from './support.ts';

const test = base.extend<{ http: Awaited<ReturnType<typeof httpOf>> }>({
  http: async ({ world }, use) => use(await httpOf(world)),
});

test('a workflow is taken as a definition, and not as a plan that nothing has checked', async ({ http }) => {
  const prepared = { plan: { name: 'ready', nodes: [], args: {} }, secrets: {}, isWrite: false };

  expect((await http.post('do', { prepared })).text).toContain('is for the command line');
});

const routes = [
  'GET /',
  'GET /dashboard.js',
  'GET /dashboard.css',
  'GET /openapi.json',
  'GET /healthz',
  'GET /metrics',
  'GET /queues',
  'GET /queues/api/queues',
  'GET /api/watch',
  'POST /api/status',
  'POST /api/js',
  'POST /browser/perceive',
  'GET /nowhere',
].map((route) => route.split(' ') as [method: string, path: string]);

describe('the guards', () => {
  test('every route refuses a missing or wrong token', async ({ http }) => {
    const wrong = `${http.token.slice(0, -1)}~`;
    for (const [method, path] of routes) {
      const replies = await Promise.all([
        http.send(path, { method }),
        http.send(`${path}?token=${wrong}`, { method }),
        http.send(path, { method, headers: { authorization: `Bearer ${wrong}` } }),
      ]);
      expect(
        replies.map(({ status }) => status),
        path,
      ).toEqual([401, 401, 401]);
    }
  });

  test('every route refuses a foreign Host or Origin, token or not', async ({ http }) => {
    const foreign: Record<string, string>[] = [
      { host: `evil.example:${http.port}` },
      { host: 'localhost.evil.example' },
      { origin: 'https://evil.example' },
      { origin: 'null' },
      { origin: `http://127.0.0.1:${http.port + 1}` },
    ];
    for (const [method, path] of routes) {
      for (const headers of foreign) {
        const { status } = await http.send(path, { method, headers: { ...http.bearer, ...headers } });
        expect(status, `${path} ${JSON.stringify(headers)}`).toBe(403);
      }
    }
  });

  test("a tunnel's loopback name and port are let in", async ({ http }) => {
    for (const host of ['localhost:8080', '127.0.0.1:8080', '[::1]:8080']) {
      const headers = { host, origin: `http://${host}` };
      expect((await http.send(`/api/rounds?token=${http.token}`, { method: 'POST', headers })).status).toBe(200);
    }
  });

  test('an oversized body is refused, whether or not it says its length', async ({ http }) => {
    const body = ' '.repeat(8 * 1024 * 1024 + 1);
    const declared = { headers: { ...http.bearer, 'content-length': String(body.length) } };
    const chunked = { headers: { ...http.bearer, 'transfer-encoding': 'chunked' }, body };
    for (const sending of [declared, chunked]) {
      const { status, json } = await http.send('/api/rounds', { method: 'POST', ...sending });
      expect([status, json.error.message]).toEqual([413, expect.stringContaining('8 MB')]);
    }
    const largest = await http.send('/api/rounds', { method: 'POST', headers: http.bearer, body: body.slice(1) });
    expect(largest.status).toBe(200);
  });

  test('the page may load its own files and nothing from outside', async ({ http }) => {
    const { text, headers } = await http.get('/');

    expect(headers['content-security-policy']).toMatch(/^default-src 'none'(; [a-z-]+( 'self'| 'none'| data:)+)+$/);
    expect(headers['referrer-policy']).toBe('no-referrer');
    const [script] = /\/dashboard\.js\?token=[^"]+/.exec(text)!;
    expect((await http.send(script)).headers['content-type']).toMatch(/^text\/javascript/);
  });
});

describe('the commands', () => {
  test('a round is asked, followed live and collected', async ({ world, http, prompt }) => {
    const rest = gate();
    const output = join(world.folder, 'answer.md');
    world.site.script(prompt, { steps: [say('Half, '), rest.pause, say('whole.'), MARKED] });

    const { id } = (await http.post('ask', { prompt, output })).json;
    const told = [];
    for await (const { event, data } of http.events('result', { id, wait: true })) {
      told.push([event, data.state, data.response]);
      if (data.state === 'awaiting') rest.open();
    }

    expect(told).toContainEqual(['update', 'awaiting', undefined]);
    expect(told.at(-1)).toEqual(['result', 'captured', 'Half, whole.']);
    expect(readFileSync(output, 'utf8')).toBe('Half, whole.\n');
  });

  test('a failure is the one that the command line gives, with a fitting status', async ({ world, http }) => {
    const unknown = await http.post('status', { id: 'nosuchround' });
    expect([unknown.status, unknown.json]).toEqual([404, (await world.surf(['status', 'nosuchround', '--json'])).json]);
    expect((await http.post('status', { id: 'w_nosuchrun' })).status).toBe(404);

    const send = (body: string | Buffer) => http.send('/api/ask', { method: 'POST', headers: http.bearer, body });
    const replies = await Promise.all([
      http.post('ask', { prompt: ' ' }),
      http.post('ask', { prompt: 'x'.repeat(3 * 1024 * 1024) }),
      http.post('ask', { prompt: 'Hi', colour: 'red' }),
      http.post('ask', { prompt: 'Hi', output: 'answer.md' }),
      http.post('backup', { file: 'rounds.jsonl' }),
      http.post('upload', { target: 'input', files: ['config.json'] }),
      send('{"prompt":'),
      send(Buffer.from('{"prompt":"café"}', 'latin1')),
      http.post('down'),
    ]);
    expect(replies.map(({ status, json }) => `${status} ${json.error.code}`)).toEqual([
      '400 empty_prompt',
      '413 prompt_too_large',
      ...Array(6).fill('400 bad_usage'),
      '404 bad_usage',
    ]);
  });

  test('a GET neither asks nor writes a file', async ({ world, http, prompt }) => {
    expect((await http.send(http.streamPath('ask', { prompt }))).status).toBe(405);

    const { id } = await world.ended(await world.ask(prompt));
    const output = join(world.folder, 'by-get.md');
    const { value } = await http.events('result', { id, output }).next();

    expect(value).toMatchObject({ event: 'failure', data: { code: 'bad_usage' } });
    expect(existsSync(output)).toBe(false);
    expect((await http.events('console', { reload: true }).next()).value.data.message).toContain('needs a POST');
  });

  test('a stream opens at once, and a reader that falls far behind is cut off', async ({ world, http }) => {
    const [stream] = (await once(get(http.origin + http.streamPath('watch', {})), 'response')) as [IncomingMessage];
    expect(String(await once(stream, 'data'))).toBe(': open\n\n');
    const ending = once(stream.pause(), 'end').catch((error) => error.message);

    // A second reader keeps up, and so shows when the daemon has passed each event on.
    const [attentive] = (await once(get(http.origin + http.streamPath('watch', {})), 'response')) as [IncomingMessage];
    const lines = on(createInterface(attentive), 'line');
    const bulky = JSON.stringify({ kind: 'change', id: 'bulky', change: { detail: 'x'.repeat(1024 * 1024) } });
    for (let sent = 0; sent < 40; sent++) {
      await world.redis().publish(keys.eventBus, bulky);
      while (!(await lines.next()).value[0].startsWith('data: {"detail":"xxx'));
    }
    attentive.destroy();

    stream.resume();
    expect(await ending).toBe('aborted');
  });

  test('the OpenAPI document describes what is served, and only reads are streamed', async ({ http }) => {
    const { openapi, paths } = (await http.get('/openapi.json')).json;
    const streamed = Object.keys(paths).filter((path) => path.startsWith('/api/') && paths[path].get);
    const { schema } = paths['/api/overview'].post.responses[200].content['application/json'];

    expect(openapi).toBe('3.1.0');
    expect(streamed.toSorted()).toEqual([
      '/api/activity',
      '/api/batch.result',
      '/api/console',
      '/api/network',
      '/api/panel.result',
      '/api/panel.watch',
      '/api/result',
      '/api/tab.view',
      '/api/watch',
      '/api/workflow.result',
      '/api/workflow.watch',
    ]);
    expect(z.fromJSONSchema(schema).safeParse((await http.post('overview')).json).error).toBeUndefined();
  });
});

describe('for operators', () => {
  test('the metrics count what is stored', async ({ world, http, prompt }) => {
    await world.ended(await world.ask(prompt));
    const { rounds } = await world.call('status');

    const { text, headers } = await http.get('/metrics');

    expect(headers['content-type']).toContain('version=0.0.4');
    expect(text.split('\n')).toEqual(
      expect.arrayContaining([
        'surf_healthy 1',
        `surf_rounds{state="captured"} ${rounds.captured}`,
        `surf_rounds_ended_last_day{state="captured"} ${rounds.captured}`,
        expect.stringMatching(/^surf_account_slots\{.*provider="chatgpt"\} 3$/),
      ]),
    );
  });

  test('healthz is true only while jobs are being taken', async ({ world, http }) => {
    expect((await http.get('/healthz')).status).toBe(200);

    world.signal('worker', 'SIGSTOP');
    expect((await http.get('/healthz')).status).toBe(503);

    world.signal('worker', 'SIGCONT');
    await expect.poll(async () => (await http.get('/healthz')).status).toBe(200);
  });

  test("bull-board shows a tab's queue, changes nothing and asks nothing of the web", async ({
    world,
    http,
    prompt,
  }) => {
    const rest = gate();
    world.site.script(prompt, { steps: [rest.pause, say('Done.'), MARKED] });
    const id = await world.ask(prompt);
    await expect.poll(() => world.sends(prompt)).toHaveLength(1);
    const queue = `tab-${(await world.status(id)).tab_id}`;
    // A browser of its own, since Playwright would attach to the round's tab too.
    const viewer = await startBrowser(join(world.folder, 'viewer'), world.site.browserFlags);
    try {
      const page = await (await chromium.connectOverCDP(viewer.url)).newPage();
      const faults: string[] = [];
      page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
      page.on('request', (request) => request.url().startsWith('https:') && faults.push(request.url()));

      await page.goto(`${http.origin}/queues?token=${http.token}`);
      await page.goto(`${page.url()}queue/${queue}?status=active`);
      await page.getByText(id).first().waitFor();

      expect(faults).toEqual([]);
    } finally {
      await viewer.stop();
    }
    expect((await http.send(`/queues/${http.token}/api/queues/${queue}/pause`, { method: 'PUT' })).status).toBe(405);
    rest.open();
    expect((await world.ended(id)).state).toBe('captured');
  });
});
