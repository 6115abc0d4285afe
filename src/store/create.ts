import type { Round } from '../../machines/round/record.ts';
import { crashWindow } from '../home/crash-window.ts';
import { runScript, type Store } from './connection.ts';
import { stepWrites } from './journal.ts';
import { keys } from './keys.ts';
import { placesOf, type Write } from './places.ts';

const ATTACH_WINDOW_MS = 3_600_000;

/** `repeated`: this very id is stored. `attached`: its twin is. `conflict`: its key belongs to another prompt. */
export type Creation = 'created' | 'repeated' | 'attached' | 'conflict' | 'expired';

export function pointersTo({ request }: Round): string[] {
  return [keys.byFingerprint(request.fingerprint), ...(request.key === null ? [] : [keys.byKey(request.key)])];
}

interface Dispatch {
  prompt: string;
  /** A request that reaches Redis after this time has been given up on, and must not run. */
  expiresAt: number;
  again: boolean;
}

export async function createRound(
  store: Store,
  round: Round,
  { prompt, expiresAt, again }: Dispatch,
): Promise<{ creation: Creation; id: string }> {
  const { key, fingerprint } = round.request;
  const writes: Write[] = [
    ...pointersTo(round).map((pointer) => ['SET', pointer, round.id]),
    ...stepWrites(null, round, { type: 'dispatched' }, 1, round.id),
  ];
  const change = {
    places: placesOf(round),
    writes,
    expiresAt,
    fingerprint,
    keyed: key !== null,
    twin: key === null ? !again && keys.byFingerprint(fingerprint) : keys.byKey(key),
    attachWindowMs: ATTACH_WINDOW_MS,
    byRequest: keys.byRequest(round.id),
    roundPrefix: keys.round(''),
  };
  crashWindow('before', 'dispatched');
  const [creation, id] = await runScript<[Creation, string]>(store, 'create', round.id, change, prompt);
  crashWindow('after', 'dispatched');
  return { creation, id };
}
