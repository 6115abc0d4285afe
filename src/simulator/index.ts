import { createHash, createPublicKey } from 'node:crypto';
import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { generate } from 'selfsigned';
import { WebSocketServer } from 'ws';
import { Backend } from './backend.ts';
import { chatgptRoutes } from './chatgpt/routes.ts';
import type { Conditions } from './conditions.ts';
import { RESEARCH_HOST } from './conversation.ts';
import { skins } from './sites/index.ts';
import { serveSocket, siteRoutes } from './sites/routes.ts';

const chatgptHosts = ['chatgpt.com', 'ws.chatgpt.com', 'auth.openai.com', RESEARCH_HOST];

export type SimulatorOptions = Partial<Conditions>;

export type Simulator = Backend & {
  /** Flags with which a browser takes the simulator for the real sites, and can reach no other host. */
  browserFlags: string[];
  close(): Promise<void>;
};

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const backend = new Backend(options);
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'simulator' }], {
    keyType: 'ec',
    algorithm: 'sha256',
  });
  const sockets = new WebSocketServer({ noServer: true });
  const siteSockets = new WebSocketServer({ noServer: true });
  const sites = [
    { name: 'chatgpt', hosts: chatgptHosts, under: '', route: chatgptRoutes(backend, sockets) },
    ...skins.map((skin) => ({
      name: skin.name,
      under: skin.under ?? '',
      hosts: [...skin.hosts, ...skin.wires.flatMap((wire) => wire.hosts ?? []), new URL(skin.loginUrl).host],
      route: siteRoutes(backend, skin),
    })),
  ];
  const hosts = [...new Set(sites.flatMap((site) => site.hosts))];
  const siteAt = (host: string, path: string) => {
    const here = sites.filter((site) => site.hosts.includes(host));
    return here.find(({ under }) => under && path.startsWith(under)) ?? here[0] ?? sites[0]!;
  };
  const connections = new Set<Socket>();

  // The server speaks HTTP/2, since over HTTP/1 only six tabs could stream at once.
  const server = createSecureServer({ key, cert, allowHTTP1: true, maxSessionMemory: 256 }, (request, response) => {
    const { host, pathname, searchParams } = new URL(
      request.url,
      `https://${request.authority ?? request.headers.host}`,
    );
    // Two apps may share a host, so a page's own requests go to the app of their referrer.
    const from = request.headers['sec-fetch-mode'] === 'navigate' ? null : URL.parse(request.headers.referer ?? '');
    if (pathname !== '/auth/pass')
      return void siteAt(host, from?.pathname ?? pathname)
        .route(request, response)
        .catch(() => response.destroy());
    backend.set({ access: 'open' });
    response.writeHead(303, { location: searchParams.get('home') ?? '/' }).end();
  });
  server.on('upgrade', (request, socket, head) => {
    const skin = skins.find((one) => one.hosts.includes(request.headers.host));
    (skin ? siteSockets : sockets).handleUpgrade(request, socket, head, (client) => {
      client.on('error', () => {});
      if (skin) serveSocket(backend, skin, client);
    });
  });
  server.on('connection', (socket: Socket) => connections.add(socket.on('close', () => connections.delete(socket))));
  backend.events.on('conditions', () =>
    sockets.clients.forEach((client) =>
      client.send(JSON.stringify([{ throttled: backend.conditionsAt('chatgpt').throttled }])),
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const { port } = server.address() as AddressInfo;
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' });
  return Object.assign(backend, {
    browserFlags: [
      `--host-resolver-rules=${hosts.map((host) => `MAP ${host} 127.0.0.1:${port}`).join(', ')}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
      `--ignore-certificate-errors-spki-list=${createHash('sha256').update(publicKey).digest('base64')}`,
      '--no-proxy-server',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      // Preloading the address bar's pop-ups is more than half of the work of starting a browser.
      '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup',
    ],
    async close() {
      for (const connection of connections) connection.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  });
}
