import type { Http2ServerResponse } from 'node:http2';
import type { Backend } from './backend.ts';
import { cipher } from './conditions.ts';
import type { TurnUpdate, Turn } from './conversation.ts';

/** Plays a turn's updates from the first, as they come, until it ends. A drop ends it too, unless `onDrop` is given. Returns how to stop. */
export function playTurn(
  { events }: Backend,
  turn: Turn,
  write: (update: TurnUpdate) => void,
  end: (dropped: boolean) => void,
  onDrop?: () => void,
): () => void {
  let played = 0;
  const stop = (): void => void events.off('update', catchUp).off('drop', drop);
  function catchUp(changed: Turn): void {
    if (changed !== turn) return;
    for (; played < turn.updates.length; played++) write(turn.updates[played]!);
    if (turn.updates.some(({ kind }) => kind === 'end' || kind === 'error')) finish(false);
  }
  function drop(dropped: Turn): void {
    if (dropped !== turn) return;
    if (onDrop) onDrop();
    else finish(true);
  }
  function finish(dropped: boolean): void {
    stop();
    end(dropped);
  }
  events.on('update', catchUp).on('drop', drop);
  catchUp(turn);
  return stop;
}

/** Streams a turn in the made-up format: its updates themselves, one a line. */
export function streamUpdates(
  backend: Backend,
  response: Http2ServerResponse,
  conversationId: string,
  turn: Turn,
): void {
  const { enciphersReply } = backend.conditionsAt(backend.conversations.get(conversationId)!.site);
  if (enciphersReply) response.setHeader('sim-cipher', 'true');
  response.writeHead(200, { 'content-type': 'application/x-ndjson', 'cache-control': 'no-store' });
  const line = (value: object): void =>
    void response.write(`${(enciphersReply ? cipher : String)(JSON.stringify(value))}\n`);
  line({ thread: conversationId });
  response.on(
    'close',
    playTurn(backend, turn, line, () => response.end()),
  );
}
