import type { Failure } from '../../conversation.ts';
import { fail, isRejected } from './page-turns.ts';
import {
  bodyEncoder,
  CLOSING_CHUNKS,
  commonRoutes,
  filesOf,
  IMAGE_HOST,
  loadStored,
  modelHash,
  PREAMBLE,
  quotaOf,
  readBody,
  readItems,
  toChunk,
  type Envelope,
} from './gemini-body.ts';
import { Message, toArrays, type Fields } from './protobuf.ts';
import type { Chat, Client, Json, Routes, Server, Wire } from './wire.ts';

const SEND_PATH = '/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate';
const [USAGE_LIMIT, PASSING_FAULT] = [1037, 1013];

/** A body with no candidate keeps its later fields in an object, under their numbers. */
function arraysOf(body: Fields): Json[] {
  const arrays = toArrays(body);
  if (body[5] ?? body[60]) return arrays;
  const later = arrays.flatMap((value, index) => (index > 1 && value !== null ? [[index + 1, value]] : []));
  return [...arrays.slice(0, 2), { ...Object.fromEntries(later), 44: true }];
}

const envelope: Envelope<Json[]> = {
  body: (body) => [['wrb.fr', null, JSON.stringify(arraysOf(body))]],
  failure({ text, isLimit }: Failure) {
    const details = [
      'type.googleapis.com/assistant.boq.bard.application.BardErrorInfo',
      [isLimit ? USAGE_LIMIT : PASSING_FAULT],
    ];
    return [['wrb.fr', null, null, null, null, [isLimit ? 8 : 13, text, [details]]]];
  },
  closing: CLOSING_CHUNKS,
};

const serve = (server: Server): Routes => ({
  ...commonRoutes(server),
  async [SEND_PATH](call) {
    const inner = new Message(JSON.parse(JSON.parse(new URLSearchParams(call.text()).get('f.req')!)[1]));
    const conversationId = inner.text(3, 1).slice('c_'.length) || undefined;
    const fileIds = inner
      .child(1)
      .list(4)
      .map((file) => file.text(1, 1));
    const outcome = await call.receive({ text: inner.text(1, 1), conversationId, isNew: !conversationId, fileIds });
    if (!outcome) return;
    if ('status' in outcome && !outcome.isLimit) return call.reply(outcome.status, 'text/plain', outcome.text);
    const sink = call.stream('application/json; charset=utf-8', (items: Json[] | string) =>
      Array.isArray(items) ? toChunk(items) : items,
    );
    sink.write([PREAMBLE]);
    if ('turn' in outcome) return server.play<Json[]>(outcome, (answer) => bodyEncoder(answer, envelope), sink);
    const quota = outcome.resetsAt ? [envelope.body(quotaOf(outcome, null), false)] : [];
    sink.write([...quota, envelope.failure(outcome), ...envelope.closing]);
    sink.end();
  },
});

const connect = (chat: Chat): Client => ({
  load: () => loadStored(chat.conversationId),
  async send({ prompt, cards, reply }) {
    const ids =
      chat.turns.length > 1 ? { 1: `c_${chat.conversationId}`, 2: 'r_0', 3: 'rc_0' } : { 1: '', 2: '', 3: '' };
    // Field 4 is a token that must never reach a log.
    const inner = toArrays({
      1: { 1: prompt, 2: 0, 4: filesOf(cards) },
      2: { 1: 'en' },
      3: ids,
      4: '!secret-request-token',
    });
    const response = await chat.post(`${SEND_PATH}?rt=c`, {
      body: new URLSearchParams({ 'f.req': JSON.stringify([null, JSON.stringify(inner)]), at: 'secret-form-token' }),
      headers: { 'x-goog-ext-525001261-jspb': JSON.stringify([1, null, null, null, modelHash(chat.chosen().model)]) },
      byXhr: true,
    });
    if (await isRejected(response, reply)) return;
    for await (const [, , body, , , error] of readItems(response)) {
      const conversationId = body && readBody(new Message(JSON.parse(body)), reply);
      if (conversationId) chat.accept(conversationId);
      if (error) fail(reply, { text: error[1], isLimit: error[2][0][1][0] === USAGE_LIMIT });
      chat.changed();
    }
  },
});

/** Gemini's oldest transport: a form that is answered with snapshots. */
export const geminiStreamGenerate: Wire = { hosts: [IMAGE_HOST], serve, connect };
