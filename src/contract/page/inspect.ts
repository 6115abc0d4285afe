import { z } from 'zod';
import { defineCommand, outputPath, text, toggle } from '../define.ts';
import { MAX_ACTIVITY, MAX_SMOKE_URLS } from './inspect-limits.ts';
import { ms, targetFields, whole, withTarget } from './define.ts';
import { presets } from '../traits.ts';

const traits = presets({ topic: 'inspect', step: 'engine', needsStore: false });

const { profile, reveal } = targetFields;

const places = z.object({
  places: z.array(z.object({ id: z.string(), url: z.string(), title: z.string(), time: z.string() })),
});
const placesText =
  (lead: string, none: string) =>
  (output: z.output<typeof places>): string =>
    output.places.map(({ title, url, time }) => `${lead || time.slice(0, 16)} ${url} ${title}`).join('\n') || none;

const searching = {
  positionals: ['query'],
  ...traits.reads,
  input: z.strictObject({
    query: text('TEXT', 'Only those with these words in their address or title').optional(),
    max: whole('N', 'List at most this many').min(1).max(1000).default(20),
    profile,
    reveal,
  }),
  output: places,
  text: placesText('', 'None.'),
};
const bookmarkUrl = text('URL', "The address; else the tab's").optional();

const step = z.object({
  time: z.string(),
  line: z.string().describe('The command, without anything that was typed or could be secret'),
  is_whole: z.boolean().describe('Whether nothing had to be left out of it'),
  tab_id: z.number().nullable(),
  url: z.string().nullable(),
  outcome: z.string().describe('ok, a verdict, or the code of a failure'),
  failed: z.boolean(),
  ms: z.number(),
});
export type Step = z.output<typeof step>;

const stepLine = ({ time, line, tab_id, outcome, ms: took }: Step): string =>
  `${time.slice(11, 19)} ${tab_id === null ? '' : `tab ${tab_id} `}${line} → ${outcome} (${took} ms)`;

const smokeResult = z.object({
  url: z.string(),
  ok: z.boolean(),
  problems: z.array(z.string()),
  ms: z.number(),
  screenshot: z.string().nullable(),
});
export type SmokeResult = z.output<typeof smokeResult>;

export const smokeText = (results: SmokeResult[]): string =>
  results
    .flatMap(({ url, ok, problems, ms: took, screenshot }) => [
      `${ok ? 'pass' : 'FAIL'} ${url} (${took} ms)${screenshot ? ` ${screenshot}` : ''}`,
      ...problems.map((problem) => `  ${problem.replaceAll('\n', '\n    ')}`),
    ])
    .join('\n');

/** The part of inspecting that needs no script in a page, and so runs in the daemon. */
export const inspectCommands = {
  history: defineCommand({
    name: 'history',
    aliases: ['history.list', 'history.search'],
    summary: "Search the browser's history. Needs the extension.",
    example: 'surf history --query github --max 20',
    ...searching,
  }),
  bookmarks: defineCommand({
    name: 'bookmarks',
    aliases: ['bookmark.list'],
    summary: "Search the browser's bookmarks. Needs the extension.",
    example: 'surf bookmarks --query docs',
    ...searching,
  }),
  'bookmark.add': defineCommand({
    name: 'bookmark.add',
    summary: 'Bookmark a page. Needs the extension.',
    example: 'surf bookmark.add --url https://example.com --title Example',
    positionals: ['url'],
    ...traits.idempotent,
    step: 'page',
    input: withTarget({ url: bookmarkUrl, title: text('TEXT', 'Its title').optional() }),
    output: places,
    text: placesText('Bookmarked', ''),
  }),
  'bookmark.remove': defineCommand({
    name: 'bookmark.remove',
    summary: "Remove a page's bookmarks. Needs the extension.",
    example: 'surf bookmark.remove --url https://example.com',
    positionals: ['url'],
    ...traits.idempotent,
    step: 'page',
    input: withTarget({ url: bookmarkUrl }),
    output: places,
    text: placesText('Removed', 'It had no bookmark.'),
  }),
  health: defineCommand({
    name: 'health',
    summary: 'Check that the browser answers, or wait until a server does.',
    example: 'surf health --url http://localhost:3000',
    positionals: ['url'],
    ...traits.reads,
    input: z.strictObject({
      url: text('URL', 'Ask for this address, without the browser or its cookies, until it answers').optional(),
      expect: whole('STATUS', 'The status to wait for; else any from 200 to 299').optional(),
      timeout: ms('Give up on the address after this long').min(1).default(30_000),
      profile,
    }),
    output: z.object({
      ok: z.boolean(),
      extension: z.boolean().optional().describe('Whether the browser is reached through the extension'),
      status: z.number().optional(),
      ms: z.number().optional(),
    }),
    text: (output) => JSON.stringify(output),
  }),
  smoke: defineCommand({
    name: 'smoke',
    summary: 'Load pages in a tab of their own, and fail on a bad status or a console error.',
    example: 'surf smoke --urls http://localhost:3000 http://localhost:3000/about',
    ...traits.reads,
    input: z.strictObject({
      urls: z.array(z.string().min(1)).min(1).max(MAX_SMOKE_URLS).meta({ value: 'URL...', description: 'The pages' }),
      screenshot: outputPath('Save a picture of each here', 'DIR').optional(),
      fail_fast: toggle('Stop at the first that fails'),
      timeout: targetFields.timeout,
      profile,
      reveal,
    }),
    output: z.object({ results: z.array(smokeResult) }),
    text: ({ results }) => smokeText(results),
  }),
  activity: defineCommand({
    name: 'activity',
    summary: 'List the browser commands that have run, or follow them as they do.',
    example: 'surf activity github -n 20',
    positionals: ['match'],
    ...traits.reads,
    input: z.strictObject({
      match: text('MATCH', "Only those whose tab's address or title had this, or id:N").optional(),
      tab: text('MATCH', 'The same, as a flag').optional(),
      limit: whole('N', 'List at most this many of the newest')
        .min(1)
        .default(MAX_ACTIVITY)
        .meta({ value: 'N', description: 'List at most this many of the newest', short: 'n' }),
      follow: toggle('Print each as it ends, until interrupted'),
      batch: outputPath('Also write them here, as a script for `surf batch`').optional(),
    }),
    output: z.object({ steps: z.array(step) }),
    update: step,
    text: ({ steps }) => steps.map(stepLine).join('\n') || 'No browser commands.',
    updateText: stepLine,
  }),
};
