import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { outputPath, text, toggle, wholeNumber } from '../fields.ts';
import { MAX_ACTIVITY } from '../page/inspect-limits.ts';
import { timeText } from '../times.ts';

const traits = presets({ topic: 'inspect', step: 'engine', needsStore: false });

const activityEntry = z.object({
  time: z.string(),
  line: z.string().describe('The command, without anything that was typed or could be secret'),
  is_whole: z.boolean().describe('Whether nothing had to be left out of it'),
  asked_by: z.string().describe("The interface, after the credential's label if there was one"),
  tab_id: z.number().nullable(),
  url: z.string().nullable(),
  outcome: z.string().describe('ok, a verdict, or the code of a failure'),
  failed: z.boolean(),
  ms: z.number(),
});
export type ActivityEntry = z.output<typeof activityEntry>;

const activityLine = ({ time, line, asked_by, tab_id, outcome, ms: took }: ActivityEntry): string =>
  `${timeText(time).slice(11, 19)} ${tab_id === null ? '' : `tab ${tab_id} `}${line} → ${outcome} (${took} ms)${asked_by === 'cli' ? '' : ` by ${asked_by}`}`;

export const activityCommands = {
  activity: defineCommand({
    summary: 'List the browser commands that have run, or follow them as they do.',
    example: 'surf activity github -n 20',
    positionals: ['match'],
    ...traits.reads,
    reaches: 'rounds',
    isUnlisted: true,
    input: z.strictObject({
      match: text('MATCH', "Only those whose tab's address or title had this, or id:N").optional(),
      tab: text('MATCH', 'The same, as a flag').optional(),
      limit: wholeNumber('N', 'List at most this many of the newest').min(1).default(MAX_ACTIVITY).meta({ short: 'n' }),
      follow: toggle('Print each as it ends, until interrupted').meta({ isTerminalOnly: true }),
      batch: outputPath('Also write them here, as a script for `surf batch`').optional(),
    }),
    output: z.object({ steps: z.array(activityEntry) }),
    update: activityEntry,
    text: ({ steps }) => steps.map(activityLine).join('\n') || 'No browser commands.',
    updateText: activityLine,
  }),
};
