import { z } from 'zod';
import type { Citation, PartialReading, ReplyStatus } from '../wire/types.ts';

const pageSchema = z.object({
  url: z.string().nullish(),
  title: z.string().nullish(),
  cite_index: z.unknown().optional(),
});
const fragmentSchema = z.object({
  id: z.unknown().optional(),
  type: z.string(),
  content: z.string().nullish(),
  references: z.array(z.object({ id: z.unknown().optional() })).nullish(),
  results: z.array(pageSchema).nullish(),
  result: pageSchema.nullish(),
});

/** A message, the same in a stream and in a stored conversation. */
export const messageSchema = z.object({
  message_id: z.number(),
  parent_id: z.number().nullish(),
  status: z.string(),
  auto_continue: z.boolean().nullish(),
  fragments: z.array(fragmentSchema),
});
type Message = z.infer<typeof messageSchema>;

export const CITATION_MARK = /\[(reference|citation):(\d+)]/g;
const NOT_THE_ANSWER = /^(THINK|TIP|SEARCH|TOOL_\w+|TEMPLATE_RESPONSE)$/;

const endings = new Map<string, ReplyStatus>([
  ['WIP', 'streaming'],
  ['FINISHED', 'finished'],
  ['INCOMPLETE', 'cut_off'],
  ['CONTENT_FILTER', 'refused'],
]);

export const contentOf = ({ fragments }: Message, type: string): string =>
  fragments.map((fragment) => (fragment.type === type ? (fragment.content ?? '') : '')).join('');

/**
 * The answer without its citation marks, and the pages that they cite. `streamedIds` has, for each `[reference:N]` in a
 * fragment, the id of the tool's fragment that came with it.
 */
function answerIn(
  { fragments }: Message,
  streamedIds: Map<unknown, unknown[]>,
): Pick<PartialReading, 'text' | 'citations'> {
  const opened = new Map(fragments.map(({ id, result }) => [id, result]));
  const found = new Map(
    fragments.flatMap(({ results }) => results ?? []).map((page) => [String(page.cite_index), page]),
  );
  // Without a search, whatever looks like a mark is the model's own text.
  const hasSources = fragments.some(({ results, result }) => results ?? result);
  const citations: Citation[] = [];
  let text = '';
  for (const { id, content, references } of fragments.filter(({ type }) => type === 'RESPONSE')) {
    const source = z.string().parse(content);
    const marks = hasSources ? [...source.matchAll(CITATION_MARK)] : [];
    const count = marks.filter(([, kind]) => kind === 'reference').length;
    const ids = [streamedIds.get(id), references?.map((one) => one.id)].find((list) => list?.length === count);
    let [from, referenceIndex] = [0, 0];
    for (const { 0: mark, 1: kind, 2: number, index } of marks) {
      text += source.slice(from, index);
      from = index + mark.length;
      const page = kind === 'citation' ? found.get(number!) : ids && opened.get(ids[referenceIndex++]);
      if (page?.url) citations.push({ url: page.url, title: page.title ?? null, at: text.length });
    }
    text += source.slice(from);
  }
  return { text, citations };
}

export function readMessage(message: Message, streamedIds = new Map<unknown, unknown[]>()): PartialReading {
  const isUnknown = message.fragments.some(
    ({ type, content }) => content && type !== 'RESPONSE' && !NOT_THE_ANSWER.test(type),
  );
  const status = endings.get(message.status);
  if (isUnknown || !status) return { status: 'unrecognised' };
  const notice = contentOf(message, 'TEMPLATE_RESPONSE');
  if (notice || status === 'refused') return { status: 'refused', error: notice || null };
  return {
    // The page itself asks for the rest of such a message.
    status: status === 'cut_off' && message.auto_continue ? 'streaming' : status,
    answerId: String(message.message_id),
    ...answerIn(message, streamedIds),
  };
}
