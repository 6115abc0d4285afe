import { z } from 'zod';
import { defineLocalCommand, presets } from '../define.ts';
import { inputPath, noInput, outputPath, text, toggle } from '../fields.ts';
import { fields, indented, paragraphs, table } from '../text.ts';
import { stepsText } from './text.ts';

const local = presets({ topic: 'workflows', step: 'caller' });

const argumentView = z.object({
  name: z.string(),
  type: z.string(),
  required: z.boolean(),
  secret: z.boolean(),
  default: z.unknown().optional(),
  description: z.string(),
});
export type ArgumentView = z.infer<typeof argumentView>;

const libraryEntry = z.object({
  name: z.string(),
  scope: z.enum(['project', 'user', 'built-in']),
  path: z.string(),
  description: z.string(),
});

/** A row of a list. A file that cannot be used is still listed, with the reason as its `flaw`. */
const listedEntry = libraryEntry.extend({ flaw: z.string().optional() });

const workflowView = libraryEntry.extend({ args: z.array(argumentView), steps: z.array(z.string()) });
export type WorkflowView = z.infer<typeof workflowView>;

const operationView = workflowView
  .pick({ name: true, description: true, args: true, steps: true })
  .extend({ effect: z.enum(['read', 'write']), strategies: z.array(z.enum(['request', 'workflow'])) });

const playbookView = libraryEntry.extend({
  version: z.string().nullable(),
  origin: z.string().nullable(),
  sha256: z.string(),
  ops: z.array(operationView),
});
export type PlaybookView = z.infer<typeof playbookView>;

function argumentsText(args: ArgumentView[]): string {
  const rows = args.map(({ name, type, required, secret, default: initial, description }) => {
    const notes = [
      required && 'required',
      secret && 'secret',
      initial !== undefined && `default: ${JSON.stringify(initial)}`,
    ].filter(Boolean);
    return [`--${name} <${type}>`, `${description}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`.trim()];
  });
  return args.length > 0 ? `Arguments:\n${indented(table(rows))}` : '';
}

const workflowText = ({ name, scope, path, description, args, steps }: WorkflowView): string =>
  paragraphs(`${name} (${scope}: ${path})`, description, argumentsText(args), stepsText(steps));

const libraryTable = (rows: { name: string; scope: string; description: string; flaw?: string }[]): string =>
  table([
    ['NAME', 'FROM', 'DESCRIPTION'],
    ...rows.map(({ name, scope, description, flaw }) => [name, scope, flaw ?? description]),
  ]);

const operationTable = (ops: PlaybookView['ops']): string =>
  table([
    ['OP', 'EFFECT', 'BY', 'ARGUMENTS', 'DESCRIPTION'],
    ...ops.map(({ name, effect, strategies, args, description }) => [
      name,
      effect,
      strategies.join(', then '),
      args.map((one) => (one.required ? `--${one.name}` : `[--${one.name}]`)).join(' '),
      description,
    ]),
  ]);

const trustText = ({ path, trusted }: { path: string; trusted: boolean }): string =>
  trusted ? `Trusted ${path}, until it or a file that it calls changes.` : `${path} is not trusted.`;

const workflow = text('WORKFLOW', 'A name from workflow.list, or a file');
const playbook = text('NAME', 'A name from `surf playbook list`');
const force = toggle('Replace what is there');

const trusting = {
  positionals: ['name'] as ['name'],
  input: z.strictObject({
    name: text('NAME', "The name of one of this project's"),
    revoke: toggle('Take the trust back'),
  }),
  output: z.object({ name: z.string(), path: z.string(), trusted: z.boolean() }),
  ...local.idempotent,
  step: { refused: 'Only the user gives trust.' },
  text: trustText,
};

export const libraryCommands = {
  'workflow.list': defineLocalCommand({
    summary: "List the named workflows: the project's, yours and the built-in ones.",
    example: 'surf workflow.list',
    ...local.reads,
    reaches: 'rounds',
    input: noInput,
    output: z.object({ workflows: z.array(listedEntry) }),
    text: ({ workflows }) => libraryTable(workflows),
  }),
  'workflow.info': defineLocalCommand({
    summary: "Show a workflow's arguments and steps.",
    example: 'surf workflow.info review-loop',
    positionals: ['workflow'],
    ...local.reads,
    reaches: 'rounds',
    input: z.strictObject({ workflow }),
    output: workflowView,
    text: workflowText,
  }),
  'workflow.validate': defineLocalCommand({
    summary: 'Check a workflow without running it.',
    example: 'surf workflow.validate workflow.json',
    positionals: ['workflow'],
    ...local.reads,
    reaches: 'rounds',
    input: z.strictObject({ workflow }),
    output: workflowView.extend({ valid: z.literal(true) }),
    text: ({ path, steps }) => `${path} is valid.\n\n${stepsText(steps)}`,
  }),
  'workflow.schema': defineLocalCommand({
    summary: 'Print the JSON Schema of workflow files.',
    example: 'surf workflow.schema > workflow.schema.json',
    ...local.reads,
    reaches: 'rounds',
    input: noInput,
    output: z.record(z.string(), z.unknown()),
    text: (schema) => JSON.stringify(schema, null, 2),
  }),
  'workflow.trust': defineLocalCommand({
    summary: "Let a project's workflow, as it is now, take the place of yours or a built-in one.",
    example: 'surf workflow.trust review-loop',
    ...trusting,
  }),
  'playbook.list': defineLocalCommand({
    aliases: ['pb.list'],
    summary: "List the playbooks: the project's, yours and the built-in ones.",
    example: 'surf playbook list',
    ...local.reads,
    reaches: 'rounds',
    input: noInput,
    output: z.object({ playbooks: z.array(listedEntry) }),
    text: ({ playbooks }) => libraryTable(playbooks),
  }),
  'playbook.show': defineLocalCommand({
    aliases: ['pb.show'],
    summary: 'Show where a playbook is from, and what its operations do.',
    example: 'surf pb show page',
    positionals: ['playbook'],
    ...local.reads,
    reaches: 'rounds',
    input: z.strictObject({ playbook }),
    output: playbookView,
    text: ({ name, scope, path, description, version, origin, sha256, ops }) =>
      paragraphs(
        fields({ playbook: name, description, version, origin, from: `${scope}: ${path}`, sha256 }),
        ...ops.map(
          (op) =>
            `${op.name} (${op.effect})\n${indented([op.description, argumentsText(op.args), stepsText(op.steps)].filter(Boolean).join('\n'))}`,
        ),
      ),
  }),
  'playbook.ops': defineLocalCommand({
    aliases: ['pb.ops'],
    summary: "List a playbook's operations.",
    example: 'surf pb ops page',
    positionals: ['playbook'],
    ...local.reads,
    reaches: 'rounds',
    input: z.strictObject({ playbook }),
    output: z.object({ ops: z.array(operationView) }),
    text: ({ ops }) => operationTable(ops),
  }),
  'playbook.trust': defineLocalCommand({
    aliases: ['pb.trust'],
    summary: "Let a project's playbook, as it is now, take the place of yours or a built-in one.",
    example: 'surf pb trust page',
    ...trusting,
  }),
  'playbook.export': defineLocalCommand({
    aliases: ['pb.export'],
    summary: 'Copy a playbook to a folder, to share it.',
    example: 'surf pb export page --out ./page-playbook',
    positionals: ['playbook'],
    ...local.once,
    input: z.strictObject({ playbook, out: outputPath('The folder to make', 'DIR'), force }),
    output: playbookView,
    text: ({ path }) => path,
  }),
  'playbook.import': defineLocalCommand({
    aliases: ['pb.import'],
    summary: "Check a playbook, ours or surf-cli's, and add it to yours.",
    example: 'surf pb import ./page-playbook',
    positionals: ['folder'],
    ...local.once,
    input: z.strictObject({
      folder: inputPath("The playbook's folder", 'DIR'),
      project: toggle("Add it to this project's instead"),
      force,
    }),
    output: playbookView,
    text: ({ name, path, ops }) => `Imported ${name} as ${path}.\n\n${operationTable(ops)}`,
  }),
};
