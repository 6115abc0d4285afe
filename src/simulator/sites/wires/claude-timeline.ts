import { putCitations, takeCitations, wordStart } from '../../citations.ts';
import { answerId, type Failure, type Reply, type Turn } from '../../conversation.ts';
import { claudeModel, ORGANIZATION } from './claude-completion.ts';
import { SEARCH, unixSeconds } from './field-values.ts';
import { cardOf, endingOf, fail, isRejected, pageTurn } from './page-turns.ts';
import { request } from './requests.ts';
import { FrameLog } from './frame-log.ts';
import { CONNECT_HEADER_BYTES, readConnectFrames, toConnectFrame, toGzippedConnectFrame } from './framings.ts';
import { Message, toProtobuf, type Fields } from './protobuf.ts';
import type { Answer, Chat, Client, Encoder, PageTurn, Routes, Server, Wire } from './wire.ts';

const SERVICE = '/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService';
const STOP_REASONS = { stop: 1, max_tokens: 2, refused: 4, interrupted: 10, error: 11 };
const [USER, ASSISTANT] = [1, 2];
const [INLINE, TIMELINE] = [1, 2];
const [FOLDED, SHOWN] = [2, 3];
const MARKDOWN = { 1: 2 };
const HEARTBEAT = { 6: {} };

/** The lists of an update, which upserts by id. */
interface Update {
  messages?: Fields[];
  groups?: Fields[];
  blocks?: Fields[];
}

const update = ({ messages, groups, blocks }: Update, more?: Fields): Fields => ({
  1: { 3: messages, 4: groups, 5: blocks, ...more },
});

const errorOf = ({ text, isLimit, resetsAt }: Failure): Fields => ({
  1: isLimit ? 'rate_limit_error' : 'api_error',
  2: text,
  3: text,
  5: isLimit ? { 1: resetsAt && Math.max(1, unixSeconds(resetsAt - Date.now())!) } : undefined,
});

/** The messages, groups and blocks of one turn, as they stand. */
function partsOf(answer: Answer) {
  const { id, conversation, turn, index } = answer;
  const [inline, timeline] = [`dgrp_${id}_inline`, `dgrp_${id}_timeline`];
  const earlier = conversation.turns[index - 1];
  const files = turn.cards?.map(({ name }) => ({ 2: name }));
  const aside = (name: string, place: number, more: Fields): Fields => ({
    1: `cblk_${id}_${name}`,
    2: timeline,
    3: place,
    4: true,
    10: MARKDOWN,
    ...more,
  });
  return {
    conversation: (): Fields => ({
      1: conversation.id,
      3: answer.reply.ending ? 1 : 2,
      6: { 2: claudeModel(answer.model) },
    }),
    prompt: {
      messages: [
        {
          1: turn.id,
          2: conversation.id,
          3: USER,
          4: 2 * index,
          6: true,
          11: earlier && answerId(earlier.id, 0),
          40: files,
        },
      ],
      groups: [{ 1: `dgrp_${turn.id}`, 2: turn.id, 4: INLINE, 6: true }],
      blocks: [{ 1: `cblk_${turn.id}`, 2: `dgrp_${turn.id}`, 4: true, 9: turn.prompt, 10: MARKDOWN }],
    },
    message: ({ ending, error } = answer.reply): Fields => ({
      1: id,
      2: conversation.id,
      3: ASSISTANT,
      4: 2 * index + 1,
      6: !!ending,
      7: ending && STOP_REASONS[ending],
      11: turn.id,
      16: error ? { 1: error } : undefined,
    }),
    groups: [
      { 1: timeline, 2: id, 4: TIMELINE },
      { 1: inline, 2: id, 3: 1, 4: INLINE },
    ],
    search: answer.sources.length > 0 ? [aside('search', 0, { 9: SEARCH.snippet })] : [],
    thought: (note: string, place: number): Fields => aside(`thought${place}`, 1 + place, { 9: note, 21: {} }),
    image: (image: string): Fields => aside(image, 99, { 20: [{ 1: `/api/${ORGANIZATION}/files/${image}/preview` }] }),
    text: ({ messageId, text, ending }: Reply, fold = SHOWN): Fields => {
      const { plain, citations } = takeCitations(text);
      return {
        1: `cblk_${messageId}`,
        2: inline,
        3: Number(messageId.slice(1, 4)),
        4: !!ending || fold === FOLDED,
        [answer.isDrifted ? 59 : 9]: plain,
        10: MARKDOWN,
        11: citations.map(({ title, url, at }) => ({
          1: `cite_${at}`,
          2: title,
          3: url,
          4: wordStart(plain, at),
          5: at,
        })),
        24: fold,
      };
    },
  };
}

function encoder(answer: Answer): Encoder<Fields> {
  const parts = partsOf(answer);
  const append = (more: Fields): Fields => ({ 2: { 1: `cblk_${answer.reply.messageId}`, ...more } });
  const snapshot = (): Fields => update({ blocks: [parts.text(answer.reply)] });
  const closing = (): Fields => update({ messages: [parts.message()] }, { 2: parts.conversation() });
  const delta = (text: string): Fields => append({ [answer.isDrifted ? 52 : 2]: text });
  let deltas = 0;
  return {
    start: () => [
      { 5: { 2: {} } },
      update(parts.prompt, { 2: parts.conversation() }),
      HEARTBEAT,
      update({ messages: [parts.message()], groups: parts.groups, blocks: parts.search }),
    ],
    think: (note) => [update({ blocks: [parts.thought(note, answer.reply.notes.length - 1)] })],
    // Snapshots and deltas are interleaved, and a block begins with a snapshot.
    text: (text) => (deltas++ % 6 === 0 ? [snapshot(), HEARTBEAT] : [delta(text)]),
    cite: (words, { title, url }) =>
      deltas++ === 0
        ? [snapshot()]
        : [append({ 4: { 2: title, 3: url } }), delta(words), append({ 5: {} }), snapshot()],
    image: (id) => [update({ blocks: [parts.image(id)] })],
    rewrite: (preamble) => ((deltas = 0), [update({ blocks: [parts.text(preamble, FOLDED)] })]),
    pose: (isPosing) => [{ 6: { 99: isPosing ? 1 : 2 } }],
    fail: (failure) => [
      ...(failure.isLimit
        ? [{ 4: { 1: 3, 2: failure.resetsAt ? { 1: unixSeconds(failure.resetsAt) } : undefined } }]
        : []),
      { 3: errorOf(failure) },
      closing(),
    ],
    end: (how) => [snapshot(), ...(how === 'interrupted' ? [] : [{ 4: { 1: 1 } }]), closing(), HEARTBEAT],
  };
}

/** The first update after a load: every finished turn whole, and the prompt of one that is running. */
function stored(answers: Answer[]): Fields {
  const all = answers.map((answer) => ({ ...partsOf(answer), reply: answer.reply }));
  const turns = all.filter(({ reply }) => reply.ending);
  const lists = {
    messages: all.flatMap(({ prompt, message, reply }) => [...prompt.messages, ...(reply.ending ? [message()] : [])]),
    groups: [...all.flatMap(({ prompt }) => prompt.groups), ...turns.flatMap(({ groups }) => groups)],
    blocks: [
      ...all.flatMap(({ prompt }) => prompt.blocks),
      ...turns.flatMap(({ search, thought, image, text, reply }) =>
        [search, reply.notes.map(thought), reply.images.map(image), text(reply)].flat(),
      ),
    ],
  };
  return update(lists, { 1: true, 2: all.at(-1)?.conversation() });
}

function serve(server: Server): Routes {
  const logs = new Map<string, FrameLog<Fields>>();
  const logOf = (id: string): FrameLog<Fields> => logs.get(id) ?? logs.set(id, new FrameLog()).get(id)!;
  const starts = new WeakMap<Turn, number>();
  /** Plays a turn into its conversation's log, once. Returns where it starts there. */
  function publish(answer: Answer): number {
    const log = logOf(answer.conversation.id);
    if (starts.has(answer.turn)) return starts.get(answer.turn)!;
    starts.set(answer.turn, log.frames.length);
    server.play(answer, encoder, log);
    return starts.get(answer.turn)!;
  }

  return {
    async [`${SERVICE}/PerformAction`](call) {
      const action = new Message(call.bytes);
      const [conversationId, send] = [action.text(1, 2), action.child(2)];
      if (action.has(3)) server.stop(conversationId);
      if (action.has(2)) {
        const [id, text, fileIds] = [send.text(1), send.text(3), send.list(4).map((file) => file.text(1))];
        const outcome = await call.receive({ id, text, conversationId, isNew: !send.has(5), fileIds });
        if (outcome && 'turn' in outcome) publish(outcome);
        else if (outcome?.isLimit) logOf(conversationId).write([{ 5: { 3: { 1: errorOf(outcome), 2: id } } }]);
        else if (outcome) return call.replyJson({ code: 'unknown', message: outcome.text }, outcome.status);
      }
      call.reply(200, 'application/proto', '');
    },
    [`${SERVICE}/StreamTimeline`](call) {
      const asked = new Message(call.bytes.subarray(CONNECT_HEADER_BYTES));
      const log = logOf(asked.text(1));
      const sink = call.stream('application/connect+proto', ([version, event]: [number, Fields]) => {
        const payload = toProtobuf({ 1: { 10: { 1: version }, ...event } });
        return payload.length > 400 ? toGzippedConnectFrame(payload) : toConnectFrame(payload);
      });
      if (asked.has(2)) return log.read(sink, asked.number(2, 1));
      const answers = server.answers(asked.text(1));
      const running = answers.find(({ reply }) => !reply.ending);
      const from = running ? publish(running) : log.frames.length;
      sink.write([[from, stored(answers)]]);
      log.read(sink, from);
    },
    [`/api/${ORGANIZATION}/files/(.+)/preview`]: (call) => call.reply(200, 'image/png', server.image(call.params[0]!)),
  };
}

function connect(chat: Chat): Client {
  const [messages, groups] = [new Map<string, Message>(), new Map<string, Message>()];
  const blocks = new Map<string, { block: Message; text: string }>();
  const turns = new Map<string, PageTurn>();
  let version: number | undefined;

  const blocksOf = (messageId: string, style: number) =>
    [...blocks.values()].filter(({ block }) => {
      const group = groups.get(block.text(2))!;
      return group.text(2) === messageId && group.number(4) === style;
    });
  const textOf = (messageId: string): string =>
    blocksOf(messageId, INLINE)
      .filter(({ block }) => block.number(24) !== FOLDED)
      .map(({ block, text }) =>
        putCitations(
          text,
          block.list(11).map((cited) => ({ title: cited.text(2), url: cited.text(3), at: cited.number(5) })),
        ),
      )
      .join('\n\n');

  function readMessage(id: string, message: Message): void {
    if (message.number(3) === USER) {
      if (!turns.has(id))
        turns.set(
          id,
          pageTurn(
            id,
            textOf(id),
            message.list(40).map((file) => cardOf(file.text(2))),
          ),
        );
      return;
    }
    const asides = blocksOf(id, TIMELINE);
    Object.assign(turns.get(message.text(11))!.reply, {
      text: textOf(id),
      notes: asides.filter(({ block }) => block.has(21)).map(({ text }) => text),
      images: asides.flatMap(({ block }) => block.list(20).map((image) => image.text(1))),
      ending: endingOf(STOP_REASONS, message.number(7)),
      error: message.text(16, 1) || null,
    });
  }

  function take(event: Message): void {
    const [upserts, newest] = [event.child(1), chat.turns.at(-1)?.reply];
    for (const message of upserts.list(3)) messages.set(message.text(1), message);
    for (const group of upserts.list(4)) groups.set(group.text(1), group);
    for (const block of upserts.list(5)) blocks.set(block.text(1), { block, text: block.text(9) || block.text(59) });
    if (event.has(2)) blocks.get(event.text(2, 1))!.text += event.text(2, 2) || event.text(2, 52);
    for (const [id, message] of messages) readMessage(id, message);
    if (newest && event.has(5, 2)) chat.accept();
    if (newest && event.has(5, 3)) fail(newest, { text: event.text(5, 3, 1, 3), isLimit: event.has(5, 3, 1, 5) });
    if (newest && event.has(6, 99)) newest.posing = event.number(6, 99) === 1;
    version = event.number(10, 1);
    chat.changed();
  }

  async function listen(): Promise<void> {
    const body = toConnectFrame(
      toProtobuf({ 1: chat.conversationId, 2: version === undefined ? undefined : { 1: version } }),
    );
    const response = await request(`${SERVICE}/StreamTimeline`, {
      body,
      headers: { 'content-type': 'application/connect+proto' },
    });
    for await (const { payload } of readConnectFrames(response)) take(new Message(payload).child(1));
  }
  const keepListening = (): void => void listen().then(keepListening, () => setTimeout(keepListening, 250));
  const action = (fields: Fields) => ({
    body: toProtobuf({ 1: { 2: chat.conversationId }, ...fields }),
    headers: { 'content-type': 'application/proto' },
  });
  const opened = chat.until(() => version !== undefined);
  const ended = ({ reply }: PageTurn): Promise<void> => chat.until(() => reply.ending);
  keepListening();

  return {
    load: () => opened.then(() => [...turns.values()]),
    async send(turn) {
      const earlier = chat.turns.at(-2);
      turns.set(turn.id, turn);
      await opened;
      // `warm_turn`, which looks like a send and is none.
      void request(`${SERVICE}/PerformAction`, action({ 15: {} }));
      const send = {
        1: turn.id,
        2: answerId(turn.id, 0),
        3: turn.prompt,
        4: turn.cards.map(({ id, name, size }) => ({ 1: id, 2: name, 3: size })),
        5: earlier && answerId(earlier.id, 0),
        7: earlier ? undefined : { 2: claudeModel(chat.chosen().model) },
      };
      if (!(await isRejected(await chat.post(`${SERVICE}/PerformAction`, action({ 2: send })), turn.reply)))
        await ended(turn);
    },
    resume: ended,
    stop: () => void request(`${SERVICE}/PerformAction`, action({ 3: {} })),
  };
}

/** Claude's newer transport: protobuf actions, and one long stream of upserts that carries every turn. */
export const claudeTimeline: Wire = { serve, connect };
