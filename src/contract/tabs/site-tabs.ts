import { z } from 'zod';
import { defineCommand, internal } from '../define.ts';
import { plainText, text, toggle } from '../fields.ts';
import { oneLine, table } from '../text.ts';
import { presets } from '../traits.ts';
import { projectFields, tabFields, tabId } from './fields.ts';
import { tabView, type TabView } from './views.ts';

const traits = presets({ topic: 'tabs', step: 'engine', needsStore: false });

const profile = text('NAME', 'Only in this profile').optional();
const tabLine = ({ id, title, url }: TabView): string => [String(id), title, url].map(oneLine).join('\t');

export const siteTabCommands = {
  'tab.list': defineCommand({
    summary: 'List the open tabs, without touching any.',
    aliases: ['tabs'],
    example: 'surf tab.list --json',
    positionals: ['match'],
    ...traits.reads,
    isUnlisted: true,
    printsContent: true,
    prefersJson: true,
    input: z.strictObject({
      match: text('MATCH', 'Only those with this in their address or title').optional(),
      profile,
    }),
    output: z.array(tabView),
    text: (tabs) => tabs.map(tabLine).join('\n'),
  }),
  'tab.new': defineCommand({
    aliases: ['new-tab'],
    summary: 'Open a tab in the background.',
    example: 'surf tab.new https://chatgpt.com/',
    positionals: ['url'],
    ...traits.once,
    step: 'page',
    choosesTab: true,
    input: z.strictObject({
      url: plainText('URL', 'An http or https address').default('about:blank'),
      window: toggle('In a window of its own, which takes no focus'),
      profile: text('NAME', 'In this profile').optional(),
    }),
    output: tabView.extend({ tab_id: z.int() }),
    text: ({ id, url }) => `Created tab ${id}: ${url}`,
  }),
  'tab.check': defineCommand({
    summary: 'Show the tab that a round with these flags would use, or why it would be refused.',
    example: 'surf tab.check --tab-id 837343233 --expect-title review',
    ...traits.reads,
    prefersJson: true,
    input: z.strictObject({
      ...tabFields,
      ...projectFields,
      provider: text('NAME', 'The site that the tab must be on').optional(),
      profile,
    }),
    output: tabView,
    text: tabLine,
  }),
  'tab.probe': defineCommand({
    summary: 'Show that a tab can be read, clicked and pictured where it stands.',
    ...traits.reads,
    ...internal,
    input: z.strictObject({ tab_id: tabId('The tab'), click: z.boolean().default(false), profile }),
    output: z.object({
      url: z.string(),
      text: z.string(),
      /** Whether a trusted click reached an element that was put there for it. */
      clicked: z.boolean(),
      screenshot_png_base64: z.string(),
    }),
  }),
  'focus.state': defineCommand({
    summary: 'Show the window and tab that are in front.',
    example: 'surf focus.state --json',
    ...traits.reads,
    isUnlisted: true,
    prefersJson: true,
    input: z.strictObject({ profile }),
    /** The first three fields are null where a debugging port has several windows, and does not say which is in front. */
    output: z.object({
      focusedWindowId: z.int().nullable(),
      activeTabId: z.int().nullable(),
      activeTabUrl: z.string().nullable(),
      /** Each window's front tab. */
      activeTabs: z.array(tabView),
    }),
    text: ({ focusedWindowId, activeTabs }) =>
      table([
        ['WINDOW', 'TAB', 'TITLE', 'URL'],
        ...activeTabs.map(({ windowId, id, title, url }) => [
          `${windowId}${windowId === focusedWindowId ? ' (in front)' : ''}`,
          String(id),
          title,
          url,
        ]),
      ]),
  }),
};
