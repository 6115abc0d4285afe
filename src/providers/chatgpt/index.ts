import type { Problem } from '../../../machines/round/problems.ts';
import { UUID } from '../addresses.ts';
import { rejectionByStatus } from '../define.ts';
import type { Site } from '../site.ts';
import type { Outgoing, SentFile, SentMessage } from '../wire/types.ts';
import { asText, jsonOf, pathOf } from '../wire/values.ts';
import { findConversation, signedInAs } from './in-page.ts';
import { parseStored } from './messages.ts';
import { models } from './models.ts';
import { CONVERSATION_FULL, page, PROMPT_TOO_LONG } from './page.ts';
import { products } from './products.ts';
import { ChatGptStream } from './stream.ts';

const ORIGIN = 'https://chatgpt.com';
const SEND_PATH = '/backend-api/f/conversation';

interface SendBody {
  messages?: { id?: unknown; content?: { parts?: unknown[] }; metadata?: { attachments?: unknown } }[];
  model?: unknown;
  thinking_effort?: unknown;
  conversation_id?: unknown;
}

function filesIn(attachments: unknown): SentFile[] {
  const listed = (Array.isArray(attachments) ? attachments : []) as ({ name?: unknown; size?: unknown } | null)[];
  return listed.map((file) => ({
    name: asText(file?.name) ?? '',
    bytes: typeof file?.size === 'number' ? file.size : null,
  }));
}

function readSend(outgoing: Outgoing): SentMessage | null {
  if (outgoing.via !== 'http' || outgoing.method !== 'POST' || pathOf(outgoing) !== SEND_PATH) return null;
  const sent = jsonOf(outgoing.body) as SendBody | null;
  const message = sent?.messages?.[0];
  const parts = message?.content?.parts;
  // Attachments come before the text.
  const text = Array.isArray(parts) ? parts.at(-1) : undefined;
  if (typeof message?.id !== 'string' || typeof text !== 'string') return null;
  return {
    messageId: message.id,
    answerId: null,
    text,
    conversationId: asText(sent?.conversation_id),
    served: { model: asText(sent?.model), effort: asText(sent?.thinking_effort) },
    files: filesIn(message.metadata?.attachments),
  };
}

function explainRejection(status: number, body: string): Problem | null {
  if (body.includes(CONVERSATION_FULL))
    return { code: 'conversation_full', message: 'The conversation has reached its maximum length.' };
  return rejectionByStatus('ChatGPT', body.includes(PROMPT_TOO_LONG) ? 413 : status);
}

export const chatgpt: Site = {
  name: 'chatgpt',
  title: 'ChatGPT',
  newChatUrl: `${ORIGIN}/`,
  abilities: [
    'follow',
    'model',
    'effort',
    'files',
    'images',
    'downloads',
    'search',
    'research',
    'github',
    'work',
    'temporary',
    'archive',
    'projects',
  ],
  addresses: {
    origins: ['https://chat.openai.com'],
    starts: [String.raw`^/g/[\w-]+(/project)?/?$`],
    // Provisional ids (`WEB:…`, `local-chatgpt:…`) do not match: they cannot be opened again.
    conversations: [
      {
        path: String.raw`^(?<project>/g/[\w-]+)?/c/(?<id>${UUID})/?(\?|$)`,
        url: `${ORIGIN}{project}/c/{id}`,
      },
    ],
    login: [String.raw`^https://auth\.openai\.com/`, String.raw`^\w+://[^/]*/(auth|login|log-in)\b`],
  },
  page,
  // A row's description runs on from its name.
  tools: {
    search: { title: 'Web search', row: '^Web search', chip: '^search\\b' },
    research: { title: 'Deep research', row: '^(Deep research|深度研究)', chip: 'deep.research' },
    github: { title: 'GitHub', row: '^GitHub', chip: 'github' },
  },
  products,
  models,
  // Citations are spans of private-use characters.
  cleanAnswer: (text) => text.replaceAll(/\uE200\w*cite\uE202[^\uE200\uE201]*\uE201|[\uE203\uE204]/g, ''),
  linksCitationsOnRequest: true,
  citesLate: true,
  wire: {
    sendPath: `^${SEND_PATH}$`,
    ignoredPaths: [`${SEND_PATH}/prepare`, '/backend-api/sentinel/', '/ces/', '/cdn-cgi/'],
    readSend,
    explainRejection,
    parseReply: () => new ChatGptStream(),
    parseStored,
    isUpload: ({ method, url }) =>
      method === 'PUT' || (method === 'POST' && new URL(url).pathname.startsWith('/backend-api/files')),
    saysFileIsReady: (body) => body.includes('file.processing.file_ready'),
  },
  inPage: { signedInAs, findConversation },
};
