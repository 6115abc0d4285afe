import { z } from 'zod';
import { text, wholeNumber } from '../fields.ts';
import { definePageCommand } from '../page/define.ts';
import { asJson } from '../text.ts';

/** A workflow step that is not a command. The runner makes the request inside the page, with the page's cookies. */
export const request = {
  name: 'request',
  ...definePageCommand({
    summary: 'Make an HTTP request from inside the page.',
    example: null,
    positionals: ['url'],
    topic: 'workflows',
    effect: 'changes',
    repeat: 'never',
    printsContent: true,
    fields: {
      url: text('URL', "The address, which may be relative to the page's"),
      method: text('METHOD', 'By default, GET')
        .regex(/^[a-z]+$/i, 'expected a method such as POST')
        .optional(),
      headers: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
      body: z.unknown().describe('Text, or anything else to be sent as JSON').optional(),
      pick: text('PATH', 'The part of a JSON reply that is wanted, such as data.items').optional(),
      max_bytes: wholeNumber('N', 'Fail on a longer reply').optional(),
    },
    output: z.object({ value: z.unknown(), status: z.int() }),
    text: asJson,
  }),
};
