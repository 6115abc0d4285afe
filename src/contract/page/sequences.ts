import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { ms, plainText, toggle } from '../fields.ts';
import { withTarget } from '../tabs/fields.ts';
import { actionReport, reportText } from './action.ts';
import { jsonList } from './fields.ts';
import { waited, waitedText } from './waits.ts';

const traits = presets({ topic: 'act', step: 'page', needsStore: false });

const step = z.object({ type: z.string(), result: z.unknown(), text: z.string() });

/** Commands that the daemon makes out of others. */
export const sequenceCommands = {
  wait: defineCommand({
    summary: 'Wait some seconds, or for an element, for words, for the person or for pixels to change.',
    example: 'surf wait --text "Saved"',
    positionals: ['duration', 'words'],
    ...traits.reads,
    reaches: 'pages',
    input: withTarget({
      duration: z.coerce
        .string<string | number>()
        .meta({ value: 'WHAT', isPlain: true, description: 'Seconds, or an element' })
        .optional(),
      words: z
        .array(z.string())
        .meta({ value: 'WORD', isPlain: true, description: 'More words for --text' })
        .default([]),
      ms: ms('Milliseconds').optional(),
      text: plainText('TEXT', 'Until the page shows these words').optional(),
      human: toggle('Until the person has acted in the tab'),
      pixel_change: toggle('Until the viewport looks different'),
      timeout: ms('Give up after this long (default: 10000, and 100000 for --human)').min(1).optional(),
    }),
    output: z.union([waited, actionReport]),
    text: (output) => ('saw' in output ? waitedText(output) : reportText(output)),
  }),
  batch: defineCommand({
    summary: 'Run browser commands in order, up to the first that fails: one a line from stdin, or --actions.',
    example: `surf batch --actions '[{"type":"frame.switch","index":0},{"type":"click","selector":"#pay"}]'`,
    ...traits.once,
    // Its actions are listed in its place.
    isUnlisted: true,
    input: withTarget({
      actions: jsonList(
        z.looseObject({ type: z.string() }),
        'Each command: its name as "type", and its flags',
      ).optional(),
    }),
    output: z.object({ steps: z.array(step) }),
    text: ({ steps }) => steps.map((one) => one.text).join('\n'),
  }),
};
