import { basename, extname } from 'node:path';
import { z } from 'zod';
import { extensionOf } from '../../../base/file-type.ts';
import { sha256 } from '../../../base/files.ts';
import type { ChatFile, ChatMessage } from '../../../engine/chat/messages.ts';
import { invalid, unsupported } from '../openai-errors.ts';

const NO_TOOLS = 'a chat site cannot call your tools';
const ONLY_TEXT = 'a chat site answers only in text';
const NO_TOKENS = 'a chat site shows no tokens';

type Body = Record<string, unknown>;
const isNonEmpty = (value: unknown): boolean => Object.keys(value as object).length > 0;

/** The parameters whose result a site cannot give: why, and whether a value really asks for that. */
const refused: Record<string, [why: string, isAsked: (value: unknown, body: Body) => boolean]> = {
  tools: [NO_TOOLS, (tools, body) => isNonEmpty(tools) && body.tool_choice !== 'none'],
  functions: [NO_TOOLS, (functions, body) => isNonEmpty(functions) && body.function_call !== 'none'],
  tool_choice: [NO_TOOLS, (choice) => choice !== 'none' && choice !== 'auto'],
  function_call: [NO_TOOLS, (choice) => choice !== 'none' && choice !== 'auto'],
  n: ['a chat site gives one answer to a prompt', (count) => count !== 1],
  logprobs: [NO_TOKENS, Boolean],
  top_logprobs: [NO_TOKENS, Boolean],
  logit_bias: [NO_TOKENS, isNonEmpty],
  stop: ['a chat site writes its whole answer', isNonEmpty],
  audio: [ONLY_TEXT, Boolean],
  modalities: [ONLY_TEXT, (kinds) => [kinds].flat().some((kind) => kind !== 'text')],
  moderation: ['a chat site gives no scores', Boolean],
};

const part = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  refusal: z.string().optional(),
  image_url: z.union([z.string(), z.object({ url: z.string() }).transform(({ url }) => url)]).optional(),
  file: z.object({ file_data: z.string().nullish(), filename: z.string().nullish() }).optional(),
});

const message = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content: z.union([z.string().transform((text) => [{ type: 'text', text }]), z.array(part)]).nullish(),
  tool_calls: z.array(z.unknown()).nullish(),
  function_call: z.unknown().optional(),
});

const format = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text') }),
  z.object({ type: z.literal('json_object') }),
  z.object({
    type: z.literal('json_schema'),
    json_schema: z.object({ description: z.string().nullish(), schema: z.record(z.string(), z.unknown()).default({}) }),
  }),
]);

const bodySchema = z.object({
  model: z.string(),
  messages: z.array(message).min(1),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  reasoning_effort: z.string().nullish(),
  response_format: format.nullish(),
  web_search_options: z.object({}).nullish(),
  user: z.string().nullish(),
});

/** What a request asks. Two requests with the same question are the same, however they want the reply. */
export interface Question {
  model: string;
  effort?: string;
  messages: ChatMessage[];
  schema?: Record<string, unknown>;
  searchesWeb: boolean;
  user?: string;
}

export interface ChatRequest {
  question: Question;
  isStreamed: boolean;
  wantsUsage: boolean;
  /** The parameters that have no effect, such as `temperature`. Many clients send them unasked. */
  ignored: string[];
}

/** A file's bytes, from a `data:` address or bare base64. */
function bytesOf(data: string, param: string): Buffer {
  const [head = ''] = /^data:[^,]*,/i.exec(data) ?? [];
  const base64 = data.slice(head.length).replaceAll(/\s/g, '');
  if ((head && !/;base64,$/i.test(head)) || /[^\w+/=-]/.test(base64) || !base64)
    throw invalid(param, 'expected a data: address with base64 in it');
  return Buffer.from(base64, 'base64');
}

/** Names each file. Its name depends only on the files before it, so that a longer history has the same names. */
class FileNames {
  private readonly hashes = new Map<string, string>();

  async fileOf(content: Buffer, given: string | null | undefined, kind: string): Promise<ChatFile> {
    const hash = sha256(content);
    const own = basename(given?.replaceAll(/[\\\p{Cc}]/gu, '/') ?? '') || `${kind}-${hash.slice(0, 8)}`;
    const whole = extname(own) ? own : `${own}.${await extensionOf(content)}`;
    const name = (this.hashes.get(whole) ?? hash) === hash ? whole : `${hash.slice(0, 8)}-${whole}`;
    this.hashes.set(name, hash);
    return { name, hash, content };
  }
}

async function contentOf(given: z.infer<typeof part>, param: string, names: FileNames): Promise<string | ChatFile> {
  const { type, text = given.refusal, image_url: url, file } = given;
  if (type === 'text' || type === 'refusal') {
    if (text === undefined) throw invalid(`${param}.text`, 'expected a string');
    return text;
  }
  if (type === 'image_url') {
    if (/^https?:/i.test(url ?? ''))
      throw unsupported(`${param}.image_url`, 'surf fetches no image', 'Give it as a data: address.');
    return names.fileOf(bytesOf(url ?? '', `${param}.image_url`), null, 'image');
  }
  if (type !== 'file') throw unsupported(param, `a chat site takes no ${type}`);
  if (!file?.file_data) throw unsupported(`${param}.file.file_id`, 'surf keeps no uploaded files', 'Give file_data.');
  return names.fileOf(bytesOf(file.file_data, `${param}.file.file_data`), file.filename, 'file');
}

async function messagesOf(given: z.infer<typeof message>[]): Promise<ChatMessage[]> {
  const names = new FileNames();
  const messages: ChatMessage[] = [];
  for (const [at, { role, content, tool_calls, function_call }] of given.entries()) {
    if (role === 'tool' || role === 'function') throw unsupported(`messages[${at}].role`, NO_TOOLS);
    if (tool_calls?.length || function_call) throw unsupported(`messages[${at}].tool_calls`, NO_TOOLS);
    const parts: (string | ChatFile)[] = [];
    for (const [index, one] of (content ?? []).entries())
      parts.push(await contentOf(one, `messages[${at}].content[${index}]`, names));
    messages.push({
      role: role === 'developer' ? 'system' : role,
      text: parts.filter((one) => typeof one === 'string').join('\n\n'),
      files: parts.filter((one) => typeof one !== 'string'),
    });
  }
  if (messages.at(-1)!.role === 'assistant')
    throw unsupported(
      `messages[${given.length - 1}]`,
      'a chat site cannot go on from words that you give it',
      "End with the user's message.",
    );
  return messages;
}

function schemaOf(wanted: z.infer<typeof format> | null | undefined): Question['schema'] {
  if (wanted?.type !== 'json_schema') return wanted?.type === 'json_object' ? { type: 'object' } : undefined;
  const { description, schema } = wanted.json_schema;
  return description ? { description, ...schema } : schema;
}

/** Reads the body of `POST /v1/chat/completions`, and refuses by name what a site cannot do. */
export async function parseChatRequest(body: Body): Promise<ChatRequest> {
  const given = Object.keys(body).filter((name) => body[name] !== null);
  for (const [name, [why, isAsked]] of Object.entries(refused))
    if (given.includes(name) && isAsked(body[name], body)) throw unsupported(name, why);
  const { data, error } = bodySchema.safeParse(body);
  if (error) throw invalid(z.core.toDotPath(error.issues[0]!.path), error.issues[0]!.message);
  return {
    question: {
      model: data.model,
      effort: data.reasoning_effort ?? undefined,
      messages: await messagesOf(data.messages),
      schema: schemaOf(data.response_format),
      searchesWeb: !!data.web_search_options,
      user: data.user ?? undefined,
    },
    isStreamed: !!data.stream,
    wantsUsage: !!data.stream_options?.include_usage,
    ignored: given.filter((name) => !Object.hasOwn(bodySchema.shape, name) && !Object.hasOwn(refused, name)),
  };
}
