import { withMarkers } from '../../citations.ts';
import type { Failure } from '../../conversation.ts';
import { slugOf } from './field-values.ts';
import { fail, isRejected, pageTurn } from './page-turns.ts';
import { asJson, request, requestJson } from './requests.ts';
import { readLines, toJsonLine } from './framings.ts';
import { citationCards, citationTag, resolveTags, TOOL_CARD } from './grok-cards.ts';
import type { Answer, Chat, Client, Encoder, Json, Routes, Server, Wire } from './wire.ts';

const HOST = 'grok.x.com';
const SEND_PATH = '/2/grok/add_response.json';
const STORED_PATH = '/i/api/graphql/h4Sh0fTheQuery/GrokConversationItemsByRestId';
const [USER, AGENT] = [1, 2];

const itemId = ({ index }: Answer, sender: number): string =>
  `19000000000000${String(2 * index + sender).padStart(5, '0')}`;

const failureLine = ({ text: message, isLimit }: Failure): Json =>
  isLimit ? { result: { sender: 'ASSISTANT', responseType: 'limiter', message } } : { errors: [{ message }] };

/** No line marks the end: the reply just closes. */
function encoder(answer: Answer): Encoder<Json> {
  const line = (text: string, messageTag: string): Json[] => [
    {
      result: {
        sender: 'ASSISTANT',
        [answer.isDrifted ? 'delta' : 'message']: text,
        messageTag,
        isThinking: messageTag !== 'final',
      },
    },
  ];
  return {
    start: () => [
      {
        conversationId: answer.conversation.id,
        userChatItemId: itemId(answer, USER),
        agentChatItemId: itemId(answer, AGENT),
      },
      ...(answer.sources.length > 0 ? line(TOOL_CARD, 'tool_usage_card') : []),
      ...citationCards(answer.sources).map((cardAttachment) => ({ result: { sender: 'ASSISTANT', cardAttachment } })),
    ],
    think: (note) => line(note, 'header'),
    text: (text) => line(text, 'final'),
    cite: (words, source) => line(words + citationTag(answer.sources, source), 'final'),
    rewrite: () => line(TOOL_CARD, 'tool_usage_card'),
    pose: (isPosing) => [{ result: { sender: 'ASSISTANT', isPosing } }],
    fail: (failure) => [failureLine(failure)],
    end: () => [],
  };
}

const storedItems = (answer: Answer): Json[] => [
  { chat_item_id: itemId(answer, USER), sender_type: 'User', message: answer.turn.prompt },
  {
    chat_item_id: itemId(answer, AGENT),
    sender_type: 'Agent',
    message: withMarkers(answer.reply.text, (source) => citationTag(answer.sources, source)),
    is_partial: answer.reply.ending !== 'stop',
    // The real page's way of telling a running answer from a stopped one is not known.
    is_running: !answer.reply.ending,
    card_attachments: citationCards(answer.sources),
  },
];

const serve = (server: Server): Routes => ({
  async [SEND_PATH](call) {
    const { conversationId, responses, isCancel } = call.json();
    if (isCancel) return (server.stop(conversationId), call.replyJson({}));
    const { message: text, fileAttachments } = responses.at(-1);
    const fileIds = fileAttachments.map((file: Json) => file.mediaId);
    const outcome = await call.receive({ text, conversationId, isNew: responses.length === 1, fileIds });
    if (outcome && 'turn' in outcome) {
      // A clean close would be the end, so a cut is a reset.
      const sink = call.stream('application/json', toJsonLine);
      server.play(outcome, encoder, { ...sink, drop: () => sink.break() });
    } else if (outcome)
      call.reply(outcome.isLimit ? 200 : outcome.status, 'application/json', toJsonLine(failureLine(outcome)));
  },
  [STORED_PATH](call) {
    const items = server.answers(JSON.parse(call.url.searchParams.get('variables')!).restId).flatMap(storedItems);
    call.replyJson({ data: { grok_conversation_items_by_rest_id: { items: items.toReversed() } } });
  },
});

const connect = (chat: Chat): Client => ({
  async load() {
    const query = new URLSearchParams({ variables: JSON.stringify({ restId: chat.conversationId }) });
    const items: Json[] = (
      await requestJson(`${STORED_PATH}?${query}`)
    ).data.grok_conversation_items_by_rest_id.items.toReversed();
    return items.flatMap(({ chat_item_id: id, sender_type: sender, message }, at) => {
      if (sender !== 'User') return [];
      const { message: text, card_attachments: cards, is_running: isRunning } = items[at + 1];
      return pageTurn(id, message, [], { text: resolveTags(text, cards), ending: isRunning ? null : 'stop' });
    });
  },
  async send({ reply }) {
    const { model, tool } = chat.chosen();
    const responses = chat.turns.flatMap((turn) => [
      {
        message: turn.prompt,
        sender: USER,
        fileAttachments: turn.cards.map(({ id, name }) => ({ mediaId: id, fileName: name })),
      },
      { message: turn.reply.text, sender: AGENT },
    ]);
    const response = await chat.post(
      `https://${HOST}${SEND_PATH}`,
      asJson({
        responses: responses.slice(0, -1),
        conversationId: chat.conversationId,
        grokModelOptionId: slugOf(model),
        isDeepsearch: !!tool,
        isReasoning: false,
      }),
    );
    if (await isRejected(response, reply)) return;
    const cards: string[] = [];
    let text = '';
    for await (const line of readLines(response)) {
      const { conversationId, errors, result = {} } = JSON.parse(line);
      const { message, delta = message, messageTag, cardAttachment, responseType, isPosing } = result;
      if (conversationId) chat.accept();
      if (cardAttachment) cards.push(cardAttachment);
      if (messageTag === 'header') reply.notes.push(delta);
      text = messageTag === 'tool_usage_card' ? '' : messageTag === 'final' ? text + delta : text;
      Object.assign(reply, { text: resolveTags(text, cards), posing: isPosing ?? reply.posing });
      if (errors ?? responseType) fail(reply, { text: errors?.[0].message ?? message, isLimit: !errors });
      chat.changed();
    }
    reply.ending ??= 'stop';
    chat.changed();
  },
  // Stop goes to the path of a send.
  stop: () =>
    void request(`https://${HOST}${SEND_PATH}`, asJson({ conversationId: chat.conversationId, isCancel: true })),
});

/** Grok on x.com: the whole history is posted, and JSON lines come back. */
export const grokOnXLines: Wire = { hosts: [HOST], serve, connect };
