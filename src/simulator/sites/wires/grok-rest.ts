import { withMarkers } from '../../citations.ts';
import type { Reply } from '../../conversation.ts';
import { slugOf, TITLE } from './field-values.ts';
import { cardOf, isRejected, pageTurn } from './page-turns.ts';
import { asJson, request, requestJson } from './requests.ts';
import { readLines, toJsonLine } from './framings.ts';
import { citationCards, citationTag, resolveTags, TOOL_CARD } from './grok-cards.ts';
import type { Answer, Call, Chat, Client, Encoder, Json, Routes, Server, Wire } from './wire.ts';

const CHATS = '/rest/app-chat/conversations';
export const IMAGE_HOST = 'assets.grok.com';

/** An image's address is relative. */
export const imagePath = (id: string): string => `users/someone/generated/${id}/image.jpg`;

export const imageRoutes = (server: Server): Routes => ({
  [`/${imagePath('(.+)')}`]: (call) => call.reply(200, 'image/png', server.image(call.params[0]!)),
});

const userResponse = ({ turn }: Answer): Json => ({
  responseId: turn.id,
  sender: 'human',
  message: turn.prompt,
  fileAttachmentsMetadata: (turn.cards ?? []).map(({ name }) => ({ fileName: name })),
});

const modelResponse = ({ id, turn, model, sources, reply, isDrifted }: Answer): Json => ({
  responseId: id,
  parentResponseId: turn.id,
  sender: 'ASSISTANT',
  model: slugOf(model),
  [isDrifted ? 'markdown' : 'message']: withMarkers(reply.text, (source) => citationTag(sources, source)),
  partial: reply.ending !== 'stop',
  streamErrors: reply.failure
    ? [{ message: `${reply.failure.isLimit ? 'You have reached your usage limit. ' : ''}${reply.error}` }]
    : [],
  cardAttachmentsJson: citationCards(sources),
  generatedImageUrls: reply.images.map(imagePath),
  steps: reply.notes.map((note) => ({ text: [note], tags: ['header'] })),
});

function encoder(answer: Answer, opening: 'new' | 'follow-up' | 'reconnect'): Encoder<Json> {
  // Only a new chat's lines are nested in `response`.
  const line = (fields: Json): Json => ({ result: opening === 'new' ? { response: fields } : fields });
  const token = (text: string, messageTag: string): Json[] => [
    line({
      [answer.isDrifted ? 'piece' : 'token']: text,
      isThinking: messageTag !== 'final',
      isSoftStop: false,
      messageTag,
      responseId: answer.id,
    }),
  ];
  const whole = (): Json[] => [line({ modelResponse: modelResponse(answer), responseId: answer.id })];
  return {
    start: () => [
      ...(opening === 'new'
        ? [{ result: { conversation: { conversationId: answer.conversation.id, title: 'New conversation' } } }]
        : []),
      ...(opening === 'reconnect' ? whole() : [line({ userResponse: userResponse(answer) })]),
      ...(answer.sources.length > 0 ? token(TOOL_CARD, 'tool_usage_card') : []),
      ...citationCards(answer.sources).map((jsonData) => line({ cardAttachment: { jsonData } })),
    ],
    think: (note) => token(note, 'header'),
    text: (text) => token(text, 'final'),
    cite: (words, source) => token(words + citationTag(answer.sources, source), 'final'),
    rewrite: () => token(TOOL_CARD, 'tool_usage_card'),
    pose: (isPosing) => [line({ isPosing })],
    fail: whole,
    end: () => [...whole(), { result: { title: { newTitle: TITLE } } }],
  };
}

function serve(server: Server): Routes {
  const conversationOf = new Map<string, string>();
  const play = (call: Call, answer: Answer, opening: Parameters<typeof encoder>[1]): void => {
    conversationOf.set(answer.id, answer.conversation.id);
    server.play(answer, (playing) => encoder(playing, opening), call.stream('application/json', toJsonLine));
  };
  return {
    ...imageRoutes(server),
    async [`${CHATS}/(?:new|(.+)/responses)`](call) {
      const [{ message: text, fileAttachments: fileIds }, conversationId] = [call.json(), call.params[0]];
      const outcome = await call.receive({ text, conversationId, isNew: !conversationId, fileIds });
      if (outcome && 'turn' in outcome) play(call, outcome, conversationId ? 'follow-up' : 'new');
      else if (outcome)
        call.replyJson(
          { error: { code: outcome.isLimit ? 8 : 13, message: outcome.text, details: [] } },
          outcome.status,
        );
    },
    [`${CHATS}/reconnect-response-v2/(.+)`]: (call) =>
      play(
        call,
        server.answers(conversationOf.get(call.params[0]!)!).find(({ id }) => id === call.params[0])!,
        'reconnect',
      ),
    [`${CHATS}/(.+)/response-node`](call) {
      const answers = server.answers(call.params[0]!);
      for (const { id } of answers) conversationOf.set(id, call.params[0]!);
      call.replyJson({
        responseNodes: answers.flatMap(({ id, turn }) => [
          { responseId: turn.id, sender: 'human' },
          { responseId: id, sender: 'ASSISTANT', parentResponseId: turn.id },
        ]),
        inflightResponses: answers.filter(({ reply }) => !reply.ending).map(({ id }) => ({ responseId: id })),
      });
    },
    [`${CHATS}/(.+)/load-responses`]: (call) =>
      call.replyJson({
        responses: server.answers(call.params[0]!).flatMap((answer) => [userResponse(answer), modelResponse(answer)]),
      }),
  };
}

const readWhole = (whole: Json): Partial<Reply> => ({
  text: resolveTags(whole.message ?? whole.markdown, whole.cardAttachmentsJson),
  notes: whole.steps.map(({ text }: Json) => text[0]),
  images: whole.generatedImageUrls.map((path: string) => `https://${IMAGE_HOST}/${path}`),
  error: whole.streamErrors[0]?.message ?? null,
  ending: whole.streamErrors.length > 0 ? 'error' : whole.partial ? 'interrupted' : 'stop',
});

function connect(chat: Chat): Client {
  let responseId = '';
  async function follow(response: Response, reply: Reply, isReconnect: boolean): Promise<void> {
    const cards: string[] = [];
    let [text, lines] = ['', 0];
    reply.notes = [];
    for await (const line of readLines(response)) {
      const { result } = JSON.parse(line);
      const {
        token,
        piece = token,
        messageTag,
        cardAttachment,
        modelResponse: whole,
        isPosing,
        responseId: id,
      } = result.response ?? result;
      // A reconnection starts with a `modelResponse` that is empty, and is not the end.
      if (lines++ === 0 && isReconnect) continue;
      chat.accept(result.conversation?.conversationId);
      responseId = id ?? responseId;
      if (cardAttachment) cards.push(cardAttachment.jsonData);
      if (messageTag === 'header') reply.notes.push(piece);
      text = messageTag === 'tool_usage_card' ? '' : messageTag === 'final' ? text + piece : text;
      if (!reply.ending)
        Object.assign(
          reply,
          whole ? readWhole(whole) : { text: resolveTags(text, cards), posing: isPosing ?? reply.posing },
        );
      chat.changed();
    }
  }
  const nodes = (): Promise<Json> => requestJson(`${CHATS}/${chat.conversationId}/response-node?includeThreads=true`);
  return {
    async load() {
      const { responseNodes, inflightResponses: running } = await nodes();
      const responseIds = responseNodes.map((node: Json) => node.responseId);
      const { responses } = await requestJson(
        `${CHATS}/${chat.conversationId}/load-responses`,
        asJson({ responseIds }),
      );
      return (responses as Json[]).flatMap(
        ({ responseId: id, sender, message, fileAttachmentsMetadata: files }, at) => {
          if (sender !== 'human') return [];
          const isRunning = running[0]?.responseId === responses[at + 1].responseId;
          return pageTurn(
            id,
            message,
            files.map((file: Json) => cardOf(file.fileName)),
            isRunning ? {} : readWhole(responses[at + 1]),
          );
        },
      );
    },
    async send({ prompt: message, cards, reply }) {
      const path = chat.turns.length > 1 ? `${chat.conversationId}/responses` : 'new';
      const body = { message, modeId: slugOf(chat.chosen().model), fileAttachments: cards.map(({ id }) => id) };
      responseId = '';
      const response = await chat.post(`${CHATS}/${path}`, asJson(body));
      if (!(await isRejected(response, reply))) await follow(response, reply, false);
    },
    async resume({ reply }) {
      responseId ||= (await nodes()).responseNodes.at(-1).responseId;
      await follow(await request(`${CHATS}/reconnect-response-v2/${responseId}`), reply, true);
    },
  };
}

/** Grok's older transport: a JSON post that is answered with JSON lines. */
export const grokRest: Wire = { hosts: [IMAGE_HOST], serve, connect };
