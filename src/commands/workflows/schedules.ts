import { SurfError } from '../../base/errors.ts';
import type { Handler } from '../../engine/services.ts';
import { assertMayChangeSchedule, schedulerName, unschedule } from '../../engine/workflows/schedules.ts';
import { listSchedules } from '../../store/run-queue.ts';

const schedules: Handler<'workflow.schedules'> = async (_, { store, machine }) => ({
  schedules: await listSchedules(store, machine),
});

const remove: Handler<'workflow.unschedule'> = async ({ name: given }, call) => {
  const name = schedulerName(given);
  await assertMayChangeSchedule(call, name, call.caller.credential);
  if (!(await unschedule(call, name)))
    throw new SurfError('unknown_workflow', `There is no schedule "${name}".`, {
      hint: 'See: surf workflow.schedules',
    });
  return { name };
};

export const scheduleHandlers = { 'workflow.schedules': schedules, 'workflow.unschedule': remove };
