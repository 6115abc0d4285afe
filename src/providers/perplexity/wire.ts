import { z } from 'zod';
import type { Site } from '../site.ts';
import { jsonValues, serverSentEvents } from '../wire/framings.ts';
import { sentMessage } from '../wire/reader.ts';
import type { Outgoing, Parser, PartialReading, SentMessage, Sink, Source } from '../wire/types.ts';
import { jsonOf, pathOf } from '../wire/values.ts';
import { Blocks, blockSchema } from './blocks.ts';

const SEND_PATH = '/rest/sse/perplexity_ask';
const RECONNECT_PATH = new RegExp(`^${SEND_PATH}/reconnect/([^/]+)$`);
const THREAD_PATH = /^\/rest\/thread\/[^/]+$/;

const sendSchema = z.object({
  query_str: z.string(),
  params: z.object({ model_preference: z.string().nullish() }),
});
/** What every event repeats. Its `read_write_token` is a secret, and is left behind here. */
const eventSchema = z.object({
  backend_uuid: z.string().nullish(),
  thread_url_slug: z.string().nullish(),
  query_str: z.string().nullish(),
  display_model: z.string().nullish(),
  status: z.string().nullish(),
  text_completed: z.boolean().nullish(),
  final_sse_message: z.boolean().nullish(),
  error_code: z.string().nullish(),
  text: z.unknown().optional(),
  blocks: z.array(blockSchema).nullish(),
});
type Event = z.infer<typeof eventSchema>;

function readSend(outgoing: Outgoing): SentMessage | null {
  if (outgoing.via !== 'http' || pathOf(outgoing) !== SEND_PATH) return null;
  const { query_str: text, params } = sendSchema.parse(jsonOf(outgoing.body));
  return sentMessage({ text, served: { model: params.model_preference ?? null, effort: null } });
}

const idsIn = (event: Event): Partial<PartialReading> => ({
  conversationId: event.thread_url_slug,
  model: event.display_model,
  answerId: event.backend_uuid,
});

/** How the turn ended, if this event or stored entry says that it has. */
function endingIn(event: Event): PartialReading | undefined {
  const { text, error_code: code, text_completed: isTextComplete } = event;
  const status = event.status?.toUpperCase();
  if (status === 'FAILED') {
    // In other events `text` is the whole turn, as JSON.
    const error = (typeof text === 'string' && !/^[[{]/.test(text) && text) || code || 'The query failed';
    return { status: code?.includes('RATE_LIMIT') ? 'limited' : 'failed', error };
  }
  if (status !== 'COMPLETED' || !event.final_sse_message) return undefined;
  const blocks = new Blocks();
  for (const block of event.blocks ?? []) blocks.take(block);
  // A run that was stopped is `COMPLETED` too.
  if (isTextComplete === false) return { status: 'stopped', ...blocks.read(false) };
  const answer = blocks.read(true);
  return { status: isTextComplete && answer.text ? 'finished' : 'unrecognised', ...answer };
}

class AskParser implements Parser {
  private blocks = new Blocks();
  private ids: Partial<PartialReading> = {};
  private ending: PartialReading | undefined;

  open(source: Source): Sink | null {
    const resumedId = source.via === 'http' ? RECONNECT_PATH.exec(pathOf(source))?.[1] : undefined;
    // The page learns the id from our stream, so it cannot reconnect to this turn before we know the id too.
    if (!source.isSend && !(resumedId && resumedId === this.ids.answerId)) return null;
    // A reconnection starts with a snapshot.
    this.blocks = new Blocks();
    return serverSentEvents(({ event = 'message', data }) => {
      if (event === 'message' && !this.ending) this.take(eventSchema.parse(JSON.parse(data)));
    });
  }

  read(): PartialReading {
    const status = this.ids.answerId ? 'streaming' : 'waiting';
    return { ...this.ids, ...(this.ending ?? { status, ...this.blocks.read(false) }) };
  }

  private take(event: Event): void {
    const [known, told] = [this.ids, idsIn(event)];
    if (known.answerId && told.answerId && known.answerId !== told.answerId) throw new Error('Another turn');
    this.ids = { ...known, ...Object.fromEntries(Object.entries(told).filter(([, value]) => value)) };
    this.ending = endingIn(event);
    if (!this.ending) for (const block of event.blocks ?? []) this.blocks.take(block);
  }
}

function parseStored(isOurPrompt: (prompt: string) => boolean): Parser {
  let found: PartialReading = { status: 'waiting' };
  const take = (reply: unknown): void => {
    // Lists of threads have the same kind of path.
    const entries = z.object({ entries: z.array(eventSchema) }).safeParse(reply).data?.entries;
    const ours = entries?.find(({ query_str: prompt }) => isOurPrompt(prompt ?? ''));
    if (ours) found = { ...idsIn(ours), ...(endingIn(ours) ?? { status: 'streaming' }) };
  };
  const isThread = (source: Source): boolean =>
    source.via === 'http' && source.method === 'GET' && THREAD_PATH.test(pathOf(source));
  return { open: (source) => (isThread(source) ? jsonValues(take) : null), read: () => found };
}

export const wire: Site['wire'] = {
  sendPath: `^${SEND_PATH}$`,
  readSend,
  parseReply: () => new AskParser(),
  parseStored,
};
