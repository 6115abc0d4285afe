import { z } from 'zod';
import { commands } from '../contract/index.ts';
import { threadMarkdown } from '../contract/threads/text.ts';
import { defineTool, type Tool } from './tool.ts';

export const threadTools: Tool[] = [
  defineTool({
    name: 'surf_threads',
    description: commands.threads.summary,
    undescribed: ['label', 'before', 'limit'],
    input: commands.threads.input
      .pick({ search: true, label: true, before: true })
      .extend({ limit: z.int().min(1).max(50).default(10) }),
    annotations: { readOnlyHint: true, openWorldHint: false },
    async run(input, { caller: { client, signal } }) {
      const { threads, next } = await client.call('threads', input, { signal });
      const rows = threads.map(({ id, title, label, providers, turn_count, state, last_id, updated_at, match }) => ({
        id,
        title,
        label: label ?? undefined,
        providers,
        turn_count,
        state,
        last_id,
        updated_at,
        excerpt: match?.excerpt.text,
      }));
      return { value: { threads: rows, next } };
    },
  }),
  defineTool({
    name: 'surf_thread',
    description: 'Read a whole conversation as Markdown, or write it to a file.',
    input: commands.thread.input.pick({ id: true, output: true }),
    annotations: { destructiveHint: false, openWorldHint: false },
    async run(input, { caller: { client, signal } }) {
      const thread = await client.call('thread', input, { signal });
      const { id, state, turn_count, last_id } = thread;
      const content = input.output ? { output: input.output } : { markdown: threadMarkdown(thread) };
      return { value: { id, state, turn_count, last_id, ...content }, answerIn: 'markdown' };
    },
  }),
];
