import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';
import { choice, noInput, plainText, text, toggle, wholeNumber } from '../fields.ts';
import { siteName } from '../sites/fields.ts';
import { oneLine, table } from '../text.ts';
import { bindingName, projectFields, tabFields, tabId, targetFields, withTarget } from './fields.ts';
import { bindingCells, bindingView, oneBinding, tabBrief, tabSeparated, tabView, type TabView } from './views.ts';

const traits = presets({ topic: 'tabs', step: 'engine', needsStore: false });
/** For the commands that take the flags which name a tab. */
const targeted = presets({ topic: 'tabs', step: 'page', needsStore: false });
const { profile, soft_fail } = targetFields;
const onlyProfile = text('NAME', 'Only in this profile').optional();
const tabLine = ({ id, title, url }: TabView): string => [String(id), title, url].map(oneLine).join('\t');

const which = z.coerce
  .string<string | number>()
  .min(1)
  .meta({ value: 'TAB', isPlain: true, description: "The tab's id or name, or a part of its address or title" })
  .optional();

const onTab = <Fields extends z.ZodRawShape>(
  name: string,
  summary: string,
  more: string,
  said: string,
  fields: Fields,
) =>
  defineCommand({
    summary,
    example: `surf ${name}${more}`,
    positionals: ['id'],
    ...targeted.idempotent,
    input: withTarget({ id: which, ...fields }),
    output: tabBrief,
    text: ({ tab_id, url }) => `Tab ${tab_id} ${said}: ${url}`,
  });

const colors = ['grey', 'blue', 'red', 'yellow', 'green', 'pink', 'purple', 'cyan', 'orange'] as const;
const tabName = bindingName('The name');

export const tabActionCommands = {
  'tab.list': defineCommand({
    summary: 'List the open tabs, without touching any.',
    aliases: ['tabs'],
    example: 'surf tab.list --json',
    positionals: ['match'],
    ...traits.reads,
    reaches: 'pages',
    isUnlisted: true,
    printsContent: true,
    prefersJson: true,
    input: z.strictObject({
      match: text('MATCH', 'Only those with this in their address or title').optional(),
      profile: onlyProfile,
      with_kde: toggle("Add each tab's KDE desktop; the JSON is then an object with `tabs` and `kde`").meta({
        isTerminalOnly: true,
      }),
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
      provider: siteName('The site that the tab must be on').optional(),
      profile: onlyProfile,
    }),
    output: tabView,
    text: tabLine,
  }),
  'tab.probe': defineCommand({
    summary: 'Show that a tab can be read, clicked and pictured where it stands.',
    ...traits.reads,
    ...internal,
    input: z.strictObject({ tab_id: tabId('The tab'), click: z.boolean().default(false), profile: onlyProfile }),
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
    reaches: 'pages',
    isUnlisted: true,
    prefersJson: true,
    input: z.strictObject({ profile: onlyProfile }),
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
  'tab.current': {
    ...onTab('tab.current', 'Show the tab that a browser command would use.', '', 'would be used', {}),
    ...targeted.reads,
    reaches: 'pages' as const,
  },
  'tab.switch': {
    ...onTab(
      'tab.switch',
      'Make a tab the one that your commands use, and bring it forward.',
      ' 837343233',
      'is current',
      {
        activate: z.boolean().default(true).describe('Leave it in the background'),
      },
    ),
    choosesTab: true,
  },
  'tab.activate': {
    ...onTab('tab.activate', 'Bring a tab to the front.', ' 837343233', 'is in front', {}),
    aliases: ['activate'],
  },
  'tab.close': defineCommand({
    aliases: ['close', 'tab-close'],
    summary: 'Close a tab that no round is using, even one that hangs.',
    example: 'surf tab.close 837343233',
    positionals: ['id'],
    ...targeted.once,
    input: withTarget({ id: which, all: toggle('Close every tab that matches') }),
    output: tabView.extend({ closed: z.array(z.int()) }),
    text: ({ closed }) => closed.map((id) => `Closed tab ${id}`).join('\n'),
  }),
  'tab.move': onTab(
    'tab.move',
    'Move a tab to another window. It needs the extension.',
    ' 837343233 --to-window 67890',
    'has been moved',
    {
      to_window: wholeNumber('N', 'The window, from `surf window.list`'),
    },
  ),
  'tab.name': defineCommand({
    summary: 'Name a tab, for --tab and tab.switch.',
    example: 'surf tab.name myapp',
    positionals: ['name'],
    ...targeted.idempotent,
    input: withTarget({ name: tabName.regex(/\D/, 'a number would be taken for an id') }),
    ...oneBinding,
  }),
  'tab.unname': defineCommand({
    summary: "Forget a tab's name.",
    example: 'surf tab.unname myapp',
    positionals: ['name'],
    ...traits.once,
    input: z.strictObject({ name: tabName, soft_fail }),
    output: z.object({ name: z.string() }),
    text: ({ name }) => `Forgot the name ${name}.`,
  }),
  'tab.named': defineCommand({
    summary: 'List the named tabs.',
    example: 'surf tab.named',
    ...traits.reads,
    reaches: 'pages',
    input: noInput,
    output: z.object({ tabs: z.array(bindingView) }),
    text: (output) => tabSeparated(output.tabs.map(bindingCells), 'No tab has a name.'),
  }),
  'tab.group': onTab(
    'tab.group',
    'Put a tab in a group, which is made if need be. It needs the extension.',
    ' --name research',
    'is in the group',
    {
      name: plainText('TITLE', "The group's title").optional(),
      color: choice(colors, colors.join(', '), 'COLOR').optional(),
    },
  ),
  'tab.ungroup': onTab('tab.ungroup', 'Take a tab out of its group. It needs the extension.', '', 'is in no group', {}),
  'tab.groups': defineCommand({
    summary: 'List the groups of tabs. It needs the extension.',
    example: 'surf tab.groups',
    ...traits.reads,
    reaches: 'pages',
    input: z.strictObject({ profile }),
    output: z.object({
      groups: z.array(
        z.object({ id: z.int(), title: z.string(), color: z.string(), window_id: z.int(), tab_ids: z.array(z.int()) }),
      ),
    }),
    text: ({ groups }) =>
      tabSeparated(
        groups.map(({ id, title, color, tab_ids }) => [id, title, color, tab_ids.join(',')]),
        'No groups.',
      ),
  }),
};
