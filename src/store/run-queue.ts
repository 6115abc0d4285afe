import { iso } from '../base/time.ts';
import type { ScheduleView } from '../contract/workflows/views.ts';
import type { Store } from './connection.ts';
import { withQueue } from './queues.ts';

/** A job takes a run as far as it can go for now, or starts one for a schedule. */
export type RunJob = { run: string } | { schedule: string; workflow: string; paused?: boolean };

export const runQueueName = (machine: string): string => `runs-${machine}`;
const gone = { removeOnComplete: true, removeOnFail: true };

export async function enqueueRuns(store: Store, machine: string, ids: string[]): Promise<void> {
  const jobs = ids.map((run) => ({ name: 'run', data: { run } satisfies RunJob, opts: gone }));
  await withQueue(store, runQueueName(machine), (queue) => queue.addBulk(jobs));
}

export async function putSchedule(store: Store, machine: string, given: Omit<ScheduleView, 'next_at'>): Promise<void> {
  const { name, workflow, cron, timezone, paused } = given;
  // BullMQ cannot pause one scheduler, so a paused schedule's jobs come and do nothing.
  const template = { name: 'schedule', data: { schedule: name, workflow, paused } satisfies RunJob, opts: gone };
  await withQueue(store, runQueueName(machine), (queue) =>
    queue.upsertJobScheduler(name, { pattern: cron, tz: timezone }, template),
  );
}

export async function listSchedules(store: Store, machine: string): Promise<ScheduleView[]> {
  const schedulers = await withQueue(store, runQueueName(machine), (queue) => queue.getJobSchedulers(0, -1, true));
  return schedulers.map(({ key, pattern, tz, next, template }) => {
    const { workflow, paused = false } = template!.data as { workflow: string; paused?: boolean };
    return { name: key, workflow, cron: pattern!, timezone: tz!, paused, next_at: next && !paused ? iso(next) : null };
  });
}

export const findSchedule = async (store: Store, machine: string, name: string): Promise<ScheduleView | undefined> =>
  (await listSchedules(store, machine)).find((one) => one.name === name);

export const removeSchedule = (store: Store, machine: string, name: string): Promise<boolean> =>
  withQueue(store, runQueueName(machine), (queue) => queue.removeJobScheduler(name));
