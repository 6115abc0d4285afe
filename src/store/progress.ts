import type { ProgressSample } from '../contract/rounds/file-formats.ts';
import { MAX_DRAFT_CHARS } from '../base/limits.ts';
import { ifInRedis, readStored } from './archive-read.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { publish } from './event-bus.ts';

const KEPT_SECONDS = 600;
const MAX_SAMPLES = 500;

/** A running round's progress, for people to watch. It is not a transition, and proves nothing. */
export interface Heartbeat {
  at: number;
  chars: number;
  /** Why the job cannot get at its tab. */
  waitingFor?: { code: string; message: string };
}

/** The answer so far. `isExact` says that the round's result will start with it, unless the site changes it. */
export interface Draft {
  text: string;
  isExact: boolean;
}

/** Stores a heartbeat. `draft` is only published, since storing it would write to disk several times a second. */
export async function writeHeartbeat(
  store: Store,
  id: string,
  heartbeat: Omit<Heartbeat, 'at'>,
  draft?: Draft,
): Promise<void> {
  const draftStart = draft?.isExact ? Math.max(0, draft.text.length - MAX_DRAFT_CHARS) : undefined;
  await Promise.all([
    store.set(keys.heartbeat(id), JSON.stringify({ at: Date.now(), ...heartbeat }), 'EX', KEPT_SECONDS),
    publish(store, { kind: 'heartbeat', id, draft: draft?.text.slice(-MAX_DRAFT_CHARS), draftStart }),
  ]);
}

export async function readHeartbeat(store: Store, id: string): Promise<Heartbeat | undefined> {
  const text = await store.get(keys.heartbeat(id));
  return text === null ? undefined : (JSON.parse(text) as Heartbeat);
}

export async function addProgressSample(store: Store, id: string, sample: ProgressSample): Promise<void> {
  await Promise.all([
    store.rpush(keys.progressSamples(id), JSON.stringify(sample)),
    store.ltrim(keys.progressSamples(id), -MAX_SAMPLES, -1),
    publish(store, { kind: 'glimpse', id }),
  ]);
}

export async function readProgressSamples(store: Store, id: string): Promise<ProgressSample[]> {
  const fromRedis = () => ifInRedis(store, id, store.lrange(keys.progressSamples(id), 0, -1));
  const texts = await readStored(store, id, fromRedis, ({ glimpses }) => glimpses);
  return (texts ?? []).map((text) => JSON.parse(text) as ProgressSample);
}
