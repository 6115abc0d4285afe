import { z } from 'zod';
import { between, inputFile, plainText, repeated, text, toggle } from '../fields.ts';
import { definePageCommand, inspectTraits } from './define.ts';

const routeView = z.object({
  id: z.string(),
  action: z.enum(['block', 'mock']),
  pattern: z.string(),
  method: z.string().nullable(),
  /** A mock's. */
  status: z.int().nullable(),
  /** How many requests it has taken. */
  hits: z.int(),
});
export type RouteView = z.infer<typeof routeView>;

const routeLine = ({ id, action, method, pattern, status, hits }: RouteView): string =>
  `${id} ${action} ${method ? `${method} ` : ''}${pattern}${status ? ` with ${status}` : ''} (${hits} so far)`;

/** Each of these commands gives the tab's rules as they then are. */
const listing = {
  despiteDialog: true,
  output: z.object({ routes: z.array(routeView) }),
  text: ({ routes }: { routes: RouteView[] }): string =>
    routes.map(routeLine).join('\n') || 'No request is blocked or mocked.',
};

const matchFields = {
  pattern: plainText('PATTERN', 'A part of the address, in which * stands for anything'),
  method: text('METHOD', 'Only this method')
    .regex(/^[a-z]+$/i, 'expected a method such as POST')
    .optional(),
};

export const routeCommands = {
  'network.block': definePageCommand({
    summary: "Make the tab's requests to matching addresses fail.",
    example: 'surf network.block "*.png"',
    ...inspectTraits.idempotent,
    ...listing,
    positionals: ['pattern'],
    fields: matchFields,
  }),
  'network.mock': definePageCommand({
    summary: "Answer the tab's requests to matching addresses, in place of the server.",
    example: `surf network.mock /api/user --body '{"name":"Ada"}'`,
    // A mock can be a script, or a page that has one.
    reaches: 'scripts',
    ...inspectTraits.idempotent,
    ...listing,
    positionals: ['pattern'],
    fields: {
      ...matchFields,
      status: between(200, 599, 'CODE', 'The status').int().default(200),
      body: z
        .string()
        .meta({ value: 'TEXT', description: 'The body; - reads stdin', mayBeEmpty: true, fromStdin: true })
        .optional(),
      file: inputFile('Read the body from this file').meta({ reaches: 'uploads' }).optional(),
      content_type: text('TYPE', "The body's type (default: by the file's name, else JSON or plain text)").optional(),
      header: repeated('HEADER', 'A response header, as "Name: value"').default([]),
      allow_sensitive: toggle('Even a file that holds a secret, or has the name of one'),
    },
  }),
  'network.routes': definePageCommand({
    summary: "List the tab's blocks and mocks.",
    example: 'surf network.routes',
    ...inspectTraits.reads,
    ...listing,
  }),
  'network.unroute': definePageCommand({
    aliases: ['network.unblock', 'network.unmock'],
    summary: "Remove one of the tab's blocks and mocks, or all of them.",
    example: 'surf network.unroute',
    ...inspectTraits.idempotent,
    ...listing,
    positionals: ['route'],
    fields: { route: plainText('ID', 'Its id or its pattern (default: all)').optional() },
  }),
};
