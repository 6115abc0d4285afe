import { z } from 'zod';
import { MAX_ATTACHMENTS } from '../../base/limits.ts';
import { choice, plainText, text, toggle, wholeNumber } from '../fields.ts';
import { defineAction } from './action.ts';
import { downloadFields } from './downloads.ts';
import { elementFields, jsonList, trusted } from './fields.ts';
import type { Reach } from '../traits.ts';

const MAX_TYPED_CHARS = 2000;
export const MAX_FOLDER_FILES = 1000;
/** The time that a heavy editor may take over each key. */
const KEY_MS = 100;

const words = (description: string) => z.string().meta({ value: 'TEXT', description, mayBeEmpty: true });
const value = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
export type FieldValue = z.infer<typeof value>;

/** The commands that enter text, keys, choices and files into a page. */
/** Whether a key pastes, copies or cuts, on any system. */
function reachOfKey(chord: string): Reach {
  if (/(ctrl|control|meta|cmd|command)\+(.*\+)?(key)?v$|shift\+(.*\+)?insert$|^paste$/i.test(chord))
    return 'clipboardRead';
  const copies = /(ctrl|control|meta|cmd|command)\+(.*\+)?((key)?[cx]|insert)$|shift\+del(ete)?$|^(copy|cut)$/i.test(
    chord,
  );
  return copies ? 'clipboardWrite' : 'pages';
}

export const inputCommands = {
  type: defineAction({
    summary: 'Type key by key, at the end of a field or where the focus is.',
    example: 'surf type "hello" --ref e5 --submit',
    positionals: ['target', 'text'],
    lasts: (input) => input.text.length * KEY_MS,
    fields: {
      ...elementFields,
      text: words(`What to type, up to ${MAX_TYPED_CHARS} characters; for more, use fill or paste`).max(
        MAX_TYPED_CHARS,
      ),
      into: plainText('CSS', 'The same as --selector').optional(),
      clear: toggle('Replace what the field has'),
      submit: toggle('Press Enter afterwards'),
      method: choice(['cdp', 'js'], 'With js, the text goes in at once and no key is pressed').default('cdp'),
      trusted,
    },
  }),
  fill: defineAction({
    summary: "Set a field's text, a list's option, or a checkbox to true or false.",
    example: 'surf fill e2 "Ada Lovelace"',
    positionals: ['target', 'value'],
    presses: true,
    fields: { ...elementFields, value: value.meta({ value: 'VALUE', description: 'The value', mayBeEmpty: true }) },
  }),
  check: defineAction({
    summary: 'Check a checkbox, a radio button or a switch, unless it is checked.',
    example: 'surf check e7',
    positionals: ['target'],
    repeat: 'asStep',
    presses: true,
    fields: elementFields,
  }),
  uncheck: defineAction({
    summary: 'Uncheck a checkbox or a switch, unless it is unchecked.',
    example: 'surf uncheck e7',
    positionals: ['target'],
    repeat: 'asStep',
    presses: true,
    fields: elementFields,
  }),
  clear: defineAction({
    summary: 'Empty a field or an editor.',
    example: 'surf clear e2',
    positionals: ['target'],
    repeat: 'asStep',
    fields: elementFields,
  }),
  paste: defineAction({
    summary:
      'Paste into a field or where the focus is, as editors that ignore fill expect. The clipboard is not changed.',
    example: 'surf paste e2 -- "A long text"',
    reaches: (input) => (input.text === undefined ? 'clipboardRead' : 'pages'),
    positionals: ['target', 'text'],
    fields: {
      ...elementFields,
      text: text('TEXT', 'What to paste (default: the clipboard); - reads stdin').meta({ fromStdin: true }).optional(),
      html: toggle('The text is markup'),
    },
  }),
  key: defineAction({
    aliases: ['press', 'key.repeat'],
    summary: 'Press a key, such as Enter, a or cmd+a.',
    example: 'surf key Enter',
    reaches: ({ key }) => reachOfKey(String(key)),
    positionals: ['key', 'target'],
    lasts: ({ count }) => count * KEY_MS,
    fields: {
      key: text(
        'KEY',
        "Its name, after any of ctrl+, shift+, alt+, meta+ and cmd+ (this system's own for shortcuts)",
      ).meta({ isKey: true }),
      ...elementFields,
      count: wholeNumber('N', 'How many times').min(1).max(MAX_TYPED_CHARS).default(1),
      trusted,
      ...downloadFields,
    },
  }),
  select: defineAction({
    summary: 'Choose options of a <select>.',
    example: 'surf select e5 "Option A"',
    positionals: ['target', 'values'],
    fields: {
      ...elementFields,
      values: z
        .array(z.coerce.string<string | number>())
        .min(1)
        .meta({ value: 'OPTION', description: 'The options', mayBeEmpty: true }),
      by: choice(['value', 'label', 'index'], 'How they are named (default: by value, else by label)').optional(),
    },
  }),
  'form.fill': defineAction({
    summary: 'Fill several fields, in order.',
    example: `surf form.fill --data '[{"ref":"e1","value":"Ada"},{"ref":"e7","value":true}]'`,
    presses: true,
    fields: {
      data: jsonList(z.strictObject({ ...elementFields, value }), 'Each field: its ref or selector, and its value'),
    },
  }),
  upload: defineAction({
    summary: 'Give files or a folder to a file input, or to the button that asks for them.',
    example: 'surf upload e5 report.pdf',
    positionals: ['target', 'files'],
    presses: true,
    fields: {
      ...elementFields,
      files: z
        .preprocess(
          (given) => (typeof given === 'string' ? given.split(',') : given),
          z.array(z.string().min(1)).min(1).max(MAX_ATTACHMENTS),
        )
        .meta({
          value: 'FILE',
          description: 'The files, or one folder, of 50 MB in all; commas may part them',
          hasCommas: true,
          reaches: 'uploads',
          path: 'in',
          isRead: true,
        }),
      allow_sensitive: toggle('Even one that holds a secret, or has the name of one'),
      ignore_accept: toggle('Even one of a type that the field does not ask for'),
    },
  }),
};
