import { z } from 'zod';
import { defineLocalCommand, presets } from '../define.ts';
import { inputPath, positiveNumber, toggle } from '../fields.ts';
import { table } from '../text.ts';
import { roundId } from './fields.ts';

const traits = presets({ topic: 'rounds', step: 'caller', reaches: 'files' });

const patchedFile = z.object({
  /** From the top of the repository. */
  path: z.string(),
  change: z.enum(['added', 'modified', 'deleted', 'renamed']),
  from: z.string().optional(),
  /** Counts of lines. */
  added: z.int(),
  removed: z.int(),
});
export type PatchedFile = z.infer<typeof patchedFile>;

const rowOf = ({ change, path, from, added, removed }: PatchedFile): string[] => [
  change,
  from ? `${from} → ${path}` : path,
  `+${added} -${removed}`,
];

export const applyCommands = {
  apply: defineLocalCommand({
    summary: "Apply the patch in a round's answer to this git repository: all of it, or none.",
    example: 'surf apply ID --dry-run',
    positionals: ['id'],
    ...traits.once,
    input: z.strictObject({
      id: roundId,
      block: z
        .array(positiveNumber('N', 'A fenced block'))
        .meta({ value: 'N', description: 'Apply only this fenced block, counted from 1; may be repeated' })
        .optional(),
      directory: inputPath("The folder, in a repository, at which the patch's paths start", 'DIR')
        .meta({ names: 'only' })
        .optional(),
      dry_run: toggle('Check the patch and list its files, and change none'),
    }),
    output: z.object({ id: z.string(), repository: z.string(), dry_run: z.boolean(), files: z.array(patchedFile) }),
    text: ({ files, repository, dry_run }) =>
      `${table(files.map(rowOf))}\n${dry_run ? `It fits ${repository}. Nothing was changed.` : `Applied in ${repository}.`}`,
  }),
};
