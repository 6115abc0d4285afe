import { z } from 'zod';
import { defineCommand } from '../define.ts';
import { noInput, text } from '../fields.ts';
import { presets } from '../traits.ts';
import { scheduleTable } from './text.ts';
import { scheduleView } from './views.ts';

const traits = presets({ topic: 'workflows', step: 'engine', needsStore: true });

export const scheduleCommands = {
  'workflow.schedules': defineCommand({
    summary: 'List the workflows that `do --cron` has scheduled.',
    example: 'surf workflow.schedules',
    ...traits.reads,
    input: noInput,
    output: z.object({ schedules: z.array(scheduleView) }),
    text: (output) => (output.schedules.length > 0 ? scheduleTable(output.schedules) : 'No schedules.'),
  }),
  'workflow.unschedule': defineCommand({
    summary: 'Remove a schedule. The runs that it has started go on.',
    example: 'surf workflow.unschedule nightly',
    positionals: ['name'],
    ...traits.once,
    input: z.strictObject({ name: text('NAME', 'A name from workflow.schedules') }),
    output: z.object({ name: z.string() }),
    text: ({ name }) => `Removed the schedule ${name}.`,
  }),
};
