import { numberOf, putCitations, takeCitations, wordStart } from '../../citations.ts';
import type { FileCard, Failure, Reply } from '../../conversation.ts';
import { slugOf } from './field-values.ts';
import { cardOf, endingOf, fail, isRejected, pageTurn } from './page-turns.ts';
import { request, requestJson } from './requests.ts';
import { readText, toBase64 } from './framings.ts';
import { Message, toArrays, type Fields } from './protobuf.ts';
import type { Answer, Chat, Client, Encoder, Json, Outgoing, Routes, Server, Wire } from './wire.ts';

const HOST = 'alkalimakersuite-pa.clients6.google.com';
const SERVICE = 'rpc/google.internal.alkali.applications.makersuite.v1.MakerSuiteService';
const TYPE = 'application/json+protobuf';
/** A stopped answer has no reason: its stream just ends. */
const REASONS = { stop: 1, max_tokens: 2, refused: 3, error: 5 };
const LEVELS = ['Low', 'Medium', 'High', 'Minimal'];

const statusOf = ({ text, isLimit }: Failure): string => JSON.stringify([isLimit ? 8 : 13, text]);

const byteLength = (text: string): number => new TextEncoder().encode(text).length;

/** Which words rest on which source. Offsets are in UTF-8 bytes. */
function groundingOf({ sources, reply }: Answer): Fields | undefined {
  const { plain, citations } = takeCitations(reply.text);
  const supports = citations.map(({ at, url }) => {
    const [start, words] = [wordStart(plain, at), plain.slice(wordStart(plain, at), at)];
    const from = byteLength(plain.slice(0, start));
    return { 1: { 1: 0, 2: from, 3: from + byteLength(words), 4: words }, 2: [numberOf(sources, { url }) - 1] };
  });
  return citations.length > 0
    ? { 2: sources.map(({ url, title }) => ({ 1: { 1: url, 2: title } })), 3: supports }
    : undefined;
}

function grounded(plain: string, grounding: Message): string {
  const [bytes, sources] = [new TextEncoder().encode(plain), grounding.list(2)];
  const citations = grounding.list(3).map((support) => {
    const source = sources[support.number(2, 1)]!;
    return {
      url: source.text(1, 1),
      title: source.text(1, 2),
      at: new TextDecoder().decode(bytes.subarray(0, support.number(1, 3))).length,
    };
  });
  return putCitations(plain, citations);
}

const imagePart = (server: Server, id: string): Fields => ({ 3: { 1: 'image/png', 2: toBase64(server.image(id)) } });

/** The frames are pieces of one JSON array, with nothing to part them. */
function encoder(server: Server, answer: Answer): Encoder<string> {
  let frames = 0;
  const frame = (fields: Fields): string =>
    `${frames++ > 0 ? ',' : ''}${JSON.stringify(toArrays({ 3: { 1: 12 }, 8: answer.id, ...fields }))}`;
  const parts = (...list: Fields[]): string[] => [frame({ 1: [{ 1: { 1: list, 2: 'model' } }] })];
  const text = (words: string): string[] => parts({ [answer.isDrifted ? 21 : 2]: words });
  return {
    start: () => ['[[', frame({ 1: [{ 1: null }] })],
    think: (note) => parts({ 2: note, 13: true }),
    text,
    cite: text,
    image: (id) => parts(imagePart(server, id)),
    rewrite: () => parts({ 8: { 1: 1, 2: 'print(6 * 7)' } }, { 9: { 1: 1, 2: '42' } }),
    pose: (isPosing) => [frame({ 20: isPosing ? 1 : 2 })],
    fail: (failure) => [`],${statusOf(failure)}]`],
    // The last frame has no candidate.
    end: (how) => [
      ...(how === 'interrupted' ? [] : [frame({ 1: [{ 2: REASONS[how], 8: groundingOf(answer) }] })]),
      frame({}),
      ']]',
    ],
  };
}

/** The indexes of a stored turn are not known, so these are made up. */
function storedTurns(server: Server, answer: Answer): Fields[] {
  const { turn, reply } = answer;
  const reason = reply.ending && (reply.ending === 'interrupted' ? REASONS.error : REASONS[reply.ending]);
  return [
    { 1: turn.prompt, 2: (turn.cards ?? []).map(({ name }) => ({ 1: name })), 9: 'user' },
    ...reply.notes.map((note) => ({ 1: note, 9: 'model', 20: 1 })),
    {
      1: takeCitations(reply.text).plain,
      3: reply.images.map((id) => imagePart(server, id)),
      9: 'model',
      15: groundingOf(answer),
      17: reason,
    },
  ];
}

const serve = (server: Server): Routes => ({
  async [`/\\$${SERVICE}/GenerateContent`](call) {
    const contents = new Message(call.json()).list(2);
    const parts = contents.at(-1)!.list(1);
    const fileIds = parts.filter((part) => part.has(6)).map((part) => part.text(6, 1));
    const outcome = await call.receive({ text: parts.at(-1)!.text(2), isNew: contents.length === 1, fileIds });
    if (outcome && 'turn' in outcome)
      server.play(outcome, (answer) => encoder(server, answer), call.stream<string>(TYPE, String));
    else if (outcome) call.reply(outcome.status, TYPE, `[null,${statusOf(outcome)}]`);
  },
  [`/\\$${SERVICE}/CountTokens`]: (call) => call.reply(200, TYPE, '[12]'),
  [`/\\$${SERVICE}/ResolveDriveResource`](call) {
    const turns = server.answers(call.json()[0]).flatMap((answer) => storedTurns(server, answer));
    call.reply(200, TYPE, JSON.stringify(toArrays({ 1: { 1: `prompts/${call.json()[0]}`, 14: { 1: turns } } })));
  },
});

/** The reply so far as a whole array, unless it stops in the middle of a frame. */
function parseGrowing(text: string): Json[] | undefined {
  for (const closing of ['', ']]'])
    try {
      return JSON.parse(text + closing);
    } catch {
      continue;
    }
  return undefined;
}

const imagesIn = (parts: Message[]): string[] =>
  parts.filter((part) => part.has(3)).map((part) => `data:${part.text(3, 1)};base64,${part.text(3, 2)}`);

function readFrames(root: Message): Partial<Reply> {
  const candidates = root.list(1).flatMap((frame) => frame.list(1));
  const parts = candidates.flatMap((candidate) => candidate.child(1).list(1));
  const sinceCode = parts.slice(parts.findLastIndex((part) => part.has(9)) + 1).filter((part) => !part.has(13));
  const last = candidates.at(-1) ?? new Message();
  return {
    text: grounded(sinceCode.map((part) => part.text(2) || part.text(21)).join(''), last.child(8)),
    notes: parts.filter((part) => part.has(13)).map((part) => part.text(2)),
    images: imagesIn(parts),
    posing:
      root
        .list(1)
        .findLast((frame) => frame.has(20))
        ?.number(20) === 1,
    ending: endingOf(REASONS, last.number(2)),
  };
}

function connect(chat: Chat): Client {
  const address = (method: string): string => `https://${HOST}/$${SERVICE}/${method}`;
  const post = (fields: Fields, headers = {}): Outgoing => ({
    body: JSON.stringify(toArrays(fields)),
    headers: { 'content-type': TYPE, ...headers },
    byXhr: true,
  });
  const content = (role: string, text: string, cards: FileCard[] = []): Fields => ({
    1: [...cards.map(({ id }) => ({ 6: { 1: id } })), { 2: text }],
    2: role,
  });
  return {
    async load() {
      const stored = new Message(await requestJson(address('ResolveDriveResource'), post({ 1: chat.conversationId })));
      const turns = [];
      for (const turn of stored.child(1, 14).list(1)) {
        const reply = turns.at(-1)?.reply;
        if (turn.text(9) === 'user')
          turns.push(
            pageTurn(
              crypto.randomUUID(),
              turn.text(1),
              turn.list(2).map((file) => cardOf(file.text(1))),
            ),
          );
        else if (turn.has(20)) reply!.notes.push(turn.text(1));
        else
          Object.assign(reply!, {
            text: grounded(turn.text(1), turn.child(15)),
            images: imagesIn(turn.list(3)),
            ending: endingOf(REASONS, turn.number(17)),
          });
      }
      return turns;
    },
    async send({ reply }) {
      const { model, effort } = chat.chosen();
      const history = chat.turns.flatMap((turn) => [
        content('user', turn.prompt, turn.cards),
        content('model', turn.reply.text),
      ]);
      const fields = { 1: `models/${slugOf(model)}`, 2: history.slice(0, -1) };
      // This takes the same contents, and is no send.
      void request(address('CountTokens'), post(fields));
      // The request names no conversation, so the simulator is told in its header which one to add to.
      const chosen = { 'sim-chosen': JSON.stringify({ ...chat.chosen(), conversationId: chat.conversationId }) };
      const response = await chat.post(
        address('GenerateContent'),
        post({ ...fields, 4: { 17: { 1: 1, 4: LEVELS.indexOf(effort!) + 1 } } }, chosen),
      );
      if (await isRejected(response, reply)) return;
      chat.accept();
      let text = '';
      for await (const more of readText(response)) {
        const root = parseGrowing((text += more));
        if (root) Object.assign(reply, readFrames(new Message(root)));
        if (root?.[1]) fail(reply, { text: root[1][1] });
        chat.changed();
      }
    },
  };
}

/** AI Studio: the whole history is posted, and the reply is one JSON array that grows. */
export const aistudioArrays: Wire = { hosts: [HOST], serve, connect };
