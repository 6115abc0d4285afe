import { z } from 'zod';
import { definePageCommand, inspectTraits } from './define.ts';

const MAX_NOTE_CHARS = 300;
const marking = {
  ...inspectTraits.idempotent,
  ignoresFrame: true,
  output: z.object({ marked: z.boolean() }),
} as const;

export const markCommands = {
  grid: definePageCommand({
    summary: 'Lay an 8 px grid over a page, or take it away.',
    example: 'surf grid',
    ...inspectTraits.once,
    ignoresFrame: true,
    output: z.object({ grid: z.boolean() }),
    text: ({ grid }) => `The grid is ${grid ? 'on' : 'off'}.`,
  }),
  mark: definePageCommand({
    summary: "Show in a page's corner that an agent is at work, and on what.",
    example: 'surf mark --tab github',
    ...marking,
    text: () => 'Marked.',
  }),
  note: definePageCommand({
    summary: "Tell the person something, in the page's marker.",
    example: 'surf note "Saving the draft"',
    positionals: ['words'],
    ...marking,
    fields: {
      words: z
        .array(z.string())
        .min(1)
        .refine((words) => words.join(' ').length <= MAX_NOTE_CHARS, `expected at most ${MAX_NOTE_CHARS} characters`)
        .meta({ description: 'What to say', isPlain: true }),
    },
    text: () => 'Noted.',
  }),
  release: definePageCommand({
    summary: 'Let go of a tab: remove its marker and grid, end its emulation and forget its records.',
    example: 'surf release --tab github',
    ...marking,
    text: () => 'Released.',
  }),
};
