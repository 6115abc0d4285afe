import { z } from 'zod';
import { MAX_DURATION_SECONDS } from '../../base/limits.ts';
import { defineCommand, internal, presets } from '../define.ts';
import { positiveNumber, text, toggle } from '../fields.ts';
import { tabId, withTarget } from '../tabs/fields.ts';
import { cutNote } from './fields.ts';
import { pageFetchReply, pageFetchFields } from './read.ts';

const traits = presets({ topic: 'look', step: 'page', needsStore: false });

const pageText = z.object({ url: z.string(), title: z.string(), text: z.string() });
export type PageText = z.infer<typeof pageText>;

export const pageFetchCommands = {
  'page.fetch': defineCommand({
    summary: 'Fetch an address from inside a page, with its login. If no tab matches, one is opened for the purpose.',
    example: 'surf page.fetch https://example.com/api/me --out me.json',
    printsContent: true,
    positionals: ['url'],
    ...traits.reads,
    input: withTarget({ ...pageFetchFields, keep: toggle('Keep a tab that was opened for it') }),
    output: pageFetchReply,
    text: (output) =>
      output.path
        ? `Saved ${output.path} (status ${output.status}, ${output.total_bytes} bytes).`
        : `${output.status < 300 ? '' : `Status ${output.status}\n`}${output.text}${cutNote(output)}`,
  }),
  'tab.text': defineCommand({
    summary: 'Read the text of a tab or, with no id, of the one that a browser command would use.',
    ...traits.reads,
    reaches: 'pages',
    ...internal,
    input: z.strictObject({
      tab_id: tabId('The tab').optional(),
      session: text('NAME', "This session's tab").optional(),
      profile: text('NAME', 'In this profile').optional(),
    }),
    output: pageText,
  }),
  'page.load': defineCommand({
    summary: "Load an address in a background tab of the user's browser, and give its markup once it is drawn.",
    ...traits.reads,
    ...internal,
    input: z.strictObject({
      url: text('URL', 'The address'),
      interactive: toggle('Hand a check or a sign-in to the person'),
      allow_private: toggle('Allow private addresses'),
      timeout_ms: positiveNumber('MS', 'For each load of the page').max(MAX_DURATION_SECONDS * 1000),
      max_bytes: positiveNumber('N', 'For its markup'),
      profile: text('NAME', 'In this profile').optional(),
    }),
    output: z.object({
      final_url: z.string(),
      status: z.int().nullable(),
      headers: z.record(z.string(), z.string()),
      html: z.string(),
      human_acted: z.boolean(),
    }),
  }),
};
