import { randomUUID } from 'node:crypto';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import type { WebSocket } from 'ws';
import type { Backend } from '../backend.ts';
import { CITED_WORD, sourcesIn } from '../citations.ts';
import { answerId, replyOf, type TurnUpdate, type Conversation, type Reply, type Turn } from '../conversation.ts';
import { playTurn } from '../play-turn.ts';
import type { SiteSkin } from './skin.ts';
import type { Answer, Call, Encoder, Json, Server, Socket } from './wires/wire.ts';

/** How many pieces of an answer's text still come in the known format under the `drifts` condition. */
const PIECES_BEFORE_DRIFT = 2;

function encode<Frame>(encoder: Encoder<Frame>, update: TurnUpdate, before: Reply): Frame[] | undefined {
  if (update.kind === 'think') return encoder.think(update.note);
  if (update.kind === 'image') return encoder.image?.(update.id);
  if (update.kind === 'research') return encoder.research?.();
  if (update.kind === 'rewrite') return encoder.rewrite(before);
  if (update.kind === 'pose') return encoder.pose(update.finished);
  if (update.kind === 'error') return encoder.fail(update);
  if (update.kind === 'end') return encoder.end(update.how);
  if (update.kind !== 'text') return undefined;
  const [[whole, words, title, url] = []] = update.text.matchAll(CITED_WORD);
  return whole === update.text ? encoder.cite(words!, { title: title!, url: url! }) : encoder.text(update.text);
}

/** The backend as the wires of one site use it. */
export function serverFor(backend: Backend, skin: SiteSkin): Server {
  const { name: site } = skin;
  function answerOf(conversation: Conversation, turn: Turn): Answer {
    const reply = replyOf(turn);
    return {
      id: answerId(turn.id, 0),
      conversation,
      turn,
      index: conversation.turns.indexOf(turn),
      model: turn.model ?? skin.usual.model ?? '',
      sources: turn.sources ?? sourcesIn(reply.text),
      reply,
      isDrifted: false,
    };
  }

  return {
    conditions: () => backend.conditionsAt(site),
    async receive({ id = randomUUID(), text, conversationId, isNew, fileIds, model, effort, tool }, isGone) {
      const outcome = await backend.receive(
        {
          id,
          text,
          site,
          fileIds,
          conversationId: isNew ? undefined : conversationId,
          newConversationId: conversationId ?? skin.mintId(),
          model: model ?? undefined,
          effort: effort ?? undefined,
          modes: { hints: tool ? [tool] : [], kind: 'chat', isTemporary: false },
        },
        isGone,
      );
      if (!outcome || 'turn' in outcome) return outcome && answerOf(outcome.conversation, outcome.turn);
      const { status, detail, resetsAt } = outcome;
      return { status, text: detail, isLimit: status === 429, resetsAt };
    },
    answers(id) {
      const conversation = backend.conversations.get(id);
      return conversation?.turns.map((turn) => answerOf(conversation, turn)) ?? [];
    },
    play(given, encoderOf, sink, fromNow = false) {
      const { turn } = given;
      const { drifts } = backend.conditionsAt(site);
      // A turn's last update is its end, which even a stream that opens with a snapshot sends as such.
      const skipped = fromNow ? turn.updates.length - (replyOf(turn).ending ? 1 : 0) : 0;
      const answer = { ...given };
      function advanceTo(count: number): void {
        const updates = turn.updates.slice(0, count);
        answer.reply = replyOf({ ...turn, updates });
        answer.isDrifted = drifts && updates.filter(({ kind }) => kind === 'text').length > PIECES_BEFORE_DRIFT;
      }
      advanceTo(skipped);
      const encoder = encoderOf(answer);
      sink.write(encoder.start());
      let played = 0;
      function write(update: TurnUpdate): void {
        if (++played <= skipped) return;
        const before = answer.reply;
        advanceTo(played);
        sink.write(encode(encoder, update, before) ?? []);
      }
      sink.onClose(
        playTurn(
          backend,
          turn,
          write,
          () => sink.end(),
          () => sink.drop(),
        ),
      );
    },
    stop: (id) => backend.stop(id),
    image: (id) => backend.products.offered.get(id)!.bytes,
  };
}

export async function callOf(
  server: Server,
  request: Http2ServerRequest,
  response: Http2ServerResponse,
  url: URL,
  params: string[],
): Promise<Call> {
  const bytes = await buffer(request);
  const isGone = (): boolean => response.stream.destroyed;
  function head(status: number, type: string): void {
    // Without `nosniff`, Chrome holds back the first kilobyte of plain text.
    const headers = { 'content-type': type, 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
    if (!isGone()) response.writeHead(status, headers);
  }
  const reply: Call['reply'] = (status, type, body) => (head(status, type), void response.end(body));
  return {
    url,
    method: request.method,
    params,
    bytes,
    text: () => bytes.toString(),
    json: () => JSON.parse(bytes.toString()),
    async receive(prompt) {
      const chosen = JSON.parse(String(request.headers['sim-chosen'] ?? '{}'));
      const outcome = await server.receive({ ...chosen, ...prompt }, isGone);
      if (server.conditions().throttled && !isGone()) response.setHeader('sim-throttled', 'true');
      return outcome;
    },
    reply,
    replyJson: (body, status = 200) => reply(status, 'application/json', JSON.stringify(body)),
    stream(type, framing) {
      head(200, type);
      let isOver = false;
      const end = (): void => void ((isOver = true), response.end());
      return {
        write: (frames) => frames.forEach((frame) => isOver || isGone() || response.write(framing(frame))),
        end,
        drop: end,
        // NGHTTP2_INTERNAL_ERROR.
        break: () => ((isOver = true), response.stream.close(2)),
        onClose: (listener) => (isGone() ? listener() : void response.on('close', listener)),
      };
    },
  };
}

export const socketOf = (client: WebSocket): Socket => ({
  write: (frames) => frames.forEach((frame) => client.send(JSON.stringify(frame))),
  end: () => {},
  drop: () => client.close(),
  isClosed: () => client.readyState !== client.OPEN,
  onClose: (listener) => (client.readyState === client.CLOSED ? listener() : void client.on('close', listener)),
  onMessage: (listener) => void client.on('message', (data: Buffer) => listener(JSON.parse(data.toString()) as Json)),
});
