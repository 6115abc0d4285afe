import { z } from 'zod';
import type { Command } from '../define.ts';
import { ms, plainText, toggle } from '../fields.ts';
import { defineAction } from './action.ts';
import { actTraits, definePageCommand, type NoFields } from './define.ts';
import { downloadFields, downloadText, downloadView } from './downloads.ts';
import { elementFields } from './fields.ts';

export const waited = z.object({ saw: z.string(), waited_ms: z.int() });
export type WaitResult = z.infer<typeof waited>;
export const waitedText = ({ saw, waited_ms }: WaitResult): string => `${saw} (${waited_ms} ms)`;

const defineWait = <Fields extends z.ZodRawShape = NoFields>(
  wait: Pick<Command, 'summary' | 'example' | 'positionals'> & { fields?: Fields },
) => definePageCommand({ ...wait, ...actTraits.reads, reaches: 'pages', output: waited, text: waitedText });

const gone = toggle('Until it is no longer shown');

export const waitCommands = {
  'wait.element': defineWait({
    summary: 'Wait until an element is shown.',
    example: 'surf wait.element ".loaded" --timeout 5000',
    positionals: ['target'],
    fields: { ...elementFields, gone },
  }),
  'wait.text': defineWait({
    summary: 'Wait until the page shows these words.',
    example: 'surf wait.text "Saved"',
    positionals: ['text'],
    fields: { text: plainText('TEXT', 'The words, in any case'), gone },
  }),
  'wait.url': defineWait({
    summary: "Wait until the tab's address matches.",
    example: 'surf wait.url "/success"',
    positionals: ['pattern'],
    fields: { pattern: plainText('PATTERN', 'A part of the address, in which * stands for anything') },
  }),
  'wait.load': defineWait({
    summary: 'Wait until the page has loaded.',
    example: 'surf wait.load',
  }),
  'wait.network': defineWait({
    summary: 'Wait until the page has no request under way.',
    example: 'surf wait.network',
    fields: { stable: ms('For this long').default(500) },
  }),
  'wait.dom': defineWait({
    summary: 'Wait until the document stops changing.',
    example: 'surf wait.dom --stable 100',
    fields: { stable: ms('For this long').default(100) },
  }),
  'wait.pixels': defineWait({
    summary: 'Wait until the viewport looks different, as when a canvas is drawn on.',
    example: 'surf wait.pixels',
  }),
  'wait.download': definePageCommand({
    summary: 'Wait for a download from the tab to end, and say where it is.',
    example: 'surf wait.download --output report.csv',
    // A new worker knows nothing of the download, so a second try would wait in vain.
    ...actTraits.once,
    onlyReads: () => true,
    despiteDialog: true,
    fields: downloadFields,
    output: downloadView,
    text: (download) => download.path ?? downloadText(download),
  }),
  'wait.human': defineAction({
    summary: 'Hand the tab to the person, for a login or a check, and report what they did.',
    example: 'surf wait.human',
    repeat: 'asStep',
    // The default is less than the two minutes after which an agent's shell would kill the command.
    fields: { timeout: ms('Give up after this long').min(1).default(100_000) },
  }),
};
