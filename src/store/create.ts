import type { Round, RoundRequest } from '../../machines/round/record.ts';
import { crashWindow } from '../base/crash-window.ts';
import { DAY_MS, HOUR_MS } from '../base/time.ts';
import { recallDuplicates } from './archive-read.ts';
import { runScript, type Store } from './connection.ts';
import { writeHomeCopy, pointersTo } from './record-dumps.ts';
import { stepWrites } from './journal.ts';
import { keys } from './keys.ts';
import { indexesOf, type Write } from './indexes.ts';

/** For this long after its end, an identical request attaches to a round whose answer nobody has collected. */
export const ATTACH_WINDOW_MS = HOUR_MS;
/** A redirected pointer expires by itself, since retention removes only a round's own pointers. */
const REDIRECT_MS = 30 * DAY_MS;

/**
 * The outcome of storing a request. `repeated`: this id is stored already. `attached`: an identical request is.
 * `conflict`: its key belongs to another prompt. `reused`: its id does. `expired`: it reached Redis too late.
 */
export type Creation = 'created' | 'repeated' | 'attached' | 'conflict' | 'reused' | 'expired';

/** Makes requests that are identical to this round's attach to the round `id` instead, if that is still attachable. */
export async function redirectDuplicates(store: Store, { request }: Round, id: string): Promise<void> {
  await store.set(keys.byFingerprint(request.fingerprint), id, 'PX', REDIRECT_MS);
}

export function latestWithFingerprint(store: Store, fingerprint: string): Promise<string | null> {
  return store.get(keys.byFingerprint(fingerprint));
}

/** Whether the pointer leads to a record that, by its score in `index`, was created after `createdAt`. */
export async function pointsToNewer(store: Store, pointer: string, index: string, createdAt: number): Promise<boolean> {
  const id = await store.get(pointer);
  return id !== null && Number(await store.zscore(index, id)) > createdAt;
}

/** The first round of an identical panel, and whether to attach to it, which depends on all of that panel's rounds. */
export interface PanelDuplicate {
  id: string;
  attaches: boolean;
}

interface CreateOptions {
  prompt: string;
  /** The manifest of the round's context, which is too large for the record. */
  context?: string;
  /** A request that reaches Redis after this time has been given up on, and must not run. */
  expiresAt?: number;
  again: boolean;
  /** The panel's other rounds, which are stored in the same commit. */
  panelMembers?: { round: Round; prompt: string }[];
  panelDuplicate?: PanelDuplicate;
}

function duplicateSearch(id: string, { key, fingerprint }: Pick<RoundRequest, 'key' | 'fingerprint'>, again: boolean) {
  return {
    fingerprint,
    key: keyPointerOf({ key }),
    keyed: key !== null,
    duplicate: key === null ? !again && keys.byFingerprint(fingerprint) : keys.byKey(key),
    attachWindowMs: ATTACH_WINDOW_MS,
    byRequest: keys.byRequest(id),
    roundPrefix: keys.round(''),
  };
}

const keyPointerOf = ({ key }: Pick<RoundRequest, 'key'>): string | undefined =>
  key === null ? undefined : keys.byKey(key);

/** Finds the round that a request would attach to or conflict with, and creates none. */
export async function findDuplicate(
  store: Store,
  id: string,
  request: Pick<RoundRequest, 'key' | 'fingerprint'>,
  again: boolean,
): Promise<{ creation: Creation; id: string } | undefined> {
  await recallDuplicates(store, [id], keyPointerOf(request));
  const search = { ...duplicateSearch(id, request, again), expiresAt: Number.MAX_SAFE_INTEGER, findOnly: true };
  const [creation, found] = await runScript<[Creation | 'absent', string]>(store, 'create', id, search);
  return creation === 'absent' ? undefined : { creation, id: found };
}

function firstChangeOf(round: Round, texts: { prompt?: string; context?: string }) {
  const writes: Write[] = [
    ...pointersTo(round).all.map((pointer) => ['SET', pointer, round.id]),
    ...Object.entries(texts).flatMap(([field, text]) => (text ? [['HSET', keys.round(round.id), field, text]] : [])),
    ...stepWrites(null, round, { type: 'dispatched' }, 1, round.id),
  ];
  return { id: round.id, indexes: indexesOf(round), writes };
}

export async function createRound(
  store: Store,
  round: Round,
  { prompt, context, expiresAt = Number.MAX_SAFE_INTEGER, again, panelMembers, panelDuplicate }: CreateOptions,
): Promise<{ creation: Creation; id: string }> {
  const change = {
    ...firstChangeOf(round, { context }),
    ...duplicateSearch(round.id, round.request, again),
    expiresAt,
    panelMembers: panelMembers?.map((member) => firstChangeOf(member.round, { prompt: member.prompt, context })),
    panelDuplicate,
  };
  await recallDuplicates(store, [round.id], keyPointerOf(round.request));
  crashWindow('before', 'dispatched');
  const [creation, id] = await runScript<[Creation, string]>(store, 'create', round.id, change, prompt);
  crashWindow('after', 'dispatched');
  const created = creation === 'created' ? [round, ...(panelMembers ?? []).map((member) => member.round)] : [];
  if (round.request.machine === store.home.machine)
    await Promise.all(created.map((one) => writeHomeCopy(store, one.id)));
  return { creation, id };
}
