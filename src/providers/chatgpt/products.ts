import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { z } from 'zod';
import { parseJson } from '../../base/json-lines.ts';
import type { Api, ApiRequest, FileLink, Products, StoredTurn } from '../products.ts';
import { branchTo } from '../wire/stored.ts';
import { withCitations } from './citations.ts';

/** A destination is in angle brackets, or has balanced round ones. */
const FILE_LINK = /\[([^[\]\n]*)\]\((?:<sandbox:(\/[^<>\n]+)>|sandbox:(\/(?:[^()\n]|\([^()\n]*\))+))\)/g;

const messageSchema = z.object({
  id: z.string().default(''),
  author: z.object({ role: z.string() }).optional(),
  content: z.object({ parts: z.array(z.unknown()).nullish() }).nullish(),
  metadata: z
    .object({
      content_references: z.unknown().optional(),
      chatgpt_sdk: z.object({ widget_state: z.unknown().optional() }).nullish(),
    })
    .nullish(),
});
type Message = z.infer<typeof messageSchema>;

const treeSchema = z.object({
  current_node: z.string(),
  is_archived: z.boolean().nullish(),
  mapping: z.record(z.string(), z.object({ parent: z.string().nullish(), message: messageSchema.nullish() })),
});
const widgetSchema = z.object({ status: z.string(), report_message: messageSchema.nullish() });

const textOf = ({ content }: Message): string =>
  content?.parts?.filter((part) => typeof part === 'string').join('') ?? '';

const isUsers = ({ author }: Message): boolean => author?.role === 'user';

async function callApi({ path, method, body }: ApiRequest): Promise<unknown> {
  try {
    const signal = AbortSignal.timeout(8000);
    const session = await fetch('/api/auth/session', { signal });
    const { accessToken, account } = (await session.json()) as { accessToken: string; account?: { id?: string } };
    const headers: Record<string, string> = {
      authorization: `Bearer ${accessToken}`,
      'content-type': 'application/json',
    };
    if (account?.id) headers['chatgpt-account-id'] = account.id;
    const response = await fetch(`/backend-api/${path}`, { method, headers, signal, body: JSON.stringify(body) });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}

function filesIn(answer: string, messageId: string): FileLink[] {
  const links = [...answer.matchAll(FILE_LINK)].map(([, label, angled, bare]) => {
    const path = unescape((angled ?? bare!).replaceAll(/\\(?=\W|_)/g, ''));
    return { name: posix.basename(path), label: label!, path, messageId };
  });
  const seen = new Set<string>();
  return links.filter(({ path }) => !seen.has(path) && seen.add(path));
}

/** The messages of the branch that the conversation shows, newest first. */
function branchOf({ current_node, mapping }: z.infer<typeof treeSchema>): Message[] {
  const nodes = branchTo(current_node, Object.entries(mapping), ([id, { parent }]) => [id, parent]);
  return nodes.flatMap(([, { message }]) => message ?? []).toReversed();
}

function researchIn(messages: Message[]): StoredTurn['research'] {
  const states = messages.flatMap(({ metadata }) => {
    const state = metadata?.chatgpt_sdk?.widget_state;
    return widgetSchema.safeParse(typeof state === 'string' ? parseJson(state) : state).data ?? [];
  });
  const report = states.find(({ status }) => status === 'completed')?.report_message;
  const text = report && withCitations(textOf(report), report.metadata?.content_references);
  return states.length > 0 ? { report: text?.trim() ? text : null } : null;
}

const readTree = async (api: Api, conversationId: string) =>
  treeSchema.safeParse(await api({ path: `conversation/${conversationId}` })).data;

async function isLastTurn(api: Api, conversationId: string, nonce: string): Promise<boolean> {
  const tree = await readTree(api, conversationId);
  if (!tree || tree.is_archived) return false;
  const nodes = Object.entries(tree.mapping);
  const branch = branchTo(tree.current_node, nodes, ([id, { parent }]) => [id, parent]).map(([, node]) => node);
  const turn = branch.slice(branch.findLastIndex(({ message }) => message && isUsers(message)));
  const prompt = turn[0]?.message;
  // An edited prompt and a second answer are siblings of the first.
  const hasSiblings = turn.some(({ parent }) => nodes.filter(([, node]) => node.parent === parent).length > 1);
  return !!prompt && isUsers(prompt) && textOf(prompt).includes(`:${nonce}`) && !hasSiblings;
}

async function storedTurn(api: Api, conversationId: string, nonce: string | null): Promise<StoredTurn | undefined> {
  const tree = await readTree(api, conversationId);
  if (!tree) return undefined;
  let messages = branchOf(tree);
  if (nonce !== null) {
    const ours = messages.findLastIndex((message) => isUsers(message) && textOf(message).includes(`:${nonce}`));
    if (ours < 0) return undefined;
    const later = messages.slice(0, ours);
    messages = later.slice(later.findLastIndex(isUsers) + 1);
  }
  const answers = messages.filter(({ author }) => author?.role === 'assistant');
  return { files: answers.flatMap((answer) => filesIn(textOf(answer), answer.id)), research: researchIn(messages) };
}

export const products: Products = {
  exportSteps: null,
  imageCaveat: null,
  temporaryUrl: 'https://chatgpt.com/?temporary-chat=true',
  isTemporary: ({ searchParams }) => searchParams.get('temporary-chat') === 'true',
  unconnected: /Connect(?!ed|or)/,
  research: {
    isWidget: (url) =>
      /^connector.openai.deep.research\.web-sandbox\.oaiusercontent\.com$/.test(URL.parse(url)?.hostname ?? ''),
    start: '^Start(\\W|\\d|$)',
    completed: 'Research completed',
  },
  project: {
    idAt: ({ origin, pathname }) =>
      (origin === 'https://chatgpt.com' &&
        /^\/g\/(g-p-[\da-f]{32}|[\w-]+(?![\w-]))[\w-]*(\/project)?\/?$/.exec(pathname)?.[1]) ||
      null,
    tab: ['[role="tab"]', '^(Sources|Źródła)$'],
    add: ['[role="tabpanel"][id*="source" i] button', '^Add sources?$'],
    input: '[role="dialog"] input[type="file"]',
    async sources(api, id) {
      const project = z.object({ files: z.array(z.object({ name: z.string() })) });
      return project.safeParse(await api({ path: `gizmos/${id}` })).data?.files.map(({ name }) => name);
    },
  },
  callApi,
  filesIn,
  storedTurn,
  isLastTurn,
  async downloadUrl(api, conversationId, { messageId, path }) {
    const query = new URLSearchParams({ message_id: messageId, sandbox_path: path }).toString();
    const reply = await api({ path: `conversation/${conversationId}/interpreter/download?${query}` });
    return z.object({ download_url: z.string() }).safeParse(reply).data?.download_url;
  },
  archive: async (api, conversationId) =>
    !!(await api({ path: `conversation/${conversationId}`, method: 'PATCH', body: { is_archived: true } })),
};
