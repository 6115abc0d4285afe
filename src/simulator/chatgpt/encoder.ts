import { answerId, MODEL, replyOf, type TurnUpdate, type Turn } from '../conversation.ts';
import { imageMessage, referencesIn } from './message-fields.ts';

const TEXT = '/message/content/parts/0';

export const frame = (data: unknown, event?: string): string =>
  `${event ? `event: ${event}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
export const STREAM_HEAD = frame('v1', 'delta_encoding');
export const STREAM_END = 'data: [DONE]\n\n';

export function storedMessage(id: string, role: string, text: string, more: object = {}): object {
  const metadata = role === 'assistant' ? { model_slug: MODEL } : {};
  return {
    id,
    author: { role },
    content: { content_type: 'text', parts: [text] },
    status: 'in_progress',
    end_turn: null,
    recipient: 'all',
    channel: null,
    metadata,
    ...more,
  };
}

/** Turns a turn's updates into ChatGPT's "v1" delta frames, one update at a time. */
export function deltaEncoder(
  conversationId: string,
  turn: Turn,
): { opening: string; encode: (update: TurnUpdate) => string } {
  let [count, rewrites] = [0, 0];
  let answer: 'unopened' | 'opened' | 'appending' = 'unopened';
  let answerNumber = 0;
  const metadata = { model_slug: turn.model ?? MODEL };
  const delta = (edit: object): string => frame(edit, 'delta');
  const add = (message: object): string =>
    delta({ p: '', o: 'add', v: { message, conversation_id: conversationId, error: null }, c: count++ });
  const patch = (...edits: [path: string, operation: string, value: unknown][]): string =>
    delta({ p: '', o: 'patch', c: answerNumber, v: edits.map(([p, o, v]) => ({ p, o, v })) });

  function open(): string {
    if (answer !== 'unopened') return '';
    [answer, answerNumber] = ['opened', count];
    return add(storedMessage(answerId(turn.id, rewrites), 'assistant', '', { channel: 'final', metadata }));
  }

  function encode(update: TurnUpdate): string {
    switch (update.kind) {
      case 'text': {
        // A frame that names no path inherits the last one's.
        const frames =
          open() +
          delta(
            answer === 'appending' ? { v: update.text } : { p: TEXT, o: 'append', v: update.text, c: answerNumber },
          );
        answer = 'appending';
        return frames;
      }
      case 'think':
        if (answer === 'appending') answer = 'opened';
        return add(storedMessage(`note-${count}`, 'assistant', update.note, { channel: 'commentary' }));
      case 'image':
        if (answer === 'appending') answer = 'opened';
        return add(imageMessage(update.id));
      case 'rewrite': {
        const frames =
          open() +
          patch(
            ['/message/status', 'replace', 'finished_successfully'],
            ['/message/metadata', 'append', { is_thinking_preamble_message: true }],
          );
        [answer, rewrites] = ['unopened', rewrites + 1];
        return frames;
      }
      case 'error':
        return frame({ message: null, conversation_id: conversationId, error: update.text }) + STREAM_END;
      case 'end':
        return [
          open(),
          patch(
            ['/message/status', 'replace', 'finished_successfully'],
            ['/message/end_turn', 'replace', true],
            ['/message/metadata', 'append', { content_references: referencesIn(replyOf(turn).text) }],
            ['/message/metadata', 'append', { finish_details: { type: update.how } }],
          ),
          frame({ type: 'server_ste_metadata', metadata }),
          frame({ type: 'message_stream_complete', conversation_id: conversationId }),
          STREAM_END,
        ].join('');
      default:
        return frame({ type: 'message_marker', update });
    }
  }

  const hidden = storedMessage('system', 'system', '', { metadata: { is_visually_hidden_from_conversation: true } });
  const opening =
    add(hidden) +
    frame({
      type: 'input_message',
      input_message: storedMessage(turn.id, 'user', turn.prompt),
      conversation_id: conversationId,
    });
  return { opening, encode };
}
