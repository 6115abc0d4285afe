import { z } from 'zod';
import { defineLocalCommand, inputPath, outputPath, text, toggle } from '../define.ts';
import { presets } from '../traits.ts';
import { fields, indented, paragraphs, table } from '../text.ts';
import { stepsText } from './text.ts';

const argumentView = z.object({
  name: z.string(),
  type: z.string(),
  required: z.boolean(),
  secret: z.boolean(),
  default: z.unknown().optional(),
  description: z.string(),
});
export type ArgumentView = z.infer<typeof argumentView>;

const shelved = z.object({
  name: z.string(),
  scope: z.enum(['project', 'user', 'built-in']),
  path: z.string(),
  description: z.string(),
});
/** A file that cannot be used is still listed, with the reason. */
const listed = shelved.extend({ flaw: z.string().optional() });
const described = shelved.extend({ args: z.array(argumentView), steps: z.array(z.string()) });
export type Described = z.infer<typeof described>;

const local = presets({ topic: 'workflows', step: 'caller' });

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

const workflowText = ({ name, scope, path, description, args, steps }: Described): string =>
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

export const list = defineLocalCommand({
  name: 'workflow.list',
  summary: "List the named workflows: the project's, yours and the built-in ones.",
  example: 'surf workflow.list',
  ...local.reads,
  input: z.strictObject({}),
  output: z.object({ workflows: z.array(listed) }),
  text: ({ workflows }) => libraryTable(workflows),
});

export const info = defineLocalCommand({
  name: 'workflow.info',
  summary: "Show a workflow's arguments and steps.",
  example: 'surf workflow.info review-loop',
  positionals: ['workflow'],
  ...local.reads,
  input: z.strictObject({ workflow }),
  output: described,
  text: workflowText,
});

export const validate = defineLocalCommand({
  name: 'workflow.validate',
  summary: 'Check a workflow without running it.',
  example: 'surf workflow.validate workflow.json',
  positionals: ['workflow'],
  ...local.reads,
  input: z.strictObject({ workflow }),
  output: described.extend({ valid: z.literal(true) }),
  text: ({ path, steps }) => `${path} is valid.\n\n${stepsText(steps)}`,
});

export const schema = defineLocalCommand({
  name: 'workflow.schema',
  summary: 'Print the JSON Schema of workflow files.',
  example: 'surf workflow.schema > workflow.schema.json',
  ...local.reads,
  input: z.strictObject({}),
  output: z.record(z.string(), z.unknown()),
  text: (schema) => JSON.stringify(schema, null, 2),
});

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

export const trust = defineLocalCommand({
  name: 'workflow.trust',
  summary: "Let a project's workflow, as it is now, take the place of yours or a built-in one.",
  example: 'surf workflow.trust review-loop',
  ...trusting,
});

const playbook = text('NAME', 'A name from `surf playbook list`');
const operationView = described
  .pick({ name: true, description: true, args: true, steps: true })
  .extend({ effect: z.enum(['read', 'write']), strategies: z.array(z.enum(['request', 'workflow'])) });
const playbookView = shelved.extend({
  version: z.string().nullable(),
  origin: z.string().nullable(),
  sha256: z.string(),
  ops: z.array(operationView),
});
export type PlaybookView = z.infer<typeof playbookView>;

const spelt = (word: string) => ({ name: `playbook.${word}`, aliases: [`pb.${word}`] });
const force = toggle('Replace what is there');

export const playbooks = {
  'playbook.list': defineLocalCommand({
    ...spelt('list'),
    summary: "List the playbooks: the project's, yours and the built-in ones.",
    example: 'surf playbook list',
    ...local.reads,
    input: z.strictObject({}),
    output: z.object({ playbooks: z.array(listed) }),
    text: ({ playbooks }) => libraryTable(playbooks),
  }),
  'playbook.show': defineLocalCommand({
    ...spelt('show'),
    summary: 'Show where a playbook is from, and what its operations do.',
    example: 'surf pb show page',
    positionals: ['playbook'],
    ...local.reads,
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
    ...spelt('ops'),
    summary: "List a playbook's operations.",
    example: 'surf pb ops page',
    positionals: ['playbook'],
    ...local.reads,
    input: z.strictObject({ playbook }),
    output: z.object({ ops: z.array(operationView) }),
    text: ({ ops }) => operationTable(ops),
  }),
  'playbook.trust': defineLocalCommand({
    ...spelt('trust'),
    summary: "Let a project's playbook, as it is now, take the place of yours or a built-in one.",
    example: 'surf pb trust page',
    ...trusting,
  }),
  'playbook.export': defineLocalCommand({
    ...spelt('export'),
    summary: 'Copy a playbook to a folder, to share it.',
    example: 'surf pb export page --out ./page-playbook',
    positionals: ['playbook'],
    ...local.once,
    input: z.strictObject({ playbook, out: outputPath('The folder to make', 'DIR'), force }),
    output: playbookView,
    text: ({ path }) => path,
  }),
  'playbook.import': defineLocalCommand({
    ...spelt('import'),
    summary: 'Check a playbook and add it to yours.',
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
