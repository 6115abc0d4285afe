import { z } from 'zod';
import { presets } from '../define.ts';
import { plainText, wholeNumber } from '../fields.ts';
import { script } from './act.ts';
import { definePageCommand } from './define.ts';
import { elementFields } from './fields.ts';

const traits = presets({ topic: 'tabs' });

const frameView = z.object({
  id: z.string(),
  /** Its place among all of the page's frames. Null for the main one. */
  index: z.int().nullable(),
  depth: z.int(),
  name: z.string(),
  url: z.string(),
  cross_origin: z.boolean(),
  visible: z.boolean(),
  /** Whether commands go to it. */
  current: z.boolean(),
});
export type FrameView = z.infer<typeof frameView>;

function frameLine({ id, index, depth, name, url, cross_origin, visible, current }: FrameView): string {
  const notes = [
    name && JSON.stringify(name),
    cross_origin && 'cross-origin',
    !visible && 'hidden',
    current && 'current',
  ];
  return [`${'  '.repeat(depth)}${index === null ? id : `${index} ${id}`}`, url, ...notes.filter(Boolean)].join('  ');
}

const id = plainText('ID', 'The frame, by its id from `surf frame.list`');
const ofTab = { ignoresFrame: true };
const chosen = { ...traits.idempotent, output: frameView, text: frameLine, ...ofTab } as const;

export const frameCommands = {
  'frame.list': definePageCommand({
    summary: "List the page's frames, those of other sites too.",
    example: 'surf frame.list',
    ...traits.reads,
    reaches: 'pages',
    ...ofTab,
    output: z.object({ frames: z.array(frameView) }),
    text: (output) => output.frames.map(frameLine).join('\n'),
  }),
  'frame.switch': definePageCommand({
    summary: "Send the tab's commands to a frame, until frame.main or the next page.",
    example: 'surf frame.switch --selector "#payment"',
    positionals: ['target'],
    ...chosen,
    repeat: 'never',
    fields: {
      ...elementFields,
      name: plainText('NAME', 'The frame, by its name').optional(),
      index: wholeNumber('N', 'The frame, by its place in `surf frame.list`').optional(),
      id: id.optional(),
    },
  }),
  'frame.main': definePageCommand({
    summary: "Send the tab's commands to the main page again.",
    example: 'surf frame.main',
    ...chosen,
  }),
  'frame.js': {
    ...script,
    ...ofTab,
    aliases: undefined,
    topic: 'tabs' as const,
    summary: 'Run JavaScript in one frame.',
    example: 'surf frame.js "return document.title" --id 3fa9c1',
    input: script.input.extend({ id }),
  },
  'frame.diagnose': definePageCommand({
    summary: 'Show why a selector misses: which frames there are, and which of them have it.',
    example: 'surf frame.diagnose "#pay"',
    positionals: ['selector'],
    ...traits.reads,
    ...ofTab,
    fields: { selector: plainText('CSS', 'Count its matches in each frame').optional() },
    output: z.object({
      frames: z.array(frameView.extend({ matches: z.int().nullable() })),
      warnings: z.array(z.string()),
    }),
    text: (output) =>
      [
        ...output.frames.map(
          (frame) => frameLine(frame) + (frame.matches === null ? '' : `  matches: ${frame.matches}`),
        ),
        ...output.warnings,
      ].join('\n'),
  }),
};
