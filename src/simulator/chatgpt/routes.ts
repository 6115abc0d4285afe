import { readFileSync } from 'node:fs';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { json } from 'node:stream/consumers';
import type { WebSocketServer } from 'ws';
import { distPath } from '../../home/paths.ts';
import type { Backend, Message } from '../backend.ts';
import type { Conditions } from '../conditions.ts';
import { replyOf, type Conversation } from '../conversation.ts';
import type { PageData } from './page-data.ts';
import { COMPOSER_ROUTES, composerRoute } from './composer-routes.ts';
import { appDocument, blockedDocument, challengeDocument, loginDocument } from '../documents.ts';
import { storedMessage } from './encoder.ts';
import { serveProduct } from './product-routes.ts';
import { modesOf, toolMessages } from './message-fields.ts';
import { streamTurn } from './stream-turn.ts';

const SITE = 'chatgpt';
const HOME = 'https://chatgpt.com/';
const TOKEN = 'eyJzaW11bGF0ZWQ.eyJ0b2tlbg.c2VjcmV0';

// oxlint-disable-next-line typescript/no-explicit-any -- Only the simulator's own page, and the tools under test, post here.
type Body = any;

function treeOf({ id, turns, isArchived }: Conversation): object {
  const messages = turns.flatMap((turn) => {
    const { messageId, text, ending } = replyOf(turn);
    const finished = ending ? { status: 'finished_successfully', end_turn: true } : {};
    return [
      [turn.id, storedMessage(turn.id, 'user', turn.prompt)],
      ...toolMessages(turn),
      [messageId, storedMessage(messageId, 'assistant', text, { channel: 'final', ...finished })],
    ] as const;
  });
  const nodes = messages.map(([node, message], index) => [
    node,
    { id: node, parent: messages[index - 1]?.[0] ?? null, message },
  ]);
  return {
    conversation_id: id,
    is_archived: !!isArchived,
    current_node: messages.at(-1)?.[0],
    mapping: Object.fromEntries(nodes),
  };
}

/** Serves chatgpt.com and its login host. */
export function chatgptRoutes(
  backend: Backend,
  sockets: WebSocketServer,
): (request: Http2ServerRequest, response: Http2ServerResponse) => Promise<void> {
  const app = readFileSync(distPath('simulator-page.js'));
  let loginCookie: string | undefined;

  return async (request, response) => {
    const { hostname, pathname, searchParams } = new URL(
      request.url,
      `https://${request.authority ?? request.headers.host}`,
    );
    const conditions = backend.conditionsAt(SITE);
    const reply = (status: number, type: string, body: string | Buffer, headers = {}): void =>
      void response
        .writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store', ...headers })
        .end(body);
    const replyJson = (body: object, status = 200): void => reply(status, 'application/json', JSON.stringify(body));
    const redirect = (location: string): void => reply(303, 'text/plain', '', { location });

    async function take(message: Message, wire: Conditions['wire']): Promise<void> {
      const outcome = await backend.receive(message, () => response.stream.destroyed);
      if (outcome && 'status' in outcome) replyJson({ detail: outcome.detail }, outcome.status);
      else if (outcome && !response.stream.destroyed)
        streamTurn(backend, sockets, response, wire, outcome.conversation.id, outcome.turn);
    }

    function post(body: Body): void | Promise<void> {
      switch (pathname) {
        case '/backend-api/f/conversation':
          return take(
            {
              id: body.messages[0].id,
              text: body.messages[0].content.parts[0],
              conversationId: body.conversation_id,
              afterId: body.after_turn,
              modes: modesOf(body),
              model: body.model,
              effort: body.thinking_effort,
              fileIds: body.messages[0].metadata?.attachments?.map(({ id }: Body) => id),
            },
            conditions.wire === 'handoff' ? 'handoff' : 'delta',
          );
        case '/backend-api/v9/threads/say':
          return take(
            {
              id: body.key,
              text: body.say,
              conversationId: body.thread,
              afterId: body.after_turn,
              modes: modesOf(body),
              ...body.with,
            },
            'novel',
          );
        case '/backend-api/f/conversation/resume': {
          const turn = backend.conversations.get(body.conversation_id)?.turns.at(-1);
          return turn
            ? streamTurn(
                backend,
                sockets,
                response,
                conditions.wire === 'novel' ? 'novel' : 'delta',
                body.conversation_id,
                turn,
              )
            : replyJson({}, 404);
        }
        case '/backend-api/stop_conversation':
          backend.stop(body.conversation_id);
          return replyJson({});
        default:
          return replyJson({ status: 'ok' });
      }
    }

    function account(): void {
      if (conditions.accountApi === 'unauthorized') return replyJson({ detail: 'Unauthorized' }, 401);
      if (conditions.accountApi === 'challenged')
        return reply(403, 'text/html', challengeDocument(HOME), { 'cf-mitigated': 'challenge' });
      if (pathname === '/api/auth/session') {
        return replyJson(
          conditions.access === 'open'
            ? {
                user: { id: backend.userId, email: 'someone@example.com' },
                accessToken: TOKEN,
                expires: '2099-01-01T00:00:00Z',
              }
            : {},
        );
      }
      if (request.headers.authorization !== `Bearer ${TOKEN}`) return replyJson({ detail: 'Unauthorized' }, 401);
      if (conditions.throttled) return replyJson({ detail: 'Too many requests' }, 429);
      if (pathname === '/backend-api/conversations') {
        return replyJson({
          items: backend.recentAt(SITE).slice(0, Number(searchParams.get('limit') ?? 28)),
        });
      }
      const conversation = backend.conversations.get(pathname.replace('/backend-api/conversation/', ''));
      return conversation ? replyJson(treeOf(conversation)) : replyJson({ detail: 'Not found' }, 404);
    }

    function rotateLogin(): void {
      if (loginCookie && request.headers.cookie !== loginCookie) backend.set({ access: 'login' });
      loginCookie = `login=rotating-token-${crypto.randomUUID()}`;
      response.setHeader('set-cookie', `${loginCookie}; Path=/; Secure; HttpOnly`);
    }

    function load(): void {
      if (conditions.rotatesLogin && request.headers['sec-fetch-dest'] === 'document') rotateLogin();
      backend.pageLoads.push(pathname);
      backend.events.emit('load', pathname);
      const { access } = conditions;
      if (access === 'down') return reply(503, 'text/plain', 'Service unavailable');
      if (hostname === 'auth.openai.com') return reply(200, 'text/html', loginDocument(HOME));
      if (access === 'login') return redirect('https://auth.openai.com/log-in');
      if (access === 'challenge') return reply(403, 'text/html', challengeDocument(HOME));
      if (access === 'blocked') return reply(200, 'text/html', blockedDocument);
      const id = /\/c\/(.+)/.exec(pathname)?.[1];
      const conversation = (access !== 'guest' && backend.conversations.get(id ?? '')) || null;
      if (id && !conversation) return redirect('/');
      const boot: PageData = { conditions, conversation, recent: backend.recentAt(SITE) };
      return reply(200, 'text/html', appDocument('ChatGPT', boot));
    }

    if (COMPOSER_ROUTES.test(pathname)) return composerRoute(backend, pathname, request, response);
    if (await serveProduct(backend, request, response, TOKEN)) return;
    if (request.method === 'POST') return post(await json(request));
    if (pathname.startsWith('/cdn'))
      return reply(200, 'text/javascript', pathname.endsWith('/app.js') ? app : '', {
        'cache-control': 'max-age=3600',
      });
    return /^\/(backend-)?api\//.test(pathname) ? account() : load();
  };
}
