import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { noInput, text } from '../fields.ts';
import { scheduleTable } from './text.ts';
import { runView, scheduleView } from './views.ts';

const traits = presets({ topic: 'workflows', step: 'engine', needsStore: true, reaches: 'rounds' });

const named = z.strictObject({ name: text('NAME', 'A name from workflow.schedules') });

export const scheduleCommands = {
  'workflow.schedules': defineCommand({
    summary: 'List the workflows that `do --cron` has scheduled.',
    example: 'surf workflow.schedules',
    ...traits.reads,
    input: noInput,
    output: z.object({
      schedules: z.array(scheduleView.extend({ asked_by: runView.shape.asked_by, last_run: runView.nullable() })),
    }),
    text: (output) => (output.schedules.length > 0 ? scheduleTable(output.schedules) : 'No schedules.'),
  }),
  'workflow.trigger': defineCommand({
    summary: "Start a schedule's run now, unless its last is unfinished, and print the run's id.",
    example: 'surf workflow.trigger nightly',
    positionals: ['name'],
    ...traits.once,
    input: named,
    output: runView.extend({ attached: z.boolean() }),
    text: ({ id }) => id,
  }),
  'workflow.pause': defineCommand({
    summary: 'Have a schedule start no runs until it is unpaused.',
    example: 'surf workflow.pause nightly',
    positionals: ['name'],
    ...traits.idempotent,
    input: named,
    output: scheduleView,
    text: (output) => scheduleTable([output]),
  }),
  'workflow.unpause': defineCommand({
    summary: 'Let a paused schedule fire again, from its next time on.',
    example: 'surf workflow.unpause nightly',
    positionals: ['name'],
    ...traits.idempotent,
    input: named,
    output: scheduleView,
    text: (output) => scheduleTable([output]),
  }),
  'workflow.unschedule': defineCommand({
    summary: 'Remove a schedule. The runs that it has started go on.',
    example: 'surf workflow.unschedule nightly',
    positionals: ['name'],
    ...traits.once,
    input: named,
    output: z.object({ name: z.string() }),
    text: ({ name }) => `Removed the schedule ${name}.`,
  }),
};
