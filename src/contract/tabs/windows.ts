import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { choice, ignoredToggle, plainText, toggle, wholeNumber } from '../fields.ts';
import type { Repeat } from '../traits.ts';
import { targetFields, withTarget } from './fields.ts';
import { tabSeparated, tabView } from './views.ts';

const traits = presets({ topic: 'tabs', step: 'engine', needsStore: false });
const { profile, soft_fail } = targetFields;

const states = ['normal', 'minimized', 'maximized', 'fullscreen'] as const;

const windowView = z.object({
  id: z.int(),
  state: z.string(),
  left: z.int(),
  top: z.int(),
  width: z.int(),
  height: z.int(),
  profile: z.string(),
  tabs: z.array(tabView),
});
export type WindowView = z.infer<typeof windowView>;

const windowCells = ({ id, width, height, state, tabs: own }: WindowView) => [
  id,
  `${width}×${height}`,
  state,
  `${own.length} tabs`,
];

const windowId = wholeNumber('N', "The window's id, from `surf window.list`");
const size = (description: string) => wholeNumber('PX', description).min(100).max(16_384).optional();

const onWindow = (name: string, summary: string, said: string, repeat: Repeat) =>
  defineCommand({
    summary,
    example: `surf ${name} 12345`,
    positionals: ['id'],
    ...traits.once,
    repeat,
    input: z.strictObject({ id: windowId, profile, soft_fail }),
    output: z.object({ id: z.int() }),
    text: ({ id }) => `Window ${id} ${said}.`,
  });

export const windowCommands = {
  'window.list': defineCommand({
    summary: 'List the windows.',
    example: 'surf window.list --tabs',
    ...traits.reads,
    reaches: 'pages',
    input: z.strictObject({ tabs: toggle('With their tabs'), profile }),
    output: z.object({ windows: z.array(windowView) }),
    text(output, input) {
      const tabCells = (view: WindowView) =>
        input.tabs ? view.tabs.map(({ id, title, url }) => ['', id, title, url]) : [];
      return tabSeparated(
        output.windows.flatMap((view) => [windowCells(view), ...tabCells(view)]),
        'No windows.',
      );
    },
  }),
  'window.new': defineCommand({
    summary: 'Open a window, which takes no focus.',
    example: 'surf window.new https://example.com',
    positionals: ['url'],
    ...traits.once,
    choosesTab: true,
    input: z.strictObject({
      url: plainText('URL', 'An http or https address').default('about:blank'),
      incognito: toggle("Without the profile's cookies"),
      unfocused: ignoredToggle('it always is'),
      profile,
      soft_fail,
    }),
    output: z.object({ id: z.int(), tab_id: z.int() }),
    text: ({ id, tab_id }) => `Created window ${id}, with tab ${tab_id}`,
  }),
  'window.focus': onWindow('window.focus', 'Bring a window to the front.', 'is in front', 'safe'),
  'window.close': onWindow('window.close', 'Close a window in which no round is running.', 'has been closed', 'never'),
  'window.resize': defineCommand({
    aliases: ['resize'],
    summary: "Set a window's size or state.",
    example: 'surf window.resize --id 123 --width 1920 --height 1080',
    positionals: ['width', 'height'],
    ...traits.idempotent,
    step: 'page',
    input: withTarget({
      id: wholeNumber('N', "The window's id (default: that of the tab)").optional(),
      width: size('Its width'),
      height: size('Its height'),
      state: choice(states, states.join(', '), 'STATE').optional(),
    }),
    output: windowView,
    text: (view) => tabSeparated([windowCells(view)], ''),
  }),
};
