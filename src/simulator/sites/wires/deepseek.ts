import { numberOf, withLinks, withMarkers } from '../../citations.ts';
import type { Failure, Reply, Source } from '../../conversation.ts';
import { SEARCH, TITLE } from './field-values.ts';
import { endingOf, fail, isRejected, pageTurn } from './page-turns.ts';
import { asJson, request, requestJson } from './requests.ts';
import { readSse, SSE, toSse, type SseEvent } from './framings.ts';
import type { Answer, Chat, Client, Encoder, Json, Outgoing, Routes, Server, Wire } from './wire.ts';

const CHAT = '/api/v0/chat';
const STATUSES = {
  stop: 'FINISHED',
  max_tokens: 'INCOMPLETE',
  interrupted: 'INCOMPLETE',
  error: 'INCOMPLETE',
  refused: 'CONTENT_FILTER',
};
const STOCK_REFUSAL = "Sorry, that's beyond my current scope. Let's talk about something else.";
const CLOSE: SseEvent = ['close', { click_behavior: 'none', auto_resume: false }];
/** The id of a message's first fragment, which is its search if it has one. Each page that was opened follows. */
const SEARCH_ID = 1;

const modelType = (label: string | null): string => (label === 'Expert' ? 'expert' : 'default');

const ready = (index: number, model: string | null): SseEvent => [
  'ready',
  { request_message_id: 2 * index + 1, response_message_id: 2 * index + 2, model_type: modelType(model) },
];

const hint = ({ text, isLimit }: Failure): SseEvent => [
  'hint',
  {
    type: 'error',
    content: text,
    clear_response: true,
    finish_reason: isLimit ? 'rate_limit_reached' : 'server_error',
  },
];

/** The newer replies cite a page that was opened, and the older ones a result of the search. */
const markerOf = ({ sources }: Answer, source: Source, isOlder: boolean): string =>
  isOlder ? `[citation:${numberOf(sources, source)}]` : `[reference:${numberOf(sources, source) - 1}]`;

const referenceTo = ({ sources }: Answer, source: Source): Json => ({
  id: SEARCH_ID + numberOf(sources, source),
  type: 'TOOL_OPEN',
});

/** The assistant's message as it stands. Its stream is edits of this document. */
function messageOf(answer: Answer, isOlder: boolean): Json {
  const { index, sources, reply } = answer;
  const results = sources.map((source, at) => ({ ...source, snippet: SEARCH.snippet, cite_index: at + 1 }));
  const content = withMarkers(reply.text, (source) => markerOf(answer, source, isOlder));
  const fragments = [
    ...(sources.length > 0
      ? [{ type: 'TOOL_SEARCH', content: null, queries: [{ query: SEARCH.query }], results }]
      : []),
    ...(isOlder ? [] : sources.map((result) => ({ type: 'TOOL_OPEN', result }))),
    ...reply.notes.map((note) => ({ type: 'THINK', content: note, references: [] })),
    ...(content
      ? [{ type: 'RESPONSE', content, references: isOlder ? [] : sources.map((source) => referenceTo(answer, source)) }]
      : []),
  ];
  return {
    message_id: 2 * index + 2,
    parent_id: 2 * index + 1,
    model: '',
    role: 'ASSISTANT',
    status: reply.ending ? STATUSES[reply.ending] : 'WIP',
    files: [],
    fragments: (reply.ending === 'refused' ? [{ type: 'TEMPLATE_RESPONSE', content: STOCK_REFUSAL }] : fragments).map(
      (fragment, at) => ({ id: SEARCH_ID + at, ...fragment, stage_id: 1 }),
    ),
  };
}

function encoder(answer: Answer, isOlder: boolean): Encoder<SseEvent> {
  let [path, operation] = ['', 'SET'];
  let types: string[] = [];
  let isOpen = false;
  /** An edit leaves out the path and the operation where they are those of the edit before. */
  function edit(p: string, o: string, v: Json): SseEvent {
    const data = { ...(p !== path && { p }), ...(o !== operation && { o }), v };
    [path, operation] = [p, o];
    return [null, data];
  }
  function snapshot(): SseEvent {
    const response = messageOf(answer, isOlder);
    [isOpen, types] = [true, response.fragments.map(({ type }: Json) => type)];
    return edit('', 'SET', { response });
  }
  function add(type: string, content: string): SseEvent {
    // The first edit is the document, and in the newer replies it already holds the first word.
    if (!isOpen) return snapshot();
    const fragments = [{ id: types.push(type), type, content, references: [], stage_id: 1 }];
    return isOlder
      ? edit('response', 'BATCH', [{ p: 'fragments', o: 'APPEND', v: fragments }])
      : edit('response/fragments', 'APPEND', fragments);
  }
  const last = (): string => `response/fragments/${isOlder ? types.length - 1 : -1}`;
  const field = (): string => (answer.isDrifted ? 'body' : 'content');
  const text = (words: string): SseEvent[] => [
    types.at(-1) === 'RESPONSE' ? edit(`${last()}/${field()}`, 'APPEND', words) : add('RESPONSE', words),
  ];
  const opened = (): SseEvent[] => (isOpen ? [] : [snapshot()]);
  const setFragments = (): Json => ({ p: 'fragments', v: messageOf(answer, isOlder).fragments });
  return {
    start: () => [
      ready(answer.index, answer.model),
      ['update_session', { updated_at: Date.now() / 1000 }],
      ...(isOlder || answer.sources.length > 0 || answer.reply.text || answer.reply.notes.length > 0
        ? [snapshot()]
        : []),
    ],
    think: (note) => [add('THINK', note)],
    text,
    cite: (words, source) =>
      isOlder
        ? text(words + markerOf(answer, source, true))
        : [
            ...text(words),
            edit(last(), 'BATCH', [
              { p: field(), o: 'APPEND', v: markerOf(answer, source, false) },
              { p: 'references', o: 'SET', v: [referenceTo(answer, source)] },
            ]),
          ],
    rewrite: () => (types.at(-1) === 'RESPONSE' ? [edit(`${last()}/content`, 'SET', '')] : []),
    pose: (isPosing) => [['update_session', { updated_at: Date.now() / 1000, isPosing }]],
    fail: (failure) => [...opened(), hint(failure), CLOSE],
    end: (how) => [
      ...opened(),
      // `quasi_status` says FINISHED even where the filter then replaces the answer.
      edit('response', 'BATCH', [
        { p: 'accumulated_token_usage', v: 60 },
        { p: 'quasi_status', v: STATUSES[how === 'refused' ? 'stop' : how] },
      ]),
      how === 'refused'
        ? edit('response', 'BATCH', [{ p: 'status', v: STATUSES.refused }, setFragments()])
        : edit('response/status', 'SET', STATUSES[how]),
      ['title', { content: TITLE }],
      CLOSE,
    ],
  };
}

function serve(server: Server): Routes {
  const isOlder = (): boolean => server.conditions().transport !== 'newest';
  const encode = (answer: Answer): Encoder<SseEvent> => encoder(answer, isOlder());
  const wrapped = (data: Json): Json => ({ code: 0, msg: '', data: { biz_code: 0, biz_msg: '', biz_data: data } });
  return {
    async [`${CHAT}/completion`](call) {
      const {
        chat_session_id: conversationId,
        parent_message_id: parent,
        prompt: text,
        ref_file_ids: fileIds,
      } = call.json();
      const outcome = await call.receive({ text, conversationId, isNew: parent === null, fileIds });
      if (outcome && 'turn' in outcome) server.play(outcome, encode, call.stream(SSE, toSse));
      else if (outcome?.isLimit)
        call.reply(
          200,
          SSE,
          [ready((parent ?? 0) / 2, null), hint(outcome), CLOSE].map((event) => toSse(event)).join(''),
        );
      else if (outcome) call.replyJson({ code: outcome.status, msg: outcome.text, data: null }, outcome.status);
    },
    [`${CHAT}/resume_stream`]: (call) =>
      server.play(server.answers(call.json().chat_session_id).at(-1)!, encode, call.stream(SSE, toSse), true),
    [`${CHAT}/stop_stream`](call) {
      server.stop(call.json().chat_session_id);
      call.replyJson(wrapped(null));
    },
    [`${CHAT}/history_messages`](call) {
      const id = call.url.searchParams.get('chat_session_id')!;
      const answers = server.answers(id);
      const asked = ({ index, turn }: Answer): Json => ({
        message_id: 2 * index + 1,
        parent_id: 2 * index || null,
        role: 'USER',
        status: 'FINISHED',
        files: (turn.cards ?? []).map((card) => ({ id: card.id, file_name: card.name, file_size: card.size })),
        fragments: [{ id: 1, type: 'REQUEST', content: turn.prompt }],
      });
      call.replyJson(
        wrapped({
          chat_session: {
            id,
            title: TITLE,
            model_type: modelType(answers[0]?.model ?? null),
            current_message_id: 2 * answers.length,
          },
          chat_messages: answers.flatMap((answer) => [asked(answer), messageOf(answer, isOlder())]),
          cache_control: 'REPLACE',
        }),
      );
    },
  };
}

/** Applies edits to a document. Each inherits the path and the operation of the one before. */
function editor(holder: Json, base: string[]): (edit: Json) => void {
  let [path, operation] = ['', 'SET'];
  return ({ p = path, o = operation, v }) => {
    [path, operation] = [p, o];
    const keys = [...base, ...path.split('/').filter(Boolean)];
    if (operation === 'BATCH') return v.forEach(editor(holder, keys));
    const key = keys.pop()!;
    const parent = keys.reduce((node, name) => (Array.isArray(node) ? node.at(Number(name)) : node[name]), holder);
    parent[key] = operation === 'APPEND' ? (parent[key] ?? '').concat(v) : v;
  };
}

function readMessage({ fragments, status }: Json): Partial<Reply> {
  const ofType = (...types: string[]): Json[] => fragments.filter(({ type }: Json) => types.includes(type));
  const text = ofType('RESPONSE', 'TEMPLATE_RESPONSE')
    .map(({ content, body = '' }) => content + body)
    .join('');
  const opened = withLinks(text, /\[reference:(\d+)\]/g, (at) => ofType('TOOL_OPEN')[Number(at)]?.result);
  return {
    text: withLinks(opened, /\[citation:(\d+)\]/g, (at) => ofType('TOOL_SEARCH')[0]?.results[Number(at) - 1]),
    notes: ofType('THINK').map(({ content }) => content),
    ending: endingOf(STATUSES, status),
  };
}

function connect(chat: Chat): Client {
  const post = (fields: Json): Outgoing => ({
    ...asJson({ chat_session_id: chat.conversationId, ...fields }),
    byXhr: true,
  });
  async function follow(response: Response, reply: Reply): Promise<void> {
    const holder: Json = {};
    const apply = editor(holder, ['document']);
    for await (const [name, data] of readSse(response)) {
      if (name === null) {
        apply(data);
        Object.assign(reply, readMessage(holder.document.response));
        chat.accept();
      }
      if (name === 'hint') fail(reply, { text: data.content, isLimit: data.finish_reason === 'rate_limit_reached' });
      reply.posing = data.isPosing ?? reply.posing;
      chat.changed();
    }
  }
  return {
    async load() {
      const { data } = await requestJson(`${CHAT}/history_messages?chat_session_id=${chat.conversationId}`, {
        byXhr: true,
      });
      const messages: Json[] = data.biz_data.chat_messages;
      return messages.flatMap(({ role, fragments, files }, at) => {
        const cards = files.map((file: Json) => ({
          id: file.id,
          name: file.file_name,
          type: '',
          size: file.file_size,
        }));
        return role === 'USER'
          ? pageTurn(crypto.randomUUID(), fragments[0].content, cards, readMessage(messages[at + 1]))
          : [];
      });
    },
    async send({ prompt, cards, reply }) {
      const { model, effort, tool } = chat.chosen();
      const response = await chat.post(
        `${CHAT}/completion`,
        post({
          parent_message_id: 2 * (chat.turns.length - 1) || null,
          model_type: modelType(model),
          prompt,
          ref_file_ids: cards.map(({ id }) => id),
          thinking_enabled: !!effort,
          search_enabled: !!tool,
        }),
      );
      if (!(await isRejected(response, reply))) await follow(response, reply);
    },
    resume: async ({ reply }) =>
      follow(await request(`${CHAT}/resume_stream`, post({ message_id: 2 * chat.turns.length })), reply),
    stop: () => void request(`${CHAT}/stop_stream`, post({ message_id: 2 * chat.turns.length })),
  };
}

/** DeepSeek: server-sent edits of one document. The older form is that of 2025, and the same page reads both. */
export const deepseekEdits: Wire = { serve, connect };
