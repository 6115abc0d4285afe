import { z } from 'zod';
import { withoutMarkers } from '../wire/markers.ts';
import type { PartialReading, Reading, ReplyStatus } from '../wire/types.ts';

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

const MARKER = /\[(?<kind>reference|citation):(?<number>\d+)]/;
const NOT_THE_ANSWER = /^(THINK|TIP|SEARCH|TOOL_\w+|TEMPLATE_RESPONSE)$/;

const endings = new Map<string, ReplyStatus>([
  ['WIP', 'streaming'],
  ['FINISHED', 'finished'],
  ['INCOMPLETE', 'cut_off'],
  ['CONTENT_FILTER', 'refused'],
]);

export const contentOf = ({ fragments }: Message, type: string): string =>
  fragments.map((fragment) => (fragment.type === type ? (fragment.content ?? '') : '')).join('');

/** For each `[reference:N]` that was streamed, the id of the tool's fragment that came with it. */
export type StreamedReferences = Map<string, unknown>;

export const referenceKey = (fragmentId: unknown, number: number): string => `${String(fragmentId)}:${number}`;

export const referenceNumbersIn = (text: string): number[] =>
  [...text.matchAll(/\[reference:(\d+)]/g)].map(([, number]) => Number(number));

/** The answer without its citation markers, and the pages that they cite. */
function answerIn({ fragments }: Message, streamed: StreamedReferences): Pick<Reading, 'text' | 'citations'> {
  const opened = new Map(fragments.map(({ id, result }) => [id, result]));
  const results = fragments.flatMap((fragment) => fragment.results ?? []);
  const found = new Map(results.map((page) => [String(page.cite_index), page]));
  // Without a search, whatever looks like a marker is the model's own text.
  const hasSources = fragments.some((fragment) => fragment.results ?? fragment.result);
  const answer: Pick<Reading, 'text' | 'citations'> = { text: '', citations: [] };
  for (const { id, content, references } of fragments.filter(({ type }) => type === 'RESPONSE')) {
    const marked = z.string().parse(content);
    // A stream overwrites the list, so it can be indexed only if it has an entry for every marker.
    const listed = referenceNumbersIn(marked).every((number) => references?.[number]) ? references : null;
    const pageOf = (number: number) => opened.get(streamed.get(referenceKey(id, number)) ?? listed?.[number]?.id);
    const { text, citations } = withoutMarkers(marked, MARKER, ({ kind, number }) => {
      const page = kind === 'citation' ? found.get(number!) : pageOf(Number(number));
      if (!hasSources) return undefined;
      return page?.url ? { url: page.url, title: page.title ?? null } : null;
    });
    for (const citation of citations) answer.citations.push({ ...citation, at: answer.text.length + citation.at! });
    answer.text += text;
  }
  return answer;
}

export function readMessage(message: Message, streamed: StreamedReferences = new Map()): PartialReading {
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
    ...answerIn(message, streamed),
  };
}
