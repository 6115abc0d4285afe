import { z } from 'zod';
import { toggle, wholeNumber } from '../../contract/fields.ts';
import { commands } from '../../contract/index.ts';
import { defineCompatCommand, delegate, traitsOf, type CompatCommand } from '../compat-command.ts';

const { read, screenshot } = commands;

export const readCommands: CompatCommand[] = [
  defineCompatCommand({
    name: 'snapshot',
    summary: 'Read the whole page: `read --all`.',
    example: 'surf snapshot --interactive --max-nodes 80',
    ...traitsOf(commands.read),
    printsContent: true,
    positionals: ['target'],
    input: read.input.omit({ all: true, text: true }).extend({ interactive: toggle('Leave out the text') }),
    run: ({ interactive, ...input }) => delegate('read', { ...input, all: true, text: !interactive }),
  }),
  defineCompatCommand({
    name: 'text',
    summary: "Print a page's text or markup: `page.text` or `page.html`.",
    example: 'surf text --format html',
    ...traitsOf(commands['page.text']),
    printsContent: true,
    positionals: ['target'],
    input: commands['page.text'].input.extend({
      format: z.enum(['text', 'html']).meta({ value: 'text|html', description: 'What to print' }).default('text'),
    }),
    run: ({ format, ...input }) => delegate(format === 'html' ? 'page.html' : 'page.text', input),
  }),
  defineCompatCommand({
    name: 'get-dom',
    summary: "Print a page's markup: `page.html`.",
    example: 'surf get-dom --selector "main" --max-chars 4000',
    ...traitsOf(commands['page.html']),
    printsContent: true,
    input: commands['page.html'].input
      .omit({ target: true })
      .extend({ max_chars: wholeNumber('N', 'The same as --max-bytes').min(4).optional() }),
    run: ({ max_chars, ...input }) => delegate('page.html', { ...input, max_bytes: max_chars ?? input.max_bytes }),
  }),
  defineCompatCommand({
    name: 'shot',
    summary: 'Take a screenshot that is small enough for a model.',
    example: 'surf shot out.png --tab example.com --max 800 --format jpeg',
    ...traitsOf(commands.screenshot),
    positionals: ['file'],
    input: screenshot.input.extend({ max: screenshot.input.shape.max.unwrap().default(1280) }),
    run: (input) => delegate('screenshot', input),
  }),
];
