import { z } from 'zod';
import type { Failure } from '../wire/grpc.ts';
import { withoutMarkers, type CitedSource } from '../wire/markers.ts';
import type { PartialReading, ReplyStatus } from '../wire/types.ts';
import { CONVERSATION_FULL } from './page.ts';

const STATUSES = new Map<unknown, ReplyStatus>([
  ['MESSAGE_STATUS_PENDING', 'streaming'],
  ['MESSAGE_STATUS_GENERATING', 'streaming'],
  ['MESSAGE_STATUS_COMPLETED', 'finished'],
  ['MESSAGE_STATUS_CANCELLED', 'stopped'],
  ['MESSAGE_STATUS_TRUNCATED', 'cut_off'],
  ['MESSAGE_STATUS_ERROR', 'failed'],
]);
const BUSY = 'REASON_COMPLETION_OVERLOADED';
/** `[^id^]` names an entry of the message's `refs`. The newer tag names a result of a search tool's call. */
const CITATION = /\[\^(?<id>\w{1,40})\^\]|<REF>cite\W(?:tools:\/\/(?<result>[\w:]+#\d+))?[^]{0,2000}?<\/REF>/;

const base = z.object({ url: z.string().optional(), title: z.string().optional() }).optional();
const numeral = z.union([z.string(), z.number()]).transform(String).optional();
const errorSchema = z.object({
  reason: z.string().optional(),
  localizedMessage: z.object({ message: z.string().optional() }).optional(),
});
export const blockSchema = z.object({
  id: z.string().optional(),
  messageId: z.string().optional(),
  // An empty text is left off the wire. With any other field in its place, the format has changed.
  text: z.object({ content: z.string() }).or(z.strictObject({})).optional(),
  exception: z.object({ error: errorSchema.optional() }).optional(),
  tool: z
    .object({
      toolCallId: z.string().optional(),
      contents: z.array(z.object({ searchResult: z.object({ index: numeral, base }).optional() })).optional(),
    })
    .optional(),
});
export const messageSchema = z.object({
  id: z.string().optional(),
  parentId: z.string().optional(),
  role: z.string().optional(),
  status: z.string().optional(),
  blocks: z.array(blockSchema).optional(),
  refs: z.object({ searchChunks: z.array(z.object({ id: numeral, base })).optional() }).optional(),
});
export type Block = z.infer<typeof blockSchema>;
export type Message = z.infer<typeof messageSchema>;

const contentOf = ({ text }: Block): string => (text && 'content' in text ? text.content : '');
export const promptIn = ({ blocks = [] }: Message): string => blocks.map(contentOf).join('');

function failureFrom({ reason, localizedMessage }: z.infer<typeof errorSchema> = {}): Failure {
  const error = localizedMessage?.message || reason || 'An error with no message';
  if (reason === BUSY) return { status: 'limited', error };
  return { status: new RegExp(CONVERSATION_FULL, 'i').test(error) ? 'conversation_full' : 'failed', error };
}

/** The assistant's message, put together from a stream's edits or given whole. */
export class Answer {
  id: string | undefined;
  failure: Failure | undefined;
  private status: ReplyStatus = 'streaming';
  /** By block. A tool call may cut the answer in two. */
  private readonly texts = new Map<unknown, string>();
  private readonly toolCalls = new Map<unknown, string>();
  private readonly sources = new Map<string | undefined, CitedSource>();

  update({ id, status, blocks, refs }: Message): void {
    this.id ??= id;
    if (status) this.status = STATUSES.get(status) ?? 'unrecognised';
    if (blocks?.some(({ text }) => text)) this.texts.clear();
    for (const [index, block] of (blocks ?? []).entries()) this.edit(block, 'set', block.id ?? index);
    for (const chunk of refs?.searchChunks ?? []) this.addSource(chunk.id, chunk.base);
  }

  edit(block: Block, op: 'set' | 'append', key: unknown = block.id): void {
    const { text, exception, tool, messageId } = block;
    if (messageId && this.id && messageId !== this.id) return;
    if (text) this.texts.set(key, (op === 'append' ? (this.texts.get(key) ?? '') : '') + contentOf(block));
    if (exception) this.failure ??= failureFrom(exception.error);
    if (tool?.toolCallId) this.toolCalls.set(key, tool.toolCallId);
    for (const { searchResult: result } of tool?.contents ?? [])
      this.addSource(`${this.toolCalls.get(key)}#${result?.index ?? 0}`, result?.base);
  }

  read(): PartialReading {
    const { status, sources, failure } = this;
    const marked = [...this.texts.values()].filter(Boolean).join('\n\n');
    if (status === 'finished' && !marked && !failure) return { status: 'unrecognised' };
    return {
      status,
      ...withoutMarkers(marked, CITATION, ({ id, result }) =>
        id ? sources.get(id) : (sources.get(result ?? '') ?? null),
      ),
      error: status === 'failed' ? 'The answer ended in an error' : null,
      answerId: this.id,
      ...failure,
    };
  }

  private addSource(key: string | undefined, page: z.infer<typeof base>): void {
    if (page?.url) this.sources.set(key, { url: page.url, title: page.title ?? null });
  }
}
