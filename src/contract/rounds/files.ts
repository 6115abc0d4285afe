import { z } from 'zod';
import { hashSchema } from '../../../machines/round/stored-files.ts';
import { MAX_FILE_BYTES } from '../../base/limits.ts';
import { defineCommand, defineLocalCommand, internal, presets } from '../define.ts';
import { callersId, text } from '../fields.ts';
import { checksText, checkView } from '../views/checks.ts';
import { fileSet, roundId } from './fields.ts';

const traits = presets({ topic: 'rounds', step: 'engine', needsStore: true });
const local = presets({ topic: 'rounds', step: 'caller' });

export const fileCommands = {
  verify: defineLocalCommand({
    summary: "Check a round's receipt and files, offline.",
    example: 'surf verify ID',
    positionals: ['target'],
    ...local.reads,
    input: z.strictObject({ target: text('ID|DIR', "A round's id, or a folder that --output-dir wrote") }),
    output: z.object({
      id: z.string(),
      checks: z.array(checkView.omit({ fix: true })),
    }),
    text: (output) => checksText(output.checks),
  }),
  files: defineCommand({
    summary: "Write a round's files in another tool's format now. The options go over those that it was queued with.",
    ...traits.idempotent,
    ...internal,
    input: z.strictObject({ id: roundId, ...fileSet.shape }),
    output: z.object({ written: z.array(z.string()) }),
  }),
  artifact: defineCommand({
    summary: "A piece of one of a round's artifacts, from an offset. Past the end, it is empty.",
    ...traits.reads,
    reaches: 'rounds',
    ...internal,
    input: z.strictObject({ id: roundId, sha256: hashSchema, offset: z.int().min(0) }),
    output: z.object({ base64: z.string() }),
  }),
  stash: defineCommand({
    summary: 'Take the next piece of a file that is to be attached. A call with no piece ends the file.',
    ...traits.idempotent,
    reaches: 'rounds',
    needsStore: false,
    ...internal,
    input: z.strictObject({
      draft: callersId,
      offset: z.int().min(0).max(MAX_FILE_BYTES),
      base64: z.string().optional(),
      /** With the last call, for a client that cannot scan: the file's name, to have it checked for secrets. */
      scan_as: z.string().optional(),
    }),
    output: z.object({
      stored: z.object({ hash: hashSchema, bytes: z.int() }).nullable(),
      secret: z.string().optional(),
    }),
  }),
};
