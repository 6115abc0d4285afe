import { z } from 'zod';
import { path, text, toggle } from '../define.ts';
import {
  capFields,
  cutNote,
  defineAction,
  definePageCommand,
  dialogText,
  dialogView,
  elementFields,
} from './define.ts';

export const pixels = (description: string) =>
  z.coerce.number<number | string>().min(0).meta({ value: 'PX', description }).optional();

const pointFields = { x: pixels('With --y, a point of the viewport'), y: pixels('With --x, a point of the viewport') };

export const script = definePageCommand({
  name: 'js',
  aliases: ['eval', 'evaluate'],
  summary: "Run JavaScript as the page's own, and print what it gives.",
  example: 'surf js "return document.title"',
  positionals: ['code'],
  effect: 'changes',
  fields: {
    code: text('CODE', 'An expression, or statements that may `await` and `return`; - reads stdin')
      .meta({ fromStdin: true })
      .optional(),
    file: path('Read the code from this file').optional(),
    world: z.enum(['main', 'isolated']).meta({ value: 'main|isolated', description: 'Accepted' }).optional(),
    ...capFields,
  },
  output: z.object({
    /** A part of its text, if it had to be cut. */
    value: z.unknown(),
    total_bytes: z.int(),
    next_offset: z.int().nullable(),
    dialog: dialogView.nullable(),
  }),
  text: ({ value, dialog, ...size }) =>
    dialog ? dialogText(dialog) : `${typeof value === 'string' ? value : JSON.stringify(value)}${cutNote(size)}`,
});

export const act = {
  click: defineAction({
    name: 'click',
    aliases: ['mouse.click'],
    summary: 'Click an element or a point, and report what changed.',
    example: 'surf click e5',
    positionals: ['target'],
    fields: {
      ...elementFields,
      ...pointFields,
      dbl: toggle('Double-click'),
      button: z
        .enum(['left', 'middle', 'right'])
        .meta({ value: 'left|middle|right', description: 'The button' })
        .default('left'),
    },
  }),
  js: script,
  'element.ref': definePageCommand({
    name: 'element.ref',
    summary: 'Give the ref of the one element that matches.',
    example: 'surf element.ref "text=Sign in"',
    positionals: ['target'],
    effect: 'reads',
    fields: elementFields,
    output: z.object({ ref: z.string() }),
    text: ({ ref }) => ref,
  }),
};
