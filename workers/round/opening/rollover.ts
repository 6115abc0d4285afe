import { storedFilesOf } from '../../../machines/round/state.ts';
import type { StoredFile } from '../../../machines/round/stored-files.ts';
import { locateFile } from '../../../src/engine/blobs.ts';
import { BEGAN_ELSEWHERE, historyOf, TRANSCRIPT_NAME, transcriptOf } from '../../../src/engine/rounds/transcript.ts';
import { MAX_ATTACHMENTS, MAX_FILE_BYTES } from '../../../src/base/limits.ts';
import { putBlob } from '../../../src/home/blobs.ts';
import type { EffectContext } from '../effect-context.ts';

const WHERE_NEXT = 'The message that this file comes with is its next.';

/**
 * The files for a round that has rolled over, or takes its thread to another site: a transcript, and as many of the
 * earlier files as fit, newest first.
 */
export async function carriedFiles(context: EffectContext): Promise<StoredFile[]> {
  const { round, services } = context;
  if (!round.rolledOverFrom && round.request.transcript?.chars !== 0) return [];
  const own = round.request.attachments;
  const earlier = await historyOf(services.store, round);
  const offered: StoredFile[] = [];
  if (earlier.length > 0) {
    const why = round.rolledOverFrom ? 'It grew too long, and goes on in this chat.' : BEGAN_ELSEWHERE;
    const text = await transcriptOf(services.store, earlier, `${why} ${WHERE_NEXT}`);
    offered.push({ name: TRANSCRIPT_NAME, ...(await putBlob(services.paths, Buffer.from(text))) });
  }
  offered.push(...earlier.toReversed().flatMap(storedFilesOf));

  const { abilities, refusedFiles } = context.provider;
  const carried: StoredFile[] = [];
  const left = new Set<string>();
  for (const file of offered) {
    if ([...own, ...carried].some(({ hash }) => hash === file.hash)) continue;
    const isTaken =
      abilities.includes('files') && !refusedFiles.some((ending) => file.name.toLowerCase().endsWith(ending));
    const fits =
      isTaken && own.length + carried.length < MAX_ATTACHMENTS && file.bytes > 0 && file.bytes <= MAX_FILE_BYTES;
    if (fits && (await locateFile(services, file))) carried.push(file);
    else left.add(file.name);
  }
  const names = carried.map(({ name }) => name).join(', ');
  const conversation = `the ${round.rolledOverFrom ? 'full' : 'earlier'} conversation`;
  const warnings = [
    carried.length > 0
      ? `What surf had of ${conversation} went along as attachments: ${names}.`
      : `Nothing of ${conversation} went along, so this was asked without its earlier context.`,
    ...(left.size > 0 ? [`These could not go along to the new chat: ${[...left].join(', ')}.`] : []),
  ];
  await context.report({ type: 'files.carried', files: carried, warnings });
  return carried;
}
