import type { Http2ServerResponse } from 'node:http2';
import type { WebSocketServer } from 'ws';
import type { Backend } from '../backend.ts';
import type { Conditions } from '../conditions.ts';
import type { TurnUpdate, Turn } from '../conversation.ts';
import { playTurn, streamUpdates } from '../play-turn.ts';
import { deltaEncoder, frame, STREAM_END, STREAM_HEAD } from './encoder.ts';

export function streamTurn(
  backend: Backend,
  sockets: WebSocketServer,
  response: Http2ServerResponse,
  wire: Conditions['wire'],
  conversationId: string,
  turn: Turn,
): void {
  if (wire === 'novel') return streamUpdates(backend, response, conversationId, turn);
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-store' });
  const close = (): void => void response.end();
  const { opening, encode } = deltaEncoder(conversationId, turn);
  response.write(STREAM_HEAD + frame({ type: 'resume_conversation_token', token: 'secret-resume-token' }) + opening);
  if (wire === 'delta') {
    response.on(
      'close',
      playTurn(backend, turn, (update) => response.write(encode(update)), close),
    );
    return;
  }

  const topic = `conversation-turn-${turn.id}`;
  response.end(
    frame({ type: 'stream_handoff', options: [{ type: 'subscribe_ws_topic', topic_id: topic }] }) + STREAM_END,
  );
  let items = 0;
  const publish = (update: TurnUpdate): void => {
    const message = JSON.stringify([
      {
        type: 'message',
        topic_id: topic,
        payload: { stream_item_id: `item-${items++}`, encoded_item: encode(update) },
      },
    ]);
    // The socket is the account's, so every page gets every turn; and items repeat.
    for (const client of sockets.clients)
      for (let copies = items % 3 === 0 ? 2 : 1; copies > 0; copies--) client.send(message);
  };
  playTurn(backend, turn, publish, (dropped) => dropped && sockets.clients.forEach((client) => client.close()));
}
