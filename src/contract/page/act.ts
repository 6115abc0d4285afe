import { z } from 'zod';
import { choice, ignored, inputFile, plainText, text, toggle, wholeNumber } from '../fields.ts';
import { defineAction, dialogText, dialogView } from './action.ts';
import { actTraits, definePageCommand } from './define.ts';
import { downloadFields } from './downloads.ts';
import { capFields, cutNote, elementFields, trusted } from './fields.ts';

const pixels = (description: string) =>
  z.coerce.number<number | string>().min(0).meta({ value: 'PX', description }).optional();

const pointFields = { x: pixels('With --y, a point of the viewport'), y: pixels('With --x, a point of the viewport') };

export const script = definePageCommand({
  aliases: ['eval', 'evaluate'],
  summary: "Run JavaScript as the page's own, and print what it gives.",
  example: 'surf js "return document.title"',
  reaches: 'scripts',
  printsContent: true,
  positionals: ['code'],
  ...actTraits.once,
  fields: {
    code: text('CODE', 'An expression, or statements that may `await` and `return`; - reads stdin')
      .meta({ fromStdin: true })
      .optional(),
    file: inputFile('Read the code from this file').optional(),
    world: ignored(
      z.enum(['main', 'isolated']).meta({ value: 'main|isolated' }).optional(),
      "the code always runs as the page's own",
    ),
    ...capFields,
  },
  output: z.object({
    /** What the script gave or, if that had to be cut, a part of it as text. */
    value: z.unknown(),
    total_bytes: z.int(),
    next_offset: z.int().nullable(),
    dialog: dialogView.nullable(),
    tab_id: z.int(),
  }),
  text({ value, dialog, ...size }) {
    if (dialog) return dialogText(dialog);
    const note = cutNote(size, ' Without --offset, the script runs again.');
    return `${typeof value === 'string' ? value : JSON.stringify(value)}${note}`;
  },
});

const panelFields = {
  ref: plainText('REF', 'The panel to scroll, or an element in it').optional(),
  selector: plainText('CSS', 'The same, by a selector').optional(),
};

const toEnd = (end: 'top' | 'bottom') =>
  defineAction({
    summary: `Scroll to the ${end}.`,
    example: `surf scroll.${end}`,
    repeat: 'asStep',
    fields: panelFields,
  });

const scrollView = z.object({ scroller: z.string(), x: z.int(), y: z.int(), max_x: z.int(), max_y: z.int() });
export type ScrollView = z.infer<typeof scrollView>;

export const scrollText = ({ scroller, x, y, max_x, max_y }: ScrollView): string =>
  `${scroller} is at ${y} of ${max_y} px${max_x > 0 ? `, and ${x} of ${max_x} px across` : ''}`;

export const actCommands = {
  click: defineAction({
    summary: 'Click an element or a point, and report what changed.',
    example: 'surf click e5',
    positionals: ['target'],
    presses: true,
    fields: {
      ...elementFields,
      ...pointFields,
      dbl: toggle('Double-click'),
      button: choice(['left', 'middle', 'right'], 'The button').default('left'),
      trusted: toggle("Press the mouse even in a window's front tab, which raises that window"),
      ...downloadFields,
    },
  }),
  hover: defineAction({
    summary: 'Move the pointer onto an element or a point.',
    example: 'surf hover e5',
    positionals: ['target'],
    repeat: 'asStep',
    fields: { ...elementFields, ...pointFields, trusted },
  }),
  drag: defineAction({
    summary: 'Drag one element onto another, or from one point to another.',
    example: 'surf drag e5 e9',
    positionals: ['from', 'to'],
    presses: true,
    fields: {
      from: plainText('ELEMENT', 'What to drag').optional(),
      to: plainText('ELEMENT', 'Where to drop it').optional(),
      from_x: pixels('Start at this point instead'),
      from_y: pixels('With --from-x'),
      to_x: pixels('Drop at this point instead'),
      to_y: pixels('With --to-x'),
      trusted,
    },
  }),
  scroll: defineAction({
    summary: 'Scroll the page, or the panel that scrolls in its place.',
    example: 'surf scroll down 800',
    positionals: ['direction', 'amount'],
    fields: {
      direction: plainText('WAY', 'up, down, left, right, top, bottom, or an element to bring into view').default(
        'down',
      ),
      amount: wholeNumber('PX', 'How far (default: most of a screen)').optional(),
      ...panelFields,
    },
  }),
  'scroll.top': toEnd('top'),
  'scroll.bottom': toEnd('bottom'),
  'scroll.to': defineAction({
    summary: 'Bring an element into view.',
    example: 'surf scroll.to --ref e5',
    positionals: ['target'],
    repeat: 'asStep',
    fields: elementFields,
  }),
  'scroll.info': definePageCommand({
    summary: 'Show how far the page is scrolled.',
    example: 'surf scroll.info',
    ...actTraits.reads,
    reaches: 'pages',
    fields: panelFields,
    output: scrollView,
    text: scrollText,
  }),
  'dialog.info': definePageCommand({
    summary: 'Show the alert, confirm or prompt that is open.',
    example: 'surf dialog.info',
    ...actTraits.reads,
    reaches: 'pages',
    despiteDialog: true,
    output: z.object({ dialog: dialogView.nullable() }),
    text: ({ dialog }) => (dialog ? dialogText(dialog) : 'No dialog is open.'),
  }),
  'dialog.accept': defineAction({
    summary: "Press a dialog's OK.",
    example: 'surf dialog.accept --text "yes"',
    effect: 'answers',
    despiteDialog: true,
    fields: { text: z.string().meta({ value: 'TEXT', description: "A prompt's answer", mayBeEmpty: true }).optional() },
  }),
  'dialog.dismiss': defineAction({
    summary: "Press a dialog's Cancel.",
    example: 'surf dialog.dismiss',
    effect: 'answers',
    despiteDialog: true,
  }),
  js: script,
  'element.ref': definePageCommand({
    summary: 'Give the ref of the one element that matches.',
    example: 'surf element.ref "text=Sign in"',
    positionals: ['target'],
    ...actTraits.reads,
    topic: 'look',
    fields: elementFields,
    output: z.object({ ref: z.string() }),
    text: ({ ref }) => ref,
  }),
};
