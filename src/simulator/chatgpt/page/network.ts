import type { Conditions } from '../../conditions.ts';
import type { TurnUpdate, FileCard } from '../../conversation.ts';
import { wholeLines } from '../../page/read-lines.ts';
import { modeFields } from './modes.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- The frames are the simulator's own.
type Frame = any;

export interface Listener {
  conversation(id: string): void;
  update(update: TurnUpdate): void;
}

/** The model, effort and files that go with a message's text. */
export interface MessageOptions {
  model: string;
  effort?: string;
  cards: FileCard[];
}

export const post = (path: string, body: object): Promise<Response> =>
  fetch(`/backend-api/${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });

/** Fetches a conversation as the site stores it, with the session's token. */
export async function fetchStored(id: string): Promise<unknown> {
  const { accessToken } = (await (await fetch('/api/auth/session')).json()) as { accessToken: string };
  const headers = { authorization: `Bearer ${accessToken}` };
  return (await fetch(`/backend-api/conversation/${id}`, { headers })).json();
}

function updateOf(frame: Frame): TurnUpdate | undefined {
  if (typeof frame.v === 'string') return { kind: 'text', text: frame.v };
  if (frame.error) return { kind: 'error', text: frame.error };
  if (frame.v?.message?.channel === 'commentary') return { kind: 'think', note: frame.v.message.content.parts[0] };
  const pointer = frame.v?.message?.content.parts[0]?.asset_pointer;
  if (pointer) return { kind: 'image', id: pointer.replace('sediment://', '') };
  if (frame.o !== 'patch') return frame.update ?? (frame.kind ? frame : undefined);
  const how = frame.v.at(-1).v.finish_details?.type;
  return how ? { kind: 'end', how } : { kind: 'rewrite' };
}

/** The page's half of ChatGPT's wire formats. */
export class Network {
  /** Items by topic, kept because they may come before the hand-off that names it. */
  private readonly topics = new Map<string, { items: Map<string, string>; deliver?: (item: string) => void }>();
  private readonly socket = new WebSocket('wss://ws.chatgpt.com/ws/user');
  private readonly opened = new Promise((resolve) =>
    ['open', 'close'].forEach((type) => this.socket.addEventListener(type, resolve)),
  );
  private readonly closed = new Promise((resolve) => this.socket.addEventListener('close', resolve));

  constructor(
    private readonly wire: Conditions['wire'],
    onThrottle: (throttled: boolean) => void,
  ) {
    this.socket.addEventListener('message', ({ data }) => {
      const [{ topic_id: name, payload, throttled }] = JSON.parse(data) as [Frame];
      if (!name) return onThrottle(throttled);
      const topic = this.topic(name);
      if (!topic.items.has(payload.stream_item_id)) topic.deliver?.(payload.encoded_item);
      topic.items.set(payload.stream_item_id, payload.encoded_item);
    });
  }

  async send(
    id: string,
    text: string,
    { conversationId, afterId }: { conversationId: string | undefined; afterId: string | undefined },
    { model, effort, cards }: MessageOptions,
  ): Promise<Response> {
    const fileIds = cards.map((card) => card.id);
    if (this.wire === 'novel')
      return post('v9/threads/say', {
        key: id,
        say: text,
        thread: conversationId,
        after_turn: afterId,
        with: { model, effort, fileIds },
        ...modeFields(),
      });
    if (this.wire === 'handoff') await this.opened;
    void post('sentinel/chat-requirements', { p: 'opaque' });
    const message = {
      id,
      author: { role: 'user' },
      content: { content_type: 'text', parts: [text] },
      metadata: { attachments: cards },
    };
    return post('f/conversation', {
      action: 'next',
      messages: [message],
      conversation_id: conversationId,
      after_turn: afterId,
      model,
      thinking_effort: effort,
      supported_encodings: ['v1'],
      ...modeFields(),
    });
  }

  /** Reads a reply, and resolves when there will be no more, whether or not the turn has ended. */
  async read(response: Response, listener: Listener): Promise<void> {
    let handedOff: string | undefined;
    const take = (lines: string): void => {
      for (const line of lines.split('\n').map((text) => text.replace(/^data: /, ''))) {
        if (!line.startsWith('{')) continue;
        const frame = JSON.parse(line) as Frame;
        const [id, update] = [frame.thread ?? frame.v?.conversation_id, updateOf(frame)];
        if (id) listener.conversation(id);
        if (update) listener.update(update);
        if (frame.type === 'stream_handoff') handedOff = frame.options[0].topic_id;
      }
    };
    for await (const lines of wholeLines(response)) take(lines);
    if (handedOff === undefined) return;
    const topic = this.topic(handedOff);
    topic.items.forEach(take);
    topic.deliver = take;
    await this.closed;
  }

  private topic(name: string) {
    if (!this.topics.has(name)) this.topics.set(name, { items: new Map() });
    return this.topics.get(name)!;
  }
}
