import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { ignoredToggle, plainText, toggle } from '../fields.ts';
import type { Repeat } from '../traits.ts';
import { bindingName, targetFields } from './fields.ts';
import { bindingCells, bindingView, oneBinding, tabSeparated } from './views.ts';

const traits = presets({ topic: 'tabs', step: 'engine', needsStore: false });
const { profile, soft_fail } = targetFields;

const sessionName = bindingName("The session's name (default: SURF_SESSION)").optional();
const refresh = ignoredToggle('the browser is always asked');

const opening = z.strictObject({
  name: sessionName,
  url: plainText('URL', 'Where a new tab starts').optional(),
  window: toggle('Open it in a window of its own, which takes no focus'),
  profile,
  soft_fail,
});

const opener = (name: string, summary: string, repeat: Repeat) =>
  defineCommand({
    summary,
    example: `surf ${name} research`,
    positionals: ['name', 'url'],
    ...traits.once,
    repeat,
    choosesTab: true,
    input: opening,
    ...oneBinding,
  });

export const sessionCommands = {
  'session.ensure': opener('session.ensure', 'Give a session a background tab of its own, unless it has one.', 'safe'),
  'session.new': opener('session.new', 'Start a session, and refuse a name that is in use.', 'never'),
  'session.reopen': opener('session.reopen', 'Give a session whose tab has gone a new one, where that was.', 'safe'),
  'session.list': defineCommand({
    summary: 'List the sessions, and what their tabs are doing.',
    example: 'surf session.list',
    ...traits.reads,
    reaches: 'pages',
    input: z.strictObject({ refresh }),
    output: z.object({ sessions: z.array(bindingView) }),
    text: (output) =>
      tabSeparated(output.sessions.map(bindingCells), 'No sessions. Start one: surf session.ensure NAME'),
  }),
  'session.info': defineCommand({
    summary: "Show a session's tab and its queue.",
    example: 'surf session.info research',
    positionals: ['name'],
    ...traits.reads,
    reaches: 'pages',
    input: z.strictObject({ name: sessionName, refresh, soft_fail }),
    ...oneBinding,
  }),
  'session.close': defineCommand({
    summary: 'End a session, and close its tab if surf opened it.',
    example: 'surf session.close research',
    positionals: ['name'],
    ...traits.once,
    input: z.strictObject({ name: sessionName, soft_fail }),
    output: z.object({ name: z.string(), closed_tab: z.boolean() }),
    text: ({ name, closed_tab }) => `Ended the session ${name}${closed_tab ? ', and closed its tab' : ''}.`,
  }),
};
