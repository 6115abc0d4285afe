import { z } from 'zod';
import { defineCommand } from '../define.ts';
import { inputFile, outputPath } from '../fields.ts';
import { counts } from '../text.ts';
import { presets } from '../traits.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: true });

export const backupCommands = {
  backup: defineCommand({
    summary: 'Write every stored round to a file.',
    example: 'surf backup rounds.jsonl',
    positionals: ['file'],
    ...traits.reads,
    input: z.strictObject({ file: outputPath('Where to write it') }),
    output: z.object({ file: z.string(), rounds: z.int() }),
    text: ({ file, rounds }) => `${rounds} rounds written to ${file}`,
  }),
  restore: defineCommand({
    summary: "Add a backup's rounds to the store. None is sent without `surf resend`.",
    example: 'surf restore rounds.jsonl',
    positionals: ['file'],
    ...traits.idempotent,
    input: z.strictObject({ file: inputFile('A file that `surf backup` wrote') }),
    output: z.object({ restored: z.int(), already_stored: z.int(), need_resend: z.int(), set_aside: z.int() }),
    text: counts,
  }),
};
