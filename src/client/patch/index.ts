import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { errorOf, misuse } from '../../base/errors.ts';
import { kindOf } from '../../contract/ids.ts';
import type { OutputOf, ParsedInputOf } from '../../contract/index.ts';
import type { Need } from '../../contract/needs.ts';
import type { ContextManifest } from '../../contract/rounds/context.ts';
import { assertNeedsMet } from '../../home/access/index.ts';
import type { CallerContext } from '../caller.ts';
import { Repository } from '../git/repository.ts';
import { patchIn } from './find.ts';
import { Journal } from './journal.ts';
import type { FilePatch } from './parse.ts';
import { planPatch } from './plan.ts';
import { checkWithGit } from './write.ts';

/**
 * Where a patch's paths start, when it is applied in a subfolder: where its files are. If that does not tell, where the
 * paths that the model was shown start: `--files` gives them from the folder, and `--diff` from the top.
 */
function baseOf({ top, folder }: Repository, patches: FilePatch[], context: ContextManifest | null): string {
  const isFromTop = patches.every(({ from, to }) => (to ?? from)?.startsWith(`${relative(top, folder)}/`));
  const bases = context && !context.change && !context.piped_bytes && !isFromTop ? [folder, top] : [top, folder];
  const hasFiles = (base: string): boolean => patches.every(({ from }) => !from || existsSync(join(base, from)));
  return bases.find(hasFiles) ?? bases[0]!;
}

/** Applies the patch in a round's answer to the caller's repository: all of it, or none. */
export async function applyAnswer(
  { id, directory, block, dry_run }: ParsedInputOf<'apply'>,
  { client, signal }: Pick<CallerContext, 'client' | 'signal'>,
): Promise<OutputOf<'apply'>> {
  const repository = new Repository(directory ?? process.cwd());
  const { top, folder } = repository;
  const round = await client.call('result', { id }, { signal });
  if (kindOf(round.id)) throw misuse('apply', `Name one round of ${round.id}. See them with: surf status ${round.id}`);
  if (round.error) throw errorOf(round.error);
  const { patches, otherCode } = patchIn(round.response!, block);
  if (otherCode.length > 0)
    client.warn(`These blocks of code are no patch, and are left out: ${otherCode.join(', ')}.`);
  const isGiven = directory !== undefined || top === folder;
  const base = isGiven
    ? folder
    : baseOf(repository, patches, (await client.call('show', { id: round.id }, { signal })).context);

  const journal = new Journal(repository, patches);
  const rest = journal.unfinished();
  const { writes, files } = rest ?? planPatch(patches, top, base, journal.wasApplied);
  const needs = writes.map(({ path }): Need => ({
    reach: 'files',
    by: 'apply',
    isChange: true,
    path: join(top, path),
  }));
  await assertNeedsMet(client.configuration, () => needs);
  checkWithGit(repository, writes);
  const command = [`surf apply ${round.id}`, ...(block ?? [])].join(' --block ');
  if (!dry_run) journal.write({ writes, files }, command, !!rest);
  return { id: round.id, repository: top, dry_run, files };
}
