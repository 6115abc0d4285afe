import { putCitations, takeCitations } from '../../citations.ts';
import type { FileCard, Failure, Reply } from '../../conversation.ts';
import { TITLE, unixSeconds } from './field-values.ts';
import { cardOf, pageTurn } from './page-turns.ts';
import { request } from './requests.ts';
import { readLines } from './framings.ts';
import { Message, toArrays, type Fields } from './protobuf.ts';
import type { Answer, Encoder, Json, PageTurn, Routes, Server } from './wire.ts';

// What Gemini's transports have in common: the request array, the reply array and the stored conversation.

export const IMAGE_HOST = 'lh3.googleusercontent.com';
export const PREAMBLE = ")]}'\n\n";
const STORED_PATH = '/_/BardChatUi/data/batchexecute';
const STORED_RPC = 'hNvQHb';
const [RUNNING, FINISHED] = [1, 2];
/** The reply says where the user is. It must never reach a log. */
const TOWN = { 1: 'Simulated Town, Nowhere', 2: 'SWML_DESCRIPTION_FROM_YOUR_INTERNET_ADDRESS' };

/** A model's hash: 16 hexadecimal digits that say nothing of its name. */
export const modelHash = (label: string | null): string =>
  (label ?? '')
    .split('')
    .reduce((hash, letter) => BigInt.asUintN(60, hash * 1_000_003n + BigInt(letter.charCodeAt(0))), 1n)
    .toString(16)
    .padStart(16, 'e');

const keyOf = (id: string): string => id.replaceAll('-', '').slice(0, 16);
const idsOf = ({ conversation, turn }: Answer): Fields => ({ 1: `c_${conversation.id}`, 2: `r_${keyOf(turn.id)}` });

export const filesOf = (cards: FileCard[]): Fields[] =>
  cards.map(({ id, name, type }) => ({ 1: { 1: id, 4: type }, 2: name }));

/** A candidate holds the whole text so far. Every ending has the same status. */
function candidateOf({ id, reply, isDrifted }: Answer): Fields {
  const { plain, citations } = takeCitations(reply.text);
  const placeholders = reply.images.map((_, at) => `\n\nhttp://googleusercontent.com/image_generation_content/${at}`);
  return {
    1: `rc_${keyOf(id)}`,
    [isDrifted ? 45 : 2]: { 1: plain + placeholders.join('') },
    // Where a real reply keeps a citation is not known, so this has a name and no address, as the page does.
    3: { 1: citations.map(({ at, title }) => ({ 1: at, 2: title })) },
    9: { 1: reply.ending ? FINISHED : RUNNING },
    10: 'en',
    13: {
      7: { 1: 0 },
      8:
        reply.images.length > 0
          ? { 1: reply.images.map((image) => ({ 1: { 4: { 4: `https://${IMAGE_HOST}/gg/${image}` } } })) }
          : {},
    },
    38: reply.notes.length > 0 ? { 1: { 1: reply.notes.join('\n\n') } } : undefined,
  };
}

function readCandidate(candidate: Message): Partial<Reply> {
  const text = (candidate.text(2, 1) || candidate.text(45, 1)).replaceAll(
    /\n\nhttp:\/\/googleusercontent\.com\/\w+\/\d+/g,
    '',
  );
  const citations = candidate
    .child(3)
    .list(1)
    .map((cited) => ({ at: cited.number(1), title: cited.text(2), url: 'https://unknown.example/' }));
  return {
    text: putCitations(text, citations),
    notes: candidate.has(38) ? [candidate.text(38, 1, 1)] : [],
    images: candidate
      .child(13, 8)
      .list(1)
      .map((image) => image.text(1, 4, 4)),
    ending: candidate.number(9, 1) === FINISHED ? 'stop' : null,
  };
}

/** Reads a reply array into a reply, and returns the conversation that it names. */
export function readBody(body: Message, reply: Reply): string {
  for (const candidate of body.list(5)) Object.assign(reply, readCandidate(candidate));
  if (body.has(60)) reply.posing = body.number(60) === 1;
  return body.text(2, 1).slice('c_'.length);
}

/** How one transport wraps reply arrays, and ends. */
export interface Envelope<Frame> {
  body(body: Fields, isOver: boolean): Frame;
  failure(failure: Failure): Frame;
  closing: Frame[];
}

export const quotaOf = ({ resetsAt }: Failure, model: string | null): Fields => ({
  28: { 1: [{ 2: 1, 3: 1, 4: { 1: unixSeconds(resetsAt) }, 5: 80, 6: 0 }], 2: modelHash(model) },
});

export function bodyEncoder<Frame>(answer: Answer, envelope: Envelope<Frame>): Encoder<Frame> {
  const body = (fields: Fields): Frame => envelope.body({ 2: idsOf(answer), ...fields }, !!answer.reply.ending);
  const snapshot = (more?: Fields): Frame[] => [body({ 5: [candidateOf(answer)], 6: TOWN, ...more })];
  const grown = (): Frame[] => snapshot();
  const allowance = { 28: { 1: [{ 2: 1, 3: 1, 4: { 1: unixSeconds(Date.now() + 3_600_000) }, 5: 80, 6: 79 }] } };
  return {
    start: grown,
    think: grown,
    text: grown,
    cite: grown,
    image: grown,
    rewrite: grown,
    pose: (isPosing) => [body({ 60: isPosing ? 1 : 2 })],
    fail: (failure) => [
      ...(failure.resetsAt ? [body(quotaOf(failure, answer.model))] : []),
      envelope.failure(failure),
      ...envelope.closing,
    ],
    end: () => [
      ...snapshot({ 40: modelHash(answer.model), 43: answer.model }),
      body({ 11: { 1: TITLE } }),
      body(allowance),
      body({ 26: 'a-closing-token' }),
      ...envelope.closing,
    ],
  };
}

/** A line of JSON after its length, which is in UTF-16 units and counts both line breaks. */
export function toChunk(items: Json[]): string {
  const json = JSON.stringify(items);
  return `${json.length + 2}\n${json}\n`;
}

export const CLOSING_CHUNKS: Json[][] = [
  [
    ['di', 382],
    ['af.httprm', 382, '-1234567890123456789', 33],
  ],
  [['e', 34, null, null, 4608]],
];

/** The data items of a reply that is made of such chunks. */
export async function* readItems(response: Response): AsyncGenerator<Json[]> {
  for await (const line of readLines(response)) if (line.startsWith('[["wrb.fr"')) yield* JSON.parse(line);
}

export const commonRoutes = (server: Server): Routes => ({
  [STORED_PATH](call) {
    const [[[, asked]]] = JSON.parse(new URLSearchParams(call.text()).get('f.req')!);
    const turns = server.answers(JSON.parse(asked)[0].slice('c_'.length)).map((answer) => ({
      1: idsOf(answer),
      3: { 1: { 1: answer.turn.prompt, 5: filesOf(answer.turn.cards ?? []) }, 5: modelHash(answer.model) },
      4: { 1: [candidateOf(answer)], 4: `rc_${keyOf(answer.id)}`, 22: answer.model },
    }));
    const item = [
      'wrb.fr',
      STORED_RPC,
      JSON.stringify(toArrays({ 1: turns.toReversed() })),
      null,
      null,
      null,
      'generic',
    ];
    call.reply(200, 'application/json; charset=utf-8', PREAMBLE + [[item], ...CLOSING_CHUNKS].map(toChunk).join(''));
  },
  '/gg/(.+)': (call) => call.reply(200, 'image/png', server.image(call.params[0]!)),
});

export async function loadStored(conversationId: string): Promise<PageTurn[]> {
  const body = new URLSearchParams({
    'f.req': JSON.stringify([[[STORED_RPC, JSON.stringify([`c_${conversationId}`, 10]), null, 'generic']]]),
  });
  let turns: Message[] = [];
  for await (const item of readItems(await request(`${STORED_PATH}?rpcids=${STORED_RPC}`, { body, byXhr: true })))
    turns = new Message(JSON.parse(item[2])).list(1);
  return turns.toReversed().map((turn) => {
    const cards = turn
      .child(3, 1)
      .list(5)
      .map((file) => cardOf(file.text(2), file.text(1, 4)));
    return pageTurn(
      turn.text(1, 2).slice('r_'.length),
      turn.text(3, 1, 1),
      cards,
      readCandidate(turn.child(4).list(1)[0]!),
    );
  });
}
