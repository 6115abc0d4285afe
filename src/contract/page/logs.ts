import { z } from 'zod';
import { choice, ms, outputPath, plainText, text, toggle, wholeNumber } from '../fields.ts';
import { answerText, modelAnswer, modelField, questionField, type ModelAnswer } from './assist.ts';
import { definePageCommand, inspectTraits } from './define.ts';
import { capFields, cappedText, cutNote } from './fields.ts';
import { BODY_BYTES, MAX_BODY_BYTES, MAX_TAB_BODY_BYTES, MAX_WATCH_MS, TAB_BODY_BYTES } from './inspect-limits.ts';
import { figuresText, messageLine, messagesText, requestsText, requestText, sizeText } from './logs-text.ts';
import {
  bodyModes,
  bodyStates,
  levels,
  listedRequest,
  message,
  paging,
  requestDetail,
  socketFrame,
} from './logs-views.ts';

const watchFields = {
  limit: wholeNumber('N', 'Show at most this many of the newest').min(1).default(100),
  skip: wholeNumber('N', 'Leave out this many of the newest').default(0),
  max_bytes: capFields.max_bytes,
  stream: toggle('Print each as it comes, until interrupted').meta({ isTerminalOnly: true }),
  reload: toggle('Reload the page first, and show only what follows'),
  duration: ms('Watch for this long, and show only what came meanwhile').max(MAX_WATCH_MS).optional(),
  clear: toggle('Forget what has been kept: after showing it, or else before the watch'),
};

const fromLog = { ...inspectTraits.reads, despiteDialog: true } as const;
const watching = {
  despiteDialog: true,
  printsContent: true,
  // A new worker has none of the old one's logs, so a second try would report a quiet page.
  ...inspectTraits.once,
  onlyReads: ({ reload }: { reload: boolean }) => !reload,
  lasts: ({ stream, duration }: { stream: boolean; duration?: number }) => duration ?? (stream ? Infinity : 0),
};

const filterFields = {
  filter: plainText('TEXT', 'Only addresses that contain this').optional(),
  origin: text('HOST', 'Only this host or origin').optional(),
  method: text('METHOD', 'Only this method').optional(),
  status: text('CODES', 'Only these, such as 404, 4xx,5xx or failed')
    .regex(/^((\d[\dx]{2}|failed)(,|$))+$/i, 'expected codes such as 404, 4xx,5xx or failed')
    .optional(),
  type: text('TYPES', 'Only these kinds, such as fetch,xhr,document').optional(),
};

const oneRequest = { id: plainText('ID', 'The id that `network` shows') };

const networkFields = {
  ...filterFields,
  ...watchFields,
  verbose: toggle('Add headers, and the start of each body').meta({ short: 'v' }),
  body: text('TEXT', 'Only addresses that contain this, with the start of each body').optional(),
  ws: toggle('Add WebSocket frames'),
  har: outputPath('Also write the requests to this HAR file').optional(),
  body_mode: choice(bodyModes.options, 'Which bodies to keep from now on; at first, text').optional(),
  per_body_bytes: wholeNumber('N', `Keep this much of each body from now on; at first, ${BODY_BYTES}`)
    .min(1)
    .max(MAX_BODY_BYTES)
    .optional(),
  total_body_bytes: wholeNumber('N', `Keep this much of all the tab's bodies; at first, ${TAB_BODY_BYTES}`)
    .min(1)
    .max(MAX_TAB_BODY_BYTES)
    .optional(),
};

export const logCommands = {
  console: definePageCommand({
    summary: "Show a page's console messages and uncaught errors.",
    example: 'surf console --level error',
    ...watching,
    fields: {
      level: choice(levels, `At least this: ${levels.join(', ')}`, 'LEVEL').optional(),
      ...watchFields,
      ask: z
        .union([z.boolean(), questionField('The question')])
        .meta({
          value: 'QUESTION',
          isValueOptional: true,
          description: 'Have a model answer this from them; by default, which are real faults',
        })
        .optional(),
      model: modelField('--ask'),
    },
    /** With `--ask`, `messages` has only those that `--clear` would have dropped unseen. */
    output: z.object({ messages: z.array(message), ...paging, ...modelAnswer.partial().shape }),
    update: message,
    text(output, { stream }) {
      if (output.answer === undefined) return stream ? '' : messagesText(output);
      return [answerText(output as ModelAnswer), ...output.messages.map(messageLine)].join('\n');
    },
    updateText: messageLine,
  }),
  network: definePageCommand({
    summary: 'List the requests that a tab has made since its first command.',
    example: 'surf network --filter /api --status 4xx,5xx',
    ...watching,
    fields: networkFields,
    output: z.object({
      requests: z.array(listedRequest),
      frames: z.array(socketFrame).optional(),
      har: z.string().optional(),
      ...paging,
    }),
    update: listedRequest,
    text: (output, { stream }) => (stream ? '' : requestsText(output)),
    updateText: requestText,
  }),
  'network.get': definePageCommand({
    summary: 'Show one request, with its headers and the start of its bodies.',
    example: 'surf network.get --id req-3',
    printsContent: true,
    positionals: ['id'],
    ...fromLog,
    fields: oneRequest,
    output: requestDetail,
    text: requestText,
  }),
  'network.body': definePageCommand({
    summary: "Print a response's body; one that is not text, as base64.",
    example: 'surf network.body --id req-3',
    printsContent: true,
    positionals: ['id'],
    ...fromLog,
    fields: { ...oneRequest, ...capFields },
    output: cappedText.extend({ body_encoding: requestDetail.shape.body_encoding, body_state: bodyStates }),
    text: (output) =>
      output.text +
      cutNote(output) +
      (output.body_state === 'truncated' ? '\n[Only its start was kept. See --per-body-bytes of: surf network]' : ''),
  }),
  'network.curl': definePageCommand({
    summary: 'Print a curl command that makes a request again.',
    example: 'surf network.curl --id req-3 --reveal',
    positionals: ['id'],
    ...fromLog,
    fields: oneRequest,
    output: z.object({ command: z.string() }),
    text: ({ command }) => command,
  }),
  'network.origins': definePageCommand({
    summary: "Count a tab's requests by origin.",
    example: 'surf network.origins',
    ...fromLog,
    output: z.object({
      origins: z.array(z.object({ origin: z.string(), requests: z.number(), failed: z.number(), bytes: z.number() })),
    }),
    text: ({ origins }) =>
      origins
        .map((one) => `${one.origin} ${one.requests} requests, ${one.failed} failed, ${sizeText(one.bytes)}`)
        .join('\n') || 'No requests.',
  }),
  'network.stats': definePageCommand({
    summary: "Say how much of a tab's traffic is kept.",
    example: 'surf network.stats',
    ...fromLog,
    output: z.object({
      since: z.string(),
      requests: z.number(),
      failed: z.number(),
      pending: z.number(),
      dropped: z.number(),
      bytes: z.number(),
      body_bytes: z.number(),
      body_mode: bodyModes,
      per_body_bytes: z.number(),
      total_body_bytes: z.number(),
    }),
    text: figuresText,
  }),
  'network.export': definePageCommand({
    summary: "Write a tab's requests to a file that only you can read.",
    example: 'surf network.export --har --output trace.har',
    ...fromLog,
    fields: { output: outputPath('Where to write'), har: toggle('As HAR 1.2, not JSON Lines'), ...filterFields },
    output: z.object({ path: z.string(), requests: z.number() }),
    text: (output) => `Wrote ${output.requests} requests to ${output.path}`,
  }),
  'network.clear': definePageCommand({
    summary: "Forget a tab's requests.",
    example: 'surf network.clear',
    ...fromLog,
    output: z.object({ cleared: z.number() }),
    text: ({ cleared }) => `Forgot ${cleared} requests.`,
  }),
};
