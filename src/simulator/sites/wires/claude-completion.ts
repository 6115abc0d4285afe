import { linkTo, putCitations, takeCitations, wordStart } from '../../citations.ts';
import { answerId, type Failure, type Source } from '../../conversation.ts';
import { SEARCH, slugOf, TITLE, unixSeconds } from './field-values.ts';
import { cardOf, endingOf, fail, isRejected, pageTurn } from './page-turns.ts';
import { asJson, request, requestJson } from './requests.ts';
import { readSse, SSE } from './framings.ts';
import type { Answer, Chat, Client, Encoder, Json, PageTurn, Routes, Server, Wire } from './wire.ts';

export const ORGANIZATION = '0a1b2c3d-0000-4000-8000-00000000c1a0';
const CHATS = `/api/organizations/${ORGANIZATION}/chat_conversations`;
/** The parent of a conversation's first message. */
const ROOT = '00000000-0000-4000-8000-000000000000';
const STOP_REASONS = {
  stop: 'end_turn',
  max_tokens: 'max_tokens',
  refused: 'refusal',
  interrupted: 'user_canceled',
  error: 'error',
};

export const claudeModel = (label: string | null): string => `claude-${slugOf(label).replaceAll('.', '-')}`;

/** A limit's message is JSON in a string. */
const errorOf = ({ text, isLimit, resetsAt }: Failure): Json => ({
  type: 'error',
  error: isLimit
    ? { type: 'rate_limit_error', message: JSON.stringify({ type: 'exceeded_limit', resetsAt: unixSeconds(resetsAt) }) }
    : { type: 'api_error', message: text },
});

const TOOL_USE = { type: 'tool_use', id: 'toolu_1', name: 'web_search', input: {} };

const toolResult = (sources: Source[]): Json => ({
  type: 'tool_result',
  tool_use_id: TOOL_USE.id,
  name: TOOL_USE.name,
  content: sources.map((source) => ({ type: 'knowledge', ...source, text: SEARCH.snippet })),
});

function encoder(answer: Answer): Encoder<Json> {
  let [index, openType] = [-1, ''];
  const close = (): Json[] => (openType ? ((openType = ''), [{ type: 'content_block_stop', index }]) : []);
  function open(block: Json): Json[] {
    const closing = close();
    openType = block.type;
    return [...closing, { type: 'content_block_start', index: ++index, content_block: block }];
  }
  const delta = (fields: Json): Json => ({ type: 'content_block_delta', index, delta: fields });
  const openText = (): Json[] => (openType === 'text' ? [] : open({ type: 'text', text: '', citations: [] }));
  const words = (text: string): Json =>
    delta(answer.isDrifted ? { type: 'prose_delta', prose: text } : { type: 'text_delta', text });
  const search = (): Json[] => [
    ...open(TOOL_USE),
    delta({ type: 'input_json_delta', partial_json: JSON.stringify({ query: SEARCH.query }) }),
    ...open(toolResult(answer.sources)),
  ];
  const message = {
    type: 'message',
    role: 'assistant',
    model: claudeModel(answer.model),
    content: [],
    stop_reason: null,
  };
  return {
    start: () => [
      { type: 'conversation_ready' },
      {
        type: 'message_start',
        message: { id: `msg_${answer.id}`, uuid: answer.id, parent_uuid: answer.turn.id, ...message },
      },
      ...(answer.sources.length > 0 ? search() : []),
    ],
    think: (thinking) => [
      ...open({ type: 'thinking', thinking: '', summaries: [] }),
      delta({ type: 'thinking_summary_delta', summary: { summary: 'Thinking it over.' } }),
      delta({ type: 'thinking_delta', thinking }),
    ],
    text: (text) => [...openText(), words(text)],
    cite(text, source) {
      const uuid = crypto.randomUUID();
      return [
        ...openText(),
        delta({ type: 'citation_start_delta', citation: { uuid, ...source } }),
        words(text),
        delta({ type: 'citation_end_delta', citation_uuid: uuid }),
      ];
    },
    rewrite: search,
    pose: (isPosing) => [{ type: 'ping', isPosing }],
    fail: (failure) => [errorOf(failure)],
    end: (how) => [
      ...close(),
      { type: 'message_delta', delta: { stop_reason: STOP_REASONS[how], stop_sequence: null } },
      { type: 'message_limit', message_limit: { type: 'within_limit', resetsAt: null, remaining: null } },
      { type: 'message_stop' },
    ],
  };
}

function storedMessages({ id, turn, index, conversation, sources, reply }: Answer): Json[] {
  const { plain, citations } = takeCitations(reply.text);
  const earlier = conversation.turns[index - 1];
  const cited = citations.map(({ at, ...source }) => ({ ...source, start_index: wordStart(plain, at), end_index: at }));
  return [
    {
      uuid: turn.id,
      parent_message_uuid: earlier ? answerId(earlier.id, 0) : ROOT,
      sender: 'human',
      content: [{ type: 'text', text: turn.prompt, citations: [] }],
      files: (turn.cards ?? []).map(({ name }) => ({ file_name: name })),
    },
    {
      uuid: id,
      parent_message_uuid: turn.id,
      sender: 'assistant',
      stop_reason: reply.ending ? STOP_REASONS[reply.ending] : undefined,
      content: [
        ...(sources.length > 0 ? [TOOL_USE, toolResult(sources)] : []),
        ...reply.notes.map((thinking) => ({ type: 'thinking', thinking })),
        { type: 'text', text: plain, citations: cited },
      ],
    },
  ];
}

/** The JSON is padded with spaces, and lines end in CRLF. */
function toEvent(event: Json): string {
  const json = JSON.stringify(event);
  return `event: ${event.type}\r\ndata: ${json.slice(0, -1)}${' '.repeat(json.length % 13)}}\r\n\r\n`;
}

const serve = (server: Server): Routes => ({
  async [`${CHATS}/([^/]+)/completion`](call) {
    const { prompt: text, parent_message_uuid: parent, turn_message_uuids: ids, files: fileIds } = call.json();
    const outcome = await call.receive({
      id: ids.human_message_uuid,
      text,
      conversationId: call.params[0],
      isNew: parent === ROOT,
      fileIds,
    });
    if (outcome && 'turn' in outcome) server.play(outcome, encoder, call.stream(SSE, toEvent));
    else if (outcome) call.replyJson(errorOf(outcome), outcome.status);
  },
  [`${CHATS}/[^/]+/title`]: (call) => call.replyJson({ title: TITLE }),
  [`${CHATS}/([^/]+)`](call) {
    const answers = server.answers(call.params[0]!);
    call.replyJson({
      uuid: call.params[0],
      model: claudeModel(answers.at(-1)?.model ?? null),
      current_leaf_message_uuid: answers.at(-1)?.id,
      chat_messages: answers.flatMap(storedMessages),
    });
  },
});

function storedTurn(asked: Json, { content, stop_reason: reason }: Json): PageTurn {
  const { text, citations } = content.at(-1);
  return pageTurn(
    asked.uuid,
    asked.content[0].text,
    asked.files.map((file: Json) => cardOf(file.file_name)),
    {
      text: putCitations(
        text,
        citations.map((cited: Json) => ({ ...cited, at: cited.end_index })),
      ),
      notes: content.flatMap((block: Json) => block.thinking ?? []),
      ending: endingOf(STOP_REASONS, reason),
    },
  );
}

const connect = (chat: Chat): Client => ({
  async load() {
    const query = 'tree=True&rendering_mode=messages&render_all_tools=true';
    const messages: Json[] = (await requestJson(`${CHATS}/${chat.conversationId}?${query}`)).chat_messages;
    return messages.flatMap((message, at) => (message.sender === 'human' ? storedTurn(message, messages[at + 1]) : []));
  },
  async send({ id, prompt, cards, reply }) {
    const [path, earlier] = [`${CHATS}/${chat.conversationId}`, chat.turns.at(-2)];
    const sending = chat.post(
      `${path}/completion`,
      asJson({
        prompt,
        model: claudeModel(chat.chosen().model),
        parent_message_uuid: earlier ? answerId(earlier.id, 0) : ROOT,
        turn_message_uuids: { human_message_uuid: id, assistant_message_uuid: answerId(id, 0) },
        attachments: [],
        files: cards.map((card) => card.id),
      }),
    );
    // The request for a title carries the prompt too, and is no send.
    if (!earlier) void request(`${path}/title`, asJson({ message_content: prompt, recent_titles: [] }));
    const response = await sending;
    if (await isRejected(response, reply)) return;
    chat.accept();
    let [source, reason]: [Source?, string?] = [];
    for await (const [name, { delta = {}, content_block: block, error, isPosing }] of readSse(response)) {
      if (block?.type === 'tool_use') reply.text = '';
      if (delta.thinking) reply.notes.push(delta.thinking);
      [source, reason] = [delta.citation ?? source, delta.stop_reason ?? reason];
      reply.text += delta.text ?? delta.prose ?? (delta.citation_uuid ? linkTo(source!) : '');
      reply.posing = isPosing ?? reply.posing;
      if (error) fail(reply, { text: error.type === 'api_error' ? error.message : 'Usage limit reached' });
      if (name === 'message_stop') reply.ending = endingOf(STOP_REASONS, reason);
      chat.changed();
    }
  },
});

/** Claude's older transport: a JSON post that is answered with server-sent events. */
export const claudeCompletion: Wire = { serve, connect };
