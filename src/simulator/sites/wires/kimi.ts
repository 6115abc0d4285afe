import { numberOf, withLinks, withMarkers } from '../../citations.ts';
import { answerId, type Failure, type Reply, type Source } from '../../conversation.ts';
import { SEARCH, slugOf, TITLE } from './field-values.ts';
import { cardOf, endingOf, fail, isRejected, pageTurn } from './page-turns.ts';
import { asJson, requestJson } from './requests.ts';
import { CONNECT_HEADER_BYTES, LAST_FRAME, readConnectFrames, toConnectFrame } from './framings.ts';
import type { Answer, Chat, Client, Encoder, Json, Routes, Server, Wire } from './wire.ts';

const SERVICE = '/apiv2/kimi.gateway.chat.v1.ChatService';
const CONNECT_JSON = 'application/connect+json';
const STATUSES = {
  stop: 'MESSAGE_STATUS_COMPLETED',
  refused: 'MESSAGE_STATUS_COMPLETED',
  interrupted: 'MESSAGE_STATUS_CANCELLED',
  max_tokens: 'MESSAGE_STATUS_TRUNCATED',
  error: 'MESSAGE_STATUS_ERROR',
};
const BUSY = 'REASON_COMPLETION_OVERLOADED';

/** A citation names its source by an id, which is not its position. */
const refId = (sources: Source[], source: Source): string => String(sources.length + 4 - numberOf(sources, source));
const markerOf = ({ sources }: Answer, source: Source): string => `[^${refId(sources, source)}^]`;

const refsOf = ({ sources }: Answer): Json => ({
  searchChunks: sources.map((source) => ({ id: refId(sources, source), base: { ...source, snippet: SEARCH.snippet } })),
});

const exceptionOf = ({ text, isLimit }: Failure): Json => ({
  error: { reason: isLimit ? BUSY : 'REASON_INTERNAL', localizedMessage: { locale: 'en-US', message: text } },
});

/** The user's message is `COMPLETED` too. */
const userMessage = ({ turn, index, conversation }: Answer): Json => ({
  id: turn.id,
  parentId: index > 0 ? answerId(conversation.turns[index - 1]!.id, 0) : conversation.id,
  role: 'user',
  status: STATUSES.stop,
  blocks: [
    { text: { content: turn.prompt } },
    ...(turn.cards ?? []).map(({ id, name }) => ({ file: { id, meta: { name } } })),
  ],
});

const assistantMessage = ({ id, turn, reply }: Answer): Json => ({
  id,
  parentId: turn.id,
  role: 'assistant',
  status: reply.ending ? STATUSES[reply.ending] : 'MESSAGE_STATUS_GENERATING',
});

const storedBlocks = (answer: Answer): Json[] =>
  [
    ...answer.reply.notes.map((content) => ({ think: { content } })),
    { text: { content: withMarkers(answer.reply.text, (source) => markerOf(answer, source)) } },
    ...(answer.reply.failure ? [{ exception: exceptionOf(answer.reply.failure) }] : []),
  ].map((block, at) => ({ id: String(at + 1), ...block }));

/** The stream's last frame, which is no event. */
const LAST = { last: {} };

const toFrame = (event: Json): Uint8Array =>
  toConnectFrame(JSON.stringify(event.last ?? event), event.last ? LAST_FRAME : 0);

function encoder(answer: Answer): Encoder<Json> {
  let [offset, blocks] = [0, 0];
  let textId: string | undefined;
  const event = (mask: string | undefined, fields: Json, op = 'set'): Json => ({
    op,
    mask,
    eventOffset: ++offset,
    ...fields,
  });
  const block = (kind: string, value: Json, id = String(++blocks)): Json =>
    event(`block.${kind}`, { block: { id, [kind]: value } });
  function text(content: string): Json[] {
    const kind = answer.isDrifted ? 'prose' : 'text';
    // The `set` that opens a block brings its first words.
    if (textId === undefined) return [block('text', { content }, (textId = String(++blocks)))];
    return [event(`block.${kind}.content`, { block: { id: textId, [kind]: { content } } }, 'append')];
  }
  const closing = (): Json[] => [
    event('message.status', { message: { id: answer.id, status: assistantMessage(answer).status } }),
    event('chat.name', { chat: { name: TITLE } }),
    { eventOffset: ++offset, done: {} },
    LAST,
  ];
  const { conversation, sources, model } = answer;
  return {
    start: () => [
      { heartbeat: {} },
      event('chat.lastRequest', { chat: { id: conversation.id, lastRequest: { options: { model: slugOf(model) } } } }),
      ...(answer.index === 0
        ? [event('message', { message: { id: conversation.id, role: 'system', status: STATUSES.stop } })]
        : []),
      event('message', { message: userMessage(answer) }),
      event('message', { message: assistantMessage(answer) }),
      ...(sources.length > 0
        ? [
            block('search', { keywords: [SEARCH.query], webPages: sources }),
            event('message.refs', { message: { id: answer.id, refs: refsOf(answer) } }),
          ]
        : []),
    ],
    think: (content) => [block('think', { content })],
    text,
    cite: (words, source) => text(words + markerOf(answer, source)),
    rewrite: () => (textId === undefined ? [] : [block('text', { content: '' }, textId)]),
    pose: (isPosing) => [{ heartbeat: { isPosing } }],
    fail: (failure) => [block('exception', exceptionOf(failure)), ...closing()],
    end: closing,
  };
}

const serve = (server: Server): Routes => ({
  async [`${SERVICE}/Chat`](call) {
    const { chatId, message } = JSON.parse(new TextDecoder().decode(call.bytes.subarray(CONNECT_HEADER_BYTES)));
    const fileIds = message.blocks.flatMap((block: Json) => block.file?.id ?? []);
    const outcome = await call.receive({
      text: message.blocks[0].text.content,
      conversationId: chatId || undefined,
      isNew: !chatId,
      fileIds,
    });
    if (outcome && 'turn' in outcome) server.play(outcome, encoder, call.stream(CONNECT_JSON, toFrame));
    else if (outcome?.isLimit) {
      const error = {
        code: 'resource_exhausted',
        message: outcome.text,
        details: [{ debug: exceptionOf(outcome).error }],
      };
      call.reply(200, CONNECT_JSON, toFrame({ last: { error } }));
    } else if (outcome) call.replyJson({ code: 'unknown', message: outcome.text }, outcome.status);
  },
  [`${SERVICE}/ListMessages`]: (call) =>
    call.replyJson({
      messages: server
        .answers(call.json().chatId)
        .flatMap((answer) => [
          userMessage(answer),
          { ...assistantMessage(answer), blocks: storedBlocks(answer), refs: refsOf(answer) },
        ]),
    }),
});

function readMessage({ blocks, refs, status }: Json): Partial<Reply> {
  const contents = (kind: string): string[] => blocks.flatMap((block: Json) => block[kind]?.content ?? []);
  return {
    text: withLinks(
      contents('text').join(''),
      /\[\^(\d+)\^\]/g,
      (id) => refs?.searchChunks.find((chunk: Json) => chunk.id === id)?.base,
    ),
    notes: contents('think'),
    error: blocks.find((block: Json) => block.exception)?.exception.error.localizedMessage.message ?? null,
    ending: endingOf(STATUSES, status),
  };
}

const connect = (chat: Chat): Client => ({
  async load() {
    const messages: Json[] = (await requestJson(`${SERVICE}/ListMessages`, asJson({ chatId: chat.conversationId })))
      .messages;
    return messages.flatMap(({ id, role, blocks: [first, ...files] }, at) =>
      role === 'user'
        ? pageTurn(
            id,
            first.text.content,
            files.map(({ file }: Json) => cardOf(file.meta.name)),
            readMessage(messages[at + 1]),
          )
        : [],
    );
  },
  async send({ prompt, cards, reply }) {
    const body = toFrame({
      chatId: chat.turns.length > 1 ? chat.conversationId : '',
      scenario: 'SCENARIO_K2D5',
      tools: [{ type: 'TOOL_TYPE_SEARCH', search: {} }],
      message: {
        parentId: '',
        role: 'user',
        blocks: [{ text: { content: prompt } }, ...cards.map(({ id }) => ({ file: { id } }))],
      },
      options: { thinking: false, model: slugOf(chat.chosen().model) },
    });
    const response = await chat.post(`${SERVICE}/Chat`, { body, headers: { 'content-type': CONNECT_JSON } });
    if (await isRejected(response, reply)) return;
    const own: Json = { blocks: [] };
    for await (const { payload } of readConnectFrames(response)) {
      const { op, chat: named, message, block, heartbeat, error } = JSON.parse(new TextDecoder().decode(payload));
      if (named?.id) chat.accept(named.id);
      if (message && (message.role === 'assistant' || message.id === own.id)) Object.assign(own, message);
      if (op === 'append') own.blocks[block.id - 1].text.content += (block.text ?? block.prose).content;
      else if (block) own.blocks[block.id - 1] = block;
      Object.assign(reply, readMessage(own), { posing: heartbeat?.isPosing ?? reply.posing });
      if (error) fail(reply, { text: error.message, isLimit: true });
      chat.changed();
    }
  },
});

/** Kimi: Connect frames of JSON, for the send as well as the reply. */
export const kimiConnect: Wire = { serve, connect };
