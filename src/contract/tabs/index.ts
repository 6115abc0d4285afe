import { z } from 'zod';
import { defineCommand, text, toggle } from '../define.ts';
import { openTab } from './site-tabs.ts';
import { bindingName, targetFields, whole, withTarget } from '../page/define.ts';
import { presets, type Repeat } from '../traits.ts';

const traits = presets({ topic: 'tabs', step: 'engine', needsStore: false });
/** For the commands that take the flags which name a tab. */
const aimed = presets({ topic: 'tabs', step: 'page', needsStore: false });

const { profile, soft_fail } = targetFields;
const rows = (lines: (string | number)[][], none: string): string =>
  lines.map((cells) => cells.map((cell) => String(cell).replaceAll(/\s+/g, ' ')).join('\t')).join('\n') || none;

// Sessions and names

const bindingView = z.object({
  name: z.string(),
  tab_id: z.int(),
  status: z.enum(['live', 'tab_gone']),
  url: z.string(),
  title: z.string(),
  profile: z.string(),
  /** The command that is running on its tab, then those that wait. */
  queue: z.array(z.string()),
  /** The round that has its tab. */
  round: z.string().nullable(),
});
export type BindingView = z.infer<typeof bindingView>;

const bindingCells = ({ name, tab_id, status, url, queue, round }: BindingView) => [
  name,
  tab_id,
  round ? `round ${round}` : queue.length > 0 ? `running ${queue[0]}, ${queue.length - 1} waiting` : status,
  url,
];
const oneBinding = { output: bindingView, text: (view: BindingView) => rows([bindingCells(view)], '') };

const sessionName = bindingName("The session's name (default: SURF_SESSION)").optional();
const refresh = toggle('Accepted: the browser is always asked');
const opening = z.strictObject({
  name: sessionName,
  url: text('URL', 'Where a new tab starts').optional(),
  window: toggle('Open it in a window of its own, which takes no focus'),
  profile,
  soft_fail,
});
const opener = (name: string, summary: string, repeat: Repeat) =>
  defineCommand({
    name,
    summary,
    example: `surf ${name} research`,
    positionals: ['name', 'url'],
    ...traits.once,
    repeat,
    choosesTab: true,
    input: opening,
    ...oneBinding,
  });

const sessions = {
  'session.ensure': opener('session.ensure', 'Give a session a background tab of its own, unless it has one.', 'safe'),
  'session.new': opener('session.new', 'Start a session, and refuse a name that is in use.', 'never'),
  'session.reopen': opener('session.reopen', 'Give a session whose tab has gone a new one, where that was.', 'safe'),
  'session.list': defineCommand({
    name: 'session.list',
    summary: 'List the sessions, and what their tabs are doing.',
    example: 'surf session.list',
    ...traits.reads,
    input: z.strictObject({ refresh }),
    output: z.object({ sessions: z.array(bindingView) }),
    text: (output) => rows(output.sessions.map(bindingCells), 'No sessions. Start one: surf session.ensure NAME'),
  }),
  'session.info': defineCommand({
    name: 'session.info',
    summary: "Show a session's tab and its queue.",
    example: 'surf session.info research',
    positionals: ['name'],
    ...traits.reads,
    input: z.strictObject({ name: sessionName, refresh, soft_fail }),
    ...oneBinding,
  }),
  'session.close': defineCommand({
    name: 'session.close',
    summary: 'End a session, and close its tab if surf opened it.',
    example: 'surf session.close research',
    positionals: ['name'],
    ...traits.once,
    input: z.strictObject({ name: sessionName, soft_fail }),
    output: z.object({ name: z.string(), closed_tab: z.boolean() }),
    text: ({ name, closed_tab }) => `Ended the session ${name}${closed_tab ? ', and closed its tab' : ''}.`,
  }),
};

// Tabs

const which = z.coerce
  .string<string | number>()
  .min(1)
  .meta({ value: 'TAB', description: "The tab's id or name, or a part of its address or title" })
  .optional();
const tabBrief = z.object({ tab_id: z.int(), url: z.string(), title: z.string() });
export type TabBrief = z.infer<typeof tabBrief>;

const onTab = <Fields extends z.ZodRawShape>(
  name: string,
  summary: string,
  more: string,
  said: string,
  fields: Fields,
) =>
  defineCommand({
    name,
    summary,
    example: `surf ${name}${more}`,
    positionals: ['id'],
    ...aimed.idempotent,
    input: withTarget({ id: which, ...fields }),
    output: tabBrief,
    text: ({ tab_id, url }) => `Tab ${tab_id} ${said}: ${url}`,
  });

const colors = ['grey', 'blue', 'red', 'yellow', 'green', 'pink', 'purple', 'cyan', 'orange'] as const;
const tabName = bindingName('The name');

const tabs = {
  'tab.current': {
    ...onTab('tab.current', 'Show the tab that a browser command would use.', '', 'would be used', {}),
    ...aimed.reads,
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
    name: 'tab.close',
    aliases: ['close', 'tab-close'],
    summary: 'Close a tab that no round is using, even one that hangs.',
    example: 'surf tab.close 837343233',
    positionals: ['id'],
    ...aimed.once,
    input: withTarget({ id: which, all: toggle('Close every tab that matches') }),
    output: openTab.extend({ closed: z.array(z.int()) }),
    text: ({ closed }) => closed.map((id) => `Closed tab ${id}`).join('\n'),
  }),
  'tab.move': onTab(
    'tab.move',
    'Move a tab to another window. It needs the extension.',
    ' 837343233 --to-window 67890',
    'has been moved',
    {
      to_window: whole('N', 'The window, from `surf window.list`'),
    },
  ),
  'tab.name': defineCommand({
    name: 'tab.name',
    summary: 'Name a tab, for --tab and tab.switch.',
    example: 'surf tab.name myapp',
    positionals: ['name'],
    ...aimed.idempotent,
    input: withTarget({ name: tabName.regex(/\D/, 'a number would be taken for an id') }),
    ...oneBinding,
  }),
  'tab.unname': defineCommand({
    name: 'tab.unname',
    summary: "Forget a tab's name.",
    example: 'surf tab.unname myapp',
    positionals: ['name'],
    ...traits.once,
    input: z.strictObject({ name: tabName, soft_fail }),
    output: z.object({ name: z.string() }),
    text: ({ name }) => `Forgot the name ${name}.`,
  }),
  'tab.named': defineCommand({
    name: 'tab.named',
    summary: 'List the named tabs.',
    example: 'surf tab.named',
    ...traits.reads,
    input: z.strictObject({}),
    output: z.object({ tabs: z.array(bindingView) }),
    text: (output) => rows(output.tabs.map(bindingCells), 'No tab has a name.'),
  }),
  'tab.group': onTab(
    'tab.group',
    'Put a tab in a group, which is made if need be. It needs the extension.',
    ' --name research',
    'is in the group',
    {
      name: text('TITLE', "The group's title").optional(),
      color: z
        .enum(colors)
        .meta({ value: 'COLOR', description: colors.join(', ') })
        .optional(),
    },
  ),
  'tab.ungroup': onTab('tab.ungroup', 'Take a tab out of its group. It needs the extension.', '', 'is in no group', {}),
  'tab.groups': defineCommand({
    name: 'tab.groups',
    summary: 'List the groups of tabs. It needs the extension.',
    example: 'surf tab.groups',
    ...traits.reads,
    input: z.strictObject({ profile }),
    output: z.object({
      groups: z.array(
        z.object({ id: z.int(), title: z.string(), color: z.string(), window_id: z.int(), tab_ids: z.array(z.int()) }),
      ),
    }),
    text: ({ groups }) =>
      rows(
        groups.map(({ id, title, color, tab_ids }) => [id, title, color, tab_ids.join(',')]),
        'No groups.',
      ),
  }),
};

// Windows

const states = ['normal', 'minimized', 'maximized', 'fullscreen'] as const;
const windowView = z.object({
  id: z.int(),
  state: z.string(),
  left: z.int(),
  top: z.int(),
  width: z.int(),
  height: z.int(),
  profile: z.string(),
  tabs: z.array(openTab),
});
export type WindowView = z.infer<typeof windowView>;

const windowCells = ({ id, width, height, state, tabs: own }: WindowView) => [
  id,
  `${width}×${height}`,
  state,
  `${own.length} tabs`,
];
const windowId = whole('N', "The window's id, from `surf window.list`");
const size = (description: string) => whole('PX', description).min(100).max(16_384).optional();

const onWindow = (name: string, summary: string, said: string, repeat: Repeat) =>
  defineCommand({
    name,
    summary,
    example: `surf ${name} 12345`,
    positionals: ['id'],
    ...traits.once,
    repeat,
    input: z.strictObject({ id: windowId, profile, soft_fail }),
    output: z.object({ id: z.int() }),
    text: ({ id }) => `Window ${id} ${said}.`,
  });

const windows = {
  'window.list': defineCommand({
    name: 'window.list',
    summary: 'List the windows.',
    example: 'surf window.list --tabs',
    ...traits.reads,
    input: z.strictObject({ tabs: toggle('With their tabs'), profile }),
    output: z.object({ windows: z.array(windowView) }),
    text(output, input) {
      const tabCells = (view: WindowView) =>
        input.tabs ? view.tabs.map(({ id, title, url }) => ['', id, title, url]) : [];
      return rows(
        output.windows.flatMap((view) => [windowCells(view), ...tabCells(view)]),
        'No windows.',
      );
    },
  }),
  'window.new': defineCommand({
    name: 'window.new',
    summary: 'Open a window, which takes no focus.',
    example: 'surf window.new https://example.com',
    positionals: ['url'],
    ...traits.once,
    choosesTab: true,
    input: z.strictObject({
      url: text('URL', 'An http or https address').default('about:blank'),
      incognito: toggle("Without the profile's cookies"),
      unfocused: toggle('Accepted: it always is'),
      profile,
      soft_fail,
    }),
    output: z.object({ id: z.int(), tab_id: z.int() }),
    text: ({ id, tab_id }) => `Created window ${id}, with tab ${tab_id}`,
  }),
  'window.focus': onWindow('window.focus', 'Bring a window to the front.', 'is in front', 'safe'),
  'window.close': onWindow('window.close', 'Close a window in which no round is running.', 'has been closed', 'never'),
  'window.resize': defineCommand({
    name: 'window.resize',
    aliases: ['resize'],
    summary: "Set a window's size or state.",
    example: 'surf window.resize --id 123 --width 1920 --height 1080',
    positionals: ['width', 'height'],
    ...aimed.idempotent,
    input: withTarget({
      id: whole('N', "The window's id (default: that of the tab)").optional(),
      width: size('Its width'),
      height: size('Its height'),
      state: z
        .enum(states)
        .meta({ value: 'STATE', description: states.join(', ') })
        .optional(),
    }),
    output: windowView,
    text: (view) => rows([windowCells(view)], ''),
  }),
};

export const targetCommands = { ...sessions, ...tabs, ...windows };
