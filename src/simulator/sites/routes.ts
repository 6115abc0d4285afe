import type { Chosen } from '../conversation.ts';
import { readFileSync } from 'node:fs';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { json, text } from 'node:stream/consumers';
import type { WebSocket } from 'ws';
import { distPath } from '../../home/paths.ts';
import type { Backend } from '../backend.ts';
import { appDocument, challengeDocument, loginDocument } from '../documents.ts';
import { streamUpdates } from '../play-turn.ts';
import type { NovelSend, SitePageData, SiteSkin } from './skin.ts';
import { callOf, serverFor, socketOf } from './wire-server.ts';
import { NOVEL_HEADER, wireOf } from './novel-format.ts';

export type Route = (request: Http2ServerRequest, response: Http2ServerResponse) => Promise<void>;

export function serveSocket(backend: Backend, skin: SiteSkin, client: WebSocket): void {
  for (const wire of skin.wires) wire.serveSocket?.(serverFor(backend, skin), socketOf(client));
}

/** Serves a site other than ChatGPT. Every transport answers at all times, since an open page keeps the one that it loaded with. */
export function siteRoutes(backend: Backend, skin: SiteSkin): Route {
  const { name: site } = skin;
  const home = `https://${skin.hosts[0]}${skin.newChatPath}`;
  const login = new URL(skin.loginUrl);
  const server = serverFor(backend, skin);
  const routes = skin.wires
    .flatMap((wire) => Object.entries(wire.serve(server)))
    .map(([path, handle]) => ({ pattern: new RegExp(`^${path}$`), handle }));
  let chosenAt = 0;
  let app: Buffer | undefined;

  return async (request, response) => {
    const url = new URL(request.url, `https://${request.authority}`);
    const { pathname, searchParams } = url;
    const conditions = backend.conditionsAt(site);
    const reply = (status: number, type: string, body: string | Uint8Array, headers = {}): void =>
      void response
        .writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store', ...headers })
        .end(body);
    const replyJson = (body: object, status = 200): void => reply(status, 'application/json', JSON.stringify(body));
    const redirect = (location: string): void => reply(303, 'text/plain', '', { location });

    async function take(): Promise<void> {
      const body = await text(request);
      const packed = skin.sendsAs === 'form' ? new URLSearchParams(body).get('said')! : body;
      const said = JSON.parse(conditions.hidesPrompt ? decodeURIComponent(atob(packed)) : packed) as NovelSend;
      const outcome = await server.receive(said, () => response.stream.destroyed);
      if (backend.conditionsAt(site).throttled) response.setHeader('sim-throttled', 'true');
      if (outcome && 'status' in outcome) replyJson({ detail: outcome.text }, outcome.status);
      else if (outcome && !response.stream.destroyed)
        streamUpdates(backend, response, said.conversationId, outcome.turn);
    }

    async function upload(): Promise<void> {
      const { id, name, type } = backend.uploads.begin(searchParams.get('name')!, searchParams.get('type')!);
      await backend.uploads.receive(id, request);
      replyJson({ id, name, type }, (await backend.uploads.process(id)) ? 200 : 400);
    }

    function load(): void {
      if (request.method !== 'HEAD') {
        backend.pageLoads.push(pathname);
        backend.events.emit('load', pathname);
      }
      const access = conditions.access === 'login' && skin.staysForGuests ? 'guest' : conditions.access;
      if (access === 'down') return reply(503, 'text/plain', 'Service unavailable');
      if (url.host === login.host && pathname === login.pathname) return reply(200, 'text/html', loginDocument(home));
      if (access === 'login' || (access === 'guest' && !skin.guest)) return redirect(login.href);
      if (access === 'challenge') return reply(403, 'text/html', challengeDocument(home));
      const id = skin.idAt(url);
      const conversation = (access !== 'guest' && backend.conversations.get(id ?? '')) || null;
      if (id && conversation?.site !== site) return redirect(home);
      const boot: SitePageData = {
        site,
        conditions: { ...conditions, access },
        conversationId: conversation?.id ?? null,
        conversation: wireOf(skin, conditions) ? null : conversation,
        chosen: backend.chosen.get(site) ?? skin.usual,
        recent: skin.addressAt === 'never' || access === 'guest' ? [] : backend.recentAt(site),
      };
      reply(200, 'text/html', appDocument(skin.title, boot));
    }

    // Some sites' traffic goes to another origin.
    if (request.headers.origin)
      for (const name of ['allow-origin', 'allow-headers', 'expose-headers'])
        response.setHeader(`access-control-${name}`, '*');
    if (request.method === 'OPTIONS') return reply(200, 'text/plain', '', { 'access-control-max-age': '7200' });
    if (request.headers[NOVEL_HEADER]) return take();
    for (const { pattern, handle } of routes) {
      const params = pattern.exec(pathname)?.slice(1);
      if (params) return handle(await callOf(server, request, response, url, params));
    }

    const id = searchParams.get('id') ?? '';
    switch (pathname) {
      case '/sim/title':
        return replyJson({}, conditions.movesSend ? 429 : 200);
      case '/sim/upload':
        return upload();
      case '/sim/resume':
        return streamUpdates(backend, response, id, backend.conversations.get(id)!.turns.at(-1)!);
      case '/sim/stop':
        backend.stop(id);
        return replyJson({});
      case '/sim/image':
        return reply(200, 'image/png', backend.products.offered.get(id)!.bytes);
      case '/sim/export':
        return reply(200, 'application/zip', backend.products.appOf(backend.conversations.get(id)!));
      case '/sim/choose': {
        const { at, ...chosen } = (await json(request)) as Chosen & { at: number };
        // Requests may overtake each other, so the page's own time decides which choice is the last.
        if (at >= chosenAt) backend.chosen.set(site, chosen);
        chosenAt = Math.max(chosenAt, at);
        return replyJson({});
      }
      case '/cdn/assets/app.js':
        app ??= readFileSync(distPath(`simulator-${skin.editor.kind}.js`));
        return reply(200, 'text/javascript', app, { 'cache-control': 'max-age=3600' });
      default:
        // The browser itself asks Google who is signed in.
        return request.headers['sec-fetch-dest'] === 'document' || request.method === 'HEAD'
          ? load()
          : reply(200, 'text/javascript', '');
    }
  };
}
