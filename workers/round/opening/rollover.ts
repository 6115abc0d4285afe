import type { Round } from '../../../machines/round/record.ts';
import { storedFilesOf } from '../../../machines/round/state.ts';
import type { StoredFile } from '../../../machines/round/stored-files.ts';
import { locateFile } from '../../../src/engine/blobs.ts';
import { MAX_ATTACHMENTS, MAX_FILE_BYTES } from '../../../src/base/limits.ts';
import { putBlob } from '../../../src/home/blobs.ts';
import type { Store } from '../../../src/store/connection.ts';
import { findRound, readText, roundsSentIn } from '../../../src/store/records.ts';
import type { EffectContext } from '../effect-context.ts';

const TRANSCRIPT = 'earlier-conversation.md';
const PREFACE =
  '# The conversation so far\n\nIt grew too long, and goes on in this chat. The message that this file comes with is its next.';

/** The stored rounds that were said in the full conversation, and in those that it continued, oldest first. */
async function earlierRounds(store: Store, { id, rolledOverFrom, request }: Round): Promise<Round[]> {
  const found = new Map<string, Round>();
  const parent = request.parentId === null ? undefined : (await findRound(store, request.parentId))?.round;
  const conversations = new Set([rolledOverFrom?.id, parent?.conversation?.id]);
  // A set's loop also visits what is added on the way.
  for (const conversation of conversations) {
    for (const round of conversation ? await roundsSentIn(store, conversation) : []) {
      if (round.id === id || round.request.modes?.errand) continue;
      found.set(round.id, round);
      conversations.add(round.rolledOverFrom?.id);
    }
  }
  return [...found.values()].toSorted((one, other) => one.acceptedAt! - other.acceptedAt!);
}

async function exchangeOf(store: Store, { id, step, request }: Round): Promise<string> {
  const names = request.attachments.map(({ name }) => name).join(', ');
  const [prompt, answer] = await Promise.all([readText(store, id, 'prompt'), readText(store, id, 'answer')]);
  const heading = step === 'captured' ? '## Assistant' : '## Assistant (unfinished)';
  return ['## User', names && `Attached: ${names}`, prompt, answer && heading, answer].filter(Boolean).join('\n\n');
}

/** The files for a round that has rolled over: a transcript, and as many of the earlier files as fit, newest first. */
export async function carriedFiles(context: EffectContext): Promise<StoredFile[]> {
  const { round, services } = context;
  if (!round.rolledOverFrom) return [];
  const own = round.request.attachments;
  const earlier = await earlierRounds(services.store, round);
  const offered: StoredFile[] = [];
  if (earlier.length > 0) {
    const exchanges = await Promise.all(earlier.map((one) => exchangeOf(services.store, one)));
    const text = `${[PREFACE, ...exchanges].join('\n\n')}\n`;
    offered.push({ name: TRANSCRIPT, ...(await putBlob(services.paths, Buffer.from(text))) });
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
  const warnings = [
    carried.length > 0
      ? `What surf had of the full conversation went along as attachments: ${names}.`
      : 'Nothing of the full conversation went along, so this was asked without its earlier context.',
    ...(left.size > 0 ? [`These could not go along to the new chat: ${[...left].join(', ')}.`] : []),
  ];
  await context.report({ type: 'files.carried', files: carried, warnings });
  return carried;
}
