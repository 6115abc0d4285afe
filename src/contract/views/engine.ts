import { z } from 'zod';
import { counts, fields, oneLine } from '../text.ts';
import { time } from './job.ts';

export const accountView = z.object({
  account: z.string(),
  profile: z.string(),
  provider: z.string(),
  running: z.int(),
  /** How many may run at once. */
  slots: z.int(),
  queued: z.int(),
  paused: z.boolean(),
  budgets: z.array(z.object({ period: z.enum(['hour', 'day']), used: z.int(), limit: z.int() })),
  hold: z
    .object({ code: z.string(), message: z.string(), until: time.nullable(), round_id: z.string().nullable() })
    .nullable(),
});

export const signInStates = ['signed_in', 'signed_out', 'human_check', 'account_blocked'] as const;

/** What a site was last seen to make of an account's sign-in. */
export const signInView = z.object({ state: z.enum(signInStates), at: time });

export const profileKind = z.enum(['managed', 'cdp', 'extension', 'cursor']);

export const profileView = z.object({
  name: z.string(),
  machine: z.string(),
  /** Whether it belongs to the machine that answered. */
  local: z.boolean(),
  kind: profileKind,
  /** Its machine is running and has Redis. */
  online: z.boolean(),
  /** Why it takes no rounds, if it does not. */
  trouble: z.object({ code: z.string(), message: z.string() }).nullable(),
});

export const machineView = z.object({
  name: z.string(),
  local: z.boolean(),
  online: z.boolean(),
  draining: z.boolean(),
  version: z.string(),
  seen_at: time,
  workers: z.array(z.object({ pid: z.int() })),
});

export const engineView = z.object({
  version: z.string(),
  home: z.string(),
  socket: z.string(),
  /** Whether jobs are being taken: Redis answers, and a worker has lately finished one. */
  healthy: z.boolean(),
  supervisor: z.object({ pid: z.int().nullable() }),
  daemon: z.object({ pid: z.int() }),
  workers: z.array(z.object({ pid: z.int() })),
  redis: z.object({ pid: z.int().nullable(), connected: z.boolean() }),
  browser: z.object({ kind: profileKind, connected: z.boolean(), pid: z.int().nullable() }),
  /** Rounds by state, and `set_aside` for those whose record cannot be read. Empty while Redis is away. */
  rounds: z.record(z.string(), z.int()),
  /** The files of ended rounds that could not be written. Each is tried again until it is. */
  owed_files: z.array(z.object({ id: z.string(), reason: z.string() })),
});

export type AccountView = z.infer<typeof accountView>;
export type SignIn = z.infer<typeof signInView>;
export type EngineView = z.infer<typeof engineView>;
export type ProfileView = z.infer<typeof profileView>;
export type MachineView = z.infer<typeof machineView>;

export function engineText(view: EngineView): string {
  const { redis, browser } = view;
  return fields({
    engine: `${view.version}, ${view.healthy ? 'taking jobs' : 'NOT taking jobs (see: surf doctor)'}`,
    home: view.home,
    supervisor: view.supervisor.pid,
    daemon: view.daemon.pid,
    workers: view.workers.map(({ pid }) => pid).join(', '),
    redis: `${redis.pid ?? 'external'}${redis.connected ? '' : ', not answering'}`,
    browser: `${browser.kind}${browser.pid ? ` (${browser.pid})` : ''}, ${browser.connected ? 'connected' : 'not connected'}`,
    rounds: counts(Object.fromEntries(Object.entries(view.rounds).filter(([, count]) => count > 0))) || 'none',
    ...Object.fromEntries(view.owed_files.map(({ id, reason }, at) => [`owed ${at + 1}`, `${id}: ${oneLine(reason)}`])),
  });
}
