import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';
import { askCommands } from './ask.ts';
import { contextManifest } from './context.ts';

/** What `ask` or `follow` would send. For a panel it is the first round, and `sites` has them all. */
const dryRunView = z.looseObject({
  provider: z.string(),
  sites: z.array(z.object({ provider: z.string(), model: z.string().nullable(), effort: z.string().nullable() })),
  parent_id: z.string().nullable(),
  prompt: z.string(),
  sentinel: z.string(),
  message: z.string(),
  context: contextManifest.nullable(),
  attachments: z.array(z.object({ name: z.string(), bytes: z.int() })),
});
export type DryRun = z.infer<typeof dryRunView>;

export const dryRunCommands = {
  'follow.plan': defineCommand({
    summary: 'What `follow` does with --dry-run: only the engine can check the parent.',
    ...presets({ topic: 'rounds', step: 'engine', needsStore: true, reaches: 'rounds' }).idempotent,
    ...internal,
    input: askCommands.follow.input,
    output: dryRunView,
  }),
};
