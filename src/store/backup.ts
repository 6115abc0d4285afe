import { z } from 'zod';
import { reduce } from '../../machines/round/reduce.ts';
import type { Round, RoundRequest } from '../../machines/round/record.ts';
import { SurfError } from '../base/errors.ts';
import { crashWindow } from '../base/crash-window.ts';
import { sha256 } from '../base/files.ts';
import { membersOf, readRecordDump } from './archive-read.ts';
import { runScript, storeTime, type Store } from './connection.ts';
import { pointsToNewer, redirectDuplicates } from './create.ts';
import { recordWrite, stepWrites } from './journal.ts';
import { keys } from './keys.ts';
import { parseRecordOf } from './migrate.ts';
import { indexesOf, sideWritesOf, type Indexes, type Write } from './indexes.ts';
import { findRound } from './records.ts';

/** A round's line in a backup. Its record is unparsed, so that a backup keeps even one that cannot be read. */
export const roundLineSchema = z.object({
  id: z.string().regex(/^[a-z0-9]+$/),
  record: z.string(),
  prompt: z.string(),
  answer: z.string().nullable(),
  context: z.string().optional(),
  journal: z.array(z.string()),
});
export type RoundLine = z.infer<typeof roundLineSchema>;

export async function* roundLines(
  store: Store,
  onLost: (id: string, why: string) => void = () => {},
): AsyncGenerator<RoundLine> {
  for (const id of await membersOf(store, keys.all, keys.setAside)) {
    const entry = await readRecordDump(store, id).catch((error: unknown) => {
      if (!(error instanceof SurfError)) throw error;
      onLost(id, error.message);
    });
    const { record, prompt = '', answer = null, context } = entry?.fields ?? {};
    if (entry && record !== undefined)
      yield { id, record, prompt, answer, ...(context && { context }), journal: entry.journal };
  }
}

/** Which of a line's texts does not match the digest in its record, if any. */
export function alteredTextIn({ id, record, prompt, answer }: RoundLine): 'prompt' | 'answer' | undefined {
  const parsed = parseRecordOf(id, record);
  if ('flaw' in parsed) return undefined;
  const { round } = parsed;
  if (sha256(prompt) !== round.request.promptHash) return 'prompt';
  return round.answer && sha256(answer ?? '') !== round.answer.hash ? 'answer' : undefined;
}

export interface Destination {
  machine: string;
  /** A round keeps its profile if that is among these, and otherwise gets the first. */
  profiles: string[];
}

/** An ended round's request, changed so that a restore neither overwrites its files nor queues a continuation. */
function withoutOutputs({ tab, modes, panel, ...request }: RoundRequest): RoundRequest {
  return {
    ...request,
    output: null,
    tab: tab && { ...tab, binding: null },
    ...(modes && { modes: { ...modes, saves: undefined, continuations: 0 } }),
    ...(panel && { panel: { ...panel, output: null } }),
  };
}

/** Moves a round to this home, with the `restored` event, which keeps it from being sent on a backup's evidence. */
function adoptRound(
  stored: Round,
  { machine, profiles }: Destination,
  revision: number,
  at: number,
): { round: Round; writes: Write[] } {
  const profile = profiles.find((name) => name === stored.request.profile) ?? profiles[0]!;
  const asked = stored.endedAt === null ? stored.request : withoutOutputs(stored.request);
  // `files` is dropped: those files would be rewritten to the backup's state, and lose an answer that came since.
  const request = { ...asked, machine, profile, profiles: [profile], files: null };
  if (request.panel) request.panel = { ...request.panel, isRestored: true };
  // Its repair may have been asked for since the backup.
  if (request.modes?.mayRepair) request.modes = { ...request.modes, mayRepair: undefined };
  const before = { ...stored, request };
  const event = { type: 'restored' } as const;
  const round = reduce(before, { ...event, at, account: { heldByAnother: false, layoutFailures: 0 } })?.round;
  if (round) return { round, writes: stepWrites(null, round, event, revision + 1, `restore-${at}`) };
  return { round: before, writes: [recordWrite(before, revision), ...sideWritesOf(null, before)] };
}

/** Points a request's fingerprint at its restored round, unless a newer one has it. A series uses its first round's. */
async function restorePointer(store: Store, round: Round): Promise<void> {
  const firstId = round.request.modes?.firstId;
  const first = (firstId && (await findRound(store, firstId))?.round) || round;
  const pointer = keys.byFingerprint(first.request.fingerprint);
  if (!(await pointsToNewer(store, pointer, keys.all, round.createdAt)))
    await redirectDuplicates(store, first, round.id);
}

/** Links a restored continuation or repair to its parent again, which `adoptRound` had undone. */
async function relinkContinuation(store: Store, { request: { modes, parentId } }: Round): Promise<void> {
  const parent = (modes?.continues ?? modes?.repairs) && (await findRound(store, parentId!));
  if (!modes || !parent) return;
  const { round, revision } = parent;
  const link = modes.repairs ? { mayRepair: true as const } : { continuations: modes.continuations! + 1 };
  const request = { ...round.request, modes: { ...round.request.modes, ...link } };
  await runScript(store, 'amend', round.id, { revision, writes: [recordWrite({ ...round, request }, revision)] });
}

export type Restoration = 'restored' | 'need_resend' | 'set_aside' | 'already_stored';

export async function restoreRound(
  store: Store,
  { id, record, prompt, answer, context, journal }: RoundLine,
  destination: Destination,
): Promise<Restoration> {
  if (store.home.archive.has(id) || (await store.hexists(keys.archived, id))) return 'already_stored';
  const now = await storeTime(store);
  const parsed = parseRecordOf(id, record);
  const writes: Write[] = journal.map((entry) => ['RPUSH', keys.journal(id), entry]);
  if (context) writes.push(['HSET', keys.round(id), 'context', context]);
  let indexes: Indexes = { [keys.setAside]: now };
  let outcome: Restoration = 'set_aside';
  if ('round' in parsed) {
    const adopted = adoptRound(parsed.round, destination, journal.length, now);
    const { key } = adopted.round.request;
    writes.push(...adopted.writes, ...(key === null ? [] : [['SET', keys.byKey(key), id, 'NX']]));
    indexes = indexesOf(adopted.round);
    // Retention starts again, or the reaper would delete the rounds of an old backup as they arrive.
    if (adopted.round.endedAt !== null) indexes[keys.ended(destination.machine)] = now;
    outcome = adopted.round.step === 'needsHuman' ? 'need_resend' : 'restored';
  } else {
    writes.push(['HSET', keys.round(id), 'record', record, 'revision', String(journal.length)]);
  }
  const change = { indexes, writes, byRequest: keys.byRequest(id), expiresAt: Number.MAX_SAFE_INTEGER };
  crashWindow('before', 'restored');
  const [creation] = await runScript<[string]>(
    store,
    'create',
    id,
    change,
    prompt,
    ...(answer === null ? [] : [answer]),
  );
  crashWindow('after', 'restored');
  // This is done for a round that was stored already too: an earlier restore may have been cut off just here.
  if ('round' in parsed)
    await Promise.all([restorePointer(store, parsed.round), relinkContinuation(store, parsed.round)]);
  return creation === 'created' ? outcome : 'already_stored';
}
