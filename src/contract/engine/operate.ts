import { z } from 'zod';
import { defineCommand, defineLocalCommand } from '../define.ts';
import { noInput, text } from '../fields.ts';
import { counts, noText, oneLine, table } from '../text.ts';
import { presets } from '../traits.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });
const local = presets({ topic: 'engine', step: 'caller' });

const reapReport = z.object({
  queued: z.int(),
  delivered: z.int(),
  tabs_closed: z.int(),
  expired: z.int(),
  archived: z.int(),
});
/** The counts of the worker's part of `reap`. The daemon does the rest: the files and the archive. */
export type ReapCounts = Pick<z.infer<typeof reapReport>, 'queued' | 'tabs_closed'>;

const levels = ['', 'trace', 'debug', 'info', 'warn', 'error', 'fatal'];

export const operateCommands = {
  dashboard: defineCommand({
    summary: 'Open the live dashboard. With --json, only print its address.',
    example: 'surf dashboard',
    ...traits.reads,
    step: {
      refused: "It gives a person's browser a key to the engine. Open it beside the workflow, and see its Runs page.",
    },
    input: noInput,
    output: z.object({ url: z.string() }),
    text: ({ url }) => url,
  }),
  config: defineLocalCommand({
    summary: 'Show each setting, its value and where that comes from.',
    example: 'surf config',
    ...local.reads,
    input: noInput,
    output: z.object({
      settings: z.array(z.object({ name: z.string(), value: z.string().nullable(), source: z.string() })),
    }),
    text: ({ settings }) => table(settings.map(({ name, value, source }) => [name, value ?? '-', source])),
  }),
  logs: defineLocalCommand({
    summary: "Print the engine's latest log lines.",
    example: 'surf logs --round ID',
    ...local.reads,
    ignoresSettings: true,
    input: z.strictObject({
      lines: z.coerce.number<number | string>().int().min(1).default(100).meta({ value: 'N', description: 'How many' }),
      round: text('ID', 'Only lines about this round').optional(),
    }),
    output: z.object({}),
    update: z.looseObject({ time: z.number(), level: z.number(), name: z.string(), msg: z.string() }),
    text: noText,
    updateText: ({ time, level, name, msg, round: id, err }) =>
      oneLine(
        [new Date(time).toISOString(), levels[level / 10], name, id, msg, (err as Error | undefined)?.message]
          .filter(Boolean)
          .join(' '),
      ),
  }),
  reap: defineCommand({
    summary: 'Run the reaper once: queue orphans, deliver files, close idle tabs, archive, apply retention.',
    example: 'surf reap',
    ...traits.idempotent,
    needsStore: true,
    input: noInput,
    output: reapReport,
    text: counts,
  }),
};
