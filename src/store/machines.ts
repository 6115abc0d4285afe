import { z } from 'zod';
import { parseJson } from '../base/json-lines.ts';
import { DAY_MS } from '../base/time.ts';
import { profileKind } from '../contract/views/engine.ts';
import { runScript, storeTime, type Store } from './connection.ts';
import { keys } from './keys.ts';

/** A machine that has been silent for this long is no longer listed. */
const FORGET_AFTER_MS = 30 * DAY_MS;

/** The record that each machine keeps up to date in Redis, to say that it is running and what it offers. */
const presenceSchema = z.object({
  name: z.string(),
  version: z.string(),
  seenAt: z.number(),
  /** How long after `seenAt` the machine counts as online. Null on a private Redis, where it is the only reader. */
  goodForMs: z.number().nullable(),
  draining: z.boolean(),
  workerPid: z.int().nullable(),
  /** How long its rounds are kept. Other machines apply this if it never returns. */
  retentionMs: z.number(),
  /** Whether its user has set a retention. Otherwise its rounds are never deleted. */
  hasRetention: z.boolean().default(false),
  /** The limits of each of its accounts. A budget of zero means no limit. */
  limits: z.object({ slots: z.int(), hour: z.int(), day: z.int() }),
  profiles: z.array(
    z.object({
      name: z.string(),
      kind: profileKind,
      trouble: z.object({ code: z.string(), message: z.string() }).nullable(),
    }),
  ),
});

export type Presence = z.infer<typeof presenceSchema>;
export type Machine = Presence & { online: boolean };

export async function writePresence(store: Store, presence: Omit<Presence, 'seenAt'>): Promise<void> {
  await runScript(store, 'present', '', { key: keys.machines, name: presence.name, json: JSON.stringify(presence) });
}

/** The machines that are listed or, with `vanished`, those that have been silent too long for that. */
export async function readMachines(store: Store, { vanished = false } = {}): Promise<Machine[]> {
  const [now, stored] = await Promise.all([storeTime(store), store.hvals(keys.machines)]);
  return stored
    .flatMap((text) => presenceSchema.safeParse(parseJson(text)).data ?? [])
    .map((presence) => ({ ...presence, online: now - presence.seenAt < (presence.goodForMs ?? Infinity) }))
    .filter(({ online, seenAt }) => vanished === (!online && now - seenAt >= FORGET_AFTER_MS))
    .toSorted((one, other) => one.name.localeCompare(other.name));
}

export function machineWith(machines: Machine[], profile: string): Machine | undefined {
  return machines.find(({ profiles }) => profiles.some(({ name }) => name === profile));
}
