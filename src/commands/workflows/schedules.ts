import { SurfError } from '../../base/errors.ts';
import { mintRoundId } from '../../contract/ids.ts';
import type { ScheduleView } from '../../contract/workflows/views.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertMaySteer } from '../../engine/workflows/may-steer.ts';
import { assertMayChangeSchedule, scheduleFiles, schedulerName } from '../../engine/workflows/schedules.ts';
import { startScheduled, unschedule } from '../../engine/workflows/schedules.ts';
import { viewRun } from '../../engine/workflows/view.ts';
import { findSchedule, listSchedules, putSchedule } from '../../store/run-queue.ts';
import { listRuns, loadRun } from '../../store/runs.ts';

const unknownSchedule = (name: string): SurfError =>
  new SurfError('unknown_workflow', `There is no schedule "${name}".`, { hint: 'See: surf workflow.schedules' });

/** The schedule of this name, if the caller may change it. */
async function ownSchedule(call: Call, given: string): Promise<ScheduleView> {
  const name = schedulerName(given);
  await assertMayChangeSchedule(call, name, call.caller.credential);
  const found = await findSchedule(call.store, call.machine, name);
  if (found) return found;
  throw unknownSchedule(name);
}

/** The schedule of this name, if the caller may set its steps going. */
async function scheduleToStart(call: Call, given: string): Promise<ScheduleView> {
  const found = await ownSchedule(call, given);
  assertMaySteer(call.caller, await scheduleFiles(call, found.name).plan(), 'schedule');
  return found;
}

async function setPaused({ store, machine }: Call, schedule: ScheduleView, paused: boolean): Promise<ScheduleView> {
  if (schedule.paused !== paused) await putSchedule(store, machine, { ...schedule, paused });
  return (await findSchedule(store, machine, schedule.name))!;
}

const schedules: Handler<'workflow.schedules'> = async (_, call) => {
  const withLastRun = async (schedule: ScheduleView) => {
    const [last] = await listRuns(call.store, { label: schedule.name }, 1);
    const plan = await scheduleFiles(call, schedule.name)
      .plan()
      .catch(() => undefined);
    return { ...schedule, asked_by: plan?.askedBy, last_run: last ? await viewRun(call, last.run) : null };
  };
  return { schedules: await Promise.all((await listSchedules(call.store, call.machine)).map(withLastRun)) };
};

const trigger: Handler<'workflow.trigger'> = async ({ name: given }, call) => {
  const { name } = await scheduleToStart(call, given);
  const started = await startScheduled(call, name, mintRoundId());
  if (!started) throw unknownSchedule(name);
  return {
    ...(await viewRun(call, (await loadRun(call.store, started.id)).run)),
    attached: started.creation === 'attached',
  };
};

const pause: Handler<'workflow.pause'> = async ({ name }, call) => setPaused(call, await ownSchedule(call, name), true);

const unpause: Handler<'workflow.unpause'> = async ({ name }, call) =>
  setPaused(call, await scheduleToStart(call, name), false);

const remove: Handler<'workflow.unschedule'> = async ({ name: given }, call) => {
  const { name } = await ownSchedule(call, given);
  await unschedule(call, name);
  return { name };
};

export const scheduleHandlers = {
  'workflow.schedules': schedules,
  'workflow.trigger': trigger,
  'workflow.pause': pause,
  'workflow.unpause': unpause,
  'workflow.unschedule': remove,
};
