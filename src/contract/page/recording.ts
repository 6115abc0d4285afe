import { z } from 'zod';
import { internal } from '../define.ts';
import { choice, ms, plainText, text, toggle } from '../fields.ts';
import { definePageCommand, lookTraits } from './define.ts';

/** An operation that has been made of what was done in a tab, and is yet to be saved. */
export const draftView = z.object({
  origin: z.string().nullable(),
  operation: z.record(z.string(), z.unknown()),
  warnings: z.array(z.string()),
});
export type Draft = z.infer<typeof draftView>;

/** The commands with which playbooks are recorded and replayed. */
export const recordingCommands = {
  'element.find': definePageCommand({
    summary: 'Wait until exactly one element matches and, if none does, name the closest.',
    example: `surf element.find 'role=button[name="Save"]'`,
    positionals: ['target'],
    ...lookTraits.reads,
    reaches: 'pages',
    fields: {
      target: plainText('ELEMENT', 'A selector'),
      closest: toggle('If none matches, take the control that is closest in role and name, without waiting'),
      no_write: toggle('Stop any write that the next command on the closest control sets off'),
    },
    output: z.object({
      /** What a command should be given: the selector or, if only surf's names fit it, a ref. */
      target: z.string(),
      /** The control that was taken in its place. */
      moved_to: z.string().nullable(),
    }),
    text: ({ target, moved_to }) => (moved_to ? `${target} ${moved_to}` : target),
  }),
  'page.record': definePageCommand({
    summary: "Start or end a recording's capture, hold its tab's connection until it ends, or redact a mark.",
    ...lookTraits.reads,
    ...internal,
    despiteDialog: true,
    lasts: ({ hold_ms }) => hold_ms,
    fields: {
      action: choice(['capture', 'end', 'mark'], 'What to do'),
      label: plainText('TEXT', "A mark's text").optional(),
      id: text('ID', 'The recording'),
      hold_ms: ms('Return only when capture ends, and end it after this long').default(0),
    },
    output: z.object({ capture: z.enum(['running', 'ended', 'cut', 'overdue']), label: z.string().optional() }),
  }),
  'page.recent': definePageCommand({
    summary: "Make an operation of the tab's recent commands.",
    ...lookTraits.reads,
    ...internal,
    despiteDialog: true,
    fields: { since_ms: ms('How far to look back') },
    output: draftView,
  }),
};
