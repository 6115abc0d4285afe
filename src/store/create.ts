import type { Round, RoundRequest } from '../../machines/round/record.ts';
import { crashWindow } from '../base/crash-window.ts';
import { recallTwins } from './archive-read.ts';
import { runScript, type Store } from './connection.ts';
import { keepCopy, pointersTo } from './archive-entries.ts';
import { stepWrites } from './journal.ts';
import { keys } from './keys.ts';
import { placesOf, type Write } from './indexes.ts';

export const ATTACH_WINDOW_MS = 3_600_000;
/** Retention removes only a round's own pointers. */
const REDIRECT_MS = 30 * 86_400_000;

/**
 * `repeated`: this very id is stored. `attached`: its twin is. `conflict`: its key belongs to another prompt.
 * `reused`: its id does.
 */
export type Creation = 'created' | 'repeated' | 'attached' | 'conflict' | 'reused' | 'expired';

/** From now on, a request like this round's attaches to the round `id`, or to none. */
export async function redirectTwins(store: Store, { request }: Round, id: string): Promise<void> {
  await store.set(keys.byFingerprint(request.fingerprint), id, 'PX', REDIRECT_MS);
}

export function latestTwinOf(store: Store, fingerprint: string): Promise<string | null> {
  return store.get(keys.byFingerprint(fingerprint));
}

/** Whether the pointer names one that, by `index`, was made after this time. */
export async function leadsToLater(store: Store, pointer: string, index: string, createdAt: number): Promise<boolean> {
  const id = await store.get(pointer);
  return id !== null && Number(await store.zscore(index, id)) > createdAt;
}

/** A twin that stands for more than itself, and whether to attach to it. */
export interface Twin {
  id: string;
  attaches: boolean;
}

interface Dispatch {
  prompt: string;
  /** The manifest of its context, which is too large for the record. */
  context?: string;
  /** A request that reaches Redis after this time has been given up on, and must not run. */
  expiresAt?: number;
  again: boolean;
  /** Rounds that are stored with it, or not at all. */
  fellows?: { round: Round; prompt: string }[];
  twin?: Twin;
}

function twinSearch(id: string, { key, fingerprint }: Pick<RoundRequest, 'key' | 'fingerprint'>, again: boolean) {
  return {
    fingerprint,
    key: keyPointerOf({ key }),
    keyed: key !== null,
    twin: key === null ? !again && keys.byFingerprint(fingerprint) : keys.byKey(key),
    attachWindowMs: ATTACH_WINDOW_MS,
    byRequest: keys.byRequest(id),
    roundPrefix: keys.round(''),
  };
}

const keyPointerOf = ({ key }: Pick<RoundRequest, 'key'>): string | undefined =>
  key === null ? undefined : keys.byKey(key);

/** What `createRound` would say, unless it would create the round. */
export async function findTwin(
  store: Store,
  id: string,
  request: Pick<RoundRequest, 'key' | 'fingerprint'>,
  again: boolean,
): Promise<{ creation: Creation; id: string } | undefined> {
  await recallTwins(store, [id], keyPointerOf(request));
  const search = { ...twinSearch(id, request, again), expiresAt: Number.MAX_SAFE_INTEGER, onlyLooks: true };
  const [creation, found] = await runScript<[Creation | 'absent', string]>(store, 'create', id, search);
  return creation === 'absent' ? undefined : { creation, id: found };
}

function firstChangeOf(round: Round, texts: { prompt?: string; context?: string }) {
  const writes: Write[] = [
    ...pointersTo(round).all.map((pointer) => ['SET', pointer, round.id]),
    ...Object.entries(texts).flatMap(([field, text]) => (text ? [['HSET', keys.round(round.id), field, text]] : [])),
    ...stepWrites(null, round, { type: 'dispatched' }, 1, round.id),
  ];
  return { id: round.id, places: placesOf(round), writes };
}

export async function createRound(
  store: Store,
  round: Round,
  { prompt, context, expiresAt = Number.MAX_SAFE_INTEGER, again, fellows, twin }: Dispatch,
): Promise<{ creation: Creation; id: string }> {
  const change = {
    ...firstChangeOf(round, { context }),
    ...twinSearch(round.id, round.request, again),
    expiresAt,
    fellows: fellows?.map((fellow) => firstChangeOf(fellow.round, { prompt: fellow.prompt, context })),
    weighed: twin,
  };
  await recallTwins(store, [round.id], keyPointerOf(round.request));
  crashWindow('before', 'dispatched');
  const [creation, id] = await runScript<[Creation, string]>(store, 'create', round.id, change, prompt);
  crashWindow('after', 'dispatched');
  const created = creation === 'created' ? [round, ...(fellows ?? []).map((fellow) => fellow.round)] : [];
  if (round.request.machine === store.home.machine) await Promise.all(created.map((one) => keepCopy(store, one.id)));
  return { creation, id };
}
