import { SurfError } from '../../base/errors.ts';
import type { Handler } from '../../engine/services.ts';
import { scheduleFiles, schedulerName } from '../../engine/workflows/schedules.ts';
import { listSchedules, removeSchedule } from '../../store/run-queue.ts';

const schedules: Handler<'workflow.schedules'> = async (_, { store, machine }) => ({
  schedules: await listSchedules(store, machine),
});

const unschedule: Handler<'workflow.unschedule'> = async ({ name: given }, call) => {
  const name = schedulerName(given);
  if (!(await removeSchedule(call.store, call.machine, name)))
    throw new SurfError('unknown_workflow', `There is no schedule "${name}".`, {
      hint: 'See: surf workflow.schedules',
    });
  await scheduleFiles(call, name).remove();
  return { name };
};

export const scheduleHandlers = { 'workflow.schedules': schedules, 'workflow.unschedule': unschedule };
