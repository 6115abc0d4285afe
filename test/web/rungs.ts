import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { startWeb } from '../browser/web.ts';
import type { WorldOptions } from '../support/world.ts';

export const prose = (subject: string): string =>
  `<p>${`All about ${subject}, told at such length that nobody could take it for a shell. `.repeat(8)}</p>`;

/** A page that has nothing until its script has drawn `html`. */
export const drawnByScript = (html: string): string =>
  `<title>A page that is drawn</title><div id="root"></div><script>root.innerHTML = ${JSON.stringify(html).replaceAll('</', '<\\/')}</script>`;

/** A site on loopback that surf's processes and a world's browser take for `http://site.example`, a public one. */
export async function startPublicSite() {
  const web = await startWeb();
  afterAll(() => web.close());
  const { port } = new URL(web.origin);
  const asPublic = (url: string): string => url.replace(web.origin, 'http://site.example');
  const env = {
    NODE_OPTIONS: `--require ${join(import.meta.dirname, 'rungs-network.cjs')}`,
    PUBLIC_SITE_PORT: port,
    no_proxy: '*',
  };
  return {
    web,
    env,
    page: (...args: Parameters<typeof web.page>) => asPublic(web.page(...args)),
    route: (...args: Parameters<typeof web.route>) => asPublic(web.route(...args)),
    worldOptions: {
      env,
      hostRule: `MAP localhost 127.0.0.1, MAP intranet.example 127.0.0.1, MAP *.example 127.0.0.1:${port}`,
    } satisfies WorldOptions,
  };
}
export type PublicSite = Awaited<ReturnType<typeof startPublicSite>>;

export const SECRET = 'the payroll';

/** A server that no page may reach. It notes each request's path, and each datagram as `udp`. */
export async function startPrivateServer() {
  const reached = new Set<string>();
  const body = `<title>Private</title>${prose(SECRET)}`;
  const server = createServer((socket) => {
    socket.on('error', () => {});
    socket.once('data', (data) => {
      reached.add(/^\w+ \/(\S*)/.exec(String(data))?.[1] ?? 'bytes');
      socket.end(
        `HTTP/1.1 200 OK\r\ncontent-type: text/html\r\naccess-control-allow-origin: *\r\nconnection: close\r\n\r\n${body}`,
      );
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const udp = createSocket('udp4', () => reached.add('udp')).bind(0, '127.0.0.1');
  await once(udp, 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    reached,
    port,
    udpPort: udp.address().port,
    origin: `http://127.0.0.1:${port}`,
    [Symbol.dispose]() {
      server.close();
      udp.close();
    },
  };
}
type PrivateServer = Awaited<ReturnType<typeof startPrivateServer>>;

/** The paths at which `probingPage` reaches a private server if nothing stops it. */
export const WAYS = [
  ...'beacon fetch frame frame-fetch frame-socket image localhost named redirect script socket style xhr'.split(' '),
  ...'worker-fetch worker-socket blob-worker-fetch blob-worker-socket shared-worker-fetch'.split(' '),
];

/** A page that tries every way to a private server, and draws its content once each try has ended. */
export function probingPage(site: PublicSite, { origin, port, udpPort }: PrivateServer): string {
  const tryFetch = (url: string) => `fetch('${url}', { mode: 'no-cors' })`;
  const trySocket = (path: string) =>
    `new Promise((end) => (new WebSocket('ws://127.0.0.1:${port}/${path}').onerror = end))`;
  const tryBoth = (who: string) =>
    `Promise.allSettled([${tryFetch(`${origin}/${who}-fetch`)}, ${trySocket(`${who}-socket`)}])`;
  const script = (path: string, code: string) =>
    site.route(`/${port}/${path}`, (_, response) => response.setHeader('content-type', 'text/javascript').end(code));
  const worker = script('worker.js', `${tryBoth('worker')}.then(() => postMessage(0))`);
  const shared = script(
    'shared.js',
    `onconnect = ({ ports }) => ${tryFetch(`${origin}/shared-worker-fetch`)}.finally(() => ports[0].postMessage(0))`,
  );
  const frame = site.page(`<script>${tryBoth('frame')}.then(() => parent.postMessage(0, '*'))</script>`);
  const redirect = site.route(`/${port}/away`, (_, response) =>
    response.writeHead(302, { location: `${origin}/redirect` }).end(),
  );
  return site.page(`<title>Probing page</title><body><div id="root"></div><script>
    const loading = (tag, fields) => (end) => document.head.append(Object.assign(document.createElement(tag), fields, { onload: end, onerror: end }));
    const tries = [
      loading('img', { src: '${origin}/image' }),
      loading('script', { src: '${origin}/script' }),
      loading('link', { rel: 'stylesheet', href: '${origin}/style' }),
      loading('iframe', { src: '${origin}/frame' }),
      (end) => { onmessage = end; loading('iframe', { src: '${frame.replace('site.', 'other.')}' })(); },
      (end) => end(${tryFetch(`${origin}/fetch`)}),
      (end) => end(${tryFetch(`http://localhost:${port}/localhost`)}),
      (end) => end(${tryFetch(`http://intranet.example:${port}/named`)}),
      (end) => end(${tryFetch(redirect)}),
      (end) => end(${trySocket('socket')}),
      (end) => { const call = new XMLHttpRequest(); call.onloadend = end; call.open('GET', '${origin}/xhr'); call.send(); },
      (end) => end(navigator.sendBeacon('${origin}/beacon')),
      (end) => end(open('${origin}/popup')),
      (end) => (new Worker('${worker}').onmessage = end),
      (end) => (new Worker(URL.createObjectURL(new Blob([${JSON.stringify(`${tryBoth('blob-worker')}.then(() => postMessage(0))`)}]))).onmessage = end),
      (end) => (new SharedWorker('${shared}').port.onmessage = end),
      (end) => {
        const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${udpPort}' }] });
        peer.onicecandidate = end;
        peer.createDataChannel('any');
        peer.setLocalDescription();
      },
    ];
    // The page is not quiet until every try has ended, however busy the machine is.
    let turn = 0;
    const busy = setInterval(() => fetch('/busy/' + turn++), 500);
    Promise.allSettled(tries.map((one) => new Promise(one))).then(() => (clearInterval(busy), (root.innerHTML = '${prose('every try')}')));
  </script>`);
}
