import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { commands } from '../../contract/index.ts';
import {
  defineCompatCommand,
  delegate,
  roundTraits,
  traitsOf,
  type CompatCommand,
  type Host,
} from '../compat-command.ts';
import { aistudioBuild } from './aistudio-build.ts';
import { lock, sites } from './sites.ts';

/** The same command under another name, so that it has each flag that ours gains. */
function renamed(ours: 'ask' | 'follow' | 'result', name: string, example: string): CompatCommand {
  const { summary, positionals, input } = commands[ours];
  return defineCompatCommand({
    name,
    summary,
    example,
    ...traitsOf(commands[ours]),
    topic: 'ai',
    stepAs: ours === 'result' ? undefined : ours,
    positionals,
    input: z.strictObject({ ...input.shape, lock }),
    run: ({ lock: _lock, ...given }) => delegate(ours, given, 'oracle result'),
  });
}

async function newestId({ client, signal }: Host): Promise<string> {
  const listed = await client.call('rounds', { limit: 1 }, { signal });
  const [newest] = 'rounds' in listed ? listed.rounds : [];
  if (!newest)
    throw new SurfError('unknown_round', 'There are no rounds yet.', { hint: 'See: surf oracle ask --help' });
  return newest.id;
}

export const surfCli: CompatCommand[] = [
  ...sites,
  aistudioBuild,
  renamed('ask', 'oracle ask', 'surf oracle ask "Review this" --files "src/**/*.ts" --detach --json'),
  defineCompatCommand({
    name: 'oracle status',
    summary: 'Show a stored round or, with no id, the newest.',
    example: 'surf oracle status ID --json',
    ...roundTraits.reads,
    positionals: ['id'],
    input: commands.status.input.extend({ lock }),
    run: async ({ id }, host) => delegate('status', { id: id ?? (await newestId(host)) }),
  }),
  renamed('result', 'oracle result', 'surf oracle result ID --wait --json'),
  renamed('follow', 'oracle follow', 'surf oracle follow ID "What could prove you wrong?" --detach --json'),
];
