import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { readSend } from '../../src/providers/wire/reader.ts';
import type { Outgoing, Parser } from '../../src/providers/wire/types.ts';
import type { Stream } from './reader-laws.ts';

// Turns in the formats of Gemini, AI Studio, Grok, x.com, Perplexity and Kimi, for their tests and the benchmark.

export interface Turn {
  site: string;
  outgoing: Outgoing;
  streams: Stream[];
}

export const sendOf = ({ site, outgoing }: Omit<Turn, 'streams'>) => readSend(providerNamed(site).wire, outgoing);
export const parserOf = (turn: Turn) => (): Parser =>
  providerNamed(turn.site).wire.parseReply(sendOf(turn)!, turn.outgoing);
export const storedParser = (site: string, prompt: string) => (): Parser =>
  providerNamed(site).wire.parseStored((stored) => stored.includes(prompt));

/** The turn as the hub would record it, with each HTTP reply in chunks of this many bytes. */
export function eventsOf({ outgoing, streams }: Turn, chunkBytes = 4096): TrafficEvent[] {
  const body = outgoing.body.toString('base64');
  const recorded = streams.flatMap(({ source, chunks }, index): TrafficEvent[] => {
    const [id, buffers] = [String(index), chunks.map((chunk) => Buffer.from(chunk))];
    if (source.via === 'socket')
      return [
        { kind: 'frameSent', id, body },
        ...buffers.map((frame, at) => ({
          kind: 'frame' as const,
          id,
          bytes: frame.toString('base64'),
          isText: true,
          at,
        })),
      ];
    const bytes = Buffer.concat(buffers);
    return [
      { kind: 'request', id, method: source.method, url: source.url, ...(source.isSend && { body }) },
      { kind: 'response', id, status: 200, isSized: false, mimeType: 'text/plain' },
      ...Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, n) => ({
        kind: 'data' as const,
        id,
        bytes: bytes.toString('base64', n * chunkBytes, (n + 1) * chunkBytes),
      })),
      { kind: 'end', id },
    ];
  });
  return [{ kind: 'armed' }, ...recorded];
}

const json = JSON.stringify;
export const lines = (...values: unknown[]) => values.map((value) => `${json(value)}\n`).join('');
export const post = (url: string, body: string | Buffer): Outgoing => ({
  via: 'http',
  method: 'POST',
  url,
  body: Buffer.from(body),
});
export const httpTurn = (site: string, url: string, body: string | Buffer, chunks: Stream['chunks']): Turn => ({
  site,
  outgoing: post(url, body),
  streams: [{ source: { via: 'http', isSend: true, method: 'POST', url }, chunks }],
});

/** An array with these values at these indexes, and null at the others. */
export function sparse(values: Record<number, unknown>): unknown[] {
  const length = Math.max(...Object.keys(values).map(Number)) + 1;
  return Array.from({ length }, (_, index) => values[index] ?? null);
}

/** Google's arrays as protobuf. A list of one message is written as `repeated(message)`. */
export function protobuf(message: unknown[]): Uint8Array {
  const writer = new BinaryWriter();
  for (const [index, given] of message.entries())
    for (const value of given instanceof Repeated ? given.items : [given]) {
      if (typeof value === 'number') writer.tag(index + 1, WireType.Varint).int64(value);
      if (typeof value === 'string') writer.tag(index + 1, WireType.LengthDelimited).string(value);
      if (Array.isArray(value)) writer.tag(index + 1, WireType.LengthDelimited).bytes(protobuf(value));
    }
  return writer.finish();
}

export function connectFrame(payload: Uint8Array, flags = 0): Buffer {
  const head = Buffer.of(flags, 0, 0, 0, 0);
  head.writeUInt32BE(payload.length, 1);
  return Buffer.concat([head, payload]);
}

export class Repeated {
  constructor(readonly items: unknown[]) {}

  toJSON() {
    return this.items;
  }
}

export const TOWN = 'Ouagadougou';
export const GEMINI_ID = '2e94bd88ca0dc9a5';
const GEMINI = 'https://gemini.google.com/_/BardChatUi/data';
export const CHANNEL = 'https://geminiweb-pa.clients6.google.com/v1/processSession';

export const gemini = {
  candidate: (text: string, state: number, more = {}) =>
    sparse({ 0: 'rc_1', 1: [text], 8: [state], 37: [['Let me think.']], ...more }),
  body: (...candidates: unknown[]) =>
    sparse({ 1: [`c_${GEMINI_ID}`, 'r_1'], 4: new Repeated(candidates), 5: [TOWN], 42: '3.5 Flash' }),
  snapshots(pieces: string[]) {
    let text = '';
    return pieces.map((piece, at) => gemini.body(gemini.candidate((text += piece), at < pieces.length - 1 ? 1 : 2)));
  },
  item: (body: unknown, rpc: string | null = null) => ['wrb.fr', rpc, json(body)],
  batch: (...items: unknown[]) => [")]}'\n\n", ...items.map((item) => `${json([item]).length + 2}\n${json([item])}\n`)],
  turn: (prompt: string, items: unknown[], inner = {}) =>
    httpTurn(
      'gemini',
      `${GEMINI}/assistant.lamda.BardFrontendService/StreamGenerate`,
      new URLSearchParams({
        'f.req': json([null, json(sparse({ 0: [prompt], 2: ['', '', ''], ...inner }))]),
      }).toString(),
      gemini.batch(...items, ['di', 38], ['e', 34]),
    ),
  storedUrl: `${GEMINI}/batchexecute`,

  content: (body: unknown) => [null, sparse({ 6: [[0, null, null, [null, null, null, body]]] })],
  frames: (payloads: unknown[]) =>
    payloads.map((payload, n) => json([[n, payload]])).map((one) => `${one.length}\n${one}`),
  receiving: (payloads: unknown[]): Stream => ({
    source: { via: 'http', isSend: false, method: 'GET', url: CHANNEL },
    chunks: gemini.frames(payloads),
  }),
  form: (...values: string[]) =>
    `count=${values.length}&ofs=1&${new URLSearchParams(values.map((value, n): [string, string] => [`req${n}___data__`, value])).toString()}`,
  prompt: (text: string) => [null, sparse({ 0: 1, 8: [text] })],
  channelTurn(prompt: string, messages: unknown[][], encoding?: 'base64' | 'base64url'): Turn {
    const encoded = (message: unknown[]) => Buffer.from(protobuf(message)).toString(encoding);
    const form = gemini.form(encoding ? encoded(gemini.prompt(prompt)) : json(gemini.prompt(prompt)));
    const payloads = [[[]], ...messages, [null, null, null, []]].map((one) => [encoding ? encoded(one) : one]);
    const turn = httpTurn('gemini', CHANNEL, form, ['8\n[1,1,7]\n']);
    return { ...turn, streams: [...turn.streams, gemini.receiving([['noop'], ...payloads, ['close']])] };
  },
};

const STUDIO =
  'https://alkalimakersuite-pa.clients6.google.com/$rpc/google.internal.alkali.applications.makersuite.v1.MakerSuiteService';

export const studio = {
  url: (method: string) => `${STUDIO}/${method}`,
  frame: (parts: unknown[] | null, more = {}) => sparse({ 0: [sparse({ 0: [parts, 'model'], ...more })], 7: 'resp1' }),
  request: (prompt: string) =>
    json([
      'models/gemini-3.5-flash',
      [
        [[[null, 'Earlier']], 'user'],
        [[[null, 'Yes']], 'model'],
        [[sparse({ 5: ['drive1'] }), [null, prompt]], 'user'],
      ],
      null,
      sparse({ 16: [1, null, null, 3] }),
    ]),
  turn: (prompt: string, root: unknown) =>
    httpTurn('aistudio', studio.url('GenerateContent'), studio.request(prompt), [json(root)]),
};

export const GROK_ID = '495b3f4a-b882-4ce6-b5c9-ee5d317c6d3b';

export const grok = {
  url: (path: string) => `https://grok.com/rest/app-chat/conversations/${path}`,
  frame: (type: string, event = {}) => json({ session_id: 's1', event: { type, ...event } }),
  item: (text: string) => ({ role: 'user', x_grok: { input_chunks: [{ text: { text } }] } }),
  chunk: (chunk: unknown, id = 'r1') => grok.frame('response.chunk', { response_id: id, chunk }),
  text: (text: string, channel = 'CHANNEL_ASSISTANT_RESPONSE') => ({ text: { text, channel } }),
  done: (status = 'completed') => grok.frame('response.done', { response: { id: 'r1', status } }),
  socketTurn: (prompt: string, frames: string[]): Turn => ({
    site: 'grok',
    outgoing: { via: 'socket', body: Buffer.from(grok.frame('conversation.item.create', { item: grok.item(prompt) })) },
    streams: [
      {
        source: { via: 'socket', isSend: true },
        isOpen: true,
        chunks: [
          grok.frame('conversation.attached', { conversation: { id: GROK_ID } }),
          grok.frame('conversation.item.added', { item: grok.item(prompt) }),
          grok.frame('response.created', { response: { id: 'r1', x_grok: { model: 'grok-4' } } }),
          grok.chunk(grok.text('Thinking', 'CHANNEL_ASSISTANT_NOTETAKER_HEADER')),
          ...frames,
        ],
      },
    ],
  }),
  update: (response: object) => lines({ result: { response: { responseId: 'r1', ...response } } }),
  restTurn: (prompt: string, chunks: string[]) =>
    httpTurn('grok', grok.url('new'), json({ message: prompt, modeId: 'fast' }), [
      lines({ result: { conversation: { conversationId: GROK_ID } } }),
      grok.update({ token: 'Hmm', isThinking: true }),
      ...chunks,
    ]),
  tag: (id: string) =>
    `<grok:render card_id="${id}" card_type="citation_card"><argument name="citation_id">0</argument></grok:render>`,
};

export const x = {
  url: 'https://grok.x.com/2/grok/add_response.json',
  text: (message: string) => lines({ result: { message, messageTag: 'final' } }),
  turn: (prompt: string, chunks: string[]) =>
    httpTurn(
      'grok-x',
      x.url,
      json({
        conversationId: '77',
        grokModelOptionId: 'grok-4',
        responses: [
          { message: 'Earlier', sender: 1 },
          { message: 'Yes', sender: 2 },
          { message: prompt, sender: 1 },
        ],
      }),
      [
        lines({ conversationId: '77', userChatItemId: '1', agentChatItemId: '2' }),
        lines({ result: { message: 'Thinking', messageTag: 'header', isThinking: true } }),
        ...chunks,
      ],
    ),
};

export const THREAD = '00000000-0000-4000-8000-000000000001';
export const WRITE_TOKEN = 'rw7Qx2LmZ9';

export const perplexity = {
  url: 'https://www.perplexity.ai/rest/sse/perplexity_ask',
  entry: (blocks: unknown[], more = {}) => ({
    backend_uuid: 'b1',
    thread_url_slug: THREAD,
    display_model: 'turbo',
    read_write_token: WRITE_TOKEN,
    status: 'PENDING',
    text_completed: false,
    final_sse_message: false,
    blocks,
    ...more,
  }),
  last: (blocks: unknown[], more = {}) =>
    perplexity.entry(blocks, { status: 'COMPLETED', text_completed: true, final_sse_message: true, ...more }),
  asked: (block: object) => ({ intended_usage: 'ask_text', markdown_block: block }),
  steps: (payload: object) => ({
    steps: [{ items: [{ type: 'WORKFLOW_ITEM_TEXT', payload: { text_payload: { variant: 'answer', ...payload } } }] }],
  }),
  workflow: (text: string) => ({ intended_usage: 'workflow_root', workflow_block: perplexity.steps({ text }) }),
  patch: (op: string, path: string, value: unknown) =>
    perplexity.entry([
      { intended_usage: 'workflow_root', diff_block: { field: 'workflow_block', patches: [{ op, path, value }] } },
    ]),
  patches: (pieces: string[]) => [
    perplexity.patch('replace', '', perplexity.steps({ text: '', chunks: [] })),
    ...pieces.map((piece, n) => perplexity.patch('add', `/steps/0/items/0/payload/text_payload/chunks/${n}`, piece)),
  ],
  events: (entries: unknown[]) => entries.map((entry) => `event: message\r\ndata: ${json(entry)}\r\n\r\n`),
  turn: (prompt: string, entries: unknown[]) =>
    httpTurn('perplexity', perplexity.url, json({ query_str: prompt, params: { model_preference: 'turbo' } }), [
      ...perplexity.events(entries),
      'event: end_of_stream\r\ndata: {}\r\n\r\n',
    ]),
};

export const KIMI_ID = 'd2i70l0l3dcesrju6ur0';

export const kimi = {
  url: (method: string) => `https://www.kimi.com/apiv2/kimi.gateway.chat.v1.ChatService/${method}`,
  frame: (value: unknown, flags = 0) => connectFrame(Buffer.from(json(value)), flags),
  texts: (pieces: string[], id = '2') =>
    pieces.map((content, n) => ({
      ...(n === 0 ? { op: 'set', mask: 'block.text' } : { op: 'append', mask: 'block.text.content' }),
      block: { id, text: { content } },
    })),
  status: (suffix: string, id = 'a1') => ({
    op: 'set',
    mask: 'message.status',
    message: { id, status: `MESSAGE_STATUS_${suffix}` },
  }),
  turn(prompt: string, events: object[], last = {}): Turn {
    const message = { role: 'user', blocks: [{ file: { id: 'f1' } }, { text: { content: prompt } }] };
    const opening = [
      { op: 'set', chat: { id: KIMI_ID, lastRequest: { options: { model: 'k2' } } } },
      { op: 'set', mask: 'message', message: { ...message, id: 'u1', status: 'MESSAGE_STATUS_COMPLETED' } },
      { op: 'set', mask: 'message', message: { id: 'a1', role: 'assistant', status: 'MESSAGE_STATUS_GENERATING' } },
      { heartbeat: {} },
      { op: 'set', mask: 'block.think', block: { id: '1', think: { content: 'Hmm' } } },
    ];
    return httpTurn('kimi', kimi.url('Chat'), kimi.frame({ chatId: '', message }), [
      ...[...opening, ...events].map((event, eventOffset) => kimi.frame({ eventOffset, ...event })),
      kimi.frame(last, 2),
    ]);
  },
};

/** For each transport, a turn whose answer comes in these pieces and ends normally. */
export const wholeTurns: Record<string, (prompt: string, pieces: string[]) => Turn> = {
  'Gemini, StreamGenerate': (prompt, pieces) =>
    gemini.turn(
      prompt,
      gemini.snapshots(pieces).map((body) => gemini.item(body)),
    ),
  'Gemini, channel in JSON': (prompt, pieces) =>
    gemini.channelTurn(prompt, gemini.snapshots(pieces).map(gemini.content)),
  'Gemini, channel in protobuf': (prompt, pieces) =>
    gemini.channelTurn(prompt, gemini.snapshots(pieces).map(gemini.content), 'base64'),
  'AI Studio': (prompt, pieces) =>
    studio.turn(prompt, [
      [
        studio.frame([sparse({ 1: 'Hmm', 12: 1 })]),
        ...pieces.map((piece) => studio.frame([[null, piece]])),
        studio.frame(null, { 1: 1 }),
        [null, null, [9, 9]],
      ],
    ]),
  'Grok, socket': (prompt, pieces) =>
    grok.socketTurn(prompt, [...pieces.map((piece) => grok.chunk(grok.text(piece))), grok.done()]),
  'Grok, REST': (prompt, pieces) =>
    grok.restTurn(prompt, [
      ...pieces.map((token) => grok.update({ token, messageTag: 'final' })),
      grok.update({ modelResponse: { responseId: 'r1', message: pieces.join(''), partial: false } }),
    ]),
  'Grok on X': (prompt, pieces) => x.turn(prompt, pieces.map(x.text)),
  'Perplexity, chunks': (prompt, pieces) =>
    perplexity.turn(prompt, [
      ...pieces.map((piece, n) => perplexity.entry([perplexity.asked({ chunks: [piece], chunk_starting_offset: n })])),
      perplexity.last([perplexity.asked({ answer: pieces.join(''), chunks: pieces, chunk_starting_offset: 0 })]),
    ]),
  'Perplexity, patches': (prompt, pieces) =>
    perplexity.turn(prompt, [...perplexity.patches(pieces), perplexity.last([perplexity.workflow(pieces.join(''))])]),
  Kimi: (prompt, pieces) => kimi.turn(prompt, [...kimi.texts(pieces), kimi.status('COMPLETED'), { done: {} }]),
};
