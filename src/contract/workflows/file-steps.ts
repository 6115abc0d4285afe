import { z } from 'zod';
import { defineLocalCommand, withNames } from '../define.ts';
import { choice, inputPath, outputPath, toggle } from '../fields.ts';
import { asJson } from '../text.ts';

const traits = {
  example: null,
  topic: 'workflows',
  step: 'caller',
  repeat: 'safe',
  reaches: 'rounds',
  text: asJson,
} as const;

/** The workflow steps that read and write a file. They are no commands: a shell has its own. */
export const fileSteps = withNames({
  'file.read': defineLocalCommand({
    ...traits,
    summary: 'Read a text file.',
    positionals: ['path'],
    effect: 'reads',
    printsContent: true,
    input: z.strictObject({
      path: inputPath('The file'),
      format: choice(
        ['text', 'lines', 'json'],
        'Its text, a list of its lines that are not blank, or its JSON',
      ).default('text'),
      allow_sensitive: toggle('Even a file that holds a secret, or has the name of one'),
    }),
    output: z.object({ value: z.unknown() }),
  }),
  'file.write': defineLocalCommand({
    ...traits,
    summary: 'Write a file, whole or not at all.',
    positionals: ['path', 'content'],
    effect: 'changes',
    input: z.strictObject({
      path: outputPath('The file, whose folders are made'),
      content: z.unknown().nonoptional().describe('Text, or anything else to be written as JSON'),
    }),
    output: z.object({ path: z.string(), bytes: z.int() }),
  }),
});

export const fileStepNamed = (name: string) =>
  Object.hasOwn(fileSteps, name) ? fileSteps[name as keyof typeof fileSteps] : undefined;
