import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, test } from 'vitest';
import { WebSocketServer, type WebSocket } from 'ws';
import { SENTINEL_REQUEST } from '../../machines/round/sentinel.ts';
import { MARKED, say } from '../support/fixtures.ts';
import { shortTimes, startWorld, type World } from '../support/world.ts';
import { sse } from './support.ts';

/** Longer than any wait of surf's that does not depend on the traffic, but for its 30 s of doubt. */
const STALL_MS = 9000;

let world: World;
beforeAll(async () => {
  world = await startWorld({ times: { ...shortTimes, SURF_PAGE_TIMEOUT_SECONDS: '20' } });
});
afterAll(() => world.stop());

/** A chat page with no action bar and no Stop. `script` defines `send(prompt)`, and calls `add(text)` as the reply comes. */
const pageWith = (script: string): string => `<!doctype html><meta charset="utf-8">
<main><div id="thread"></div><div><textarea></textarea><button>Send</button></div></main>
<script>
  let reply = '';
  const bubble = (kind, text) => thread.appendChild(Object.assign(document.createElement('div'), { className: kind, innerText: text }));
  const add = (text) => text && ((thread.querySelector('.reply') ?? bubble('reply', '')).innerText = reply += text);
  document.querySelector('button').onclick = () => {
    const field = document.querySelector('textarea');
    if (send(field.value) === 'unshown') return;
    bubble('asked', field.value);
    field.value = '';
  };
  ${script}
</script>`;

interface App {
  script: string;
  site?: (address: string) => object;
  onRequest?: (request: IncomingMessage, response: ServerResponse, take: (prompt: string) => string) => unknown;
  onSocket?: (socket: WebSocket, take: (prompt: string) => string) => unknown;
}

/** Serves an app, and gives surf its address. `take` records a prompt, and returns its sentinel. */
async function serve(name: string, { script, site, onRequest, onSocket }: App) {
  const [prompts, loads]: [string[], string[]] = [[], []];
  const take = (prompt: string): string => (prompts.push(prompt), prompt.split(SENTINEL_REQUEST)[1]!.trim());
  const server = createServer((request, response) => {
    if (request.url === '/' && loads.push(request.url))
      response.writeHead(200, { 'content-type': 'text/html' }).end(pageWith(script));
    else if (request.url === '/favicon.ico') response.writeHead(404).end();
    else onRequest!(request, response, take);
  });
  new WebSocketServer({ server }).on('connection', (socket) => onSocket!(socket, take));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  mkdirSync(world.paths.sites, { recursive: true });
  writeFileSync(join(world.paths.sites, `${name}.json`), JSON.stringify(site?.(address) ?? { newChatUrl: address }));
  return {
    prompts,
    loads,
    ask: async (prompt = 'Go on.') => world.settled(await world.ask(prompt, { provider: name })),
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

test.concurrent.for(['chatgpt', 'gemini'])(
  'on %s, a text that ends in the sentinel is not the end while its stream is open',
  async (provider, { expect }) => {
    const prompt = `Stall on ${provider}.`;
    const pose = { kind: 'pose', finished: true } as const;
    world.site.script(prompt, {
      steps: [say('One.'), MARKED, pose, { kind: 'pause', until: STALL_MS }, say('\n\nTwo.'), MARKED],
    });

    const round = await world.settled(await world.ask(prompt, { provider }));

    expect(round).toMatchObject({ capture: 'stream', response: expect.stringMatching(/^One\.\n\n<<<.*>>>\n\nTwo\.$/) });
  },
);

test.concurrent('an answer on a socket is waited for until the socket says that it is done', async ({ expect }) => {
  using app = await serve('socket', {
    script: `const socket = new WebSocket('ws://' + location.host);
      socket.onmessage = ({ data }) => add(JSON.parse(data).text ?? '');
      const send = (prompt) => socket.send(prompt);`,
    async onSocket(socket, take) {
      const [prompt] = await once(socket, 'message');
      const [sentinel, emit] = [take(prompt.toString()), (value: object) => socket.send(JSON.stringify(value))];
      for (const value of [{ text: `*One*\n\n${sentinel}` }, { type: 'ping' }]) emit(value);
      await sleep(STALL_MS);
      for (const value of [{ text: `\n\nTwo\n\n${sentinel}` }, { type: 'done' }]) emit(value);
    },
  });

  expect(await app.ask()).toMatchObject({
    capture: 'stream',
    response: expect.stringMatching(/^\*One\*\n\n.*\n\nTwo$/),
  });
  expect(app.prompts).toHaveLength(1);
});

test.concurrent(
  'a reply comes on a stream that the page opened as it loaded, in an app with hash routes',
  async ({ expect }) => {
    let feed: ServerResponse;
    using app = await serve('feed', {
      site: (address) => ({
        newChatUrl: `${address}#/`,
        addresses: { conversations: [{ path: '#/chat/(?<id>\\d+)' }] },
      }),
      script: `new EventSource('/feed').onmessage = ({ data }) => add(JSON.parse(data).text ?? '');
      const send = (body) => ((location.hash = '/chat/7'), fetch('/say', { method: 'POST', body }));`,
      async onRequest(request, response, take) {
        if (request.url === '/feed')
          return (feed = response).writeHead(200, { 'content-type': 'text/event-stream' }).write(sse({}));
        const sentinel = take(await textOf(request));
        response.end();
        await expect.poll(() => feed?.destroyed).toBe(false);
        return feed.write(sse({ text: 'Grö' }, { text: `ße_\n\n${sentinel}` }, { status: 'completed' }));
      },
    });

    const rounds = [await app.ask(), await app.ask('Again.')];

    for (const round of rounds)
      expect(round).toMatchObject({
        capture: 'stream',
        response: 'Größe_',
        conversation_url: expect.stringMatching(/\/#\/chat\/7$/),
      });
    expect([app.prompts.length, app.loads.length]).toEqual([2, 2]);
  },
);

test.concurrent.for([
  ['base64', 'btoa(prompt)', (body: string) => atob(body)],
  [
    'cipher',
    'Uint8Array.from(prompt, (char) => char.charCodeAt(0) ^ 31)',
    (body: string) => String.fromCharCode(...Buffer.from(body).map((byte) => byte ^ 31)),
  ],
] as const)(
  'a prompt that went to another host in %s, and that the page does not show, is not sent again',
  async ([name, packed, unpack], { expect }) => {
    using app = await serve(name, {
      script: `const send = (prompt) => (fetch('//elsewhere.test:' + location.port + '/say', { method: 'POST', mode: 'no-cors', body: ${packed} }), 'unshown');`,
      onRequest: async (request, response, take) => (take(unpack(await textOf(request))), response.end()),
    });

    const round = await app.ask();

    expect([round.state, round.sent === 'no', app.prompts.length]).toEqual(['needs_human', false, 1]);
  },
);

test.concurrent(
  'a page that sends by Enter alone, and polls for an answer in HTML, is asked once',
  async ({ expect }) => {
    let [sentinel, polls] = ['', 0];
    using app = await serve('polling', {
      script: `const button = document.querySelector('button');
      button.remove();
      onkeydown = (event) => event.key === 'Enter' && (event.preventDefault(), button.onclick());
      async function send(body) {
        await fetch('/say', { method: 'POST', body });
        let html = '';
        while (!(html = await (await fetch('/poll')).text())) await new Promise((wake) => setTimeout(wake, 300));
        // It draws a moment after the traffic has ended.
        setTimeout(() => (bubble('reply', '').innerHTML = JSON.parse(html).html), 300);
      }`,
      async onRequest(request, response, take) {
        if (request.url === '/say') sentinel = take(await textOf(request));
        const html = `<p><b>Yes</b>.</p><p>${sentinel.replaceAll('<', '&lt;')}</p>`;
        // Later than the grace that a page gets which is not polling.
        response.end(++polls > 15 ? JSON.stringify({ status: 'done', html }) : '');
      },
    });

    expect(await app.ask()).toMatchObject({ capture: 'dom', response: '**Yes**.' });
    expect(app.prompts).toHaveLength(1);
  },
);

test.concurrent.for([
  ['a part of the sentinel', 8, { capture: 'stream', response: 'One and two.' }],
  ['words of the answer', 52, { state: 'failed', error: { code: 'submitted_no_response_proof' } }],
] as const)('a page that fails to draw its last chunk, with %s', async ([, lost, outcome], { expect }) => {
  using app = await serve(`short-${lost}`, {
    script: `const send = (body) => fetch('/say', { method: 'POST', body }).then((reply) => reply.json()).then(({ text }) => add(text.slice(0, -${lost})));`,
    onRequest: async (request, response, take) =>
      response.end(JSON.stringify({ text: `One and two.\n\n${take(await textOf(request))}` })),
  });

  expect(await app.ask()).toMatchObject(outcome);
});

test.concurrent('a page that loses what is sent while it starts is given time to start', async ({ expect }) => {
  using app = await serve('starting', {
    script: `let isReady = false;
      fetch('/setup').then(() => (isReady = true));
      const send = (body) => isReady && fetch('/say', { method: 'POST', body }).then((reply) => reply.json()).then(({ text }) => add(text));`,
    async onRequest(request, response, take) {
      if (request.url === '/setup') return sleep(1500).then(() => response.end());
      return response.end(JSON.stringify({ text: `Ready.\n\n${take(await textOf(request))}` }));
    },
  });

  expect(await app.ask()).toMatchObject({ response: 'Ready.' });
});

test.concurrent('the doctor names what a round lacked', async ({ expect }) => {
  using app = await serve('silent', {
    script: `const send = (body) => fetch('/say', { method: 'POST', body }).then((reply) => reply.json()).then(({ text }) => add(text));`,
    onRequest: async (request, response, take) => (
      take(await textOf(request)),
      response.end('{"text":"Half of an answer."}')
    ),
  });
  const { id, error } = await app.ask();

  const { code, json } = await world.surf(['doctor', '--round', id, '--json']);

  expect([error?.code, code]).toEqual(['submitted_no_response_proof', 1]);
  expect(json.checks).toContainEqual(expect.objectContaining({ name: 'sentinel', ok: false }));
});
