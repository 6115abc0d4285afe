import { z } from 'zod';
import { defineCommand, defineLocalCommand, internal, presets } from '../define.ts';
import { choice, duration, outputPath, repeated, since, text, toggle } from '../fields.ts';
import { targetFields } from '../tabs/fields.ts';
import { paragraphs, table } from '../text.ts';
import { recordInfo, recordOutput, recordText, warningsText } from './recording-views.ts';

const inDaemon = presets({ topic: 'workflows', step: 'engine', needsStore: false });
const local = presets({ topic: 'workflows', step: 'caller' });

export const PLAYBOOK_NAME = /^\w[\w.-]{0,63}$/;

const { tab_id, tab, session, window_id, profile } = targetFields;
const tabFlags = { tab_id, tab, session, window_id, profile };
const op = text('NAME', "The operation's name")
  .regex(/^[A-Za-z][\w-]{0,63}$/, 'expected a letter, then letters, digits, _ and -')
  .optional();
const fromRecord = text('ID', 'The recording, from `surf pb record list`');
const requestId = text('ID', 'The request to repeat, from `surf pb record status ID`').optional();
const read = toggle('Its clicks and typing only read, as in a search');

export const clientManifest = z.object({
  version: z.literal(1),
  generator: z.string(),
  source: z.string(),
  playbook: z.string(),
  op: z.string(),
  effect: z.literal('read'),
  endpoint: z.object({
    method: z.enum(['GET', 'HEAD', 'OPTIONS']),
    url: z.string().regex(/^https?:\/\/[^/%@]+\//, 'expected an http or https address, with no user or placeholder'),
    headers: z.record(z.string(), z.string()),
  }),
  /** A secret argument names the variable that it is read from. */
  args: z.record(z.string(), z.object({ default: z.string().optional(), env: z.string().optional() })),
  extract: z.string().nullable(),
  authInputs: z.array(z.object({ env: z.string(), header: z.string(), required: z.boolean() })),
  verificationCommand: z.string(),
  noEmbeddedSecrets: z.literal(true),
});
export type ClientManifest = z.infer<typeof clientManifest>;

const clientOutput = z.object({
  directory: z.string(),
  manifest: clientManifest,
  /** The command line that runs the client. */
  usage: z.string(),
  valid: z.literal(true).optional(),
  execution: z.object({ live: z.boolean(), requests: z.int(), stdout: z.string() }).optional(),
});

/** The commands that make playbooks and clients out of what was done in a tab. */
export const authoringCommands = {
  'playbook.suggest': defineCommand({
    aliases: ['pb.suggest'],
    summary: 'Count the recent browser commands, to see what is worth a playbook.',
    example: 'surf pb suggest --since 1h',
    ...inDaemon.reads,
    input: z.strictObject({
      since: z
        .union([since('How far to look back'), z.number().min(0)])
        .meta({ value: 'TIME', description: 'How far to look back' })
        .default('1h'),
    }),
    output: z.object({ commands: z.array(z.object({ command: z.string(), count: z.int() })) }),
    text: ({ commands }) =>
      commands.length === 0
        ? 'No browser commands.'
        : table([['COMMAND', 'TIMES'], ...commands.map(({ command, count }) => [command, String(count)])]),
  }),
  'playbook.record': defineCommand({
    aliases: ['pb.record'],
    summary: 'Record what is done in a tab, to save it as an operation.',
    example: 'surf pb record start shop --op find --network --watch',
    positionals: ['action', 'name'],
    ...inDaemon.once,
    input: z.strictObject({
      action: choice(['start', 'status', 'pause', 'resume', 'mark', 'stop', 'discard', 'list'], 'What to do'),
      name: text('NAME', "For start, the playbook; for mark, its text; otherwise a recording's id").max(500).optional(),
      op,
      network: toggle("With start: keep the tab's requests, for a trace or a client"),
      watch: toggle('With start: also record what a person does in the tab'),
      include_input_values: toggle('With start: keep what is typed as defaults, and bodies of requests; never secrets'),
      draft: toggle('With stop: show the operation that would be saved'),
      read,
      request_id: requestId,
      ...tabFlags,
    }),
    output: recordOutput,
    text: recordText,
  }),
  'playbook.recording': defineCommand({
    summary: 'Give a whole recording to a remote client, which makes an operation, a trace or a client of it.',
    ...inDaemon.reads,
    ...internal,
    input: z.strictObject({ id: z.string() }),
    output: z.object({
      id: z.string(),
      info: recordInfo,
      events: z.array(z.unknown()),
      requests: z.array(z.unknown()),
    }),
  }),
  'playbook.save': defineLocalCommand({
    aliases: ['pb.save'],
    summary: "Save a recording, or a tab's recent reads, as an operation of a playbook.",
    example: 'surf pb save shop --op prices --from-recent 1h',
    positionals: ['playbook'],
    ...local.once,
    step: { refused: 'Only the user saves a playbook.' },
    input: z.strictObject({
      playbook: text('NAME', "The playbook (default: the recording's)")
        .regex(PLAYBOOK_NAME, 'expected up to 64 letters, digits, _, . and -')
        .optional(),
      op,
      from_record: fromRecord.optional(),
      from_recent: z
        .union([z.literal(true), duration('')])
        .meta({ value: 'TIME', isValueOptional: true, description: "The tab's commands of this long (default: 1h)" })
        .optional(),
      read,
      request_id: requestId,
      project: toggle("Save it in this project's playbooks"),
      ...tabFlags,
    }),
    output: z.object({
      directory: z.string(),
      playbook: z.string(),
      op: z.string(),
      scope: z.enum(['project', 'user']),
      effect: z.enum(['read', 'write']),
      /** The command line that runs it. */
      usage: z.string(),
      warnings: z.array(z.string()),
    }),
    text: ({ playbook, op: name, directory, usage, warnings }) =>
      paragraphs(`Saved ${playbook} ${name} in ${directory}.\nRun it: ${usage}`, warningsText(warnings)),
  }),
  'playbook.trace': defineLocalCommand({
    aliases: ['pb.trace'],
    summary: "Write a recording's requests as a HAR file, without credentials.",
    example: 'surf pb trace export --from-record ID --har ./trace.har',
    positionals: ['action'],
    ...local.idempotent,
    input: z.strictObject({
      action: choice(['export'], 'What to do: export'),
      from_record: fromRecord,
      har: outputPath('The file to write'),
    }),
    output: z.object({
      path: z.string(),
      format: z.literal('har'),
      count: z.int(),
      bytes: z.int(),
      warnings: z.array(z.string()),
    }),
    text: ({ path, count, warnings }) => paragraphs(`Wrote ${count} requests to ${path}.`, warningsText(warnings)),
  }),
  'playbook.client': defineLocalCommand({
    aliases: ['pb.client'],
    summary: "Make a Node program that repeats a read's request without a browser, or check one.",
    example: 'surf pb client derive shop --op find --out ./client',
    positionals: ['action', 'name'],
    ...local.once,
    step: { refused: 'It writes and runs a program.' },
    input: z.strictObject({
      action: choice(['derive', 'export', 'verify'], 'From a recording, from a saved request, or check one'),
      name: text('NAME', "The playbook or, for verify, the client's folder"),
      op,
      out: outputPath("The client's folder", 'DIR').optional(),
      from_record: fromRecord.describe("With derive: the recording (default: the operation's newest)").optional(),
      request_id: requestId,
      force: toggle('Replace files that surf did not make'),
      live: toggle('With verify: also call the site').meta({ reaches: 'otherSites' }),
      arg: repeated('NAME=VALUE', "With --live: one of the client's arguments").optional(),
    }),
    output: clientOutput,
    text: ({ directory, usage, execution }) =>
      execution
        ? paragraphs(
            `${directory} holds no credential, and sends the request that it declares.`,
            execution.live && `The site answered:\n${execution.stdout.trimEnd()}`,
          )
        : `Wrote ${directory}.\nRun it: ${usage}`,
  }),
};
