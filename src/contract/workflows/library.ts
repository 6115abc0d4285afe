import { z } from 'zod';
import { defineLocalCommand, path, text, toggle } from '../define.ts';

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

const workflow = text('WORKFLOW', 'A name from workflow.list, or a file');

export const list = defineLocalCommand({
  name: 'workflow.list',
  summary: "List the named workflows: the project's, yours and the built-in ones.",
  example: 'surf workflow.list',
  input: z.strictObject({}),
  output: z.object({ workflows: z.array(listed) }),
});

export const info = defineLocalCommand({
  name: 'workflow.info',
  summary: "Show a workflow's arguments and steps.",
  example: 'surf workflow.info review-loop',
  positionals: ['workflow'],
  input: z.strictObject({ workflow }),
  output: described,
});

export const validate = defineLocalCommand({
  name: 'workflow.validate',
  summary: 'Check a workflow without running it.',
  example: 'surf workflow.validate workflow.json',
  positionals: ['workflow'],
  input: z.strictObject({ workflow }),
  output: described.extend({ valid: z.literal(true) }),
});

export const schema = defineLocalCommand({
  name: 'workflow.schema',
  summary: 'Print the JSON Schema of workflow files.',
  example: 'surf workflow.schema > workflow.schema.json',
  input: z.strictObject({}),
  output: z.record(z.string(), z.unknown()),
});

const trusting = {
  positionals: ['name'] as ['name'],
  input: z.strictObject({
    name: text('NAME', "The name of one of this project's"),
    revoke: toggle('Take the trust back'),
  }),
  output: z.object({ name: z.string(), path: z.string(), trusted: z.boolean() }),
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
    input: z.strictObject({}),
    output: z.object({ playbooks: z.array(listed) }),
  }),
  'playbook.show': defineLocalCommand({
    ...spelt('show'),
    summary: 'Show where a playbook is from, and what its operations do.',
    example: 'surf pb show page',
    positionals: ['playbook'],
    input: z.strictObject({ playbook }),
    output: playbookView,
  }),
  'playbook.ops': defineLocalCommand({
    ...spelt('ops'),
    summary: "List a playbook's operations.",
    example: 'surf pb ops page',
    positionals: ['playbook'],
    input: z.strictObject({ playbook }),
    output: z.object({ ops: z.array(operationView) }),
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
    input: z.strictObject({ playbook, out: path('The folder to make', 'DIR'), force }),
    output: playbookView,
  }),
  'playbook.import': defineLocalCommand({
    ...spelt('import'),
    summary: 'Check a playbook and add it to yours.',
    example: 'surf pb import ./page-playbook',
    positionals: ['folder'],
    input: z.strictObject({
      folder: path("The playbook's folder", 'DIR'),
      project: toggle("Add it to this project's instead"),
      force,
    }),
    output: playbookView,
  }),
};
