import { replyOf, type SendModes, type Turn } from '../conversation.ts';

interface ModeFields {
  system_hints?: string[];
  conversation_mode?: { kind: string; gizmo_id?: string; power?: number };
  history_and_training_disabled?: boolean;
}

export function modesOf({ system_hints, conversation_mode, history_and_training_disabled }: ModeFields): SendModes {
  return {
    hints: system_hints ?? [],
    kind: conversation_mode?.kind ?? 'primary_assistant',
    project: conversation_mode?.gizmo_id,
    power: conversation_mode?.power,
    isTemporary: !!history_and_training_disabled,
  };
}

/** Each citation in a text, as the site describes it beside the message. */
export function referencesIn(text: string): object[] {
  return [...text.matchAll(/\uE200cite\uE202(\w+)\uE201/g)].map(([span, source]) => ({
    matched_text: span,
    type: 'grouped_webpages',
    alt: `([Example](https://example.org/${source}))`,
  }));
}

export function imageMessage(id: string): object {
  return {
    id: `tool-${id}`,
    author: { role: 'tool' },
    content: {
      content_type: 'multimodal_text',
      parts: [{ content_type: 'image_asset_pointer', asset_pointer: `sediment://${id}` }],
    },
    status: 'finished_successfully',
    recipient: 'all',
  };
}

/** The tool messages that a stored turn has between the prompt and the answer. */
export function toolMessages(turn: Turn): [id: string, message: object][] {
  const { images, research } = replyOf(turn);
  const messages = images.map((id): [string, object] => [`tool-${id}`, imageMessage(id)]);
  if (!research) return messages;
  const { status, report } = research;
  const state = {
    status: status === 'completed' ? status : 'in_progress',
    report_message: report && {
      content: { content_type: 'text', parts: [report] },
      metadata: { content_references: referencesIn(report) },
    },
  };
  const id = `widget-${turn.id}`;
  const metadata = { chatgpt_sdk: { widget_state: JSON.stringify(state) } };
  return [...messages, [id, { id, author: { role: 'tool' }, content: { content_type: 'code' }, metadata }]];
}
