import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { plainText, text, wholeNumber } from '../fields.ts';
import { targetFields, withTarget } from './fields.ts';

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
    query: plainText('TEXT', 'Only those with these words in their address or title').optional(),
    max: wholeNumber('N', 'List at most this many').min(1).max(1000).default(20),
    profile,
    reveal,
  }),
  output: places,
  text: placesText('', 'None.'),
};

const bookmarkUrl = plainText('URL', "The address; else the tab's").optional();

export const bookmarkCommands = {
  history: defineCommand({
    aliases: ['history.list', 'history.search'],
    summary: "Search the browser's history. Needs the extension.",
    example: 'surf history --query github --max 20',
    ...searching,
  }),
  bookmarks: defineCommand({
    aliases: ['bookmark.list'],
    summary: "Search the browser's bookmarks. Needs the extension.",
    example: 'surf bookmarks --query docs',
    ...searching,
  }),
  'bookmark.add': defineCommand({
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
    summary: "Remove a page's bookmarks. Needs the extension.",
    example: 'surf bookmark.remove --url https://example.com',
    positionals: ['url'],
    ...traits.idempotent,
    step: 'page',
    input: withTarget({ url: bookmarkUrl }),
    output: places,
    text: placesText('Removed', 'It had no bookmark.'),
  }),
};
