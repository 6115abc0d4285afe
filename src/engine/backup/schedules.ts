import { z } from 'zod';
import { hasStandIn } from '../../../machines/workflow/secrets.ts';
import { scheduleView } from '../../contract/workflows/views.ts';
import { findSchedule, listSchedules } from '../../store/run-queue.ts';
import type { Call } from '../services.ts';
import { schedule, scheduleFiles } from '../workflows/schedules.ts';
import { restoredPlanOf } from './plan.ts';

/** A schedule's line in a backup. */
export const scheduleLineSchema = z.object({
  schedule: scheduleView.omit({ next_at: true }).partial({ paused: true }),
  plan: z.looseObject({}),
});
export type ScheduleLine = z.infer<typeof scheduleLineSchema>;

export async function* scheduleLines(call: Call): AsyncGenerator<ScheduleLine> {
  for (const { next_at: _, ...one } of await listSchedules(call.store, call.machine)) {
    const plan = await scheduleFiles(call, one.name)
      .plan()
      .catch(() => undefined);
    if (plan && !hasStandIn(plan.args)) yield { schedule: one, plan: { ...plan } };
    else
      call.warn(
        `The backup lacks the schedule "${one.name}": ${plan ? 'it needs a secret' : 'its file cannot be read'}.`,
      );
  }
}

/** Restores a schedule, unless there is one of that name, which is newer than the backup's. */
export async function restoreSchedule(
  call: Call,
  { schedule: one, plan }: ScheduleLine,
): Promise<'restored' | 'already_stored'> {
  if (await findSchedule(call.store, call.machine, one.name)) return 'already_stored';
  await schedule(call, { ...one, label: one.name }, restoredPlanOf(plan), {});
  if (!one.paused)
    call.warn(
      `The schedule "${one.name}" now fires on this machine. To stop it: surf workflow.unschedule "${one.name}"`,
    );
  return 'restored';
}
