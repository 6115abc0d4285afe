import { iso } from '../base/time.ts';
import type { ScheduleView } from '../contract/workflows/views.ts';
import type { Store } from './connection.ts';
import { withQueue } from './queues.ts';

/** A job takes a run as far as it can go for now, or starts one for a schedule. */
export type RunJob = { run: string } | { schedule: string; workflow: string };

export const runQueueName = (machine: string): string => `runs-${machine}`;
const gone = { removeOnComplete: true, removeOnFail: true };

export async function enqueueRuns(store: Store, machine: string, ids: string[]): Promise<void> {
  const jobs = ids.map((run) => ({ name: 'run', data: { run } satisfies RunJob, opts: gone }));
  await withQueue(store, runQueueName(machine), (queue) => queue.addBulk(jobs));
}

export async function putSchedule(store: Store, machine: string, given: Omit<ScheduleView, 'next_at'>): Promise<void> {
  const { name, workflow, cron, timezone } = given;
  const template = { name: 'schedule', data: { schedule: name, workflow } satisfies RunJob, opts: gone };
  await withQueue(store, runQueueName(machine), (queue) =>
    queue.upsertJobScheduler(name, { pattern: cron, tz: timezone }, template),
  );
}

export async function listSchedules(store: Store, machine: string): Promise<ScheduleView[]> {
  const schedulers = await withQueue(store, runQueueName(machine), (queue) => queue.getJobSchedulers(0, -1, true));
  return schedulers.map(({ key, pattern, tz, next, template }) => ({
    name: key,
    workflow: (template!.data as { workflow: string }).workflow,
    cron: pattern!,
    timezone: tz!,
    next_at: next ? iso(next) : null,
  }));
}

export const removeSchedule = (store: Store, machine: string, name: string): Promise<boolean> =>
  withQueue(store, runQueueName(machine), (queue) => queue.removeJobScheduler(name));
