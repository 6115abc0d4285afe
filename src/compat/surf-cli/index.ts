import { z } from 'zod';
import { SurfError } from '../../contract/errors.ts';
import { commands } from '../../contract/index.ts';
import { defineSpelling, type Host, type Spelling } from '../spelling.ts';

const lock = z.boolean().default(true).describe('Accepted: a round holds only its own tab');

/** The same command under another name, so that it has each flag that ours gains. */
function renamed(ours: 'ask' | 'follow' | 'result', name: string, example: string, fixed = {}): Spelling {
  const { summary, positionals, input } = commands[ours];
  const fields = Object.entries(input.shape).filter(([field]) => !(field in fixed));
  return defineSpelling({
    name,
    summary,
    example,
    positionals,
    input: z.strictObject({ ...Object.fromEntries(fields), lock }),
    run: ({ lock: _lock, ...given }, host) =>
      host.run(ours, { ...given, ...fixed }, name.startsWith('oracle') ? 'oracle result' : undefined),
  });
}

async function newestId({ client, interrupted }: Host): Promise<string> {
  const listed = await client.call('rounds', { limit: 1 }, { signal: interrupted });
  const [newest] = 'rounds' in listed ? listed.rounds : [];
  if (!newest)
    throw new SurfError('unknown_round', 'There are no rounds yet.', { hint: 'See: surf oracle ask --help' });
  return newest.id;
}

export const surfCli: Spelling[] = [
  renamed('ask', 'chatgpt', 'surf chatgpt "summarize" --with-page', { provider: 'chatgpt' }),
  renamed('ask', 'oracle ask', 'surf oracle ask "Review this" --files "src/**/*.ts" --detach --json'),
  defineSpelling({
    name: 'oracle status',
    summary: 'Show a stored round or, with no id, the newest.',
    example: 'surf oracle status ID --json',
    positionals: ['id'],
    input: commands.status.input.extend({ lock }),
    run: async ({ id }, host) => host.run('status', { id: id ?? (await newestId(host)) }),
  }),
  renamed('result', 'oracle result', 'surf oracle result ID --wait --json'),
  renamed('follow', 'oracle follow', 'surf oracle follow ID "What could prove you wrong?" --detach --json'),
];
