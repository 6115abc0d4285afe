import type { FileCard } from '../../conversation.ts';
import { fail } from './page-turns.ts';
import { request } from './requests.ts';
import { FrameLog } from './frame-log.ts';
import { fromBase64, readText, toBase64 } from './framings.ts';
import {
  bodyEncoder,
  commonRoutes,
  filesOf,
  IMAGE_HOST,
  loadStored,
  modelHash,
  quotaOf,
  readBody,
  type Envelope,
} from './gemini-body.ts';
import { Message, toArrays, toProtobuf, type Fields } from './protobuf.ts';
import type { Call, Chat, Client, Json, Routes, Server, Wire } from './wire.ts';

const HOST = 'geminiweb-pa.clients6.google.com';
const PATH = '/v1/processSession';
/** The query holds credentials, which must never reach a log. */
const ADDRESS = `https://${HOST}${PATH}?VER=8&key=secret-api-key&%24httpHeaders=Authorization%3ASAPISIDHASH%20secret-session-hash`;

/** One prompt's channel. */
interface Session {
  log: FrameLog<Json>;
  /** The request array of the set-up message. */
  inner?: Message;
}

const readValue = (value: string): Message =>
  new Message(value.startsWith('[') ? JSON.parse(value) : fromBase64(value));

/** Nothing parts one frame from the next. Its length is in UTF-16 units. */
function toFrame(entry: Json): string {
  const json = JSON.stringify([entry]);
  return `${json.length}\n${json}`;
}

async function* readEntries(response: Response): AsyncGenerator<[number, Json]> {
  let pending = '';
  for await (const text of readText(response))
    for (pending += text; pending.includes('\n');) {
      const start = pending.indexOf('\n') + 1;
      const end = start + Number(pending.slice(0, start));
      if (pending.length < end) break;
      yield* JSON.parse(pending.slice(start, end));
      pending = pending.slice(end);
    }
}

function envelopeOf(isBinary: boolean): Envelope<Json> {
  const payload = (message: Fields): Json => [isBinary ? toBase64(toProtobuf(message)) : toArrays(message)];
  return {
    body: (body, isOver) => payload({ 2: { 7: { 1: { 1: isOver ? 1 : 0, 4: { 4: body } } } } }),
    failure: ({ text: message, isLimit }) => ({
      __sm__: {
        status: [
          [{ error: { code: isLimit ? 429 : 500, message, status: isLimit ? 'RESOURCE_EXHAUSTED' : 'INTERNAL' } }],
        ],
      },
    }),
    closing: [payload({ 4: {} })],
  };
}

function serve(server: Server): Routes {
  const sessions = new Map<string, Session>();

  async function take(call: Call, session: Session, value: string): Promise<void> {
    const [message, { log }, envelope] = [readValue(value), session, envelopeOf(!value.startsWith('['))];
    if (message.has(1)) session.inner = message.child(1, 8, 5, 1);
    if (message.has(3)) log.write([['close']]);
    if (!message.has(2, 9)) return;
    const conversationId = session.inner!.text(72, 1).slice('c_'.length) || undefined;
    const fileIds = session
      .inner!.child(1)
      .list(4)
      .map((file) => file.text(1, 1));
    const outcome = await call.receive({
      text: message.text(2, 9, 1),
      conversationId,
      isNew: !conversationId,
      fileIds,
    });
    if (outcome && 'turn' in outcome) server.play(outcome, (answer) => bodyEncoder(answer, envelope), log);
    else if (outcome)
      log.write([
        ...(outcome.resetsAt ? [envelope.body(quotaOf(outcome, null), false)] : []),
        envelope.failure(outcome),
      ]);
  }

  return {
    ...commonRoutes(server),
    async [PATH](call) {
      const [query, form] = [call.url.searchParams, new URLSearchParams(call.text())];
      const session = sessions.get(query.get('SID') ?? '');
      if (!session) {
        const [id, log] = [crypto.randomUUID(), new FrameLog<Json>()];
        sessions.set(id, { log });
        log.write([['noop']]);
        return call.reply(200, 'text/plain', toFrame([0, ['c', id, '', 8, 14, 30_000]]));
      }
      if (call.method === 'GET')
        return session.log.read(call.stream('text/plain; charset=utf-8', toFrame), Number(query.get('AID')));
      for (let at = 0; at < Number(form.get('count')); at++) await take(call, session, form.get(`req${at}___data__`)!);
      call.reply(200, 'text/plain', '7\n[1,1,0]');
    },
  };
}

function connect(chat: Chat, isBinary: boolean): Client {
  const form = (offset: number, message: Fields) => ({
    body: new URLSearchParams({
      count: '1',
      ofs: String(offset),
      req0___data__: isBinary
        ? toBase64(toProtobuf(message)).replaceAll('+', '-').replaceAll('/', '_')
        : JSON.stringify(toArrays(message)),
    }),
    byXhr: true,
  });

  async function listen(address: string): Promise<void> {
    for (let seen = 0; ;)
      for await (const [position, payload] of readEntries(
        await request(`${address}&RID=rpc&TYPE=xmlhttp&AID=${seen}`, { byXhr: true }),
      )) {
        const [value, error, reply] = [payload[0], payload['__sm__']?.status[0][0].error, chat.turns.at(-1)?.reply];
        seen = position;
        if (value === 'close') return;
        if (value === 'noop' || !reply) continue;
        if (error) fail(reply, { text: error.message, isLimit: error.code === 429 });
        const conversationId =
          value && readBody(new Message(Array.isArray(value) ? value : fromBase64(value)).child(2, 7, 1, 4, 4), reply);
        if (conversationId) chat.accept(conversationId);
        chat.changed();
      }
  }

  /** Opens a channel and sends its set-up, whose prompt is empty. Resolves with the channel's address. */
  async function open(setUp: Fields): Promise<string> {
    const opening = await request(`${ADDRESS}&RID=1&CVER=22`, {
      body: new URLSearchParams({ count: '0' }),
      byXhr: true,
    });
    const address = `${ADDRESS}&SID=${JSON.parse((await opening.text()).split('\n')[1]!)[0][1][1]}`;
    void listen(address);
    await request(`${address}&RID=2`, form(0, setUp));
    return address;
  }
  const close = (address: string): unknown => request(`${address}&RID=4`, form(2, { 3: {} }));

  let prepared: { key: string; address: Promise<string> } | undefined;
  /** The channel that was opened during typing, or another if the model or the files have changed since. */
  function prepare(cards: FileCard[], isFollowUp: boolean): Promise<string> {
    const inner = {
      1: { 1: '', 4: filesOf(cards) },
      2: { 1: 'en' },
      72: isFollowUp ? { 1: `c_${chat.conversationId}` } : undefined,
    };
    const setUp = { 1: { 1: { 2: modelHash(chat.chosen().model) }, 8: { 5: { 1: inner } } } };
    const key = JSON.stringify(setUp);
    if (prepared?.key === key) return prepared.address;
    void prepared?.address.then(close);
    return (prepared = { key, address: open(setUp) }).address;
  }

  return {
    load: () => loadStored(chat.conversationId),
    typing: () => void (prepared ?? prepare([], chat.turns.length > 0)),
    async send({ prompt, cards, reply }) {
      const address = await prepare(cards, chat.turns.length > 1);
      prepared = undefined;
      await chat.post(`${address}&RID=3`, form(1, { 2: { 9: { 1: prompt } } }));
      await chat.until(() => reply.ending);
      close(address);
    },
  };
}

/** Gemini's newer transport: posts send, and a GET that is renewed receives. Its messages are JSON or base64 protobuf. */
export const geminiChannel = (form: 'json' | 'base64'): Wire => ({
  hosts: [HOST, IMAGE_HOST],
  serve,
  connect: (chat) => connect(chat, form === 'base64'),
});
