import type { Round, RoundRequest } from '../../machines/round/record.ts';
import { crashWindow } from '../home/crash-window.ts';
import { runScript, type Store } from './connection.ts';
import { stepWrites } from './journal.ts';
import { keys } from './keys.ts';
import { placesOf, type Write } from './places.ts';

const ATTACH_WINDOW_MS = 3_600_000;
/** Retention removes only a round's own pointers. */
const REDIRECT_MS = 30 * 86_400_000;

/** `repeated`: this very id is stored. `attached`: its twin is. `conflict`: its key belongs to another prompt. */
export type Creation = 'created' | 'repeated' | 'attached' | 'conflict' | 'expired';

export function pointersTo({ request }: Round): string[] {
  return [keys.byFingerprint(request.fingerprint), ...(request.key === null ? [] : [keys.byKey(request.key)])];
}

/** From now on, a request like this round's attaches to the round `id`, or to none. */
export async function redirectTwins(store: Store, { request }: Round, id: string): Promise<void> {
  await store.set(keys.byFingerprint(request.fingerprint), id, 'PX', REDIRECT_MS);
}

interface Dispatch {
  prompt: string;
  /** The manifest of its context, which is too large for the record. */
  context?: string;
  /** A request that reaches Redis after this time has been given up on, and must not run. */
  expiresAt: number;
  again: boolean;
}

function twinSearch(id: string, { key, fingerprint }: Pick<RoundRequest, 'key' | 'fingerprint'>, again: boolean) {
  return {
    fingerprint,
    keyed: key !== null,
    twin: key === null ? !again && keys.byFingerprint(fingerprint) : keys.byKey(key),
    attachWindowMs: ATTACH_WINDOW_MS,
    byRequest: keys.byRequest(id),
    roundPrefix: keys.round(''),
  };
}

/** What `createRound` would say, unless it would create the round. */
export async function findTwin(
  store: Store,
  id: string,
  request: Pick<RoundRequest, 'key' | 'fingerprint'>,
  again: boolean,
): Promise<{ creation: Creation; id: string } | undefined> {
  const search = { ...twinSearch(id, request, again), expiresAt: Number.MAX_SAFE_INTEGER, onlyLooks: true };
  const [creation, found] = await runScript<[Creation | 'absent', string]>(store, 'create', id, search);
  return creation === 'absent' ? undefined : { creation, id: found };
}

export async function createRound(
  store: Store,
  round: Round,
  { prompt, context, expiresAt, again }: Dispatch,
): Promise<{ creation: Creation; id: string }> {
  const writes: Write[] = [
    ...pointersTo(round).map((pointer) => ['SET', pointer, round.id]),
    ...(context ? [['HSET', keys.round(round.id), 'context', context]] : []),
    ...stepWrites(null, round, { type: 'dispatched' }, 1, round.id),
  ];
  const change = { places: placesOf(round), writes, expiresAt, ...twinSearch(round.id, round.request, again) };
  crashWindow('before', 'dispatched');
  const [creation, id] = await runScript<[Creation, string]>(store, 'create', round.id, change, prompt);
  crashWindow('after', 'dispatched');
  return { creation, id };
}
