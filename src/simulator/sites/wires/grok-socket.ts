import { linkTo, takeCitations } from '../../citations.ts';
import type { Failure, Reply, Source } from '../../conversation.ts';
import { SEARCH, slugOf, TITLE } from './field-values.ts';
import { cardOf, endingOf, fail, pageTurn } from './page-turns.ts';
import { IMAGE_HOST, imagePath, imageRoutes } from './grok-rest.ts';
import type { Answer, Chat, Client, Encoder, Json, PageTurn, Server, Socket, Wire } from './wire.ts';

const ANSWER = 'CHANNEL_ASSISTANT_RESPONSE';
const THINKING = 'CHANNEL_ASSISTANT_NOTETAKER_HEADER';
/** Only `completed` has been seen on the real site. */
const STATUSES = {
  stop: 'completed',
  interrupted: 'cancelled',
  max_tokens: 'incomplete',
  refused: 'failed',
  error: 'failed',
};

const said = (text: string, channel: string): Json => ({ text: { text, channel } });

const searched = (sources: Source[]): Json[] => [
  { tool_usage_card: { web_search: { args: { query: SEARCH.query } } } },
  { tool_result: { web_search: { webpages: sources.map((source) => ({ ...source, snippet: SEARCH.snippet })) } } },
];

const imageOutput = (id: string): Json => ({
  card_attachment: { image_chunk: { imageUrl: imagePath(id), progress: 100 } },
});

/** A limit is known only by its words. */
const wordsOf = ({ text, isLimit }: Failure): string => (isLimit ? `You have reached your usage limit. ${text}` : text);

const userItem = ({ turn }: Answer): Json => ({
  id: turn.id,
  type: 'message',
  role: 'user',
  content: [{ type: 'input_text', text: '' }],
  x_grok: { input_chunks: [{ text: { text: turn.prompt } }], file_names: turn.cards?.map(({ name }) => name) },
});

const assistantItem = ({ id, turn, reply }: Answer, more?: Json): Json => ({
  id,
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text: '' }],
  status: reply.ending ? STATUSES[reply.ending] : 'in_progress',
  x_grok: { parent_response_id: turn.id, ...more },
});

function storedChunks({ sources, reply }: Answer): Json[] {
  const { plain, citations } = takeCitations(reply.text);
  return [
    ...(sources.length > 0 ? searched(sources) : []),
    ...reply.notes.map((note) => said(note, THINKING)),
    ...citations.flatMap(({ at, url }, index) => [
      said(plain.slice(citations[index - 1]?.at, at), ANSWER),
      { render_citation: { url } },
    ]),
    said(plain.slice(citations.at(-1)?.at), ANSWER),
    ...reply.images.map(imageOutput),
  ];
}

function encoder(answer: Answer): Encoder<Json> {
  const about = { response_id: answer.id, item_id: answer.id };
  const chunk = (fields: Json): Json => ({
    type: 'response.chunk',
    ...about,
    chunk: { metadata: { step_id: 0, phase_index: 2 }, ...fields },
  });
  const output = (fields: Json): Json => ({ type: 'response.grok.output', ...about, output: fields });
  const text = (words: string): Json[] => [
    chunk(answer.isDrifted ? { markdown: { delta: words } } : said(words, ANSWER)),
  ];
  const done = (): Json => ({
    type: 'response.done',
    response: { id: answer.id, status: assistantItem(answer).status },
  });
  return {
    start: () => [
      {
        type: 'response.created',
        response: { id: answer.id, status: 'in_progress', x_grok: { model: slugOf(answer.model) } },
      },
      { type: 'response.output_item.added', response_id: answer.id, output_index: 0, item: assistantItem(answer) },
      chunk({ phase_marker: { kind: 'KIND_THINKING_START', phase_index: 1 } }),
      { type: 'pong' },
      ...(answer.sources.length > 0 ? searched(answer.sources).map(chunk) : []),
    ],
    think: (note) => [chunk(said(note, THINKING))],
    text,
    cite: (words, { url }) => [...text(words), chunk({ render_citation: { url } })],
    image: (id) => [output(imageOutput(id))],
    rewrite: () => searched(answer.sources).map(chunk),
    pose: (isPosing) => [{ type: 'pong', isPosing }],
    fail: (failure) => [output({ stream_error: { kind: 'KIND_ERROR', message: wordsOf(failure) } }), done()],
    // The closing text is empty, and chunks still come after the end.
    end: () => [
      { type: 'response.output_text.done', ...about, text: '' },
      { type: 'response.output_item.done', response_id: answer.id, output_index: 0, item: assistantItem(answer) },
      done(),
      { ...chunk(said(TITLE, THINKING)), response_id: '', item_id: '' },
      { type: 'response.persisted', response_id: answer.id, status: 'ok' },
      chunk({ follow_up_suggestions: { suggestions: [{ label: 'Tell me more about this' }] } }),
    ],
  };
}

function serveSocket(server: Server, socket: Socket): void {
  let sessionId: string;
  let conversationId: string | undefined;
  let model: string;
  let item: Json;
  const write = (events: Json[]): void =>
    socket.write(
      events.map((event) => ({ session_id: sessionId, event: { event_id: `evt_${crypto.randomUUID()}`, ...event } })),
    );
  const play = (answer: Answer): void => server.play(answer, encoder, { ...socket, write });
  const attached = (): Json => ({ type: 'conversation.attached', conversation: { id: conversationId } });

  /** A response that is still running follows the history, from its start. */
  function open(session: Json): void {
    [sessionId, model, conversationId] = [crypto.randomUUID(), session.model, session.x_grok.conversation_id];
    write([{ type: 'session.created', session }, ...(conversationId ? [attached()] : [])]);
    if (!session.x_grok.load_existing) return;
    const answers = server.answers(conversationId!);
    const items = answers.flatMap((answer) => [
      userItem(answer),
      ...(answer.reply.ending ? [assistantItem(answer, { output_chunks: storedChunks(answer) })] : []),
    ]);
    write([
      ...items.map((one) => ({ type: 'conversation.history.item', item: one })),
      { type: 'conversation.history.done' },
    ]);
    for (const answer of answers) if (!answer.reply.ending) play(answer);
  }

  async function respond({
    x_grok: { client_message_id: id, input_chunks: chunks },
    file_attachment_ids: fileIds,
  }: Json): Promise<void> {
    const label = model.replace(/^./, (first) => first.toUpperCase());
    const prompt = { id, text: chunks[0].text.text, conversationId, isNew: !conversationId, fileIds, model: label };
    const outcome = await server.receive(prompt, () => socket.isClosed());
    if (!outcome) return;
    if ('status' in outcome)
      return write([{ type: 'error', error: { code: String(outcome.status), message: wordsOf(outcome) } }]);
    conversationId = outcome.conversation.id;
    write([...(prompt.isNew ? [attached()] : []), { type: 'conversation.item.added', item: userItem(outcome) }]);
    play(outcome);
  }

  socket.onMessage(({ event }) => {
    item = event.item ?? item;
    if (event.type === 'session.create') open(event.session);
    if (event.type === 'response.create') void respond(item);
    if (event.type === 'response.cancel') server.stop(conversationId ?? '');
  });
}

function connect(chat: Chat): Client {
  const titles = new Map<string, string>();
  let history: PageTurn[] = [];
  let hasHistory = false;
  let sessionId: string | undefined;
  let sessionModel: string | undefined;
  let socket: WebSocket | undefined;
  let isStored = false;

  function readChunk(
    {
      text,
      markdown,
      tool_usage_card: card,
      tool_result: result,
      render_citation: cited,
      card_attachment: image,
    }: Json,
    reply: Reply,
  ): void {
    for (const { url, title } of result?.web_search.webpages ?? []) titles.set(url, title);
    if (card) reply.text = '';
    if (text?.channel === THINKING) reply.notes.push(text.text);
    else
      reply.text +=
        text?.text ?? markdown?.delta ?? (cited ? linkTo({ url: cited.url, title: titles.get(cited.url)! }) : '');
    if (image) reply.images.push(`https://${IMAGE_HOST}/${image.image_chunk.imageUrl}`);
  }

  function readStored({ id, role, status, x_grok: fields }: Json): void {
    if (role === 'user')
      return void history.push(
        pageTurn(
          id,
          fields.input_chunks[0].text.text,
          fields.file_names?.map((name: string) => cardOf(name)),
        ),
      );
    const { reply } = history.at(-1)!;
    for (const chunk of fields.output_chunks) readChunk(chunk, reply);
    reply.ending = endingOf(STATUSES, status);
  }

  function take({ session_id: session, event }: Json): void {
    const { reply } = chat.turns.at(-1) ?? history.at(-1) ?? {};
    const error = event.error ?? event.output?.stream_error;
    if (event.type === 'session.created') [sessionId, history] = [session, []];
    if (event.type === 'conversation.attached') [chat.conversationId, isStored] = [event.conversation.id, true];
    if (event.type === 'conversation.history.item') readStored(event.item);
    if (event.type === 'conversation.history.done') {
      hasHistory = true;
      // After a cut, the answer may have ended unseen.
      Object.assign(chat.turns.at(-1)?.reply ?? {}, history[chat.turns.length - 1]?.reply);
    }
    if (event.type === 'conversation.item.added') chat.accept();
    if (reply && !reply.ending) {
      readChunk(event.chunk ?? event.output ?? {}, reply);
      reply.posing = event.isPosing ?? reply.posing;
      if (event.type === 'response.done') reply.ending = endingOf(STATUSES, event.response.status);
      if (error) fail(reply, { text: error.message, isLimit: error.message.includes('usage limit') });
    }
    chat.changed();
  }

  /** The socket is opened as the page loads, and again once it has been cut. */
  async function opened(): Promise<WebSocket> {
    if (!socket || socket.readyState > WebSocket.OPEN) {
      [socket, sessionModel] = [new WebSocket(`wss://grok.com/ws/mgw/?uid=${crypto.randomUUID()}`), undefined];
      socket.addEventListener('message', ({ data }) => take(JSON.parse(data)));
      for (const type of ['open', 'close']) socket.addEventListener(type, () => chat.changed());
    }
    await chat.until(() => socket!.readyState !== WebSocket.CONNECTING);
    return socket;
  }
  const emit = (event: Json): void =>
    socket!.send(
      JSON.stringify({ session_id: sessionId, event: { event_id: `evt_${crypto.randomUUID()}`, ...event } }),
    );
  const unlessCut = (test: () => unknown): Promise<void> =>
    chat.until(() => test() || socket!.readyState === WebSocket.CLOSED);

  /** A session has one model. */
  async function session(loadsHistory: boolean): Promise<void> {
    const model = slugOf(chat.chosen().model);
    await opened();
    if (sessionModel === model && !loadsHistory) return;
    [sessionId, sessionModel, hasHistory] = [undefined, model, false];
    const existing =
      isStored || loadsHistory ? { conversation_id: chat.conversationId, load_existing: loadsHistory } : {};
    emit({ type: 'session.create', session: { model, x_grok: existing } });
    await unlessCut(() => (loadsHistory ? hasHistory : sessionId));
  }
  void opened();

  return {
    load: () => session(true).then(() => history),
    async send({ id, prompt, cards, reply }) {
      await session(false);
      const fields = { client_message_id: id, input_chunks: [{ text: { text: prompt } }] };
      const item = { type: 'message', role: 'user', x_grok: fields, file_attachment_ids: cards.map((card) => card.id) };
      // Both ways of sending have been seen. A follow-up takes the second.
      if (!isStored) emit({ type: 'conversation.item.create', item });
      emit({ type: 'response.create', ...(isStored && { item }) });
      await unlessCut(() => reply.ending);
    },
    async resume({ reply }) {
      if (socket!.readyState !== WebSocket.OPEN) await session(true);
      await unlessCut(() => reply.ending);
    },
    stop: () => emit({ type: 'response.cancel' }),
  };
}

/** Grok's newer transport: JSON events, both ways, on one WebSocket. */
export const grokSocket: Wire = { hosts: [IMAGE_HOST], serve: imageRoutes, serveSocket, connect };
