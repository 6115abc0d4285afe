import type { Json, Plan } from '../../../machines/workflow/plan.ts';
import { revealed, type Secrets } from '../../../machines/workflow/secrets.ts';
import { SurfError } from '../../contract/errors.ts';
import { runIdOf } from '../../contract/ids.ts';
import type { ScheduleView } from '../../contract/workflows/views.ts';
import { sha256 } from '../../home/files.ts';
import { RunFiles } from '../../home/run-files.ts';
import { listSchedules, putSchedule, removeSchedule } from '../../store/run-queue.ts';
import type { Handler, Services } from '../context.ts';
import { storeRun } from './create.ts';

const filesOf = ({ paths }: Services, name: string): RunFiles =>
  new RunFiles(paths, `schedule-${sha256(name).slice(0, 24)}`);

const essenceOf = (plan: Plan, secrets: Secrets): string => JSON.stringify(revealed(plan as unknown as Json, secrets));

/** One with the same label is replaced. One that merely has the same workflow is not. */
export async function schedule(
  services: Services,
  {
    cron,
    timezone = Intl.DateTimeFormat().resolvedOptions().timeZone,
    label,
  }: { cron: string; timezone?: string; label?: string },
  plan: Plan,
  secrets: Secrets,
): Promise<ScheduleView> {
  const { store, machine } = services;
  // BullMQ reads a colon as the end of a scheduler's name.
  const name = (label ?? plan.name).replaceAll(':', '-');
  const files = filesOf(services, name);
  const find = async () => (await listSchedules(store, machine)).find((one) => one.name === name);
  const there = label === undefined && (await find());
  if (
    there &&
    (there.cron !== cron || essenceOf(await files.plan(), await files.secrets()) !== essenceOf(plan, secrets))
  )
    throw new SurfError('bad_usage', `There is another schedule named "${name}".`, {
      hint: `Name this one with --label, or replace that one: --label "${name}"`,
    });
  await files.create(plan, secrets);
  await putSchedule(store, machine, { name, workflow: plan.name, cron, timezone });
  return (await find())!;
}

/** One run for each `occasion`, however often this is called, and none while the last is unfinished. */
export async function startScheduled(services: Services, name: string, occasion: string): Promise<void> {
  const files = filesOf(services, name);
  await storeRun(services, runIdOf(sha256(`${services.machine} ${occasion}`).slice(0, 17)), {
    plan: await files.plan(),
    secrets: await files.secrets(),
    label: name,
    key: null,
    schedule: name,
    fingerprint: sha256(`${services.machine} ${name}`),
    defersTo: 'unfinished',
  });
}

export const schedules: Handler<'workflow.schedules'> = async (_, { store, machine }) => ({
  schedules: await listSchedules(store, machine),
});

export const unschedule: Handler<'workflow.unschedule'> = async ({ name }, call) => {
  if (!(await removeSchedule(call.store, call.machine, name)))
    throw new SurfError('unknown_workflow', `There is no schedule "${name}".`, {
      hint: 'See: surf workflow.schedules',
    });
  await filesOf(call, name).remove();
  return { name };
};
