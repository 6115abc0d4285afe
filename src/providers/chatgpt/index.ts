import type { Problem } from '../../../machines/round/problems.ts';
import type { Conversation } from '../../../machines/round/record.ts';
import { parseJson } from '../../contract/lines.ts';
import type { Provider, SentFile, SentMessage } from '../provider.ts';
import { findConversation, signedInAs } from './in-page.ts';
import { models } from './models.ts';
import { CONVERSATION_FULL, page, PROMPT_TOO_LONG } from './page.ts';
import { products } from './products.ts';
import { ChatGptStream } from './stream.ts';

const ORIGIN = 'https://chatgpt.com';
const origins = [ORIGIN, 'https://chat.openai.com'];
const SEND_PATH = '/backend-api/f/conversation';
/** Provisional ids (`WEB:…`, `local-chatgpt:…`) do not match: they cannot be opened again. */
const CONVERSATION_PATH = /^(?:\/g\/[\w-]+)?\/c\/([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\/?$/;
const NEW_CHAT_PATH = /^\/(?:g\/[\w-]+(?:\/project)?\/?)?$/;

function conversationAt({ origin, pathname }: URL): Conversation | null {
  const id = origins.includes(origin) ? CONVERSATION_PATH.exec(pathname)?.[1] : undefined;
  return id ? { id, url: ORIGIN + pathname } : null;
}

interface SendBody {
  messages?: { id?: unknown; content?: { parts?: unknown[] }; metadata?: { attachments?: unknown } }[];
  model?: unknown;
  thinking_effort?: unknown;
  conversation_id?: string;
}

const asText = (value: unknown): string | null => (typeof value === 'string' ? value : null);

function filesIn(attachments: unknown): SentFile[] {
  const listed = (Array.isArray(attachments) ? attachments : []) as ({ name?: unknown; size?: unknown } | null)[];
  return listed.map((file) => ({
    name: asText(file?.name) ?? '',
    bytes: typeof file?.size === 'number' ? file.size : null,
  }));
}

function readSend({ method, url, body }: { method: string; url: string; body: string }): SentMessage | null {
  if (method !== 'POST' || new URL(url).pathname !== SEND_PATH) return null;
  const sent = parseJson(body) as SendBody | undefined;
  const message = sent?.messages?.[0];
  const parts = message?.content?.parts;
  // Attachments come before the text.
  const text = Array.isArray(parts) ? parts.at(-1) : undefined;
  if (typeof message?.id !== 'string' || typeof text !== 'string') return null;
  return {
    messageId: message.id,
    text,
    conversationId: sent?.conversation_id ?? null,
    served: { model: asText(sent?.model), effort: asText(sent?.thinking_effort) },
    files: filesIn(message.metadata?.attachments),
  };
}

function explainRejection(status: number, body: string): Problem | null {
  if (body.includes(CONVERSATION_FULL))
    return { code: 'conversation_full', message: 'The conversation has reached its maximum length.' };
  if (body.includes(PROMPT_TOO_LONG) || status === 413)
    return { code: 'prompt_rejected', message: 'ChatGPT refused the prompt as too long.' };
  if (status === 429) return { code: 'rate_limited', message: 'ChatGPT refused the prompt: too many requests.' };
  if (status === 401) return { code: 'signed_out', message: 'ChatGPT refused the prompt: the session has ended.' };
  if (status === 403)
    return { code: 'human_check', message: 'ChatGPT refused the prompt and wants to check the account.' };
  return null;
}

export const chatgpt: Provider = {
  title: 'ChatGPT',
  newChatUrl: `${ORIGIN}/`,
  page,
  products,
  models,
  // A query may send by itself (`?q=`) or open a chat that cannot be found again.
  owns: (url) => !!conversationAt(url) || (url.origin === ORIGIN && NEW_CHAT_PATH.test(url.pathname) && !url.search),
  isLoginPage: ({ hostname, pathname }) => hostname === 'auth.openai.com' || /^\/(auth|login|log-in)\b/.test(pathname),
  conversationAt,
  conversationWithId: (id) => conversationAt(new URL(`${ORIGIN}/c/${encodeURIComponent(id)}`)),
  // Citations are spans of private-use characters.
  cleanAnswer: (text) => text.replaceAll(/\uE200\w*cite\uE202[^\uE201]*\uE201|[\uE203\uE204]/g, ''),
  wire: {
    ignoredPaths: [`${SEND_PATH}/prepare`, '/backend-api/sentinel/', '/cdn-cgi/'],
    readSend,
    explainRejection,
    createReader: () => new ChatGptStream(),
    isUpload: ({ method, url }) =>
      method === 'PUT' || (method === 'POST' && new URL(url).pathname.startsWith('/backend-api/files')),
    saysFileIsReady: (body) => body.includes('file.processing.file_ready'),
  },
  inPage: { signedInAs, findConversation },
};
